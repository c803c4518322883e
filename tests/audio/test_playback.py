import multiprocessing
import sys
import time
from importlib.util import find_spec
from queue import SimpleQueue

import numpy as np
import pytest
from mutagen import id3

from qbd_desktop.audio.decoding import probe
from qbd_desktop.audio.playback.devices import list_devices
from qbd_desktop.audio.playback.player import Player
from qbd_desktop.runtime.children import in_child
from tests.audio.encoded import decode
from tests.music import ffmpeg, write_tone
from tests.speaker import RATE, Speaker, frame_numbers, wait_for, write_counter, write_wav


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


def logging_calls(folder, monkeypatch, more=""):
    """Gives a function that lists the calls that reached a stream, each with its thread."""
    log = folder / "calls"
    log.touch()
    logged = f"""
import os, threading, time
def note(call):
    with open({str(log)!r}, "a") as log:
        print(call, os.getpid(), threading.get_ident(), file=log)
    return open({str(log)!r}).read().count(call)
def hook(call, times): pass
class OutputStream(OutputStream):
    def __init__(self, *rate, **settings):
        hook("open", note("open")); super().__init__(*rate, **settings)
    def start(self): hook("start", note("start")); super().start()
    def stop(self): note("stop"); super().stop()
    def abort(self): note("abort"); super().abort()
    def close(self): hook("close", note("close")); super().close()
from qbd_desktop.audio.playback import output
{more}
"""
    change_sounddevice(folder, monkeypatch, after=logged)
    return lambda: [tuple(line.split(" ", 1)) for line in log.read_text().splitlines()]


AS_MAC = """
_apis = query_hostapis
def query_hostapis(index=None):
    return _apis() if index is None else _apis(index) | {"name": "Core Audio"}
"""


@pytest.mark.parametrize("system", ["", AS_MAC], ids=["ALSA", "CoreAudio"])
def test_pauses_seeks_and_other_tracks_share_a_stream(
    speaker, player, counter, tmp_path, monkeypatch, system
):
    calls = logging_calls(tmp_path, monkeypatch, system)
    player.load(counter)
    for place in (1, 5, 3):
        player.seek(place)
        player.play()
        wait_for(lambda place=place: place * RATE in speaker.heard())
        player.pause()
    player.load(write_counter(tmp_path / "other.wav", 8), 7.8)
    player.play()
    assert player.outcome() == ("finished", "")
    wait_for(lambda: calls()[-1][0] == "close")
    names, threads = zip(*calls(), strict=True)
    # Aborting drops the sound that was queued, but can deadlock a Mac.
    assert names == ("open", *(("start",) if system else ("start", "abort") * 4), "close")
    assert len(set(threads)) == 1  # WASAPI works only on the thread that started PortAudio


@pytest.mark.parametrize(("halt", "idle"), [(Player.pause, 0.3), (Player.stop, 600)])
def test_a_long_pause_or_a_stop_gives_the_device_back(
    speaker, player, counter, tmp_path, monkeypatch, halt, idle
):
    calls = logging_calls(tmp_path, monkeypatch, f"output.IDLE_SECONDS = {idle}")
    player.load(counter)
    player.play()
    wait_for(lambda: player.position > 0.1)
    halt(player)
    wait_for(lambda: calls()[-1][0] == "close")
    player.load(counter, 7.8)
    player.play()
    assert player.outcome() == ("finished", "")


def hanging(call):
    """The first such call never returns, and its deadline is short."""
    return f"""
def hook(call, times):
    if (call, times) == ({call!r}, 1):
        import gc
        (sound,) = (each for each in gc.get_objects() if type(each) is output.Output)
        sound._deadline = output.now() + 0.2, sound._deadline[1]
        time.sleep(600)
"""


@pytest.mark.parametrize("call", ["open", "start"])
def test_a_device_that_hangs_is_given_up(
    captured_audio, player, counter, tmp_path, monkeypatch, call
):
    logging_calls(tmp_path, monkeypatch, hanging(call))
    player.load(counter, 7.0)
    player.play()
    assert "stopped answering" in player.outcome()[1]
    assert (player.position, player.device_failed) == (7.0, True)
    player.play()
    assert player.outcome() == ("finished", "")
    assert frame_numbers(captured_audio())[0] == 7 * RATE


