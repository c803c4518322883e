"""What the library's words say about sound: their models, applied to one snapshot's tracks.

Words from text were learnt by the last update. Thumbs are added here, when a word is first
wanted, so that giving one is a single small write.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from qbd_desktop.features.teach.feature_table import GROWTH, FeatureTable
from qbd_desktop.features.teach.stored_words import Lessons, Stamps, Taught, stored_stamps
from qbd_desktop.library.catalog.catalog import CATALOG, Catalog, Rows, as_run
from qbd_desktop.library.catalog.folds import learning_albums, learning_artists
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.store.database import Store, changes_to
from qbd_desktop.meaning.learning.from_thumbs import Examples, Sample, is_refuted, taught, tested
from qbd_desktop.meaning.learning.grounding import Grounding
from qbd_desktop.meaning.learning.word_model import WordModel
from qbd_desktop.meaning.lexicon import profile_of_phrase
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.meaning.traits import TRAITS, Floats, scores
from qbd_desktop.meaning.vectors import ByteTable
from qbd_desktop.runtime.memo import Memo, memo

_SAMPLE = 1000
_MOST_CARRIERS_AS_THUMBS = 100
_THUMBS_TO_REOPEN = 5
Tested = tuple[WordModel | None, Grounding]


@dataclass(eq=False, repr=False)
class Predictions:
    """A word may be given in any spelling. Rows are those of `catalog`."""

    store: Store
    catalog: Catalog
    stamps: Stamps
    lessons: Lessons
    taught: dict[str, Taught]

    def __post_init__(self) -> None:
        self.memo = Memo()

    def features(self) -> ByteTable:
        """By recording id, so a track's are `features()[catalog.recording_ids[row]]`."""
        return self._mapped[1]

    def model(self, text: str) -> WordModel | None:
        """What text and thumbs taught together. None if that is not to be applied."""
        key = key_of(text)
        return self._tested(key)[0] if key in self.taught else self._from_text(key)

    def guess(self, text: str) -> Floats | None:
        """Standard scores from sound alone, or None for a word that may not be guessed."""
        key, catalog = key_of(text), self.catalog
        model, lexicon = self.model(key), self._by_lexicon(key)
        if model is None:
            return lexicon
        learnt = (self.features() @ model.weights)[catalog.recording_ids]
        written = 0.0 if lexicon is None else lexicon * catalog.heard
        return model.scores(learnt, written, learning_albums(catalog))

    def guesses(self, keys: list[str], rows: Rows | None) -> Floats:
        """Rows by words that have a model. Equal to `guess`, but one product serves them all."""
        if rows is None:
            return np.array([self.guess(key) for key in keys]).T
        models = [model for key in keys if (model := self.model(key))]
        catalog, albums = self.catalog, learning_albums(self.catalog)
        learnt = np.array([model.weights for model in models], np.float32).T
        written = np.zeros((len(TRAITS), len(models)), np.float32)
        for each, key, model in zip(written.T, keys, models, strict=True):
            if model.lexicon_weight and (prior := self._prior(key)) is not None:
                each[:] = model.lexicon_weight * prior
        bias, share = np.array([(m.bias, m.album_share) for m in models], np.float32).T

        wanted, album_of = np.unique(albums[rows], return_inverse=True)
        mates = np.flatnonzero(catalog.mask_of(wanted)[albums])
        by_album = np.argsort(albums[mates], kind="stable")
        starts = np.searchsorted(albums[mates[by_album]], wanted)
        features = self.features()[catalog.recording_ids[mates]]
        traits = row_traits(catalog)[as_run(mates)]
        if not (heard := catalog.heard[mates]).all():
            traits = traits * heard[:, None]

        def scored(places: Rows | slice) -> Floats:
            return features[places] @ learnt + traits[places] @ written

        def summed(values: Floats) -> Floats:
            return np.add.reduceat(values[by_album], starts)

        own = np.searchsorted(mates, rows)
        if len(models) < len(learnt):  # summing is the slow step, so it gets the narrower table
            guesses, sums = (every := scored(slice(None)))[own], summed(every)
        else:
            guesses, sums = scored(own), summed(features) @ learnt + summed(traits) @ written
        means = sums / np.diff(starts, append=len(mates)).astype(np.float32)[:, None]
        return guesses * (1 - share) + (means * share)[album_of] + bias

    def _from_text(self, key: str) -> WordModel | None:
        model = self.lessons.lesson(key).model
        if not (model and _stored_table(self.store)[0]):  # as after an upgrade
            return None
        # An update may have stored another map since these words were read.
        return model if self._mapped[2] == self.stamps.feature_map else None

    def _prior(self, key: str) -> Floats | None:
        given = self.lessons.listed.get(key) or self.taught.get(key)
        return _profile(given.word if given else key)

    def _by_lexicon(self, key: str) -> Floats | None:
        prior = self._prior(key)
        return None if prior is None else scores(row_traits(self.catalog), prior)

    @cached_property
    def _mapped(self) -> tuple[FeatureTable, ByteTable, int]:
        """The table, its rows for this catalog, and the stamp of its map."""
        table, stamp = _stored_table(self.store)
        # Until a scan ends and stores one, taught words get a map of what is heard so far.
        if table is None or (not self.lessons.listed and table.is_outgrown(self.catalog)):
            table, stamp = _interim_table(self.store, self.catalog), 0
        return table, table.by_recording(self.store, self.catalog), stamp

    def _answers(self, key: str) -> tuple[Rows, np.ndarray]:
        """A row for each thumb, and whether it is up. Unlearnt tags count as thumbs too."""
        given, row_of = self.taught[key], _row_by_recording(self.catalog)
        rows, fits = row_of[given.recording_ids.clip(max=len(row_of) - 1)], given.fits
        if not (lesson := self.lessons.lesson(key)).model:
            tagged = self.catalog.rows_of(lesson.carrier_ids)
            tagged = np.setdiff1d(tagged[self.catalog.heard[tagged]], rows)
            tagged = tagged[:: len(tagged) // _MOST_CARRIERS_AS_THUMBS + 1]
            rows, fits = np.append(rows, tagged), np.append(fits, np.ones(len(tagged), bool))
        return rows[rows >= 0], fits[rows >= 0]

    def _evidence(
        self, key: str, start: WordModel | None, lexicon: Floats | None
    ) -> tuple[Examples, Sample]:
        catalog, (rows, fits) = self.catalog, self._answers(key)

        def so_far(rows: Rows) -> tuple[Floats, Floats]:
            features = self.features()[catalog.recording_ids[rows]]
            if start is None:
                return features, np.zeros(len(rows), np.float32)
            written = 0 if lexicon is None else start.lexicon_weight * lexicon[rows]
            return features, features @ start.weights + start.bias + written

        artists = learning_artists(catalog)[rows]
        return Examples(*so_far(rows), fits, artists), Sample(*so_far(_sample(catalog)))

    def _tested(self, key: str) -> Tested:
        if not self.catalog.heard.any():
            return None, Grounding()
        return self._with_thumbs(key)

    def _tested_on(self, key: str) -> object:
        thumbs = len(self._answers(key)[0])
        return self.taught[key].stamp, self.stamps.words, self._mapped[0].serial, thumbs

    @memo(lambda self, _: self.store.memo, key=lambda _, key: key, until=_tested_on)
    def _with_thumbs(self, key: str) -> Tested:
        lexicon, listed = self._by_lexicon(key), self.lessons.listed.get(key)
        if not (start := self._from_text(key)) and lexicon is not None:
            start = WordModel(np.zeros(self.features().shape[1], "f4"), 1.0)
        examples, sample = self._evidence(key, start, lexicon)
        grounding, (slope, intercept) = tested(start, examples, sample)
        model, ups = taught(start, examples, sample), int(examples.fits.sum())
        if not self._from_text(key):
            model = replace(model, slope=slope, intercept=intercept)
        given = int(self.taught[key].fits.sum())
        is_useless = not ups or is_refuted(grounding, ups)
        if listed and listed.area is not None and listed.examples > given:
            # The tags are the better test, and a thumb or two do not make "seen live" a sound.
            grounding = listed.grounding
            is_useless = given < _THUMBS_TO_REOPEN or is_refuted(grounding, listed.examples)
        return None if is_useless and start is None else model, grounding


_profile = lru_cache(maxsize=4096)(profile_of_phrase)


@memo(until=changes_to("feature_map"))
def _stored_table(store: Store) -> tuple[FeatureTable | None, int]:
    with store.reading() as db:
        return FeatureTable.load(db), stored_stamps(store).feature_map


def _size_class(store: Store, catalog: Catalog) -> tuple[int, ...]:
    sizes = catalog.heard.sum(), catalog.recording_ids.max(initial=0)
    return tuple(int(math.log(size + 1, GROWTH)) for size in sizes)


@memo(key=_size_class, until=changes_to("feature_map"), recent=1)
def _interim_table(store: Store, catalog: Catalog) -> FeatureTable:
    return FeatureTable.fit(store, catalog)


@memo(CATALOG)
def _row_by_recording(catalog: Catalog) -> Rows:
    """-1 for a recording that no heard track has, and in a last place for all later ones."""
    rows = np.full(catalog.recording_ids.max(initial=0) + 2, -1, np.intp)
    rows[catalog.recording_ids[catalog.heard]] = np.flatnonzero(catalog.heard)
    return rows


@memo(CATALOG)
def _sample(catalog: Catalog) -> Rows:
    heard = np.flatnonzero(catalog.heard)
    return np.random.default_rng(0).choice(heard, min(_SAMPLE, len(heard)), replace=False)
