"""A track's structure as a PNG, drawn without a window."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from qbd_desktop.disk import Kind, saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.forms import Study, study
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.structure.words import voice_of
from qbd_desktop.formatting import time_marks
from qbd_desktop.library.library import Library
from qbd_desktop.structure.colours import MAGMA, VIRIDIS, section_colour
from qbd_desktop.structure.features import Aspect
from qbd_desktop.structure.form import Form
from qbd_desktop.structure.overview import Overview, wave_pixels
from qbd_desktop.structure.similarity import SHOWN_RANGE, compare
from qbd_desktop.structure.spectrogram import FLOOR_DB, FrequencyAxis, Picture, Scale, Shades, View

Box = tuple[int, int, int, int]  # left, top, width, height

_SECTIONS: Box = (90, 56, 1100, 36)
_WAVE: Box = (90, 98, 1100, 90)
_SPECTROGRAM: Box = (90, 194, 1100, 384)
_NOVELTY: Box = (90, 584, 1100, 70)
_MATRIX: Box = (1330, 98, 556, 556)
_SIZE = (1980, 694)
_INK, _BLUE = "#202020", "#0b57d0"
_WAVE_COLOURS = np.array([(246, 247, 248), (138, 180, 248), (11, 87, 208)], np.uint8)


def draw_track(
    path: Path,
    library: Library,
    reader: Reader,
    source: Source,
    detail: int | None,
    scale: Scale,
    aspect: Aspect,
) -> Form:
    """Returns the sections that it drew."""
    if path.suffix.lower() != ".png":
        raise QbdError(f"{path.name} must end in .png.")
    overviews: set[Overview] = set()
    features = reader.read(source, drawn=overviews.add)
    found = study(library, source, reader.identify(library.store, source), features, detail)
    found = found.with_roles(voice_of(reader, library, source, features.duration, None))
    (overview,) = overviews
    view = View(0, features.duration, scale, width=_SPECTROGRAM[2], height=_SPECTROGRAM[3])
    axis = FrequencyAxis(scale, overview.rate / 2)
    _save(path, found, reader.picture(source, overview, view), axis, aspect)
    return found.form


def _save(path: Path, study: Study, picture: Picture, axis: FrequencyAxis, aspect: Aspect) -> None:
    sheet = _Sheet(study)
    sheet.text((90, 28), study.source.name, "lm", 22)
    sheet.sections(_SECTIONS)
    sheet.wave(picture)
    sheet.spectrogram(picture, axis)
    sheet.novelty()
    sheet.matrix(aspect)
    with saving(path, Kind.PICTURE) as draft:
        sheet.image.save(draft, "PNG")


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    # Pillow's own font has no accented letters.
    for name in ("DejaVuSans.ttf", "segoeui.ttf", "Arial Unicode.ttf", "Arial.ttf"):
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)


class _Sheet:
    def __init__(self, study: Study) -> None:
        self.image = Image.new("RGB", _SIZE, "white")
        self._draw = ImageDraw.Draw(self.image)
        self._study, self._duration = study, study.features.duration
        self._fonts = {size: _font(size) for size in (14, 22)}

    def text(self, place: tuple[float, float], text: str, anchor: str, size: int = 14) -> None:
        self._draw.text(place, text, _INK, self._fonts[size], anchor)

    def sections(self, box: Box) -> None:
        left, top, _, height = box
        form = self._study.form
        if box is _SECTIONS:
            self._caption(box, "Sections")
            self.text((left, top + height / 2), form.note, "lm")
        for section in form.sections:
            first, last = self._x(box, section.start), self._x(box, section.end)
            self._draw.rectangle(
                (first, top, last, top + height), section_colour(section.group), "white"
            )
            star = " *" if section == form.summary and box is _SECTIONS else ""
            fits = self._draw.textlength(section.title + star, self._fonts[14]) <= last - first - 2
            label = (section.title if fits else section.label) + star
            while label and self._draw.textlength(label, self._fonts[14]) > last - first - 2:
                label = label[:-1]
            self.text(((first + last) / 2, top + height / 2), label, "mm")

    def wave(self, picture: Picture) -> None:
        view = View(0, self._duration, width=_WAVE[2], height=_WAVE[3])
        peak = max(float(np.abs(picture.wave).max()), 1e-3)
        self._paste(_WAVE, _WAVE_COLOURS[wave_pixels(picture, view, peak)])
        self._caption(_WAVE, "Waveform")

    def spectrogram(self, picture: Picture, axis: FrequencyAxis) -> None:
        left, top, _, height = _SPECTROGRAM
        self._paste(_SPECTROGRAM, MAGMA[picture.shades.T[::-1]])
        for place, text in axis.marks(0, 1, 10):
            y = top + np.clip((1 - place) * height, 6, height - 6)
            self.text((left - 8, y), f"{text} Hz".replace("k Hz", " kHz"), "rm")
        marks = [(1 - level / FLOOR_DB, f"{level} dB") for level in range(-100, 1, 20)]
        self._colour_bar(_SPECTROGRAM, MAGMA, marks)

    def novelty(self) -> None:
        left, top, width, height = _NOVELTY
        curve = self._study.analysis.novelty
        self._draw.rectangle((left, top, left + width, top + height), "#f6f7f8")
        points = [
            (self._x(_NOVELTY, time), top + (1 - 0.95 * value) * height)
            for time, value in zip(curve.times.tolist(), curve.values.tolist(), strict=True)
        ]
        self._draw.line(points, _BLUE, 2)
        self._caption(_NOVELTY, "Novelty")
        self._ruler(_NOVELTY)

    def matrix(self, aspect: Aspect) -> None:
        left, top, side, _ = _MATRIX
        features = self._study.features
        self._paste(_MATRIX, VIRIDIS[compare(features, features, aspect).shades()])
        self.text((left, 28), f"Self-similarity: {aspect}", "lm", 22)
        self.sections((left, _SECTIONS[1], side, _SECTIONS[3]))
        for section in self._study.form.sections:
            first, last = (self._x(_MATRIX, time) - left for time in (section.start, section.end))
            corners = left + first, top + first, left + last, top + last
            self._draw.rectangle(corners, outline="white")
        for time, text in time_marks(0, self._duration, side // 80):
            self.text((left - 6, top + time / self._duration * side), text, "rm")
        self._ruler(_MATRIX)
        marks = [(float(np.interp(v, SHOWN_RANGE, (0, 1))), f"{v:g}") for v in (-0.5, 0, 0.5, 1)]
        self._colour_bar(_MATRIX, VIRIDIS, marks)

    def _x(self, box: Box, time: float) -> float:
        return box[0] + time / self._duration * box[2]

    def _caption(self, box: Box, text: str) -> None:
        self.text((box[0] - 8, box[1] + box[3] / 2), text, "rm")

    def _paste(self, box: Box, colours: Shades) -> None:
        resized = Image.fromarray(colours).resize(box[2:], Image.Resampling.BILINEAR)
        self.image.paste(resized, box[:2])

    def _ruler(self, box: Box) -> None:
        bottom = box[1] + box[3]
        for time, text in time_marks(0, self._duration, box[2] // 80):
            x = self._x(box, time)
            self._draw.line((x, bottom, x, bottom + 5), _INK)
            self.text((x, bottom + 8), text, "mt")

    def _colour_bar(self, beside: Box, table: Shades, marks: list[tuple[float, str]]) -> None:
        left, top, height = beside[0] + beside[2] + 8, beside[1], beside[3]
        self._paste((left, top, 12, height), np.ascontiguousarray(table[::-1, None]))
        for place, text in marks:
            self.text((left + 16, top + (1 - place) * height), text, "lm")
