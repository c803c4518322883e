"""Cells of the track table that are drawn in place of their text."""

from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from qbd_desktop.ui.tracks.model import TrackModel
from qbd_desktop.ui.widgets.tables import Index


class DrawnCellDelegate(QStyledItemDelegate):
    def __init__(self, table: QWidget, tracks: TrackModel) -> None:
        super().__init__(table)
        self._tracks = tracks

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""  # screen readers and tooltips still get it
