"""An update learns only the words that a change touches, and ends up near a whole one."""

import numpy as np
import pytest

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.teach.notes import save_note
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.chances import listed_words
from qbd_desktop.library.scope import NOTHING, Scope
from qbd_desktop.library.store.folders import exclude_folder
from tests.labelled import fill

GENRES = ["Zydecore", "Blipwave", "Mossfunk", "Drizzlestep"]
TAGGED = 1000


def tags_of(row, factors):
    tags = {
        "genre": [GENRES[factors[:4].argmax()]],
        "mood": ["Glumph" if factors[4] > 0 else "Wob"],
    }
    remark = {"comment": ["It has a glistening kazoo in it."]} if factors[5] > 1 else {}
    return tags | remark if row < TAGGED else {}


@pytest.fixture
def learnt(library, tmp_path):
    fill(library, tmp_path / "music", tags_of, artists=300)
    relearn(library)
    return library


def own(library):
    return vocabulary(library, library.catalog())


def retag(library, rows, **tags):
    tracks = library.catalog().tracks
    with library.store.writing() as db:
        for track in (tracks[row] for row in rows):
            names = {"artist": track.artist, "album": track.album, "title": track.title} | tags
            entry = entry_for("", {name: [value] for name, value in names.items()}, 0, None, 60.0)
            save_file(db, FileEntries(track.path.encode(), [entry], {}), (0, 0, 0, 0), True)


def models(library):
    words = own(library)
    return {key: (model := words.model(key)) and model.to_bytes() for key in words.keys}


def relearnt_after(library, change):
    before = {key: word.id for key, word in own(library).lessons.listed.items()}
    change()
    relearn(library)
    return {key for key, word in own(library).lessons.listed.items() if word.id != before.get(key)}


def start_afresh(library):
    with library.store.writing() as db:
        for table in (
            "last_learning",
            "learning_cache",
            "text_terms",
            "learnt_words",
            "word_models",
        ):
            db.execute(f"DELETE FROM {table}")
    relearn(library)


def summary(library):
    words = own(library)
    listed = [(w.word, w.source, w.examples, w.guessed) for w in words.words()]
    return listed, [words.carriers(key).tolist() for key in words.keys]


def test_a_partial_update_agrees_with_a_whole_one(learnt, tmp_path):
    def change():
        # By eight artists. Those of two may all sound like one other word, by the luck of the draw.
        rows = range(TAGGED, TAGGED + 32, 4)
        retag(learnt, rows, genre="Zydecore", comment="It is all wobbly.")
        retag(learnt, own(learnt).carriers("zydecore")[:4], genre="Newcore")

    touched = relearnt_after(learnt, change)
    assert {"zydecore", "newcore", "wobbly"} <= touched and not touched & {"blipwave", "mossfunk"}
    keys, partial, partial_models = own(learnt).keys, summary(learnt), models(learnt)
    chances = listed_words(own(learnt), keys).chances().values
    start_afresh(learnt)
    assert summary(learnt) == partial
    assert all(models(learnt)[key] == partial_models[key] for key in touched)
    errors = np.abs(listed_words(own(learnt), keys).chances().values - chances)
    # The largest are on the changed tracks, whose new tags have nothing to do with their sound.
    assert errors.mean(axis=0).max() < 0.02 and np.quantile(errors, 0.99, axis=0).max() < 0.15


def test_small_changes_add_up_to_a_whole_update(learnt):
    def add(first):
        rows = range(TAGGED + first, TAGGED + first + 8)
        return relearnt_after(learnt, lambda: retag(learnt, rows, genre="Zydecore"))

    assert add(0) == add(8) == {"zydecore"}
    assert add(16) >= {genre.lower() for genre in GENRES}
    assert add(24) == {"zydecore"}


def test_words_follow_notes_and_tracks_that_leave(learnt, tmp_path):
    note = [int(learnt.catalog().recording_ids[0])]
    assert "ottilie" in relearnt_after(learnt, lambda: save_note(learnt, note, "Ottilie"))
    relearnt_after(learnt, lambda: exclude_folder(learnt.store, tmp_path / "music" / "Artist 0"))
    assert "ottilie" not in own(learnt)
    partial = summary(learnt)
    start_afresh(learnt)
    assert summary(learnt) == partial


def test_notes_are_looked_for_in_the_scope_and_kept_outside_it(learnt, tmp_path):
    first, second = (tmp_path / "music" / f"Artist {number}" for number in (1, 2))
    (first / "bio.txt").write_text("It is wobbly.")
    (second / "bio.txt").write_text("It is crunchy.")
    relearn(learnt, Scope(frozenset([bytes(first)])))
    relearn(learnt, NOTHING)
    assert "wobbly" in own(learnt) and "crunchy" not in own(learnt)
    relearn(learnt)
    assert "crunchy" in own(learnt)
