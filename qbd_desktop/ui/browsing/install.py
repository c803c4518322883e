"""Puts the map, the sliders, the Explore panel and their actions into the window."""

from PySide6.QtWidgets import QWidget

from qbd_desktop.ui.browsing.ratings import RatingsAction
from qbd_desktop.ui.browsing.shelf import AxisShelf
from qbd_desktop.ui.frame import Frame
from qbd_desktop.ui.player.deck import Deck
from qbd_desktop.ui.workspace import Workspace


def install(frame: Frame, workspace: Workspace, deck: Deck) -> None:
    shelf = AxisShelf(workspace)

    def build_map() -> QWidget:
        from qbd_desktop.ui.browsing.map import MapView

        return MapView(frame, workspace, shelf)

    def build_sliders() -> QWidget:
        from qbd_desktop.ui.browsing.sliders import Sliders

        return Sliders(workspace, shelf)

    def build_explorer() -> QWidget:
        from qbd_desktop.ui.browsing.explorer import Explorer

        return Explorer(frame, workspace)

    def open_odd_ones() -> None:
        from qbd_desktop.ui.browsing.odd import OddOnes

        dialog = frame.window.findChild(OddOnes) or OddOnes(frame, workspace)
        dialog.show()
        dialog.raise_()

    frame.add_tab("Map", build_map)
    frame.add_side_tab("Explore", build_explorer)
    frame.add_side_tab("Axes", build_sliders)
    frame.add_action("Track", "Re&view and Similar", lambda: frame.show_tab("Explore"))
    frame.add_action("Library", "&Odd Ones Out…", open_odd_ones)
    RatingsAction(frame, workspace)
