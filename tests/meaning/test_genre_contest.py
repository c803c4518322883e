import numpy as np
import pytest

from qbd_desktop.meaning.genre_contest import GenreContest
from qbd_desktop.meaning.lexicon import lexicon


@pytest.mark.parametrize(
    ("heard", "learnt", "expected"),
    [
        ("metal", "jazz", True),
        ("jazz", "pop/rock", True),
        ("metal", "pop/rock", False),
        ("pop", "rock", False),
        ("hip-hop", "reggae", False),  # no detector knows reggae, so it never lost
        ("metal", "zydecore", False),
    ],
)
def test_only_a_genre_that_lost_among_the_detectors_is_contradicted(heard, learnt, expected):
    contest = GenreContest.__new__(GenreContest)
    contest.winners, contest.confidences = np.array([lexicon().find(heard).number]), np.ones(1)
    assert contest.overrules([lexicon().find(learnt)], 0.65).tolist() == [[expected]]
