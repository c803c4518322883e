import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from qbd_desktop.errors import QbdError
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.teach import updating
from qbd_desktop.features.teach.examples import (
    add_examples,
    examples_of,
    least_sure,
    remove_examples,
)
from qbd_desktop.features.teach.notes import save_note, texts_about
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.teach.updating import update_learnt_words
from qbd_desktop.features.teach.vocabulary import vocabulary
from qbd_desktop.features.words.chances import TrackWords, asked_word
from qbd_desktop.features.words.describing import describe
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.spelling import key_of
from qbd_desktop.probability import logistic
from tests.labelled import fill, untagged

TAGGED = 160


def tags_of(row, factors):
    if row >= TAGGED:
        return {}
    tags = {"genre": ["Zydecore" if factors[0] > 0.4 else "Blipwave"]}
    if row < 100:
        tags["mood"] = ["Glumph" if factors[1] > 0 else "Calm/Peaceful"]
    comments = ["Seen live"] * (row // 4 % 4 == 1) + ["favourite"] * (row % 7 == 0)
    return tags | {"comment": [*comments, "Ripped by Foo"]}


@pytest.fixture
def factors(library, tmp_path):
    found = fill(library, tmp_path / "music", tags_of)
    relearn(library)
    return found


@pytest.fixture
def unlabelled(library, tmp_path):
    return fill(library, tmp_path / "music", untagged)


def own(library):
    return vocabulary(library, library.catalog())


def found(library, text):
    return search(library, library.catalog(), text, finished=True).rows


def chances(library, text):
    """As a cloud or a proposal has them: without the track's own tags."""
    words = own(library)
    return TrackWords(words, [asked_word(words, text, None, None)]).chances().values[:, 0]


def test_tags_find_the_untagged_tracks(library, factors):
    words = own(library)
    assert set(words.texts) == {
        "zydecore",
        "blipwave",
        "glumph",
        "calm/peaceful",
        "seen live",
        "favourite",
    }
    word, scores = words.find("ZYDECORE"), chances(library, "zydecore")
    assert word.audible and word.source == "genre" and word.grounding > 0.6 and word.bits > 0.3
    assert roc_auc_score(factors[TAGGED:, 0] > 0.4, scores[TAGGED:]) > 0.93
    carriers = np.flatnonzero(factors[:TAGGED, 0] > 0.4)
    assert set(found(library, "zydecore")[: len(carriers)]) == set(carriers)


def test_a_track_without_moods_is_no_evidence_against_one(library, factors):
    assert chances(library, "glumph")[100:TAGGED][factors[100:TAGGED, 1] > 0.7].mean() > 0.8


def test_music_unlike_all_that_is_tagged_is_not_given_one_of_its_genres(library, tmp_path):
    def two_genres_in_one_corner(row, factors):
        is_tagged = factors[1] > 0.3 and row < 400
        return {"genre": ["Zydecore" if factors[0] > 0 else "Blipwave"]} if is_tagged else {}

    factors = fill(library, tmp_path / "music", two_genres_in_one_corner, artists=150)[400:]
    relearn(library)
    best = np.maximum(chances(library, "zydecore"), chances(library, "blipwave"))[400:]
    assert np.median(best[factors[:, 1] > 0.8]) > 0.65
    assert best[factors[:, 1] < -0.8].max() < 0.4


@pytest.mark.parametrize("text", ["seen live", "favourite"])
def test_an_inaudible_word_finds_its_tracks_and_no_others(library, factors, text):
    words = own(library)
    assert words.find(text).verdict == "inaudible" and words.find(text).grounding == 0
    assert len(words.carriers(text)) > 20
    assert set(found(library, text)) == set(words.carriers(text))
    assert not chances(library, text).any()
    add_examples(library, text, yes=[200])
    assert set(found(library, text)) == {*words.carriers(text), 199}


def test_probabilities_and_clouds_agree_with_the_ranking(library, factors):
    words = own(library)
    rows = np.arange(3, 240, 5)
    for text, tagged in (("zydecore", TAGGED), ("calm/peaceful", 100)):
        model = words.model(text)
        expected = logistic(model.slope * words.guess(text) + model.intercept)
        guesses = words.guesses([key_of(text)], rows)
        assert guesses[:, 0] == pytest.approx(words.guess(text)[rows], abs=1e-3)
        # Only a track without that kind of tag may lose some of its chance.
        lost = expected[rows] - words.chances_from([key_of(text)], guesses, rows)[:, 0]
        assert lost[rows < tagged] == pytest.approx(0, abs=1e-3) and lost.min() > -1e-3
    plainest = TAGGED + factors[TAGGED:, 0].argmax()
    assert ("zydecore", "learnt") in {
        (word.word, word.source) for word in describe(library, library.catalog(), [plainest])
    }
    assert ("favourite", "tag") in {
        (word.word, word.source) for word in describe(library, library.catalog(), [7])
    }


def test_what_qbd_wrote_is_not_learnt(library, tmp_path):
    fill(
        library,
        tmp_path / "music",
        lambda *_: {"genre": ["Ours", "Theirs"], "qbd_wrote": ["genre=Ours"]},
        3,
    )
    relearn(library)
    assert own(library).texts == ["theirs"]


def test_one_tag_alone_is_set_against_the_library(library, tmp_path):
    factors = fill(
        library,
        tmp_path / "music",
        lambda row, f: {"genre": ["Zydecore"] * int(f[0] > 0.5 and row < TAGGED)},
    )
    relearn(library)
    assert roc_auc_score(factors[TAGGED:, 0] > 0.5, chances(library, "zydecore")[TAGGED:]) > 0.9


def test_five_examples_help_before_any_update(library, unlabelled):
    fitting = np.flatnonzero(unlabelled[:, 2] > 0.9)
    add_examples(library, "Moss Drive", yes=fitting[::7][:5] + 1)
    others = np.setdiff1d(np.arange(240), fitting[::7][:5])
    assert roc_auc_score(np.isin(others, fitting), chances(library, "moss-drive")[others]) > 0.8
    assert set(found(library, "moss drive")[:5]) == set(fitting[::7][:5])


def test_thumbs_move_a_lexicon_word_and_can_be_taken_back(library, unlabelled):
    before = search(library, library.catalog(), "happy", everything=True).rows
    add_examples(library, "happy", no=[before[0] + 1], yes=[before[-1] + 1])
    after = search(library, library.catalog(), "happy", everything=True).rows
    assert (after[0], after[-1]) == (before[-1], before[0])
    assert np.corrcoef(np.argsort(before), np.argsort(after))[0, 1] > 0.5
    assert own(library).denied([before[0]]) == {"happy"}
    assert remove_examples(library, "Happy") == 2
    assert np.array_equal(search(library, library.catalog(), "happy", everything=True).rows, before)


def test_many_unrelated_examples_stop_the_guessing(library, unlabelled):
    add_examples(library, "borrowed", yes=np.random.default_rng(3).permutation(240)[:60] + 1)
    assert own(library).find("borrowed").verdict == "inaudible"
    assert len(found(library, "borrowed")) == 60


def test_the_least_sure_tracks_are_near_the_boundary(library, factors):
    asked = least_sure(own(library), "zydecore", 10)
    assert len(asked) == 10 and not np.isin(asked, own(library).carriers("zydecore")).any()
    assert np.abs(factors[asked, 0] - 0.4).mean() < np.abs(factors[:, 0] - 0.4).mean() / 1.5


@pytest.mark.parametrize(
    ("word", "no", "cause"), [("!?", [], "letter"), ("x" * 101, [], "100"), ("a", [1], "both")]
)
def test_bad_examples_are_refused(library, word, no, cause):
    with pytest.raises(QbdError, match=cause):
        add_examples(library, word, [1], no)


def test_notes_typed_and_beside_albums(library, unlabelled, tmp_path):
    album = tmp_path / "music" / "Artist 1" / "Album 1"
    (album / "Review.TXT").write_text("It is all glistening théremin.", "cp1252")
    (album / "02 Song 5.md").write_text("It has a kazoo.")
    (album.parent / "bio.nfo").write_text("They are cantankerous.", "utf-16")
    (album / "LICENSE.txt").write_text("It is permitted.")
    (album / "README.txt").write_text("It is permitted.\n\nSee the licence.")
    (tmp_path / "music" / "shopping.txt").write_text("It is broccoli.")
    save_note(library, [1], "Ottilie liked")
    assert update_learnt_words(library)
    words = own(library)
    for text, rows in {
        "theremin": [4, 5, 6, 7],
        "kazoo": [5],
        "cantankerous": [4, 5, 6, 7],
        "ottilie liked": [0],
    }.items():
        assert words.carriers(text).tolist() == rows
    assert "permitted" not in words and "broccoli" not in words
    assert {origin for origin, _ in texts_about(library, library.catalog().tracks[4])} == {
        "Review.TXT",
        "bio.nfo",
    }


def test_an_update_runs_only_after_a_change(library, factors, tmp_path, monkeypatch):
    def is_current():
        return updating._is_current(Library(library.folder, library.models), None)

    monkeypatch.setattr(updating, "Child", None)
    assert not update_learnt_words(library)
    note = tmp_path / "music" / "Artist 2" / "Album 2" / "notes.txt"
    (note.parent / "cover.jpg").touch()
    assert is_current()
    for change, word in [
        ("It is wobbly.", "wobbly"),
        ("It is quite crunchy.", "crunchy"),
        (None, None),
    ]:
        note.write_text(change) if change else note.unlink()
        assert not is_current()
        relearn(library)
        assert is_current() and {"wobbly", "crunchy"} & set(own(library).texts) == {word} - {None}


def test_an_unplugged_drive_keeps_its_words(library, unlabelled, tmp_path):
    (tmp_path / "music" / "Artist 2" / "Album 2" / "notes.txt").write_text("It is wobbly.")
    relearn(library)
    shutil.move(tmp_path / "music", tmp_path / "away")
    scan(library, [])
    assert library.catalog().offline.all() and "wobbly" in own(library)


def test_examples_survive_a_kill_a_move_and_a_rescan(scanned, music):
    path = music / "sectoid" / "Feelings.flac"
    recording = scanned.catalog().recording_ids[scanned.catalog().rows_at(path)[0]]
    script = f"""
import os, pathlib
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.library.library import Library
library = Library(pathlib.Path({str(scanned.folder)!r}), None)
add_examples(library, "keeper", [{recording}])
with library.store.writing():
    add_examples(library, "half done", [{recording}])
    os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    moved = shutil.copyfile(path, music / "elsewhere.flac")
    os.remove(path)
    scan(scanned, [])
    assert examples_of(scanned, "keeper") == {recording: True} and own(scanned).texts == ["keeper"]
    assert scanned.catalog().tracks[found(scanned, "keeper")[0]].path == str(moved)
