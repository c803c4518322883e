"""A brief read as one text, which knows what usually goes with its words."""

from qbd_desktop.meaning.query.objects import Role
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.traits import Floats, scores, unit_spread
from qbd_desktop.meaning.vectors import Table

_FEWEST_SOUNDS = 3
_USUAL_HUBNESS, _WEIGHT_OF_HUBNESS = 0.23, 2.0


def affirmed_text(query: Query) -> str:
    """What the text encoder is given, or nothing for a few words. It knows only English, and puts
    opposites close together, so it never sees a negation."""
    terms = [t for t in query.terms if not (t.is_down or t.is_purpose)]
    if sum(term.is_sound for term in terms) < _FEWEST_SOUNDS:
        return ""
    if query.language:
        return ", ".join(term.label for term in terms if term.is_sound)
    kept = [t for t in terms if t.is_sound or t.kind == "text"]
    spans = [span for term in kept for span in term.spans]
    spans += [p.span for p in query.pieces if p.role in (Role.FILLER, Role.AND, Role.BUT)]
    return " ".join(query.text[start:end] for start, end in sorted(spans))


def fit(traits: Table, salience: Floats, profile: Floats | None) -> Floats:
    """About 0 for an ordinary record. Both columns of `salience` count against a track, or the
    same few would answer every brief."""
    extremeness, hubness = salience.T
    found = _WEIGHT_OF_HUBNESS * (_USUAL_HUBNESS - hubness)
    return found if profile is None else found + scores(traits, unit_spread(profile)) / extremeness
