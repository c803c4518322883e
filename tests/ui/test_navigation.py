import numpy as np
from PySide6.QtCore import Qt

from qbd_desktop.features.search.saved import saved_searches
from qbd_desktop.ui.covers import thumbnails
from qbd_desktop.ui.tracks.model import COLUMNS
from tests.covers import draw_cover
from tests.music import write_tone
from tests.ui.test_window import (
    LEFT,
    LONG,
    click_row,
    listed,
    settle,
    trigger,
    type_in,
    wait_for_states,
)


def click(qtbot, view, title):
    model = view.model()
    indexes = [model.index(row, 0) for row in range(model.rowCount(view.rootIndex()))]
    place = view.visualRect(next(index for index in indexes if index.data() == title)).center()
    qtbot.mouseClick(view.viewport(), LEFT, pos=place)
    return place


def choose(qtbot, window, branch, name):
    window.shell.sidebar.setCurrentIndex(0)
    click(qtbot, window.shell.sidebar.list, branch)
    headings = window.shell.sidebar.currentWidget()
    qtbot.waitUntil(lambda: name in [each.name for each in headings.shown], timeout=LONG)
    click(qtbot, headings.view, name)
    return rest(qtbot, window)


def rest(qtbot, window):
    qtbot.wait(20)  # the history takes note once a gesture is over
    return settle(qtbot, window)


def test_a_place_narrows_the_search_and_back_retraces_it_all(qtbot, open_window, scanned):
    window = open_window(scanned)
    artist = choose(qtbot, window, "Artists", "sectoid")
    assert {track.artist for track in artist} == {"sectoid"} and len(artist) == 4
    assert window.status.summary.text() == "4 of 16 tracks, 48 s"
    type_in(qtbot, window, "before 2003")
    early = rest(qtbot, window)
    assert early == artist[:2]
    click_row(qtbot, window, 1)
    trigger(window, "More Like This")
    similar = rest(qtbot, window)
    assert {track.artist for track in similar} - {"sectoid"}
    trigger(window, "Back")
    assert rest(qtbot, window) == early and window.workspace.current_track() == early[1]
    trigger(window, "Back")
    assert rest(qtbot, window) == artist and not window.search_box.text()
    trigger(window, "Forward")
    trigger(window, "Forward")
    assert rest(qtbot, window) == similar and not window.history.forward.isEnabled()


def test_a_restart_returns_to_the_same_place_and_columns(qtbot, open_window, scanned, music):
    write_tone(music / "Aleksi/Demos/track14.wav")
    window = open_window(scanned)
    wait_for_states(qtbot, window, ["ready"] * 17)
    choose(qtbot, window, "Folders", "Aleksi")
    assert window.table.tracks.index(4, COLUMNS.index("Title")).data() == "track14 (Demos)"
    assert window.table.columns.turns.keys() <= set(COLUMNS)
    window.table.columns.turns["Format"].trigger()
    left = type_in(qtbot, window, "after 1962")
    window.close()
    again = open_window(scanned)
    assert listed(again) == left and len(left) == 2 and again.workspace.place.title == "Aleksi"
    assert not again.table.isColumnHidden(column := COLUMNS.index("Format"))
    assert "vorbis" in again.table.tracks.index(0, column).data().lower()


def test_a_search_saved_in_a_place_keeps_to_it(qtbot, open_window, scanned):
    window = open_window(scanned)
    assert len(choose(qtbot, window, "Genres", "No genre")) == 16
    choose(qtbot, window, "Artists", "muldjord")
    found = type_in(qtbot, window, "after 2002")
    window.saved.save("Late")
    qtbot.waitUntil(lambda: bool(window.shell.sidebar.place_of("saved/Late")))
    assert saved_searches(scanned.store)[0].query == 'artist:"muldjord" after 2002'
    window.shell.sidebar.setCurrentIndex(0)
    click(qtbot, window.shell.sidebar.list, "All Tracks")
    assert len(rest(qtbot, window)) == 16
    click(qtbot, window.shell.sidebar.list, "Late")
    assert rest(qtbot, window) == found and window.shell.sidebar.list.marked == "saved/Late"


def test_covers_are_shown_found_taught_and_opened(qtbot, open_window, scanned, music, monkeypatch):
    for artist, hue in (("Aleksi", 220), ("muldjord", 0), ("sectoid", 120)):
        draw_cover("rings", 0, hue=hue).save(music / artist / "cover.jpg")
    monkeypatch.setattr(thumbnails, "MOST_BYTES", 140_000)
    window = open_window(scanned)
    click(qtbot, window.shell.sidebar.list, "Albums")
    grid = window.shell.show_tab("Covers")
    qtbot.waitUntil(lambda: grid.thumbnails.bytes > 0, timeout=LONG)
    assert len(grid.shown.titles) == 4 and grid.thumbnails.bytes <= 140_000
    qtbot.keyClicks(window.search_box, "cover:blue")
    qtbot.waitUntil(lambda: grid.shown.titles == ["Songs of Aleksi"], timeout=LONG)
    click(qtbot, grid, "Songs of Aleksi")
    assert len(window.workspace.selected_ids) == 4
    window.covers.teach("deep sea", True)
    qtbot.waitUntil(lambda: window.search_box.text() == "cover:deep-sea", timeout=LONG)
    assert "Aleksi" in {track.artist for track in rest(qtbot, window)}
    grid.open(0)
    assert [track.number for track in rest(qtbot, window)] == [1, 2, 3, 4]
    assert window.shell.front() == "Tracks" and not window.table.isColumnHidden(
        COLUMNS.index("Track")
    )
    qtbot.keyClick(window.search_box, Qt.Key.Key_Escape)
    assert window.workspace.place.title == "Songs of Aleksi"
    trigger(window, "Show Artist")
    qtbot.waitUntil(lambda: window.workspace.place.key == "artist/aleksi")


def test_a_selection_that_back_remembers_keeps_no_list_alive(qtbot, open_window, scanned):
    window = open_window(scanned)
    listed = np.arange(100_000)
    window.workspace.set_selection(listed[1:2])
    assert not np.shares_memory(window.workspace.selected_ids, listed)
