"""The queue, played through the real window to a captured device."""

import wave
from itertools import pairwise

import mutagen
import numpy as np
import pytest
import soxr
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDropEvent

from qbd_desktop.audio.playback.player import Player, Upcoming
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.ui.player import devices
from qbd_desktop.ui.player.controller import MediaItem
from qbd_desktop.ui.preferences import PreferencesDialog
from qbd_desktop.ui.widgets.track_views import dragged_tracks
from tests.audio.encoded import decode
from tests.audio.test_playback import change_sounddevice
from tests.music import WESNOTH, ffmpeg
from tests.speaker import RATE, Speaker, frame_numbers, wait_for, write_counter, write_wav
from tests.ui.test_window import trigger

CUTS = [0, 100_001, 233_337, 290_003, 8 * RATE]


@pytest.fixture(scope="module")
def whole():
    samples = decode(WESNOTH / "battle.ogg", RATE, 2, 40, 48)
    return (samples / np.abs(samples).max() * 16384).round() / 32768


def write_album(folder, samples, suffix=".flac", **tags):
    folder.mkdir()
    for number, (first, last) in enumerate(pairwise(CUTS), 1):
        part = write_wav(folder.parent / "part.wav", samples[first:last])
        named = {"album": "Live", "artist": "Band", "track": number} | tags
        options = (each for name in named for each in ("-metadata", f"{name}={named[name]}"))
        ffmpeg("-i", part, *options, folder / f"{number}{suffix}")
    return folder


def even_out(window):
    PreferencesDialog(window.context).pages["Playback"].even.click()


def listed(window):
    catalog = window.workspace.catalog
    return catalog.ids[album_index(catalog).order].tolist()


@pytest.fixture
def play(qtbot, captured_audio):
    """Plays to the end. Gives the sound without the silence around it, and the tracks shown."""

    def played(window, ids, position=0):
        seen = []
        window.player.item_changed.connect(lambda item: seen.append(item.track_id))
        window.player.play_tracks(ids, position)
        qtbot.waitUntil(lambda: not window.player.playing, timeout=60_000)
        sounding = np.flatnonzero(captured_audio().any(axis=1))
        return captured_audio()[sounding[0] : sounding[-1] + 1], seen

    return played


@pytest.fixture
def window_on(library, open_window):
    def opened(folder, even=False):
        scan(library, [folder])
        window = open_window(library)
        if not even:
            even_out(window)
        return window

    return opened


def test_an_album_is_gapless_to_the_sample(play, window_on, whole, tmp_path):
    window = window_on(write_album(tmp_path / "album", whole))
    heard, seen = play(window, listed(window))
    assert np.array_equal(heard, whole)
    assert seen == listed(window)

    even_out(window)  # one gain for all, so that no seam shows
    heard, _ = play(window, listed(window))
    gain = heard.std() / whole.std()
    assert abs(gain - 1) > 0.05
    assert np.abs(heard - gain * whole).max() < 1e-5


@pytest.mark.parametrize("suffix", [".mp3", ".ogg", ".m4a"])
def test_lossy_albums_lose_their_padding(play, window_on, whole, tmp_path, suffix):
    window = window_on(write_album(tmp_path / "album", whole, suffix))
    heard, _ = play(window, listed(window))
    if suffix == ".m4a":  # FFmpeg states its length in milliseconds
        assert len(heard) == pytest.approx(len(whole), abs=4 * RATE / 1000)
        return
    assert len(heard) == len(whole)
    assert (heard - whole).std() < 0.3 * whole.std()


def test_a_cue_image_is_gapless_and_lists_keep_their_order(play, window_on, whole, tmp_path):
    (folder := tmp_path / "image").mkdir()
    ffmpeg("-i", write_wav(tmp_path / "all.wav", whole), folder / "live.flac")
    starts = ["00:00:00", "00:02:37", "00:05:01"]
    tracks = (f"TRACK {n} AUDIO\nINDEX 01 {start}\n" for n, start in enumerate(starts, 1))
    (folder / "live.cue").write_text('FILE "live.flac" WAVE\n' + "".join(tracks))
    window = window_on(folder)
    ids = listed(window)
    assert np.array_equal(play(window, ids)[0], whole)

    parts = np.split(whole, [(2 * 75 + 37) * 588, (5 * 75 + 1) * 588])
    order = [0, 2, 0, 0, 1]
    heard, seen = play(window, [ids[each] for each in order], 1)
    assert np.array_equal(heard, np.concatenate([parts[each] for each in order[1:]]))
    assert (seen, window.player.queue_position) == ([ids[each] for each in order[1:]], 4)


