"""Where the list ends, why each track is in it, and what acts on it."""

import numpy as np
import pytest

from qbd_desktop.ui.teach.asking import TeachDialog
from qbd_desktop.ui.tracks.model import COLUMNS, MATCHED


@pytest.fixture
def window(open_window, scanned):
    return open_window(scanned)


def answered(qtbot, window, act, *arguments):
    act(*arguments)
    qtbot.waitUntil(lambda: window.search.is_current, timeout=20_000)
    return len(window.workspace.shown_ids)


def test_weaker_matches_moments_and_the_offer_to_teach(qtbot, window):
    space, chips, model = window.workspace, window.chips, window.table.tracks
    good = answered(qtbot, window, space.search_for, "strings")
    qtbot.waitUntil(lambda: "(heard at 0:" in model.index(0, COLUMNS.index(MATCHED)).data())
    assert answered(qtbot, window, chips.offers[-1].click) > good
    assert answered(qtbot, window, chips.offers[-1].click) == good == len(space.matched_ids)

    assert answered(qtbot, window, space.search_for, "theremin") and space.refuses_closest()
    assert chips.buttons[0].label == "theremin"
    chips.offers[0].click()
    dialog = window.findChild(TeachDialog)
    assert dialog.word.text() == "theremin"
    dialog.reject()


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
