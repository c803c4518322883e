"""The values of the fields that `tags/fields.py` declares: to show, sort, filter and export.

The catalog holds only the few that every view needs. The others stay in the store until asked for.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.formatting import clock
from qbd_desktop.hearing.figures import KEYS
from qbd_desktop.library.catalog.catalog import CATALOG, TAGS, Catalog, Rows
from qbd_desktop.library.catalog.estimates import estimate_facts, is_sure, respelt_key
from qbd_desktop.library.catalog.history import as_days, history_of, history_stamp
from qbd_desktop.library.catalog.loudness import checked_figures
from qbd_desktop.library.catalog.shapes import shape_cells, shape_numbers, shape_values
from qbd_desktop.library.names import displayable, fold
from qbd_desktop.library.store.database import Store
from qbd_desktop.meaning.query.filters import CAMELOT, keys_in
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import PROVENANCE, TRACK_FIELDS, Field, Fields, fields_for, year_of

Values = NDArray[np.floating[Any]]
Columns = dict[str, list[Any]]
TEXT_KINDS = ("text", "list", "folder")
EXPORTED = [field for field in TRACK_FIELDS.values() if field.exported]
_STORED = "FROM tracks t JOIN files ON files.id = file_id JOIN track_fields ON track_id = t.id"
_NUMBER = re.compile(r"[-+]?\d{1,9}(?:\.\d+)?")
_COMPARED_BYTES = {"text": 48, "list": 48, "folder": 400}
_BLOCK = 2000
# Filters, columns and sorting go by these tags where a person gave them. Exports list both.
_TAG_FIRST = {"year": "originaldate", "tempo": "bpm", "tonality": "key", "camelot": "key"}
# The library's history has a say in these.
HISTORY_FIELDS = ("rating", "plays", "skips", "played", "added")


@memo(TAGS)
def distinct_values(
    store: Store, catalog: Catalog, field: Field, spelt: Callable[[Any], Any] | None = None
) -> tuple[Rows, list[Any]]:
    """For each row a place in the list, which has each of the field's values once, as `spelt`."""
    places, values = _read_values(store, catalog, field)
    return places.astype(np.int32), list(map(spelt, values)) if spelt else values


def numbers_of(store: Store, catalog: Catalog, field: Field) -> Values:
    """What each row is sorted and compared by, NaN for none. A text has its alphabetical rank."""
    values = _plain_numbers(store, catalog, field)
    if field.name in _TAG_FIRST:
        given = _given(store, catalog, field)
        values = np.where(np.isnan(given), values, given)
    if field.kind == "camelot":
        places = _ranks([*(code.zfill(3) for code in CAMELOT), ""], 3)
        values = places[np.nan_to_num(values, nan=-1).astype(np.intp)]
    return values


def _ask_for_columns(store: Store, catalog: Catalog) -> None:
    for field in (*fields_for("column"), TRACK_FIELDS["added"]):
        numbers_of(store, catalog, field)


@memo(TAGS, on_disk=_ask_for_columns)
def _tag_numbers(store: Store, catalog: Catalog, name: str, by_people: bool) -> Values:
    field = TRACK_FIELDS[name]
    places, values = _read_values(store, catalog, field, by_people)
    if field.kind in TEXT_KINDS:
        return _ranks(values, _COMPARED_BYTES[field.kind])[places]
    precision: Any = np.float64 if field.kind == "day" else np.float32
    return np.array([_number(field, value) for value in values], precision)[places]


def _given(store: Store, catalog: Catalog, field: Field) -> Values:
    """The tag that comes before this field. NaN where there is none, or QBD wrote it."""
    return _tag_numbers(store, catalog, _TAG_FIRST[field.name], True)


@memo(CATALOG)
def _checked_numbers(store: Store, catalog: Catalog, name: str) -> Values:
    return checked_figures(store, catalog, name, np.arange(len(catalog)))


@memo(CATALOG, until=history_stamp)
def _history_numbers(store: Store, catalog: Catalog, name: str) -> Values:
    history = history_of(store, catalog)
    if name == "rating":
        tagged = _tag_numbers(store, catalog, name, False)
        stars = np.where(np.isnan(history.stars), tagged, history.stars)
        return np.where(stars > 0, stars, np.nan)
    if name == "added":
        return np.fmin(_tag_numbers(store, catalog, name, False), np.floor(as_days(history.added)))
    return as_days(history.played) if name == "played" else getattr(history, name)


