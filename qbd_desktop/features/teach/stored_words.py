"""Learnt and taught words as the store holds them, and what is reported of each.

They are read once for each change, and shared by all snapshots.
"""

import json
import sqlite3
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qbd_desktop import __version__
from qbd_desktop.formatting import count
from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.meaning.chances import PUBLIC
from qbd_desktop.meaning.learning.features import METHOD
from qbd_desktop.meaning.learning.grounding import Grounding
from qbd_desktop.meaning.learning.public_tags import is_remark, sound_named_by
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.runtime.memo import Memo, memo

Ids = NDArray[np.int32]
NO_IDS = np.zeros(0, np.int32)

# Where the public says a word: the track, the share of the votes, and whether it is of the album.
PUBLIC_USE = np.dtype([("id", "<i4"), ("share", "<f2"), ("of_album", "?")])
ABOUT_SOUND = ("genre", "mood", "style")  # the kinds of tag that name a sound
_MEANINGS = {
    "audible": "It can be heard, so it is guessed for other tracks.",
    "unproven": "It is guessed for other tracks, though the examples do not yet prove it audible.",
    "untested": "It needs examples by more artists before it can be guessed for other tracks.",
    "inaudible": "They do no better than shuffled labels can, so nothing is guessed from them.",
    "remark": "It names no sound that QBD knows, so it is not guessed for other tracks.",
}


class Stamps(NamedTuple):
    examples: int
    texts: int
    words: int
    feature_map: int


class ListedWord(NamedTuple):
    """A word that was learnt from text, as a row of `learnt_words`."""

    id: int
    key: str
    word: str
    source: str
    is_label: bool
    examples: int
    area: float | None
    error: float
    accuracy: float
    bits: float
    guessed: bool

    @property
    def grounding(self) -> Grounding:
        return Grounding(self.area, self.error, self.accuracy, self.bits)


class Lesson(NamedTuple):
    """The rest of it. `model` is None for a word that may not be guessed."""

    model: WordModel | None = None
    carrier_ids: Ids = NO_IDS
    mentioned_ids: Ids = NO_IDS
    public_uses: NDArray[np.void] = np.zeros(0, PUBLIC_USE)


class Taught(NamedTuple):
    word: str
    stamp: int
    recording_ids: NDArray[np.int64]
    fits: NDArray[np.bool_]


def stored_stamps(store: Store) -> Stamps:
    with store.reading() as db:
        stamps = dict(db.execute("SELECT name, stamp FROM stamps"))
    return Stamps._make(stamps[name] for name in Stamps._fields)


def state_of(db: sqlite3.Connection) -> str:
    """Differs after any change to what words are learnt from, apart from files beside albums."""
    (revision,) = db.execute("SELECT coalesce(max(revision), 0) FROM track_changes").fetchone()
    stamps = dict(db.execute("SELECT name, stamp FROM stamps"))
    return json.dumps([__version__, METHOD, revision, stamps["texts"], stamps["community"]])


def read_taught(store: Store) -> dict[str, Taught]:
    with store.reading() as db:
        words = db.execute("SELECT key, word, stamp FROM taught_words").fetchall()
        return {key: _taught(store, key, word, stamp) for key, word, stamp in words}


@memo(key=lambda store, key, word, stamp: key, until=lambda store, key, word, stamp: stamp)
def _taught(store: Store, key: str, word: str, stamp: int) -> Taught:
    with store.reading() as db:
        found = db.execute("SELECT recording_id, fits FROM examples WHERE key = ?", (key,))
        ids, fits = np.array(found.fetchall(), np.int64).reshape(-1, 2).T
    return Taught(word, stamp, ids, fits.astype(bool))


@dataclass
class Lessons:
    store: Store
    stamp: int
    listed: dict[str, ListedWord]
    memo: Memo = field(default_factory=Memo)

    def lesson(self, key: str) -> Lesson:
        return _fetch(self, key) if key in self.listed else Lesson()

    @cached_property
    def public(self) -> dict[str, str]:
        """The words that the public says, by key, whether or not the user has them too."""
        query = """SELECT key, word FROM learnt_words JOIN word_models USING (id)
            WHERE length(public_uses) ORDER BY place"""
        with self.store.reading() as db:
            return dict(db.execute(query))

    @cached_property
    def remarks(self) -> dict[str, str]:
        """Those of them that name no sound."""
        return {key: word for key, word in self.public.items() if not sound_named_by(word)}


@memo(until=changes_to("words"))
def read_lessons(store: Store) -> Lessons:
    with store.reading() as db:
        query = f"SELECT {', '.join(ListedWord._fields)} FROM learnt_words ORDER BY place, id"
        listed = {record[1]: ListedWord._make(record) for record in db.execute(query)}
        return Lessons(store, stored_stamps(store).words, listed)


@memo()
def _fetch(lessons: Lessons, key: str) -> Lesson:
    query = "SELECT model, carrier_ids, mentioned_ids, public_uses FROM word_models WHERE id = ?"
    with lessons.store.reading() as db:
        found = db.execute(query, (lessons.listed[key].id,)).fetchone()
        # Newer words would belong to other ids and another map. The caller is about to get them.
        if not found or stored_stamps(lessons.store).words != lessons.stamp:
            return Lesson()
    model, carriers, mentioned, public = found
    ids = np.frombuffer(carriers, "<i4"), np.frombuffer(mentioned, "<i4")
    return Lesson(model and WordModel.from_bytes(model), *ids, np.frombuffer(public, PUBLIC_USE))


class LearntWord(NamedTuple):
    word: str
    source: str  # the tag or kind of text that most of its examples come from, or "taught"
    examples: int  # tracks that carry it or have a thumb up
    against: int  # thumbs down
    area: float | None  # under the ROC curve, on unseen artists
    accuracy: float  # P(a)
    bits: float
    audible: bool
    guessed: bool  # whether what was learnt is applied to other tracks
    is_label: bool  # a whole tag, a playlist's name or a taught word, not a phrase out of prose

    @property
    def grounding(self) -> float:
        """P(a), for use: a coin flip scores a quarter, so a word that is not audible counts 0."""
        return self.accuracy if self.audible else 0.0

    @property
    def verdict(self) -> str:
        if self.guessed:
            return "audible" if self.audible else "unproven"
        if is_remark(self.word, self.source):
            return "remark"
        return "untested" if self.area is None else "inaudible"

    @property
    def origin(self) -> str:
        """The source, as it is shown."""
        return "public" if self.source in PUBLIC else self.source

    def figures(self) -> tuple[str, str, str]:
        """The ROC area, P(a) and bits."""
        if self.area is None:
            return "", "", ""
        return f"{self.area:.2f}", f"{self.accuracy:.0%}", f"{self.bits:.3f}"

    def summary(self) -> str:
        against = f" and {self.against:,} against" if self.against else ""
        return f"{count(self.examples, 'example')}{against}. {_MEANINGS[self.verdict]}"
