import pytest
from PySide6.QtCore import QPoint, QSettings, Qt
from PySide6.QtWidgets import QAbstractSlider, QToolButton

from qbd_desktop.ui.player.bar import PlayerBar
from qbd_desktop.ui.player.controller import MediaItem, PlayerController
from tests.speaker import RATE, frame_numbers, write_counter


@pytest.fixture
def player(qapp, captured_audio):
    made = PlayerController()
    yield made
    made.close()


@pytest.fixture
def new_bar(qtbot, player, tmp_path):
    def make():
        bar = PlayerBar(player, QSettings(str(tmp_path / "kept.ini"), QSettings.Format.IniFormat))
        qtbot.addWidget(bar)
        bar.resize(1000, 50)
        bar.show()
        return bar

    return make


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


def test_a_failure_is_shown(qtbot, player, new_bar, tmp_path):
    bar = new_bar()
    with qtbot.waitSignal(player.failed, timeout=20_000):
        player.play(MediaItem(tmp_path / "gone.flac", "Gone"))
    assert "missing" in bar.artist.text()
    assert bar.play_button.accessibleName() == "Play"
