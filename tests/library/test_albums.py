import os

import numpy as np
import pytest

from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.library.catalog.albums import album_index, tagged_albums
from qbd_desktop.library.catalog.folds import learning_albums, learning_artists
from qbd_desktop.library.catalog.groups import Subject, groups_of
from qbd_desktop.library.library import Library
from qbd_desktop.models.registry import Models


def catalog_of(folder, files):
    """`files` has each path's tags, as "album=Help, tracknumber=3". Its name is its title."""
    library = Library(folder, Models())
    with library.store.writing() as db:
        for path, tags in files.items():
            pairs = (tag.split("=") for tag in tags.split(", ") if tag)
            entry = entry_for(path.split("/")[-1], {k: [v] for k, v in pairs}, 0, None, 60)
            raw = os.fsencode(folder.joinpath(*path.split("/")))
            save_file(db, FileEntries(raw, [entry], {}), (0, 0, 0, 0))
    return library.catalog()


def albums_in(catalog):
    index = album_index(catalog)
    albums = [[] for _ in index.albums]
    for row in index.order:
        albums[index.numbers[row]].append(catalog.tracks[row].title)
    return sorted(map(" ".join, albums))


SELF, HITS, N = "artist=Fen, album=Fen", "album=Hits", "tracknumber"
CASES = {
    "self-titled, by year": (
        {"x/a": f"{SELF}, date=1991", "x/b": f"{SELF}, date=1991", "y/c": f"{SELF}, date=2014"},
        ["a b", "c"],
    ),
    "self-titled, by folder alone": ({"x/a": SELF, "y/b": SELF}, ["a", "b"]),
    "self-titled, in one year": (
        {"x/a": f"{SELF}, date=2019, {N}=1", "y/b": f"{SELF}, date=2019, {N}=1"},
        ["a", "b"],
    ),
    "self-titled, in one folder": (
        {"a": f"{SELF}, date=1991", "b": f"{SELF}, date=2014", "c": f"{SELF}, date=1991"},
        ["a c", "b"],
    ),
    "release IDs part and join": (
        {"x/a": f"{SELF}, release=1", "x/b": f"{SELF}, release=2", "y/c": f"{SELF}, release=1"},
        ["a c", "b"],
    ),
    "a compilation in sibling folders": (
        {
            "Hits (Disc 2)/a": f"{HITS}, artist=A, {N}=1, date=1970",
            "Hits CD1/b": f"{HITS}, artist=B, {N}=1, date=1980",
            "Hits CD1/c": f"{HITS}, artist=C, {N}=2",
        },
        ["b c a"],
    ),
    "discs in titles and below the album": (
        {"x/CD2/a": "album=Wall [Disc 2], artist=P", "x/CD1/b": "album=Wall (disc 1), artist=P"},
        ["b a"],
    ),
    "a compilation filed by artist": (
        {
            "A/Hits/a": f"{HITS}, artist=A, compilation=1, {N}=2, date=1970",
            "B/Hits/b": f"{HITS}, artist=B, compilation=1, {N}=1, date=1980",
        },
        ["b a"],
    ),
    "two compilations of one title": (
        {
            "x/a": f"{HITS}, artist=A, albumartist=Various Artists, {N}=1",
            "y/b": f"{HITS}, artist=B, albumartist=Various Artists, {N}=1",
        },
        ["a", "b"],
    ),
    "one title by two artists": (
        {"x/a": f"{HITS}, artist=A", "y/b": f"{HITS}, artist=B"},
        ["a", "b"],
    ),
    "one title by two artists in one folder": (
        {f"{a}{n}": f"{HITS}, artist={a}, {N}={n}" for a in "ab" for n in (1, 2)},
        ["a1 a2", "b1 b2"],
    ),
    "a guest, and a year for each track": (
        {
            "x/a": f"{HITS}, artist=A feat. B, {N}=2, date=1970",
            "x/b": f"album=HITS, artist=A, albumartist=A, {N}=1, date=1980",
        },
        ["b a"],
    ),
    "a second copy": (
        {"flac/a": f"{HITS}, artist=A, {N}=1", "mp3/a": f"{HITS}, artist=The A, {N}=1"},
        ["a a"],
    ),
    "sides": (
        {
            name: f"{HITS}, {N}={n}"
            for name, n in zip("abcd", ["B2", "A10", "b1", "A2"], strict=True)
        },
        ["d b c a"],
    ),
    "totals and discs": (
        {"a": f"{N}=1/9, discnumber=2/2", "b": f"{N}=10/12", "c": f"{N}=3/12, discnumber=1"},
        ["c b a"],
    ),
    **{
        f"discs in {one}": (
            {f"x/{two}/a": f"{HITS}, {N}=1", f"x/{one}/b": f"{HITS}, {N}=1"},
            ["b a"],
        )
        for one, two in [
            ("Disc One", "Disc Two"),
            ("Digital Media 01", "Digital Media 02"),
            ('12" Vinyl 01', '12" Vinyl 02'),
            ("Hits (Disk IV)", "Hits (Disk V)"),
            ("CD A - Live", "CD B - Studio"),
        ]
    },
    "titles that only look like discs": (
        {"a": "album=Vinyl Days 1", "b": "album=Vinyl Days 2", "c": "album=The CD I Made"}
        | {"d": "album=The CD A Friend Made"},
        ["a", "b", "c", "d"],
    ),
    "discs in file names": (
        {f"{disc}-0{n}": f"{HITS}, {N}={n}" for n in (1, 2) for disc in (1, 2)},
        ["1-01 1-02 2-01 2-02"],
    ),
    "discs in track numbers": (
        {"a": f"{N}=2-01", "b": f"{N}=1-02", "c": f"{N}=1.01"},
        ["c b a"],
    ),
    "a file name that only looks like a disc": (
        {"2-15 Minutes": f"{N}=2", "c": f"{N}=3"},
        ["2-15 Minutes c"],
    ),
    "a guest in a second folder": (
        {"x/a": f"{HITS}, artist=A, {N}=1", "y/b": f"{HITS}, artist=A (feat. B), {N}=2"},
        ["a b"],
    ),
    "no tags": ({"x/t10": "", "x/t2": "", "y/t1": ""}, ["t1", "t2 t10"]),
    "no tracks": ({}, []),
}


