import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from qbd_desktop.features.teach.examples import examples_of
from qbd_desktop.features.teach.notes import note_of
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.ui.teach.asking import TeachDialog
from qbd_desktop.ui.teach.imports import ImportsDialog
from qbd_desktop.ui.teach.report import ReportDialog
from qbd_desktop.ui.teach.thumbs import ThumbButtons
from tests.labelled import fill
from tests.ui.test_window import trigger

WAIT = {"timeout": 30_000}


@pytest.fixture
def window(open_window, library, tmp_path):
    def tags_of(row, factors):
        return {"genre": ["<b>Zydecore" if factors[0] > 0 else "Blipwave"] * (row < 100)}

    fill(library, tmp_path / "music", tags_of, artists=35)
    relearn(library)
    return open_window(library)


def searched(qtbot, window, text, words):
    window.workspace.search_for(text)
    thumbs = window.findChild(ThumbButtons)
    qtbot.waitUntil(lambda: window.search.is_current and list(thumbs.answers) == words, **WAIT)
    return thumbs


def test_a_thumb_changes_the_ranking_and_a_second_press_takes_it_back(qtbot, window, library):
    space, thumbs = window.workspace, searched(qtbot, window, "happy", ["happy"])
    best, tenth = space.shown_ids[[0, 9]]
    window.context.select(np.array([tenth]))
    thumbs.buttons[True].click()
    qtbot.waitUntil(
        lambda: space.shown_ids[0] == tenth and thumbs.answers == {"happy": True}, **WAIT
    )
    thumbs.buttons[True].click()
    qtbot.waitUntil(lambda: space.shown_ids[0] == best, **WAIT)
    window.context.select(np.array([best]))
    trigger(window, "Does Not Fit the Search")
    qtbot.waitUntil(lambda: best not in space.shown_ids, **WAIT)
    assert examples_of(library, "happy") == {best: False}


def test_a_thumb_down_asks_which_of_several_words(qtbot, window, library):
    thumbs = searched(qtbot, window, "sad piano, no drums", ["sad", "piano"])
    thumbs.buttons[False].click()
    qtbot.waitUntil(lambda: thumbs.findChild(QMenu) is not None, **WAIT)
    thumbs.findChild(QMenu).actions()[1].trigger()
    qtbot.waitUntil(lambda: bool(examples_of(library, "piano")), **WAIT)
    assert not examples_of(library, "sad")


def test_a_cloud_word_that_does_not_fit_leaves_the_cloud(qtbot, window):
    def cloud():
        return [button.shown.word for button in window.details.cloud.buttons]

    qtbot.waitUntil(lambda: bool(cloud()), **WAIT)
    word = cloud()[0]
    dict(window.shell.word_actions)["“{}” Does Not Fit"](word)
    qtbot.waitUntil(lambda: word not in cloud(), **WAIT)


def test_teach_a_word_then_answer_and_remove_in_the_words_tab(qtbot, window, library):
    window.context.select(np.array([1, 9, 17]))
    trigger(window, "Teach a Word…")
    dialog = window.findChild(TeachDialog)
    assert not dialog.fits.isEnabled()
    qtbot.keyClicks(dialog.word, "moss drive")
    dialog.review.setChecked(True)
    qtbot.keyClick(dialog.word, Qt.Key.Key_Return)
    page = window.shell.show_tab("Words")
    pane = page.examples
    qtbot.waitUntil(lambda: len(page.words.items) == 3 and len(pane.tracks.items) == 20, **WAIT)
    assert pane.word == "moss drive"
    pane.buttons["Does Not Fit"].click()
    qtbot.waitUntil(lambda: "3 examples and 1 against" in pane.summary.text(), **WAIT)
    pane.which.setCurrentIndex(0)
    qtbot.waitUntil(lambda: len(pane.tracks.items) == 4, **WAIT)
    pane.table.selectRow(0)
    pane.buttons["Remove"].click()
    qtbot.waitUntil(lambda: len(examples_of(library, "moss drive")) == 3, **WAIT)
    page.filter.setText("zyde")
    qtbot.waitUntil(lambda: pane.title.text() == "<b>zydecore", **WAIT)
    assert [word.verdict for word in page.words.items] == ["audible"]


def test_a_note_stays_with_its_track_and_is_saved_on_closing(qtbot, window, library):
    panel = window.shell.show_tab("Notes")
    for track_id, text in ((3, "ottilie liked"), (4, "last waltz")):
        window.context.select(np.array([track_id]))
        title = f"Song {track_id - 1}"
        qtbot.waitUntil(lambda title=title: panel.title.text() == title, **WAIT)
        qtbot.keyClicks(panel.editor, text)
    window.close()
    assert (note_of(library, 3), note_of(library, 4)) == ("ottilie liked", "last waltz")


def test_importing_reports_rows_and_teaches(qtbot, window, tmp_path):
    (playlist := tmp_path / "Gym.m3u").write_text("01 Song 0.mp3\ngone.mp3")
    trigger(window, "Import Library or Playlists…")
    dialog = window.findChild(ImportsDialog)
    dialog.import_files([playlist, tmp_path / "missing.csv"])
    qtbot.waitUntil(lambda: len(dialog.imports.items) == len(dialog.skipped.items) == 1, **WAIT)
    assert [row[:2] for row in dialog.skipped.items] == [(2, "gone.mp3")]
    assert "Cannot read" in dialog.report.text()
    page = window.shell.show_tab("Words")
    qtbot.waitUntil(lambda: "gym" in [word.word for word in page.words.items], **WAIT)


def test_the_report(qtbot, window):
    trigger(window, "Evaluate Learnt Words…")
    dialog = window.findChild(ReportDialog)
    qtbot.waitUntil(
        lambda: dialog.progress.isHidden() and bool(dialog.artists.toPlainText()), **WAIT
    )
    areas = {finding.model: finding.roc_area for finding in dialog.findings.items}
    assert areas["QBD's search"] > 0.8 > areas["chance"]
