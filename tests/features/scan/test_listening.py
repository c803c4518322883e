import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listening import LONGEST_TRACK_HOURS, listen, listen_throughout
from qbd_desktop.hearing.figures import DETECTORS, KEYS, MEASURES, QUANTITIES
from qbd_desktop.models.registry import Models, ModelsMissing
from tests.audio.encoded import decode
from tests.hearing.signals import cadence, clicks, noise, save
from tests.music import FRETS, WESNOTH, ffmpeg, require_music


def measure(figures, name):
    return figures.measures[MEASURES.index(name)]


def score(detectors, name):
    return detectors[..., DETECTORS.index(name)]


def long_wav(path, seconds, sounds, rate=8000):
    """Silence that takes no room on disk, with `sounds` of {second: samples} in it."""
    size = 2 * rate * seconds
    with path.open("wb") as file:
        file.write(struct.pack("<4sI8s", b"RIFF", size + 36, b"WAVEfmt "))
        file.write(struct.pack("<IHHIIHH4sI", 16, 1, 1, rate, 2 * rate, 2, 16, b"data", size))
        for second, samples in sounds.items():
            file.seek(44 + 2 * rate * second)
            file.write((samples * 32767).astype("<i2").tobytes())
        file.truncate(44 + size)
    return path


@pytest.fixture(scope="module")
def two_songs(tmp_path_factory):
    """Twelve seconds of orchestra, then twelve of metal."""
    sources = (WESNOTH / "battle.ogg", FRETS / "muldjord" / "chaos_god" / "song.ogg")
    samples = np.concatenate([decode(source, 16000, 1, 60, 72) for source in sources]) * 0.7
    return save(tmp_path_factory.mktemp("songs") / "image.wav", samples)


@pytest.mark.parametrize(
    ("song", "bpm"), [("Escape from chaosland", 135), ("Feelings", 95), ("War of freedom", 140)]
)
def test_real_songs_get_the_tempo_of_their_scores(models, song, bpm):
    require_music()
    figures = listen(FRETS / "sectoid" / song / "song.ogg", models)
    assert measure(figures, "bpm") == pytest.approx(bpm, abs=0.5)


def test_spans_of_one_file_are_heard_apart(models, two_songs):
    require_music()
    orchestra, metal = listen(two_songs, models, 0, 12), listen(two_songs, models, 12)
    assert orchestra.duration == metal.duration == pytest.approx(12)
    assert score(metal.detectors, "mtt:rock") > 0.3 > 10 * score(orchestra.detectors, "mtt:rock")
    assert 0 <= metal.excerpt_starts[0] < metal.excerpt_starts[-1] < 9.1


def test_listening_throughout_follows_the_music(models, two_songs):
    require_music()
    times, detectors, embedding = listen_throughout(two_songs, models)
    assert embedding.shape == (8, 400)
    assert ((score(detectors, "mtt:rock") > 0.2) == (times > 11)).all()
    assert np.abs(detectors - listen(two_songs, models).excerpt_detectors).mean() < 0.01
    assert len(listen_throughout(two_songs, models, start=6, most=3)[0]) == 3


def test_only_loudness_follows_the_volume(models, two_songs, tmp_path):
    require_music()
    ffmpeg("-i", two_songs, "-af", "volume=-30dB", "-c:a", "pcm_f32le", tmp_path / "quiet.wav")
    loud, quiet = listen(two_songs, models), listen(tmp_path / "quiet.wav", models)
    quiet.measures[MEASURES.index("loudness")] += 30
    for name in ("detectors", "measures", "embedding", "timbre"):
        np.testing.assert_allclose(getattr(quiet, name), getattr(loud, name), atol=0.01)


@pytest.mark.parametrize("bpm", [87, 128, 174])
def test_tempo_is_exact_from_the_excerpts_of_a_long_file(models, tmp_path, bpm):
    figures = listen(save(tmp_path / "clicks.wav", clicks(bpm, 150)), models)
    assert measure(figures, "bpm") == pytest.approx(bpm, abs=0.5)


def test_key_survives_lossy_encoding(models, tmp_path):
    ffmpeg("-i", save(tmp_path / "in.wav", cadence(57, True, 44100), 44100), tmp_path / "a.mp3")
    assert KEYS[int(measure(listen(tmp_path / "a.mp3", models), "key"))] == "Am"


@pytest.mark.parametrize("seconds", [0.1, 1, 2.99, 3.5])
def test_a_short_sound_gets_every_figure(models, tmp_path, seconds):
    figures = listen(save(tmp_path / "short.wav", noise(seconds)), models)
    assert measure(figures, "loudness") == pytest.approx(-15.2, abs=0.3)
    assert [name for name in QUANTITIES if np.isnan(measure(figures, name))] == ["bpm"]
    assert np.isnan(measure(figures, "key"))
    assert figures.timbre.shape == (40,) and figures.embedding.shape == (400,)
    assert figures.excerpt_detectors.shape == (len(figures.excerpt_starts), len(DETECTORS))


@pytest.mark.skipif(sys.platform == "win32", reason="the silence would be written out")
def test_a_three_hour_mix_is_heard_all_along_in_flat_memory(models, tmp_path):
    sounds = dict.fromkeys(range(0, 3 * 3600, 10), noise(7.5, 1000))
    path = long_wav(tmp_path / "mix.wav", 3 * 3600, sounds, rate=1000)
    tracemalloc.start()
    figures = listen(path, models)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert figures.duration == 3 * 3600
    assert figures.excerpt_starts[0] < 200 and figures.excerpt_starts[-1] > 3 * 3600 - 200
    assert peak < 100e6


def test_a_sound_between_the_excerpts_is_found(models, tmp_path):
    path = long_wav(tmp_path / "hidden.wav", 400, {299: noise(4, 8000)})
    assert np.abs(listen(path, models).excerpt_starts - 299.5).max() < 3.5


def test_sides_that_cancel_are_not_silence(models, tmp_path):
    samples = cadence(57, minor=True)
    figures = listen(save(tmp_path / "inverted.wav", np.c_[samples, -samples]), models)
    assert KEYS[int(measure(figures, "key"))] == "Am"


@pytest.mark.parametrize(
    "samples",
    [np.zeros(16000), np.zeros(100 * 16000), np.full(16000, 0.1), noise(5) / 7000],
    ids=["short", "long", "offset", "dither"],
)
def test_silence_is_refused(models, tmp_path, samples):
    with pytest.raises(QbdError, match="silent"):
        listen(save(tmp_path / "silence.wav", samples), models)


def test_limits_are_refused_with_their_reasons(models, tmp_path):
    with pytest.raises(QbdError, match="too short"):
        listen(save(tmp_path / "tick.wav", noise(0.01)), models)
    with pytest.raises(QbdError, match="CUE sheet"):
        listen(save(tmp_path / "image.wav", noise(1)), models, start=60)
    endless = long_wav(tmp_path / "endless.wav", LONGEST_TRACK_HOURS * 3600 + 60, {}, rate=100)
    with pytest.raises(QbdError, match="limit of 24 hours"):
        listen(endless, models)
    with pytest.raises(ModelsMissing):
        listen(tmp_path / "image.wav", Models(tmp_path / "no models"))


def test_workers_import_nothing_slow():
    code = "import sys, qbd_desktop.features.scan.listening; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"librosa", "scipy", "onnx", "huggingface_hub", "unearth"} & set(imported)
