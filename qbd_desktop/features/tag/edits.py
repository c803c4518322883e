"""What is to be written to a file, whether proposed or typed, and what came of it."""

import contextlib
import json
import re
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.listing import recheck
from qbd_desktop.features.scan.walk import stamp_at
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.history import history_of
from qbd_desktop.library.names import displayable
from qbd_desktop.library.store.database import Store
from qbd_desktop.library.track import Track
from qbd_desktop.meaning.query.filters import CAMELOT, keys_in
from qbd_desktop.runtime.pools import check
from qbd_desktop.tags.cue import OF_FILE, OF_ONE_TRACK
from qbd_desktop.tags.edits import Edit
from qbd_desktop.tags.fields import (
    LIST_FIELDS,
    PROVENANCE,
    TRACK_FIELDS,
    Fields,
    fields_for,
    split_list,
)
from qbd_desktop.tags.languages import language_code
from qbd_desktop.tags.replacing import Stamp

MOST_VALUE_LETTERS = 1000
MOST_BPM = 999
EDITABLE = fields_for("editable")
BPM_SCALES = {"half": 0.5, "double": 2.0}  # typed for the BPM, they act on each file's own
LIBRARY_STARS = "library"  # typed for the stars, it gives each file those that QBD shows
# Where a file lists several of these, "A; B" stays a list. Elsewhere it is one name.
_PEOPLE = ("artist", "albumartist", "composer", "conductor", "performer", "label")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LOOSE = re.compile(r"[ _-]")
_BLOCK = 2000
_OF_A_CHAPTER = (*OF_ONE_TRACK, "tracknumber")
_MOST_READ_UNASKED = 100  # files, of which the file system reports no change
_TOTALS = {"tracknumber": "tracktotal", "discnumber": "disctotal"}
_VORBIS = ("FLAC", "Ogg Vorbis", "Opus", "Speex", "Theora")
# The formats in which other programs expect a total to have a tag of its own.
_TOTAL_APART = {"tracknumber": (*_VORBIS, "WMA"), "discnumber": _VORBIS}


class Change(NamedTuple):
    field: str
    old: list[str]
    new: list[str]


class FileWrite(NamedTuple):
    file_id: int
    path: str
    stamp: Stamp  # as the preview knew the file
    old: Fields
    new: Fields
    chosen: Collection[str] = ()  # marks of the values that QBD picked, and no person typed
    recording_id: int | None = None  # that they were picked for
    repeated: Mapping[str, str] = {}  # what a first new tag copies from an older kind
    wiped: Mapping[str, list[str]] = {}  # other values of a cleared field, in older kinds of tag
    uncovered: Mapping[str, list[str]] = {}  # what a cleared field will show from another name

    @property
    def changes(self) -> list[Change]:
        return [Change(name, self.old[name], new) for name, new in self.new.items()]


class FileOutcome(NamedTuple):
    path: str
    changes: list[Change]
    skipped: str | None = None  # why the file was left alone
    spared: tuple[str, ...] = ()  # fields in which an undo kept someone's later edit
    uncovered: Mapping[str, list[str]] = {}  # what a cleared field now shows from another name

    @property
    def remark(self) -> str | None:
        """What a person should be told about this file."""
        if self.skipped:
            return f"Skipped. {self.skipped}"
        if self.spared:
            return f"Later edits were kept: {', '.join(map(title_of, self.spared))}."
        others = [f"{title_of(name)} “{'; '.join(new)}”" for name, new in self.uncovered.items()]
        return f"Another tag was kept, and shows now: {', '.join(others)}." if others else None


def title_of(name: str) -> str:
    """Among tags, no heading needs to say that it is one."""
    return TRACK_FIELDS[name].heading.removesuffix(" tag")


def changes_in(edit: Edit) -> list[Change]:
    return [Change(f, edit.before[f], new) for f, new in edit.after.items() if f != PROVENANCE]


def repeated_by(stored: Iterable[str], changed: Collection[str] = ()) -> dict[str, str]:
    """What a first new tag copies from an older kind, beside the fields that are changed."""
    pairs = (entry.split("=", 1) for entry in stored)
    return {name: text for name, text in pairs if name not in changed}


def chaptered_files(store: Store, file_ids: Iterable[int]) -> set[int]:
    """Those whose tracks are chapters, which share the file's tags. A CUE sheet has its own."""
    query = f"""SELECT file_id FROM tracks JOIN track_fields ON track_id = id
        WHERE file_id IN (SELECT value FROM json_each(?))
        AND json_type(fields, '$.{OF_FILE}') IS NOT NULL"""
    with store.reading() as db:
        return {number for (number,) in db.execute(query, (json.dumps([*file_ids]),))}


def writable(
    store: Store, tracks: Iterable[Track], names: Iterable[str] = ()
) -> tuple[list[Track], dict[str, str]]:
    """A track for each file in which these fields can be set, and by path why others cannot."""
    files = {track.file_id: track for track in tracks}
    chaptered = chaptered_files(store, (t.file_id for t in files.values() if t.is_span))
    own = next((title_of(name) for name in names if name in _OF_A_CHAPTER), None)
    refused = {}
    for track in files.values():
        if track.file_id in chaptered:
            if own:
                refused[track.path] = f"“{own}” is each chapter's own, and cannot be edited."
        elif track.is_span:
            refused[track.path] = "A CUE sheet names its tracks."
    return [track for track in files.values() if track.path not in refused], refused


