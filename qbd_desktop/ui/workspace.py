"""What the window is looking at. A plain model: the views attach to it, and not to each other."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PySide6.QtCore import QObject, QSettings, Signal

from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import Track
from qbd_desktop.tags.fields import TRACK_FIELDS, Field
from qbd_desktop.ui.places import ALL_TRACKS, Place
from qbd_desktop.ui.tasks import Tasks

Ids = NDArray[np.int64]
Narrowing = Callable[[Catalog], NDArray[np.bool_]]
NO_IDS: Ids = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Question:
    text: str = ""
    like: tuple[int, ...] = ()  # recording ids
    within: Ids | None = None  # only these tracks, and in this order if nothing ranks them
    within_label: str = ""
    finished: bool = True  # False while its last word may be half typed
    place: Place = ALL_TRACKS
    weaker: bool = False  # go on past the good matches

    def is_part_of(self, other: "Question") -> bool:
        """Whether it asks nothing that the other does not, as when a chip has been removed."""
        mine, theirs = (set(each.text.replace(",", " ").split()) for each in (self, other))
        return (
            mine <= theirs
            and self.like in ((), other.like)
            and (self.within is None or self.within is other.within)
            and self.place.key in (ALL_TRACKS.key, other.place.key)
        )


@dataclass(frozen=True)
class ValueColumn:
    """A further column of the track table. `values` runs on a worker thread."""

    title: str
    values: Callable[[Catalog], NDArray[Any]]  # a number for each row, NaN for none
    text: Callable[[float], str]


class Workspace(QObject):
    catalog_changed = Signal()
    question_changed = Signal()
    view_changed = Signal()  # a narrowing or a column
    shown_changed = Signal()
    selection_changed = Signal()
    words_changed = Signal()  # emit it when something was taught or learnt
    history_changed = Signal()  # stars or plays; the list is not searched or sorted again
    notation_changed = Signal()  # of musical keys
    said = Signal(str)  # for the status bar
    warned = Signal(str)  # stays in view until it is dismissed

    def __init__(self, library: Library, settings: QSettings) -> None:
        super().__init__()
        self.library, self.settings = library, settings
        self.tasks = Tasks()
        self.tasks.failed.connect(self.warned)
        self.catalog = Catalog.empty()
        self.question = Question()
        self.place = ALL_TRACKS  # the question's, as it is now
        self.narrowings: dict[str, Narrowing] = {}
        self.columns: list[ValueColumn] = []
        self.shown_ids = NO_IDS  # the rows of the table, in its order
        self.matched_ids = NO_IDS  # the same, but none if they are merely the closest
        self.strengths: NDArray[np.float32] | None = None  # of `shown_ids`, if they are ranked
        self.selected_ids = NO_IDS
        # Earlier releases had a column for it, and an option of tagging.
        had_column = "Camelot" in str(settings.value("tracks/columns", "")).splitlines()
        had_option = settings.value("tagging/camelot", False, bool)
        self.uses_camelot = bool(settings.value("camelot", had_column or had_option, bool))
        if self.uses_camelot:
            settings.setValue("camelot", True)

    @property
    def key_field(self) -> Field:
        return TRACK_FIELDS["camelot" if self.uses_camelot else "tonality"]

    def set_camelot(self, uses_camelot: bool) -> None:
        self.uses_camelot = uses_camelot
        self.settings.setValue("camelot", uses_camelot)
        self.notation_changed.emit()

    @property
    def is_narrowed(self) -> bool:
        """Whether anything stands between the whole library and the listed tracks."""
        question = self.question
        is_asked = question.text.strip() or question.like or question.within is not None
        return bool(is_asked or self.narrowings or self.place.rows)

    def matched_rows(self) -> Rows:
        return self.catalog.rows_of(self.matched_ids)

    def selected_rows(self) -> Rows:
        return self.catalog.rows_of(self.selected_ids)

    def shown_rows(self) -> Rows:
        return self.catalog.rows_of(self.shown_ids)

    def seconds_of(self, track_ids: Ids) -> float:
        return self.catalog.seconds_in(self.catalog.rows_of(track_ids))

    def refuses_closest(self) -> bool:
        """For whatever acts on the whole list. It says why, if the list holds no good match."""
        if refuses := len(self.shown_ids) > len(self.matched_ids):
            self.said.emit(
                "No listed track is a good match. To use them, show weaker matches first."
            )
        return refuses

    def current_track(self) -> Track | None:
        rows = self.catalog.rows_of(self.selected_ids[:1])
        return self.catalog.tracks[rows[0]] if len(rows) else None

    def set_catalog(self, catalog: Catalog) -> None:
        if catalog is not self.catalog:
            self.catalog = catalog
            self.catalog_changed.emit()

    def ask(self, question: Question) -> None:
        if question.place.search not in (None, (question.text, question.like)):
            question = replace(question, place=ALL_TRACKS)  # no longer the saved search
        if question.place.key != self.place.key:
            self.place = question.place
        self.question = question
        self.question_changed.emit()

    def go_to(self, place: Place) -> None:
        text, like = place.search or ("", ())
        self.place = place
        self.ask(Question(text, like, place=place))

    def renew_place(self, place: Place) -> None:
        """The same place has other tracks or another title. The list keeps its position."""
        before, self.place = self.place, place
        if place.rows is not before.rows or place.title != before.title:
            self.view_changed.emit()

    def search_for(self, text: str) -> None:
        self.ask(Question(text))

    def show_everything(self) -> None:
        self.narrowings = {}
        self.go_to(ALL_TRACKS)
        self.view_changed.emit()

    def retype(self, text: str) -> None:
        self.ask(replace(self.question, text=text, finished=False, weaker=False))

    def show_only(self, label: str, track_ids: ArrayLike) -> None:
        """List just these tracks, under a removable chip."""
        self.ask(Question(within=np.asarray(track_ids, np.int64), within_label=label))

    def narrow(self, name: str, narrowing: Narrowing | None) -> None:
        """Limit every search to some rows, or stop doing so. It runs on a worker thread."""
        self.narrowings = {key: kept for key, kept in self.narrowings.items() if key != name}
        if narrowing:
            self.narrowings[name] = narrowing
        self.view_changed.emit()

    def set_columns(self, columns: list[ValueColumn]) -> None:
        self.columns = columns
        self.view_changed.emit()

    def set_shown(
        self,
        track_ids: Ids,
        strengths: NDArray[np.float32] | None = None,
        are_closest: bool = False,
    ) -> None:
        self.shown_ids, self.strengths = track_ids, strengths
        self.matched_ids = NO_IDS if are_closest else track_ids
        self.shown_changed.emit()

    def set_selection(self, track_ids: ArrayLike) -> None:
        if not np.array_equal(track_ids, self.selected_ids):
            # A copy, since a slice would keep its whole list alive in Back's history.
            self.selected_ids = np.array(track_ids, np.int64)
            self.selection_changed.emit()
