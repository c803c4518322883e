"""Reading other programs' libraries."""

import os
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.errors import QbdError
from qbd_desktop.features.history import beets as beets_reader
from qbd_desktop.features.history.importing import read_library
from qbd_desktop.features.history.itunes import read_itunes
from qbd_desktop.features.history.named_folders import named_folders
from qbd_desktop.features.history.rekordbox import read_rekordbox
from qbd_desktop.features.teach.track_lists import path_in
from qbd_desktop.library.store.folders import Folder
from tests.exports import beets, itunes, rekordbox

NOON = datetime(2021, 3, 4, 12)
TEXT = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


def test_itunes_stars_and_dates(tmp_path):
    ratings = [
        ({"Rating": 80, "Play Date UTC": NOON, "Date Added": datetime(1904, 1, 1)}, 4),
        ({"Rating": 60, "Rating Computed": True}, None),
        ({"Rating": 60, "Rating Computed": False}, 3),
        ({"Album Rating": 80, "Loved": False}, None),
        ({"Loved": True}, 5),
        ({"Favorited": True, "Rating": 20, "Rating Computed": True}, 5),
        ({"Favorited": True, "Rating": 50}, 3),
        ({"Rating": 250, "Play Count": "many"}, None),
    ]
    found = read_library(itunes(tmp_path / "a.xml", [values for values, _ in ratings]))
    assert [track.stars for track in found.tracks.values()] == [stars for _, stars in ratings]
    assert found.tracks["0"][-2:] == (NOON.replace(tzinfo=UTC).timestamp(), None)
    assert found.unreadable == ["Rating “250”", "Play Count “many”"]


def test_itunes_folders_and_built_in_lists_are_no_playlists(tmp_path):
    lists = [
        ("Music", [0], {"Distinguished Kind": 4}),
        ("Smart", [0, 0], {"Smart Info": b"\1" * 99, "Parent Persistent ID": "B"}),
        ("Outer", [0], {"Folder": True, "Playlist Persistent ID": "A"}),
        ("In", [0], {"Folder": True, "Playlist Persistent ID": "B", "Parent Persistent ID": "A"}),
    ]
    found = read_library(itunes(tmp_path / "a.xml", [{}], lists))
    assert found.playlists == [("Smart", ("Outer", "In"), ["0", "0"], "")]


def test_rekordbox_lists_by_id_or_by_location(tmp_path):
    tracks = [{"Location": "file://localhost/C:/a%20b.mp3", "Rating": 153, "PlayCount": 7}, {}]
    nodes = {"Gigs": {"Ids": [1, 0]}, "Paths": ["file:///C:/c.mp3", "file://localhost/C:/a b.mp3"]}
    found = read_library(rekordbox(tmp_path / "a.xml", tracks, nodes))
    ids, paths = found.playlists
    assert ids[:3] == ("Ids", ("Gigs",), ["1", "0"])
    assert [path_in(found.tracks[key].location) for key in paths.keys] == ["C:/c.mp3", "C:/a b.mp3"]
    assert (found.tracks["0"].stars, found.tracks["0"].plays, len(found.tracks)) == (3, 7, 3)


@given(
    st.lists(st.tuples(TEXT, st.integers(1, 5), st.integers(0, 10**6))), TEXT, st.integers(1, 99)
)
def test_what_was_written_comes_back_in_chunks_of_any_size(folder, tracks, name, size):
    order = list(range(len(tracks)))[::-1]
    theirs = [{"Name": a, "Rating": 20 * b, "Play Count": c} for a, b, c in tracks]
    others = [{"Name": a, "Rating": 51 * b, "PlayCount": c} for a, b, c in tracks]
    for read, content in (
        (read_itunes, itunes(folder / "a.xml", theirs, [(name, order)]).read_bytes()),
        (read_rekordbox, rekordbox(folder / "a.xml", others, {name: order}).read_bytes()),
    ):
        found = read(content[at : at + size] for at in range(0, len(content), size))
        assert [(each.title, each.stars, each.plays) for each in found.tracks.values()] == tracks
        assert found.playlists == [(name, (), list(map(str, order)), "")]


PARTS = """<dict> </dict> <array> </array> <key>Tracks</key> <key>Playlists</key> <true/>
    <key>Rating</key> <real>nan</real> <key>Date_Added</key> <date>9999-99</date> <dict/> <TRACK/>
    <COLLECTION> </COLLECTION> <NODE_Type="1"_KeyType="1"> </NODE> <TRACK_Rating="-1"/> &"""


