"""Puts the map, the sliders, the Similar panel and their actions into the window."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QToolButton, QWidget

from qbd_desktop.ui.context import Context
from qbd_desktop.ui.explore.axes_model import AxesModel
from qbd_desktop.ui.explore.ratings import RatingsAction
from qbd_desktop.ui.lazy import create_qt_classes, lazy_import
from qbd_desktop.ui.widgets.layouts import NO_MARGINS, vbox

if TYPE_CHECKING:
    from qbd_desktop.ui.explore import map_view, panel, sliders
else:
    map_view = lazy_import("qbd_desktop.ui.explore.map_view")
    panel = lazy_import("qbd_desktop.ui.explore.panel")
    sliders = lazy_import("qbd_desktop.ui.explore.sliders")


def install(context: Context) -> None:
    shell = context.shell
    axes_model = AxesModel(context.workspace, context.undo)

    shell.add_tab("Map", lambda: MapPage(context, axes_model))
    shell.add_side_tab("Similar", lambda: panel.SimilarPanel(context))
    axes = shell.add_drawer(
        "Axes", lambda: sliders.AxesPanel(context, axes_model), "mdi6.tune-variant"
    )
    axes.setToolTip("Narrow the list by opposites, such as calm and energetic")
    shell.search_tools.addWidget(button := QToolButton(autoRaise=True))
    button.setDefaultAction(axes)
    RatingsAction(context)


class MapPage(QWidget):
    """Empty for the moment that a worker takes to load pyqtgraph, which would stall the window."""

    def __init__(self, context: Context, axes_model: AxesModel) -> None:
        super().__init__()
        self.view: QWidget | None = None
        self.setLayout(column := vbox(margins=NO_MARGINS))

        def fill(_: object) -> None:
            self.view = map_view.MapView(context, axes_model)
            column.addWidget(self.view)

        run = context.workspace.tasks.run
        create_qt_classes(self, lambda: run(lambda _: map_view.MapView, fill))
