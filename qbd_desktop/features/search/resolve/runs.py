"""What the steps of resolving ask about a run of pieces."""

from qbd_desktop.meaning.everyday import is_everyday
from qbd_desktop.meaning.query.objects import Name, Piece, Role, Term
from qbd_desktop.meaning.query.query import Query, Run

_MOST_WORDS_OF_A_REQUEST = 5


def name_term(name: Name) -> Term:
    return Term(name.phrase, "name", name=name)


def line_term(line: str) -> Term:
    return Term(f"lyrics: {line}", "lyrics", sung=line)


def telling(run: Run) -> list[Piece]:
    return [piece for piece in run if piece.term]


def is_brief(query: Query) -> bool:
    """Whether it is long enough that its words are hardly meant as names."""
    return len(telling(query.pieces)) > _MOST_WORDS_OF_A_REQUEST


def has_rare_word(query: Query, run: Run) -> bool:
    """One that is neither known nor everyday English."""
    keys = (key for piece in run if piece.is_other for key in query.key([piece]).split())
    return any(not is_everyday(key) and not key.isdigit() for key in keys)


def capitalised(query: Query, run: Run) -> bool:
    return all(query.typed([piece])[0].isupper() for piece in telling(run))


def is_announced(query: Query, run: Run) -> bool:
    before = query.before(run[0])
    return before is not None and before.role is Role.BY


def is_negated(query: Query, run: Run) -> bool:
    before = query.before(run[0])
    return query.has_minus(run[0]) or (before is not None and before.role is Role.NOT)


def free_runs(query: Query) -> list[list[Piece]]:
    """The stretches that may still be names or lines. A minus starts a new one."""
    runs: list[list[Piece]] = [[]]
    for piece in query.pieces:
        if piece.is_settled or query.has_minus(piece):
            runs.append([])
        if not piece.is_settled:
            runs[-1].append(piece)
    return list(filter(None, runs))


def trimmed(run: Run, small: bool = True, filters: bool = False) -> Run:
    """Without the small words at its ends, or the filters there, or both."""
    kept = [n for n, p in enumerate(run) if not ((small and p.role) or (filters and p.filters))]
    return run[kept[0] : kept[-1] + 1] if kept else []
