"""The chance that a word fits a recording, and which words may stand together.

Showing, claiming and writing a word are thresholds on this one scale. `WordList.claimed` picks from
what `WordList.shown` gives, so a review or a tag never has a word that the cloud lacks.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.meaning.genre_contest import GenreContest
from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import (
    COLUMN,
    DETECTED,
    TRAITS,
    Floats,
    raw_traits,
    reference,
    scores,
    strength,
    traits_of,
    unit_spread,
)

SHOWN, LIKELY = 0.3, 0.65  # the least chance to show a word, and to claim or write it
DOUBTFUL = 0.64  # the share of a chance that is left where it must stay short of likely
NONE = -1
Flags = NDArray[np.bool_]

_MOST_OF_KIND = {"mood": 8, "genre": 4, "instrument": 4, "texture": 4, "voice": 3, "": 12}
_MOST_INFERRED_OF_KIND = 2
# Correlations between two words' scores in ordinary music.
_TWINS, _ALIKE, _CONTRARY = 0.97, 0.93, -0.5
# Square roots of a detector's output: under the first it says no, and over the second yes.
_DOUBT = (0.08, 0.38)
# Moods and uses are guesses in a way that "piano" is not.
_TRUST = {"mood": 0.92, "texture": 0.9, "era": 0.85, "use": 0.8}
# The first means "one instrument", and the second fires on much that is only plucked or droning.
_MISLEADING = ("solo", "indian")
_MEASURED_TEXTURES = frozenset(
    {"bright", "bass-heavy", "harsh", "smooth", "sparse", "dense", "spacious", "percussive"}
)
# On the scale of P(a), where a coin gets 0.25. Assumptions, not measurements.
_DETECTED_GROUNDING = 0.5
_GROUNDING = {"texture": 0.35, "mood": 0.3, "era": 0.25, "use": 0.1}
_GROUNDING_OF_OTHER_KINDS = 0.4


class Evidence(IntEnum):
    """What a chance rests on."""

    DENIED = 0  # a thumb down. It keeps its place among the words, so that it can be taken back
    INFERRED = 1  # the kind of music that the word usually goes with: shown, but never claimed
    HEARD = 2  # a detector, a measure, or the general air that a mood names
    LEARNT = 3  # the library's other tracks
    TAUGHT = 4  # a thumb up


class Word(NamedTuple):
    text: str
    kind: str  # a lexicon kind, or ""
    entry: Entry | None
    by_ear: Evidence | None  # what its profile in the lexicon counts as, if that is used
    learnt: str | None = None  # its name in the library's vocabulary, if that can guess it
    source: str = ""  # the kind of tag, playlist or thumb that the library has it from, if any

    @property
    def name(self) -> str:
        """In the lexicon's own spelling, if the ear knows it."""
        return self.entry.word if self.entry and self.by_ear else self.text


class Chances(NamedTuple):
    """Rows by the words of a list."""

    values: Floats
    evidence: NDArray[np.int8]

    def backed(self) -> Floats:
        """The values, with 0 for what is only inferred."""
        return self.values * (self.evidence != Evidence.INFERRED)


class Chosen(NamedTuple):
    """Rows by places, best first. A place may be empty, and then its column is NONE."""

    columns: NDArray[np.intp]
    chances: Floats
    evidence: NDArray[np.int8]

    def where(self, kept: Flags) -> "Chosen":
        return self._replace(columns=np.where(kept, self.columns, NONE))

    def of(self, row: int) -> list[tuple[int, float, int]]:
        """One row's columns with their chances and evidence, apart from denied words."""
        places = zip(*(part[row].tolist() for part in self), strict=True)
        return [each for each in places if each[0] != NONE and each[2] != Evidence.DENIED]


def music_chance(sounds: Sounds) -> Floats:
    """0 for steady noise, hum and test tones, about which the networks invent things. Doubtful
    without a harmony that moves, since rain and engines pass for ambient. Otherwise 1."""
    attack, tonality, measure = sounds.measure("attack"), sounds.measure("tonality"), sounds.measure
    is_noise = (tonality < 0.15) & (attack < 1.3) & (measure("pulse") < 0.15)
    is_tone = (attack < 0.3) & (measure("dynamics") < 0.5)
    is_shapeless = (tonality < 0.3) & np.isnan(measure("bpm"))
    is_doubtful = is_shapeless | (measure("harmonic_change") < 0.04)
    return np.select([is_noise | is_tone, is_doubtful], [0, DOUBTFUL], 1).astype(np.float32)


