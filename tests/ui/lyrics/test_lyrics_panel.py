import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.queue import requested
from qbd_desktop.hearing.analysers import TRANSCRIPT
from qbd_desktop.ui.lyrics import install
from qbd_desktop.ui.structure.timeline import Timeline
from tests.songs import TRAIN, add_lyrics

WAIT = 60_000


@pytest.fixture
def window(scanned, open_window, captured_audio):
    add_lyrics(scanned)
    list_files(scanned.store)
    opened = open_window(scanned)
    opened.scanner.set_paused(True)
    return opened


def test_the_panel_and_the_lane_follow_the_track(window, qtbot):
    panel = window.shell.show_tab("Lyrics")
    window.workspace.search_for('lyrics:"the whistle blows across a frozen plane"')
    qtbot.waitUntil(lambda: panel.lines_view.toPlainText().splitlines() == TRAIN, timeout=WAIT)
    assert panel.origin.text() == "English. From the .lrc file beside it."
    assert panel.button.isHidden()

    moves = []
    window.player.item_changed.connect(moves.append)
    middle = panel.lines_view.cursorRect(panel.lines_view.document().find("wheels")).center()
    qtbot.mouseClick(panel.lines_view.viewport(), Qt.MouseButton.LeftButton, pos=middle)
    assert moves[0].offset == 6
    window.player.pause()
    window.player.seek(3.5)
    qtbot.waitUntil(lambda: panel.sung == 1, timeout=WAIT)
    (marked,) = panel.lines_view.extraSelections()
    assert marked.cursor.selectedText() == TRAIN[1]

    timeline = window.shell.show_tab("Structure").findChild(Timeline)
    qtbot.waitUntil(
        lambda: bool(timeline.session.lyrics and timeline.session.overview), timeout=WAIT
    )
    point = QPointF(timeline.x_of(4), timeline.lanes["lyrics"].center().y())
    assert TRAIN[1] in timeline.readout(point)


def test_an_answer_offers_to_transcribe_and_gives_the_size_first(window, qtbot, monkeypatch):
    library, asked = window.workspace.library, []
    monkeypatch.setattr(library.models, "missing", lambda names=(): ["whisper"])
    monkeypatch.setattr(install, "confirm", lambda _, text, verb: asked.append(text) or True)
    window.workspace.search_for("lyrics:whistle")
    qtbot.waitUntil(
        lambda: "No lyrics yet for 12 tracks." in window.chips.notice.text(), timeout=WAIT
    )
    window.chips.remedy.click()
    qtbot.waitUntil(lambda: requested(library.store) == [TRANSCRIPT], timeout=WAIT)
    assert "12 tracks" in asked[0] and "290 MB" in asked[0]

    panel = window.shell.show_tab("Lyrics")
    window.workspace.set_selection(np.array([max(window.workspace.catalog.tracks, key=_flac).id]))
    qtbot.waitUntil(lambda: panel.origin.text() == "Waiting to be transcribed.", timeout=WAIT)
    window.shell.actions["Stop Transcribing"].trigger()
    qtbot.waitUntil(panel.button.isVisible, timeout=WAIT)
    assert not requested(library.store)


def _flac(track):
    return ".flac" in track.path, track.id
