"""Contrast, as WCAG 2 reckons it, of every pair of colours that meet."""

from itertools import product

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QRadioButton, QScrollBar

from qbd_desktop.ui import theme
from qbd_desktop.ui.widgets.plain_text import MutedLabel

TEXT, CONTROL = 4.5, 3
SURFACES = ("paper", "stripe", "panel", "button", "selected", "resting", "notice")


@pytest.fixture(params=["Light", "Dark"])
def themed(qapp, request):
    theme.set_appearance(request.param)
    yield
    theme.set_appearance("System")


def luminance(colour):
    parts = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.getRgbF())
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=False))


def contrast(one, other):
    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def laid_over(wash, ground):
    share, pairs = wash.alphaF(), zip(wash.getRgbF()[:3], ground.getRgbF()[:3], strict=True)
    return QColor.fromRgbF(*(share * above + (1 - share) * below for above, below in pairs))


def test_the_measure_gives_known_figures():
    assert contrast(QColor("black"), QColor("white")) == pytest.approx(21)
    assert contrast(QColor("#767676"), QColor("white")) == pytest.approx(4.54, abs=0.01)


def test_text_controls_and_focus_marks_stand_out_on_every_surface(themed):
    least = {"ink": TEXT, "muted": TEXT, "accent": TEXT, "edge": CONTROL}
    assert {*least, *SURFACES, "line", "disabled"} == theme.COLOURS.keys()
    for ink, surface in product(least, SURFACES):
        assert contrast(theme.colour(ink), theme.colour(surface)) >= least[ink], (ink, surface)


def test_words_can_be_read_on_rows_and_on_their_own_wash(themed):
    for ink in (*map(theme.kind_colour, theme.KIND_COLOURS), theme.accent(), theme.muted()):
        grounds = [theme.colour(surface) for surface in SURFACES]
        for under, strong in product(("paper", "stripe", "panel"), (False, True)):
            grounds.append(laid_over(theme.tint(ink, strong), theme.colour(under)))
        assert min(contrast(ink, ground) for ground in grounds) >= TEXT, ink.name()


def test_qt_is_given_pairs_that_can_be_read(themed):
    role = QPalette.ColorRole
    pairs = [(role.Text, role.Base), (role.Text, role.AlternateBase), (role.Link, role.Window)]
    pairs += [(role.HighlightedText, role.Highlight), (role.ButtonText, role.Button)]
    pairs += [(role.PlaceholderText, role.Base), (role.ToolTipText, role.ToolTipBase)]
    groups = QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive
    palettes = QApplication.palette(), QApplication.palette("QProgressBar")
    for palette, group, pair in product(palettes, groups, pairs):
        assert contrast(*(palette.color(group, each) for each in pair)) >= TEXT, pair


@pytest.mark.parametrize("kind", [QCheckBox, QRadioButton, QLineEdit, QScrollBar])
def test_an_empty_control_is_drawn_so_that_it_can_be_seen(themed, kind):
    control = kind()
    control.resize(size := control.sizeHint().expandedTo(QSize(0, 90)))
    drawn = control.grab().toImage()
    pixels = {drawn.pixel(x, y) for x, y in product(range(size.width()), range(size.height()))}
    assert max(contrast(QColor(pixel), theme.colour("paper")) for pixel in pixels) >= CONTROL


def test_the_system_is_followed_until_a_theme_is_chosen(qapp, monkeypatch):
    label, hints = MutedLabel("x"), qapp.styleHints()
    monkeypatch.setattr(hints, "colorScheme", lambda: Qt.ColorScheme.Dark)
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    qapp.processEvents()
    assert theme.is_dark() and label.palette().color(label.foregroundRole()) == theme.muted()
    theme.set_appearance("Light")
    hints.colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    assert not theme.is_dark()
    monkeypatch.undo()
    theme.set_appearance("System")
