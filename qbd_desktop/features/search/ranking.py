"""Searching a library by words, by example, or by both: parse, resolve, score and explain."""

from collections.abc import Sequence

import numpy as np

from qbd_desktop.features.search.completion import complete
from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.features.search.filtering import folders_of, passing_all
from qbd_desktop.features.search.matching import Match
from qbd_desktop.features.search.notices import lyrics_awaited, notice_for
from qbd_desktop.features.search.ordering import asked_sort, sorted_rows
from qbd_desktop.features.search.resolve.resolving import resolve
from qbd_desktop.features.search.results import Results
from qbd_desktop.features.texts.evidence import warm_up as warm_up_texts
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import Catalog, Mask, Rows
from qbd_desktop.library.catalog.copies import copies_of, without_duplicates
from qbd_desktop.library.catalog.sampling import best_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.query.scoring import WEAK, least_good
from qbd_desktop.meaning.traits import Floats

_CLOSEST = 20
_NO_EXAMPLE = "The example is not in the library, or has not been heard yet."
_READS_STORED_TAGS = "qzxj explicit, year:1900 bpm:1 key:C rating:1 format:flac, unplayed"
_READS_LYRICS = "songs about qzxj, in french"
_TOUCHES_EVERYTHING = "soothed slow dark warm jazz, with a pinao"


def search(
    library: Library,
    catalog: Catalog,
    text: str,
    like: Sequence[int] = (),
    everything: bool = False,
    allowed: Mask | None = None,
    finished: bool = True,
    like_sounds: Sequence[Sounds] = (),
    weaker: bool = False,
    avoided: Mask | None = None,
) -> Results:
    """`like` holds recording ids, and `like_sounds` examples from outside the library.

    The list ends with the good matches, unless `weaker` ones are wanted. `everything` keeps all the
    rest too, with duplicates and the examples themselves. Unless `finished`, the last word may be
    only the beginning of one. The `avoided` are left out, unless the text mostly finds them.
    """
    context = SearchContext(library, catalog)
    query = resolve(parse(text, finished or everything), context)
    examples = np.flatnonzero(np.isin(catalog.recording_ids, like) & catalog.heard)
    match = Match(query, context, examples, like_sounds)
    passes = passing_all(query, context) & match.named
    if avoided is None or _asks_for(match, passes, avoided):
        avoided = catalog.mask_of()
    passes &= ~avoided
    if allowed is not None:
        passes, avoided = passes & allowed, avoided & allowed
    if (scores := match.scores(passes)) is None:
        results = _unranked(match, passes, bool(like), everything)
    elif everything:
        rows = _best_first(match, np.flatnonzero(passes), scores)
        good = int((scores[rows] >= least_good(scores[rows], match.is_brief)).sum())
        results = Results(match, rows, scores[rows], notice_for(match, len(rows), good, len(rows)))
        results.ranked = True
    else:
        results = _ranked(match, passes, scores, weaker)
    if like and not len(examples):
        results.notice = _NO_EXAMPLE
    results.avoided = int(avoided.sum())
    results.needs_lyrics = lyrics_awaited(match) > 0
    return results


def _asks_for(match: Match, passes: Mask, tracks: Mask) -> bool:
    if not (tracks.any() and match.query.pieces and (found := match.found_by_words(passes)).any()):
        return False
    return bool(tracks[found].mean() >= (1 + tracks.mean()) / 2)


def _unranked(match: Match, passes: Mask, has_example: bool, everything: bool) -> Results:
    """Names and filters alone. Only a name folds copies: a filter is for seeing every file."""
    query, context = match.query, match.context
    kinds = {term.kind for term in query.terms if term.kind != "text" or term.negated}
    is_understood = bool(query.filters or kinds - {"unknown"})
    asks = query.terms or has_example or (query.finished and query.text.strip())
    passing = int(passes.sum())
    if asks and not (is_understood or everything):
        passes = np.zeros_like(passes)
    rows, folded = in_order(context.catalog, np.flatnonzero(passes)), None
    if "name" in kinds and not everything:
        rows, folded = without_duplicates(context.library.store, context.catalog, rows)
    scores = np.full(len(rows), 0 if query.terms and not is_understood else 1, np.float32)
    notice = notice_for(match, passing, len(rows), len(rows))
    results = Results(match, rows, scores, notice, folded=folded)
    if sort := asked_sort(query):
        results.rows, _ = sorted_rows(results, sort, {})
    return results


def _ranked(match: Match, passes: Mask, scores: Floats, weaker: bool) -> Results:
    store, catalog = match.context.library.store, match.context.catalog
    copies = copies_of(store, catalog)
    passes = passes & ~(copies.of(match.example_rows) | match.by_the_examples_artists())
    passing = int(passes.sum())
    passes &= ~match.refused
    scores = copies.shared(scores, passes)
    good = passes & (scores >= least_good(scores[passes], match.is_brief))
    weak = passes & (scores >= WEAK)
    listed = good.copy()
    if not good.any():
        near = passes if match.asks_for_sound or match.has_names else weak
        listed[best_of(np.flatnonzero(near & (scores > 0)), scores, _CLOSEST)] = True
    if weaker:
        listed |= weak
    rows = _best_first(match, np.flatnonzero(listed), scores)
    rows, folded = without_duplicates(store, catalog, rows)
    more = len(without_duplicates(store, catalog, np.flatnonzero(weak | listed))[0]) - len(rows)
    notice = notice_for(match, passing, int(good.sum()), len(rows))
    are_closest = bool(passing) and not (weaker or good.any())
    return Results(match, rows, scores[rows], notice, True, folded, more, are_closest)


def warm_up(library: Library, catalog: Catalog) -> None:
    """Does everything that a first search would otherwise wait for."""
    context = SearchContext(library, catalog)
    context.vocabulary.warm_up()
    context.guesser.warm_up()
    warm_up_texts(library, catalog, context.guesser.encoder)
    folders_of(library.store, catalog)
    complete(library, catalog, "th")
    search(library, catalog, _READS_STORED_TAGS)
    if context.lyrics.has_words.any():
        search(library, catalog, _READS_LYRICS)
    heard = catalog.recording_ids[catalog.heard][:1].tolist()
    search(library, catalog, _TOUCHES_EVERYTHING, heard)


def _best_first(match: Match, rows: Rows, scores: Floats) -> Rows:
    """Among equals, tracks that can be played come first, and then the catalog's order holds.
    Names that fit equally come album after album."""
    catalog = match.context.catalog
    if not any(term.entry for term in match.words) and not len(match.example_rows):
        return in_order(catalog, rows, scores, descending=True)
    # Positive floats order as their bits do, and sorting one number is much the quickest.
    bits = scores[rows].view(np.int32).astype(np.int64)
    order = (-bits << 1 | catalog.offline[rows]) << 32 | rows
    order.sort()
    return order & 0xFFFFFFFF
