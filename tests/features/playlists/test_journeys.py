import shutil
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.journeys import JourneySpec, plan_journey, swap_track
from qbd_desktop.features.playlists.ordering import mixes_after, smoothest_order
from qbd_desktop.features.playlists.steps import Steps
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.filters import CAMELOT
from tests.benchmarks.synthetic import build
from tests.music import ROCK

STOPS = ("calm strings", "loud rock")


@pytest.fixture(scope="module")
def large(collection, models, tmp_path_factory):
    """600 tracks of many lengths and keys by 15 artists, blended from the real clips."""
    library = Library(build(collection / "library", tmp_path_factory.mktemp("large"), 600), models)
    yield library
    library.store.close()


def plan(library, *arguments, **options):
    return plan_journey(library, library.catalog(), JourneySpec(*arguments, **options))


def tracks_of(library, journey):
    return [library.catalog().tracks[row] for row in library.catalog().rows_of(journey.track_ids)]


def mix_well(catalog, one, other):
    bpms = catalog.sounds.measure("bpm")[[one, other]]
    ratio = bpms.max() / bpms.min()
    first, second = (CAMELOT[int(key)] for key in catalog.sounds.measure("key")[[one, other]])
    hours = (int(first[:-1]) - int(second[:-1])) % 12
    keys_fit = hours == 0 or (first[-1] == second[-1] and hours in (1, 11))
    return keys_fit and (np.isnan(ratio) or ratio < 1.061 or 2 / 1.061 < ratio < 2 * 1.061)


def test_real_music_travels_from_one_stop_to_the_other(scanned):
    journey = plan(scanned, STOPS, 2)
    is_rock = [track.artist in ROCK for track in tracks_of(scanned, journey)]
    assert is_rock == sorted(is_rock)
    assert (is_rock[0], is_rock[-1]) == (False, True)
    assert journey.durations.sum() == pytest.approx(120, rel=0.03)


def test_one_stop_gives_a_steady_list(scanned):
    journey = plan(scanned, ("loud rock",), 0.4)
    assert (journey.name, journey.stop_names) == ("Loud rock", ["loud rock"])
    assert all(track.artist in ROCK for track in tracks_of(scanned, journey))
    assert journey.durations.sum() == pytest.approx(24, rel=0.03)


@pytest.mark.parametrize("minutes", [8, 20, 45, 180])
def test_length_and_spread_of_artists(large, minutes):
    journey = plan(large, STOPS, minutes)
    artists = [track.artist for track in tracks_of(large, journey)]
    assert journey.durations.sum() == pytest.approx(60 * minutes, rel=0.03)
    assert len(set(journey.track_ids)) == len(artists)
    assert all(one != other for one, other in pairwise(artists))
    assert journey.progress[0] < 0.25 < 0.75 < journey.progress[-1]


def test_steps_are_half_those_of_a_shuffle(large):
    catalog, random = large.catalog(), np.random.default_rng(0)
    rows, steps = catalog.rows_of(plan(large, STOPS, 90).track_ids), Steps(large.store, catalog)
    orders = (random.permutation(rows) for _ in range(50))
    shuffled = np.mean([steps.sizes(each, each).diagonal(1) for each in orders])
    assert steps.sizes(rows, rows).diagonal(1).mean() < shuffled / 2


def test_there_and_back(scanned):
    journey = plan(scanned, (*STOPS, STOPS[0]), 1.8)
    is_rock = [track.artist in ROCK for track in tracks_of(scanned, journey)]
    assert (is_rock[0], is_rock[len(is_rock) // 2], is_rock[-1]) == (False, True, False)


def test_tempos_and_keys_go_together_on_request(large):
    catalog = large.catalog()
    journey = plan(large, STOPS, 45, mix=True)
    assert journey.durations.sum() == pytest.approx(2700, rel=0.03)
    assert all(mix_well(catalog, *pair) for pair in pairwise(catalog.rows_of(journey.track_ids)))
    found = mixes_after(large, catalog, 7)
    assert len(found)
    assert 7 not in found
    assert all(mix_well(catalog, 7, row) for row in found)


def test_tracks_as_stops_pins_and_swaps(large):
    catalog = large.catalog()
    journey = plan(large, (5, "loud rock", 300), 60)
    assert journey.track_ids[[0, -1]].tolist() == [5, 300]

    swapped = swap_track(large, catalog, journey, 3)
    assert np.flatnonzero(swapped.track_ids != journey.track_ids).tolist() == [3]
    assert len(set(swapped.track_ids)) == len(swapped.track_ids)
    assert swapped.durations.sum() == pytest.approx(3600, rel=0.03)
    with pytest.raises(QbdError, match="one of the stops"):
        swap_track(large, catalog, journey, 0)

    again = plan_journey(large, catalog, replace(swapped.spec, pins={450: 0.5}))
    assert journey.track_ids[3] not in again.track_ids
    assert abs(again.track_ids.tolist().index(450) - (len(again.track_ids) - 1) / 2) <= 0.5


def test_too_little_music_is_said_and_no_recording_repeats(scanned, music):
    shutil.copytree(music / "sectoid", music / "copies")
    scan(scanned, [music])
    journey = plan(scanned, STOPS, 45)
    recordings = [track.recording_id for track in tracks_of(scanned, journey)]
    assert 10 <= len(recordings) == len(set(recordings))
    assert "too little music" in journey.notices[0]


def test_music_that_fits_neither_stop_is_no_filler(scanned):
    journey = plan(scanned, ("rock", "loud rock"), 45)
    assert {track.artist for track in tracks_of(scanned, journey)} == set(ROCK)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (JourneySpec((), 45), "from 1 to 12 stops"),
        (JourneySpec(("calm", " "), 45), "is empty"),
        (JourneySpec(("calm", "qqqzzz"), 45), "qqqzzz"),
        (JourneySpec(STOPS, float("nan")), "minutes"),
        (JourneySpec(STOPS, 45, within="artist:nobody"), "artist:nobody"),
    ],
)
def test_a_bad_wish_is_explained(scanned, spec, message):
    with pytest.raises(QbdError, match=message):
        plan_journey(scanned, scanned.catalog(), spec)


def test_the_smoothest_order_of_a_few_is_the_best_of_all(large):
    catalog, rows = large.catalog(), np.array([0, 400, 90, 210, 555, 130, 333])
    sizes = Steps(large.store, catalog).sizes(rows, rows)
    order = smoothest_order(large.store, catalog, rows)
    every = np.array(list(permutations(range(7))))
    least = sizes[every[:, :-1], every[:, 1:]].sum(axis=1).min()
    assert sizes[order[:-1], order[1:]].sum() == pytest.approx(least, abs=1e-3)

    twice = np.append(rows, 90)
    order = smoothest_order(large.store, catalog, twice)
    assert sorted(order) == list(range(8))
    assert np.diff(twice[order]).all()
