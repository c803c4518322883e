from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.workspace import Workspace


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    pass
