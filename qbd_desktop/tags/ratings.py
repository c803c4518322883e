"""Star ratings, which every player stores in its own way."""

import math
from bisect import bisect_right

# The lowest stored value for each of one to five stars, as Windows reads them, and what it writes.
_BYTE_STEPS, _WINDOWS_BYTES = (1, 32, 96, 160, 224), (1, 64, 128, 196, 255)
_WMA_STEPS, _WINDOWS_WMA = (1, 13, 38, 63, 87), (1, 25, 50, 75, 99)
# Others spread the stars evenly over the range. No other scale has these values, but for the last.
_EVEN_BYTES, _PICARD_WMA = (51, 102, 153, 204, 255), (19, 39, 59, 79, 99)
_EVEN_OWNERS = ("musicbrainz", "traktor", "quodlibet", "rating wmp")
_WMA = "wm/shareduserrating"


def stars(name: str, stored: str) -> str:
    """A rating from 0 to 5 as text, or "" for none. `name` is the tag's, in lower case."""
    if not 0 < (value := _number(stored)) <= 255:
        return ""
    if name == _WMA or _is_byte(name, value):
        even, steps = (_PICARD_WMA, _WMA_STEPS) if name == _WMA else (_EVEN_BYTES, _BYTE_STEPS)
        value = bisect_right(even if value in even else steps, value)
    elif _is_fraction(name, stored):
        value *= 5
    elif value > 5:
        value /= 2 if value < 10 else 20
    return f"{round(value * 2) / 2:g}"


def stored_rating(name: str, old: str, rating: float) -> str:
    """Stars on the scale of the `old` value under this name, which may be empty."""
    value, index = _number(old), math.ceil(rating) - 1
    if name == _WMA:
        return str((_PICARD_WMA if value in _PICARD_WMA[:-1] else _WINDOWS_WMA)[index])
    if _is_byte(name, value):
        is_even = any(owner in name for owner in _EVEN_OWNERS) and value not in _WINDOWS_BYTES[1:-1]
        return str((_EVEN_BYTES if is_even or value in _EVEN_BYTES[:-1] else _WINDOWS_BYTES)[index])
    if _is_fraction(name, old):
        return f"{rating / 5:.1f}"
    if old[:1] in ("*", "★"):
        return old[0] * (index + 1)
    return f"{rating if 0 < value <= 5 else rating * 20:g}"


def _number(stored: str) -> float:
    try:
        return float(stored.replace(",", "."))
    except ValueError:
        return stored.count("*") + stored.count("★")


def _is_byte(name: str, value: float) -> bool:
    is_traktors = name.endswith("rating wmp") and not 0 < value <= 5
    return name.startswith("popm") or is_traktors or value > 100


def _is_fraction(name: str, stored: str) -> bool:
    is_marked = name.endswith("fmps_rating") or name.startswith("rating:")
    return 0 <= _number(stored) <= 1 and (is_marked or "." in stored or "," in stored)
