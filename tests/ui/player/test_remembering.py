"""Stars, the log of plays, and what outlasts a restart, through the real window."""

import csv
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog

from qbd_desktop.features.explore.never_in_mixes import standing_search
from qbd_desktop.features.history.listening import listening_log
from qbd_desktop.ui.player.controller import item_of
from qbd_desktop.ui.player.queue_controller import QueueController
from qbd_desktop.ui.playlists.install import PlaylistPlaces
from qbd_desktop.ui.preferences import PreferencesDialog
from qbd_desktop.ui.tag.editor import TagEditor
from qbd_desktop.ui.tracks.model import COLUMNS
from tests.speaker import Speaker

WAIT = {"timeout": 30_000}


def action(window, text):
    return next(
        each for each in window.findChildren(QAction) if each.text().replace("&", "") == text
    )


def test_stars_plays_and_a_restart(qtbot, open_window, scanned, captured_audio, monkeypatch):
    window = open_window(scanned)
    table, player, undo = window.table, window.player, window.context.undo
    qtbot.waitUntil(lambda: not window.scanner.is_busy, **WAIT)  # its end sorts the list again
    with qtbot.waitSignal(window.search.answered, **WAIT):
        window.search.show_fields({"Title", "Stars", "Plays", "Skips"})
    with qtbot.waitSignal(window.search.answered, **WAIT):
        table.sort_by(COLUMNS.index("Stars"))
    ids, catalog = table.tracks.ids.tolist(), window.workspace.catalog

    def shows(heading, *texts):
        cells = [table.tracks.index(row, COLUMNS.index(heading)) for row in range(len(texts))]
        qtbot.waitUntil(lambda: tuple(cell.data() for cell in cells) == texts, **WAIT)

    def click(row, star):
        cell = table.visualRect(table.tracks.index(row, COLUMNS.index("Stars")))
        point = QPoint(cell.left() + 13 * star, cell.center().y())
        qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)

    click(2, 4)
    shows("Stars", "", "", "4")
    click(2, 4)
    shows("Stars", "", "", "")
    undo.undo()
    shows("Stars", "", "", "4")
    table.select(table.tracks.ids[:2])
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(table, Qt.Key.Key_2, Qt.KeyboardModifier.AltModifier)
    shows("Stars", "2", "2", "4")
    keys = [key for each in window.findChildren(QAction) for key in each.shortcuts()]
    assert [keys.count(QKeySequence(f"Alt+{stars}")) for stars in range(6)] == [1] * 6
    action(window, "Write to Files…").trigger()
    editor = window.findChild(TagEditor)
    qtbot.waitUntil(editor.changes.write_button.isEnabled, **WAIT)
    editor.reject()

    def finish():
        qtbot.waitUntil(lambda: not player.playing, **WAIT)

    player.audition([replace(item_of(catalog.tracks[catalog.rows_of(ids)[3]]), until=11)])
    finish()
    player.play_tracks(ids[3:4], offset=9)
    finish()
    player.play_tracks(ids[:2])
    finish()
    shows("Plays", "1", "1", "", "")
    assert [entry.seconds_played for entry in listening_log(scanned.store, catalog)] == [12, 12]
    assert table.tracks.ids.tolist() == ids and window.workspace.catalog is catalog

    saved = scanned.folder / "log.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(saved), ""))
    window.shell.actions["Export Listening Log…"].trigger()
    qtbot.waitUntil(saved.exists, **WAIT)
    assert len([*csv.DictReader(saved.read_text("utf-8-sig").splitlines())]) == 2
    monkeypatch.setattr("qbd_desktop.ui.player.listening_log.confirm", lambda *_: True)
    window.shell.actions["Clear Listening Log…"].trigger()
    shows("Plays", "", "")
    undo.undo()
    shows("Plays", "1", "1")

    page = (dialog := PreferencesDialog(window.context, "Playback")).pages["Playback"]
    dialog.show()
    qtbot.waitUntil(page.never.isEnabled, **WAIT)
    qtbot.keyClicks(page.never, "bpm:fast")
    qtbot.waitUntil(lambda: "Write it like" in page.verdict.text(), **WAIT)
    page.never.setText("year:>2003")
    with qtbot.waitSignal(undo.recorded, **WAIT):
        dialog.reject()
    assert standing_search(scanned.store) == "year:>2003"
    undo.undo()
    qtbot.waitUntil(lambda: not standing_search(scanned.store), **WAIT)

    view = window.findChild(PlaylistPlaces).journey_view()
    view.stops.set_stops(["calm strings", ids[9]])
    view.minutes.setValue(1)
    with qtbot.waitSignal(view.planned, **WAIT):
        view.plan()
    view.pin_button.click()
    journey = view.journey
    player.play_tracks(ids[4:8], 1)
    player.pause()
    player.seek(5)
    window.close()

    window = open_window(scanned)
    qtbot.waitUntil(lambda: window.player.item is not None, **WAIT)
    queue = window.findChild(QueueController).queue
    assert (queue.ids.tolist(), queue.position) == (ids[4:8], 1)
    assert (window.player.position, window.player.playing) == (5, False)
    view = window.findChild(PlaylistPlaces).journey_view()
    qtbot.waitUntil(lambda: len(view.table.sequence.track_ids) > 0, **WAIT)
    assert view.journey.spec == journey.spec and journey.spec.pins
    assert view.table.sequence.track_ids.tolist() == journey.track_ids.tolist()


def test_only_next_skips_and_a_loop_is_not_heard(
    qtbot, open_window, scanned, tmp_path, monkeypatch
):
    with Speaker(tmp_path, monkeypatch):
        window = open_window(scanned)
        player, catalog = window.player, window.workspace.catalog
        heard = []
        player.heard.connect(lambda *stretch: heard.append(stretch))
        for position in (0, 1):
            player.play_tracks(catalog.ids[:4], position)
            qtbot.waitUntil(lambda: player.position > 0.1, **WAIT)
        player.seek(11)
        player.next()
        player.set_loop((4, 10))
        qtbot.waitUntil(lambda: player.position > 4.1, **WAIT)
        player.next()
        window.close()
    assert all(end - start < 5 and not 4 <= start < 10 for _, start, end in heard)
    (entry,) = listening_log(scanned.store, catalog)
    assert (entry.title, entry.counted_as) == (catalog.tracks[1].title, "skip")