def is_music(sounds: Sounds) -> Flags:
    return music_chance(sounds) > 0


@cache
def _detected() -> frozenset[Entry]:
    return frozenset(filter(None, (lexicon().by_key.get(key_of(trait)) for trait in DETECTED)))


def evidence_for(entry: Entry) -> Evidence:
    """Without a detector, "banjo" only means the kind of music that banjos are usually in."""
    is_heard = entry.kind == "mood" or entry.word in _MEASURED_TEXTURES or entry in _detected()
    is_vague = entry.kind in ("era", "use") or entry.word in _MISLEADING
    return Evidence.HEARD if is_heard and not is_vague else Evidence.INFERRED


def assumed_grounding(entry: Entry) -> float:
    """How far a word is taken to be audible, where the library has not measured it."""
    if entry in _detected():
        return _DETECTED_GROUNDING
    return _GROUNDING.get(entry.kind, _GROUNDING_OF_OTHER_KINDS)


@cache
def plain_words() -> "WordList":
    """The lexicon's starred words. Of moods or uses that the ear cannot tell apart, the first."""
    every = WordList([Word(e.word, e.kind, e, evidence_for(e)) for e in lexicon().starred])
    twins, kept = every.likeness > _TWINS, list[int]()
    for column, word in enumerate(every.words):
        if word.kind not in ("mood", "use") or not twins[column, kept].any():
            kept.append(column)
    return WordList([every.words[column] for column in kept])


