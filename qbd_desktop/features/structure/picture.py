"""A track's structure as a PNG, drawn without a window."""

from pathlib import Path
from typing import get_args

from PIL import Image, ImageDraw, ImageFont

from qbd_desktop.disk import Kind, saving
from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.forms import TrackStructure, find_structure
from qbd_desktop.features.structure.reader import Reader
from qbd_desktop.features.structure.source import Source
from qbd_desktop.features.structure.words import voice_of
from qbd_desktop.formatting import time_marks
from qbd_desktop.library.library import Library
from qbd_desktop.structure import drawing
from qbd_desktop.structure.colours import MAGMA, VIRIDIS
from qbd_desktop.structure.drawing import Align, Box
from qbd_desktop.structure.features import Aspect
from qbd_desktop.structure.form import Form
from qbd_desktop.structure.overview import Overview
from qbd_desktop.structure.similarity import compare
from qbd_desktop.structure.spectrogram import FrequencyAxis, Picture, Scale, Shades, View

_LANES = {
    "sections": Box(90, 56, 1100, 36),
    "wave": Box(90, 98, 1100, 90),
    "spectrum": Box(90, 194, 1100, 384),
    "novelty": Box(90, 584, 1100, 70),
}
_MATRIX = Box(1330, 98, 556, 556)
_BAND = 24
_SIZE = (1980, 694)
_INK, _BLUE, _GREY = "#202020", "#0b57d0", "#f6f7f8"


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
    found = find_structure(
        library, source, reader.identify(library.store, source), features, detail
    )
    found = found.with_roles(voice_of(reader, library, source, features.duration, None))
    (overview,) = overviews
    width, height = map(int, _LANES["spectrum"][2:])
    view = View(0, features.duration, scale, width=width, height=height)
    painter = _PillowPainter()
    picture = reader.picture(source, overview, view)
    _draw_timeline(painter, found, picture, FrequencyAxis(scale, overview.rate / 2))
    _draw_matrix(painter, found, aspect)
    with saving(path, Kind.PICTURE) as draft:
        painter.image.save(draft, "PNG")
    return found.form


class _PillowPainter:
    star = "*"

    def __init__(self) -> None:
        self.image = Image.new("RGB", _SIZE, "white")
        self.draw, self._font = ImageDraw.Draw(self.image, "RGBA"), _font(14)

    def fill(self, box: Box, colour: str, alpha: int = 255) -> None:
        corners = box.left, box.top, box.left + box.width - 1, box.top + box.height - 1
        self.draw.rectangle(corners, f"{colour}{alpha:02x}")

    def shades(self, box: Box, shades: Shades, table: Shades) -> None:
        left, top, width, height = map(round, box)
        part = Image.fromarray(table[shades]).resize((width, height), Image.Resampling.BILINEAR)
        self.image.paste(part, (left, top), part.convert("RGBA"))

    def text(self, box: Box, text: str, align: Align = "centre", colour: str = "") -> None:
        while self.width_of(text) > box.width:
            text = text[:-1]
        x = box.left + (box.width - self.width_of(text)) * get_args(Align).index(align) / 2
        self.draw.text((x, box.top + box.height / 2), text, colour or _INK, self._font, "lm")

    def width_of(self, text: str) -> float:
        return self.draw.textlength(text, self._font)

    def heading(self, above: Box, text: str) -> None:
        self.draw.text((above.left, 28), text, _INK, _font(22), "lm")


def _draw_timeline(
    painter: _PillowPainter, found: TrackStructure, picture: Picture, axis: FrequencyAxis
) -> None:
    sections, wave, spectrum, novelty = _LANES.values()
    span, form, curve = (0.0, found.features.duration), found.form, found.analysis.novelty
    painter.heading(sections, found.source.name)
    for name, text in drawing.CAPTIONS.items():
        painter.fill(_LANES[name], _GREY)
        drawing.caption(painter, _LANES[name], text)
    painter.text(sections, form.note)
    drawing.section_bands(painter, sections, form.sections, span, form.summary)
    view = View(*span, width=int(wave.width), height=int(wave.height))
    drawing.waveform(painter, wave, picture, view, picture.peak, _BLUE)
    painter.shades(spectrum, picture.shades.T[::-1], MAGMA)
    drawing.level_bar(painter, spectrum)
    _side_ruler(painter, spectrum, [(1 - place, text) for place, text in axis.marks(0, 1, 10)])
    across = novelty.left + curve.times / span[1] * novelty.width
    down = novelty.top + (1 - curve.values / drawing.NOVELTY_TOP) * novelty.height
    painter.draw.line(list(zip(across.tolist(), down.tolist(), strict=True)), _BLUE, 2)
    _time_ruler(painter, novelty, span[1])


def _draw_matrix(painter: _PillowPainter, found: TrackStructure, aspect: Aspect) -> None:
    span = 0.0, found.features.duration
    painter.heading(_MATRIX, f"Self-similarity: {aspect}")
    painter.shades(_MATRIX, compare(found.features, found.features, aspect).shades(), VIRIDIS)
    drawing.matrix_sections(painter, _MATRIX, _BAND, [found.form.sections] * 2, (span, span))
    drawing.similarity_bar(painter, _MATRIX)
    marks = [(time / span[1], text) for time, text in time_marks(*span, int(_MATRIX.height / 80))]
    _side_ruler(painter, _MATRIX._replace(left=_MATRIX.left - _BAND), marks)
    _time_ruler(painter, _MATRIX, span[1])


def _side_ruler(painter: _PillowPainter, box: Box, marks: list[tuple[float, str]]) -> None:
    for place, text in marks:
        y = box.top + min(max(place * box.height, 6), box.height - 6)
        drawing.caption(painter, box._replace(top=y, height=0), text)


def _time_ruler(painter: _PillowPainter, box: Box, duration: float) -> None:
    bottom = box.top + box.height
    for time, text in time_marks(0, duration, int(box.width / 80)):
        x = box.left + time / duration * box.width
        painter.fill(Box(x, bottom, 1, 6), _INK)
        painter.text(Box(x - 40, bottom + 8, 80, 14), text)


def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    # Pillow's own font has no accented letters.
    for name in ("DejaVuSans.ttf", "segoeui.ttf", "Arial Unicode.ttf", "Arial.ttf"):
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
