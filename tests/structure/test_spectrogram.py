import numpy as np
import pytest

from qbd_desktop.structure.colours import MAGMA, VIRIDIS
from qbd_desktop.structure.overview import Overview, overview_framing, survey, wave_pixels
from qbd_desktop.structure.spectrogram import (
    SCALES,
    FrequencyAxis,
    View,
    close_up,
    decibels,
    framing_for,
)


def overview_of(samples, rate, pieces=1):
    framing = overview_framing(rate, len(samples) / rate)
    overview = Overview(framing, len(samples) / rate)
    *strips, _ = survey(np.array_split(samples.astype(np.float32), pieces), framing)
    for strip in strips:
        overview.add(strip)
    return overview


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(("rate", "hz"), [(8000, 440), (44100, 1000), (192000, 70000)])
def test_a_tone_shows_at_its_frequency_and_level(rate, hz, scale):
    overview = overview_of(0.1 * np.sin(2 * np.pi * hz * np.arange(rate) / rate), rate)
    column = overview.picture(View(0, 1, scale)).shades[10]
    height = (column.argmax() + 0.5) / len(column)
    assert FrequencyAxis(scale, rate / 2).hz(height) == pytest.approx(hz, rel=0.03)
    assert decibels(column.max()) == pytest.approx(-20, abs=2)


def test_the_size_of_blocks_changes_nothing():
    noise, view = np.random.default_rng(0).normal(0, 0.1, 50_000), View(0, 3)
    whole, pieces = (overview_of(noise, 16000, count).picture(view) for count in (1, 37))
    assert np.array_equal(whole.wave, pieces.wave)
    assert np.abs(whole.shades.astype(int) - pieces.shades).max() <= 1


def test_a_close_up_parts_clicks_that_the_overview_blurs():
    samples = np.zeros(44100, np.float32)
    samples[[22050, 22932]] = 1  # at 0.50 s and 0.52 s
    view = View(0.45, 0.55, "linear", width=400, height=100)
    assert not overview_of(samples, 44100).resolves(view)
    picture = close_up([samples[17640:]], framing_for(view, 44100), view, 0.4)
    times = np.linspace(picture.start, picture.end, len(picture.shades))
    first, between, second = np.interp([0.5, 0.51, 0.52], times, picture.shades[:, 50])
    assert min(first, second) > between + 100
    assert np.flatnonzero(wave_pixels(picture, view, 1.0)[5]) == pytest.approx([200, 280], abs=1)


def test_any_length_takes_the_same_memory():
    for hours in (0.5, 3, 24):
        assert hours * 3600 / overview_framing(44100, hours * 3600).column_seconds <= 24_000


def test_the_colour_maps_are_the_published_ones():
    import pyqtgraph

    for name, table in {"magma": MAGMA, "viridis": VIRIDIS}.items():
        published = pyqtgraph.colormap.get(name).getLookupTable(nPts=256, alpha=False)
        assert np.abs(published.astype(int) - table).max() <= 6