class WordList:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = list(words)
        self.kinds = np.array([word.kind for word in words], str)
        self._entries = np.array([w.entry.number if w.entry else NONE for w in words], np.intp)
        profiles = np.vstack([lexicon().profiles, np.zeros(len(TRAITS), "f4")])[self._entries]
        profiles[:, COLUMN["loudness"]] = 0  # so that the volume changes no word at all
        self._profiles = unit_spread(profiles)
        self._evidence = np.array([word.by_ear or Evidence.INFERRED for word in words], np.int8)
        self._by_ear = np.flatnonzero([word.by_ear is not None for word in words])
        # More harp than the average record may still be no harp, so a genre, instrument or voice
        # also needs its own detectors to fire.
        witnesses = self._profiles[:, : len(DETECTED)].clip(0) ** 2
        witnesses *= np.isin(self.kinds, ("genre", "instrument", "voice"))[:, None]
        self._witnesses = witnesses / witnesses.sum(axis=1, keepdims=True).clip(1e-9)
        self._trust = np.array([_TRUST.get(word.kind, 1) for word in words], np.float32)
        # A style that is pieced together from other styles' detectors is a guess too.
        self._is_genre = self.kinds == "genre"
        self._trust[self._is_genre] = 0.78 + 0.22 * self._witnesses[self._is_genre].max(axis=1)

    def by_ear(self, sounds: Sounds) -> Chances:
        """From each recording's own figures and nothing else."""
        used = self._by_ear
        witnesses = self._witnesses[used]
        outputs = raw_traits(sounds.detectors, sounds.measures)[:, : len(DETECTED)]
        fits = (outputs @ witnesses.T - _DOUBT[0]) / (_DOUBT[1] - _DOUBT[0])
        fits[:, ~witnesses.any(axis=1)] = 1
        fits.clip(0, 1, out=fits)
        fits *= strength(scores(traits_of(sounds), self._profiles[used]))
        fits *= self._trust[used]
        fits *= fits  # squared, a fit is likely for about the best tenth of all music
        genres = np.flatnonzero(self._is_genre[used])
        contest = GenreContest(sounds)
        fits[:, genres] = contest.chances(self._entries[used[genres]], fits[:, genres], DOUBTFUL)
        fits *= music_chance(sounds)[:, None]
        values = fits
        if len(used) < len(self.words):
            values = np.zeros((len(sounds), len(self.words)), np.float32)
            values[:, used] = fits
        return Chances(values, np.tile(self._evidence, (len(sounds), 1)))

    def shown(self, chances: Chances, least: float = SHOWN) -> Chosen:
        """Each row's best words: none that contradicts a better one, and few of each kind.

        A higher `least` only cuts the same choice shorter.
        """
        groups, most = self._groups
        rows, left = np.arange(len(chances.values)), chances.values.copy()
        room, places = np.tile(most, (len(rows), 1)), []
        while len(rows) and self.words:
            best = left.argmax(axis=1)
            found = left[np.arange(len(rows)), best] >= least
            if not found.all():
                rows, left, best = rows[found], left[found], best[found]
            places.append(np.full(len(chances.values), NONE))
            places[-1][rows] = best
            room[rows, groups[best]] -= 1
            left *= self._may_follow[(room[rows, groups[best]] == 0).astype(int), best]
        columns = np.array(places, np.intp).reshape(len(places), len(chances.values)).T
        return Chosen(columns, _at(chances.values, columns), _at(chances.evidence, columns))

    def claimed(self, shown: Chosen) -> Chosen:
        """Those with evidence enough for a review or a tag, and that repeat no better one."""
        # A genre that the library's own tags taught comes first.
        first = self._is_genre[shown.columns] & (shown.evidence >= Evidence.LEARNT)
        shown = shown.where(shown.evidence != Evidence.INFERRED)
        order = np.argsort(np.where(shown.columns == NONE, 2, ~first).astype("i1"), kind="stable")
        order = order[:, : (shown.columns != NONE).sum(axis=1).max(initial=0)]
        chosen = Chosen(*(_at(part, order) for part in shown))
        repeated = np.zeros((len(order), len(self.words) + 1), bool)
        for columns in chosen.columns.T:
            columns[repeated[np.arange(len(order)), columns]] = NONE
            repeated |= self._repeats[columns]
        return chosen

    def named(self, chosen: Chosen, row: int = 0) -> list[Word]:
        return [self.words[column] for column, _, _ in chosen.of(row)]

    def opposed_to(self, entries: Sequence[Entry | None]) -> Flags:
        """Entries by words: the lexicon's opposites, whichever of the two names the other."""
        theirs = np.array([entry.number if entry else NONE for entry in entries], np.intp)[:, None]
        ours, opposites = self._entries, _opposites()
        named = (opposites[theirs] == ours) | (theirs == opposites[ours])
        return named & (theirs != NONE) & (ours != NONE)

    @cached_property
    def likeness(self) -> Floats:
        """Words by words: how those of one kind correlate in ordinary music, and otherwise 0."""
        correlation = self._profiles @ reference().correlation @ self._profiles.T
        return correlation * np.equal.outer(self.kinds, self.kinds)

    @cached_property
    def _groups(self) -> tuple[NDArray[np.intp], NDArray[np.int8]]:
        """Each word's group, and how many a group may show. The library's own words and inferred
        ones are counted apart, so that neither crowds out what was heard."""
        numbers: dict[tuple[str, bool, bool], int] = defaultdict(lambda: len(numbers))
        groups = [
            numbers[w.kind, bool(w.learnt), not w.learnt and w.by_ear == Evidence.INFERRED]
            for w in self.words
        ]
        most = [
            _MOST_INFERRED_OF_KIND if inferred else _MOST_OF_KIND.get(kind, _MOST_INFERRED_OF_KIND)
            for kind, _, inferred in numbers
        ]
        return np.array(groups, np.intp), np.array(most, np.int8)

    @cached_property
    def _may_follow(self) -> Flags:
        """Words by the words that may be shown after them; then the same once a group is full."""
        is_synonym = np.equal.outer(self._entries, self._entries) & (self._entries != NONE)
        is_opposite = self.opposed_to([w.entry for w in self.words]) | (self.likeness < _CONTRARY)
        fine = ~(is_synonym | is_opposite | np.eye(len(self.words), dtype=bool))
        return np.stack([fine, fine & np.not_equal.outer(self._groups[0], self._groups[0])])

    @cached_property
    def _repeats(self) -> Flags:
        """Pairs that say much the same, as "vocals" and "male vocals" do. The last is NONE."""
        repeats = np.pad(self.likeness > _ALIKE, (0, 1))
        parts = [[(w.kind, part) for part in key_of(w.text).split()] for w in self.words]
        having = defaultdict(set)
        for column, its in enumerate(parts):
            for part in its:
                having[part].add(column)
        for column, its in enumerate(parts):
            if its:
                repeats[column, list(set.intersection(*(having[part] for part in its)))] = True
        return repeats | repeats.T


def _at(values: NDArray, places: NDArray[np.intp]) -> NDArray:
    return np.take_along_axis(values, places, axis=1)


@cache
def _opposites() -> NDArray[np.intp]:
    """For each entry, and in a last place for NONE, the number of its opposite or NONE."""
    words = lexicon()
    numbers = [words.by_word[e.opposite].number if e.opposite else NONE for e in words.entries]
    return np.array([*numbers, NONE])
