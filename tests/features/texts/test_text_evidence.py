import threading

import numpy as np
import pytest

from qbd_desktop.features.teach.notes import save_note
from qbd_desktop.features.texts import encoding
from qbd_desktop.features.texts.encoding import encode_texts
from qbd_desktop.features.texts.evidence import AskedWord, text_evidence
from qbd_desktop.features.texts.updating import follow_edits, update_text_vectors
from qbd_desktop.library.library import Library
from qbd_desktop.meaning.lexicon import lexicon
from qbd_desktop.meaning.sentence_bridge import Encoder
from qbd_desktop.models.registry import Models
from qbd_desktop.runtime.progress import unwatched
from tests.labelled import fill
from tests.retagging import retag

HEIST = [("tense", 0.8, "relaxed"), ("underscore", 0.5, None), ("heist", 0.3, None)]
TAGS = {
    "suspense": {"title": ["Suspense"]},
    "sad": {"title": ["Sad"]},
    "happy": {"title": ["Happy Days"]},
    "tennis": {"title": ["Anyone for Tennis"]},
    "spelling": {"title": ["Merrimack"]},
    "girl": {"title": ["Lonely Girl"]},
    "file": {"title": ["07_the_battle"]},
    "album": {"album": ["Christmas Carols"]},
    "heist": {"description": ["Tense, pulsing underscore for a heist or a crime scene."]},
    "wedding": {"comment": ["Warm strings for a wedding. Ripped by Zed with EAC"]},
    "number": {"title": ["Track 01"], "album": ["Unknown"]},
    "hex": {"title": ["9f3a77c01be2"], "comment": ["00000A3C 00000B21 0000F1D2"]},
    "ripper": {"comment": ["Ripped by DarkKnight, LAME 3.98"]},
    "address": {"comment": ["https://happy-music.example/dark"]},
    "licence": {"comment": ["Licensed under Creative Commons Attribution 4.0"]},
    "plain": {},
}
ROW = {name: row for row, name in enumerate(TAGS)}


@pytest.fixture
def listed(library, tmp_path):
    tags = list(TAGS.values())
    fill(library, tmp_path / "music", lambda row, _: tags[row], artists=len(tags), tracks=1)
    return library


@pytest.fixture
def encoded(listed):
    list(encode_texts(listed))
    return listed


def ask(library, *words):
    asked = [
        AskedWord(word, 1, None) if isinstance(word, str) else AskedWord(*word) for word in words
    ]
    return text_evidence(library, library.catalog(), Encoder(library.models), asked)


def found(library, *words):
    strength = ask(library, *words).strength
    return {name for name, row in ROW.items() if strength[row] > 0}


def stored(library):
    with library.store.reading() as db:
        return dict(db.execute("SELECT text, id FROM text_vectors"))


def test_a_description_of_the_whole_brief_beats_a_title_of_one_word(encoded):
    strength, source = ask(encoded, *HEIST)
    assert 0.3 < strength[ROW["suspense"]] < strength[ROW["heist"]] <= 1
    assert np.count_nonzero(strength) == 2
    assert source(ROW["suspense"]) == ("title", "Suspense")
    assert source(ROW["heist"]) == ("description", *TAGS["heist"]["description"])
    assert source(ROW["plain"]) == ("", "")


def test_each_kind_of_text_is_found_by_its_meaning(encoded):
    assert ask(encoded, "war").source(ROW["file"]) == ("title", "the battle")
    assert ask(encoded, "xmas").source(ROW["album"]) == ("album", "Christmas Carols")
    assert ask(encoded, "wedding").source(ROW["wedding"]) == (
        "comment",
        "Warm strings for a wedding.",
    )


def test_opposites_and_clutter_say_nothing(encoded):
    happy = ask(encoded, ("happy", 1, "sad")).strength
    assert happy[ROW["sad"]] == 0 and np.flatnonzero(happy > 0.3).tolist() == [ROW["happy"]]
    assert found(encoded, ("sad", 1, "happy")) & {"happy", "sad"} == {"sad"}
    assert not found(encoded, "female vocals")
    clutter = {"number", "hex", "ripper", "address", "licence", "plain"}
    for word in ("dark", "creative", "track", "unknown", "lame", "ripped", "song", "xqzzvk"):
        assert not found(encoded, word) & clutter, word


def test_a_brief_may_have_no_words_or_forty(encoded):
    assert not found(encoded) and not found(encoded, ("sad", 0, None))
    instruments = [entry for entry in lexicon().entries if entry.kind == "instrument"]
    filling = [(entry.word, 0.01, None) for entry in instruments[:39]]
    strength = ask(encoded, *filling, ("sad", 1, "happy")).strength
    assert np.flatnonzero(strength > 0.3).tolist() == [ROW["sad"]]


def test_vectors_follow_notes_and_tags(encoded):
    assert not found(encoded, "lullaby")
    before = stored(encoded)
    save_note(encoded, [encoded.catalog().recording_ids[ROW["plain"]]], "A lullaby")
    retag(encoded, {ROW["sad"]: {"title": ["Thunderstorm"]}})
    follow_edits(encoded, unwatched)
    assert ask(encoded, "lullaby").source(ROW["plain"]) == ("note", "A lullaby")
    assert found(encoded, "storm") == {"sad"}
    assert "Sad" not in stored(encoded) and stored(encoded)["Suspense"] == before["Suspense"]


def test_interrupted_work_goes_on_where_it_stopped(listed, monkeypatch):
    monkeypatch.setattr(encoding, "_BATCH", 5)
    steps = encode_texts(listed)
    done, total = next(steps)
    steps.close()
    assert not found(listed, *HEIST)
    assert {left for _, left in encode_texts(listed)} == {total - done}
    assert found(listed, *HEIST) == {"suspense", "heist"}


def test_no_child_is_needed_when_nothing_changed_or_the_models_are_missing(encoded, tmp_path):
    unusable = object()
    update_text_vectors(encoded, unwatched, threading.Event(), unusable)
    retag(encoded, {0: {"title": ["Another"]}})
    without = Library(encoded.folder, Models(tmp_path / "no models"))
    update_text_vectors(without, unwatched, threading.Event(), unusable)
    assert not found(without, "sad", "zeppelins over Kent")
    without.store.close()


def test_a_library_whose_texts_all_say_nothing(library, tmp_path):
    fill(library, tmp_path / "music", lambda *_: TAGS["number"], artists=1, tracks=1)
    list(encode_texts(library))
    assert ask(library, "sad").strength.tolist() == [0]


def test_a_scan_makes_the_vectors(scanned):
    title = scanned.catalog().tracks[0].title
    assert ask(scanned, title).source(0) == ("title", title)


def test_commands_bring_the_vectors_up_to_date(scanned, qbd):
    first, second = scanned.catalog().tracks[:2]
    qbd("note", first.path, "--set", "Plays under a thunderstorm")
    assert ask(scanned, "thunder").source(0) == ("note", "Plays under a thunderstorm")
    qbd("edit", second.path, "--set", "title=Lullaby", "--apply")
    assert ask(scanned, "lullaby").source(1) == ("title", "Lullaby")
    qbd("undo")
    assert ask(scanned, "lullaby").source(1) != ("title", "Lullaby")
