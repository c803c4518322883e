"""File names, names made of signs, and other spellings of a name."""

import pytest

from qbd_desktop.features.search.ranking import search
from tests.features.search.shelves import SHELF, shelve

MORE = [
    ("!!!", "Myth", "Anchor", "", 2007, 200),
    ("!!! feat. Orla Venn", "( )", "Buoy", "", 2007, 200),
    ("Orla Venn", "+", "Cleat", "", 2011, 200),
    ("Orla Venn", "÷ (Deluxe)", "Davit - Live", "", 2017, 200),
    ("Orla Venn", "-", "★", "", 2017, 200),
    ("R.E.M.", "Green", "Fender", "", 1988, 200),
    ("山田花子", "乙", "Gaff", "", 1990, 200, {"artistsort": "Yamada, Hanako"}),
    ("Fenwick", "Tapes", "Hawser", "", 2001, 200, {"file": "02 - okonkwo-take2 (1999)"}),
    ("Fenwick", "Tapes", "Jib", "", 2001, 200, {"file": "KvalvikaRegatta07"}),
    ("Fenwick", "Tapes", "Keel", "", 2001, 200, {"file": "calm piano track"}),
    ("Fenwick", "Tapes", "Luff", "", 2001, 200, {"file": "Fenwick Mast"}),
    ("Fenwick", "Tapes", "Mast", "", 2001, 200),
    ("Fenwick", "Tapes", "Oar", "", 2001, 200, {"movement": "Abendglocken"}),
    ("Fenwick", "Tapes", "Prow", "", 2001, 200, {"description": "Gulls over Ostrava"}),
    ("Fenwick", "Tapes", "Quay", "", 2001, 200, {"composer": "Глинка", "composersort": "Glinka"}),
    ("Adaeze Okonkwo", "Tapes", "Net", "", 2001, 200),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory, models):
    library = shelve(tmp_path_factory.mktemp("library"), models, SHELF + MORE)
    yield library
    library.store.close()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "Anchor; Buoy") for text in ("!!!", '"!!!"', "artist:!!!", 'artist:"!!!"')),
        *((text, "Oar") for text in ("abendglocken", "movement:abendglocken")),
        *((text, "Prow") for text in ("ostrava", "description:gulls")),
        *((text, "Quay") for text in ("glinka", "composer:glinka")),
        ("!!! anchor", "Anchor"),
        ("year:2007 -!!!", ""),
        ("album:+", "Cleat"),
        ("+", "Cleat"),
        ("orla venn + cleat", "Cleat"),
        ("÷", "Davit - Live"),
        ("( )", "Buoy"),
        ("album:-", "★"),
        ("★", "★"),
        ("???", None),
        ("artist:acdc", "Hells Bells"),
        ("artist:rem", "Fender"),
        ('artist:"simon and garfunkel"', "America"),
        *((text, "Gaff") for text in ("yamada", "artist:hanako", "hanako yamada", "山田")),
        ("okonkwo", "Hawser; Net"),
        *((text, "Hawser") for text in ("take2", "okonkwo-take2", "okonkwo take 2")),
        ("02 - okonkwo-take2 (1999).mp3", "Hawser"),
        *((text, "Jib") for text in ("kvalvika", "regatta", "kvalvikaregatta07")),
        ("calm piano track.mp3", "Keel"),
        ("calm piano", ""),
        ("piano regatta", ""),
        ("fenwick mast", "Mast"),
    ],
)
def test_finding(library, text, expected):
    found = search(library, library.catalog(), text)
    if expected is None:
        assert not found.query.terms and found.notice
    else:
        titles = {found.catalog.tracks[row].title for row in found.rows}
        assert titles == set(filter(None, expected.split("; ")))


def test_words_in_every_file_name_find_nothing(tmp_path, models):
    named = [(*track, {"file": f"{n} official version"}) for n, track in enumerate(SHELF)]
    library = shelve(tmp_path, models, named)
    for text in ("official", "official version"):
        assert not len(search(library, library.catalog(), text).rows)
    assert len(search(library, library.catalog(), "3 official version").rows) == 1
    library.store.close()
