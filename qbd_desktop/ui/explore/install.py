"""Puts the map, the sliders, the Explore panel and their actions into the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from qbd_desktop.ui.explore.axes_model import AxesModel
from qbd_desktop.ui.explore.ratings import RatingsAction
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.workspace import Workspace

ODD_ONES = "Odd Ones Out"


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    axes_model = AxesModel(workspace)

    def build_sliders() -> QWidget:
        from qbd_desktop.ui.explore.sliders import Sliders

        return Sliders(workspace, axes_model)

    def build_explorer() -> QWidget:
        from qbd_desktop.ui.explore.explorer import Explorer

        return Explorer(frame, workspace)

    def build_odd_ones() -> QWidget:
        from qbd_desktop.ui.explore.odd import OddOnes

        return OddOnes(frame, workspace, ODD_ONES)

    frame.add_tab("Map", lambda: MapPage(frame, workspace, axes_model))
    frame.add_side_tab("Explore", build_explorer)
    frame.add_side_tab("Axes", build_sliders)
    frame.add_action("Track", "Review and Si&milar", lambda: frame.show_tab("Explore"))
    frame.add_page(ODD_ONES, build_odd_ones, "mdi6.help-rhombus-outline")
    frame.add_action("Library", "&Odd Ones Out", lambda: frame.show_tab(ODD_ONES))
    RatingsAction(frame, workspace)


class MapPage(QWidget):
    """Empty for the moment that a worker takes to load pyqtgraph, which would stall the window."""

    def __init__(self, frame: Frame, workspace: Workspace, axes_model: AxesModel) -> None:
        super().__init__()
        self.view: QWidget | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)

        def load(_: object) -> Callable[[Frame, Workspace, AxesModel], QWidget]:
            from qbd_desktop.ui.explore.map import MapView

            return MapView

        def fill(build: Callable[[Frame, Workspace, AxesModel], QWidget]) -> None:
            self.view = build(frame, workspace, axes_model)
            column.addWidget(self.view)

        workspace.tasks.run(load, fill)
