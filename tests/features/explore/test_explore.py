"""On a tagged library that is large enough to learn from."""

import numpy as np
import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.explore import axes
from qbd_desktop.features.explore.atlas import atlas_of, lay_out
from qbd_desktop.features.explore.identification import identify_artists
from qbd_desktop.features.explore.odd import confirm, odd_ones
from qbd_desktop.features.explore.ratings import predict_ratings
from qbd_desktop.features.explore.reviews import confident_words, sentences_of
from qbd_desktop.features.explore.similar import similar
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.words.chances import track_words
from qbd_desktop.library.catalog.groups import subject_of
from qbd_desktop.library.catalog.row_figures import row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.traits import COLUMN
from tests.retagging import retag


def classical(library):
    return row_traits(library.catalog())[:, COLUMN["classical"]]


def test_the_librarys_audible_words_make_axes_and_count_in_trimming(varied):
    is_high = classical(varied) > np.median(classical(varied))
    lots = np.random.default_rng(0).random(len(is_high)) < 0.4
    tags = [
        ["Zorbly" if high else "Quonk", *["Borrowed"] * int(lot)]
        for high, lot in zip(is_high, lots, strict=True)
    ]
    # With the blend's few artists, even a perfect word could be luck.
    artists = [dict.fromkeys(("artist", "albumartist"), (f"A{row // 10}",)) for row in range(240)]
    catalog = retag(varied, {row: artists[row] | {"grouping": tags[row]} for row in range(240)})
    relearn(varied)

    places = axes.add_axis(varied, catalog, "quonk", "zorbly").places(varied, catalog)
    assert places[is_high].mean() > places[~is_high].mean() + 25
    with pytest.raises(QbdError, match="cannot hear “borrowed”"):
        axes.add_axis(varied, catalog, "quonk", "borrowed")
    heard, unheard = sentences_of(varied, catalog, "It is zorbly. It is borrowed.")
    assert heard.grounding > 0.2
    assert unheard.grounding == 0


def test_the_layout_is_kept_and_its_regions_have_their_own_words(varied):
    assert not atlas_of(varied, varied.catalog()).is_final
    lay_out(varied, varied.catalog())
    atlas, reopened = atlas_of(varied, varied.catalog()), Library(varied.folder, varied.models)
    assert atlas.is_final
    assert np.array_equal(atlas_of(reopened, reopened.catalog()).places, atlas.places)
    reopened.store.close()
    words = [word for region in atlas.regions for word in region.words]
    assert len(set(words)) == len(words) >= len(atlas.regions) > 3
    assert sum(region.tracks for region in atlas.regions) == len(atlas.rows) == 240


def test_shared_text_draws_albums_together(varied):
    def neighbours():
        words = track_words(varied, varied.catalog())
        return similar(words, subject_of(words.catalog, "album", 0), 5)

    before = neighbours()[-1]
    retag(varied, {row: {"grouping": ["Harbour"]} for row in [*range(10), *before.subject.rows]})
    relearn(varied)
    (after,) = (each for each in neighbours() if each.subject.name == before.subject.name)
    assert (before.text, after.sound) == (None, pytest.approx(before.sound))
    assert after.text > 0.9
    assert after.score > before.score
    assert "harbour" in after.reason.lower()


def test_a_review_drops_a_word_that_was_thumbed_down(scanned):
    catalog, rows = scanned.catalog(), np.array([0])
    first = confident_words(track_words(scanned, catalog), rows)[0].name
    add_examples(scanned, first, no=catalog.recording_ids[rows])
    assert first not in [word.name for word in confident_words(track_words(scanned, catalog), rows)]


def test_ratings_are_offered_only_when_they_follow_the_sound(varied):
    def rated(stars):
        changes = {row: {"rating": [f"{stars[row]:g}"]} for row in range(0, 240, 2)}
        return predict_ratings(varied, retag(varied, changes))

    taste = 1 + np.argsort(np.argsort(classical(varied))) // 48
    ratings = rated(taste)
    assert sorted(ratings.best_first()) == list(range(1, 240, 2))
    assert np.corrcoef(ratings.predicted[1::2], taste[1::2])[0, 1] > 0.7
    by_lot = rated(np.random.default_rng(1).integers(1, 6, 240))
    assert not len(by_lot.best_first())
    assert "do not follow the sound" in by_lot.verdict
    assert "same stars" in rated(np.full(240, 5)).verdict


def test_a_swapped_genre_is_listed_until_it_is_confirmed(varied):
    row = int(classical(varied).argmax())
    catalog = retag(varied, {row: {"genre": ["Rock"]}})
    first = odd_ones(varied, catalog)[0]
    assert (first.track, first.field, first.tags) == (catalog.tracks[row], "genre", ["Rock"])
    assert "classical" in first.sounds_like
    confirm(varied, [first])
    assert first.track not in [each.track for each in odd_ones(varied, catalog)]


def test_a_tag_that_qbd_wrote_is_not_doubted(varied):
    row = int(classical(varied).argmax())
    catalog = retag(varied, {row: {"genre": ["Rock"], "qbd_wrote": ["genre=Rock"]}})
    assert catalog.tracks[row] not in [each.track for each in odd_ones(varied, catalog)]


def test_artists_are_identified_on_albums_that_were_kept_apart(varied, scanned):
    relearn(varied)
    found = identify_artists(varied)
    assert (found.artists, found.albums, len(found.basis)) == (6, 24, 10)
    assert list(found.accuracies) == ["semantic basis", "PCA", "NMF", "no reduction"]
    assert min(found.accuracies.values()) > 2 / 6
    assert "two albums" in identify_artists(scanned).lines()[0]
