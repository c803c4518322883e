import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel

from qbd_desktop.features.playlists.editing import new_playlist
from qbd_desktop.features.playlists.ordering import mixes_after
from qbd_desktop.library.store.playlists import get_playlist
from qbd_desktop.ui.playlists.delivery import DeliveryDialog
from qbd_desktop.ui.playlists.install import PlaylistPlaces
from qbd_desktop.ui.playlists.mirrors import MirrorPreferences
from qbd_desktop.ui.playlists.view import PlaylistView
from qbd_desktop.ui.widgets.track_views import dragged_tracks

WAIT = {"timeout": 30_000}


@pytest.fixture
def window(open_window, scanned, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, text, **__: (text, True))
    new_playlist(scanned, "R&B <b>", [3, 9, 3, 12], "loud drums")
    return open_window(scanned)


def opened(qtbot, window):
    qtbot.waitUntil(lambda: window.shell.sidebar.place_of("playlist/1") is not None, **WAIT)
    window.shell.sidebar.list.chosen.emit(window.shell.sidebar.place_of("playlist/1"))
    view = window.findChild(PlaylistView)
    qtbot.waitUntil(lambda: view.summary.text() == "4 tracks, 48 s", **WAIT)
    return view


class Drop(QDropEvent):
    def __init__(self, point, carried, source=None):
        button, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        super().__init__(point.toPointF(), Qt.DropAction.CopyAction, carried, button, keys)
        self.carried, self.source = carried, lambda: source


def test_a_playlist_is_edited_and_undone(qtbot, window, scanned):
    view, places = opened(qtbot, window), window.findChild(PlaylistPlaces)
    table, sidebar = view.table, window.shell.sidebar.list
    undo = window.context.undo.undo_action

    def expect(*track_ids):
        qtbot.waitUntil(lambda: window.workspace.shown_ids.tolist() == [*track_ids], **WAIT)
        assert table.sequence.track_ids.tolist() == [*track_ids]
        assert get_playlist(scanned.store, 1).track_ids.tolist() == [*track_ids]

    table.pick([2])
    view.remove.trigger()
    expect(3, 9, 12)
    table.pick([0])
    table.dropEvent(Drop(QPoint(50, table.rowViewportPosition(2) + 2), table.dragged(), table))
    expect(9, 3, 12)
    assert table.positions() == [1]
    view.down.trigger()
    expect(9, 12, 3)
    carried = dragged_tracks(window.workspace.catalog, [5, 9])
    (item,) = sidebar.findItems("R&B <b>", Qt.MatchFlag.MatchExactly)
    sidebar.dropEvent(Drop(sidebar.visualItemRect(item).center(), carried))
    expect(9, 12, 3, 5, 9)
    assert undo.text() == "&Undo adding 2 tracks to “R&&B <b>”"
    undo.trigger()
    expect(9, 12, 3)

    window.search_box.setText("artist:aleksi")
    qtbot.waitUntil(lambda: table.sequence.items == [2], **WAIT)
    places.manager.delete(get_playlist(scanned.store, 1))
    qtbot.waitUntil(lambda: window.workspace.place.key == "tracks", **WAIT)
    undo.trigger()
    qtbot.waitUntil(lambda: window.shell.sidebar.place_of("playlist/1") is not None, **WAIT)


def test_it_plays_in_order_and_is_handed_on(qtbot, captured_audio, window, tmp_path, monkeypatch):
    view, played = opened(qtbot, window), []
    window.player.item_changed.connect(lambda item: item and played.append(item.track_id))
    view.table.play(1)
    qtbot.waitUntil(lambda: played[-1:] == [12], **WAIT)
    assert [one for at, one in enumerate(played) if played[at - 1 : at] != [one]] == [9, 3, 12]

    suggested = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *a: (suggested.append(a[2]), ""))
    window.context.export_playlist()
    assert suggested[0].endswith("R&B _b_.m3u8")

    view.deliver.click()
    dialog = window.findChild(DeliveryDialog)
    dialog.folder.setText(str(tmp_path / "out"))
    dialog.part.setCurrentText("Excerpts")
    (where,) = (each for each in dialog.findChildren(QLabel) if "fits “loud drums”" in each.text())
    qtbot.waitUntil(lambda: where.height() >= where.heightForWidth(where.width()))
    dialog.length.setText("long")
    dialog.start.click()
    assert "Give the length" in dialog.news.text()
    dialog.part.setCurrentText("Whole tracks")
    dialog.start.click()
    qtbot.waitUntil(lambda: dialog.news.text().startswith("4 tracks saved"), **WAIT)
    assert len(list((tmp_path / "out").iterdir())) == 6
    assert DeliveryDialog(window.context, "Next", [3]).folder.text() == str(tmp_path / "Next")

    MirrorPreferences(window.context).add(tmp_path / "lists")
    qtbot.waitUntil((tmp_path / "lists/R&B _b_.m3u8").exists, **WAIT)
    window.saved.save("All")
    qtbot.waitUntil((tmp_path / "lists/All.m3u8").exists, **WAIT)


def test_a_length_of_one_sound_is_offered_once_and_has_one_stop(qtbot, window):
    places = window.findChild(PlaylistPlaces)
    window.search_box.setText("45 minutes of loud rock")
    qtbot.waitUntil(lambda: window.search.is_current, **WAIT)
    assert (places.offer.text(), window.chips.notice.text()) == ("Plan 45 Minutes", "")
    with qtbot.waitSignal((view := places.journey_view()).planned, **WAIT):
        places.offer.click()
    assert [box.text() for box in view.stops.boxes] == ["loud rock"]
    assert len(view.journey.track_ids) and not view.curve.isVisible()


def test_the_search_box_offers_a_journey(qtbot, window, scanned):
    places = window.findChild(PlaylistPlaces)
    assert not places.offer.isVisible()
    window.search_box.setText("45 minutes from calm strings to loud rock")
    assert places.offer.isVisible()
    places.offer.click()
    view = places.journey_view()

    def after(control):
        with qtbot.waitSignal(view.planned, **WAIT):
            control.click()
        return view.journey.track_ids.tolist()

    qtbot.waitUntil(lambda: "too little music" in view.message.text(), **WAIT)
    view.minutes.setValue(1)
    first = after(view.go)
    dots = view.curve.dots()
    assert len(dots) == len(first) == 5
    assert dots[0].y() > dots[-1].y()

    qtbot.mouseClick(view.curve, Qt.MouseButton.LeftButton, pos=dots[1].toPoint())
    second = after(view.swap_button)
    assert [at for at in range(5) if first[at] != second[at]] == [1]
    view.pin_button.click()
    view.stops.boxes[0].setText("loud drums")
    third = after(view.go)
    assert third[1] == second[1]

    view.save.click()
    qtbot.waitUntil(lambda: window.workspace.place.title == "Loud drums to loud rock", **WAIT)
    assert get_playlist(scanned.store, "Loud drums to loud rock").track_ids.tolist() == third


def test_a_track_lists_what_mixes_after_it(qtbot, window, scanned):
    catalog, space = scanned.catalog(), window.workspace
    mixes = [mixes_after(scanned, catalog, row) for row in range(len(catalog))]
    row = max(range(len(catalog)), key=lambda row: len(mixes[row]))
    window.context.select(catalog.ids[[row]])
    window.shell.actions["Show What Mixes Well After It"].trigger()
    qtbot.waitUntil(lambda: space.shown_ids.tolist() == catalog.ids[mixes[row]].tolist(), **WAIT)
