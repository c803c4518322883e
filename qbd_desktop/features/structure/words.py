"""Words over time: what is heard when, and where the voice enters."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from qbd_desktop.errors import QbdError
from qbd_desktop.features.structure.reader import PATIENCE, Cancel
from qbd_desktop.features.structure.source import Source
from qbd_desktop.hearing.figures import Sounds
from qbd_desktop.hearing.spectra import PATCH_SECONDS
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import SHOWN, plain_words
from qbd_desktop.meaning.traits import COLUMN, traits_of_patches
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.children import ChildOnly, SharedChild
from qbd_desktop.structure.boundaries import TimeSeries
from qbd_desktop.structure.spectrogram import Floats

_KINDS_SHOWN = ("instrument", "instrument", "mood", "genre")
_SAME_STORY = 0.12  # a word whose fit follows a shown one this closely adds nothing
_SOLO = 0.5  # the chance that earns a brief instrument a lane
# Each passage lasts 3 s. Listening is the slowest part of the tab, so they are a little apart.
_SECONDS_APART = 4.0
_PASSAGES = (50, 200)
_LISTEN = ChildOnly("qbd_desktop.features.scan.listening:listen_throughout")


@dataclass(frozen=True)
class WordRows:
    """Passages of equal length from `start` to `end` seconds, and how well each word fits them."""

    start: float
    end: float
    words: list[str]
    kinds: list[str]  # empty for a query
    fits: Floats  # [words, passages], from 0 to 1
    detectors: Floats
    voice: TimeSeries  # in standard deviations of ordinary music


def hear(
    listener: SharedChild, library: Library, source: Source, duration: float, cancel: Cancel = None
) -> WordRows:
    """The voice, and a few unlike words that fit parts of this track well."""
    most = int(np.clip(duration / _SECONDS_APART, *_PASSAGES))
    with listener.turn(cancel) as child:
        return child.call(_hear, source, library.models, most, cancel=cancel, timeout=PATIENCE)


def voice_of(
    listener: SharedChild, library: Library, source: Source, duration: float, cancel: Cancel
) -> TimeSeries | None:
    """None without the models, which sections do not need, or for a sound too short to hear."""
    try:
        is_ready = library.models.ready()
        return hear(listener, library, source, duration, cancel).voice if is_ready else None
    except QbdError:
        return None


def _hear(source: Source, models: Models, most: int) -> WordRows:
    starts, detectors, _ = _LISTEN(source.path, models, source.start, source.end, most)
    passages = Sounds.of_passages(detectors.astype(np.float16), None)
    plain, fits = plain_words().words, plain_words().by_ear(passages).backed().T
    high = np.percentile(fits, 85, axis=1)
    telling = np.argsort(-(high + fits.mean(axis=1))).tolist()
    chosen = [[word.text for word in plain].index("vocals")]
    for kind in _KINDS_SHOWN:
        fitting = (row for row in telling if plain[row].kind == kind and high[row] >= SHOWN)
        new = (row for row in fitting if _difference(fits[row], fits[chosen]) > _SAME_STORY)
        chosen += islice(new, 1)
    # A solo may last for only two passages.
    peaks = np.sort(fits, axis=1)[:, -2:].min(axis=1)
    brief = (row for row in np.argsort(-peaks).tolist() if plain[row].kind == "instrument")
    chosen += islice((row for row in brief if high[row] < SHOWN and peaks[row] >= _SOLO), 1)
    step = float(np.diff(starts).mean()) if len(starts) > 1 else PATCH_SECONDS
    first = float(starts[0]) + (PATCH_SECONDS - step) / 2
    words, kinds = [plain[row].text for row in chosen], [plain[row].kind for row in chosen]
    voice = TimeSeries(first + step / 2, step, traits_of_patches(detectors)[:, COLUMN["vocal"]])
    last = first + step * len(starts)
    return WordRows(first, last, words, kinds, fits[chosen], detectors, voice)


def _difference(fit: Floats, others: Floats) -> float:
    return float(np.abs(others - fit).mean(axis=1).min())
