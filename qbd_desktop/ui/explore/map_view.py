"""The Map tab: chooses the layout, and ties the dots to the search and the selection."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QMenu,
    QSizePolicy,
    QWidget,
)

from qbd_desktop.features.explore.atlas import Atlas, atlas_of, lay_out
from qbd_desktop.formatting import count
from qbd_desktop.ui import theme
from qbd_desktop.ui.context import Context
from qbd_desktop.ui.explore.axes_model import AxesModel
from qbd_desktop.ui.explore.canvas import MapCanvas, Mask
from qbd_desktop.ui.places import TRACKS
from qbd_desktop.ui.widgets.buttons import push_button, tool_button
from qbd_desktop.ui.widgets.layouts import BAR_MARGINS, NO_MARGINS, hbox, vbox
from qbd_desktop.ui.widgets.plain_text import MutedLabel, menu_text
from qbd_desktop.ui.widgets.view_updater import ViewUpdater
from qbd_desktop.ui.workspace import Ids

_AUTOMATIC = "Automatic layout"
_HINT = "Click a dot to hear it. Draw around dots to select them. Scroll to zoom."


class MapView(QWidget):
    def __init__(self, context: Context, axes_model: AxesModel) -> None:
        super().__init__()
        self._context, self._workspace, self._axes_model = context, context.workspace, axes_model
        self._is_laying_out = False
        self._marked: tuple[object, ...] = ()
        self.canvas, self.note, self._against = MapCanvas(), MutedLabel(), MutedLabel("against")
        self.across = QComboBox()
        self.across.setAccessibleName("Layout, or the axis from left to right")
        self.up = QComboBox()
        self.up.setAccessibleName("The axis from bottom to top")
        self.regions = push_button("Select Region", QMenu(self))
        self.pan_button = tool_button("mdi6.hand-back-right-outline", "Drag to move the map")
        self.pan_button.setCheckable(True)
        self.list_button = push_button("List", self._list_selection)
        self.playlist_button = push_button("Save Playlist…", context.export_playlist)
        self.more_button = push_button("Tag, Teach…", self._open_track_menu)
        self._lay_out()
        self._connect()
        self._updater = ViewUpdater(self, context.workspace, self._request)
        self._list_axes()

    def _lay_out(self) -> None:
        fit = tool_button("mdi6.fit-to-screen-outline", "Show the whole map", self.canvas.fit)
        choices = self.across, self._against, self.up, self.regions
        buttons = self.list_button, self.playlist_button, self.more_button
        top = hbox(*choices, None, self.pan_button, fit, margins=BAR_MARGINS, spacing=theme.SPACE_M)
        bottom = hbox((self.note, 1), *buttons, margins=BAR_MARGINS, spacing=theme.SPACE_M)
        self.setLayout(vbox(top, (self.canvas, 1), bottom, margins=NO_MARGINS, spacing=0))
        for button in buttons:
            button.hide()
        # The buttons come and go, and the map must not jump.
        self.note.setMinimumHeight(self.list_button.sizeHint().height())
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for box in (self.across, self.up):
            box.setMinimumContentsLength(16)
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )

    def _connect(self) -> None:
        space, canvas = self._workspace, self.canvas
        canvas.dot_clicked.connect(self._hear)
        canvas.lassoed.connect(self._select)
        canvas.menu_requested.connect(lambda point: self._context.shell.menus["Track"].popup(point))
        self.across.currentIndexChanged.connect(self._choose)
        self.up.currentIndexChanged.connect(self._choose)
        self.pan_button.toggled.connect(self._set_panning)
        space.shown_changed.connect(self._mark)
        space.selection_changed.connect(self._mark)
        self._axes_model.changed.connect(self._list_axes)

    def showEvent(self, event: object) -> None:
        self._axes_model.reload()
        self._mark()

    def _list_axes(self) -> None:
        names, settings = list(map(str, self._axes_model.axes)), self._workspace.settings
        for box, key, items in ((self.across, "x", [_AUTOMATIC, *names]), (self.up, "y", names)):
            box.blockSignals(True)
            box.clear()
            box.addItems(items)
            box.setCurrentIndex(max(box.findText(str(settings.value(f"map/{key}", ""))), 0))
            box.blockSignals(False)
        self._updater.now()

    def _choose(self) -> None:
        if self.across.currentText() == self.up.currentText() and self.up.count() > 1:
            self.up.setCurrentIndex((self.up.currentIndex() + 1) % self.up.count())
        self._workspace.settings.setValue("map/x", self.across.currentText())
        self._workspace.settings.setValue("map/y", self.up.currentText())
        self._updater.now()

    def _request(self) -> None:
        space, axes, across = self._workspace, self._axes_model.axes, self.across.currentIndex()
        pair = (axes[across - 1], axes[self.up.currentIndex()]) if across > 0 else None
        for widget in (self._against, self.up):
            widget.setVisible(pair is not None)
        self.regions.setVisible(pair is None)
        if self.canvas.atlas is None:
            self.note.setText("Drawing the map…")
        work = partial(atlas_of, space.library, space.catalog, pair)
        space.tasks.run(lambda _: work(), self._show, key="map")

    def _show(self, atlas: Atlas) -> None:
        self.canvas.show_atlas(atlas)
        self.canvas.mark(None, self.canvas.selected)
        self._marked = ()
        self.regions.menu().clear()
        for number, region in enumerate(atlas.regions):
            dots = np.flatnonzero(atlas.region_numbers == number)
            name = f"{menu_text(region.name)} ({region.tracks:,})"
            self.regions.menu().addAction(name, partial(self._select, dots, False))
        if not atlas.is_final and not self._is_laying_out:
            self._is_laying_out = True
            work = partial(lay_out, self._workspace.library, atlas.catalog)
            self._workspace.tasks.run(work, self._take_layout, pool="bulk")
        self._mark()

    def _take_layout(self, _: None) -> None:
        self._is_laying_out = False
        self._updater.now()

    def _mark(self) -> None:
        space, atlas = self._workspace, self.canvas.atlas
        if atlas is None or not self.isVisible():
            return
        shown = space.matched_ids if space.is_narrowed else None
        if self._marked and self._marked[0] is shown and self._marked[1] is space.selected_ids:
            return
        self._marked = shown, space.selected_ids
        lit = None if shown is None else _among(atlas, shown)
        strengths = None
        if shown is not None and len(shown) and space.strengths is not None:
            by_id = np.zeros(max(shown.max(), atlas.catalog.ids.max(initial=0)) + 1, np.float32)
            by_id[shown] = space.strengths
            strengths = by_id[atlas.catalog.ids[atlas.rows]]
        self.canvas.strengths = strengths
        self.canvas.mark(lit, _among(atlas, space.selected_ids))
        has_several = len(space.selected_ids) > 1
        for button in (self.list_button, self.playlist_button, self.more_button):
            button.setVisible(has_several)
        if not len(atlas.rows):
            self.note.setText("Tracks appear here once QBD has listened to them.")
        elif has_several:
            self.note.setText(f"{count(len(space.selected_ids), 'track')} selected.")
        elif not atlas.is_final:
            self.note.setText("This is a first sketch. A finer layout follows in a few seconds.")
        else:
            shading = "" if strengths is None else ", the likeliest in full colour"
            self.note.setText(_HINT if lit is None else f"{lit.sum():,} lit{shading}. {_HINT}")

    def _ids(self, dots: NDArray[np.intp]) -> Ids:
        atlas = self.canvas.atlas
        return atlas.catalog.ids[atlas.rows[dots]] if atlas else np.zeros(0, np.int64)

    def _select(self, dots: NDArray[np.intp], adds: bool) -> None:
        if adds:
            dots = np.union1d(dots, np.flatnonzero(self.canvas.selected))
        self._context.select(self._ids(dots))

    def _hear(self, dot: int, adds: bool) -> None:
        self._select(np.array([dot]), adds)
        if not adds:
            self._context.play(int(self._ids(np.array([dot]))[0]))

    def _set_panning(self, pans: bool) -> None:
        self.canvas.box.pans = pans
        self.canvas.setCursor(Qt.CursorShape.OpenHandCursor if pans else Qt.CursorShape.ArrowCursor)

    def _list_selection(self) -> None:
        self._context.shell.show_tab(TRACKS)
        self._workspace.show_only("chosen on the map", self._workspace.selected_ids)

    def _open_track_menu(self) -> None:
        menu = self._context.shell.menus["Track"]
        menu.popup(self.more_button.mapToGlobal(QPoint(0, -menu.sizeHint().height())))


def _among(atlas: Atlas, track_ids: Ids) -> Mask:
    found = np.zeros(len(atlas.catalog), bool)
    found[atlas.catalog.rows_of(track_ids)] = True
    return found[atlas.rows]
