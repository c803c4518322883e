"""Puts the map, the sliders, the Explore panel and their actions into the window."""

from collections.abc import Callable

from PySide6.QtWidgets import QVBoxLayout, QWidget

from qbd_desktop.ui.context import Context
from qbd_desktop.ui.explore.axes_model import AxesModel
from qbd_desktop.ui.explore.ratings import RatingsAction

ODD_ONES = "Odd Ones Out"


def install(context: Context) -> None:
    shell = context.shell
    axes_model = AxesModel(context.workspace)

    def build_sliders() -> QWidget:
        from qbd_desktop.ui.explore.sliders import Sliders

        return Sliders(context, axes_model)

    def build_explorer() -> QWidget:
        from qbd_desktop.ui.explore.explorer import ExplorePanel

        return ExplorePanel(context)

    def build_odd_ones() -> QWidget:
        from qbd_desktop.ui.explore.odd import OddOnes

        return OddOnes(context, ODD_ONES)

    shell.add_tab("Map", lambda: MapPage(context, axes_model))
    shell.add_side_tab("Explore", build_explorer)
    shell.add_side_tab("Axes", build_sliders)
    shell.add_action("Track", "Review and Si&milar", lambda: shell.show_tab("Explore"))
    shell.add_page(ODD_ONES, build_odd_ones, "mdi6.help-rhombus-outline")
    shell.add_action("Library", "&Odd Ones Out", lambda: shell.show_tab(ODD_ONES))
    RatingsAction(context)


class MapPage(QWidget):
    """Empty for the moment that a worker takes to load pyqtgraph, which would stall the window."""

    def __init__(self, context: Context, axes_model: AxesModel) -> None:
        super().__init__()
        self.view: QWidget | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)

        def load(_: object) -> Callable[[Context, AxesModel], QWidget]:
            from qbd_desktop.ui.explore.map import MapView

            return MapView

        def fill(build: Callable[[Context, AxesModel], QWidget]) -> None:
            self.view = build(context, axes_model)
            column.addWidget(self.view)

        context.workspace.tasks.run(load, fill)
