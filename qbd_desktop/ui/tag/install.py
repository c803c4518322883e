"""Puts tagging and its history in the window."""

from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.features.tag.journal import recover
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.tag.jobs import Jobs
from qbd_desktop.ui.workspace import Ids, Workspace

if TYPE_CHECKING:
    from qbd_desktop.ui.tag.page import TagPage

TAB, GARBLED = "Tag Proposals", "Garbled Names"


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

    def build_garbled() -> QWidget:
        from qbd_desktop.ui.tag.garbled import GarbledPage

        return GarbledPage(frame, workspace, jobs, GARBLED)

    def edit(track_ids: Ids, offered: dict[str, str]) -> None:
        from qbd_desktop.ui.tag.editor import TagEditor

        TagEditor(frame.window, workspace, jobs, track_ids, offered).show()

    workspace.edit_wanted.connect(edit)
    frame.add_page(TAB, build, "mdi6.tag-multiple-outline")
    frame.add_page(GARBLED, build_garbled, "mdi6.alphabetical-variant")
    frame.add_action("Track", "&Edit Tags…", lambda: edit(workspace.selected_ids, {}), "Ctrl+I")
    frame.add_action("Track", "Preview &Tags", lambda: preview("selected"), "Ctrl+T")
    frame.add_action("Track", "&Undo Written Tags", jobs.undo_selected)
    frame.add_action("Library", "Preview &Tags for All Tracks", lambda: preview("all"))
    frame.add_action("Library", "Tag &History…", show_history)
    workspace.tasks.run(lambda _: recover(workspace.library.store), pool="bulk")
