"""From what the ear reports to the chance that a listener would agree with a word.

Each word follows one of a few logistic curves, chosen by its evidence. A standard score alone would
lift rare words over common ones, since more harp than the average record may still be no harp. So a
word with a detector also has a cue: that detector's own output, which knows how rare the word is.
docs/accuracy.md says how the constants were chosen.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from qbd_desktop.hearing.figures import DETECTORS, SPOKEN_WORD, Sounds
from qbd_desktop.meaning.lexicon import Entry, lexicon, root_of
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import COLUMN, TRAIT_OF_DETECTOR, Floats, reference, unit_spread

GOOD = 0.3  # the least chance at which a search lists a track, and a track shows a word
DOUBTFUL = 0.6  # the most for anything that is only inferred
_NO_CUE = -1
_REPEATED = np.float32(0.6)
_BLOCK = 4096


class Curve(NamedTuple):
    """The chance is `ceiling * logistic(slope * standard score + offset + cue)`."""

    ceiling: float
    slope: float
    offset: float
    is_heard: bool = False  # otherwise it is inferred from the music that it usually goes with
    cue: int = _NO_CUE  # a column of `cues_of`
    needs_music: bool = True

    def doubted(self) -> "Curve":
        return self._replace(ceiling=min(self.ceiling, DOUBTFUL), is_heard=False)


def _rising(ceiling: float, slope: float, good_from: float, is_heard: bool = False) -> Curve:
    """The curve that reaches GOOD at the standard score `good_from`."""
    odds = float(np.log(GOOD / (ceiling - GOOD)))
    return Curve(ceiling, slope, odds - slope * good_from, is_heard)


# With a cue. The gains are for the square root of a share of the genres' outputs, or of an output.
_GENRE, _GENRE_GAIN = Curve(0.96, 0.25, -3.98, True), 7.0
_INSTRUMENT, _INSTRUMENT_GAIN = Curve(0.9, 0.3, -3.6, True), 8.5
_VOICE = Curve(0.94, 0.8, -3.3, True)
# QBD's own detectors never trained on real records, which fool some far more than others. So an
# output counts from where it stands out in ordinary music: sooner, the commoner the sound is.
_OWN, _OWN_GAIN = Curve(0.96, 0.5, -1.2, True), 0.8  # the score is its context
_SPREADS_OF_A_RARE_SOUND, _LEAST_BAR, _MOST_BAR = 4.5, 0.2, 0.9
_SPREADS = {
    sound: spreads
    for spreads, sounds in (
        (1.2, "acoustic_guitar electric_guitar bass_guitar acoustic_drums"),
        (1.8, "distorted_guitar clean_guitar steel_string_guitar double_bass four_on_the_floor"),
        (1.8, "drum_machine synth_bass synth_lead synth_pad"),
        (2.5, "saxophone brass trumpet organ nylon_guitar hand_drums shaker electric_piano"),
        (2.5, "swinging speech"),
    )
    for sound in sounds.split()
}
_BAR_OF_TALK = 0.35
_NOT_REACHED = 0.03  # stands in for that output, until its analyser has heard the track
# Without one.
_SUNG = _rising(0.96, 2.2, -0.3, True)
_MEASURED = _rising(0.94, 2.0, 0.6, True)
_USUAL_STYLE = _rising(DOUBTFUL, 1.6, 1.0)
_RARE_STYLE = _rising(0.5, 1.6, 1.5)
GUESSED = _rising(0.4, 1.6, 1.65)
_UNHEARD_SOUND = Curve(0.25, 1.2, -3.0)

# The ear knows these best, and another mood only as far as it resembles one of them.
_CLEAREST_MOODS = ("angry", "happy", "calm")
_RESEMBLANCE = 0.6, 0.9, 0.97, 1.0
_MOOD_SLOPE = 1.0, 1.3, 1.8, 2.6
_MOOD_GOOD_FROM = 1.1, 1.0, 0.85, 0.65
_PLAIN_MOOD, _SUBTLE_MOOD = 0.96, 0.75
_LEAST_FEELING = 0.5  # the share of a mood's variance that energy and pleasantness must explain
_MEASURED_TEXTURES = frozenset(
    {"bright", "bass-heavy", "harsh", "smooth", "sparse", "dense", "spacious", "percussive"}
)
# The first means "one instrument", and the second fires on much that is only plucked or droning.
_MISLEADING = ("solo", "indian")
_MADE_OF = {"pop/rock": ("rock", "pop"), "avant-garde": ("experimental",)}
# They shade into each other, so the weaker supports the stronger instead of competing.
_ALLIES = {"rock": "pop", "pop": "rock"}
_NOT_MUSIC = frozenset(
    {"white noise", "noisy", "hissy", "drone", "silence", "spoken word", "speech", "applause"}
)


class _Cue(NamedTuple):
    kind: str  # "genre", "musicnn" or "own"
    parts: list[list[int]]  # columns of DETECTORS. The parts add up


@cache
def detectors_of() -> dict[Entry, list[int]]:
    """The entries that detectors are named for, with their columns of DETECTORS."""
    found: dict[Entry, list[int]] = {}
    for column, trait in enumerate(TRAIT_OF_DETECTOR):
        if entry := lexicon().by_key.get(key_of(trait)):
            found.setdefault(entry, []).append(column)
    return found


def _is_own(column: int) -> bool:
    return not DETECTORS[column].startswith(("msd:", "mtt:"))


@cache
def _with_styles(genre: Entry) -> list[int]:
    columns = [
        column
        for column, detector in enumerate(DETECTORS)
        if not _is_own(column)
        and (entry := lexicon().find(detector.partition(":")[2]))
        and genre in (entry, *lexicon().ancestors(entry))
    ]
    # The MSD network learnt from a wider range of music. MTT speaks only where it is silent.
    return [column for column in columns if DETECTORS[column].startswith("msd:")] or columns


def _own_kinds_of(entry: Entry) -> list[int]:
    """A distorted guitar is a guitar, which musicnn's detector tends to miss."""
    kinds = (its for other, its in detectors_of().items() if other.word.endswith(f" {entry.word}"))
    return [column for its in kinds for column in its if _is_own(column)]


