"""A query means what was typed: filters, examples by name, tags and the words of the trade."""

import sqlite3

import pytest

from qbd_desktop.features.search.completion import complete
from qbd_desktop.features.search.ranking import search
from qbd_desktop.library.catalog.fields import cells_of, records_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.names import indexed
from qbd_desktop.library.store.database import FILE_NAME, MIGRATIONS
from qbd_desktop.tags.fields import TRACK_FIELDS
from tests.features.search.shelves import SHELF, shelve
from tests.music import ROCK

BACH = {"composer": "Johann Sebastian Bach", "originaldate": 1955, "rating": 5, "format": "FLAC"}
OURS = {"bpm": 67, "key": "Am", "qbd_wrote": "bpm=67"}
MORE = [
    ("Glenn Gould", "Goldberg", "Aria", "Baroque", 2009, 190, BACH | {"comment": "zebra sleeve"}),
    ("Billie Holiday", "Satin", "Lantern", "Bebop", 2010, 200, {"bpm": 67, "key": "1m"}),
    ("Madonna", "Hits", "Like a Prayer", "Dance", 2011, 340, OURS),
    ("Bing Crosby", "Hits", "Silver Bells", "Holiday", 2012, 200, {"style": "Crooner"}),
    ("Wham!", "Hits", "Last Christmas", "Dance", 2013, 200),
    ("Ice Cube", "Hits", "Today", "Rap", 2014, 200, {"explicit": 1}),
    ("Ice Cube", "Hits", "Tomorrow [Explicit]", "Rap", 2015, 200),
    ("Cues", "News", "Open", "", 2016, 8),
    ("Cues", "News", "Break", "", 2017, 25),
    ("Little Richard", "Hits", "Long Tall Sally", "Rock", 2018, 200),
    ("Piaf", "Hits", "Hymne à l’amour", "Chanson", 2019, 200),
    ("甲", "乙", "夜明けの東京タワー", "Pop", 2020, 200),
    ("甲", "乙", "ガラスの月亮", "Pop", 2021, 200),
    ("เบิร์ด", "乙", "ความรักที่หายไป", "Pop", 2022, 200),
    ("เบิร์ด", "乙", "นรกカラス", "Pop", 2023, 200),
]


@pytest.fixture(scope="module")
def shelf(tmp_path_factory, models):
    library = shelve(tmp_path_factory.mktemp("shelf"), models, SHELF + MORE)
    yield library
    library.store.close()


def ask(library, text, **how):
    return search(library, library.catalog(), text, **how)


def titles(found):
    return {found.catalog.tracks[row].title for row in found.rows}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("artist:prince or composer:bach", "Little Red Corvette; Aria"),
        ("artist:prince or blur", "Little Red Corvette; Night Train"),
        ("artist:no doubt or artist:prince", "Don't Speak; Little Red Corvette"),
        ("genre:ska,soul", "Don't Speak; Feeling Good"),
        ("genre:ska or folk", "Don't Speak; America"),
        ("(year:1997 or 2003) length:>5", "Jóga"),
        ("cues not length:<10s or year:2000", "Break"),
        ("before 1960", "Aria"),
        ("a track before 1960", "Aria"),
        ("it before 1960", "Aria"),
        ("releasedate:2009", "Aria"),
        ("composed by bach", "Aria"),
        ("zebra", "Aria"),
        ("lossless, 4 stars or more, added this week", "Aria"),
        ("composer:*", "Aria"),
        ("cues, no genre", "Open; Break"),
        ("bpm:67", "Lantern"),
        ("key:Am year:<2011", "Lantern"),
        ("like a prayer", "Like a Prayer"),
        ("long tall sally", "Long Tall Sally"),
        ("christmas", "Silver Bells; Last Christmas"),
        ("jazz", "Sinnerman; Lantern"),
        ("explicit", "Today; Tomorrow [Explicit]"),
        ("ice cube, no explicit", ""),
        ("stings", "Open"),
        ("bumper", "Open; Break"),
        ("東京", "夜明けの東京タワー"),
        ("title:月亮", "ガラスの月亮"),
        ("ガラス", "ガラスの月亮"),
        ("รัก", "ความรักที่หายไป"),
        ("amour", "Hymne à l’amour"),
        *((f"don{mark}t speak", "Don't Speak") for mark in ("", "'", "’", "ʼ", "´", "`")),
    ],
)
def test_finding(shelf, text, expected):
    assert titles(ask(shelf, text)) == set(filter(None, expected.split("; ")))


