"""Where the list ends, why each track is in it, and what acts on it."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from qbd_desktop.ui.teach.asking import TeachDialog
from qbd_desktop.ui.tracks.model import BAR_ROLE, COLUMNS, MATCHED

TIP = Qt.ItemDataRole.ToolTipRole


@pytest.fixture
def window(open_window, scanned):
    return open_window(scanned)


def answered(qtbot, window, act, *arguments):
    act(*arguments)
    qtbot.waitUntil(lambda: window.search.is_current, timeout=20_000)
    return len(window.workspace.shown_ids)


def said(window):
    model = window.table.tracks
    return [model.index(row, COLUMNS.index(MATCHED)).data() for row in range(model.rowCount())]


def test_weaker_matches_moments_and_the_offer_to_teach(qtbot, window):
    space, chips, model = window.workspace, window.chips, window.table.tracks
    good = answered(qtbot, window, space.search_for, "strings")
    qtbot.waitUntil(lambda: bool(model.passages) and all(said(window)))
    assert "%  strings (heard)" in model.index(0, COLUMNS.index(MATCHED)).data(TIP)
    assert answered(qtbot, window, chips.weaker.click) > good
    assert answered(qtbot, window, chips.weaker.click) == good == len(space.matched_ids)

    assert answered(qtbot, window, space.search_for, "theremin") and space.refuses_closest()
    closest, offer = len(space.shown_ids), chips.weaker.label
    added = answered(qtbot, window, chips.weaker.click) - closest
    assert offer == (f"Show weaker matches ({added})" if added else "Use these weaker matches")
    answered(qtbot, window, chips.weaker.click)
    assert chips.buttons[0].label == "theremin"
    chips.remedy.click()
    dialog = window.findChild(TeachDialog)
    assert dialog.word.text() == "theremin"
    dialog.reject()


@pytest.mark.parametrize(("best", "worst"), [(0.4, 0.25), (0.96, 0.9)])
def test_the_bar_tells_close_scores_apart_and_the_figure_stays_true(qtbot, window, best, worst):
    listed = answered(qtbot, window, window.workspace.search_for, "strings")
    model = window.table.tracks
    strengths = np.zeros_like(model.answer.strengths)
    strengths[model.answer.rows] = np.linspace(best, worst, listed)
    model.show(replace(model.answer, strengths=strengths))
    cells = [model.index(row, 0) for row in range(listed)]
    bars = [cell.data(BAR_ROLE) for cell in cells]
    assert bars[0] == 1 and 0 < bars[-1] < 0.2 and (np.diff(bars) < 0).all()
    assert (cells[0].data(), cells[-1].data()) == (f"{best:.0%}", f"{worst:.0%}")


def test_matched_words_leave_out_what_every_row_has(qtbot, window):
    window.resize(1280, 720)
    answered(qtbot, window, window.workspace.search_for, "calm, no vocals")
    qtbot.waitUntil(lambda: any(said(window)), timeout=20_000)
    assert len(set(said(window))) > 1
    assert not {"calm", "no vocals"} & set(", ".join(said(window)).split(", "))
    assert "vocals" not in "".join(said(window))
    assert window.table.isColumnHidden(bpm := COLUMNS.index("BPM"))
    answered(qtbot, window, window.workspace.search_for, "loud, bpm:>40")
    assert not window.table.isColumnHidden(bpm)


def test_the_table_stays_put_and_every_chip_stays_within_reach(qtbot, window):
    long = "warm, slow, dreamy, nostalgic, acoustic guitar, soft piano, strings, gentle, hopeful, "
    long += "intimate, spacious, no drums, no vocals, under 5 minutes, flute, harp, theremin"
    places = set()
    for text in ("", "theremin", f"bpm:{'x' * 300}", "45 minutes of loud rock", long):
        answered(qtbot, window, window.workspace.search_for, text)
        QApplication.processEvents()
        places.add((window.table.mapTo(window, QPoint()).y(), window.width()))
    assert len(places) == 1
    window.chips.more.click()
    menu = QApplication.activePopupWidget()
    actions = {action.text(): action for action in menu.actions()}
    removals = [text for text in actions if text.startswith("Remove")]
    assert len(window.chips.buttons) + len(removals) == len(window.search.latest.results.chips)
    assert "Teach “theremin”…" in actions
    actions["Remove “theremin”"].trigger()
    menu.close()
    assert window.search_box.text() == long.removesuffix(", theremin")


def test_a_chip_has_the_typed_word_and_its_tooltip_the_reading(qtbot, window):
    answered(qtbot, window, window.workspace.search_for, "pinao, calm")
    corrected, plain = window.chips.buttons
    assert corrected.label == "pinao" and "Read as “piano”" in corrected.toolTip()
    assert corrected.choice.is_doubtful and not plain.choice.is_doubtful


def test_a_narrowing_word_is_added_by_mouse_and_excluded_by_keyboard(qtbot, window):
    bar, space = window.chips.narrowing, window.workspace
    add, _ = bar.pairs[0]
    qtbot.waitUntil(add.isVisible, timeout=20_000)
    everything, (word, requirement, negation) = len(space.shown_ids), bar.words[0]
    window.activateWindow()
    add.setFocus()
    qtbot.waitUntil(add.hasFocus)
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Tab)
    press = QTest.keyClick, window.windowHandle(), Qt.Key.Key_Space
    assert 0 < answered(qtbot, window, *press) < everything
    assert window.search_box.text() == negation
    answered(qtbot, window, space.search_for, "")
    qtbot.waitUntil(lambda: add.isVisible() and bar.words[0].word == word, timeout=20_000)
    assert 0 < answered(qtbot, window, add.click) < everything
    assert window.search_box.text() == requirement == f'"{word}"'
    assert answered(qtbot, window, window.chips.buttons[0].click) == everything
    assert not window.search_box.text()


def test_likeness_alone_leaves_no_empty_column_of_words(qtbot, window):
    for text, is_hidden in (("like sectoid", True), ("loud, like sectoid", False)):
        assert answered(qtbot, window, window.workspace.search_for, text)
        assert window.table.isColumnHidden(COLUMNS.index(MATCHED)) == is_hidden


def test_the_map_shades_good_matches_and_lights_no_others(qtbot, window):
    page = window.shell.show_tab("Map")
    qtbot.waitUntil(lambda: bool(page.view and page.view.canvas.atlas), timeout=20_000)
    canvas, space = page.view.canvas, window.workspace
    answered(qtbot, window, space.search_for, "loud")
    assert np.array_equal(np.sort(canvas.strengths[canvas.lit]), np.sort(space.strengths))
    answered(qtbot, window, space.search_for, "theremin")
    assert not canvas.lit.any()