@cache
def _cues() -> dict[Entry, _Cue]:
    by_word, cues = lexicon().by_word, {}
    for entry, columns in detectors_of().items():
        if own := list(filter(_is_own, columns)):
            cues[entry] = _Cue("own", [own])
        elif entry.word in (*_MISLEADING, "vocals", "instrumental"):
            continue
        elif entry.kind == "genre":
            cues[entry] = _Cue("genre", [_with_styles(entry)])
        elif entry.kind in ("instrument", "voice"):
            cues[entry] = _Cue("musicnn", [columns, _own_kinds_of(entry)])
    for word, parts in _MADE_OF.items():
        cues[by_word[word]] = _Cue("genre", [_with_styles(by_word[part]) for part in parts])
    return cues


@cache
def _families() -> list[list[int]]:
    roots = dict.fromkeys(root_of(e) for e in detectors_of() if e.kind == "genre")
    return list(filter(None, map(_with_styles, roots)))


def cues_of(sounds: Sounds) -> np.ndarray:
    """Rows by cues, in log odds and in column order. The last is 0, for words that have none."""
    cues = np.zeros((len(sounds), len(_cues()) + 1), np.float16, order="F")
    for start in range(0, len(sounds), _BLOCK):
        block = slice(start, start + _BLOCK)
        outputs = sounds.detectors[block].T.astype(np.float32, order="C")
        # Genres compete: a little jazz means more where nothing else is heard.
        total = np.sum([outputs[family].max(axis=0) for family in _families()], axis=0).clip(1e-6)
        for column, (entry, (kind, parts)) in enumerate(_cues().items()):
            if kind == "genre":
                cue = _GENRE_GAIN * np.sqrt((_evidence(entry, parts, outputs) / total).clip(0, 1))
            elif kind == "musicnn":
                cue = _INSTRUMENT_GAIN * np.sqrt(outputs[parts[0]]).mean(axis=0)
                if parts[1]:
                    cue = np.fmax(
                        cue, _own_cue(outputs, parts[1]) + _OWN.offset - _INSTRUMENT.offset
                    )
            else:
                cue = _own_cue(outputs, parts[0])
            cues[block, column] = np.nan_to_num(cue)
    return cues


def _own_cue(outputs: Floats, columns: list[int]) -> Floats:
    found = _odds(np.nan_to_num(outputs[columns], nan=_NOT_REACHED))
    bars = _odds(np.array([[_bar(column)] for column in columns], np.float32))
    return _OWN_GAIN * (found - bars).max(axis=0)


def _bar(column: int) -> float:
    if DETECTORS[column] == SPOKEN_WORD:
        return _BAR_OF_TALK
    trait, usual = TRAIT_OF_DETECTOR[column], reference()
    spreads = _SPREADS.get(trait, _SPREADS_OF_A_RARE_SOUND)
    root = usual.mean[COLUMN[trait]] + spreads * usual.spread[COLUMN[trait]]
    return float(np.clip(root**2, _LEAST_BAR, _MOST_BAR))


def _odds(outputs: Floats) -> Floats:
    return np.log((outputs + 1e-6) / (1.001 - outputs))


def _evidence(genre: Entry, parts: list[list[int]], outputs: Floats) -> Floats:
    """`outputs` is detectors by rows. A style has no more than its family."""
    found = np.sum([outputs[part].max(axis=0) for part in parts], axis=0)
    if len(parts) > 1:
        return found
    family = outputs[_with_styles(root := root_of(genre))].max(axis=0)
    found = np.minimum(found, family)
    if ally := _ALLIES.get(root.word):
        support = outputs[_with_styles(lexicon().by_word[ally])].max(axis=0)
        found *= 1 + np.where(support < family, support / family.clip(1e-6), 0)
    return found


