from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from qbd_desktop.features.explore.axes import Axis, AxisRange
from qbd_desktop.features.search.ordering import Sort
from qbd_desktop.ui.workspace import Question
from tests.ui.test_window import settle


def test_a_saved_search_keeps_its_ranges_and_sort(qtbot, open_window, scanned, qbd):
    window = open_window(scanned)
    space, loud = window.workspace, AxisRange(scanned, Axis("quiet", "loud"), 45, 100)
    space.search_for("over 10 seconds")
    space.narrow(str(loud), loud)
    window.search.sort_by(Sort("Title", descending=True))
    before = settle(qtbot, window)
    assert 1 < len(before) < 16
    window.saved.save("Loud")
    qtbot.waitUntil(lambda: bool(window.saved.searches))
    space.narrow(str(loud), None)
    space.ask(Question())
    window.search.sort_by(Sort("Artist"))
    assert len(settle(qtbot, window)) == 16
    window.shell.sidebar.list.chosen.emit(window.shell.sidebar.place_of("saved/Loud"))
    assert settle(qtbot, window) == before
    sliders = window.shell.show_tab("Axes")
    qtbot.waitUntil(lambda: loud.axis in sliders.rows)
    assert sliders.rows[loud.axis].slider.span() == (45, 100)
    (answer,) = qbd("search", "--saved", "Loud", "--json").lines
    assert [hit["path"] for hit in answer["results"]] == [track.path for track in before]


def test_completions_leave_the_chips_in_view(qtbot, open_window, scanned):
    window = open_window(scanned)
    window.activateWindow()
    window.search_box.setFocus()
    qtbot.waitUntil(window.search_box.hasFocus)
    qtbot.keyClicks(window.search_box, "calm gui")
    qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None, timeout=60_000)
    settle(qtbot, window)
    bottom = window.chips.mapToGlobal(QPoint(0, window.chips.height())).y()
    assert QApplication.activePopupWidget().y() >= bottom
