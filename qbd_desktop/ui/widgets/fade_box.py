"""The box for the length of a fade."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QDoubleSpinBox

from qbd_desktop.features.structure.clips import LONGEST_FADE
from qbd_desktop.formatting import seconds_in


def fade_box(settings: QSettings, key: str) -> QDoubleSpinBox:
    """It starts at the length that is kept under `key`."""
    box = QDoubleSpinBox(decimals=1, singleStep=0.5, maximum=LONGEST_FADE, suffix=" s")
    box.setSpecialValueText("None")
    box.setValue(seconds_in(str(settings.value(key))) or 0)
    return box
