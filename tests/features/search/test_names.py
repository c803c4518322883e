"""Names and filters, in a library that has heard nothing and has no models."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from qbd_desktop.features.search.completion import complete
from qbd_desktop.features.search.ranking import search, warm_up
from qbd_desktop.features.words.describing import describe
from qbd_desktop.meaning.query.parsing import MOST_CHARACTERS
from qbd_desktop.models.registry import Models
from tests.features.search.shelves import SHELF, TEXTS, shelve


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shelf")
    library = shelve(folder, Models(folder / "no models"))
    warm_up(library, library.catalog())
    yield library
    library.store.close()


def titles(library, text, finished=True):
    catalog = library.catalog()
    found = search(library, catalog, text, finished=finished)
    return [catalog.tracks[row].title for row in found.rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("slow nina simone", ["Sinnerman", "Feeling Good"]),
        ("nina simon", ["Feeling Good", "Sinnerman"]),
        ("AC/DC", ["Hells Bells"]),
        ("acdc", ["Hells Bells"]),
        ("bjork JOGA", ["Jóga"]),
        ("坂本龍一", ["旅の極北"]),
        ("simon and garfunkel", ["America"]),
        ("no doubt", ["Don't Speak"]),
        ("daft punk", ["One More Time"]),
        ("the who", ["Starting Over"]),
        ("let it be", ["Let It Be"]),
        ('"once more"', ["Yesterday Once More"]),
        ("yesterday", ["Yesterday", "Yesterday Once More"]),
        ("beatles -yesterday", ["Let It Be"]),
        ("prince or blur", ["Night Train", "Little Red Corvette"]),
        ("prince and blur", ["Night Train", "Little Red Corvette"]),
        ("simone, bjork & prince", ["Jóga", "Feeling Good", "Sinnerman", "Little Red Corvette"]),
        ("beatles, yesterday", ["Yesterday"]),
        ("prince 1999", ["Little Red Corvette"]),
        ("songs about trains", ["Night Train"]),
        ("r&b", ["Feeling Good", "Little Red Corvette"]),
        ("jazz", ["Sinnerman"]),
        ("zeuhlcore", ["Night Train"]),
        ("90s", ["Jóga", "Don't Speak"]),
        ("before 1970 under 3 minutes", ["Yesterday", "Feeling Good"]),
        ("genre:rock -genre:pop year:>1975", ["Hells Bells"]),
        ('artist:"nina simone" length:>5', ["Sinnerman"]),
        ("folder:2000S album:disc", ["One More Time"]),
        ("bpm:>120", []),
        ("calm", []),
        ("asdfgh", []),
    ],
)
def test_finding(shelf, text, expected):
    assert titles(shelf, text) == expected


SONGS = [
    ("Radiohead", "OK Computer", "No Surprises"),
    ("Radiohead", "OK Computer", "Lucky"),
    ("Queen", "Jazz", "Don't Stop Me Now"),
    ("Bowie", "Hot Space", "Under Pressure"),
    ("Bowie", "Low", "Warszawa"),
    ("Queen", "Innuendo", "Bijou"),
    ("Tears for Fears", "The Hurting", "Mad World"),
    ("Nirvana", "Bleach", "About a Girl"),
    ("Bill Evans", "Live", "Waltz for Debby"),
    ("Metallica", "Load", "Ronnie"),
    ("U2", "Achtung Baby", "Acrobat"),
    ("U2", "Achtung Baby", "One"),
    ("Dido", "No Angel", "Thank You"),
    ("Oasis", "Definitely Maybe", "Columbia"),
    ("Scala", "On the Rocks", "With or Without You"),
    ("Otis Clay", "Singles", "Nothing but Piano"),
    ("A Certain Ratio", "Sextet", "Lucinda"),
]


@pytest.fixture(scope="module")
def songs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("songs")
    library = shelve(folder, Models(folder / "no models"), [(*s, "", 1990, 200) for s in SONGS])
    yield library
    library.store.close()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("radiohead no surprises", ["No Surprises"]),
        ("no surprises by radiohead", ["No Surprises"]),
        ("dont stop me now by queen", ["Don't Stop Me Now"]),
        ("waltz for debby evans", ["Waltz for Debby"]),
        ("don't stop me now before 2000", ["Don't Stop Me Now"]),
        ("bowie not under pressure", ["Warszawa"]),
        ("queen and metallica", ["Ronnie", "Bijou", "Don't Stop Me Now"]),
        ("thank you", ["Thank You"]),
        ("dido thank you", ["Thank You"]),
        ("definitely maybe", ["Columbia"]),
        ("with or without you", ["With or Without You"]),
        ("nothing but piano", ["Nothing but Piano"]),
        ("u2 one", ["One", "Acrobat"]),
        ("tears for fears", ["Mad World"]),
        ("about a girl", ["About a Girl"]),
        ("queen -love", ["Don't Stop Me Now", "Bijou"]),
        ("slow queen", ["Don't Stop Me Now", "Bijou"]),
    ],
)
def test_names_made_of_words_that_mean_something_else(songs, text, expected):
    assert titles(songs, text) == expected


def test_a_word_that_nothing_has_leaves_a_names_tracks_to_look_at(songs):
    found = search(songs, songs.catalog(), "queen banana")
    assert len(found.rows) == 2 and not len(found.good_rows) and "banana" in found.notice


def test_a_word_about_files_gets_no_advice_in_a_sentence(songs):
    text = "it is a song with a guitar to which a piano is added"
    assert not any(term.note for term in search(songs, songs.catalog(), text).query.terms)


def test_a_first_letter_is_no_name(songs):
    assert len(titles(songs, "a", finished=False)) == len(SONGS)


def test_a_name_is_found_all_the_way_through_typing_it(shelf):
    for name, title in (("nina simone", "Sinnerman"), ("beatles", "Yesterday")):
        for end in range(len(name) - 2, len(name) + 1):
            found = titles(shelf, name[:end], finished=False)
            assert title in found and len(found) == 2, name[:end]


def test_nothing_typed_lists_everything_in_no_order(shelf):
    found = search(shelf, shelf.catalog(), " ")
    assert (len(found.rows), found.ranked, found.chips) == (len(SHELF), False, [])


def test_removing_a_chip_leaves_the_others(shelf):
    text = 'not too fast, -guitar "let it be" before 1990 very sad asdfgh'
    chips = search(shelf, shelf.catalog(), text, finished=True).chips
    assert len(chips) == 6
    for chip in chips:
        ((start, end),) = chip.spans
        left = search(shelf, shelf.catalog(), text[:start] + text[end:], finished=True).chips
        assert [each.label for each in left] == [each.label for each in chips if each != chip]


def test_a_query_past_the_limit_is_refused_with_a_notice(shelf):
    found = search(shelf, shelf.catalog(), "a " * MOST_CHARACTERS)
    assert not len(found.rows) and "2,000 characters" in found.notice


@pytest.mark.parametrize(
    ("text", "offer"),
    [
        ("calm pi", "calm piano"),
        ("slow nina s", "slow Nina Simone"),
        ("artist:bea", 'artist:"The Beatles"'),
        ("genre:sk", "genre:Ska"),
        ("bp", "bpm:"),
    ],
)
def test_completion(shelf, text, offer):
    assert complete(shelf, shelf.catalog(), text)[0] == offer


def test_tags_are_described_before_anything_is_heard(shelf):
    (word,) = describe(shelf, shelf.catalog(), [2])
    assert (word.word, word.source, word.kind) == ("Hard Rock", "tag", "genre")


@given(text=TEXTS, finished=st.booleans())
@example(text='"', finished=True)
@example(text="\0 \ud800 artist:\0", finished=True)
def test_no_text_is_an_error(shelf, text, finished):
    found = search(shelf, shelf.catalog(), text, finished=finished)
    assert all(0 <= start < end <= len(text) for chip in found.chips for start, end in chip.spans)
    assert len(complete(shelf, shelf.catalog(), text)) <= 8


@pytest.mark.parametrize(
    ("text", "chips"),
    [
        ("dnb 174", ["drum and bass", "172–176 BPM"]),
        ("Dark Orchestal music, Energtic", ["dark", "orchestral", "energetic"]),
        ("trance top 100", ["trance", "top", "100"]),
        ("somthing calm", ["calm"]),
        ("harpsichord, not Bach", ["harpsichord", "not Bach"]),
    ],
)
def test_other_words_are_read_by_their_company(shelf, text, chips):
    assert [chip.read_as for chip in search(shelf, shelf.catalog(), text).chips] == chips
