"""Star ratings, which every player stores in its own way."""

import re
from bisect import bisect_right

from qbd_desktop.containers.base import Container, Item
from qbd_desktop.containers.id3 import Id3Container

# The lowest stored value for each of one to five stars, as Windows reads them, and what it writes.
_POPULARIMETER_STEPS, _POPULARIMETER_VALUES = (1, 32, 96, 160, 224), (0, 1, 64, 128, 196, 255)
_WINDOWS_MEDIA_STEPS, _WINDOWS_MEDIA_VALUES = (1, 13, 38, 63, 87), (0, 1, 25, 50, 75, 99)
# Picard spreads its stars evenly over the range. No other scale has these values.
_PICARD_STAR = 51
_PICARD_WINDOWS_MEDIA = {19.0: 1, 39.0: 2}
_WINDOWS = b"Windows Media Player 9 Series"


def stars(name: str, stored: str) -> str:
    """A rating from 0 to 5 as text, or "" for none. `name` is the tag's, in lower case."""
    try:
        value = float(stored.replace(",", "."))
    except ValueError:
        value = stored.count("*") + stored.count("★")
    if not 0 < value <= 255:
        return ""
    if name == "wm/shareduserrating":
        value = _PICARD_WINDOWS_MEDIA.get(value) or bisect_right(_WINDOWS_MEDIA_STEPS, value)
    elif name.startswith("popm") or value > 100:
        is_even = value % _PICARD_STAR == 0
        value = value / _PICARD_STAR if is_even else bisect_right(_POPULARIMETER_STEPS, value)
    elif value < 1 or (value == 1 and (name.endswith("fmps_rating") or "." in stored)):
        value *= 5
    elif value > 5:
        value /= 2 if value < 10 else 20
    return f"{round(value * 2) / 2:g}"


def rated(tag: Container, old: Item, number: float) -> list[Item]:
    """A rating in place of `old`, on the scale of the player that wrote that. 0 is none."""
    name, whole = old.name.lower(), round(number)
    if isinstance(tag, Id3Container) and name == "popm":
        owner, _, rest = (tag.body(old.data) if old.data else _WINDOWS).partition(b"\0")
        is_picard, plays = b"musicbrainz" in owner.lower(), rest[1:]
        value = whole * _PICARD_STAR if is_picard else _POPULARIMETER_VALUES[whole]
        frame = Item(old.name, b"\0\0" + owner + bytes([0, value]) + plays)
        return [frame] if value or any(plays) else []
    if name == "wm/shareduserrating":
        text = str(_WINDOWS_MEDIA_VALUES[whole])
    elif name.endswith("fmps_rating") or name.startswith("rating:"):
        text = f"{number / 5:.1f}"
    else:
        text = str(whole if re.search(rb"[=\0][1-5]\0?$", old.data) else round(number * 20))
    return tag.render(old.name, [text]) if number else []
