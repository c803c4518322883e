"""Searching a library by words, by example, or by both."""

from collections.abc import Sequence

import numpy as np

from qbd_desktop.features.search.completion import warm_up_completion
from qbd_desktop.features.search.examples import named_examples
from qbd_desktop.features.search.filtering import Mask, folders_of, passing_all
from qbd_desktop.features.search.matching import Matcher
from qbd_desktop.features.search.query_context import LibraryContext, guesser_for
from qbd_desktop.features.search.results import Results
from qbd_desktop.formatting import count
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Rows
from qbd_desktop.library.catalog.copies import copies_of, without_duplicates
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.curves import GOOD
from qbd_desktop.meaning.query.objects import Term
from qbd_desktop.meaning.query.parsing import parse
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.memo import memo

WEAK = 0.05  # where even the weaker matches end
_CLOSEST_OF_THE_WEAK = 20
_READS_STORED_TAGS = "qzxj explicit, year:1900 bpm:1 key:C rating:1 format:flac"
_READS_LYRICS = "songs about qzxj, in french"
_TOUCHES_EVERYTHING = "soothed slow dark warm soft jazz, with a pinao"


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
) -> Results:
    """`like` holds recording ids, and `like_sounds` examples from outside the library.

    The list ends with the good matches, unless `weaker` ones are wanted. `everything` keeps all the
    rest too, with duplicates and the examples themselves. Unless `finished`, the last word may be
    only the beginning of one.
    """
    around = LibraryContext(library, catalog)
    query = parse(text, around, guesser_for(library), finished or everything)
    named_rows, passes = named_examples(query, around, everything)
    passes &= passing_all(query, around)
    if allowed is not None:
        passes &= allowed
    if query.needs_lyrics and (awaited := int(around.songbook.awaited.sum())):
        query.notices.append(f"No lyrics yet for {count(awaited, 'track')}.")
    else:
        query.needs_lyrics = False
    example_rows = np.flatnonzero(np.isin(catalog.recording_ids, like) & catalog.heard)
    if like and not len(example_rows):
        query.notices.append("The example is not in the library, or has not been heard yet.")
    example_rows = np.union1d(example_rows, named_rows)
    matcher = Matcher(around, query, example_rows, like_sounds)
    passes &= matcher.named()
    fit = matcher.fit()

    if fit is None:
        is_understood = query.filters or any(
            term.name or term.kind == "similar sound" for term in query.terms
        )
        asks = query.terms or like or (finished and text.strip())
        if asks and not is_understood and not everything:
            passes[:] = False
        rows = in_order(catalog, np.flatnonzero(passes))
        if is_understood and not len(rows):
            query.notices.append("No track passes these names and filters.")
        scores = np.full(len(rows), 0 if query.terms and not is_understood else 1, np.float32)
        return Results(catalog, query, rows, scores, matcher.reasons)

    if not everything:
        copies = copies_of(library.store, catalog)
        passes &= ~copies.of(example_rows)
        fit = copies.shared(fit, passes)
    good, weak = passes & (fit >= GOOD), passes & (fit >= WEAK)
    query.notices.extend(_inferred_notice(matcher.inferred()))
    _add_notices(query.notices, catalog, passes, good, matcher.asks_for_sound)
    are_closest = bool(passes.any()) and not (everything or weaker or good.any())
    listed = np.flatnonzero(good) if good.any() else _closest(passes, fit)
    weak[listed] = True
    if everything:
        rows, folded = _best_first(np.flatnonzero(passes), fit, catalog), None
    else:
        listed = np.flatnonzero(weak) if weaker else listed
        rows, folded = without_duplicates(library.store, catalog, _best_first(listed, fit, catalog))
    if not matcher.asks_for_sound:
        rows = in_order(catalog, rows, fit, descending=True)
    left_out = 0 if everything or weaker else int((weak & ~good).sum())
    return Results(
        catalog,
        query,
        rows,
        fit[rows],
        matcher.reasons,
        True,
        folded,
        matcher.inferred(),
        left_out,
        are_closest,
    )


def warm_up(library: Library, catalog: Catalog) -> None:
    """Does everything that a first search would otherwise wait for."""
    around = LibraryContext(library, catalog)
    around.vocabulary.warm_up()
    guesser_for(library).warm_up()
    folders_of(library.store, catalog)
    warm_up_completion(library, catalog)
    search(library, catalog, _READS_STORED_TAGS)
    if around.songbook.has_words.any():
        search(library, catalog, _READS_LYRICS)
    heard = catalog.recording_ids[catalog.heard][:1].tolist()
    search(library, catalog, _TOUCHES_EVERYTHING, heard)


def _add_notices(
    notices: list[str], catalog: Catalog, passes: Mask, good: Mask, asks_for_sound: bool
) -> None:
    if not passes.any():
        if len(catalog):
            notices.append("No track passes these names and filters.")
        return
    if asks_for_sound and (number := _number_waiting(catalog)):
        notices.append(f"{count(number, 'track')} not heard yet: only names and tags count there.")
    if (passes & catalog.heard).any() and not good.any():
        notices.append("Nothing in this library fits well. These come closest.")


@memo(CATALOG)
def _number_waiting(catalog: Catalog) -> int:
    return int(catalog.tracks.where("state", "waiting".__eq__).sum())


def _inferred_notice(terms: list[Term]) -> list[str]:
    """A guessed word has a notice of its own."""
    words = [f"“{term.label}”" for term in terms if term.entry and not term.is_down]
    them = "it" if len(words) == 1 else "them"
    notice = f"QBD cannot hear {', '.join(words)}, and only infers {them} from the style."
    return [notice] if words else []


def _closest(passes: Mask, fit: Floats) -> Rows:
    rows = np.flatnonzero(passes & (fit > 0))
    if len(rows) > _CLOSEST_OF_THE_WEAK:
        rows = rows[np.argpartition(-fit[rows], _CLOSEST_OF_THE_WEAK)[:_CLOSEST_OF_THE_WEAK]]
    return rows


def _best_first(rows: Rows, fit: Floats, catalog: Catalog) -> Rows:
    """Among equals, tracks that can be played come first, and then the catalog's order holds."""
    # Positive floats order as their bits do, and sorting one number is much the quickest.
    order = (-fit[rows].view(np.int32).astype(np.int64) << 1 | catalog.offline[rows]) << 32 | rows
    order.sort()
    return order & 0xFFFFFFFF
