import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit

from qbd_desktop.features.explore.axes import Axis
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.meaning.traits import COLUMN
from qbd_desktop.ui.teach.trim_bar import TrimBar
from tests.retagging import blended, retag
from tests.ui.test_window import trigger

LOUDNESS = Axis("quiet", "loud")


def sliders_of(window, qtbot):
    sliders = window.shell.show_tab("Axes")
    qtbot.waitUntil(lambda: bool(sliders.rows))
    return sliders


def test_a_slider_narrows_until_its_chip_is_removed(open_window, scanned, qtbot):
    window = open_window(scanned)
    space, slider = window.workspace, sliders_of(window, qtbot).rows[LOUDNESS].slider
    for _ in range(12):
        qtbot.keyClick(slider, Qt.Key.Key_Right)
    qtbot.waitUntil(lambda: list(space.narrowings) == ["quiet–loud 60 to 100"] and window.is_loaded)
    wanted = space.catalog.ids[LOUDNESS.places(scanned, space.catalog).round() >= 60]
    assert 0 < len(wanted) < 16
    assert set(space.shown_ids) == set(wanted)
    window.chips.buttons[0].click()
    assert slider.value() == (0, 100)
    qtbot.waitUntil(lambda: len(space.shown_ids) == 16)


def test_a_new_axis_sorts_as_a_column_and_is_remembered(open_window, scanned, qtbot):
    window, axis = open_window(scanned), Axis("gentle", "fierce")
    sliders = sliders_of(window, qtbot)
    sliders.low.setText("gentle")
    sliders.high.setText("qzxv")
    sliders.add_button.click()
    qtbot.waitUntil(lambda: "does not know" in sliders.message.text())
    sliders.high.setText("fierce")
    sliders.add_button.click()
    qtbot.waitUntil(lambda: axis in sliders.rows)
    sliders.rows[axis].column_button.click()
    window.close()

    window = open_window(scanned)
    space, table = window.workspace, window.table
    qtbot.waitUntil(lambda: str(axis) in table.tracks.titles and window.is_loaded)
    table.sort_by(table.tracks.titles.index(str(axis)))
    qtbot.waitUntil(lambda: window.is_loaded)
    assert (np.diff(axis.places(scanned, space.catalog)[space.shown_rows()]) >= 0).all()
    row = sliders_of(window, qtbot).rows[axis]
    row.slider.setValue((0, 50))
    row.remove_button.click()
    qtbot.waitUntil(lambda: not space.columns and not space.narrowings)


def test_the_explorer_reviews_an_artist_and_leads_to_a_similar_one(open_window, scanned, qtbot):
    window = open_window(scanned)
    space, explorer = window.workspace, window.shell.show_tab("Similar")
    ids = [track.id for track in space.catalog.tracks if track.artist == "Aleksi"]
    window.context.select(np.array(ids[:1]))
    explorer.levels.button(2).click()
    qtbot.waitUntil(lambda: "most typical track" in explorer.review.text(), timeout=30_000)
    assert (explorer.title.text(), explorer.entries[0].name) == ("Aleksi", "Björk Önn")
    assert explorer.cloud.buttons
    explorer.entries[0].click()
    qtbot.waitUntil(lambda: explorer.title.text() == "Björk Önn" and len(space.shown_ids) == 4)


def test_trimming_highlights_cuts_and_undoes(open_window, library, qtbot):
    text = "🎸 They met in Ohio. Loud guitars and fast drums. The label went bankrupt."
    editor = QPlainTextEdit(text)
    bar = TrimBar(open_window(library).workspace, editor)
    qtbot.addWidget(editor)
    qtbot.addWidget(bar)
    qtbot.waitUntil(bar.button.isEnabled)
    (highlight,) = editor.extraSelections()
    assert highlight.cursor.selectedText() == "Loud guitars and fast drums."
    bar.slider.setValue(0)
    assert len(editor.extraSelections()) == 3
    bar.slider.setValue(15)
    bar.button.click()
    assert editor.toPlainText() == "Loud guitars and fast drums."
    editor.undo()
    assert editor.toPlainText() == text


def test_too_few_ratings_are_explained(open_window, scanned, qtbot):
    window = open_window(scanned)
    trigger(window, "Predicted Ratings")
    qtbot.waitUntil(lambda: window.findChild(QMessageBox) is not None)
    assert "not predicted" in window.findChild(QMessageBox).text()
    assert not window.workspace.columns


def test_predicted_ratings_and_odd_ones_reach_the_table(open_window, collection, tmp_path, qtbot):
    library = blended(collection, tmp_path / "varied")
    classical = row_traits(library.catalog())[:, COLUMN["classical"]]
    stars, odd = 1 + np.argsort(np.argsort(classical)) // 48, int(classical.argmax())
    retag(library, {row: {"rating": [str(stars[row])]} for row in range(0, 240, 2)})
    retag(library, {odd: {"genre": ["Rock"]}})
    window = open_window(library)
    space = window.workspace

    trigger(window, "Predicted Ratings")
    qtbot.waitUntil(lambda: len(space.shown_ids) == 120, timeout=20_000)
    assert "Predicted" in window.table.tracks.titles
    assert stars[space.shown_rows()[:10]].mean() > 4
    window.findChild(QMessageBox).accept()

    space.show_everything()
    dialog = window.shell.show_tab("Tags to Review")
    qtbot.waitUntil(lambda: bool(dialog.items), timeout=20_000)
    dialog.table.selectRow(0)
    assert space.selected_rows().tolist() == [odd]
    asked = {}
    window.context.edit_tags = lambda _, texts: asked.update(texts)
    dialog.fix_button.click()
    qtbot.waitUntil(lambda: bool(asked))
    assert asked["genre"].lower() == dialog.items[0].about.sounds_like[0].lower()
    with qtbot.waitSignal(space.words_changed):
        dialog.right_button.click()
    assert space.catalog.tracks[odd] not in [each.track for each in dialog.items]