@given(st.lists(st.sampled_from(PARTS.split())))
def test_any_xml_is_read_or_refused(parts):
    for read in (read_itunes, read_rekordbox):
        with suppress(QbdError):
            found = read([f"<plist>{''.join(parts).replace('_', ' ')}</plist>".encode()])
            assert all(track.stars is None for track in found.tracks.values())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"<html></html>", "does not read this format"),
        (b"<plist><dict><key>a</key><true/></dict></plist>", "not a music library"),
        (b"<plist>\n<dict><key>R & B</key></dict></plist>", "broken on line 2"),
        (b"<DJ_PLAYLISTS><COLLECTION><TRACK Name=", "ends too soon"),
        (b'<?xml version="1.0" encoding="Shift_JIS"?><plist/>', "Save it as UTF-8"),
        (
            b'<!DOCTYPE plist [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><plist>&b;</plist>',
            "entities",
        ),
        (b'<!DOCTYPE a [<!ENTITY b SYSTEM "a.xml">]><DJ_PLAYLISTS>&b;</DJ_PLAYLISTS>', "entities"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (b'<!DOCTYPE a [<!ATTLIST TRACK Name CDATA "a">]><DJ_PLAYLISTS/>', "defaults"),
        (b"<plist>" + b"<array>" * 300, "limit of 200 levels"),
        (b"<plist>" + b"<a>" * 300, "an element inside a value"),
        (b"<plist><string>" + b"a" * 12_000_000, "limit of 10 MB"),
        (b"SQLite format 3\0" + b"a" * 999, "cannot be read as beets' database"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_sound_library_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.xml").write_bytes(content)
    with pytest.raises(QbdError, match=cause):
        read_library(tmp_path / "a.xml")


@pytest.mark.parametrize(
    ("ratings", "stars"),
    [
        (["0.625", "0.04", "1.0", "0"], [3, 1, 5, None]),
        (["1", "5", "3.0", "0.8", "good"], [1, 5, 3, 4, None]),
        (["1"], [1]),
        (["10", "4"], [5, 2]),
        (["100", "40"], [5, 2]),
    ],
)
def test_beets_ratings_on_any_scale(tmp_path, ratings, stars):
    found = read_library(beets(tmp_path / "a.db", [{"rating": each} for each in ratings]))
    assert [track.stars for track in found.tracks.values()] == stars


def test_beets_paths_start_at_its_music_folder(tmp_path):
    (tmp_path / "config.yaml").write_text("plugins: a\ndirectory: '/srv/My Music'  # mine\n")
    counts = {"play_count": "3", "skip_count": "1", "last_played": "1700000000.5", "added": 16e8}
    items = [{"path": b"A/\xe9.mp3", **counts}, {"path": "D:\\é.mp3"}, {"path": b"/b.mp3"}]
    tracks = list(read_library(beets(tmp_path / "a #1?.db", items)).tracks.values())
    assert [t.location for t in tracks] == ["/srv/My Music/A/\udce9.mp3", "D:/é.mp3", "/b.mp3"]
    assert tracks[0][-4:] == (3, 1, 1700000000.5, 16e8)


def test_beets_database_is_left_as_it_is(tmp_path, monkeypatch):
    path = beets(tmp_path / "wal.db", [{"title": "Old"}], "WAL")
    before = path.read_bytes()
    assert len(read_library(path).tracks) == 1 and os.listdir(tmp_path) == ["wal.db"]
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("INSERT INTO items (title) VALUES ('Only in the log')")
        assert len(read_library(path).tracks) == 2 and path.read_bytes() == before
    monkeypatch.setattr(beets_reader, "LOCK_WAIT_SECONDS", 0)
    with closing(sqlite3.connect(path := beets(tmp_path / "locked.db", []))) as db:
        db.execute("BEGIN EXCLUSIVE")
        with pytest.raises(QbdError, match="has it locked"):
            read_library(path)
        db.execute("DROP TABLE items")
        db.commit()
    with pytest.raises(QbdError, match="not beets'"):
        read_library(path)


def test_the_folders_that_a_library_names(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    names = "Music/A/One/1 Music/B/Two/1 Downloads/1 Known/A/1 1"
    files = [tmp_path / f"{name}.mp3" for name in names.split()]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    elsewhere = ["file://localhost/G:/Music/A/B/1.mp3", "G:\\Music\\C\\D\\1.mp3", "http://a/b", ""]
    here, away = named_folders(
        [*(file.as_uri() for file in files), *elsewhere], [Folder(tmp_path / "Known", False)]
    )
    assert (here, away) == ([str(tmp_path / "Music"), str(tmp_path / "Downloads")], ["G:/Music"])
