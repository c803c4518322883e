import shutil
import sys
import threading
from pathlib import Path

import mutagen
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QFileDialog,
    QLabel,
)
from scipy.signal import correlate

from qbd_desktop.audio.decoding import blocks
from qbd_desktop.features.scan.listing import relist
from qbd_desktop.features.search.saved import saved_searches
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.models.registry import Models, ModelsMissing
from qbd_desktop.ui import theme
from qbd_desktop.ui.app import survive_errors
from qbd_desktop.ui.player.controller import MediaItem
from qbd_desktop.ui.scan.folders import FoldersDialog
from qbd_desktop.ui.tracks.model import COLUMNS
from qbd_desktop.ui.workspace import Question
from tests.music import ORCHESTRAL, ROCK, write_tone

LONG = 90_000
LEFT = Qt.MouseButton.LeftButton


def listed(window):
    return [window.table.tracks.track(row) for row in range(window.table.tracks.rowCount())]


def settle(qtbot, window):
    qtbot.waitUntil(lambda: window.search.is_current, timeout=LONG)
    return listed(window)


def type_in(qtbot, window, text):
    window.search_box.clear()
    qtbot.keyClicks(window.search_box, text)
    qtbot.keyClick(window.search_box, Qt.Key.Key_Return)
    return settle(qtbot, window)


def click_row(qtbot, window, row, double=False):
    place = window.table.visualRect(window.table.tracks.index(row, 1)).center()
    qtbot.mouseClick(window.table.viewport(), LEFT, pos=place)
    if double:
        qtbot.mouseDClick(window.table.viewport(), LEFT, pos=place)


def trigger(window, name):
    window.shell.actions[name].trigger()


def drop_on(window, path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    drop = QDropEvent(
        QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, Qt.KeyboardModifier.NoModifier
    )
    window.dropEvent(drop)


def wait_for_states(qtbot, window, expected):
    qtbot.waitUntil(lambda: sorted(t.state for t in listed(window)) == expected, timeout=LONG)


def test_from_an_empty_library_to_sound(qtbot, open_window, library, music, captured_audio):
    window = open_window(library)
    assert window.welcome.isVisible() and not window.table.isVisible()
    drop_on(window, music)
    wait_for_states(qtbot, window, ["ready"] * 16)

    assert {track.artist for track in type_in(qtbot, window, "calm piano")[:2]} <= set(ORCHESTRAL)
    rock = type_in(qtbot, window, "loud guitar rock")
    assert {track.artist for track in rock[:3]} <= set(ROCK)
    qtbot.waitUntil(lambda: window.details.title.text() == rock[0].title, timeout=LONG)
    assert "rock" in [button.shown.word for button in window.details.cloud.buttons]

    (wanted,) = type_in(qtbot, window, "rock artist:muldjord year:2002")
    click_row(qtbot, window, 0, double=True)
    qtbot.waitUntil(lambda: np.count_nonzero(captured_audio()) > 100_000, timeout=LONG)
    played = np.trim_zeros(captured_audio()[:, 0], "f")[10_000:40_000]
    source = np.concatenate(list(blocks(Path(wanted.path), None, 2)))[:, 0]
    start = correlate(source, played, "valid").argmax()
    assert np.corrcoef(played, source[start : start + len(played)])[0, 1] > 0.999


def test_a_dropped_file_opens_in_structure_even_with_no_library(qtbot, open_window, library, music):
    window = open_window(library)
    drop_on(window, music / "Aleksi/sad.ogg")
    view = window.shell.tabs.currentWidget().content()
    qtbot.waitUntil(lambda: view.isVisible() and view.session.duration > 11, timeout=LONG)


def test_chips_cloud_words_and_completions_change_the_search(qtbot, open_window, scanned):
    window = open_window(scanned)
    type_in(qtbot, window, "rock, no piano, before 2003")
    assert len(window.chips.buttons) == 3
    qtbot.mouseClick(window.chips.buttons[1], LEFT)
    assert window.search_box.text() == "rock, before 2003"
    assert all(track.year < 2003 for track in settle(qtbot, window))
    qtbot.waitUntil(lambda: bool(window.details.cloud.buttons), timeout=LONG)
    word = window.details.cloud.buttons[0]
    qtbot.mouseClick(word, LEFT)
    assert window.search_box.text() == word.shown.word
    type_in(qtbot, window, "asdfgh")
    assert "asdfgh" in window.chips.notice.text()
    window.search_box.clear()
    window.search_box.setFocus()
    qtbot.keyClicks(window.search_box, "calm pia")
    qtbot.waitUntil(
        lambda: "calm piano" in window.search_box.completions.stringList(), timeout=LONG
    )


def test_space_presses_the_focused_button_and_plays_nothing(qtbot, open_window, scanned):
    window = open_window(scanned)
    window.activateWindow()
    type_in(qtbot, window, "rock, no piano")
    chip = window.chips.buttons[1]
    chip.setFocus()
    qtbot.waitUntil(chip.hasFocus)
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Space)
    assert window.search_box.text() == "rock" and window.player.item is None


