"""What a search answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.passages import fit_of_passages
from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.figures import load_excerpts
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.objects import Query, Span
from qbd_desktop.meaning.traits import Floats, traits_of_patches


class Chip(NamedTuple):
    label: str
    kind: str  # a lexicon kind, "name", "filter", "learnt", "guessed" or "unknown"
    spans: tuple[Span, ...]  # the characters to delete when the chip is removed
    negated: bool = False


@dataclass(eq=False)
class Results:
    catalog: Catalog
    query: Query
    rows: Rows  # best first
    scores: Floats  # from 0 to 1, one for each of `rows`
    matched: Callable[[int], list[str]]  # the words that a row fits, best first
    ranked: bool = False  # False when the order means nothing
    folded: NDArray[np.int32] | None = None

    @property
    def notices(self) -> list[str]:
        return self.query.notices

    @property
    def chips(self) -> list[Chip]:
        """What was understood, in the order in which it was typed."""
        chips = [Chip(f.wording, "filter", (f.span,), f.negated) for f in self.query.filters]
        chips += [
            Chip("or " * term.alternative + term.wording, term.kind, (*term.spans,), term.negated)
            for term in self.query.terms
        ]
        return sorted(chips, key=lambda chip: chip.spans)

    def copies(self, row: int) -> int:
        """How many other tracks of the same recording this one stands for."""
        return 0 if self.folded is None else int(self.folded[row])

    def best_passage(self, library: Library, row: int) -> float:
        """Seconds into the track at which it fits the words best; 0 if no sound was asked for."""
        with library.store.reading() as db:
            starts, detectors = load_excerpts(db, int(self.catalog.recording_ids[row]))
        traits = traits_of_patches(detectors, self.catalog.sounds.measures[row])
        fit = fit_of_passages(self.query, traits)
        return float(starts[fit.argmax()]) if fit is not None and len(fit) else 0.0
