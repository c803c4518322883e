"""How far a track must be turned up or down to be as loud as the others."""

import math
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.store.results import FILE_STATE
from qbd_desktop.library.track import fields_of
from qbd_desktop.tags.fields import Fields

TARGET = -18.0  # LUFS, as in ReplayGain 2.0
_R128_TARGET = -23.0
_USUAL_OFFSET = 4.0  # stands in until an upgraded library has been heard again
_ON_BOTH_SPEAKERS = 3.01  # dB by which a mono file sounds louder than it measures
_MOST_BOOST = 12.0
_BELIEVABLE_GAIN = 60.0
_NUMBER = re.compile(r"\s*([-+]?\d{1,6}(?:[.,]\d+)?)")


class Level(NamedTuple):
    gain: float = 0.0  # in dB
    peak: float | None = None  # before the gain, where 1 is full scale; None if it is not known

    @property
    def factor(self) -> float:
        """As much of the gain as the peak leaves room for."""
        wanted: float = 10 ** (min(self.gain, _MOST_BOOST) / 20)
        return min(wanted, 1 / self.peak) if self.peak else wanted


def level_of(store: Store, catalog: Catalog, row: int, as_album: bool = False) -> Level:
    """From its tags, a check, or else what was heard. An album's tracks share `as_album`'s."""
    with store.reading() as db:
        tags = fields_of(db, catalog.tracks[row].id)
    for scope in ("album", "track") if as_album else ("track", "album"):
        if level := _tagged(tags, scope):
            return level
    albums = album_index(catalog).numbers
    rows = np.flatnonzero(albums == albums[row]) if as_album else np.array([row])
    rms, offsets = (catalog.sounds.measure(name)[rows] for name in ("loudness", "lufs_offset"))
    heard = rms.astype(float) + np.nan_to_num(offsets, nan=_USUAL_OFFSET)
    lufs, peaks, channels = (
        checked_figures(store, catalog, name, rows) for name in ("lufs", "truepeak", "channels")
    )
    lufs = np.where(np.isnan(lufs), heard, lufs + np.where(channels == 1, _ON_BOTH_SPEAKERS, 0))
    known = np.isfinite(lufs) & (catalog.durations[rows] > 0)
    if not known.any():
        return Level()
    power = np.average(10 ** (lufs[known] / 10), weights=catalog.durations[rows[known]])
    peak = 10 ** (float(peaks.max()) / 20)
    return Level(TARGET - 10 * math.log10(power), None if math.isnan(peak) else peak)


def checked_figures(store: Store, catalog: Catalog, name: str, rows: Rows) -> NDArray[np.float32]:
    """A check's "lufs", "truepeak" or "channels". NaN until then, and for a part of a file."""
    query = f"""SELECT key, json_extract(data, '$.{name}') FROM json_each(?)
        CROSS JOIN tracks ON tracks.id = value AND start = 0 AND "end" IS NULL
        CROSS JOIN results ON subject = file_id AND analyser = 'check'
        CROSS JOIN files ON files.id = file_id AND state = {FILE_STATE}"""
    figures = np.full(len(rows), np.nan, np.float32)
    with store.reading() as db:
        found = dict(db.execute(query, (str(catalog.ids[rows].tolist()),)))
    figures[list(found)] = np.array(list(found.values()), np.float32)
    return figures


def _tagged(tags: Fields, scope: str) -> Level | None:
    gain, peak = _number(tags, f"{scope}gain"), _number(tags, f"{scope}peak")
    if (steps := _number(tags, f"r128{scope}gain")) is not None:
        gain = steps / 256 + TARGET - _R128_TARGET
    if gain is None or abs(gain) > _BELIEVABLE_GAIN:
        return None
    # Some taggers write the peak as a 16-bit sample.
    return Level(gain, peak if peak and 0 < peak < 8 else None)


def _number(tags: Fields, name: str) -> float | None:
    match = _NUMBER.match("".join(tags.get(name, ())[:1]).replace("\N{MINUS SIGN}", "-"))
    return float(match[1].replace(",", ".")) if match else None
