"""All that a feature's `install` and its views may use of the window."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMainWindow

from qbd_desktop.features.structure.source import Source
from qbd_desktop.ui.player.bar import PlayerBar
from qbd_desktop.ui.player.controller import PlayerController
from qbd_desktop.ui.refresher import Refresher
from qbd_desktop.ui.scan.scanner import Scanner
from qbd_desktop.ui.search.controller import SearchController
from qbd_desktop.ui.shell import WindowShell
from qbd_desktop.ui.undo import UndoHistory
from qbd_desktop.ui.workspace import Ids, Workspace

if TYPE_CHECKING:
    from qbd_desktop.features.community.artists import Profile


class Context:
    # What one feature does for the others. Each is set by the package that is named.
    select: Callable[[Ids], None]  # tracks
    play: Callable[[int], None]  # tracks: a track id, from its best passage
    export_playlist: Callable[[], None]  # tracks: the selection, or else the list
    edit_tags: Callable[[Ids, Mapping[str, str]], None]  # tag: with texts to start with, by field
    import_files: Callable[[Sequence[Path]], None]  # teach: with none, it offers to choose
    teach_word: Callable[[str], None]  # teach
    review_word: Callable[[str], None]  # teach
    transcribe_place: Callable[[], None]  # lyrics
    look_up: Callable[[], None]  # community: it asks first
    pick_namesake: Callable[["Profile"], None]  # community
    open_file: Callable[[Path], None]  # structure: it need not be in the library
    show_moment: Callable[[Source, float | None, bool], None]  # structure: True shows the treble

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        self.window, self.workspace = window, workspace
        self.refresher = Refresher(workspace)
        self.refresher.refresh()  # first, so that it loads while the widgets are built
        self.shell = WindowShell(window, workspace)
        self.undo = UndoHistory(self.shell, workspace)
        self.search = SearchController(workspace)
        self.scanner = Scanner(workspace, self.refresher)
        self.player = PlayerController(window)
        self.player_bar = PlayerBar(self.player, workspace, self.shell)