def test_music_goes_on_after_a_deadlock_in_closing(speaker, player, counter, tmp_path, monkeypatch):
    calls = logging_calls(tmp_path, monkeypatch, hanging("close"))
    player.load(write_tone(tmp_path / "other rate.wav", seconds=20, rate=48000))
    player.play()
    wait_for(lambda: player.position > 0.1)
    player.load(counter, 7.5)
    player.play()
    assert player.outcome() == ("finished", "")
    assert len({thread for call, thread in calls() if call == "open"}) == 2
    wait_for(lambda: speaker.heard()[-1] == 8 * RATE - 1)
    assert np.array_equal(speaker.heard()[-RATE // 2 :], np.arange(7.5 * RATE, 8 * RATE))


LONG_NAME = "Headphones (Realtek High Definition Audio)"
# PortAudio's lists on Windows. Only WASAPI's headphones sound, and only with conversion.
WINDOWS = f"""
_query, _Stream = query_devices, OutputStream
_devices = [(0, {LONG_NAME[:31]!r}), (1, "Speakers"), (1, {LONG_NAME!r})]
def query_hostapis():
    return ({{"name": "MME", "devices": [0], "default_output_device": 0}},
            {{"name": "Windows WASAPI", "devices": [1, 2], "default_output_device": 1}})
def query_devices(index=None, kind=None):
    api, name = _devices[index]
    return dict(index=index, hostapi=api, name=name, max_output_channels=2, default_samplerate=48e3)
def OutputStream(rate, device, extra_settings, **settings):
    if device != 2 or not extra_settings._streaminfo.flags & _lib.paWinWasapiAutoConvert:
        raise PortAudioError("Invalid sample rate")
    return _Stream(rate, **settings)
"""


@pytest.mark.parametrize("kept", [LONG_NAME, LONG_NAME[:31]])
def test_windows_gets_wasapi(captured_audio, player, counter, tmp_path, monkeypatch, kept):
    change_sounddevice(tmp_path, monkeypatch, after=WINDOWS)
    assert in_child(list_devices) == (["Speakers", LONG_NAME], "Speakers")
    player.set_device(kept)
    player.load(counter, 7.0)
    player.play()
    assert player.outcome() == ("finished", "")
    assert np.array_equal(frame_numbers(captured_audio()), np.arange(7 * RATE, 8 * RATE))


def test_core_audio_holds_little_silence(captured_audio, player, counter, tmp_path, monkeypatch):
    # Its blocking streams start full of silence, in a ring of the size that PortAudio computes.
    mac = """
import math, numpy
class OutputStream(OutputStream):
    def __init__(self, rate, latency, blocksize, **settings):
        super().__init__(rate, latency=latency, blocksize=blocksize, **settings)
        host = min(4096, math.ceil(latency * rate / blocksize) * blocksize)
        self.ring = 2 ** math.ceil(math.log2(max(2 * latency * rate, 3 * host)))
    def start(self):
        super().start()
        self.write(numpy.zeros((self.ring, 2), "f4"))
"""
    change_sounddevice(tmp_path, monkeypatch, after=AS_MAC + mac)
    player.load(counter, 7.0)
    player.play()
    assert player.outcome() == ("finished", "")
    assert 0.1 < np.flatnonzero(captured_audio()[:, 0])[0] / RATE < 0.2


@pytest.mark.parametrize("frame", [id3.COMM, id3.TXXX])
@pytest.mark.parametrize("encoding", [id3.Encoding.LATIN1, id3.Encoding.UTF16])
def test_itunes_says_where_an_mp3_begins_and_ends(tmp_path, frame, encoding):
    times = np.arange(100_001) / RATE
    sweep = 0.5 * np.sin(2 * np.pi * (200 + 900 * times) * times)
    path = tmp_path / "sweep.mp3"
    ffmpeg("-i", write_wav(tmp_path / "sweep.wav", sweep), "-write_xing", "0", path)
    padded = len(decode(path, RATE, 1))

    def state(samples):
        text = f" 00000000 {576:08X} {padded - 576 - len(sweep):08X} {samples:016X} 00000000"
        tags = id3.ID3()
        tags.add(frame(encoding=encoding, desc="iTunSMPB", text=text))
        tags.save(path)

    state(len(sweep))
    assert probe(path).duration == len(sweep) / RATE
    assert (decode(path, RATE, 1)[:, 0] - sweep).std() < 0.05
    assert (decode(path, RATE, 1, 1.0, 2.0)[:, 0] - sweep[RATE : 2 * RATE]).std() < 0.05
    state(len(sweep) // 2)  # from another file
    assert len(decode(path, RATE, 1)) == padded
