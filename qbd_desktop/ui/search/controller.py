"""Keeps an answer to the workspace's question ready: searched, narrowed and sorted."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal

from qbd_desktop.features.explore.like_search import search_like
from qbd_desktop.features.search.ordering import FIELDS, Sort, asked_sort, sorted_rows
from qbd_desktop.features.search.results import Results
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import HISTORY_FIELDS, Values, cells_of, numbers_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.database import Store
from qbd_desktop.runtime.pools import check
from qbd_desktop.tags.fields import Field, fields_for
from qbd_desktop.ui.places import Place
from qbd_desktop.ui.workspace import Narrowing, Question, ValueColumn, Workspace

USUAL = tuple(each.heading for each in fields_for("column"))
KEY, CAMELOT = "Key", "Camelot"  # one column shows either


@dataclass(frozen=True, eq=False)
class Answer:
    catalog: Catalog
    question: Question
    results: Results | None = None  # None when the question was refused
    refusal: str = ""
    rows: Rows = field(default_factory=lambda: np.zeros(0, np.intp))
    strengths: NDArray[np.float32] | None = None  # for each row of the catalog, if ranked
    extras: dict[ValueColumn, Values] = field(default_factory=dict)
    sort: Sort = field(default_factory=Sort)
    cells: dict[str, Callable[[int], str]] = field(default_factory=dict)  # by heading, then row
    given: Rows | None = None  # the order that the question or its place asks for


class SearchController(QObject):
    answered = Signal(object)
    cells_changed = Signal(list)  # the headings whose `cells` are new in the latest answer

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.latest = Answer(workspace.catalog, workspace.question)
        self.is_current = True
        self._needs_search = True
        column, _, descending = str(workspace.settings.value("tracks/sort", "")).partition("/")
        self._browsing_sort = Sort(KEY if column == CAMELOT else column, bool(descending))
        self._chosen_sort: Sort | None = None
        chosen = str(workspace.settings.value("tracks/columns", "")).splitlines()
        self.headings = {
            KEY if each == CAMELOT else each for each in FIELDS.keys() & chosen
        } or set(USUAL)
        workspace.question_changed.connect(self._start_afresh)
        for signal in (
            workspace.catalog_changed,
            workspace.view_changed,
            workspace.words_changed,
            workspace.notation_changed,
        ):
            signal.connect(self._search)
        workspace.history_changed.connect(self._renew_history)

    def sort_by(self, sort: Sort) -> None:
        self._chosen_sort = sort
        if self.latest.strengths is None and self.latest.given is None:
            self._browsing_sort = sort
            self._workspace.settings.setValue(
                "tracks/sort", f"{sort.column}/down" if sort.descending else sort.column
            )
        self._request()

    def show_fields(self, headings: set[str]) -> None:
        self.headings = headings
        self._workspace.settings.setValue("tracks/columns", "\n".join(sorted(headings)))
        self._search()

    def _renew_history(self) -> None:
        """Only the cells, so that no row moves or leaves while it is played or rated."""
        answer, store = self.latest, self._workspace.library.store
        headings = [each for each in answer.cells if FIELDS[each].name in HISTORY_FIELDS]

        def take(cells: dict[str, Callable[[int], str]]) -> None:
            answer.cells.update(cells)
            self.cells_changed.emit(headings)

        if not self.is_current:
            self._search()
            return
        self._needs_search = True
        self._workspace.tasks.run(
            lambda _: {each: cells_of(store, answer.catalog, FIELDS[each]) for each in headings},
            take,
            key="cells",
        )

    def _start_afresh(self) -> None:
        self._chosen_sort = None
        self._search()

    def _search(self) -> None:
        self._needs_search = True
        self._request()

    def _request(self) -> None:
        space, chosen, browsing = self._workspace, self._chosen_sort, self._browsing_sort
        asked = space.catalog, space.question, list(space.narrowings.values()), space.columns
        place, headings = space.place, self.headings
        if place.level == "album":  # its header names it
            headings = headings - {"Album"} | {"Track"}
        elif place.level == "artist":
            headings = headings - {"Artist"}
        key = space.key_field
        earlier = None if self._needs_search else self.latest

        def work(cancel: threading.Event) -> Answer:
            answer = earlier or _searched(space.library, *asked, place, headings, key)
            check(cancel)
            return _sorted(answer, chosen, browsing, space.library.store, key)

        self.is_current = False
        space.tasks.run(
            work,
            self._take,
            failed=lambda refusal: self._take(Answer(*asked[:2], refusal=refusal)),
            key="answer",
        )

    def _take(self, answer: Answer) -> None:
        self.latest, self.is_current, self._needs_search = answer, True, False
        self.answered.emit(answer)


def _searched(
    library: Library,
    catalog: Catalog,
    question: Question,
    narrowings: list[Narrowing],
    columns: list[ValueColumn],
    place: Place,
    headings: set[str],
    key: Field,
) -> Answer:
    masks = [narrowing(catalog) for narrowing in narrowings]
    here = place.rows(catalog) if place.rows else None
    within = None if question.within is None else catalog.rows_of(question.within)
    masks += [_among(catalog, rows) for rows in (here, within) if rows is not None]
    given = here if within is None and place.ordered else within
    allowed = np.logical_and.reduce(masks) if masks else None
    results = search_like(
        library,
        catalog,
        question.text,
        question.like,
        allowed,
        finished=question.finished,
        weaker=question.weaker,
    )
    strengths = None
    if results.ranked:
        strengths = np.zeros(len(catalog), np.float32)
        strengths[results.rows] = results.scores
    extras = {column: column.values(catalog) for column in columns}
    if sort := asked_sort(results.query):  # "most played" shows the plays
        headings = headings | {sort.column}
    fields = FIELDS | {KEY: key}
    cells = {heading: cells_of(library.store, catalog, fields[heading]) for heading in headings}
    return Answer(
        catalog, question, results, strengths=strengths, extras=extras, cells=cells, given=given
    )


def _among(catalog: Catalog, rows: Rows) -> NDArray[np.bool_]:
    mask = np.zeros(len(catalog), bool)
    mask[rows] = True
    return mask


def _sorted(
    answer: Answer, chosen: Sort | None, browsing: Sort, store: Store, key: Field
) -> Answer:
    if answer.results is None:
        return answer
    columns = {column.title: values for column, values in answer.extras.items()}
    if (chosen or browsing).column == KEY:
        columns[KEY] = numbers_of(store, answer.catalog, key)
    rows, sort = sorted_rows(answer.results, chosen, columns, answer.given, browsing)
    return replace(answer, rows=rows, sort=sort)
