import os

import mutagen
import numpy as np
import pytest
from mutagen.id3 import TMCL

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.search.completion import complete
from qbd_desktop.features.search.ranking import search
from qbd_desktop.library.catalog.albums import in_order
from qbd_desktop.library.catalog.fields import cells_of, facts_of, numbers_of, records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.tags.fields import READ_NAMES, TRACK_FIELDS, WRITTEN_NAMES
from qbd_desktop.tags.reading import read_tags
from qbd_desktop.tags.writing import prepare_write
from tests.tags.samples import sample

BACH = {
    "title": "Aria",
    "composer": "J. S. Bach",
    "conductor": "Karl Böhm",
    "performer": "Glenn Gould (piano)",
    "work": "Goldberg Variations",
    "label": "Columbia",
    "isrc": "USSM15500123",
    "comment": "first pressing",
    "rating": "80",
    "originaldate": "1955-06-10",
    "compilation": "1",
    "musicbrainz_albumid": "0c2f",
    "bpm": "67",
    "initialkey": "8A",
    "track": "B2",
}


@pytest.fixture
def library(tmp_path, models):
    (music := tmp_path / "music").mkdir()
    sample(music, "a.flac", **BACH)
    sample(music, "a.m4a", title="Lantern", composer="Satie", date=2009)
    library = Library(tmp_path / "library", models)
    add_folders(library.store, [music])
    list_files(library.store)
    return library


def found(library, text):
    catalog = library.catalog()
    return [catalog.tracks[row].title for row in search(library, catalog, text, finished=True).rows]


def test_every_field_filters(library):
    aria = """composer:bach conductor:bohm performer:gould work:goldberg label:colum
        comment:pressing isrc:USSM15500123 rating:>=4 originaldate:50s compilation:yes
        bpmtag:66 keytag:Am track:2 format:flac release:0c2f bach gould -composer:satie"""
    for text in aria.split():
        assert found(library, text) == ["Aria"], text
    for text in ("format:aac", "compilation:no", "year:2009", "satie"):
        assert found(library, text) == ["Lantern"], text
    for text in ("samplerate:44100", "bitrate:10..2000", "added:>2020-02", "folder:music"):
        assert len(found(library, text)) == 2, text
    for text in ("added:2020-01-01..2020-02-30", "rating:5", "composer:gould"):
        assert found(library, text) == [], text
    assert complete(library, library.catalog(), "conductor:k") == ['conductor:"Karl Böhm"']


def test_every_field_can_be_shown_sorted_and_exported(library):
    store, catalog, rows = library.store, library.catalog(), np.arange(2)
    cells = {name: cells_of(store, catalog, field)(0) for name, field in TRACK_FIELDS.items()}
    assert cells.items() >= {"conductor": "Karl Böhm", "year": "1955", "format": "FLAC"}.items()
    for field in TRACK_FIELDS.values():
        assert len(in_order(catalog, rows, numbers_of(store, catalog, field))) == 2
    composers = numbers_of(store, catalog, TRACK_FIELDS["composer"])
    assert in_order(catalog, rows, composers, descending=True).tolist() == [1, 0]
    aria, lantern = records_of(store, catalog, rows)
    assert aria.items() >= {"work": BACH["work"], "rating": 4, "compilation": True}.items()
    assert lantern.items() >= {"work": "", "rating": None, "sample_rate": 44100}.items()
    facts = dict(facts_of(store, catalog, 0))
    assert facts.items() >= {"Label": "Columbia", "Track": "B2", "Compilation": "Yes"}.items()


def test_a_change_to_a_tag_outside_the_catalog_is_noticed(library):
    assert found(library, "label:decca") == []
    file = mutagen.File(library.catalog().tracks[0].path)
    file["label"] = "Decca"
    file.save()
    list_files(library.store)
    assert found(library, "label:decca") == ["Aria"]


def test_a_new_row_is_read_without_listening_and_offline_tracks_keep_theirs(library):
    away = library.catalog().tracks[1].path
    os.rename(away, f"{away}.away")
    with library.store.writing() as db:
        db.execute("UPDATE track_fields SET fields = json_remove(fields, '$.conductor')")
        db.execute("UPDATE files SET tags_version = 0")
        db.execute("UPDATE tracks SET turn = NULL")
    assert found(library, "conductor:karl") == []
    assert list_files(library.store).read == 1
    assert found(library, "conductor:karl") == ["Aria"]
    assert found(library, "composer:satie") == ["Lantern"]
    assert list_files(library.store).read == 0
    os.rename(f"{away}.away", away)
    assert list_files(library.store).read == 1
    with library.store.reading() as db:
        assert db.execute("SELECT count(turn) FROM tracks WHERE id = 1").fetchone() == (0,)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.m4a", "a.wma", "a.wv", "a.wav"])
def test_names_of_people_and_works_are_written_and_read_back(tmp_path, name):
    fields = "composer conductor performer work label isrc release"
    values = {field: [f"é {field}"] for field in fields.split()} | {"originaldate": ["1963"]}
    path = sample(tmp_path, name)
    prepare_write(path, tmp_path / "copy", values, {})
    assert read_tags(tmp_path / "copy").fields == values


def test_flags_and_credits_as_other_programs_write_them(tmp_path):
    for name in ("a.m4a", "a.mp3"):
        assert read_tags(sample(tmp_path, name, compilation=1)).fields == {"compilation": ["1"]}
        assert read_tags(sample(tmp_path, name, compilation=0)).fields == {}
    file = mutagen.File(tmp_path / "a.mp3")
    file.tags.add(TMCL(people=[["piano", "Gould"]]))
    file.save()
    assert read_tags(tmp_path / "a.mp3").fields == {"performer": ["Gould (piano)"]}


def test_no_two_fields_share_a_name():
    for scheme, fields in WRITTEN_NAMES.items():
        for field, names in fields.items():
            assert {READ_NAMES[scheme][name.lower()][0] for name in names} == {field}
    typed = [name for field in TRACK_FIELDS.values() for name in field.filters]
    assert len(typed) == len(set(typed))


def test_camelot_codes_sort_round_the_wheel(scanned):
    store, catalog, field = scanned.store, scanned.catalog(), TRACK_FIELDS["camelot"]
    rows = in_order(catalog, np.arange(len(catalog)), numbers_of(store, catalog, field))
    codes = [*filter(None, map(cells_of(store, catalog, field), rows))]
    assert len(set(codes)) > 1
    assert codes == sorted(codes, key=lambda code: (int(code.rstrip("AB?")), code.rstrip("?")[-1]))
