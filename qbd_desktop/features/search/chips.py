"""What a search understood, as a chip for each part."""

from typing import NamedTuple

from qbd_desktop.features.search.matching import Match
from qbd_desktop.features.search.order import placed_terms
from qbd_desktop.meaning.chances import Evidence
from qbd_desktop.meaning.query.objects import Span, Term
from qbd_desktop.meaning.spelling import key_of

_MEANINGS = {
    "name": "Matches titles, artists and albums.",
    "lyrics": "Matches lyrics, even if some words differ.",
    "subject": "Guessed from lyrics and titles.",
    "learnt": "One of your library's own words.",
    "text": "Not a sound that QBD knows, so it is looked for in titles and notes.",
    "shape": "Judged from the track's level over time, and its markers.",
    "passage": "Finds passages that sound like this stretch of the example.",
    "similar sound": "Other artists who sound so.",
}
_INFERRED = "QBD cannot hear this, and finds the music that it usually goes with."
_DOUBTFUL_KINDS = ("guessed", "text", "unknown", "subject")


class Chip(NamedTuple):
    label: str  # as it was typed
    kind: str  # "filter", or a term's kind
    spans: tuple[Span, ...]  # the characters to delete when the chip is removed
    read_as: str
    note: str = ""  # what more there is to say of it
    is_doubtful: bool = False  # inferred, guessed, corrected or left out
    is_inferred: bool = False
    is_reworded: bool = False  # it was read as another word
    teachable: str = ""  # its word, if QBD can only infer it


def chips_of(match: Match) -> list[Chip]:
    """In the order typed, but with the parts of a track in their own order."""
    placed = {term: _placed_chip(match, term) for term in placed_terms(match.query)}
    chips = [placed.get(term) or _chip(match, term) for term in match.query.terms]
    for each in match.query.filters:
        note = "It goes by tags and titles, not by listening." if each.field == "explicit" else ""
        chips.append(Chip(each.wording, "filter", (each.span,), each.wording, note or "A filter."))
    chips.sort(key=lambda chip: chip.spans)
    in_order = iter(placed.values())
    return [next(in_order) if chip in placed.values() else chip for chip in chips]


def _placed_chip(match: Match, term: Term) -> Chip:
    assert term.when
    chip, when = _chip(match, term), term.when
    return chip._replace(
        label=f"{chip.label} {when.wording}",
        spans=tuple(sorted([*chip.spans, *when.spans])),
        read_as=f"{chip.read_as} {when.wording}",
    )


def _chip(match: Match, term: Term) -> Chip:
    word = match.words[term].word if term in match.words else None
    is_inferred = bool(word and not word.learnt and (word.by_ear is Evidence.INFERRED or term.near))
    notes = [term.note or _MEANINGS.get(term.kind, "")]
    # A plural is not another word.
    is_reworded = term.is_sound and (
        term.is_corrected or key_of(term.label) not in key_of(term.word)
    )
    if is_reworded:
        notes.insert(0, f"Read as “{term.wording}”.")
    if term.near:
        notes.append(f"A guess, from words like {term.near}.")
    elif is_inferred:
        notes.append(_INFERRED)
    if term.preferred:
        notes = ["This artist's tracks come first. Put it in quotes to get only those."]
    if term.is_purpose:
        notes.append("What the music is for only nudges the order.")
    return Chip(
        term.typed,
        term.kind,
        term.spans,
        term.wording,
        " ".join(filter(None, notes)),
        is_inferred or term.is_corrected or term.kind in _DOUBTFUL_KINDS,
        is_inferred,
        is_reworded,
        term.label if is_inferred and not (term.is_down or term.is_purpose) else "",
    )
