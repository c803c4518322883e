"""Stars in the track table: drawing them, and setting them by a click or a key."""

import math
from functools import cache, partial

import numpy as np
from PySide6.QtCore import QAbstractItemModel, QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeySequence, QMouseEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QMenu, QStyle, QStyleOptionViewItem

from qbd_desktop.features.tag.edits import LIBRARY_STARS
from qbd_desktop.formatting import count
from qbd_desktop.library.store.history import MOST_STARS, set_stars
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.player.listening_log import change_history
from qbd_desktop.ui.tracks.drawn_cells import DrawnCellDelegate
from qbd_desktop.ui.widgets.tables import Index
from qbd_desktop.ui.workspace import Ids

_STEP, _MARGIN = 13, 6
STARS_WIDTH = MOST_STARS * _STEP + 2 * _MARGIN
_INVITING = QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver


def add_star_actions(context: Context) -> None:
    space = context.workspace
    context.shell.add_menu(menu := QMenu("Stars", context.window), needs_tracks=True)

    def rate_selected(stars: int) -> None:
        rate(context, space.selected_ids, stars)

    for stars in range(MOST_STARS, -1, -1):
        text = count(stars, "Star") if stars else "No Stars"
        # Digits alone go to the search box, and with Ctrl they choose a view.
        menu.addAction(f"&{text}", QKeySequence(f"Alt+{stars}"), partial(rate_selected, stars))
    menu.addSeparator()
    menu.addAction(
        "&Write to Files…", lambda: context.edit_tags(space.selected_ids, {"rating": LIBRARY_STARS})
    )


def rate(context: Context, track_ids: Ids, stars: int) -> None:
    catalog, store = context.workspace.catalog, context.workspace.library.store
    if len(rows := np.unique(catalog.rows_of(track_ids))):
        tracks = count(len(rows), "track")
        change_history(
            context,
            lambda: set_stars(store, ((track, stars) for track in catalog.tracks.take(rows))),
            f"rating {tracks}",
            f"Gave {count(stars, 'star') if stars else 'no stars'} to {tracks}.",
        )


class StarsDelegate(DrawnCellDelegate):
    rated = Signal(object, int)  # track ids, and their stars

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        is_inviting, stars = option.state & _INVITING, _stars_at(index)
        if is_inviting:  # the table paints the others' background
            super().paint(painter, option, index)
        elif not stars:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(option.rect.left() + _MARGIN, QRectF(option.rect).center().y())
        if is_inviting:
            painter.setPen(theme.colour("edge"))
            for place in range(math.floor(stars), MOST_STARS):
                painter.drawPolygon(_star(place))
        painter.setPen(theme.accent())
        painter.setBrush(theme.accent())
        # A tag may hold half a star.
        painter.setClipRect(
            QRectF(0, -_STEP, stars * _STEP, 2 * _STEP), Qt.ClipOperation.IntersectClip
        )
        for place in range(math.ceil(stars)):
            painter.drawPolygon(_star(place))
        painter.restore()

    def editorEvent(
        self, event: QEvent, model: QAbstractItemModel, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        is_release = event.type() == QEvent.Type.MouseButtonRelease
        if is_release and isinstance(event, QMouseEvent) and not event.modifiers():
            stars = math.ceil((event.position().x() - option.rect.left() - _MARGIN) / _STEP)
            if event.button() == Qt.MouseButton.LeftButton and 0 < stars <= MOST_STARS:
                track_ids = self._tracks.ids[[index.row()]]
                self.rated.emit(track_ids, 0 if stars == _stars_at(index) else stars)
        return False  # so that the row is selected too


def _stars_at(index: Index) -> float:
    return float(index.data() or 0)


@cache
def _star(place: int) -> QPolygonF:
    angles, radii = np.arange(10) * np.pi / 5, np.tile([5.4, 2.4], 5)
    across, down = (place + 0.5) * _STEP + radii * np.sin(angles), -radii * np.cos(angles)
    return QPolygonF(list(map(QPointF, across.tolist(), down.tolist())))