def test_a_negation_leaves_out_tags_and_titles(shelf):
    left_out = titles(ask(shelf, "")) - titles(ask(shelf, "no christmas", everything=True))
    assert left_out == {"Silver Bells", "Last Christmas"}


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("composr:bach", "Did you mean composer:?"),
        ("producer: eno", "no filter called “producer”"),
        ("sounds like Slayer", "“Slayer” is not in the library"),
        ("like billie eilish", "“billie eilish” is not in the library"),
        ("like Kind of Blue", "“Kind of Blue” is not in the library"),
        ("like billie holiday", "has not been heard yet"),
        ("by satie", "“satie” is not in the library"),
        *((word, "is not a sound") for word in ("clipping", "duplicates", "composers", "6/8")),
    ],
)
def test_what_is_left_out_is_reported_and_never_read_as_a_sound(shelf, text, notice):
    found = ask(shelf, text)
    assert [chip.kind for chip in found.chips] == ["unknown"] and not len(found.rows)
    assert notice in found.notice


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("I like calm piano", ["calm", "piano"]),
        ("sounds like jazz", ["jazz"]),
        ("workout: fast", ["workout", "fast"]),
        ("in 3/4 time", ["waltz"]),
        ("underscore, not too long", ["background", "not over 6:00"]),
        ("music for bed", ["sleep"]),
    ],
)
def test_reading(shelf, text, labels):
    assert [term.wording for term in ask(shelf, text).query.terms] + [
        condition.wording for condition in ask(shelf, text).query.filters
    ] == labels


def test_columns_show_the_tags_and_exports_keep_both(shelf):
    catalog, row = shelf.catalog(), len(SHELF) + 1
    cells = [cells_of(shelf.store, catalog, TRACK_FIELDS[name]) for name in ("tempo", "camelot")]
    assert [cell(row) for cell in cells] == ["67", "8A"]
    (record,) = records_of(shelf.store, catalog, catalog.rows_of(catalog.ids[row : row + 1]))
    assert (record["bpm"], record["bpm_tag"]) == (None, 67)


def test_a_name_comes_before_a_word_that_starts_like_it(shelf):
    offers = complete(shelf, shelf.catalog(), "bac")
    assert offers[:2] == ["Bach", "Johann Sebastian Bach"] and "bachata" in offers
    assert titles(ask(shelf, "bach", finished=False)) == {"Aria"}


def test_an_older_index_is_rewritten(tmp_path, models):
    shelve(tmp_path, models, MORE).store.close()
    (script,) = MIGRATIONS.glob("*_searches.sql")
    with sqlite3.connect(tmp_path / "library" / FILE_NAME) as db:
        db.execute(
            "UPDATE track_text SET title = (SELECT title FROM tracks WHERE id = track_text.rowid)"
        )
    library = Library(tmp_path / "library", models)
    assert not titles(ask(library, "title:東京"))
    with library.store.writing() as db:
        db.create_function("indexed", 1, indexed)
        db.execute(script.read_text().partition("DEFAULT 0;")[2])
    assert [len(ask(library, f"title:{word}").rows) for word in ("東京", "รัก", "lamour")] == [1] * 3


def test_like_a_name_finds_other_artists_who_sound_so(scanned):
    tracks = scanned.catalog().tracks
    seed = next(track for track in tracks if track.artist in ROCK)
    for text in (f"sounds like {seed.artist.lower()}", f'like "{seed.title}"'):
        found = ask(scanned, text)
        artists = [tracks[row].artist for row in found.rows]
        assert artists[0] in ROCK and seed.artist not in artists, text
    unlike = ask(scanned, f"not like {seed.artist}")
    assert len(unlike.rows) and seed.artist not in {tracks[row].artist for row in unlike.rows}


def test_tagging_selects_nothing_when_a_part_was_not_understood(scanned, qbd):
    assert qbd("tag", "--query", "rock", "--json").lines
    for text in ("rock bpm:fast", "rock artst:x", "rock like Slayer"):
        answer = qbd("tag", "--query", text, "--json")
        assert not answer.lines and "no track was selected" in answer.err