def test_resampling_runs_on_across_tracks(captured_audio, whole, tmp_path, monkeypatch):
    only_48 = "_Real = OutputStream\nOutputStream = lambda _, **more: _Real(48000, **more)"
    change_sounddevice(tmp_path, monkeypatch, after=only_48)
    path = write_wav(tmp_path / "all.wav", whole)
    player = Player(lambda event, _: event == "advanced" and player.plan(None, None))
    player.load(path, 0, 3)
    player.plan(1.0, Upcoming(str(path), 3))
    player.play()
    wait_for(lambda: not player.playing)
    player.close()
    wanted = soxr.resample(whole, RATE, 48000)
    assert np.abs(captured_audio()[: len(wanted)] - wanted).max() < 1e-5


def test_loudness_follows_tags_or_the_measure_and_never_clips(play, window_on, whole, tmp_path):
    (folder := tmp_path / "mixed").mkdir()
    for name, factor in {"a loud": 1.9, "b quiet": 0.8, "c tagged": 1, "d wrong": 1.01}.items():
        ffmpeg("-i", write_wav(tmp_path / "x.wav", whole * factor), folder / f"{name}.flac")
    for name, gain in {"c tagged": "-6.02 dB", "d wrong": "+12 dB"}.items():
        tags = mutagen.File(folder / f"{name}.flac")
        tags.update(replaygain_track_gain=gain, replaygain_track_peak="0.1")
        tags.save()
    window = window_on(folder, even=True)
    loud, quiet, tagged, wrong = np.split(play(window, listed(window))[0], 4)
    assert loud.std() == pytest.approx(quiet.std(), rel=0.02)
    assert np.abs(tagged - whole / 2).max() < 1e-4
    assert np.abs(whole).max() * 4 > 1 > np.abs(wrong).max() > 0.95


def test_bad_files_and_other_rates_do_not_end_the_queue(play, window_on, whole, tmp_path):
    folder = write_album(tmp_path / "album", whole)
    write_wav(folder / "9.wav", whole[:RATE], 22050)
    window = window_on(folder)
    (folder / "2.flac").write_bytes(b"\0" * 5000)
    ids = listed(window)
    assert play(window, ids)[1] == ids


def test_modes_the_panel_and_going_on(qtbot, captured_audio, open_window, scanned):
    window = open_window(scanned)
    player, space, catalog = window.player, window.workspace, window.workspace.catalog
    rock = [track.id for track in catalog.tracks if track.artist in ("muldjord", "sectoid")]
    panel, queue = window.shell.show_tab("Queue"), player.delegate.queue
    space.set_selection(rock[:2])
    trigger(window, "Add to Queue")
    assert panel.summary.text().startswith("2 tracks to come")
    dragged = dragged_tracks(window.workspace.catalog, rock[5:6])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    panel.list.dropEvent(QDropEvent(QPointF(5, 1), Qt.DropAction.CopyAction, dragged, *keys))
    panel.list.choose(2)
    keys = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ShiftModifier
    qtbot.keyClick(panel.list, Qt.Key.Key_Up, keys)
    assert queue.ids.tolist() == [rock[5], rock[1], rock[0]]
    qtbot.keyClick(panel.list, Qt.Key.Key_Delete)
    assert queue.ids.tolist() == [rock[5], rock[0]]

    seen = []
    player.item_changed.connect(lambda item: seen.append(item.track_id))
    trigger(window, "Go On with Similar Music")
    player.toggle()
    qtbot.waitUntil(lambda: len(seen) == 16 and not player.playing, timeout=60_000)
    assert set(seen[:5]) <= set(rock) and len(set(seen)) == 16

    seen.clear()
    trigger(window, "Repeat")
    player.play_tracks(rock[:2])
    qtbot.waitUntil(lambda: len(seen) >= 5, timeout=60_000)
    player.pause()
    assert seen[:5] == [*rock[:2], *rock[:2], rock[0]]
    assert space.settings.value("player/repeat") == "all"