def stored_files(store: Store, tracks: Iterable[Track]) -> Iterator[tuple[Track, Stamp, Fields]]:
    """For tracks that are `writable`: their files' own fields, as they were last read."""
    query = """SELECT file_id, size, modified, fields FROM files JOIN tracks t ON files.id = file_id
        JOIN track_fields ON track_id = t.id WHERE files.id IN (SELECT value FROM json_each(?))"""
    waiting = iter(tracks)
    while block := list(islice(waiting, _BLOCK)):
        with store.reading() as db:
            records = db.execute(query, (json.dumps([track.file_id for track in block]),))
            found = {number: record for number, *record in records}
        for track in block:
            if track.file_id not in found:
                raise QbdError(f"{track.path} is no longer in the library.")
            size, modified, stored = found[track.file_id]
            fields = json.loads(stored)
            if own := fields.pop(OF_FILE, None):
                fields = {name: v for name, v in (fields | json.loads(own[0])).items() if v}
            yield track, Stamp(size, modified), fields


def reread(
    store: Store, tracks: Sequence[Track], cancel: threading.Event | None = None
) -> dict[int, Fields]:
    """Takes in the tags that other programs have changed. Gives those tracks' former fields."""
    query = "SELECT size, modified, touched, sheets FROM files WHERE id = ?"
    former = {}
    for track, _, fields in stored_files(store, tracks):
        check(cancel)
        with store.reading() as db:
            listed = db.execute(query, (track.file_id,)).fetchone()
        with contextlib.suppress(OSError):  # a write says so if the file is missing
            # On FAT, a tagger can leave the size and the times as they were.
            is_few = len(tracks) <= _MOST_READ_UNASKED
            may_differ = is_few or stamp_at(track.path, listed[-1]) != listed
            if may_differ and recheck(store, Path(track.path)):
                former[track.id] = fields
    return former


def shared_values(
    store: Store, tracks: Sequence[Track], cancel: threading.Event | None = None
) -> dict[str, str | None]:
    """The text of each editable field, as the files have it now, or None where they differ."""
    reread(store, tracks, cancel)
    first: Fields | None = None
    same = [field.name for field in EDITABLE]
    for _, _, fields in stored_files(store, tracks):
        check(cancel)
        first = fields if first is None else first
        same = [name for name in same if fields.get(name) == first.get(name)]
    texts = {name: displayable("; ".join((first or {}).get(name, ()))) for name in same}
    hidden = _OF_A_CHAPTER if all(track.is_span for track in tracks) else ()
    return {field.name: texts.get(field.name) for field in EDITABLE if field.name not in hidden}


def file_write(
    track: Track, stamp: Stamp, fields: Fields, values: Fields, is_outrated: bool = False
) -> FileWrite | None:
    """None if the file has these values already. If it `is_outrated` by other stars in the library,
    its own are a change all the same."""
    new = {name: given for name, given in values.items() if given != fields.get(name, [])}
    restated = {"rating": values["rating"]} if is_outrated else {}
    if not (new or restated):
        return None
    new |= restated
    old = {name: fields.get(name, []) for name in new}
    # Clearing alone begins no tag.
    repeated = repeated_by(fields.get("repeated", ()), new) if any(new.values()) else {}
    write = FileWrite(track.file_id, track.path, stamp, old, new, repeated=repeated)
    if cleared := [name for name in new if old[name] and not new[name]]:
        from qbd_desktop.tags.clearing import side_effects  # holds mutagen back

        wiped, uncovered = side_effects(Path(track.path), cleared)
        return write._replace(wiped=wiped, uncovered=uncovered)
    return write


def typed_edits(
    store: Store,
    tracks: Iterable[Track],
    typed: Mapping[str, str],
    seen: Mapping[int, Fields] = {},
    catalog: Catalog | None = None,
) -> Iterator[FileWrite]:
    """The writes that give `writable` tracks a person's own values. An empty text clears its field.

    A value is replaced only if it is still as the person has `seen` it, by track.
    LIBRARY_STARS needs the `catalog`.
    """
    texts = {editable_field(name): text for name, text in typed.items()}
    stars = _library_stars(store, catalog) if catalog and "rating" in texts else {}
    if catalog and texts.get("rating", "").strip().lower() == LIBRARY_STARS:
        del texts["rating"]
    scale = BPM_SCALES.get(texts.get("bpm", "").strip().lower())
    values = {
        name: typed_values(name, text) for name, text in texts.items() if not scale or name != "bpm"
    }
    for track, stamp, fields in stored_files(store, tracks):
        own = {
            name: split_list(given[0]) if given and len(fields.get(name, ())) > 1 else given
            for name, given in values.items()
            if name in _PEOPLE
        }
        if scale and (bpm := scaled_bpm("".join(fields.get("bpm", ())[:1]), scale)):
            own["bpm"] = [str(bpm)]
        if track.id in stars and "rating" not in values and not track.is_span:
            own["rating"] = stars[track.id]
        for name in _TOTALS:
            if values.get(name):
                own |= _with_total(name, values[name][0], fields)
        is_outrated = track.id in stars and values.get("rating") not in (None, stars[track.id])
        if write := file_write(track, stamp, fields, values | own, is_outrated):
            known = seen.get(track.id, fields)
            yield write._replace(old={name: known.get(name, []) for name in write.new})


