"""What a search answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.search.chips import Chip, chips_of
from qbd_desktop.features.search.matching import Match
from qbd_desktop.features.search.passages import fitting_passages
from qbd_desktop.features.search.reasons import Reason, reasons_for, with_moments
from qbd_desktop.features.search.timelines import Stretch
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.query.query import Query
from qbd_desktop.meaning.traits import Floats

Moments = dict[int, tuple[Stretch | None, list[Reason]]]  # by row: its passage, and timed reasons
_LEAD_IN = 0.5  # seconds before a line


@dataclass(eq=False)
class Results:
    match: Match
    rows: Rows  # best first
    scores: Floats  # one for each of `rows`
    notice: str = ""  # the one thing that most needs saying
    ranked: bool = False  # False when the order means nothing
    folded: NDArray[np.int32] | None = None
    weaker: int = 0  # how many more tracks asking for weak matches would give
    are_closest: bool = False  # nothing is good, and `rows` are there only to be looked at
    needs_lyrics: bool = False  # it goes by the words that are sung, which some tracks lack
    avoided: int = 0  # how many tracks were left out unasked

    @property
    def catalog(self) -> Catalog:
        return self.match.context.catalog

    @property
    def query(self) -> Query:
        return self.match.query

    @property
    def good_rows(self) -> Rows:
        """What exports, playlists and tagging may act on."""
        return self.rows[:0] if self.are_closest else self.rows

    @cached_property
    def chips(self) -> list[Chip]:
        return chips_of(self.match)

    def reasons(self, row: int) -> list[Reason]:
        return reasons_for(self.match, row)

    def matched(self, row: int) -> list[str]:
        """The words that a row fits on better ground than its style."""
        return [each.word for each in self.reasons(row) if each.is_backed]

    def timed_reasons(self, library: Library, row: int) -> list[Reason]:
        return with_moments(library, self.catalog, row, self.reasons(row))

    def copies(self, row: int) -> int:
        """How many other tracks of the same recording this one stands for."""
        return 0 if self.folded is None else int(self.folded[row])

    def best_passage(self, library: Library, row: int) -> float:
        """Seconds into the track at which it fits the words best; 0 if no sound was asked for."""
        for reason in self.timed_reasons(library, row):
            if reason.term.kind == "lyrics" and reason.seconds is not None:
                return max(0.0, reason.seconds - _LEAD_IN)
        return self.passages([row]).get(row, (0.0, 0.0))[0]

    def passages(self, rows: Sequence[int]) -> dict[int, Stretch]:
        """The stretch that fits, for the rows that have one. It reads the store."""
        return fitting_passages(self.match, rows)

    def moments(self, library: Library, rows: Sequence[int]) -> Moments:
        passages = self.passages(rows)
        return {row: (passages.get(row), self.timed_reasons(library, row)) for row in rows}
