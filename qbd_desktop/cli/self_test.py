from qbd_desktop.cli.common import Commands


def register(commands: Commands) -> None:
    pass
