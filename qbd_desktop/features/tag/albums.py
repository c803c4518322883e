"""One genre for all the tracks of an album."""

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.picking import NONE, Picks

_LEAST_SHARE_HEARD = 1 / 3


def agree_by_album(albums: NDArray[np.integer], heard: Picks, tagged: NDArray[np.int32]) -> Picks:
    """Give each track its album's genre: the commonest in `tagged`, else the one most heard.

    An album in which too few tracks have any genre gets none.
    """
    _, albums, sizes = np.unique(albums, return_inverse=True, return_counts=True)
    has_tag = np.bincount(albums, tagged != NONE, len(sizes)) > 0
    votes = np.where(has_tag[albums], tagged, heard.words[:, 0])
    weights = np.where(has_tag[albums], 1.0, heard.confidences[:, 0])
    cast = votes != NONE
    base = int(votes.max(initial=0)) + 1
    pairs, pair_of_vote = np.unique(albums[cast] * base + votes[cast], return_inverse=True)
    totals = np.bincount(pair_of_vote, weights[cast], len(pairs))
    order = np.lexsort((-totals, pairs // base))
    voting, first = np.unique(pairs[order] // base, return_index=True)
    winners = order[first]
    genre, confidence = np.full(len(sizes), NONE), np.zeros(len(sizes))
    genre[voting] = pairs[winners] % base
    confidence[voting] = totals[winners] / np.bincount(pair_of_vote, minlength=len(pairs))[winners]
    genre[~has_tag & (np.bincount(albums, cast, len(sizes)) < sizes * _LEAST_SHARE_HEARD)] = NONE
    agreed = Picks(np.full_like(heard.words, NONE), np.zeros_like(heard.confidences))
    agreed.words[:, 0], agreed.confidences[:, 0] = genre[albums], confidence[albums]
    return agreed