def _history_values(store: Store, catalog: Catalog, name: str, rows: Rows) -> list[Any]:
    """As they are exported, and None for none."""
    if name == "played":
        numbers: Values = history_of(store, catalog).played
    else:
        numbers = _history_numbers(store, catalog, name)
    distinct, places = np.unique(numbers[rows], return_inverse=True)
    plain = {"played": iso_time, "added": _iso_day}.get(name, _whole_if_possible)
    found = [None if math.isnan(number) else plain(number) for number in distinct.tolist()]
    return np.array(found, object)[places].tolist()


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).astimezone().isoformat(timespec="seconds")


def _iso_day(number: float) -> str:
    digits = str(int(number))
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"


def _whole_if_possible(number: float) -> float:
    return int(number) if number == math.floor(number) else number


def _plain_numbers(store: Store, catalog: Catalog, field: Field) -> Values:
    if field.name in HISTORY_FIELDS:
        return _history_numbers(store, catalog, field.name)
    if field.source == "track.duration":
        return catalog.durations
    if field.source.startswith("heard."):
        return catalog.sounds.measure(field.source.removeprefix("heard."))
    if field.source.startswith("checked."):
        return _checked_numbers(store, catalog, field.name)
    if field.source.startswith("shape."):
        return shape_numbers(catalog, field)
    return _tag_numbers(store, catalog, field.name, False)


def cells_of(store: Store, catalog: Catalog, field: Field) -> Callable[[int], str]:
    """Gives a row's text without touching the store."""
    plain = _plain_cells(store, catalog, field)
    if field.name not in _TAG_FIRST:
        return plain
    given = _given(store, catalog, field)

    def cell(row: int) -> str:
        if math.isnan(value := float(given[row])):
            return plain(row)
        return _shown(field, KEYS[int(value)] if field.source == "heard.key" else value)

    return cell


def _plain_cells(store: Store, catalog: Catalog, field: Field) -> Callable[[int], str]:
    if field.source in ("heard.bpm", "heard.key"):
        sure = partial(is_sure, catalog.sounds, field.source.removeprefix("heard."))
        heard = _held(catalog, field)

        def estimate(row: int) -> str:
            text = _shown(field, heard(row))
            return f"{text}?" if text and not sure(row) else text

        return estimate
    if field.name in HISTORY_FIELDS:
        numbers = _history_numbers(store, catalog, field.name)
        text_of = _iso_day if field.kind == "day" else "{:.7g}".format
        return lambda row: text_of(numbers[row]) if numbers[row] > 0 else ""
    if field.source.startswith("checked."):
        figures = _plain_numbers(store, catalog, field)
        return lambda row: "" if np.isnan(figures[row]) else f"{figures[row]:.1f}"
    if field.source.startswith("shape."):
        return shape_cells(catalog, field)
    if field.source:
        value_of = _held(catalog, field)
        return lambda row: _shown(field, value_of(row))
    places, values = distinct_values(store, catalog, field)
    return lambda row: _shown(field, values[places[row]])


def columns_of(store: Store, catalog: Catalog, rows: Rows) -> Columns:
    """The fields of a block of rows, under their names in exports."""
    tags = _tags_of(store, catalog, rows.tolist())
    present, columns = set().union(*tags), {}
    for field in EXPORTED:
        values: list[Any]
        if field.name in HISTORY_FIELDS:
            values = _history_values(store, catalog, field.name, rows)
        elif field.source:
            values = _held_values(catalog, field, rows)
        else:
            name, blank = field.name, "" if field.kind in TEXT_KINDS else None
            values = [blank] * len(rows)
            if name in present:
                values = ["; ".join(own[name]) if name in own else blank for own in tags]
            if name in present and field.kind in ("number", "tempo"):
                numbers = {text: _plain_number(field, text) for text in set(values) - {None}}
                values = list(map(numbers.get, values))
        columns[field.exported] = values
    return columns


def records_of(store: Store, catalog: Catalog, rows: Rows) -> Iterator[dict[str, Any]]:
    """The same row by row, for any number of them."""
    for start in range(0, len(rows), _BLOCK):
        columns = columns_of(store, catalog, rows[start : start + _BLOCK])
        for values in zip(*columns.values(), strict=True):
            yield dict(zip(columns, values, strict=True))


