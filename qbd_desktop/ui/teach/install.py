"""Puts teaching in the window: thumbs, the Words page, notes, imports and the evaluation."""

from typing import TYPE_CHECKING, cast

from PySide6.QtWidgets import QWidget

from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.teach.teacher import Teacher
from qbd_desktop.ui.teach.thumbs import Thumbs
from qbd_desktop.ui.workspace import Workspace

if TYPE_CHECKING:
    from qbd_desktop.ui.teach.page import WordsPage

WORDS, NOTES = "Words", "Notes"


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    teacher = Teacher(frame.window, workspace)

    def build_words() -> QWidget:
        from qbd_desktop.ui.teach.page import WordsPage

        return WordsPage(frame, workspace, teacher, show_imports, show_evaluation)

    def build_notes() -> QWidget:
        from qbd_desktop.ui.teach.notes import NotesPanel

        return NotesPanel(workspace, teacher)

    def show_imports() -> None:
        from qbd_desktop.ui.teach.imports import ImportsDialog

        ImportsDialog(frame.window, workspace, teacher).show()

    def show_evaluation() -> None:
        from qbd_desktop.ui.teach.report import ReportDialog

        ReportDialog(frame.window, workspace).show()

    def ask_for_word(word: str = "") -> None:
        from qbd_desktop.ui.teach.asking import TeachDialog

        dialog = TeachDialog(frame.window, workspace, teacher)
        dialog.word.setText(word)
        dialog.review.setChecked(bool(word))
        dialog.open()

    teacher.review_wanted.connect(
        lambda word: cast("WordsPage", frame.show_tab(WORDS)).review(word)
    )
    workspace.teach_wanted.connect(ask_for_word)
    frame.add_page(WORDS, build_words, "mdi6.school-outline")
    frame.add_side_tab(NOTES, build_notes)
    frame.search_tools.addWidget(Thumbs(frame, workspace, teacher))
    frame.add_action(
        "Track", "Teach a &Word…", lambda: ask_for_word(), "Ctrl+Shift+W", "mdi6.school-outline"
    )
    frame.add_action("Track", "Write a &Note", lambda: frame.show_tab(NOTES).setFocus(), "Ctrl+N")
    frame.add_word_action("“{}” Fits", lambda word: teacher.answer_for_selection([word], True))
    frame.add_word_action(
        "“{}” Does Not Fit", lambda word: teacher.answer_for_selection([word], False)
    )
    frame.add_word_action("Review “{}”", teacher.review_wanted.emit)
    frame.add_action("File", "&Import Playlists or Captions…", show_imports)
    frame.add_action("Library", "&Evaluate Learnt Words…", show_evaluation)
