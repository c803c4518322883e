"""The window's one set of spacings, type sizes and colours, and icons that follow the theme."""

from functools import cache

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from qbd_desktop.ui.widgets.icon_font import GlyphEngine

SPACE_XS, SPACE_S, SPACE_M, SPACE_L, SPACE_XL = 2, 4, 8, 12, 16
RADIUS = 6
# Type sizes, as multiples of the system's.
SMALL, BODY, LARGE, TITLE = 0.9, 1.0, 1.2, 1.8
APPEARANCES = {
    "System": Qt.ColorScheme.Unknown,
    "Light": Qt.ColorScheme.Light,
    "Dark": Qt.ColorScheme.Dark,
}
# Light, then dark. tests/ui/test_theme.py holds each pair that meets to WCAG AA.
COLOURS = {
    "paper": ("#ffffff", "#1c1d22"),
    "stripe": ("#f9f9fc", "#202127"),  # every other row
    "panel": ("#f3f3f8", "#141519"),  # the sidebar and the player
    "button": ("#ededf4", "#2f313a"),
    "selected": ("#dcddfb", "#343665"),
    "resting": ("#e9e9f6", "#2b2d40"),  # selected, where the keyboard is not
    "notice": ("#fdf1d3", "#3a311b"),
    "line": ("#e2e2ea", "#31333c"),  # it only divides, so it may be faint
    "ink": ("#1c1c24", "#e9e9ef"),
    "muted": ("#5b5d6b", "#a6a8b6"),
    "accent": ("#4646c6", "#a5a8ff"),
    "edge": ("#787a8a", "#838695"),  # outlines of controls, and waveforms
    "disabled": ("#a2a3af", "#666875"),
}
KIND_COLOURS = {
    "mood": ("#a62c4a", "#f7a1b0"),
    "genre": ("#2b53b5", "#9dbcf7"),
    "instrument": ("#1a6640", "#83d3a5"),
    "voice": ("#7a38b3", "#d2b0f7"),
    "texture": ("#0b636c", "#7bcfd8"),
    "era": ("#735606", "#e0c272"),
    "use": ("#964313", "#f2b487"),
    "": ("#4c4e5a", "#c4c6d1"),
}
_Role = QPalette.ColorRole
_ROLES = {
    "paper": (_Role.Window, _Role.Base),
    "stripe": (_Role.AlternateBase,),
    "button": (_Role.Button, _Role.ToolTipBase),
    "ink": (
        _Role.WindowText,
        _Role.Text,
        _Role.ButtonText,
        _Role.ToolTipText,
        _Role.HighlightedText,
    ),
    "muted": (_Role.PlaceholderText,),
    "accent": (_Role.Link, _Role.LinkVisited, _Role.Accent),
    "selected": (_Role.Highlight,),
}
# Icons read these when they are painted, so changing them recolours every icon.
_ICON_INKS = {mode: QColor() for mode in QIcon.Mode}
_chosen, _is_dark = Qt.ColorScheme.Unknown, False


def is_dark() -> bool:
    return _is_dark


def colour(name: str) -> QColor:
    return QColor(COLOURS[name][_is_dark])


def kind_colour(kind: str) -> QColor:
    return QColor(KIND_COLOURS.get(kind, KIND_COLOURS[""])[_is_dark])


def accent() -> QColor:
    return colour("accent")


def muted() -> QColor:
    """For text of second rank."""
    return colour("muted")


def tint(ink: QColor, strong: bool = False) -> QColor:
    """A wash of a colour, on which text of that colour can still be read."""
    return QColor(ink.red(), ink.green(), ink.blue(), 40 if strong else 22)


def font(size: float = BODY, bold: bool = False) -> QFont:
    made = QApplication.font()
    made.setPointSizeF(made.pointSizeF() * size)
    made.setBold(bold)
    return made


@cache
def icon(name: str) -> QIcon:
    """A Material Design icon, such as "mdi6.play", in the colour of the text."""
    return QIcon(GlyphEngine(name, _ICON_INKS))


def glyph(name: str, side: int) -> QPixmap:
    """An icon drawn once, for views that paint many."""
    return _glyph(name, side, max(s.devicePixelRatio() for s in QApplication.screens()))


@cache
def _glyph(name: str, side: int, ratio: float) -> QPixmap:
    return icon(name).pixmap(QSize(side, side), ratio)


def set_appearance(name: str) -> None:
    global _chosen
    _chosen = APPEARANCES.get(name, Qt.ColorScheme.Unknown)
    QApplication.styleHints().setColorScheme(_chosen)  # for title bars and the system's dialogs
    apply_palette()


def apply_palette() -> None:
    """The system says only whether it is dark. Its own colours differ, and some fail WCAG."""
    global _is_dark
    is_chosen = _chosen != Qt.ColorScheme.Unknown
    scheme = _chosen if is_chosen else QApplication.styleHints().colorScheme()
    _is_dark = scheme == Qt.ColorScheme.Dark
    for mode, ink in _ICON_INKS.items():
        ink.setRgb(colour("disabled" if mode == QIcon.Mode.Disabled else "ink").rgb())
    _glyph.cache_clear()
    palette, group = QPalette(colour("button"), colour("paper")), QPalette.ColorGroup
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(role, colour(name))
    for role in _ROLES["ink"]:
        palette.setColor(group.Disabled, role, colour("disabled"))
    palette.setColor(group.Disabled, _Role.Light, colour("paper"))  # or menus emboss such text
    palette.setColor(group.Inactive, _Role.Highlight, colour("resting"))
    QApplication.setPalette(palette)
    # It shows its value in the highlight, so it needs a strong one.
    palette.setColor(_Role.Highlight, accent())
    palette.setColor(_Role.HighlightedText, colour("paper"))
    QApplication.setPalette(palette, "QProgressBar")  # type: ignore[arg-type]