def facts_of(
    store: Store, catalog: Catalog, row: int, camelot: bool = False
) -> list[tuple[str, str]]:
    """For the Track panel. Tags are given as the file spells them, except for the key."""
    track, loudness = catalog.tracks[row], catalog.heard_value("loudness", row)
    (tags,) = _tags_of(store, catalog, [row])
    texts = {field: "; ".join(tags.get(field.name, ())) for field in fields_for("fact")}
    texts[TRACK_FIELDS["key"]] = respelt_key(texts[TRACK_FIELDS["key"]], camelot)
    tagged = texts[stars := TRACK_FIELDS["rating"]]
    for field in map(TRACK_FIELDS.__getitem__, HISTORY_FIELDS):
        texts[field] = _plain_cells(store, catalog, field)(row)
    if tagged not in ("", "0", texts[stars]):
        texts[stars] = f"{texts[stars] or 'None'} (the file's tag has {tagged})"
    shape = [TRACK_FIELDS[name] for name in ("opening", "intro", "ending")]
    facts = [
        *((field.heading, shape_cells(catalog, field)(row)) for field in shape),
        ("Loudness", "" if loudness is None else f"{loudness:.0f} dBFS"),
        *((field.heading, _shown(field, text)) for field, text in texts.items()),
        ("File", Path(track.path).name + (f", from {clock(track.start)}" if track.is_span else "")),
    ]
    shown = (
        *estimate_facts(catalog, row, camelot),
        *((name, displayable(text)) for name, text in facts),
    )
    return [(label, value) for label, value in shown if value]


def _held(catalog: Catalog, field: Field) -> Callable[[int], Any]:
    origin, _, name = field.source.partition(".")
    return partial(catalog.heard_value, name) if origin == "heard" else catalog.tracks.getter(name)


def _held_values(catalog: Catalog, field: Field, rows: Rows) -> list[Any]:
    origin, _, name = field.source.partition(".")
    if origin == "heard":
        return catalog.heard_values(name, rows)
    if origin == "shape":
        return shape_values(catalog, field, rows)
    values = catalog.tracks.values(name, rows)
    return [each and round(each, 3) for each in values] if field.kind == "seconds" else values


def _tags_of(store: Store, catalog: Catalog, rows: list[int]) -> list[Fields]:
    query = """SELECT coalesce(fields, '{}') FROM json_each(?) wanted
        LEFT JOIN track_fields ON track_id = wanted.value"""
    with store.reading() as db:
        found = db.execute(query, (json.dumps(catalog.ids[rows].tolist()),)).fetchall()
    return json.loads(f"[{','.join([fields for (fields,) in found])}]")


def _read_values(
    store: Store, catalog: Catalog, field: Field, by_people: bool = False
) -> tuple[Rows, list[Any]]:
    if field.source:
        return catalog.tracks.distinct(field.source.removeprefix("track."))
    not_ours = f"""AND NOT instr(lower(coalesce(json_extract(fields, '$.{PROVENANCE}'), '')),
        lower('"{field.name}=' || json_extract(tag, '$[0]') || '"'))"""
    query = f"""SELECT json_extract(fields, '$.{field.name}') AS tag, group_concat(track_id)
        FROM track_fields WHERE instr(fields, '"{field.name}"') AND tag NOT NULL
        {not_ours if by_people else ""} GROUP BY 1"""
    if field.name == "added":
        query = f"""SELECT json_array(added), group_concat(t.id) {_STORED}
            WHERE added NOT NULL GROUP BY 1"""
    places, values = np.zeros(len(catalog), np.intp), [""]
    with store.reading() as db:
        for texts, ids in db.execute(query):
            places[catalog.rows_of(np.fromstring(ids, np.int64, sep=","))] = len(values)
            values.append(displayable("; ".join(json.loads(texts))))
    return places, values


def _ranks(texts: Sequence[str], most_bytes: int) -> Values:
    # As bytes, because numpy sorts those without holding the GIL.
    folded = np.array([fold(text).encode() for text in texts], f"S{most_bytes}")
    ranks = np.unique(folded, return_inverse=True)[1].astype(np.float32)
    ranks[folded == b""] = np.nan
    return ranks


def _number(field: Field, value: Any) -> float | None:
    if not isinstance(value, str):
        return value
    if field.kind == "year":
        return year_of({"date": [value]})
    if field.kind == "key":
        return keys[0] if len(keys := keys_in(value)) == 1 else None
    found = _NUMBER.match(value.replace("-", "") if field.kind == "day" else value)
    return float(found[0]) if found else None


def _plain_number(field: Field, text: str) -> float | None:
    number = _number(field, text)
    return None if number is None else _whole_if_possible(number)


def _shown(field: Field, value: Any) -> str:
    if not value:
        return ""
    if field.kind == "camelot":
        return CAMELOT[KEYS.index(value)]
    if field.kind == "flag":
        return "Yes"
    if isinstance(value, str):
        return displayable(value)
    return clock(value) if field.kind == "seconds" else f"{value:.0f}"
