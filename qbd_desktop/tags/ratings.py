"""Star ratings, which every player stores in its own way."""

from bisect import bisect_right

# The lowest stored value for each of one to five stars, as Windows reads them.
_POPULARIMETER_STEPS = (1, 32, 96, 160, 224)
_WINDOWS_MEDIA_STEPS = (1, 13, 38, 63, 87)


def stars(name: str, stored: str) -> str:
    """A rating from 0 to 5 as text, or "" for none. `name` is the tag's, in lower case."""
    try:
        value = float(stored.replace(",", "."))
    except ValueError:
        value = stored.count("*") + stored.count("★")
    if not 0 < value <= 255:
        return ""
    if name == "wm/shareduserrating":
        value = bisect_right(_WINDOWS_MEDIA_STEPS, value)
    elif name == "popm" or value > 100:
        value = bisect_right(_POPULARIMETER_STEPS, value)
    elif value < 1 or (value == 1 and (name.endswith("fmps_rating") or "." in stored)):
        value *= 5
    elif value > 5:
        value /= 2 if value < 10 else 20
    return f"{round(value * 2) / 2:g}"
