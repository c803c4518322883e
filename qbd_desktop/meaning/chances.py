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
from qbd_desktop.meaning.curves import (
    CURVES,
    DOUBTFUL,
    GOOD,
    Curve,
    chance_profile,
    chances_by_ear,
    curve_of,
)
from qbd_desktop.meaning.detector_odds import ODDS_STEP, detector_odds, detectors_of
from qbd_desktop.meaning.lexicon import CURVE_DATA, Entry, lexicon, root_of
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import TRAIT_STEP, TRAITS, Floats, reference, scores, traits_of
from qbd_desktop.meaning.vectors import ByteTable, Table, quantised
from qbd_desktop.probability import held_under

SHOWN, LIKELY = GOOD, 0.65  # the least chance to show a word, and to claim or write it
TAGGED = 0.97  # the chance of a word in a person's own tag. Every guess stays under it
NONE = -1
Flags = NDArray[np.bool_]

_MOST_OF_KIND = {"mood": 8, "genre": 4, "instrument": 4, "texture": 4, "voice": 3, "": 12}
_MOST_INFERRED_OF_KIND = 2
_DEEPEST = 8  # no style has more genres above it
# Correlations between two words' scores in ordinary music.
_TWINS, _ALIKE, _CONTRARY = 0.97, 0.93, -0.5
_RULED_OUT = 0.15  # by its own detector
_MOST_LEARNT = np.float32(0.96)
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
    ARTIST = 4  # the public says it of the artist, and the sound has had its say
    ALBUM = 5  # the same, of the album
    REVIEW = 6  # a review or a note uses the word
    TAG = 7  # a person's own tag
    TAUGHT = 8  # a thumb up
    NAME = 9  # a title, an artist or an album has the word. Only a search counts that


PUBLIC = ("artist", "album")  # the sources of what was looked up


class Word(NamedTuple):
    text: str
    kind: str  # a lexicon kind, or ""
    entry: Entry | None
    by_ear: Evidence | None  # what its profile in the lexicon counts as, if that is used
    learnt: str | None = None  # its name in the library's vocabulary, if that can guess it
    source: str = ""  # the kind of tag, playlist or thumb that the library has it from, if any
    guess: Floats | None = None  # a profile, for a word that the lexicon lacks

    @property
    def name(self) -> str:
        """In the lexicon's own spelling, if the ear knows it."""
        return self.entry.word if self.entry and self.by_ear else self.text

    @property
    def is_own(self) -> bool:
        """Whether the user's tags or thumbs have it."""
        return self.source not in ("", *PUBLIC)

    @property
    def curve(self) -> Curve:
        if self.entry is None:
            guessed = CURVES["guessed"]
            return guessed._replace(ceiling=0) if self.guess is None else guessed
        curve = curve_of(self.entry)
        return curve.doubted() if self.by_ear is Evidence.INFERRED else curve

    @property
    def profile(self) -> Floats:
        if self.entry:
            return chance_profile(self.entry)
        return np.zeros(len(TRAITS), np.float32) if self.guess is None else self.guess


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
    """0 for talk, steady noise, hum and test tones, about which the networks invent things.
    Doubtful without a harmony that moves, since rain and engines pass for ambient. Otherwise 1."""
    attack, tonality, measure = sounds.measure("attack"), sounds.measure("tonality"), sounds.measure
    is_static = measure("harmonic_change") < 0.04
    # Some seconds of noise can fit a key a little by chance, but have no changes of chord.
    is_noise = (
        (tonality < np.where(is_static, 0.3, 0.15)) & (attack < 1.3) & (measure("pulse") < 0.15)
    )
    is_tone = (attack < 0.3) & (measure("dynamics") < 0.5)
    is_shapeless = (tonality < 0.3) & np.isnan(measure("bpm"))
    is_doubtful = is_shapeless | is_static
    is_not = sounds.is_talk() | is_noise | is_tone
    return np.select([is_not, is_doubtful], [0, DOUBTFUL], 1).astype(np.float32)


def is_unplayed(sounds: Sounds) -> Flags:
    """Without a beat, talk or an instrument: all the instruments' chances do not add up to one.
    That is an engine or an ambient drone. A search may list it, but no tag should guess which."""
    played = (e for e in detectors_of() if e.kind == "instrument" and curve_of(e).needs_music)
    columns = [column for entry in played for column in detectors_of()[entry]]
    found = np.isnan(sounds.measure("bpm")) & ~sounds.is_talk()
    found[found] = sounds.detectors[found][:, columns].sum(axis=1, dtype=np.float32) < 1
    return found


def is_music(sounds: Sounds) -> Flags:
    return music_chance(sounds) > 0


