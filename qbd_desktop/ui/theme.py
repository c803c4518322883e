"""Light and dark: the palette, icons that follow it, and the colour of each kind of word."""

from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from qbd_desktop.ui.widgets.icon_font import GlyphEngine

APPEARANCES = {
    "System": Qt.ColorScheme.Unknown,
    "Light": Qt.ColorScheme.Light,
    "Dark": Qt.ColorScheme.Dark,
}
# For light and for dark backgrounds; each has a contrast of at least 4.5 on its own.
_KIND_COLOURS = {
    "mood": ("#b3261e", "#ff9e91"),
    "genre": ("#0b57d0", "#8ab4f8"),
    "instrument": ("#116d3b", "#6fd49b"),
    "voice": ("#8430ce", "#d0a6ff"),
    "texture": ("#00696f", "#5fd3db"),
    "era": ("#7a5900", "#e8c35a"),
    "use": ("#a3430a", "#ffb37a"),
}
_OTHER_COLOURS = ("#494f57", "#c3c9d1")
# Icons read these when they are painted, so changing them recolours every icon.
_INK, _FADED_INK, _SELECTED_INK = QColor(), QColor(), QColor()


def is_dark() -> bool:
    return QApplication.palette().window().color().lightness() < 128


def kind_colour(kind: str) -> QColor:
    return QColor(_KIND_COLOURS.get(kind, _OTHER_COLOURS)[is_dark()])


def accent() -> QColor:
    return kind_colour("genre")


def muted() -> QColor:
    """For text of second rank."""
    return QColor("#a4abb4" if is_dark() else "#5c636b")


def icon(name: str) -> QIcon:
    """A Material Design icon, such as "mdi6.play", in the colour of the text."""
    if not _INK.isValid():
        follow_palette()
    return _icon(name)


@cache
def _icon(name: str) -> QIcon:
    inks = {QIcon.Mode.Disabled: _FADED_INK, QIcon.Mode.Selected: _SELECTED_INK}
    return QIcon(GlyphEngine(name, dict.fromkeys(QIcon.Mode, _INK) | inks))


def glyph(name: str, side: int, mode: QIcon.Mode = QIcon.Mode.Normal) -> QPixmap:
    """An icon drawn once, for views that paint many."""
    return _glyph(name, side, mode, max(s.devicePixelRatio() for s in QApplication.screens()))


@cache
def _glyph(name: str, side: int, mode: QIcon.Mode, ratio: float) -> QPixmap:
    return icon(name).pixmap(QSize(side, side), ratio, mode)


def follow_palette() -> None:
    _glyph.cache_clear()
    ink = QApplication.palette().windowText().color()
    _INK.setRgb(ink.red(), ink.green(), ink.blue(), 215)
    _FADED_INK.setRgb(ink.red(), ink.green(), ink.blue(), 80)
    _SELECTED_INK.setRgb(QApplication.palette().highlightedText().color().rgb())


def set_appearance(name: str) -> None:
    scheme = APPEARANCES.get(name, Qt.ColorScheme.Unknown)
    QApplication.setPalette(QPalette())
    QApplication.styleHints().setColorScheme(scheme)
    # Bare X11 has no theme that could answer the request.
    if QApplication.styleHints().colorScheme() != scheme != Qt.ColorScheme.Unknown:
        palette = _palette(dark=scheme == Qt.ColorScheme.Dark)
        QApplication.setPalette(palette)
        if is_dark():
            # Fusion outlines a tick box in a darker shade of this colour.
            palette.setColor(QPalette.ColorRole.Window, QColor("#a4abb4"))
            for ticked in ("QCheckBox", "QRadioButton", "QTableView"):
                QApplication.setPalette(palette, ticked)  # type: ignore[arg-type]
    follow_palette()


def _palette(dark: bool) -> QPalette:
    palette = QPalette(
        QColor("#383b41" if dark else "#f3f3f3"), QColor("#2a2c30" if dark else "#efefef")
    )
    role = QPalette.ColorRole
    ink = ("#1b1b1b", "#e6e8eb")
    for which, pair in {
        role.Base: ("#ffffff", "#1d1f22"),
        role.AlternateBase: ("#f6f7f8", "#24262a"),
        role.Highlight: ("#2a6fd6", "#2f62ad"),
        role.Accent: ("#2a6fd6", "#5b94e8"),
        role.HighlightedText: ("#ffffff", "#ffffff"),
        role.PlaceholderText: ("#6d737a", "#92989f"),
        role.Link: _KIND_COLOURS["genre"],
        role.ToolTipBase: ("#ffffff", "#35383d"),
        role.ToolTipText: ink,
        role.Text: ink,
        role.WindowText: ink,
        role.ButtonText: ink,
    }.items():
        palette.setColor(which, QColor(pair[dark]))
    for which in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, which, QColor("#80858b" if dark else "#9a9a9a")
        )
    return palette
