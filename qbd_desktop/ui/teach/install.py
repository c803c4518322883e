"""Puts teaching in the window: thumbs, the Words page, notes, imports and the evaluation."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.teach.thumbs import ThumbButtons

if TYPE_CHECKING:
    from qbd_desktop.ui.teach import asking, imports, notes, page, report
else:
    asking = lazy_import("qbd_desktop.ui.teach.asking")
    imports = lazy_import("qbd_desktop.ui.teach.imports")
    notes = lazy_import("qbd_desktop.ui.teach.notes")
    page = lazy_import("qbd_desktop.ui.teach.page")
    report = lazy_import("qbd_desktop.ui.teach.report")

WORDS, NOTES = "Words", "Notes"


def install(context: Context) -> None:
    shell = context.shell
    teaching = TeachingController(context)

    def build_words() -> QWidget:
        return page.WordsPage(context, teaching, show_imports, show_evaluation)

    def show_imports(paths: Sequence[Path] = ()) -> None:
        dialog = imports.ImportsDialog(context, teaching)
        dialog.show()
        dialog.import_files(list(paths))

    def show_evaluation() -> None:
        report.ReportDialog(context).show()

    def ask_for_word(word: str = "") -> None:
        dialog = asking.TeachDialog(context, teaching)
        dialog.word.setText(word)
        dialog.review.setChecked(bool(word))
        dialog.open()

    context.review_word = lambda word: cast("page.WordsPage", shell.show_tab(WORDS)).review(word)
    context.teach_word, context.import_files = ask_for_word, show_imports
    shell.add_page(WORDS, build_words, "mdi6.school-outline", follows_search=False)
    shell.add_side_tab(NOTES, lambda: notes.NotesPanel(context, teaching))
    shell.search_tools.addWidget(ThumbButtons(context, teaching))
    shell.add_track_action("Teach a Word…", ask_for_word, "Ctrl+Shift+W")
    shell.add_track_action("Write a Note", lambda: shell.show_tab(NOTES).setFocus(), "Ctrl+N")
    shell.add_word_action("“{}” Fits", partial(teaching.answer_for_selection, True))
    shell.add_word_action("“{}” Does Not Fit", partial(teaching.answer_for_selection, False))
    shell.add_word_action("Review “{}”", context.review_word)
    shell.add_action("Import Library or Playlists…", show_imports)
    shell.add_action("Evaluate Learnt Words…", show_evaluation)
