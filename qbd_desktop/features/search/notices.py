"""The one line that a search has to say, if any."""

from qbd_desktop.features.search.matching import Match
from qbd_desktop.features.search.order import MOST_TRACKS
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog
from qbd_desktop.library.catalog.shapes import has_shape
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS

_MOST_QUOTED = 3


def notice_for(match: Match, passing: int, good: int, listed: int) -> str:
    """The most pressing first. The numbers are of tracks that pass the names and filters, that fit
    well, and that are listed."""
    query, catalog = match.query, match.context.catalog
    if not query.pieces and not match.asks_for_sound:
        return "No word here describes a sound or names a track." if query.text.strip() else ""
    for term in query.terms:
        if term.note:
            return term.note
        if term.kind == "passage" and match.passage_sound is None:
            return f"“{term.label}” was left out. It needs an example in the library that has it."
    if not (query.terms or query.filters or match.asks_for_sound):
        return "No word here describes a sound or names a track." if query.finished else ""
    awaited = lyrics_awaited(match)
    if awaited and not (passing and match.asks_for_sound):
        return f"No lyrics yet for {count(awaited, 'track')}."
    if unshaped := _shapes_awaited(match):
        return f"No start, level or ending yet for {count(unshaped, 'track')}."
    provisional = int(catalog.provisional.sum())
    if provisional and _filters_by(match, "heard"):
        return f"No tempo or key yet for {count(provisional, 'track')}."
    if not passing:
        return "No track passes these names and filters." if len(catalog) else ""
    is_unfound = not good if match.has_names else not listed
    # Beside negations alone, the words that cannot be heard decide what is listed.
    is_by_text = not match.has_examples and all(term.negated for term in match.words)
    if is_unfound and is_by_text and (words := _quoted_texts(match)):
        return f"QBD cannot hear {words}, and no title or note speaks of it."
    if (match.order or match.alike) and passing > MOST_TRACKS and good > MOST_TRACKS / 2:
        return f"Many tracks fit, and a search by parts lists at most {MOST_TRACKS}."
    if listed and not good and catalog.heard.any():
        return "Nothing in this library fits well. These come closest."
    if match.asks_for_sound and (waiting := _number_waiting(catalog)):
        return f"{count(waiting, 'track')} not heard yet: only names and tags count there."
    if match.asks_for_sound and provisional:
        return f"{count(provisional, 'track')} had only a first listen, so results may change."
    if not listed and len(catalog):
        return "Nothing in this library fits."
    if query.journey and len(query.journey.stops) > 1:
        return "These tracks suit the start."
    return f"No lyrics yet for {count(awaited, 'track')}." if awaited else ""


def lyrics_awaited(match: Match) -> int:
    """How many tracks lack the lyrics that the query goes by."""
    query = match.query
    fields = {each.field for each in query.filters}
    asks = query.sung_in or fields & {"lyrics", "language"} or any(t.sung for t in query.terms)
    return int(match.context.lyrics.awaited.sum()) if asks else 0


def _shapes_awaited(match: Match) -> int:
    """As in an upgraded library, until its next scan has ended."""
    catalog = match.context.catalog
    asks = _filters_by(match, "shape") or any(term.kind == "shape" for term in match.query.terms)
    return int((catalog.heard & ~has_shape(catalog)).sum()) if asks else 0


def _filters_by(match: Match, source: str) -> bool:
    fields = (TRACK_FIELDS.get(each.field) for each in match.query.filters)
    return any(field and field.source.startswith(source) for field in fields)


def _quoted_texts(match: Match) -> str:
    words = [f"“{term.label}”" for term in match.query.terms if term.kind == "text"]
    return " or ".join(words[:_MOST_QUOTED])


@memo(CATALOG)
def _number_waiting(catalog: Catalog) -> int:
    return int(catalog.tracks.where("state", "waiting".__eq__).sum())
