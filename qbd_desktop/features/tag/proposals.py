"""Making a preview: what each track would be given, beside what it has."""

import json
import threading
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop.features.tag.edits import chaptered_files
from qbd_desktop.features.tag.heard_values import NONE, SLOTS, Picker, Picks
from qbd_desktop.features.tag.preview import Preview
from qbd_desktop.features.tag.rejections import recall
from qbd_desktop.features.tag.tag_settings import FIELDS, Policy, TagSettings
from qbd_desktop.features.words.chances import BLOCK
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.albums import tagged_albums
from qbd_desktop.library.catalog.catalog import TAGS, Catalog, Rows
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.chances import LIKELY, music_chance
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.runtime.memo import memo
from qbd_desktop.runtime.pools import check
from qbd_desktop.runtime.progress import Progress, Report, unwatched
from qbd_desktop.tags.cue import OF_ONE_TRACK
from qbd_desktop.tags.fields import number_of

_LEAST_SHARE_HEARD = 1 / 3
_GROUPED = ("mood", "qbd_instruments", "qbd_words")
_MOST_NAMED = 8
_EXTRACTS = ", ".join(f"json_extract(fields, '$.{name}')" for name in FIELDS)
_SELECT = f"""SELECT t.id, size, modified, json_extract(fields, '$.repeated'), {_EXTRACTS}
    FROM tracks t JOIN files ON files.id = file_id JOIN track_fields ON track_id = t.id
    WHERE t.id IN (SELECT value FROM json_each(?)) ORDER BY t.id"""


