"""Puts teaching in the window: thumbs, the Words page, notes, imports and the evaluation."""

from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.ui.context import Context
from qbd_desktop.ui.teach.controller import TeachingController
from qbd_desktop.ui.teach.thumbs import Thumbs

if TYPE_CHECKING:
    from qbd_desktop.ui.teach.page import WordsPage

WORDS, NOTES = "Words", "Notes"


def install(context: Context) -> None:
    shell = context.shell
    teaching = TeachingController(context.window, context.workspace)

    def build_words() -> QWidget:
        from qbd_desktop.ui.teach.page import WordsPage

        return WordsPage(context, teaching, show_imports, show_evaluation)

    def build_notes() -> QWidget:
        from qbd_desktop.ui.teach.notes import NotesPanel

        return NotesPanel(context, teaching)

    def show_imports() -> None:
        from qbd_desktop.ui.teach.imports import ImportsDialog

        ImportsDialog(context, teaching).show()

    def show_evaluation() -> None:
        from qbd_desktop.ui.teach.report import ReportDialog

        ReportDialog(context).show()

    def ask_for_word(word: str = "") -> None:
        from qbd_desktop.ui.teach.asking import TeachDialog

        dialog = TeachDialog(context, teaching)
        dialog.word.setText(word)
        dialog.review.setChecked(bool(word))
        dialog.open()

    context.review_word = lambda word: cast("WordsPage", shell.show_tab(WORDS)).review(word)
    context.teach_word = ask_for_word
    shell.add_page(WORDS, build_words, "mdi6.school-outline", follows_search=False)
    shell.add_side_tab(NOTES, build_notes)
    shell.search_tools.addWidget(Thumbs(context, teaching))
    shell.add_action(
        "Track", "Teach a &Word…", lambda: ask_for_word(), "Ctrl+Shift+W", "mdi6.school-outline"
    )
    shell.add_action("Track", "Write a &Note", lambda: shell.show_tab(NOTES).setFocus(), "Ctrl+N")
    shell.add_word_action("“{}” Fits", lambda word: teaching.answer_for_selection([word], True))
    shell.add_word_action(
        "“{}” Does Not Fit", lambda word: teaching.answer_for_selection([word], False)
    )
    shell.add_word_action("Review “{}”", context.review_word)
    shell.add_action("File", "&Import Playlists or Captions…", show_imports)
    shell.add_action("Library", "&Evaluate Learnt Words…", show_evaluation)
