import json
from pathlib import Path

import numpy as np
import pytest

from qbd_desktop.hearing.networks import hear_patches
from qbd_desktop.hearing.tempo import tempo, tempo_bands
from tests.hearing.excerpted import excerpts_of
from tests.hearing.signals import clicks, coloured_noise, groove, reference_bands, sine

REFERENCE = json.loads(Path(__file__).with_name("tempo_cnn_reference.json").read_text())


@pytest.fixture
def measure(models):
    return lambda samples: tempo(excerpts_of(samples), models).measures


def test_the_networks_give_what_keras_does(models):
    ((chances,),) = hear_patches(models.path("tempo"), [reference_bands()])
    assert np.abs(chances - REFERENCE["bands"]).max() < 1e-4


def test_spectra_at_our_rate_sound_to_the_networks_like_the_authors(models):
    bands = tempo_bands(groove(112, 12).astype(np.float32))[:256]
    ((chances,),) = hear_patches(models.path("tempo"), [bands])
    assert np.abs(chances - REFERENCE["groove"]).max() < 0.03


@pytest.mark.parametrize("seconds", [6, 30, 120])
@pytest.mark.parametrize("bpm", [55, 60, 72, 87, 100, 128, 140.4, 174, 200])
def test_clicks_give_their_tempo(measure, bpm, seconds):
    assert measure(clicks(bpm, seconds))["bpm"] == pytest.approx(bpm, abs=0.5)


@pytest.mark.parametrize("bpm", [120, 127.5])
def test_a_plain_groove_is_sure(measure, bpm):
    found = measure(groove(bpm, 20))
    assert found["bpm"] == pytest.approx(bpm, abs=0.2)
    assert 0.8 < found["bpm_chance"] <= 1 - found["other_bpm_chance"]


@pytest.mark.parametrize("bpm", [96, 112, 140])
def test_a_groove_that_could_be_in_half_time_is_doubtful_and_names_both(measure, bpm):
    found = measure(groove(bpm, 20))
    assert sorted([found["bpm"], found["other_bpm"]]) == pytest.approx([bpm / 2, bpm], abs=0.2)
    assert found["bpm_chance"] < 0.8


def test_a_track_with_two_tempos_is_doubtful_and_names_both(measure):
    found = measure(np.concatenate([groove(100, 24), groove(128, 24)]))
    assert sorted([found["bpm"], found["other_bpm"]]) == pytest.approx([100, 128], abs=0.5)
    assert 0.2 < found["other_bpm_chance"] <= found["bpm_chance"] < 0.7


@pytest.mark.parametrize("seconds", [0.1, 2, 5, 10, 60, 120])
@pytest.mark.parametrize("slope", [0, 0.5, 1], ids=["white", "pink", "brown"])
def test_noise_has_none(measure, slope, seconds):
    assert np.isnan(list(measure(coloured_noise(seconds, slope)).values())).all()


@pytest.mark.parametrize("hertz", [55, 440, 1000])
def test_a_steady_tone_has_none(measure, hertz):
    assert np.isnan(measure(sine(hertz))["bpm"])


@pytest.mark.parametrize("seed", range(8))
def test_clicks_at_random_have_none(measure, seed):
    samples = np.zeros(30 * 16000)
    samples[np.random.default_rng(seed).integers(len(samples), size=90)] = 1
    assert np.isnan(measure(samples)["bpm"])
