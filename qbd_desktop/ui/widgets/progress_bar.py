"""The bar that shows a `Progress`."""

from PySide6.QtWidgets import QProgressBar

from qbd_desktop.runtime.progress import Progress


class ProgressBar(QProgressBar):
    """It is a busy indicator until a total is known."""

    def __init__(self, with_text: bool = False) -> None:
        super().__init__(maximum=0, textVisible=with_text)

    def set_progress(self, progress: Progress) -> None:
        self.setFormat(str(progress))
        self.setMaximum(progress.total)
        self.setValue(progress.done)
