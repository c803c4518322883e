"""How well a query fits each passage of a track, and which stretch fits best."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.matching import Match
from qbd_desktop.features.search.resolve.resolving import resolve
from qbd_desktop.features.search.timelines import Stretch, Timelines, is_audible, parts_by_ear
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query import scoring
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.query.stretches import best_run
from qbd_desktop.meaning.traits import Floats, traits_of

_AS_GOOD = 0.7  # the share of its best moment's fit that a passage keeps up
_BEFORE_A_CHANGE, _OF_AN_ENDING = 10.0, 20.0  # seconds
_ENDINGS = ("fades out", "hard ending", "big ending")
_BLOCK = 500


def fitting_passages(match: Match, rows: Sequence[int]) -> dict[int, Stretch]:
    """For those of the rows that have one: the stretch that fits the query best."""
    if match.alike or match.order:
        found = {row: _where_read(match, row) for row in rows}
        return {row: stretch for row, stretch in found.items() if stretch}
    if not (terms := _audible(match.query)):
        return {row: stretch for row in rows if (stretch := _ending(match, row))}
    passages = {}
    for block in range(0, len(rows), _BLOCK):
        lines = Timelines(match.context, np.array(rows[block : block + _BLOCK]))
        fits = scoring.score(lines.parts(terms), None, None)
        for track, (start, end) in enumerate(pairwise(lines.bounds.tolist())):
            first, last = best_run(fits[start:end], _AS_GOOD)
            passages[int(lines.rows[track])] = lines.stretch(track, start + first, start + last)
    return passages


def _ending(match: Match, row: int) -> Stretch | None:
    """If the query speaks of it."""
    end = round(float(match.context.catalog.durations[row]), 2)
    if end > 0 and any(term.label in _ENDINGS for term in match.query.terms):
        return round(max(end - _OF_AN_ENDING, 0), 2), end
    return None


def _where_read(match: Match, row: int) -> Stretch | None:
    """Of several parts, it leads up to the first change and goes on to the end of the last."""
    if not match.order:
        return match.alike.stretch(row) if match.alike else None
    found = {match.order.stretch(term, row) for term in match.query.terms}
    if not (parts := sorted(filter(None, found | {_ending(match, row)}))):
        return None
    (start, end), last = parts[0], max(end for _, end in parts)
    return round(max(start, end - _BEFORE_A_CHANGE), 2) if len(parts) > 1 else start, last


def sound_words(library: Library, catalog: Catalog, text: str) -> str:
    """A search without its filters and names, which say nothing about a passage."""
    terms = _audible(resolve(parse(text), SearchContext(library, catalog)))
    parts = [(" or " if term.alternative else ", ") + term.wording for term in terms]
    return "".join(parts).removeprefix(", ").removeprefix(" or ")


def fit_over_time(
    library: Library, text: str, detectors: NDArray[np.floating]
) -> tuple[Floats | None, list[str]]:
    """The score of each patch, and notices about the words."""
    query = resolve(parse(text), SearchContext(library, library.catalog()))
    notices = [term.note for term in query.terms if term.note]
    if not (terms := _audible(query)):
        return None, notices
    passages = Sounds.of_passages(detectors.astype(np.float16), None)
    parts = parts_by_ear(terms, passages, traits_of(passages), np.ones(len(passages), np.float32))
    return scoring.score(parts, None, None), notices


def _audible(query: Query) -> list[Term]:
    return list(filter(is_audible, query.terms))
