"""What an empty library shows."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QVBoxLayout, QWidget

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.buttons import push_button
from qbd_desktop.ui.widgets.plain_text import Label, MutedLabel, heading


class WelcomePage(QWidget):
    def __init__(
        self, choose_folder: Callable[[], object], bring_library: Callable[[], object]
    ) -> None:
        super().__init__(accessibleName="Welcome")
        logo = QLabel(pixmap=QApplication.windowIcon().pixmap(96))
        pitch = Label(
            "QBD listens to your music, so that you can ask for it in your own words:\n"
            "“calm piano”, “loud guitar rock”, “slow smoky jazz, no vocals”."
        )
        self.button = QPushButton("Choose a Music Folder…", default=True, autoDefault=True)
        self.button.setMinimumSize(self.button.sizeHint() * 1.4)
        self.button.clicked.connect(lambda: choose_folder())
        promise = MutedLabel(
            "Your files are only read, until you ask for tags to be written.\n"
            "Nothing about your music leaves this computer, unless you ask for a look-up."
        )
        column = QVBoxLayout(self)
        column.setSpacing(theme.SPACE_L)
        column.addStretch(3)
        for label in (logo, heading("Find music by describing it", theme.TITLE), pitch):
            self._centre(column, label)
        column.addSpacing(theme.SPACE_L)
        column.addWidget(self.button, 0, Qt.AlignmentFlag.AlignHCenter)
        self._centre(column, MutedLabel("or drop a folder on this window"))
        column.addSpacing(theme.SPACE_XL)
        self.bring = push_button("Bring a Library…", bring_library)
        column.addWidget(self.bring, 0, Qt.AlignmentFlag.AlignHCenter)
        programs = "iTunes, Apple Music, MusicBee, Rekordbox or beets"
        self._centre(column, MutedLabel(f"with your stars, plays and playlists, from {programs}"))
        column.addStretch(3)
        self._centre(column, promise)
        column.addSpacing(theme.SPACE_L)

    @staticmethod
    def _centre(column: QVBoxLayout, label: QLabel) -> None:
        label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column.addWidget(label)
