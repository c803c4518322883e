"""Puts tagging and its history in the window."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.features.tag.journal import recover
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.tag.jobs import TagWriteRunner
from qbd_desktop.ui.workspace import Ids

if TYPE_CHECKING:
    from qbd_desktop.ui.tag.page import TagPage

TAB, GARBLED = "Tag Proposals", "Garbled Names"


def install(context: Context) -> None:
    shell, workspace = context.shell, context.workspace
    jobs = TagWriteRunner(context)

    def build() -> QWidget:
        from qbd_desktop.ui.tag.page import TagPage

        return TagPage(context, jobs, show_history)

    def preview(scope: str) -> None:
        cast("TagPage", shell.show_tab(TAB)).preview(scope)

    def show_history() -> None:
        from qbd_desktop.ui.tag.history import HistoryDialog

        HistoryDialog(context, jobs).show()

    def build_garbled() -> QWidget:
        from qbd_desktop.ui.tag.garbled import GarbledPage

        return GarbledPage(context, jobs, GARBLED)

    def edit(track_ids: Ids, offered: Mapping[str, str]) -> None:
        from qbd_desktop.ui.tag.editor import TagEditor

        TagEditor(context, jobs, track_ids, offered).show()

    context.edit_tags = edit
    shell.add_page(TAB, build, "mdi6.tag-multiple-outline")
    shell.add_page(GARBLED, build_garbled, "mdi6.alphabetical-variant")
    shell.add_action("Track", "&Edit Tags…", lambda: edit(workspace.selected_ids, {}), "Ctrl+I")
    shell.add_action("Track", "Preview &Tags", lambda: preview("selected"), "Ctrl+T")
    shell.add_action("Track", "&Undo Written Tags", jobs.undo_selected)
    shell.add_action("Library", "Preview &Tags for All Tracks", lambda: preview("all"))
    shell.add_action("Library", "Tag &History…", show_history)
    workspace.tasks.run(lambda _: recover(workspace.library.store), pool="bulk")
