import io
import json

import numpy as np
import pytest

from qbd_desktop.features.explore.reviews import confident_words
from qbd_desktop.features.export import write_export
from qbd_desktop.features.tag.proposals import propose
from qbd_desktop.features.tag.tag_settings import FIELDS, TagSettings
from qbd_desktop.features.teach.examples import add_examples
from qbd_desktop.features.teach.relearning import relearn
from qbd_desktop.features.words.chances import meaning_of, track_words
from qbd_desktop.features.words.describing import describe
from qbd_desktop.meaning.lexicon import lexicon
from tests.retagging import retag


def written(library, confidence=65):
    """For each row, the words that would replace its tags."""
    settings = TagSettings(dict.fromkeys(FIELDS, "replace"), confidence)
    preview = propose(library, library.catalog(), choices=settings)
    found = [set() for _ in library.catalog().tracks]
    for line in preview.wanted():
        if preview.field_of(line) not in ("bpm", "key"):
            found[preview.rows[line]].update(map(meaning_of, preview.new_values(line)))
    return found


def shown(library, row, most=None):
    return {meaning_of(word.word) for word in describe(library, library.catalog(), [row], most)}


@pytest.fixture(params=["untagged", "tagged and taught"])
def any_library(request, scanned):
    if request.param != "untagged":
        catalog = scanned.catalog()
        is_metal = [track.artist in ("muldjord", "sectoid") for track in catalog.tracks]
        tags = {"genre": ["Thrash"], "mood": ["Calm"]}, {"genre": ["Score"], "mood": ["Fierce"]}
        retag(scanned, {row: tags[not is_metal[row]] for row in range(0, len(catalog), 2)})
        relearn(scanned)
        add_examples(scanned, "Sunday roast", yes=catalog.recording_ids[:4])
        add_examples(scanned, "synth", no=catalog.recording_ids[::2])
    return scanned


@pytest.mark.parametrize("confidence", [1, 65])
def test_written_words_are_among_the_shown_ones(any_library, confidence):
    words = written(any_library, confidence)
    assert sum(map(len, words)) > 2 * len(words)
    for row, its in enumerate(words):
        assert its <= shown(any_library, row, most=1 if confidence == 65 else None)
        assert not its & {lexicon().find("solo"), lexicon().find("warm")}


def test_reviews_claim_what_is_written_and_exports_list_what_is_shown(any_library):
    catalog = any_library.catalog()
    words, rows = track_words(any_library, catalog), np.arange(len(catalog))
    write_export(out := io.StringIO(), "json", any_library, catalog, rows)
    records = json.loads(out.getvalue())
    for row, its, record in zip(rows, written(any_library), records, strict=True):
        claimed = {meaning_of(word.text) for word in confident_words(words, rows[[row]])}
        # A review leaves out a pace that the measured tempo belies.
        assert its - {lexicon().find("slow"), lexicon().find("fast")} <= claimed
        exported = {meaning_of(each["word"]) for each in record["words"]}
        assert exported and claimed | exported <= shown(any_library, row)


def test_what_a_person_said_is_neither_contradicted_nor_written_as_a_synonym(scanned):
    before = written(scanned)
    row, entry = next(
        (row, entry)
        for row, its in enumerate(before)
        for entry in sorted(its, key=lambda entry: entry.number)
        if entry.kind == "mood" and entry.opposite and entry.synonyms
    )
    retag(scanned, {row: {"mood": [entry.opposite]}})
    relearn(scanned)
    assert entry not in written(scanned)[row] | shown(scanned, row)
    retag(scanned, {row: {"mood": []}})
    relearn(scanned)
    assert entry in written(scanned)[row]
    add_examples(scanned, entry.synonyms[0], no=[scanned.catalog().recording_ids[row]])
    assert entry not in written(scanned)[row] | shown(scanned, row)
