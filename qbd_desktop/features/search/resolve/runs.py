"""The runs of pieces that the steps of resolving look at."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from qbd_desktop.features.search.context import SearchContext
from qbd_desktop.meaning.query.objects import Name, Piece
from qbd_desktop.meaning.query.query import Query, Run

LONGEST_NAME = 12  # pieces
_Test = Callable[[Piece], object]


def telling(run: Run) -> list[Piece]:
    return [piece for piece in run if piece.term]


def runs_of(query: Query, belongs: _Test, starts: _Test = lambda _: False) -> list[list[Piece]]:
    """The stretches of pieces that belong. A minus starts a new one too."""
    runs: list[list[Piece]] = [[]]
    for piece in query.pieces:
        if not (is_in := belongs(piece)) or starts(piece) or query.has_minus(piece):
            runs.append([])
        if is_in:
            runs[-1].append(piece)
    return list(filter(None, runs))


def free_runs(query: Query) -> list[list[Piece]]:
    """The stretches that may still be names or lines."""
    return runs_of(query, lambda piece: not piece.is_settled)


def extended(
    query: Query, context: SearchContext, piece: Piece, name: Name, may_follow: _Test
) -> tuple[Run, Name]:
    """A name that ends with the piece, and the pieces after it while the library has them so."""
    run = [piece]
    for more in takewhile(may_follow, query.after(piece)):
        longer = replace(name, phrase=name.phrase + query.gap(more) + query.typed([more]))
        if more.is_settled or not context.has(longer):
            break
        name, run = longer, [*run, more]
    return run, name


def trimmed(run: Run, small: bool = True, filters: bool = False) -> Run:
    """Without the small words at its ends, or the filters there, or both."""
    kept = [n for n, p in enumerate(run) if not ((small and p.role) or (filters and p.filters))]
    return run[kept[0] : kept[-1] + 1] if kept else []
