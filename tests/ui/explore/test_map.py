import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from qbd_desktop.ui.explore.dots import enclosed

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def window(open_window, scanned):
    return open_window(scanned)


@pytest.fixture
def view(window, qtbot):
    page = window.shell.show_tab("Map")
    qtbot.waitUntil(lambda: bool(page.view and page.view.canvas.atlas), timeout=20_000)
    qtbot.wait(50)
    return page.view


def spot(canvas, x, y):
    return canvas.mapFromScene(canvas.box.mapViewToScene(QPointF(float(x), float(y))))


def test_a_lasso_follows_its_outline_and_not_its_box():
    x, y = np.float32([[1, 1], [5, 8], [9, 8], [11, 1]]).T
    notched = [QPointF(*each) for each in [(0, 0), (10, 0), (10, 10), (8, 10), (5, 2), (0, 10)]]
    assert enclosed(x, y, notched).tolist() == [0, 2]


def test_a_dot_is_drawn_named_and_played_at_its_place(window, view, qtbot):
    canvas = view.canvas
    dot = int(canvas.atlas.places[:, 0].argmax())
    track, point = canvas.atlas.catalog.tracks[dot], spot(canvas, *canvas.atlas.places[dot])
    for label in canvas.labels:
        label.hide()
    picture = canvas.grab().toImage()
    assert picture.pixelColor(point).saturation() > 100
    assert picture.pixelColor(point + QPoint(15, 0)) == canvas.palette().base().color()
    # Sent at once, since a map that is drawn again meanwhile forgets the pointer.
    at, none = point.toPointF(), Qt.MouseButton.NoButton
    move = QMouseEvent(QEvent.Type.MouseMove, at, at, none, none, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(canvas.viewport(), move)
    assert track.title in canvas.caption.toPlainText()
    played = []
    window.context.play = played.append
    qtbot.mouseClick(canvas.viewport(), LEFT, pos=point)
    assert played == window.workspace.selected_ids.tolist() == [track.id]


def test_zooming_shows_titles(view, qtbot):
    canvas = view.canvas
    assert not canvas.titles.shown
    qtbot.keyClick(canvas, "+")
    titles = {track.title for track in canvas.atlas.catalog.tracks}
    qtbot.waitUntil(lambda: bool(canvas.titles.shown))
    assert set(canvas.titles.shown) <= titles
    qtbot.keyClick(canvas, "0")
    qtbot.waitUntil(lambda: not canvas.titles.shown)


def test_a_lasso_becomes_a_playlist_and_a_list(window, view, qtbot, tmp_path, monkeypatch):
    canvas, space = view.canvas, window.workspace
    corners = [spot(canvas, *each) for each in [(-3, -3), (50, -3), (50, 103), (-3, 103)]]
    qtbot.mousePress(canvas.viewport(), LEFT, pos=corners[0])
    for corner in corners:
        qtbot.wait(20)
        qtbot.mouseMove(canvas.viewport(), corner)
    qtbot.mouseRelease(canvas.viewport(), LEFT, pos=corners[-1])
    wanted = space.catalog.ids[canvas.atlas.places[:, 0] < 50].tolist()
    assert space.selected_ids.tolist() == wanted

    playlist = tmp_path / "lasso.m3u8"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (str(playlist), a[4]))
    view.playlist_button.click()
    qtbot.waitUntil(playlist.exists)
    assert playlist.read_text("utf-8").count("#EXTINF") == len(wanted)
    view.list_button.click()
    qtbot.waitUntil(lambda: space.shown_ids.tolist() == wanted)


def test_a_search_lights_its_results_on_any_axes(window, view, qtbot):
    canvas, space = view.canvas, window.workspace
    space.search_for("artist:muldjord")
    qtbot.waitUntil(lambda: canvas.lit is not None)
    view.across.setCurrentText("quiet–loud")
    qtbot.waitUntil(lambda: canvas.atlas.axes is not None)
    assert list(map(str, canvas.atlas.axes)) == ["quiet–loud", "slow–fast"]
    assert {space.catalog.tracks[row].artist for row in np.flatnonzero(canvas.lit)} == {"muldjord"}
    assert canvas.atlas.places[canvas.lit, 0].mean() > canvas.atlas.places[~canvas.lit, 0].mean()
    space.search_for("")
    qtbot.waitUntil(lambda: canvas.lit is None)