def agree_by_album(albums: NDArray[np.integer], heard: Picks, tagged: NDArray[np.int32]) -> Picks:
    """Give each track its album's genre: the commonest in `tagged`, else the one most heard.

    An album in which too few tracks have any genre gets none.
    """
    _, albums, sizes = np.unique(albums, return_inverse=True, return_counts=True)
    has_tag = np.bincount(albums, tagged != NONE, len(sizes)) > 0
    votes = np.where(has_tag[albums], tagged, heard.words[:, 0])
    weights = np.where(has_tag[albums], 1.0, heard.confidences[:, 0])
    cast = votes != NONE
    base = int(votes.max(initial=0)) + 1
    pairs, pair_of_vote = np.unique(albums[cast] * base + votes[cast], return_inverse=True)
    totals = np.bincount(pair_of_vote, weights[cast], len(pairs))
    order = np.lexsort((-totals, pairs // base))
    voting, first = np.unique(pairs[order] // base, return_index=True)
    winners = order[first]
    genre, confidence = np.full(len(sizes), NONE), np.zeros(len(sizes))
    genre[voting] = pairs[winners] % base
    confidence[voting] = totals[winners] / np.bincount(pair_of_vote, minlength=len(pairs))[winners]
    genre[~has_tag & (np.bincount(albums, cast, len(sizes)) < sizes * _LEAST_SHARE_HEARD)] = NONE
    agreed = Picks(np.full_like(heard.words, NONE), np.zeros_like(heard.confidences))
    agreed.words[:, 0], agreed.confidences[:, 0] = genre[albums], confidence[albums]
    return agreed


class _Stored(NamedTuple):
    """What the library knows of the files, for each catalog row."""

    stamps: NDArray[np.int64]
    old: NDArray[np.int32]  # by FIELDS: index into the distinct values
    distinct: dict[str | None, int]  # as JSON; None, for no value, comes first
    repeated: dict[int, str]  # as JSON, for the rows that have any


def propose(
    library: Library,
    catalog: Catalog,
    rows: Rows | None = None,
    choices: TagSettings | None = None,
    report: Report = unwatched,
    cancel: threading.Event | None = None,
) -> Preview:
    """The preview for some rows of the catalog, or for all. It changes nothing."""
    choices = choices or TagSettings()
    picker = Picker(library, catalog, choices)
    files = catalog.tracks.columns["file_id"]
    with_chapters = chaptered_files(library.store, np.unique(files[_spans(catalog)]).tolist())
    is_chapter = np.isin(files, [*with_chapters])
    rows = np.arange(len(catalog)) if rows is None else np.unique(rows)
    rows, notices = _writable(catalog, rows, is_chapter)
    complete = catalog.heard & ~catalog.provisional
    chapters = np.flatnonzero(np.isin(files, files[rows[is_chapter[rows]]]) & complete)
    considered = np.union1d(rows, chapters) if len(chapters) else rows
    if choices.same_album_genre:
        albums = tagged_albums(catalog)
        considered = np.flatnonzero(np.isin(albums, albums[considered]) & complete)

    size = len(catalog)
    stored = _Stored(
        np.zeros((size, 2), np.int64), np.zeros((size, len(FIELDS)), np.int32), {None: 0}, {}
    )
    shape = size, len(FIELDS), SLOTS
    words, confidences = np.full(shape, NONE, np.int32), np.zeros(shape, np.float32)
    for start in range(0, len(considered), BLOCK):
        check(cancel)
        report(Progress("Choosing tags", start, len(considered)))
        block = considered[start : start + BLOCK]
        _read_stored(library, catalog, block, stored)
        for name, picks in picker.pick(block).items():
            words[block, FIELDS.index(name)], confidences[block, FIELDS.index(name)] = picks
    olds: list[list[str]] = [json.loads(text) if text else [] for text in stored.distinct]
    texts = list(picker.texts)

    if len(chapters):
        _agree_by_file(files[chapters], chapters, words, confidences)
        firsts = chapters[np.unique(files[chapters], return_index=True)[1]]
        rows = np.union1d(rows[~is_chapter[rows]], firsts)
    if choices.same_album_genre:
        genre = FIELDS.index("genre")
        tagged = _tagged_genres(stored.old[considered, genre], olds, texts, choices)
        heard = Picks(words[considered, genre], confidences[considered, genre])
        agreed = agree_by_album(albums[considered], heard, tagged)
        agreed.words[music_chance(catalog.sounds)[considered] < LIKELY] = NONE
        words[considered, genre], confidences[considered, genre] = agreed
    grouped = [FIELDS.index(name) for name in _GROUPED]
    words[:, FIELDS.index("grouping")] = words[:, grouped, 0]
    confidences[:, FIELDS.index("grouping")] = confidences[:, grouped, 0]

    words, confidences, old = words[rows], confidences[rows], stored.old[rows]
    for index, name in enumerate(FIELDS):
        _apply(choices.policies[name], name, words[:, index], old[:, index], olds, texts)
    lines = (words != NONE).any(axis=2)
    tracks, fields = np.nonzero(lines)
    preview = Preview(
        catalog,
        choices,
        texts,
        olds,
        stored.stamps,
        stored.repeated,
        notices + _unknown_words(picker, choices),
        rows=rows[tracks],
        fields=fields.astype(np.int8),
        old=old[lines],
        words=np.asfortranarray(words[lines]),
        confidences=np.asfortranarray(confidences[lines] * (words[lines] != NONE)),
        rejected=np.zeros((len(tracks), SLOTS), bool, order="F"),
        ticked=np.ones(len(tracks), bool),
    )
    preview.rejected[:] = recall(library, preview)
    return preview


@memo(TAGS)
def _spans(catalog: Catalog) -> NDArray[np.bool_]:
    return (catalog.tracks.columns["start"] > 0) | ~np.isnan(catalog.tracks.columns["end"])


def _agree_by_file(
    files: NDArray[np.integer], rows: Rows, words: NDArray[np.int32], confidences: Floats
) -> None:
    """Chapters share their file's tags, so each gets the words most heard, and no tempo or key."""
    for index, name in enumerate(FIELDS):
        heard = Picks(words[rows, index], confidences[rows, index])
        if name in OF_ONE_TRACK:
            heard.words[:] = NONE
        agreed = agree_by_album(files, heard, np.full(len(rows), NONE, np.int32))
        words[rows, index], confidences[rows, index] = agreed


def _writable(
    catalog: Catalog, rows: Rows, is_chapter: NDArray[np.bool_]
) -> tuple[Rows, list[str]]:
    notices = []
    for left_out, why in (
        (catalog.offline, "offline"),
        (~catalog.heard, "not listened to"),
        (catalog.provisional, "only a first listen so far"),
        (_spans(catalog) & ~is_chapter, "part of an album image"),
    ):
        if number := int(left_out[rows].sum()):
            notices.append(f"{count(number, 'track')} left out: {why}.")
        rows = rows[~left_out[rows]]
    return rows, notices


def _unknown_words(picker: Picker, choices: TagSettings) -> list[str]:
    known = set(map(key_of, picker.spellings))
    unknown = [word for word in choices.own_words or () if key_of(word) not in known]
    names = ", ".join(unknown[:_MOST_NAMED]) + ("…" if len(unknown) > _MOST_NAMED else "")
    return [f"QBD cannot hear these until you teach them: {names}"] if unknown else []


def _read_stored(library: Library, catalog: Catalog, block: Rows, stored: _Stored) -> None:
    with library.store.reading() as db:
        records = db.execute(_SELECT, (json.dumps(catalog.ids[block].tolist()),)).fetchall()
    if records:
        ids, sizes, times, repeated, *columns = zip(*records, strict=True)
        rows, distinct = catalog.rows_of(ids), stored.distinct
        stored.stamps[rows] = np.transpose([sizes, times])
        stored.repeated.update(compress(zip(rows.tolist(), repeated, strict=True), repeated))
        for index, column in enumerate(columns):
            stored.old[rows, index] = [distinct.setdefault(text, len(distinct)) for text in column]


def _tagged_genres(
    old: NDArray[np.int32], olds: list[list[str]], texts: list[str], choices: TagSettings
) -> NDArray[np.int32]:
    """Each track's first genre, as an index into `texts`, which grows to hold them."""
    numbers = np.full(len(olds), NONE, np.int32)
    if choices.policies["genre"] == "fill":
        known = {text: number for number, text in enumerate(texts)}
        for value in np.unique(old[old > 0]):
            first = olds[value][0]
            if first not in known and choices.own_words is None:
                known[first] = len(texts)
                texts.append(first)
            numbers[value] = known.get(first, NONE)
    return numbers[old]


def _apply(
    policy: Policy,
    name: str,
    words: NDArray[np.int32],
    old: NDArray[np.int32],
    olds: list[list[str]],
    texts: list[str],
) -> None:
    """Strike out of `words` what the policy would not write, or what would change nothing."""
    if policy in ("skip", "fill"):
        words[(old > 0) | (policy == "skip")] = NONE
        return
    fold = {"bpm": _whole_number, "key": str.lower}.get(name, key_of)
    numbers: dict[str, list[int]] = {}
    for number in np.unique(words[words != NONE]).tolist():
        numbers.setdefault(fold(texts[number]), []).append(number)
    pairs = [
        value * len(texts) + number
        for value in np.unique(old).tolist()
        for text in olds[value]
        for number in numbers.get(fold(text), ())
    ]
    present = np.isin(old[:, None].astype(np.int64) * len(texts) + words, pairs) & (words != NONE)
    if policy == "append":
        words[present] = NONE
    else:
        proposed, had = (words != NONE).sum(axis=1), np.array(list(map(len, olds)))[old]
        words[(present.sum(axis=1) == proposed) & (had == proposed)] = NONE


def _whole_number(text: str) -> str:
    return str(number_of({"bpm": [text]}, "bpm"))
