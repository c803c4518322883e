"""Puts tagging and its history in the window."""

from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.features.tag.journal import recover
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.tag.jobs import Jobs
from qbd_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from qbd_desktop.ui.tag.page import TagPage

TAB = "Tags"


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    jobs = Jobs(frame.window, workspace, deck)

    def build() -> QWidget:
        from qbd_desktop.ui.tag.page import TagPage

        return TagPage(workspace, jobs, show_history)

    def preview(scope: str) -> None:
        cast("TagPage", frame.show_tab(TAB)).preview(scope)

    def show_history() -> None:
        from qbd_desktop.ui.tag.history import HistoryDialog

        HistoryDialog(frame.window, workspace, jobs).show()

    frame.add_page(TAB, build, "mdi6.tag-multiple-outline")
    frame.add_action("Track", "Preview &Tags", lambda: preview("selected"), "Ctrl+T")
    frame.add_action("Track", "&Undo Written Tags", jobs.undo_selected)
    frame.add_action("Library", "Preview &Tags for All Tracks", lambda: preview("all"))
    frame.add_action("Library", "Tag &History…", show_history)
    workspace.tasks.run(lambda _: recover(workspace.library.store), pool="bulk")
