import numpy as np
import pytest

from qbd_desktop.hearing.analysers import MUSICNN, Result
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.hearing.key import _baroque_chance, as_played, key
from tests.hearing.excerpted import excerpts_of
from tests.hearing.signals import cadence, clicks, coloured_noise, sine


@pytest.fixture
def measure(models):
    return lambda samples: key(excerpts_of(samples), models).measures


@pytest.mark.parametrize("index", range(24), ids=KEYS)
def test_a_cadence_gives_its_key(measure, index):
    found = measure(cadence(55 + (index - 7) % 12, minor=index >= 12))
    assert found["key"] == index
    assert 0.7 < found["key_chance"] < 1 - found["other_key_chance"]
    assert (found["major"] < 0) == (index >= 12)


@pytest.mark.parametrize("hertz", [432, 440, 448])
def test_the_tuning_is_measured_and_allowed_for(measure, hertz):
    found = measure(cadence(57 + 12 * np.log2(hertz / 440), minor=True))
    assert KEYS[found["key"]] == "Am"
    assert found["tuning"] == pytest.approx(hertz, abs=1)


def test_a_tuning_between_two_keys_is_doubtful_and_names_both(measure):
    found = measure(cadence(57.5, minor=True))
    assert {KEYS[found["key"]], KEYS[found["other_key"]]} == {"Am", "Bbm"}
    assert found["key_chance"] < 0.7


def test_a_track_in_two_keys_is_doubtful(measure):
    found = measure(np.concatenate([cadence(60, minor=False), cadence(57, minor=True)] * 2))
    assert {KEYS[found["key"]], KEYS[found["other_key"]]} == {"C", "Am"}


@pytest.mark.parametrize(
    ("sounding", "baroque", "played"),
    [("B", 0.9, "C"), ("Abm", 0.9, "Am"), ("F#", 0.3, "G"), ("F", 0.9, "F"), ("B", 0, "B")],
)
def test_baroque_music_in_a_remote_key_was_played_a_semitone_higher(sounding, baroque, played):
    chances = as_played(np.eye(24)[KEYS.index(sounding)], 0.02, baroque).sum(axis=0)
    assert KEYS[chances.argmax()] == played
    assert chances.sum() == pytest.approx(1)


def test_a_harpsichord_is_heard_at_baroque_pitch(measure, monkeypatch):
    heard = np.isin(MUSICNN.detectors, ["mtt:harpsichord", "mtt:classical"]) * 0.6
    monkeypatch.setattr("qbd_desktop.hearing.key.musicnn", lambda *_: Result(detectors=heard))
    found = measure(cadence(60 + 12 * np.log2(415 / 440), minor=False))
    assert (KEYS[found["key"]], KEYS[found["other_key"]]) == ("C", "B")
    assert found["tuning"] == pytest.approx(415, abs=1)


@pytest.mark.parametrize("sound", ["strings", "opera", "choral", "piano"])
@pytest.mark.parametrize("played", ["C", "D", "F", "G", "A", "Dm", "Em", "Gm", "Am", "Bm"])
def test_what_may_be_baroque_is_not_surely_a_semitone_flat(sound, played):
    tags = [f"mtt:{sound}", "mtt:classical" if sound in ("strings", "piano") else ""]
    baroque = _baroque_chance(Result(detectors=np.isin(MUSICNN.detectors, tags) * 0.95))
    mode, tonic = divmod(index := KEYS.index(played), 12)
    flat = 12 * mode + (tonic - 1) % 12
    chances = 0.92 * as_played(np.eye(24)[flat], -0.01, baroque).sum(axis=0)
    assert (chances[flat] >= 0.7) == (sound == "piano") and chances[index] > 0


@pytest.mark.parametrize("seconds", [0.1, 2, 5, 10, 60])
@pytest.mark.parametrize("slope", [0, 0.5, 1], ids=["white", "pink", "brown"])
def test_noise_has_none(measure, slope, seconds):
    found = measure(coloured_noise(seconds, slope))
    assert np.isnan(found["key"]) and np.isnan(found["key_chance"]) and found["tonality"] < 0.3


@pytest.mark.parametrize("samples", [sine(55), sine(440), sine(1000), clicks(128, 30)])
def test_one_pitch_has_none(measure, samples):
    assert np.isnan(measure(samples)["key"])
