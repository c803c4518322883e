"""How far a word of the lexicon is taken to be audible, where the library has not measured it."""

from functools import cache

from qbd_desktop.meaning.lexicon import Entry, lexicon
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import DETECTED

# On the scale of P(a), where a coin gets 0.25. Assumptions, not measurements.
DETECTED_GROUNDING = 0.5
_BY_KIND = {
    "genre": 0.4,
    "instrument": 0.4,
    "voice": 0.4,
    "texture": 0.35,
    "mood": 0.3,
    "era": 0.25,
    "use": 0.1,
}
# The first means "one instrument", and the second fires on much that is only plucked or droning.
_MISLEADING = ("solo", "indian")
_MEASURED_TEXTURES = frozenset(
    {"bright", "bass-heavy", "harsh", "smooth", "sparse", "dense", "spacious", "percussive"}
)


@cache
def _detected() -> frozenset[Entry]:
    found = (lexicon().by_key.get(key_of(trait)) for trait in DETECTED)
    return frozenset(entry for entry in found if entry)


def has_detector(entry: Entry) -> bool:
    """Without one, "banjo" only means the kind of music that banjos are usually in."""
    return entry in _detected()


def assumed_grounding(entry: Entry) -> float:
    return DETECTED_GROUNDING if has_detector(entry) else _BY_KIND[entry.kind]


def can_be_claimed(entry: Entry) -> bool:
    """Whether the word says no more than what the ear reports: a detector, or a general air."""
    if not entry.starred or entry.kind in ("era", "use") or entry.word in _MISLEADING:
        return False
    return entry.kind == "mood" or entry.word in _MEASURED_TEXTURES or has_detector(entry)