def test_sorting_keeps_the_selection_and_is_remembered(qtbot, open_window, scanned):
    window = open_window(scanned)
    click_row(qtbot, window, 3)
    chosen = listed(window)[3]
    for _ in range(2):
        window.table.sort_by(COLUMNS.index("Year"))
        years = [track.year for track in settle(qtbot, window)]
    assert years == sorted(years, reverse=True)
    assert [url.toLocalFile() for url in window.table.dragged().urls()] == [
        Path(chosen.path).as_posix()
    ]
    window.close()
    assert [track.year for track in listed(open_window(scanned))] == years


def test_more_like_this_can_be_saved_and_exported(
    qtbot, open_window, scanned, tmp_path, monkeypatch
):
    window = open_window(scanned)
    click_row(qtbot, window, 10)
    seed = listed(window)[10]
    trigger(window, "More Like This")
    similar = settle(qtbot, window)
    assert seed.artist in ROCK and {track.artist for track in similar[:3]} <= set(ROCK)
    window.saved.save("R&B <b>")
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "like.m3u8"), "")
    )
    trigger(window, "Export Playlist…")
    qtbot.waitUntil(lambda: bool(window.saved.searches) and (tmp_path / "like.m3u8").exists())
    assert (tmp_path / "like.m3u8").read_text("utf-8").splitlines()[2::2] == [
        t.path for t in similar
    ]
    assert saved_searches(scanned.store)[0].like == (seed.recording_id,)
    window.workspace.ask(Question())
    assert len(settle(qtbot, window)) == 16
    window.shell.choose(window.shell.sidebar.place_of("saved/R&B <b>"))
    assert settle(qtbot, window) == similar


def test_changes_on_disk_are_noticed_and_problems_listed(qtbot, open_window, scanned, music):
    window = open_window(scanned)
    qtbot.waitUntil(lambda: not window.scanner.is_busy, timeout=LONG)
    write_tone(music / "new/tone.wav")
    (music / "new/empty.mp3").touch()
    shutil.rmtree(music / "Aleksi")
    wait_for_states(qtbot, window, ["failed"] + ["offline"] * 4 + ["ready"] * 13)
    qtbot.waitUntil(lambda: window.shell.sidebar.place_of("page/Problems").count == 5)
    view = window.shell.show_tab("Problems")
    assert "empty" in view.table.model().index(0, 2).data() and view.forget.isEnabled()


def test_listening_can_be_paused_and_resumed(qtbot, open_window, library, tmp_path):
    window = open_window(library)
    trigger(window, "Pause Listening")
    window.scanner.add([write_tone(tmp_path / "music/tone.wav").parent])
    wait_for_states(qtbot, window, ["waiting"])
    qtbot.waitUntil(lambda: not window.scanner.is_busy, timeout=LONG)
    assert listed(window)[0].state == "waiting" and "paused" in window.status.activity.label.text()
    qtbot.mouseClick(window.status.activity.button, LEFT)
    wait_for_states(qtbot, window, ["ready"])