@pytest.mark.parametrize("case", CASES)
def test_albums_and_their_order(tmp_path, case):
    files, expected = CASES[case]
    assert albums_in(catalog_of(tmp_path / "one", files)) == expected
    assert albums_in(catalog_of(tmp_path / "two", dict(reversed(files.items())))) == expected


def test_albums_are_named_and_sorted_by_artist(tmp_path):
    files = {"Tape/a": "", "x/b": f"{HITS}, artist=Zed", "x/c": f"{HITS}, artist=Abe"}
    files |= {"y/d": "album=Wall (Disc 1), artist=The Pinks, date=1979"}
    assert [album[:3] for album in album_index(catalog_of(tmp_path, files)).albums] == [
        ("Wall", "The Pinks", 1979),
        ("Hits", "Various artists", None),
        ("Tape", "", None),
    ]


@pytest.mark.parametrize(
    ("credits", "owner"),
    [
        *(
            (["Orla Venn", f"Orla Venn{guest}"], "Orla Venn")
            for guest in (" feat. Quill", " (Ft. Quill)", " & Quill", "; Quill", " with Quill")
        ),
        (["Quill x Orla Venn", "Orla Venn"], "Orla Venn"),
        (["Orla Venn feat. Quill", "Orla Venn feat. Fen"], "Orla Venn"),
        (["Orla Venn & Quill", "Orla Venn & Fen"], "Orla Venn"),
        (["Salt & Ice", "Salt & Ice featuring Fen", "Salt & Ice"], "Salt & Ice"),
        (["AC/DC", "AC/DC & Fen"], "AC/DC"),
        (["Orla Venn"] * 5 + ["Quill"], "Orla Venn"),
        (["Orla Venn", "Orla Venn", "Quill", "Fen"], "Various artists"),
        (["Fen & His Band", "Quill & His Band"], "Various artists"),
    ],
)
def test_whose_album_it_is(tmp_path, credits, owner):
    files = {f"x/{n}": f"{HITS}, artist={credit}, {N}={n}" for n, credit in enumerate(credits, 1)}
    assert [album.artist for album in album_index(catalog_of(tmp_path, files)).albums] == [owner]


def test_a_folder_alone_shares_no_tags_and_no_guesses(tmp_path):
    files = {"x/a": "", "x/b": "", "x/c": "artist=Björk", "y/d": "artist=bjork"}
    catalog = catalog_of(tmp_path, files | {"z/e": HITS, "z/f": f"{HITS}, artist=Unknown Artist"})

    def sizes(numbers):
        return np.bincount(numbers)[numbers].tolist()

    assert groups_of(catalog, "artist").numbers.tolist() == [-1, -1, 0, 0, -1, -1]
    assert sizes(tagged_albums(catalog)) == [1, 1, 1, 1, 2, 2]
    assert sizes(learning_artists(catalog)) == sizes(learning_albums(catalog)) == [1, 1, 2, 2, 2, 2]


def test_an_album_named_by_its_artists_folder_is_not_given_the_name_twice():
    assert str(Subject("album", 0, [], "Louis Armstrong", "Louis Armstrong")) == "Louis Armstrong"
    assert str(Subject("album", 0, [], "Post", "Björk")) == "Post – Björk"
