"""Predicted star ratings, offered only where the library's own show that they follow the sound."""

from dataclasses import dataclass

import numpy as np

from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.formatting import count
from qbd_desktop.library.catalog.catalog import Catalog, Rows
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.catalog.groups import groups_of
from qbd_desktop.library.catalog.sampling import distinct_rows, sample_of
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.explore.rating_model import RatingModel, fit_ratings
from qbd_desktop.meaning.traits import Floats
from qbd_desktop.tags.fields import TRACK_FIELDS

FEWEST_RATED = 20
_MOST_RATED = 20_000


@dataclass(frozen=True, eq=False)
class Ratings:
    catalog: Catalog
    rated: int
    model: RatingModel | None  # None if there was nothing to test
    predicted: Floats  # for each row; NaN unless it is unrated and predictions are offered

    @property
    def is_offered(self) -> bool:
        return self.model is not None and self.model.clears

    def best_first(self) -> Rows:
        rows = np.flatnonzero(np.isfinite(self.predicted))
        return rows[np.argsort(-self.predicted[rows], kind="stable")]

    @property
    def verdict(self) -> str:
        if self.rated < FEWEST_RATED:
            return (
                f"Ratings are not predicted: that needs {FEWEST_RATED} tracks with star ratings "
                f"in their tags, and QBD has heard {self.rated}."
            )
        if self.model is None:
            return "Ratings are not predicted: all your rated tracks have the same stars."
        if self.is_offered:
            error = f"{self.model.error:.1f} stars"
            return f"Your ratings follow the sound. Predictions are off by {error} on average."
        return "Ratings are not predicted: yours do not follow the sound closely enough."

    @property
    def details(self) -> str:
        if self.model is None:
            return ""
        return (
            f"Tested on {count(self.rated, 'rated track')}, predictions correlate "
            f"{self.model.correlation:.2f} with your stars; shuffled stars reach "
            f"{self.model.bound:.2f} one time in twenty."
        )


def predict_ratings(library: Library, catalog: Catalog) -> Ratings:
    stars = numbers_of(library.store, catalog, TRACK_FIELDS["rating"])
    rated = distinct_rows(catalog, np.flatnonzero(np.isfinite(stars)))
    rows, predicted = sample_of(rated, _MOST_RATED), np.full(len(catalog), np.nan, np.float32)
    if len(rows) < FEWEST_RATED or not np.ptp(stars[rows]):
        return Ratings(catalog, len(rows), None, predicted)
    features, recordings = vocabulary(library, catalog).features(), catalog.recording_ids
    albums = groups_of(catalog, "album").numbers[rows]
    model = fit_ratings(features[recordings[rows]], stars[rows], albums)
    if model.clears:
        unrated = catalog.heard & ~np.isin(recordings, recordings[rated])
        predicted[unrated] = model.predict(features)[recordings[unrated]]
    return Ratings(catalog, len(rows), model, predicted)