def test_removing_the_last_folder_returns_to_the_welcome(qtbot, open_window, scanned, monkeypatch):
    monkeypatch.setattr("qbd_desktop.ui.scan.folders.confirm", lambda *_: True)
    window = open_window(scanned)
    FoldersDialog(window, window.scanner).buttons["Remove"].click()
    qtbot.waitUntil(lambda: window.welcome.isVisible() and not listed(window), timeout=LONG)


class Offline(Models):
    def fetch(self, progress, names):
        raise ModelsMissing("Connect to the internet.")


def test_without_models_it_says_so_and_still_lists_and_finds(
    qtbot, open_window, library, music, tmp_path, monkeypatch
):
    monkeypatch.setattr("qbd_desktop.ui.app.Models", lambda _: Offline(tmp_path / "no models"))
    add_folders(library.store, [music])
    window = open_window(library)
    qtbot.waitUntil(lambda: len(window.banner.buttons) == 2, timeout=LONG)
    assert "internet" in window.banner.text()
    wait_for_states(qtbot, window, ["waiting"] * 16)
    assert {track.artist for track in type_in(qtbot, window, "bjork")} == {"Björk Önn"}


def test_playing_finds_a_retag_that_no_scan_saw(qtbot, open_window, scanned, music):
    window, path = open_window(scanned), music / "Aleksi/sad.ogg"
    window.scanner.scan = lambda: None
    qtbot.waitUntil(lambda: not window.scanner.is_busy, timeout=LONG)
    file = mutagen.File(path)
    file["title"] = "Quietly renamed"
    file.save()
    window.player.load(MediaItem(path, "sad"))
    qtbot.waitUntil(lambda: "Quietly renamed" in [t.title for t in listed(window)], timeout=LONG)


def test_markup_in_tags_stays_text(qtbot, open_window, scanned, music):
    nasty, path = '<b>x</b> =1+1 "; DROP\n<img src=x>', music / "Aleksi/sad.ogg"
    file = mutagen.File(path)
    file.update(dict.fromkeys(("title", "artist", "album", "genre", "comment"), nasty))
    file.save()
    relist(scanned.store, [path])
    window = open_window(scanned)
    row = [track.title for track in listed(window)].index(nasty)
    click_row(qtbot, window, row)
    qtbot.waitUntil(lambda: window.details.title.text() == nasty, timeout=LONG)
    cell = window.table.tracks.index(row, 1)
    assert cell.data() == nasty.replace("\n", " ") and "&lt;b&gt;" in cell.data(
        Qt.ItemDataRole.ToolTipRole
    )
    holders = [label for label in window.findChildren(QLabel) if "<b>x" in label.text()]
    assert len(holders) >= 4
    assert {label.textFormat() for label in holders} == {Qt.TextFormat.PlainText}


@pytest.mark.qt_no_exception_capture
def test_the_window_survives_an_unexpected_error(qtbot, open_window, scanned, monkeypatch, caplog):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    window = open_window(scanned)
    survive_errors(window)
    window.shell.add_action("Fail", lambda: 1 / 0).trigger()
    qtbot.waitUntil(lambda: "Open Log" in window.banner.text())
    assert "ZeroDivisionError" in caplog.text
    assert type_in(qtbot, window, "rock")
    window.banner.say("")


def test_some_feature_gives_the_context_each_of_its_commands(open_window, library):
    context = open_window(library).context
    assert all(callable(getattr(context, name)) for name in type(context).__annotations__)


def test_the_window_follows_a_change_of_theme(open_window, scanned):
    window = open_window(scanned)
    try:
        for name, dark in (("Dark", True), ("Light", False)):
            theme.set_appearance(name)
            window.repaint()
            assert theme.is_dark() == dark
            icon = theme.icon("mdi6.stop").pixmap(16).toImage()
            assert (icon.pixelColor(icon.rect().center()).lightness() > 128) == dark
    finally:
        theme.set_appearance("System")