def _library_stars(store: Store, catalog: Catalog) -> dict[int, list[str]]:
    """By track id, for the tracks that were rated in QBD or by an import."""
    stars = history_of(store, catalog).stars
    rated = zip(catalog.ids[stars >= 0].tolist(), stars[stars >= 0].tolist(), strict=True)
    return {track_id: typed_values("rating", f"{given:.0f}") for track_id, given in rated}


def _with_total(name: str, typed: str, fields: Fields) -> Fields:
    """A typed 4 keeps the file's total, 4/10 changes it wherever it is held, and 4/ clears it."""
    number, slash, total = typed.partition("/")
    found = re.search(r"(?:/|of)\s*([0-9]+)", "".join(fields.get(name, ())[:1]))
    inline, has_tag = found[1] if found else "", _TOTALS[name] in fields
    is_apart = has_tag or (not inline and "".join(fields.get("format", ())) in _TOTAL_APART[name])
    values = {_TOTALS[name]: [total] if total else []} if slash and is_apart else {}
    if is_apart and not inline:
        total = ""
    elif not slash and number.isdigit():
        total = inline
    return {name: [f"{number}/{total}" if total else number]} | values


def editable_field(typed: str) -> str:
    """A field's own name, from any that filters, exports and headings give it."""
    names = {
        _LOOSE.sub("", alias.lower()): field.name
        for field in EDITABLE
        for alias in (field.name, field.exported, title_of(field.name), *field.filters)
    }
    if name := (names | {"year": "date"}).get(_LOOSE.sub("", typed.lower())):
        return name
    usual = ", ".join(field.name.removesuffix("number") for field in EDITABLE)
    raise QbdError(f"“{typed}” cannot be edited. These can: {usual}.")


def typed_values(name: str, text: str) -> list[str]:
    """What a person typed for a field, as values that every format can hold."""
    lines = (_CONTROLS.sub(" ", line).strip() for line in text.splitlines())
    text = ("\n" if name == "comment" else " ").join(lines).strip()
    if len(text) > MOST_VALUE_LETTERS:
        raise QbdError(f"A value can have at most {MOST_VALUE_LETTERS:,} characters.")
    if not text or name in LIST_FIELDS:
        return split_list(text)
    if name == "rating" and text == "0":
        return []
    if name == "language":
        if not all(codes := [language_code(part) for part in split_list(text)]):
            raise QbdError("Language must be a name such as French, or three letters such as fra.")
        return list(dict.fromkeys(codes))
    if name not in _FORMS:
        return [text]
    parse, form = _FORMS[name]
    if not (value := parse(text)):
        raise QbdError(f"{title_of(name)} must be {form}.")
    return [str(value)]


def scaled_bpm(text: str, scale: float = 1) -> int | None:
    with contextlib.suppress(ValueError, OverflowError):
        if 1 <= (bpm := round(scale * float(text.replace(",", ".")))) <= MOST_BPM:
            return bpm
    return None


def _position(text: str) -> str | None:
    if found := re.fullmatch(r"0*([0-9]{1,4})(?:\s*(?:/|of)\s*0*([1-9][0-9]{0,3}|))?", text):
        return "/".join(part for part in found.groups() if part is not None)
    return text.upper() if re.fullmatch(r"[A-Za-z][0-9]{0,2}", text) else None


def _date(text: str) -> str | None:
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}", text):
        with contextlib.suppress(ValueError):
            return date.fromisoformat(f"{text}-01-01"[:10]).isoformat()[: len(text)]
    return None


def _key(text: str) -> str | None:
    if len(keys := keys_in(text)) != 1:
        return None
    return (CAMELOT if text[0].isdigit() else KEYS)[keys[0]]


def _stars(text: str) -> int | None:
    if re.fullmatch("[*★]{1,5}", text):
        return len(text)
    return int(text) if re.fullmatch("[1-5]", text) else None


_POSITION = _position, "like 3, 3/12 or A1"
_DATE = _date, "like 1999, 1999-03 or 1999-03-27"
_FORMS: dict[str, tuple[Callable[[str], object], str]] = {
    "bpm": (scaled_bpm, f"a number from 1 to {MOST_BPM}"),
    "key": (_key, "like Am, F#, Eb minor or 8A"),
    "rating": (_stars, "a whole number from 0 to 5"),
    "tracknumber": _POSITION,
    "discnumber": _POSITION,
    "date": _DATE,
    "originaldate": _DATE,
}
