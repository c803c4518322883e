"""What a search answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.passages import fit_of_passages
from qbd_desktop.features.search.reasons import Reason, with_moments
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.figures import load_excerpts
from qbd_desktop.meaning.query.objects import Query, Span, Term
from qbd_desktop.meaning.traits import Floats, traits_of_patches

_LEAD_IN = 0.5  # seconds before a line


class Chip(NamedTuple):
    label: str
    kind: str  # a lexicon kind, "name", "filter", "learnt", "guessed" or "unknown"
    spans: tuple[Span, ...]  # the characters to delete when the chip is removed
    negated: bool = False
    teachable: str = ""  # its word, if QBD can only infer it

    @property
    def text(self) -> str:
        return f"{self.label}: not heard, only inferred" if self.teachable else self.label


@dataclass(eq=False)
class Results:
    catalog: Catalog
    query: Query
    rows: Rows  # best first
    scores: Floats  # chances, one for each of `rows`
    reasons: Callable[[int], list[Reason]]  # the words that a row fits, best first
    ranked: bool = False  # False when the order means nothing
    folded: NDArray[np.int32] | None = None
    inferred: list[Term] = field(default_factory=list)
    weaker: int = 0  # how many weak matches asking for them would give
    are_closest: bool = False  # nothing is good, and `rows` are there only to be looked at

    @property
    def good_rows(self) -> Rows:
        """What exports, playlists and tagging may act on."""
        return self.rows[:0] if self.are_closest else self.rows

    def matched(self, row: int) -> list[str]:
        """The words that a row fits on better ground than its style."""
        return [each.word for each in self.reasons(row) if each.is_backed]

    def timed_reasons(self, library: Library, row: int) -> list[Reason]:
        return with_moments(library, self.catalog, row, self.reasons(row))

    @property
    def notices(self) -> list[str]:
        return self.query.notices

    @property
    def chips(self) -> list[Chip]:
        """What was understood, in the order in which it was typed."""
        chips = [Chip(f.wording, "filter", (f.span,), f.negated) for f in self.query.filters]
        for term in self.query.terms:
            label = "or " * term.alternative + term.wording
            teachable = term.label if term in self.inferred and not term.is_down else ""
            chips.append(Chip(label, term.kind, (*term.spans,), term.negated, teachable))
        return sorted(chips, key=lambda chip: chip.spans)

    def copies(self, row: int) -> int:
        """How many other tracks of the same recording this one stands for."""
        return 0 if self.folded is None else int(self.folded[row])

    def best_passage(self, library: Library, row: int) -> float:
        """Seconds into the track at which it fits the words best; 0 if no sound was asked for."""
        if any(term.sung for term in self.query.terms):
            for reason in self.timed_reasons(library, row):
                if reason.term.kind == "lyrics" and reason.seconds is not None:
                    return max(0.0, reason.seconds - _LEAD_IN)
        with library.store.reading() as db:
            starts, detectors = load_excerpts(db, int(self.catalog.recording_ids[row]))
        traits = traits_of_patches(detectors, self.catalog.sounds.measures[row])
        fit = fit_of_passages(self.query, traits)
        return float(starts[fit.argmax()]) if fit is not None and len(fit) else 0.0
