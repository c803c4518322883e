import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, QSettings, Qt, QTimer
from PySide6.QtWidgets import QAbstractSlider, QMainWindow, QToolButton

from qbd_desktop.ui.player.bar import PlayerBar
from qbd_desktop.ui.player.controller import MediaItem, PlayerController
from qbd_desktop.ui.player.levels import LevelLoader
from qbd_desktop.ui.shell import WindowShell
from qbd_desktop.ui.widgets.waveform import waveform_bars
from qbd_desktop.ui.workspace import Workspace
from tests.music import ffmpeg
from tests.speaker import RATE, frame_numbers, write_counter


@pytest.fixture
def player(qapp, captured_audio):
    made = PlayerController()
    yield made
    made.close()


@pytest.fixture
def new_bar(qtbot, player, library, tmp_path):
    space = Workspace(library, QSettings(str(tmp_path / "kept.ini"), QSettings.Format.IniFormat))

    windows = []

    def make():
        windows.append(QMainWindow())
        bar = PlayerBar(player, space, WindowShell(windows[-1], space))
        qtbot.addWidget(bar)
        bar.resize(1000, 50)
        bar.show()
        return bar

    yield make
    space.tasks.close()


@pytest.fixture
def album(tmp_path):
    path = write_counter(tmp_path / "image.wav", 30)
    return [MediaItem(path, f"<b>{n}</b>\nx", "Artist", 10.0 * n, 10.0 * n + 10) for n in range(3)]


def played(qtbot, player, captured_audio):
    qtbot.waitUntil(lambda: not player.playing, timeout=20_000)
    return frame_numbers(captured_audio())


def test_an_audition_plays_its_excerpts_and_rests(qtbot, player, album, captured_audio):
    path, seen = album[0].path, []
    player.item_changed.connect(lambda item: seen.append(item.offset))
    player.audition(
        [MediaItem(path, "a", offset=5, until=6), MediaItem(path, "a", offset=1, until=2)]
    )
    assert played(qtbot, player, captured_audio)[-1] == 2 * RATE - 1
    assert seen[:2] == [5, 1]
    assert (player.position, player.item.until) == (pytest.approx(2), None)


def test_the_bar_shows_and_seeks(qtbot, player, album, new_bar):
    items, bar = album, new_bar()
    player.load(items[1])
    assert (bar.title.text(), bar.length.text()) == ("<b>1</b> x", "0:10")
    assert "&lt;b&gt;" in bar.title.toolTip()
    middle = QPoint(bar.seek_bar.width() // 2, 5)
    qtbot.mouseClick(bar.seek_bar, Qt.MouseButton.LeftButton, pos=middle)
    assert player.position == pytest.approx(5, abs=0.1)
    bar.previous_action.trigger()
    assert (player.item, player.position) == (items[1], 0)
    qtbot.keyClick(bar.seek_bar, Qt.Key.Key_Right)
    assert bar.elapsed.text() == "0:05"
    assert (bar.seek_bar.value(), bar.seek_bar.accessibleDescription()) == (5, "0:05 of 0:10")
    bar.play_action.trigger()
    assert (player.item, bar.play_button.accessibleName()) == (items[1], "Pause")
    controls = bar.findChildren(QToolButton) + bar.findChildren(QAbstractSlider)
    assert all(control.accessibleName() for control in controls)


def test_the_volume_is_remembered_and_heard(qtbot, player, album, new_bar, captured_audio):
    new_bar().volume.setValue(50)
    player.set_volume(1)
    assert new_bar().volume.value() == 50
    player.play(album[0])
    played(qtbot, player, captured_audio)
    assert captured_audio().max() == pytest.approx(30000 / 32768 / 4)


def test_the_waveform_of_a_span_is_measured_while_it_plays(qtbot, player, new_bar, tmp_path):
    steps = "aevalsrc='sin(2*PI*440*t)*if(lt(t,20),0.5,0.05)':d=30:s=8000"
    ffmpeg("-f", "lavfi", "-i", steps, path := tmp_path / "steps.wav")
    bar = new_bar()
    bar.findChild(LevelLoader).findChild(QTimer).setInterval(0)
    player.play(MediaItem(path, "Steps", start=15, end=25), loop=(0, 1))
    qtbot.waitUntil(lambda: len(bar.seek_bar.levels) > 0, timeout=20_000)
    assert bar.seek_bar.levels == pytest.approx([0] * 100 + [20] * 100, abs=0.1)
    player.stop()
    assert not len(bar.seek_bar.levels)


@pytest.mark.parametrize("steps", [2, 48, 5000])
def test_a_waveform_fills_its_room_at_any_fineness(steps):
    area = QRect(10, 10, 300, 40)
    bars = waveform_bars(np.repeat([0, 8], steps // 2), area)
    assert all(map(area.contains, bars)) and bars[-1].right() > 300
    assert (bars[0].height(), bars[-1].height()) == (40, 20)


def test_a_failure_is_shown(qtbot, player, new_bar, tmp_path):
    bar = new_bar()
    with qtbot.waitSignal(player.failed, timeout=20_000):
        player.play(MediaItem(tmp_path / "gone.flac", "Gone"))
    assert "missing" in bar.artist.text()
    assert bar.play_button.accessibleName() == "Play"