def as_learnt(learnt: Floats, by_ear: Floats, entries: Sequence[Entry | None]) -> Floats:
    """Rows by words: a model's chances, kept short of likely where a genre's detector says no.
    A model that has only met jazz and classical calls metal one of the two."""
    is_detected = np.array(
        [bool(e and e.kind == "genre" and curve_of(e).is_heard) for e in entries]
    )
    is_ruled_out = is_detected & (by_ear < _RULED_OUT)
    return np.where(is_ruled_out, held_under(learnt, DOUBTFUL), learnt) * _MOST_LEARNT


def evidence_for(entry: Entry) -> Evidence:
    """Without a detector, "ukulele" only means the kind of music that ukuleles are usually in."""
    return Evidence.HEARD if curve_of(entry).is_heard else Evidence.INFERRED


def has_unheard_rival(traits: Floats, genres: Sequence[Entry | None]) -> Flags:
    """For each row, whether a style that the ear cannot tell fits it as well as its genre does."""
    numbers = [genre.number if genre else NONE for genre in genres]
    own = np.einsum("ij,ij->i", traits, lexicon().profiles[numbers])
    rivals = scores(traits, _unheard_styles()).max(axis=1, initial=-np.inf)
    return (rivals >= own - CURVE_DATA["words"]["as_likely_within"]) & np.not_equal(numbers, NONE)


@cache
def _unheard_styles() -> Floats:
    roots = CURVE_DATA["words"]["unheard_genres"]
    return lexicon().profiles_of([e for e in lexicon().entries if root_of(e).word in roots])


def assumed_grounding(entry: Entry) -> float:
    """How far a word is taken to be audible, where the library has not measured it."""
    if entry in detectors_of():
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
        profiles = [word.profile for word in words]
        self._profiles = np.array(profiles, np.float32).reshape(-1, len(TRAITS))
        self._curves = [word.curve for word in words]
        heard = (w.by_ear or (w.entry and evidence_for(w.entry)) for w in words)
        self._evidence = np.array([each or Evidence.INFERRED for each in heard], np.int8)
        self._is_genre = self.kinds == "genre"
        self._is_own_genre = self._is_genre & np.array([w.is_own for w in words], bool)
        self._depths = np.array(
            [len(lexicon().ancestors(w.entry)) if w.entry else 0 for w in words]
        )
        # Always surer than "female vocals", but the lesser claim.
        self._says_little = np.array([word.name == "vocals" for word in words], np.int8)

    def by_ear(self, sounds: Sounds) -> Chances:
        """From each recording's own figures, rounded as a catalog's are, so that the two agree."""
        traits = ByteTable(quantised(traits_of(sounds), TRAIT_STEP), TRAIT_STEP)
        odds = ByteTable(quantised(detector_odds(sounds), ODDS_STEP), ODDS_STEP)
        return self.by_traits(traits, odds, music_chance(sounds))

    def by_traits(
        self, traits: Table, odds: Table, music: Floats, lessons: Floats | None = None
    ) -> Chances:
        """The same from what follows from the figures, as `chances_by_ear` takes it."""
        values = chances_by_ear(self._curves, scores(traits, self._profiles), odds, music, lessons)
        return Chances(values, np.tile(self._evidence, (len(traits), 1)))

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
        # The user's own genres come first, and then the public's, the most specific of them first.
        columns, evidence = shown.columns, shown.evidence
        turns = np.where(
            self._is_own_genre[columns] & (evidence >= Evidence.LEARNT), 0, _DEEPEST + 2
        )
        is_said = self._is_genre[columns] & np.isin(evidence, (Evidence.ARTIST, Evidence.ALBUM))
        turns = np.where(is_said, np.minimum(turns, 1 + _DEEPEST - self._depths[columns]), turns)
        shown = shown.where(evidence != Evidence.INFERRED)
        turns = np.where(shown.columns == NONE, _DEEPEST + 4, turns + self._says_little[columns])
        order = np.argsort(turns.astype("i1"), kind="stable")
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
        profiles = self._lexicon_profiles
        correlation = profiles @ reference().correlation @ profiles.T
        return correlation * np.equal.outer(self.kinds, self.kinds)

    def correlations_with(self, entry: Entry) -> Floats:
        """In ordinary music, for words of every kind."""
        return self._lexicon_profiles @ (reference().correlation @ lexicon().profile(entry))

    @cached_property
    def _lexicon_profiles(self) -> Floats:
        return np.vstack([lexicon().profiles, np.zeros(len(TRAITS), "f4")])[self._entries]

    @cached_property
    def _groups(self) -> tuple[NDArray[np.intp], NDArray[np.int8]]:
        """Each word's group, and how many a group may show. The library's own words and inferred
        ones are counted apart, so that neither crowds out what was heard."""
        numbers: dict[tuple[str, bool, bool], int] = defaultdict(lambda: len(numbers))
        groups = [
            numbers[w.kind, is_apart, not is_apart and w.by_ear == Evidence.INFERRED]
            for w in self.words
            for is_apart in [bool(w.learnt) or w.source in PUBLIC]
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
