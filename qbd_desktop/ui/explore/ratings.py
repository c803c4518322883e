"""Library ▸ Predicted Ratings: a column of predicted stars, or the reason why there is none."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMessageBox

from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.lazy import lazy_import
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.widgets.plain_text import message_box
from qbd_desktop.ui.workspace import ValueColumn

if TYPE_CHECKING:
    from qbd_desktop.features.explore import ratings
else:
    ratings = lazy_import("qbd_desktop.features.explore.ratings")

TITLE = "Predicted"


class RatingsAction(QObject):
    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._workspace = context, context.workspace
        self._action = context.shell.add_action("Predicted Ratings", self._toggle)
        self._action.setCheckable(True)

    def _toggle(self) -> None:
        space = self._workspace
        if self._action.isChecked():
            space.said.emit("Testing whether your ratings follow the sound…")
            library, catalog = space.library, space.catalog
            space.tasks.run(
                lambda _: ratings.predict_ratings(library, catalog),
                self._offer,
                failed=self._refuse,
                key="ratings",
            )
        else:
            space.tasks.cancel("ratings")
            space.set_columns([column for column in space.columns if column.title != TITLE])

    def _offer(self, found: "ratings.Ratings") -> None:
        space, rows = self._workspace, found.best_first()
        if not len(rows):
            everything = " But every track that QBD has heard is rated already."
            self._refuse(found.verdict + (everything if found.is_offered else ""), found.details)
            return
        ids = found.catalog.ids[rows]
        values = partial(_spread, ids, found.predicted[rows])
        space.set_columns([*space.columns, ValueColumn(TITLE, values, "{:.1f} ★".format)])
        self._context.shell.show_tab(TRACKS)
        space.show_only("unrated, most promising first", ids)
        self._tell(
            f"Predicted stars for {count(len(rows), 'unrated track')}.\n\n{found.verdict}",
            found.details,
        )

    def _refuse(self, reason: str, details: str = "") -> None:
        self._action.setChecked(False)
        self._tell(reason, details)

    def _tell(self, text: str, details: str) -> None:
        self._workspace.said.emit("")
        box = message_box(self._context.window, text, QMessageBox.Icon.Information)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDetailedText(details)
        box.open()


def _spread(
    ids: NDArray[np.int64], stars: NDArray[np.float32], catalog: Catalog
) -> NDArray[np.float32]:
    values = np.full(len(catalog), np.nan, np.float32)
    values[catalog.rows_of(ids)] = stars[np.isin(ids, catalog.ids)]
    return values
