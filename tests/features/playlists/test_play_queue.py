import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.features.playlists.play_queue import PlayQueue
from qbd_desktop.library.catalog.loudness import Level, _tagged


def queue_of(ids, position=0):
    queue = PlayQueue()
    queue.start(ids, position)
    return queue


@given(st.lists(st.integers(1, 5), min_size=1, max_size=30), st.data())
def test_a_shuffle_has_each_entry_once_and_can_be_taken_back(ids, data):
    position = data.draw(st.integers(0, len(ids) - 1))
    queue = queue_of(ids, position)
    queue.set_shuffled(True)
    assert (queue.position, queue.given_position) == (0, position)
    assert sorted(queue.ids) == sorted(ids)
    queue.insert([9], 1)
    queue.set_shuffled(False)
    assert queue.position == position
    assert queue.ids.tolist() == [*ids[: position + 1], 9, *ids[position + 1 :]]


def test_editing_keeps_the_current_track():
    queue = queue_of([1, 2, 3, 4, 5], 2)
    queue.move([0, 4], 3)
    assert (queue.ids.tolist(), queue.current_id) == ([2, 3, 1, 5, 4], 3)
    queue.remove(range(5))
    assert (queue.ids.tolist(), queue.position) == ([3], 0)


def test_repeat_and_tracks_that_cannot_be_played():
    queue, playable = queue_of([1, 2, 3, 4], 2), np.array([True, False, True, False])
    assert [queue.neighbour(step, playable, False) for step in (1, -1)] == [None, 0]
    queue.repeat = "all"
    assert queue.neighbour(1, playable, False) == 0
    queue.repeat = "one"
    assert [queue.neighbour(-1, playable, asked) for asked in (False, True)] == [2, 0]


@pytest.mark.parametrize(
    ("tags", "level"),
    [
        ({"trackgain": ["-6.5 dB"], "trackpeak": ["0.98"]}, Level(-6.5, 0.98)),
        ({"trackgain": ["+2,50dB"], "trackpeak": ["32767"]}, Level(2.5)),
        ({"r128trackgain": ["-2560"]}, Level(-5.0)),
        ({"trackgain": ["nan"]}, None),
        ({"trackgain": ["9999"]}, None),
    ],
)
def test_gain_tags(tags, level):
    assert _tagged(tags, "track") == level


def test_the_peak_limits_the_gain():
    assert Level(6.0, 0.8).factor == 1.25
