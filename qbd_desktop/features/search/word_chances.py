"""One word of a query, for every track: the chance that it fits, and what that rests on."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.filtering import Mask
from qbd_desktop.features.search.query_context import LibraryContext
from qbd_desktop.features.teach.vocabulary import MENTION
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.catalog.row_figures import row_cues, row_music_chance, row_traits
from qbd_desktop.meaning.chances import TAGGED, as_learnt
from qbd_desktop.meaning.curves import (
    GUESSED,
    Curve,
    chance_profile,
    chances_by_ear,
    curve_of,
)
from qbd_desktop.meaning.query.filters import decade
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.traits import Floats, scores
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS

_RECENT_WORDS = 16
_THUMBED = 0.996
_ROOM_FOR_ORDER = 0.004  # among tracks that carry a word, the sound still decides
_MENTIONED = 0.5


class Ground(IntEnum):
    INFERRED = 0
    HEARD = 1
    LEARNT = 2
    REVIEW = 3
    TAG = 4
    THUMB = 5
    NAME = 6


class WordChances(NamedTuple):
    values: Floats
    grounds: NDArray[np.int8]
    scores: Floats  # standard scores, for "slower" and "a bit slow"
    ceiling: float  # the most that a guess can reach
    is_inferred: bool  # for every track that no person spoke of


def _key(around: LibraryContext, term: Term) -> tuple[object, ...]:
    profile = None if term.profile is None else term.profile.tobytes()
    return around.vocabulary.stamps, term.label, term.own, profile


def curve_for(term: Term) -> tuple[Curve, Floats | None]:
    """With the profile whose score it takes."""
    if term.entry and not term.middling:
        return curve_of(term.entry), chance_profile(term.entry)
    return GUESSED._replace(is_heard=term.middling), term.profile


@memo(lambda around, _: around.catalog.memo, key=_key, recent=_RECENT_WORDS)
def word_chances(around: LibraryContext, term: Term) -> WordChances:
    """While a person types, all the words but the last were scored a moment ago."""
    catalog, own = around.catalog, around.vocabulary
    traits, music = row_traits(catalog), row_music_chance(catalog)
    curve, profile = curve_for(term)
    if term.entry and own.measured_grounding(term.entry.word) == 0:
        curve = curve.doubted()
    written = None if term.profile is None else scores(traits, term.profile)
    guesses = own.guess(term.own, written) if term.own else written
    is_learnt = guesses is not None and guesses is not written
    values = np.zeros(len(catalog), np.float32)
    grounds = np.full(len(catalog), Ground.HEARD if curve.is_heard else Ground.INFERRED, np.int8)
    if term.own and guesses is not None and len(mentioned := own.mentioned(term.own)):
        guesses = guesses.copy()
        guesses[mentioned] += MENTION
    if profile is not None and written is not None and guesses is not None:
        score = written if _is_same(profile, term.profile) else scores(traits, profile)
        lessons = None if guesses is written else (guesses - written)[:, None]
        cues = row_cues(catalog)
        values = chances_by_ear([curve], score[:, None], cues, music, lessons)[:, 0]
    if term.own and guesses is not None and is_learnt:
        learnt = own.chances_from(term.own, guesses)[:, None]
        learnt = as_learnt(learnt, values[:, None], [term.entry])[:, 0]
        grounds[(learnt > values) | (not curve.is_heard)] = Ground.LEARNT
        values = np.maximum(values, learnt)
    values *= catalog.heard
    _add_what_people_said(around, term, values, grounds)
    standard = np.zeros(len(catalog), np.float32) if guesses is None else guesses
    is_inferred = guesses is not None and not (is_learnt or curve.is_heard)
    return WordChances(values, grounds, standard, curve.ceiling if is_inferred else 1, is_inferred)


def _is_same(profile: Floats, other: Floats | None) -> bool:
    return other is not None and np.allclose(profile, other, atol=1e-5)


def _add_what_people_said(
    around: LibraryContext, term: Term, values: Floats, grounds: NDArray[np.int8]
) -> None:
    own, order = around.vocabulary, values * _ROOM_FOR_ORDER
    said: list[tuple[np.ndarray, float, Ground]] = []
    if (tagged := _tagged(around, term)) is not None:
        said.append((np.flatnonzero(tagged), TAGGED, Ground.TAG))
    if term.own:
        mentioned = own.mentioned(term.own)
        said.insert(0, (mentioned[values[mentioned] < _MENTIONED], _MENTIONED, Ground.REVIEW))
        said.append((own.carriers(term.own, mentions=False), TAGGED, Ground.TAG))
        said.append((own.confirmed(term.own), _THUMBED, Ground.THUMB))
    for rows, chance, ground in said:
        values[rows], grounds[rows] = chance + order[rows], ground
    if term.own:
        rejected = own.rejected(term.own)
        values[rejected], grounds[rejected] = 0, Ground.THUMB


def _tagged(around: LibraryContext, term: Term) -> Mask | None:
    """A genre or a date speaks for a track but not against it: a date may be a reissue's."""
    tagged = around.tagged(term.entry) if term.entry and not term.middling else None
    if tagged is not None and term.kind == "era" and (span := decade(term.label)):
        years = numbers_of(around.library.store, around.catalog, TRACK_FIELDS["year"])
        tagged |= (years >= span[0]) & (years <= span[1])
    return tagged
