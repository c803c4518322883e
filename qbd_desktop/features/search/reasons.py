"""Why a track matched a word, in plain words."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.lyrics.lines import line_like
from qbd_desktop.features.lyrics.subjects import line_about
from qbd_desktop.features.search.matching import Match
from qbd_desktop.features.search.timelines import ear_word
from qbd_desktop.formatting import clock
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import fold
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.library.store.lyrics import lyrics_of
from qbd_desktop.library.track import Track
from qbd_desktop.meaning.chances import Evidence
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.detector_odds import detectors_of
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.tags.lyrics import Line

_SAID = {
    Evidence.INFERRED: "inferred from the style",
    Evidence.HEARD: "heard",
    Evidence.LEARNT: "learnt from your library",
    Evidence.ARTIST: "said of the artist",
    Evidence.ALBUM: "said of the album",
    Evidence.REVIEW: "in a review",
    Evidence.TAG: "your tag",
    Evidence.TAUGHT: "your thumb",
    Evidence.DENIED: "your thumb",
}
_BY_SOUND = (Evidence.INFERRED, Evidence.HEARD, Evidence.LEARNT)
_EVEN = 0.5
_FAINT = 0.01
_LONGEST_LINE, _LONGEST_MENTION = 200, 60
_PLACES = {"title": "in the title", "artist": "in the artist", "album": "in the album"}
_PLACES |= {"file": "in the file's name"}


class Reason(NamedTuple):
    term: Term
    ground: Evidence
    chance: float
    track: Track
    seconds: float | None = None  # where it is heard best
    line: str = ""  # of the lyrics, where they matched

    @property
    def word(self) -> str:
        term = self.term
        if term.kind == "name" or not term.typed:
            return term.wording
        return term.wording if term.is_corrected else term.typed.removeprefix("or ")

    @property
    def text(self) -> str:
        if self.ground is Evidence.NAME:
            return self.term.note if self.term.kind == "mention" else self._place()
        if self.line:
            at = "" if self.seconds is None else f" at {clock(self.seconds)}"
            return f"“{self.line[:_LONGEST_LINE]}”{at}"
        if self._is_sung:
            return "in the lyrics" if self.term.kind == "lyrics" else "guessed from the lyrics"
        if self.seconds is not None:
            return f"{'perhaps heard' if self.chance < _EVEN else 'heard'} at {clock(self.seconds)}"
        if self.ground is Evidence.HEARD and self.term.is_down and self.detectors:
            return "none heard"
        return _SAID[self.ground]

    @property
    def is_backed(self) -> bool:
        return self.ground is not Evidence.INFERRED

    @property
    def _is_sung(self) -> bool:
        return self.term.kind in ("lyrics", "subject")

    @property
    def has_moment(self) -> bool:
        """An instrument or a voice comes and goes, whereas a mood or a genre is the whole."""
        if self._is_sung:
            return self.ground is not Evidence.NAME
        is_heard = self.ground is Evidence.HEARD and not (self.term.is_down or self.term.when)
        return is_heard and bool(self.detectors)

    def __str__(self) -> str:
        return self.text if self.term.kind == "lyrics" else f"{self.word} ({self.text})"

    @property
    def detectors(self) -> list[int]:
        entry = self.term.entry
        if entry is None or entry.kind not in ("instrument", "voice") or entry.opposite == "vocals":
            return []
        return detectors_of().get(entry, [])

    def _place(self) -> str:
        name = self.term.name
        if name is None or self.term.negated:
            return "not in the names"
        key = key_of(fold(name.phrase))
        wanted = f" {key}" if key and name.phrase.isascii() else fold(name.phrase)
        for column, place in _PLACES.items():
            is_file = column == "file"
            text = fold(Path(self.track.path).name if is_file else getattr(self.track, column))
            if column in name.columns and wanted in f" {key_of(text)} {text}":
                return place
        return "in the tags"


def reasons_for(match: Match, row: int) -> list[Reason]:
    """The words that one track fits: its parts in their order, and then the best first."""
    context, found = match.context, []
    track = context.catalog.tracks[row]
    for term in match.query.terms:
        is_named = bool(term.name and row in context.rows(term.name)) and not term.negated
        chance = float(match.parts[term].chances[row]) if term in match.parts else float(is_named)
        ground = Evidence.NAME if is_named else Evidence.INFERRED
        if term in match.words:
            _, values, evidence = match.words[term]
            is_heard = evidence[row] > Evidence.INFERRED and values[row] >= GOOD
            ground = Evidence(evidence[row]) if is_heard or not is_named else ground
            chance = max(chance, GOOD) if is_named else chance
        elif term.kind in ("lyrics", "subject") and not is_named:
            ground = Evidence.HEARD if chance >= GOOD else ground
        if match.order and (stretch := match.order.stretch(term, row)):
            is_heard = term.kind == "shape" or ear_word(term).by_ear is Evidence.HEARD
            ground, at = (Evidence.HEARD, stretch[0]) if is_heard else (Evidence.INFERRED, None)
            if chance >= GOOD:
                found.append(Reason(term, ground, chance, track, at))
            continue
        # A weak line is shown too, to be judged by eye.
        least = _FAINT if term.kind == "lyrics" else GOOD
        if chance >= least and not (term.sung and term.negated):
            found.append(Reason(term, ground, chance, track))
    for term, chances in match.firsts.items():
        ground = Evidence.NAME if term.name else Evidence.HEARD
        if chances[row] > 0:
            found = [each for each in found if each.ground is not Evidence.NAME]
            found.append(Reason(term, ground, 1.0, track))
    is_said = any(each.ground is Evidence.NAME and each.term.kind != "name" for each in found)
    if match.texts and match.texts.strength[row] >= GOOD and not (is_said or match.firsts):
        field, text = match.texts.source(row)
        said = Term(f"“{text[:_LONGEST_MENTION]}”", "mention", note=f"in the {field}")
        found.append(Reason(said, Evidence.NAME, float(match.texts.strength[row]), track))
    found.sort(key=lambda each: (each.term.kind != "lyrics", -each.chance))
    return sorted(found, key=lambda each: each.term.when.step if each.term.when else np.inf)


def matched_words(query: Query, reasons: list[Reason], with_chances: bool = True) -> str:
    """A track's reasons in brief. All results pass the negations and have the names, and the chips
    say which words are guesses, so a sound is given only its chance, or else a "?" if in doubt."""
    asks_for_sound = any(term.is_sound for term in query.terms)
    said, sounds = [], []
    for reason in reasons:
        term = reason.term
        is_required = term.kind == "name" and not term.preferred and term in query.terms
        if (term.negated and not term.when) or (is_required and asks_for_sound):
            continue
        if not (term.is_sound and reason.ground in _BY_SOUND):
            said.append(str(reason))
        elif not term.is_purpose or all(each.is_purpose or each.negated for each in query.terms):
            at = "" if reason.seconds is None else f" at {clock(reason.seconds)}"
            if term.when:  # where the parts lie says more than their chances
                sounds.append(reason.word + at if reason.seconds else reason.word)
            elif with_chances:
                sounds.append(f"{reason.word} {reason.chance:.0%}{at}")
            else:
                sounds.append(f"{reason.word}{'?' if reason.chance < _EVEN else ''}{at}")
    return ", ".join([*said, *sounds])


def _line_for(library: Library, track_id: int, term: Term) -> Line | None:
    with library.store.reading() as db:
        lyrics = lyrics_of(db, track_id)
    find = line_like if term.kind == "lyrics" else line_about
    return find(lyrics, term.sung) if lyrics else None


def with_moments(
    library: Library, catalog: Catalog, row: int, reasons: list[Reason]
) -> list[Reason]:
    """It reads the store, if any of them has a moment."""
    if not any(reason.has_moment for reason in reasons):
        return reasons
    with library.store.reading() as db:
        starts, outputs, _ = excerpts_of(db, [int(catalog.recording_ids[row])])

    def timed(reason: Reason) -> Reason:
        if reason.has_moment and reason.term.sung:
            line = _line_for(library, reason.track.id, reason.term)
            return reason._replace(line=line.text, seconds=line.start) if line else reason
        if not (reason.has_moment and len(starts)):
            return reason
        heard = np.nansum(outputs[:, reason.detectors], axis=1)
        return reason._replace(seconds=float(starts[heard.argmax()]))

    return list(map(timed, reasons))
