"""Odd ones out: tracks whose own genre or mood disagrees with their sound."""

import json
import threading
from collections import defaultdict
from string import capwords
from typing import NamedTuple

import numpy as np

from qbd_desktop.features.teach.examples import put_answers
from qbd_desktop.features.words.chances import TrackWords, track_words
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.groups import groups_of
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.library.track import Track, fields_of
from qbd_desktop.meaning.explore.oddness import FEWEST_TO_LEARN, Tag, evidence_against
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.runtime.pools import check
from qbd_desktop.tags.fields import PROVENANCE, by_people

FIELDS = ("genre", "mood")
_USUAL_LENGTH = 500
_LEAST_ODDS = 2.5
_VERDICTS = (30, "very odd"), (8, "odd"), (0, "somewhat odd")
_MOST_TAGS = 300
_TAGS = """SELECT json_extract(fields, ?) AS tags, json_extract(fields, ?) AS ours,
           group_concat(track_id) FROM track_fields WHERE tags IS NOT NULL GROUP BY tags, ours"""


class Oddity(NamedTuple):
    track: Track
    field: str
    tags: list[str]  # those of that field which the sound speaks against
    odds: float  # how many times as often this sound comes without such a tag as with it
    sounds_like: list[str]

    @property
    def verdict(self) -> str:
        return next(words for least, words in _VERDICTS if self.odds >= least)


def odd_ones(
    library: Library,
    catalog: Catalog,
    most: int | None = _USUAL_LENGTH,
    among: Rows | None = None,
    cancel: threading.Event | None = None,
) -> list[Oddity]:
    """The oddest first. A tag that a person has confirmed with a thumb up is not doubted."""
    words = track_words(library, catalog)
    found = [each for field in FIELDS for each in _doubted(library, words, field, cancel)]
    if among is not None:
        ids = set(catalog.ids[among].tolist())
        found = [each for each in found if each.track.id in ids]
    found = sorted(found, key=lambda oddity: -oddity.odds)[:most]
    claimed = words.claimed(words.of_each(catalog.rows_of([each.track.id for each in found])))
    for row, oddity in enumerate(found):
        check(cancel)
        own = set(map(key_of, oddity.tags))
        best = [word.name for word in words.named(claimed, row) if word.kind == oddity.field]
        oddity.sounds_like.extend(word for word in best[:2] if key_of(word) not in own)
    return found


def confirm(library: Library, oddities: list[Oddity]) -> None:
    """Say that the tags are right after all."""
    given = ((tag, each.track.recording_id) for each in oddities for tag in each.tags)
    put_answers(library, {(tag, recording): True for tag, recording in given if recording})


def retagged(library: Library, oddities: list[Oddity]) -> dict[str, str]:
    """By field, the text with what is heard in place of the doubted tags, if all would get it."""
    found = set()
    with library.store.reading() as db:
        for track, field, tags, _, heard in oddities:
            doubted = set(map(key_of, tags))
            kept = [v for v in fields_of(db, track.id).get(field, ()) if key_of(v) not in doubted]
            new = [word for word in heard[:1] if key_of(word) not in map(key_of, kept)]
            new = [capwords(word) if word.islower() else word for word in new]
            found.add((field, "; ".join(kept + new)))
    return {field: text for field, text in found if text and len(found) == 1}


def _doubted(
    library: Library, words: TrackWords, field: str, cancel: threading.Event | None
) -> list[Oddity]:
    """A track is judged by the mean over its tags, since one of several may well fit loosely."""
    catalog, carriers = words.catalog, _carriers(library, words.catalog, field)
    if not carriers:
        return []
    rows = np.unique(np.concatenate(list(carriers.values())))
    tags = {
        name: Tag(np.searchsorted(rows, carrying), profile_of_phrase(name))
        for name, carrying in carriers.items()
    }
    usable = [n for n, t in tags.items() if t.profile is not None or len(t.rows) >= FEWEST_TO_LEARN]
    names = sorted(usable, key=lambda name: -len(carriers[name]))[:_MOST_TAGS]
    check(cancel)
    evidence = evidence_against(
        words.vocabulary.features()[catalog.recording_ids[rows]],
        row_traits(catalog)[rows],
        groups_of(catalog, "album").numbers[rows],
        [tags[name] for name in names],
    )
    totals, counts = np.zeros(len(catalog)), np.zeros(len(catalog))
    for name, against in zip(names, evidence, strict=True):
        against[np.isin(carriers[name], words.vocabulary.confirmed(name))] = -np.inf
        totals[carriers[name]] += against
        counts[carriers[name]] += against != 0
    odds = np.exp(totals / counts.clip(1))
    doubted: dict[int, list[str]] = defaultdict(list)
    for name, against in zip(names, evidence, strict=True):
        for row in carriers[name][(against > 0) & (odds[carriers[name]] >= _LEAST_ODDS)].tolist():
            doubted[row].append(name)
    return [
        Oddity(catalog.tracks[row], field, listed, float(odds[row]), [])
        for row, listed in doubted.items()
    ]


def _carriers(library: Library, catalog: Catalog, field: str) -> dict[str, Rows]:
    """The heard rows that people gave each value. What QBD wrote agrees with the sound anyway."""
    with library.store.reading() as db:
        records = db.execute(_TAGS, (f"$.{field}", f"$.{PROVENANCE}")).fetchall()
    spellings: dict[str, str] = {}
    ids: dict[str, list[str]] = defaultdict(list)
    for values, ours, track_ids in records:
        fields = {field: json.loads(values), PROVENANCE: json.loads(ours or "[]")}
        for value in by_people(fields).get(field, ()):
            if key := key_of(value):
                ids[spellings.setdefault(key, value)].append(track_ids)
    found = {
        name: np.unique(catalog.rows_of(np.fromstring(",".join(parts), np.int64, sep=",")))
        for name, parts in ids.items()
    }
    complete = catalog.heard & ~catalog.provisional  # a first listen is too little to accuse a tag
    found = {name: rows[complete[rows]] for name, rows in found.items()}
    return {name: rows for name, rows in found.items() if len(rows)}
