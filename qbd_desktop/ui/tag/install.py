"""Puts tagging and its history in the window."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.features.tag.journal import recover
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.tag.doubt_counter import TAGS_TO_REVIEW, DoubtCounter
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.workspace import Ids

if TYPE_CHECKING:
    from qbd_desktop.ui.tag import doubts, editor, history, page
else:
    doubts = lazy_import("qbd_desktop.ui.tag.doubts")
    editor = lazy_import("qbd_desktop.ui.tag.editor")
    history = lazy_import("qbd_desktop.ui.tag.history")
    page = lazy_import("qbd_desktop.ui.tag.page")

TAB = "Tag Proposals"


def install(context: Context) -> None:
    shell, workspace = context.shell, context.workspace
    jobs = TagWriteRunner(context)

    def build() -> QWidget:
        return page.TagPage(context, jobs, show_history)

    def preview(scope: str) -> None:
        cast("page.TagPage", shell.show_tab(TAB)).preview(scope)

    def show_history() -> None:
        history.HistoryDialog(context, jobs).show()

    def edit(track_ids: Ids, offered: Mapping[str, str]) -> None:
        editor.TagEditor(context, jobs, track_ids, offered).show()

    context.edit_tags = edit
    shell.add_page(TAB, build, "mdi6.tag-multiple-outline")
    shell.add_page(
        TAGS_TO_REVIEW, lambda: doubts.DoubtsPage(context, jobs), "mdi6.tag-search-outline"
    )
    DoubtCounter(context)
    shell.add_track_action("Edit Tags…", lambda: edit(workspace.selected_ids, {}), "Ctrl+I")
    shell.add_track_action("Propose Tags for Selection", lambda: preview("selected"), "Ctrl+T")
    shell.add_track_action("Undo Last Write to Selection", jobs.undo_selected)
    shell.add_action("Propose Tags for All Tracks", lambda: preview("all"))
    shell.add_action("Tag History…", show_history)
    workspace.tasks.run(lambda _: recover(workspace.library.store), pool="bulk")
