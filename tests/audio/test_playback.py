import multiprocessing
import sys
import time
from importlib.util import find_spec
from queue import SimpleQueue

import numpy as np
import pytest

from qbd_desktop.audio.playback import Player
from tests.music import write_tone
from tests.speaker import RATE, Speaker, frame_numbers, wait_for, write_counter


@pytest.fixture
def speaker(tmp_path, monkeypatch):
    with Speaker(tmp_path, monkeypatch) as device:
        yield device


@pytest.fixture
def player():
    """`player.outcome()` waits until playing finishes or fails."""
    events = SimpleQueue()
    made = Player(lambda *event: event[0] != "length" and events.put(event))
    made.outcome = lambda: events.get(timeout=30)
    yield made
    made.close()


@pytest.fixture
def counter(tmp_path):
    return write_counter(tmp_path / "counter.wav", 8)


def change_sounddevice(folder, monkeypatch, before="", after=""):
    """The sound process imports the real sounddevice between two pieces of code."""
    real = f"exec(open({find_spec('sounddevice').origin!r}, encoding='utf-8').read())"
    (folder / "sounddevice.py").write_text(f"{before}\n{real}\n{after}\n")
    monkeypatch.syspath_prepend(folder)


def test_a_song_is_played_to_its_last_sample_and_then_run_out(captured_audio, player, counter):
    player.load(counter)
    player.play()
    assert player.outcome() == ("finished", "")
    assert np.array_equal(frame_numbers(captured_audio()), np.arange(8 * RATE))
    assert not captured_audio()[-RATE // 5 :].any()
    assert not player.playing


def test_a_span_is_played_exactly(captured_audio, player, counter):
    player.load(counter, 2.5, 4.0)
    player.play()
    player.outcome()
    assert np.array_equal(frame_numbers(captured_audio()), np.arange(2.5 * RATE, 4 * RATE))


def test_volume_and_a_mono_file_shorter_than_the_buffer(captured_audio, player, tmp_path):
    player.set_volume(0.5)
    player.load(write_tone(tmp_path / "blip.wav", seconds=0.05))
    player.play()
    assert player.outcome() == ("finished", "")
    assert captured_audio().max(axis=0) == pytest.approx([8000 / 32768 / 4] * 2, rel=0.01)


def test_a_loop_repeats_without_a_gap_until_a_seek_leaves_it(speaker, player, counter):
    player.load(counter)
    player.set_loop((1.0, 1.2))
    player.play()
    wait_for(lambda: len(speaker.heard()) > 0.7 * RATE)
    assert 1.0 <= player.position < 1.2
    once = np.arange(RATE, round(1.2 * RATE))
    assert np.array_equal(speaker.heard()[: 3 * len(once)], np.tile(once, 3))
    player.seek(7.8)
    assert player.loop is None
    assert player.outcome() == ("finished", "")
    wait_for(lambda: speaker.heard()[-1] == 8 * RATE - 1)


def test_pause_holds_the_place_and_play_goes_on_from_it(speaker, player, counter):
    player.load(counter)
    player.play()
    wait_for(lambda: player.position > 0.5)
    player.pause()
    place = player.position
    time.sleep(1)
    before = len(speaker.heard())
    assert player.position == place
    player.play()
    wait_for(lambda: len(speaker.heard()) > before)
    assert speaker.heard()[before] == round(place * RATE)
    assert player.length == pytest.approx(8)


def test_an_unplugged_device_pauses_at_the_same_place(speaker, player, counter):
    player.load(counter)
    player.play()
    wait_for(lambda: len(speaker.heard()) > RATE // 2)
    speaker.plugged_in = False
    event, message = player.outcome()
    assert (event, player.playing) == ("failed", False)
    assert "unplugged" in message
    assert player.position == pytest.approx(speaker.heard()[-1] / RATE, abs=0.3)
    speaker.plugged_in = True
    player.play()
    wait_for(lambda: speaker.heard()[-1] > 1.5 * RATE)


def test_a_device_that_takes_only_48_khz(captured_audio, player, tmp_path, monkeypatch):
    picky = """
class OutputStream(OutputStream):
    def __init__(self, samplerate, **settings):
        if samplerate != 48000:
            raise PortAudioError("Invalid sample rate")
        super().__init__(samplerate, **settings)
"""
    change_sounddevice(tmp_path, monkeypatch, after=picky)
    player.load(write_tone(tmp_path / "tone.wav", 440, 2, rate=44100))
    player.play()
    assert player.outcome() == ("finished", "")
    left = captured_audio()[:, 0]
    assert np.ptp(np.flatnonzero(abs(left) > 0.01)) == pytest.approx(2 * 48000, abs=50)
    assert abs(np.fft.rfft(left)).argmax() * 48000 / len(left) == pytest.approx(440, abs=1)


def test_an_absent_device_is_reported_and_found_later(captured_audio, player, counter, tmp_path):
    config = tmp_path / "asound.conf"
    working = config.read_text()
    config.write_text("pcm.!default { type hw; card 31 }")
    player.load(counter, 3.0)
    player.play()
    assert "No sound device" in player.outcome()[1]
    assert player.position == 3.0
    config.write_text(working)
    player.play()
    assert player.outcome() == ("finished", "")
    assert frame_numbers(captured_audio())[0] == 3 * RATE


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, sounddevice carries PortAudio")
def test_missing_portaudio_says_what_to_install(player, counter, tmp_path, monkeypatch):
    hidden = "import ctypes.util; ctypes.util.find_library = lambda name: None"
    change_sounddevice(tmp_path, monkeypatch, before=hidden)
    player.load(counter)
    player.play()
    assert "libportaudio2" in player.outcome()[1]


def test_bad_files_and_a_crash_leave_the_player_working(speaker, player, counter, tmp_path):
    others = set(multiprocessing.active_children())
    player.load(tmp_path / "gone.mp3")
    player.play()
    assert "missing" in player.outcome()[1]
    player.load(counter)
    player.play()
    wait_for(lambda: player.position > 0.3)
    (process,) = set(multiprocessing.active_children()) - others
    process.kill()
    assert "crash" in player.outcome()[1]
    player.seek(7.9)
    player.play()
    assert player.outcome() == ("finished", "")
