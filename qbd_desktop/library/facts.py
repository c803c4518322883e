"""A track's measured figures, tags and cover, ready to be shown."""

from pathlib import Path

from qbd_desktop.library.catalog import Catalog
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store import Store
from qbd_desktop.library.track import fields_of
from qbd_desktop.library.wording import clock

_LABELS = {
    "genre": "Genre",
    "style": "Style",
    "mood": "Mood",
    "qbd_instruments": "Instruments",
    "qbd_words": "Words",
    "grouping": "Grouping",
    "albumartist": "Album artist",
    "composer": "Composer",
    "date": "Date",
    "discnumber": "Disc",
    "tracknumber": "Track",
    "bpm": "BPM tag",
    "key": "Key tag",
    "rating": "Stars",
    "comment": "Comment",
}


def facts_of(store: Store, catalog: Catalog, row: int) -> list[tuple[str, str]]:
    track, bpm, key = catalog.tracks[row], catalog.bpm(row), catalog.key(row)
    with store.reading() as db:
        fields = fields_of(db, track.id)
    measured = [
        f"{bpm:.0f} BPM" if bpm else "",
        (f"{key[:-1]} minor" if key.endswith("m") else f"{key} major") if key else "",
        f"{catalog.sounds.measure('loudness')[row]:.0f} dBFS" if catalog.heard[row] else "",
    ]
    facts = [
        ("Measured", ", ".join(filter(None, measured))),
        *((label, "; ".join(fields.get(name, ()))) for name, label in _LABELS.items()),
        ("File", Path(track.path).name + (f", from {clock(track.start)}" if track.is_span else "")),
    ]
    return [(label, displayable(value)) for label, value in facts if value]


def cover_of(path: Path) -> bytes | None:
    from qbd_desktop.tags.reading import read_cover

    return read_cover(path)
