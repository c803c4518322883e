import numpy as np
import pytest

from qbd_desktop.hearing.excerpts import MOST_EXCERPTS, plan_passages
from qbd_desktop.hearing.harmony import chords_of, find_partials, measure_harmony, spectra_of
from qbd_desktop.hearing.rhythm import measure_rhythm, rhythm_of
from qbd_desktop.hearing.spectra import mel_frames, power_frames
from qbd_desktop.hearing.texture import measure_texture
from tests.hearing.signals import cadence, chords, clicks, noise, sine


def measure(samples):
    samples = (samples * 0.14 / samples.std()).astype(np.float32)
    return (
        measure_rhythm(rhythm_of([mel_frames(samples)]))
        | measure_harmony(partials := find_partials(spectra_of([samples])), chords_of(partials))
        | measure_texture(power_frames(samples))
    )


@pytest.mark.parametrize("seconds", [6, 30])
@pytest.mark.parametrize("bpm", [55, 60, 72, 87, 100, 128, 140.4, 174, 200])
def test_clicks_give_their_rate_and_a_clear_pulse(bpm, seconds):
    measures = measure(clicks(bpm, seconds))
    assert measures["onsets"] == pytest.approx(bpm / 60, abs=0.25)
    assert measures["pulse"] > 0.7


def test_the_shape_of_the_spectrum():
    low, high, hiss = measure(sine(80)), measure(sine(2000)), measure(noise(5))
    assert high["brightness"] == pytest.approx(np.log2(2000), abs=0.05)
    assert high["bandwidth"] == pytest.approx(np.log2(2000), abs=0.05)
    assert low["bass"] > -0.1 and high["bass"] < -35
    assert hiss["noisiness"] > -3 and high["noisiness"] < -30


def test_dynamics_is_the_swing_in_level():
    assert measure(np.concatenate([noise(5), noise(5) / 10]))["dynamics"] == pytest.approx(
        20, abs=1
    )


def test_clusters_clash_and_progressions_move():
    triad, cluster = measure(chords([(60, 64, 67)] * 4)), measure(chords([(60, 61, 62, 66)] * 4))
    assert cluster["dissonance"] > 3 * triad["dissonance"]
    assert measure(cadence(60, minor=False))["harmonic_change"] > triad["harmonic_change"] + 0.2


@pytest.mark.parametrize("duration", [0.1, 1, 3, 10, 89, 90, 240, 3 * 3600, 24 * 3600])
def test_excerpts_span_the_track_at_a_bounded_cost(duration):
    passages = plan_passages(duration)
    starts = [start for passage in passages for start in passage.excerpts]
    assert starts == sorted(starts) and len(starts) <= MOST_EXCERPTS
    assert starts[0] <= duration * 0.05 and starts[-1] + 3 >= duration * 0.95
    assert all(0 <= passage.start < passage.end <= duration for passage in passages)
    assert sum(passage.end - passage.start for passage in passages) < 200
