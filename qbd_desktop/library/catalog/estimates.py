"""How sure a measured tempo or key is, and how that is put into words."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.hearing.figures import KEYS, Sounds
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.meaning.query.filters import CAMELOT, keys_in

# The least chance of a value that is written to files, or shown without a doubt. Nine in ten of
# those above it are right.
_SURE = {"bpm": 0.8, "key": 0.7}
_LIKELY = 0.1  # the least chance of an alternative that is worth naming
_FAR_HERTZ = 6  # from 440; about a quarter of a semitone, beyond any orchestra's own pitch


def is_sure(sounds: Sounds, measure: str, rows: Any = slice(None)) -> NDArray[np.bool_]:
    """Of "bpm" or "key". A value of the first release has no chance, and is never sure."""
    return sounds.measure(f"{measure}_chance")[rows] >= _SURE[measure]


def estimate_facts(catalog: Catalog, row: int, camelot: bool) -> list[tuple[str, str]]:
    """For the Track panel. A text is empty if there is nothing to say."""
    tuning = catalog.heard_value("tuning", row) or 440
    is_far = abs(tuning - 440) >= _FAR_HERTZ
    return [
        ("Tempo", _estimate(catalog, row, "bpm", "{:.0f} BPM".format)),
        ("Key", _estimate(catalog, row, "key", partial(key_name, camelot=camelot))),
        ("Tuning", f"A = {tuning:.0f} Hz" if is_far else ""),
    ]


def _estimate(catalog: Catalog, row: int, measure: str, spelt: Callable[[Any], str]) -> str:
    names = measure, f"{measure}_chance", f"other_{measure}", f"other_{measure}_chance"
    value, chance, other, other_chance = (catalog.heard_value(name, row) for name in names)
    if value is None:
        return ""
    if is_sure(catalog.sounds, measure, row):
        return spelt(value)
    if chance is None:
        return f"Perhaps {spelt(value)} (to be measured again)"
    alternative = f"\nor {spelt(other)} ({other_chance:.0%})" if other_chance >= _LIKELY else ""
    return f"Perhaps {spelt(value)} ({chance:.0%}){alternative}"


def respelt_key(text: str, camelot: bool) -> str:
    """As "Am" or "8A". A text that names no one key stays as it is."""
    return (CAMELOT if camelot else KEYS)[keys[0]] if len(keys := keys_in(text)) == 1 else text


def key_name(key: str, camelot: bool = False) -> str:
    if camelot:
        return respelt_key(key, camelot)
    return f"{key[:-1]} minor" if key.endswith("m") else f"{key} major"
