import random

import numpy as np
import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.hearing.figures import detector_columns
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.catalog import ROWS, Catalog
from qbd_desktop.library.catalog.fields import numbers_of
from qbd_desktop.library.store.excerpts import excerpts_of
from qbd_desktop.runtime.memo import memo
from qbd_desktop.tags.fields import TRACK_FIELDS

EDITS = [
    "DELETE FROM tracks WHERE id = ?",
    "UPDATE tracks SET title = title || '!' WHERE id = ?",
    "UPDATE tracks SET recording_id = NULL WHERE id = ?",
    "UPDATE tracks SET recording_id = 2 WHERE id = ?",
    "UPDATE files SET presence = 'offline' WHERE id = ?",
    """INSERT INTO tracks (file_id, start, title, artist, album, album_artist, genre, recording_id)
       VALUES (?1, abs(random()), 'new', '', '', '', '', ?1)""",
]


def title_ranks(catalog):
    return numbers_of(None, catalog, TRACK_FIELDS["title"])


@memo(ROWS)
def first_detectors(catalog):
    return np.asfortranarray(catalog.sounds.detectors[:, :3])


def test_catching_up_equals_reading_afresh(scanned):
    chance = random.Random(1)
    for _ in range(40):
        first_detectors(scanned.catalog())
        title_ranks(scanned.catalog())
        with scanned.store.writing() as db:
            for edit in chance.choices(EDITS, k=chance.randint(1, 3)):
                db.execute(edit, (chance.randint(1, 16),))
            fresh = Catalog.empty().refreshed(db)
        merged = scanned.catalog()
        assert merged.tracks == fresh.tracks
        np.testing.assert_equal(vars(merged.sounds), vars(fresh.sounds))
        np.testing.assert_equal(merged.heard, fresh.heard)
        np.testing.assert_equal(first_detectors(merged), first_detectors(fresh))
        np.testing.assert_equal(title_ranks(merged), title_ranks(fresh))
        assert merged.rows_of([999, *merged.ids[::-1]]).tolist() == list(range(len(merged)))[::-1]


def test_excerpt_scores_survive_being_kept_in_a_byte(scanned):
    catalog = scanned.catalog()
    with scanned.store.reading() as db:
        starts, scores, _ = excerpts_of(db, [catalog.tracks[0].recording_id])
    assert len(starts) == len(scores) > 1
    averaged = detector_columns("musicnn")
    wanted = catalog.sounds.detectors[0, averaged]
    np.testing.assert_allclose(scores.mean(0)[averaged], wanted, atol=0.01)


def test_a_file_is_found_by_any_spelling_of_its_path(scanned, music):
    catalog = scanned.catalog()
    (row,) = catalog.rows_at(music / "sectoid/../Aleksi/sad.ogg")
    assert catalog.tracks[row].title == "sad"
    with pytest.raises(QbdError, match="not in the library"):
        catalog.rows_at(music / "nothing.mp3")


@pytest.mark.parametrize("descending", [False, True])
def test_sorting_ignores_case_and_puts_blanks_last(scanned, descending):
    with scanned.store.writing() as db:
        db.execute("UPDATE tracks SET title = '' WHERE id = 5")
    catalog = scanned.catalog()
    rows = in_order(catalog, np.arange(16), title_ranks(catalog), descending)
    *titles, blank = [catalog.tracks[row].title for row in rows]
    assert blank == "" and titles == sorted(titles, key=str.lower, reverse=descending)