def test_what_follows_can_be_changed_while_playing(qtbot, window_on, tmp_path, monkeypatch):
    (folder := tmp_path / "music").mkdir()
    with wave.open(str(write_counter(tmp_path / "all.wav", 7))) as counter:
        frames = np.frombuffer(counter.readframes(-1), "<i2").reshape(-1, 2) / 32768
    for name, part in zip("abc", np.split(frames, [6 * RATE, 13 * RATE // 2]), strict=True):
        write_wav(folder / f"{name}.wav", part)
    with Speaker(tmp_path, monkeypatch) as speaker:
        window = window_on(folder)
        a, b, c = listed(window)
        window.player.play_tracks([a, c])
        qtbot.waitUntil(lambda: window.player.position > 0.1, timeout=20_000)
        window.workspace.set_selection([b])
        trigger(window, "Play Next")
        qtbot.waitUntil(lambda: not window.player.playing, timeout=30_000)
        assert np.array_equal(speaker.heard(), np.arange(7 * RATE))


def test_a_new_default_device_and_a_chosen_one(qtbot, open_window, library, tmp_path, monkeypatch):
    def connect(default, *others):
        lines = (
            f'pcm.!{name} {{ type file; slave.pcm {{ type null }}; file "{tmp_path}/{to}.raw" }}\n'
            for name, to in [("default", default), *zip(others, others, strict=True)]
        )
        (tmp_path / "new.conf").write_text("".join(lines))
        (tmp_path / "new.conf").replace(tmp_path / "asound.conf")

    def heard_on(name):
        window.player.play(MediaItem(counter, "Counter"))
        qtbot.waitUntil(lambda: not window.player.playing, timeout=20_000)
        return len(frame_numbers(np.fromfile(tmp_path / f"{name}.raw", "f4").reshape(-1, 2)))

    with Speaker(tmp_path, monkeypatch):
        counter, window = write_counter(tmp_path / "counter.wav", 1), open_window(library)
        connect("speakers")
        assert heard_on("speakers") == RATE
        connect("headphones", "studio")
        assert heard_on("headphones") == RATE
        box = PreferencesDialog(window.context).pages["Playback"].device
        qtbot.waitUntil(lambda: box.count() > 2, timeout=20_000)
        box.setCurrentText("studio")
        box.activated.emit(box.currentIndex())
        assert heard_on("studio") == RATE
        connect("speakers2")  # the chosen one is gone
        assert heard_on("speakers2") == RATE


@pytest.mark.parametrize("paused", [False, True])
def test_music_moves_to_a_device_that_arrives(
    qtbot, open_window, library, tmp_path, monkeypatch, paused
):
    monkeypatch.setattr(devices, "WATCHES", True)
    with Speaker(tmp_path, monkeypatch) as speaker:
        window = open_window(library)
        found = window.findChild(devices.SoundDevices)
        found.choose("studio")
        window.player.play(MediaItem(write_counter(tmp_path / "counter.wav", 60), "Counter"))
        qtbot.waitUntil(lambda: len(speaker.heard()) > 0, timeout=20_000)
        qtbot.waitUntil(lambda: "not connected" in found.texts()["studio"], timeout=20_000)
        if paused:  # the stream stays open on the old device
            window.player.pause()
        config, capture = tmp_path / "asound.conf", tmp_path / "studio.raw"
        studio = f'\npcm.studio {{ type file; slave.pcm {{ type null }}; file "{capture}" }}'
        (tmp_path / "new.conf").write_text(config.read_text() + studio)
        (tmp_path / "new.conf").replace(config)
        if paused:
            qtbot.waitUntil(
                lambda: found.texts()["studio"] != "studio (not connected)", timeout=20_000
            )
            window.player.resume()
        qtbot.waitUntil(lambda: not window.player.playing, timeout=20_000)
        assert speaker.heard()[-1] < 30 * RATE
