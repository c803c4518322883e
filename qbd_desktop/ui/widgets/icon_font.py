"""Icons from the Material Design font that QtAwesome ships.

Importing QtAwesome itself loads every class of Qt, which would be a fifth of the window's imports.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

_SHARE_OF_HEIGHT = 0.875


class GlyphEngine(QIconEngine):
    """The colours are read whenever it is painted."""

    def __init__(self, name: str, colours: dict[QIcon.Mode, QColor]) -> None:
        super().__init__()
        self._family, codes = _font()
        self._character, self._colours = chr(int(codes[name.removeprefix("mdi6.")], 16)), colours

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(self._family)
        font.setPixelSize(max(1, round(_SHARE_OF_HEIGHT * rect.height())))
        painter.save()
        painter.setFont(font)
        painter.setPen(self._colours[mode])
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        drawn = QPixmap(size)
        drawn.fill(Qt.GlobalColor.transparent)
        with QPainter(drawn) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return drawn


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Its family, and each icon's code."""
    package = find_spec("qtawesome")
    assert package and package.submodule_search_locations
    fonts = Path(package.submodule_search_locations[0], "fonts")
    glyphs, codes = (max(fonts.glob(f"materialdesignicons6-*.{end}")) for end in ("ttf", "json"))
    number = QFontDatabase.addApplicationFontFromData(glyphs.read_bytes())
    (family, *_) = QFontDatabase.applicationFontFamilies(number) or [""]
    return family, json.loads(codes.read_bytes())
