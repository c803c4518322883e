"""The library's own words, and their scores for every track."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from qbd_desktop.library.catalog import Catalog, Rows
from qbd_desktop.library.learning.features import FeatureTable
from qbd_desktop.library.learning.groups import albums_of, artists_of
from qbd_desktop.library.learning.lessons import (
    Lesson,
    Lessons,
    Stamps,
    Taught,
    read_taught,
    stamps_of,
)
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import Store
from qbd_desktop.meaning.learning import model as scale
from qbd_desktop.meaning.learning.grounding import Grounding, logistic
from qbd_desktop.meaning.learning.model import WordModel, as_guesses, with_albums
from qbd_desktop.meaning.learning.teaching import Examples, Sample, is_refuted, taught, tested
from qbd_desktop.meaning.lexicon import lexicon as written_lexicon
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import TRAITS, Floats, scores, traits_of

_SAMPLE = 1000
_MOST_CLOUD_WORDS = 1500
_LEAST_CLOUD_CHANCE = 0.3
_MOST_CLOUD_TRACKS = 300
# What a review's use of a word adds to a guess. It may be about one song of twelve.
_MENTION = 1.5
_ROWS_AT_ONCE = 8192


class LearntWord(NamedTuple):
    word: str
    source: str  # genre, mood, style, grouping, comment, playlist, caption, note, review or taught
    examples: int  # tracks that carry it or have a thumb up
    against: int  # thumbs down
    area: float | None  # under the ROC curve, on unseen artists
    grounding: float  # P(a), or 0 unless it is audible
    bits: float
    audible: bool
    guessed: bool  # whether what was learnt is applied to other tracks
    is_label: bool  # a whole tag, a playlist's name or a taught word, not a phrase out of prose
    accuracy: float = 0.0  # P(a), audible or not

    @property
    def verdict(self) -> str:
        if self.audible:
            return "audible"
        return "unproven" if self.guessed or self.area is None else "inaudible"


class TrackWord(NamedTuple):
    word: str
    score: float
    source: str  # tag, taught or learnt
    field: str  # the word's own source


@dataclass
class _Shared:
    """What outlives a snapshot of the catalog."""

    lock: threading.RLock = field(default_factory=threading.RLock)
    latest: "Vocabulary | None" = None
    table: FeatureTable | None = None
    table_stamp: int | None = None
    # By key: what each was computed from, and the result.
    tested: dict[str, tuple[object, tuple[WordModel | None, Grounding]]] = field(
        default_factory=dict
    )


_SHARED: WeakKeyDictionary[Library, _Shared] = WeakKeyDictionary()


def vocabulary(library: Library, catalog: Catalog) -> "Vocabulary":
    """The same object until the words or the catalog change."""
    shared = _SHARED.setdefault(library, _Shared())
    with shared.lock, library.store.reading() as db:
        stamps, last = stamps_of(db), shared.latest
        if last and last.stamps == stamps and last.catalog is catalog:
            return last
        lessons = last.lessons if last and last.stamps.words == stamps.words else Lessons.read(db)
        examples = read_taught(db, last.taught if last else {})
        shared.latest = Vocabulary(library.store, catalog, stamps, lessons, examples, shared)
        return shared.latest


@dataclass(eq=False, repr=False)
class Vocabulary:
    """A word may be given in any spelling. Rows are those of `catalog`."""

    _store: Store
    catalog: Catalog
    stamps: Stamps
    lessons: Lessons
    taught: dict[str, Taught]
    _shared: _Shared

    def __contains__(self, text: str) -> bool:
        return (key := key_of(text)) in self.lessons.listed or key in self.taught

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def keys(self) -> list[str]:
        """Taught words first, then the others from the most used down."""
        return list(dict.fromkeys([*self.taught, *self.lessons.listed]))

    @cached_property
    def texts(self) -> list[str]:
        return [(self.lessons.listed.get(key) or self.taught[key]).word for key in self.keys]

    @cached_property
    def longest(self) -> int:
        return max((key.count(" ") + 1 for key in self.keys), default=0)

    @cached_property
    def search_words(self) -> dict[str, str]:
        """By key, the words that a search should read as the library's own. A phrase out of prose
        is left to its parts, and a word out of prose to names, unless it says something."""
        known = written_lexicon().by_key
        return {key: given.word for key, given in self.taught.items()} | {
            key: word.word
            for key, word in self.lessons.listed.items()
            if word.is_label or key in known or (word.guessed and " " not in key)
        }

    def words(self) -> list[LearntWord]:
        return list(map(self._described, self.keys))

    def find(self, text: str) -> LearntWord | None:
        return self._described(key_of(text)) if text in self else None

    def warm_up(self) -> None:
        if self.catalog.heard.any() and (self.taught or self.lessons.listed):
            self.features()
            self.catalog.from_tags(albums_of)

    def features(self) -> Floats:
        """By recording id, so a track's are `features()[catalog.recording_ids[row]]`."""
        return self._features

    def confirmed(self, text: str) -> Rows:
        return self._answered(key_of(text), True)

    def rejected(self, text: str) -> Rows:
        return self._answered(key_of(text), False)

    def carriers(self, text: str, mentions: bool = True) -> Rows:
        """The tracks that have the word from text or from a thumb up, and no thumb down."""
        lesson = self._lesson(key := key_of(text))
        ids = np.concatenate([lesson.carrier_ids, lesson.mentioned_ids[: None if mentions else 0]])
        rows = np.sort(self.catalog.rows_of(ids))
        if key in self.taught:
            rows = np.setdiff1d(np.union1d(rows, self.confirmed(key)), self.rejected(key))
        return rows

    def guess(self, text: str, lexicon: Floats | None = None) -> Floats | None:
        """Standard scores from sound alone, or None for a word that may not be guessed.

        `lexicon` has the scores that the text would get if it had never been learnt. Unless the
        lexicon itself knows the word, they count only for one that is taught and not refuted.
        """
        key = key_of(text)
        if (prior := self._prior(key)) is not None and lexicon is None:
            lexicon = scores(self.catalog.per_row(traits_of), prior)
        model = self.model(key)
        if model is None:
            is_open = key not in self.lessons.listed and not self._is_refuted(key)
            return lexicon if prior is not None or is_open else None
        if prior is None and lexicon is not None and key not in self.lessons.listed:
            start = self._untaught(key, True)
            model = taught(start, *self._evidence(key, start, lexicon))
        guesses = (self._features @ model.weights)[self.catalog.recording_ids] + model.bias
        if model.lexicon_weight and lexicon is not None:
            guesses += model.lexicon_weight * lexicon * self.catalog.heard
        if not model.album_share:
            return guesses
        return with_albums(guesses, self.catalog.from_tags(albums_of), model.album_share)

    def score(self, text: str, lexicon: Floats | None = None) -> Floats:
        """`guess`, with what people said of each track placed above or below every guess."""
        guesses, key = self.guess(text, lexicon), key_of(text)
        mentioned = self.catalog.rows_of(self._lesson(key).mentioned_ids)
        if guesses is None:
            result = np.full(len(self.catalog), scale.NEVER, np.float32)
        else:
            guesses = guesses.copy()
            guesses[mentioned] += _MENTION
            result = as_guesses(guesses)
        order = (result - scale.NEVER) / 13
        for rows, floor in (
            (self.carriers(key, mentions=guesses is None), scale.CARRIED),
            (self.confirmed(key), scale.CONFIRMED),
        ):
            result[rows] = floor + order[rows]
        result[self.rejected(key)] = scale.REJECTED
        return result

    def model(self, text: str) -> WordModel | None:
        """What text and thumbs taught together. None if that is not to be applied."""
        key = key_of(text)
        return self._tested(key)[0] if key in self.taught else self._lesson(key).model

    def probabilities(self, texts: Sequence[str], rows: Rows | slice = slice(None)) -> Floats:
        """Rows by words: the chance that a person would give the track that word."""
        rows = np.arange(len(self.catalog))[rows]
        keys = list(map(key_of, texts))
        chances = np.zeros((len(rows), len(keys)), np.float32)
        models = {column: model for column, key in enumerate(keys) if (model := self.model(key))}
        if models and len(rows):
            priors = [self._prior(keys[column]) for column in models]
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                block = slice(start, start + _ROWS_AT_ONCE)
                found = self._chances(rows[block], list(models.values()), priors)
                chances[block, list(models)] = found * self.catalog.heard[rows[block], None]
        recordings = self.catalog.recording_ids[rows]
        for column, key in enumerate(keys):
            if given := self.taught.get(key):
                chances[np.isin(recordings, given.recording_ids[given.fits]), column] = 1
                chances[np.isin(recordings, given.recording_ids[~given.fits]), column] = 0
        return chances

    def words_of(self, rows: Sequence[int] | Rows, most: int = 40) -> list[TrackWord]:
        """The words of one track, or of several together, best first."""
        rows = np.asarray(rows, np.intp)
        rows = rows[:: max(1, -(-len(rows) // _MOST_CLOUD_TRACKS))]
        keys, owners, ids = self._cloud_words
        if not keys or not len(rows):
            return []
        given = np.zeros((len(rows), len(keys)), bool)
        order = np.argsort(self.catalog.ids[rows])
        hits = np.flatnonzero(np.isin(ids, self.catalog.ids[rows], kind="table"))
        given[order[np.searchsorted(self.catalog.ids[rows][order], ids[hits])], owners[hits]] = True
        chances = self.probabilities(keys, rows)
        shares = np.where(given, np.maximum(chances, 0.9), chances).mean(axis=0)
        recordings, denied, found = self.catalog.recording_ids[rows], self.denied(rows), []
        for column in np.flatnonzero(shares >= _LEAST_CLOUD_CHANCE).tolist():
            word, thumbs = self._described(keys[column]), self.taught.get(keys[column])
            if thumbs and np.isin(recordings, thumbs.recording_ids[thumbs.fits]).any():
                source = "taught"
            else:
                source = "tag" if given[:, column].any() else "learnt"
            if keys[column] not in denied and (source != "learnt" or word.guessed):
                found.append(TrackWord(word.word, float(shares[column]), source, word.source))
        return sorted(found, key=lambda word: -word.score)[:most]

    def denied(self, rows: Sequence[int] | Rows) -> set[str]:
        """The keys of the words that have a thumb down for most of these tracks."""
        recordings = self.catalog.recording_ids[np.asarray(rows, np.intp)]
        return {
            key
            for key, given in self.taught.items()
            if 2 * np.isin(recordings, given.recording_ids[~given.fits]).sum() > len(recordings)
        }

    def _described(self, key: str) -> LearntWord:
        listed, given = self.lessons.listed.get(key), self.taught.get(key)
        if given:
            model, grounding = self._tested(key)
            counts, guessed = (len(self.carriers(key)), len(self.rejected(key))), model is not None
        else:
            assert listed
            grounding, counts, guessed = listed.grounding, (listed.examples, 0), listed.guessed
        return LearntWord(
            (listed or self.taught[key]).word,
            listed.source if listed else "taught",
            *counts,
            grounding.area,
            grounding.accuracy if grounding.audible else 0.0,
            grounding.bits,
            grounding.audible,
            bool(guessed),
            bool(given or (listed and listed.is_label)),
            grounding.accuracy,
        )

    def _lesson(self, key: str) -> Lesson:
        if (known := self.lessons.known(key)) is not None:
            return known
        with self._store.reading() as db:
            return self.lessons.fetch(db, key)

    def _prior(self, key: str) -> Floats | None:
        given = self.lessons.listed.get(key) or self.taught.get(key)
        return profile_of_phrase(given.word if given else key)

    def _answered(self, key: str, answer: bool) -> Rows:
        if not (given := self.taught.get(key)):
            return np.zeros(0, np.intp)
        wanted = given.recording_ids[given.fits == answer]
        return np.flatnonzero(np.isin(self.catalog.recording_ids, wanted))

    @cached_property
    def _features(self) -> Floats:
        shared = self._shared
        with shared.lock:
            if shared.table_stamp != self.stamps.feature_map:
                with self._store.reading() as db:
                    shared.table_stamp, shared.table = stamps_of(db).feature_map, None
                    shared.table = FeatureTable.load(db)
            # Until a scan ends and stores one, taught words get a map of what is heard so far.
            table = shared.table
            is_free = table is None or not self.lessons.listed
            if table is None or (is_free and table.is_outgrown(self.catalog)):
                table = shared.table = FeatureTable.fit(self.catalog)
            self._table = table
        return table.by_recording(self.catalog)

    def _untaught(self, key: str, has_lexicon: bool) -> WordModel | None:
        if model := self._lesson(key).model:
            return model
        return WordModel(np.zeros(self._features.shape[1], "f4"), 1.0) if has_lexicon else None

    def _evidence(
        self, key: str, start: WordModel | None, lexicon: Floats | None
    ) -> tuple[Examples, Sample]:
        catalog, given = self.catalog, self.taught[key]
        row_of = catalog.derived(_row_by_recording)
        rows = row_of[given.recording_ids.clip(max=len(row_of) - 1)]
        rows, fits = rows[rows >= 0], given.fits[rows >= 0]

        def so_far(rows: Rows) -> tuple[Floats, Floats]:
            features = self._features[catalog.recording_ids[rows]]
            if start is None:
                return features, np.zeros(len(rows), np.float32)
            written = 0 if lexicon is None else start.lexicon_weight * lexicon[rows]
            return features, features @ start.weights + start.bias + written

        artists = catalog.from_tags(artists_of)[rows]
        return Examples(*so_far(rows), fits, artists), Sample(*so_far(catalog.derived(_sample)))

    def _is_refuted(self, key: str) -> bool:
        given = self.taught.get(key)
        return given is not None and is_refuted(self._tested(key)[1], int(given.fits.sum()))

    def _tested(self, key: str) -> tuple[WordModel | None, Grounding]:
        if not self.catalog.heard.any():
            return None, Grounding()
        self.features()
        basis = self.taught[key].stamp, self.stamps.words, id(self._table.map)
        if (kept := self._shared.tested.get(key)) and kept[0] == basis:
            return kept[1]
        prior, listed = self._prior(key), self.lessons.listed.get(key)
        lexicon = None if prior is None else scores(self.catalog.per_row(traits_of), prior)
        start = self._untaught(key, prior is not None)
        examples, sample = self._evidence(key, start, lexicon)
        grounding, line = tested(start, examples, sample)
        model: WordModel | None = taught(start, examples, sample)
        ups = int(examples.fits.sum())
        if listed and listed.area is not None and listed.examples > ups:
            # The tags are the better evidence, and a few thumbs do not make "seen live" a sound.
            useless = start is None and not grounding.audible
            grounding = listed.grounding if useless or start else grounding
        else:
            useless = start is None and (not ups or is_refuted(grounding, ups))
        if useless or model is None:
            model = None
        elif not self._lesson(key).model:
            model = replace(model, slope=line[0], intercept=line[1])
        self._shared.tested[key] = basis, (model, grounding)
        return model, grounding

    def _chances(self, rows: Rows, models: list[WordModel], priors: list[Floats | None]) -> Floats:
        catalog, albums = self.catalog, self.catalog.from_tags(albums_of)
        profiles = np.array([np.zeros(len(TRAITS), "f4") if p is None else p for p in priors])
        numbers = np.array([list(vars(model).values())[1:] for model in models], np.float32)
        lexicon_weight, bias, share, slope, intercept = numbers.T
        weights = np.hstack(
            [[model.weights for model in models], profiles * lexicon_weight[:, None]]
        )

        def figures(rows: Rows) -> Floats:
            traits = catalog.per_row(traits_of)[rows] * catalog.heard[rows, None]
            return np.hstack([self._features[catalog.recording_ids[rows]], traits])

        wanted, album_of = np.unique(albums[rows], return_inverse=True)
        mates = np.flatnonzero(np.isin(albums, wanted))
        mates = mates[np.argsort(albums[mates], kind="stable")]
        starts = np.searchsorted(albums[mates], wanted)
        means = np.add.reduceat(figures(mates), starts)
        means /= np.diff(starts, append=len(mates))[:, None]
        guesses = figures(rows) @ weights.T * (1 - share) + (means @ weights.T * share)[album_of]
        return logistic((guesses + bias) * slope + intercept)

    @cached_property
    def _cloud_words(self) -> tuple[list[str], Rows, Rows]:
        """The words that a cloud may show, then each use of one: its column and its track id."""
        listed = self.lessons.listed
        shown = (key for key, word in listed.items() if word.is_label or word.grounding.audible)
        keys = list(dict.fromkeys([*self.taught, *shown]))[:_MOST_CLOUD_WORDS]
        with self._store.reading():
            ids = [self._lesson(key).carrier_ids for key in keys]
        owners = np.repeat(np.arange(len(keys), dtype=np.int16), list(map(len, ids)))
        return keys, owners, np.concatenate([np.zeros(0, np.int32), *ids])


def _row_by_recording(catalog: Catalog) -> Rows:
    """-1 for a recording that no heard track has, and in a last place for all later ones."""
    rows = np.full(catalog.recording_ids.max(initial=0) + 2, -1, np.intp)
    rows[catalog.recording_ids[catalog.heard]] = np.flatnonzero(catalog.heard)
    return rows


def _sample(catalog: Catalog) -> Rows:
    heard = np.flatnonzero(catalog.heard)
    return np.random.default_rng(0).choice(heard, min(_SAMPLE, len(heard)), replace=False)
