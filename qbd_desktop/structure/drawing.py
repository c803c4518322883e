"""How the parts of a structure are drawn, on the window's canvas and in a saved picture alike."""

from typing import Literal, NamedTuple, Protocol

import numpy as np

from qbd_desktop.structure.colours import MAGMA, VIRIDIS, section_colour
from qbd_desktop.structure.form import Section, Sections
from qbd_desktop.structure.overview import wave_pixels
from qbd_desktop.structure.similarity import SHOWN_RANGE, Span
from qbd_desktop.structure.spectrogram import FLOOR_DB, Picture, Shades, View

Align = Literal["left", "centre", "right"]

CAPTIONS = {"sections": "Sections", "wave": "Waveform", "novelty": "Novelty"}
NOVELTY_TOP = 1.05
_ON_SECTIONS = "#151515"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Painter(Protocol):
    """Qt's or Pillow's. Colours are "#rrggbb", and no colour means that of captions."""

    star: str  # one that its font has

    def fill(self, box: Box, colour: str, alpha: int = 255) -> None: ...

    def shades(self, box: Box, shades: Shades, table: Shades) -> None:
        """Stretches [rows, columns] over a box. `table` has the RGB or RGBA of each shade."""

    def text(self, box: Box, text: str, align: Align = "centre", colour: str = "") -> None:
        """Shortens what does not fit."""

    def width_of(self, text: str) -> float: ...


def share(value: float, span: Span) -> float:
    return (value - span[0]) / (span[1] - span[0])


def caption(painter: Painter, lane: Box, text: str) -> None:
    painter.text(Box(2, lane.top, lane.left - 9, lane.height), text, "right")


def section_bands(
    painter: Painter,
    box: Box,
    sections: Sections,
    span: Span,
    summary: Section | None = None,
    found: Sections = (),
) -> None:
    """Lettered bands, along the longer side of the box. With a `summary`, roles show too.

    If some are `found`, the rest fade.
    """
    length = max(box.width, box.height)
    for section in sections:
        first, last = (
            min(max(share(time, span), 0), 1) * length for time in (section.start, section.end)
        )
        if last <= first:
            continue
        first, size = round(first), max(1, round(last) - round(first) - 1)
        if box.height > box.width:
            band = box._replace(top=box.top + first, height=size)
        else:
            band = box._replace(left=box.left + first, width=size)
        is_faded = found and section not in found
        painter.fill(band, section_colour(section.group), 50 if is_faded else 255)
        if size >= 9:
            star = f" {painter.star}" if section == summary else ""
            role = section.role.capitalize() if summary else ""
            texts = [f"{section.label} {role}{star}", role + star, role] if role else []
            room = min(size, band.width) - 2
            fits = (
                each for each in (*texts, section.label + star) if painter.width_of(each) <= room
            )
            painter.text(band, next(fits, section.label), colour="" if is_faded else _ON_SECTIONS)


def waveform(
    painter: Painter, box: Box, picture: Picture, view: View, peak: float, colour: str
) -> None:
    """The peaks are pale, and the RMS is solid."""
    rgb = bytes.fromhex(colour[1:])
    table = np.array([(*rgb, alpha) for alpha in (0, 110, 255)], np.uint8)
    painter.shades(box, wave_pixels(picture, view, peak), table)


def matrix_sections(
    painter: Painter, box: Box, band: float, sections: list[Sections], spans: tuple[Span, Span]
) -> None:
    """Bands above a matrix and beside it, and their boundaries across it."""
    above = box._replace(top=box.top - band - 2, height=band)
    beside = box._replace(left=box.left - band - 2, width=band)
    for strip, each, span in zip((above, beside), sections, spans, strict=True):
        section_bands(painter, strip, each, span)
        for part in (share(section.start, span) for section in each[1:]):
            if strip is above:
                line = box._replace(left=int(box.left + part * box.width), width=1)
            else:
                line = box._replace(top=int(box.top + part * box.height), height=1)
            if 0 < part < 1:
                painter.fill(line, "#ffffff", 110)


def level_bar(painter: Painter, spectrogram: Box) -> None:
    step = 20 if spectrogram.height > 130 else 50
    marks = [(1 + down / FLOOR_DB, f"{-down} dB") for down in range(0, 101, step)]
    _colour_bar(painter, spectrogram, MAGMA, marks)


def similarity_bar(painter: Painter, matrix: Box) -> None:
    marks = [(share(value, SHOWN_RANGE), f"{value:g}") for value in (-0.5, 0, 0.5, 1)]
    _colour_bar(painter, matrix, VIRIDIS, marks)


def _colour_bar(
    painter: Painter, beside: Box, table: Shades, marks: list[tuple[float, str]]
) -> None:
    bar = beside._replace(left=beside.left + beside.width + 6, width=10)
    painter.shades(bar, np.arange(256, dtype=np.uint8)[::-1, None], table)
    for place, text in marks:
        y = bar.top + min(max((1 - place) * bar.height, 6), bar.height - 6)
        painter.text(Box(bar.left + bar.width + 4, y - 8, 80, 16), text, "left")