@cache
def curve_of(entry: Entry) -> Curve:
    family = (entry, *lexicon().ancestors(entry))
    needs_music = _NOT_MUSIC.isdisjoint(word for e in family for word in (e.word, *e.synonyms))
    return _shape(entry)._replace(needs_music=needs_music)


def _shape(entry: Entry) -> Curve:
    cues = _cues()
    if cue := cues.get(entry):
        by_kind = {"genre": _GENRE, "instrument": _INSTRUMENT, "voice": _VOICE}
        curve = _OWN if cue.kind == "own" else by_kind[entry.kind]
        return curve._replace(cue=list(cues).index(entry))
    if leader := _own_leader(entry):  # a tenor saxophone needs a saxophone, but is never sure
        return _shape(leader).doubted()
    if entry.kind == "mood":
        return _mood(entry)
    if entry.word == "vocals":
        return _SUNG
    is_detected = entry in detectors_of() and entry.word not in _MISLEADING
    if entry.word in _MEASURED_TEXTURES or (is_detected and entry.kind not in ("era", "use")):
        return _MEASURED
    if entry.kind in ("instrument", "voice") and not entry.starred:
        return _RARE_STYLE if _qualifies_a_detected_sound(entry) else _UNHEARD_SOUND
    return _RARE_STYLE if entry.kind == "genre" else _USUAL_STYLE


def _own_leader(entry: Entry) -> Entry | None:
    """The entry of the calibrated detector that has the most weight in this one's profile."""
    strongest = lexicon().profile(entry).argmax()
    for leader, (kind, parts) in _cues().items():
        if kind == "own" and COLUMN[TRAIT_OF_DETECTOR[parts[0][0]]] == strongest:
            return leader
    return None


def _qualifies_a_detected_sound(entry: Entry) -> bool:
    """As "solo piano" and "soft vocals" do, and "ukulele" does not."""
    parts = map(lexicon().find, key_of(entry.word).split())
    return any(part in detectors_of() and part.kind == entry.kind for part in parts if part)


def _mood(entry: Entry) -> Curve:
    words, correlation = lexicon(), reference().correlation
    with_traits = words.profile(entry) @ correlation
    clearest = words.profiles_of([words.by_word[word] for word in _CLEAREST_MOODS])
    resemblance = float((clearest @ with_traits).max())
    axes = [COLUMN["energy"], COLUMN["pleasant"]]
    feeling = with_traits[axes] @ np.linalg.solve(
        correlation[np.ix_(axes, axes)], with_traits[axes]
    )
    is_plain = entry.starred or entry in detectors_of()
    if entry.is_attitude or (not is_plain and feeling < _LEAST_FEELING):
        return _USUAL_STYLE
    slope = float(np.interp(resemblance, _RESEMBLANCE, _MOOD_SLOPE))
    good_from = float(np.interp(resemblance, _RESEMBLANCE, _MOOD_GOOD_FROM))
    return _rising(_PLAIN_MOOD if is_plain else _SUBTLE_MOOD, slope, good_from, True)


@cache
def chance_profile(entry: Entry) -> Floats:
    """The profile whose score goes into the entry's curve."""
    profile = lexicon().profile(entry).copy()
    profile[COLUMN["loudness"]] = 0  # so that the volume changes no word at all
    profile = unit_spread(profile)
    if (column := curve_of(entry).cue) != _NO_CUE:
        kind, parts = list(_cues().values())[column]
        if kind == "own":  # it counts once, as the cue
            profile[COLUMN[TRAIT_OF_DETECTOR[parts[0][0]]]] = 0
    return profile


def chances_by_ear(
    curves: list[Curve], scores: Floats, cues: np.ndarray, music: Floats, lessons: Floats | None
) -> Floats:
    """Rows by curves, as `scores` and `lessons` are. `music` is each row's `music_chance`.

    A lesson is how far the library's tags and thumbs have moved a score.
    """
    ceiling, slope, offset, _, cue, needs_music = np.array(curves, np.float32).reshape(-1, 6).T
    odds = scores * slope + offset
    used, of_curve = np.unique(cue.astype(np.intp), return_inverse=True)
    odds += cues[:, used].astype(np.float32)[:, of_curve]
    if lessons is not None:
        # A lesson in favour partly repeats what a detector has said already.
        repeated = _REPEATED * (cue != _NO_CUE) * lessons.clip(0)
        odds += (lessons - repeated) * slope.clip(1)
    chances = ceiling / (1 + np.exp(-odds.clip(-30, 30)))
    rows = np.flatnonzero(music < 1)
    chances[rows] = held_under(chances[rows], np.maximum(music[rows, None], 1 - needs_music))
    return chances


def held_under(chances: Floats, most: Floats | float) -> Floats:
    """In the same order, and hardly changed where they are small."""
    return chances * most / (most + chances * (1 - most) + np.float32(1e-12))
