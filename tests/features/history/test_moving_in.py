"""Matching another program's tracks, importing again, and taking it back."""

import shutil
import unicodedata
from datetime import UTC, datetime
from urllib.parse import quote

import numpy as np
import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.history.importing import import_file
from qbd_desktop.features.playlists import editing
from qbd_desktop.features.scan.entries import FileEntries, entry_for
from qbd_desktop.features.scan.listing import save_file
from qbd_desktop.features.scan.walk import stamp_of
from qbd_desktop.features.teach.importing import list_imports, remove_import, undo_import
from qbd_desktop.features.teach.mining import gather_texts
from qbd_desktop.library.catalog.history import history_of
from qbd_desktop.library.library import Library
from qbd_desktop.library.store import playlists
from qbd_desktop.library.store.backup import back_up, restore
from qbd_desktop.library.store.folders import add_folders, move_folder
from qbd_desktop.library.store.history import set_stars
from tests.exports import beets, itunes, rekordbox

# Each file's tracks: an artist, an album, a title and a length.
FILES = {
    "Björk/Début/01 Come #1.mp3": [("Björk", "Début", "Come", 100)],
    "Fenwick/Harbour/Home.mp3": [("Fenwick", "Harbour", "Home", 200)],
    "Okonkwo/Roads/Home.mp3": [("Okonkwo", "Roads", "Home", 200)],
    "Fenwick/Harbour/Keel.mp3": [("Fenwick", "Harbour", "Keel", 150)],
    "Fenwick/Best/Keel.flac": [("Fenwick", "Best", "Keel", 151)],
    "Fenwick/Hits/Tide.mp3": [("Fenwick", "Hits", "Tide", 90)],
    "Vale/Live/image.flac": [("Vale", "Live", "Live", 60), ("Vale", "Live", "Encore", 70)],
}
LOCATIONS = [f"file://localhost/G:/Music/{quote(name)}" for name in FILES]


@pytest.fixture(scope="module")
def listed(tmp_path_factory, models):
    """Listed, and not yet heard."""
    folder = tmp_path_factory.mktemp("listed")
    library = Library(folder / "library", models)
    (folder / "music").mkdir()
    add_folders(library.store, [folder / "music"])
    with library.store.writing() as db:
        for name, tracks in FILES.items():
            entries, start = [], 0
            for *names, seconds in tracks:
                fields = {k: [v] for k, v in zip(("artist", "album", "title"), names, strict=True)}
                end = start + seconds if len(tracks) > 1 else None
                entries.append(entry_for("", fields, start, end, seconds))
                start += seconds
            file = FileEntries(bytes(folder / "music" / name), entries, {})
            save_file(db, file, stamp_of(folder.stat(), 0))
    library.store.close()
    return folder


@pytest.fixture
def library(listed, tmp_path, models):
    opened = Library(shutil.copytree(listed / "library", tmp_path / "library"), models)
    yield opened
    opened.store.close()


def column(library, name):
    """By row, where there is any."""
    values = getattr(history_of(library.store, library.catalog()), name)
    return {row: values[row] for row in np.flatnonzero(values > 0).tolist()}


def lists(library):
    rows_of = library.catalog().rows_of
    return {p.name: rows_of(p.track_ids).tolist() for p in playlists.all_playlists(library.store)}


def state(library):
    with library.store.reading() as db:
        texts = gather_texts(db, library.catalog())
    words = {text: rows for (source, text), rows in texts.items() if source == "playlist"}
    return column(library, "stars"), column(library, "plays"), lists(library), words


def tags(artist, title, seconds=0, album="", **more):
    return {"Artist": artist, "Name": title, "Album": album, "Total Time": seconds * 1000, **more}


def test_each_track_finds_its_own_or_none(library, listed, tmp_path):
    accented = quote(unicodedata.normalize("NFD", "BJÖRK/début/01 Come #1.MP3"))
    image = {"Location": LOCATIONS[6]}
    for track, rows, how in [
        ({"Location": (listed / "music/Okonkwo/Roads/Home.mp3").as_uri()}, [2], "path"),
        ({"Location": f"file:///Users/me/Music/{accented}"}, [0], "end of path"),
        ({"Location": "file://localhost//nas/a/Fenwick/Harbour/Home.mp3"}, [1], "end of path"),
        ({"Location": "\\\\nas\\a\\Okonkwo\\Roads\\home.mp3"}, [2], "end of path"),
        ({"Location": "file:///x/Tide.mp3", "Total Time": 90_400}, [5], "file name"),
        ({"Location": "file:///x/Tide.mp3", "Total Time": 300_000}, [], "another artist or length"),
        (tags("Vale", "Tide", 90, Location="file:///Vale/Hits/Tide.mp3"), [], "another artist"),
        ({"Location": "file:///x/Home.mp3"}, [], "several files"),
        (tags("okonkwo", "HOME", 201, Location="file:///x/Home.mp3"), [2], "tags and length"),
        (tags("Bjork", "Come", 99), [0], "tags and length"),
        (tags("Björk", "Come", 110), [], "no file"),
        (tags("Björk", "Come"), [], "no file"),
        (tags("", "Come", 100), [], "no file"),
        (tags("Fenwick", "Keel", 150), [], "several tracks"),
        (tags("Fenwick", "Keel", 150, "Best"), [4], "tags and length"),
        (tags("Vale", "Live", 130) | image, [6, 7], "end of path"),
        (tags("Vale", "Live", 60) | image, [6], "end of path"),
        (image | {"Start Time": 60_000}, [7], "end of path"),
        (tags("Vale", "Encore", 70), [7], "tags and length"),
    ]:
        found = import_file(library, itunes(tmp_path / "a.xml", [track | {"Play Count": 1}]))
        assert list(column(library, "plays")) == rows, track
        assert how in (found.matched if rows else found.skipped[0].reason), track
        if rows:
            undo_import(library)


def test_a_namesake_that_is_not_here_gives_nothing_to_the_one_that_is(library, tmp_path):
    tracks = [
        {"Location": "file:///Demos/Tide.mp3", "Play Count": 100, "Rating": 100},
        {"Location": LOCATIONS[5], "Play Count": 2, "Rating": 40},
        tags("Fenwick", "Tide", 90, "Hits", Location="file:///Tide 1.mp3") | {"Play Count": 1},
    ]
    found = import_file(library, itunes(tmp_path / "a.xml", tracks))
    assert state(library)[:2] == ({5: 2}, {5: 3})
    assert [row.name for row in found.skipped] == ["/Demos/Tide.mp3"]
    assert [(row.name, row.how) for row in found.loose] == [("/Tide 1.mp3", "tags and length")]


def test_importing_again_counts_nothing_twice_and_each_import_can_be_undone(library, tmp_path):
    def export(name, plays, ratings, *lists):
        tracks = [
            {"Location": location, "Play Count": plays, "Rating": rating}
            for location, rating in zip(LOCATIONS, ratings, strict=False)
        ]
        return itunes(tmp_path / name, tracks, lists)

    gym, mine, gone = ({"Playlist Persistent ID": each} for each in "ABC")
    empty = state(library)
    older = [("Gym", [1, 0, 1], gym), ("Mine", [0], mine), ("Gone", [0], gone)]
    import_file(library, export("old.xml", 3, [80, 40, 20], *older))
    first = state(library)
    assert first[:2] == ({0: 4, 1: 2, 2: 1}, {0: 3, 1: 3, 2: 3})
    assert first[2]["Gym"] == [1, 0, 1] and first[3]["Gym"] == [0, 1]
    again = import_file(library, export("elsewhere.xml", 3, [80, 40, 20], *older))
    assert again.run is None and state(library) == first

    catalog = library.catalog()
    set_stars(library.store, [(catalog.tracks[0], 1)])
    editing.add_tracks(library, "Mine", catalog.ids[[5]])
    playlists.delete_playlist(library.store, "Gone")
    edited = state(library)
    newer = [("Running", [2], gym), ("Mine", [1], mine), ("Gone", [0], gone)]
    found = import_file(library, export("new.xml", 5, [100, 60, 0], *newer))
    outcomes = [playlist.outcome for playlist in found.playlists]
    assert outcomes == ["updated", "kept as edited here", "deleted here"]
    second = state(library)
    assert second[:3] == ({0: 1, 1: 3}, {0: 5, 1: 5, 2: 5}, {"Mine": [0, 5], "Running": [2]})
    assert import_file(library, export("part.xml", 4, [100])).run is None
    assert [each.kind for each in list_imports(library)] == ["library"]

    assert undo_import(library) == "new.xml" and state(library) == edited
    assert undo_import(library) == "old.xml"
    assert state(library) == ({0: 1}, empty[1], {"Mine": [0, 5]}, empty[3])
    assert not list_imports(library)
    with pytest.raises(QbdError, match="no import to undo"):
        undo_import(library)


def test_playlists_of_one_name_empty_ones_and_very_many(library, tmp_path):
    editing.new_playlist(library, "Set 0", library.catalog().ids[[3]])
    nodes = {"A": {"Gig": [0]}, "B": {"Gig": [1, 7]}, "Empty": [], "Lost": [7], "★": [0]}
    nodes |= {f"Set {number}": [LOCATIONS[2]] for number in range(60)}
    tracks = [{"Location": each} for each in [*LOCATIONS, "file:///lost.mp3"]]
    found = import_file(library, path := rekordbox(tmp_path / "a.xml", tracks, nodes))
    assert [tuple(each) for each in found.playlists[:6]] == [
        ("A – Gig", 1, 1, "new"),
        ("B – Gig", 1, 2, "new"),
        ("Empty", 0, 0, "empty"),
        ("Lost", 0, 1, "with no track found"),
        ("★", 1, 1, "new"),
        ("Set 0 (2)", 1, 1, "new"),
    ]
    assert import_file(library, path).run is None and len(lists(library)) == 64
    assert list(playlists.playlist_edits(library.store).values()) == ["making “Set 0”"]
    for _ in range(51):
        editing.add_tracks(library, "Set 1", library.catalog().ids[[0]])
    undo_import(library)
    assert list(lists(library)) == ["Set 0", "Set 1"]


def test_programs_add_up_follow_a_move_and_are_in_a_backup(library, listed, tmp_path):
    when = datetime(2020, 5, 6, 7)
    known = {"Location": LOCATIONS[0], "Play Count": 4, "Skip Count": 2, "Play Date UTC": when}
    import_file(library, itunes(tmp_path / "a.xml", [known | {"Date Added": when}], [("A", [0])]))
    item = {"path": next(iter(FILES)).encode(), "play_count": "1", "added": 1e9}
    import_file(library, beets(tmp_path / "library.db", [item]))
    move_folder(library.store, listed / "music", tmp_path)
    assert [column(library, name) for name in ("plays", "skips", "played", "added")] == [
        {0: value} for value in (5, 2, when.replace(tzinfo=UTC).timestamp(), 1e9)
    ]
    before = state(library)
    back_up(library.store, tmp_path / "a.qbdbackup")
    remove_import(library, tmp_path / "a.xml")
    assert state(library) == ({}, {0: 1}, {}, {})
    restore(library.folder, tmp_path / "a.qbdbackup", library.store)
    assert state(library) == before


def test_undo_puts_back_a_playlist_file_that_was_imported_again(library, tmp_path):
    states = []
    for location in LOCATIONS[:2]:
        states.append(state(library))
        (tmp_path / "gym.m3u").write_text(location)
        import_file(library, tmp_path / "gym.m3u")
    assert state(library)[2:] == ({"gym": [1]}, {"gym": [1]})
    for earlier in reversed(states):
        undo_import(library)
        assert state(library) == earlier


def test_a_broken_end_imports_nothing(library, tmp_path):
    path = itunes(tmp_path / "a.xml", [{"Location": LOCATIONS[0], "Rating": 80}], [("A", [0])])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(QbdError, match=r"Cannot import a\.xml: its XML is broken"):
        import_file(library, path)
    assert not any(state(library)) and not list_imports(library)


def test_the_command_reports_and_undoes(qbd, library, tmp_path, monkeypatch):
    monkeypatch.setattr("qbd_desktop.cli.teach.texts._update", lambda library: None)
    (more := tmp_path / "More Music").mkdir()
    (more / "a.mp3").touch()
    tracks = [{"Location": LOCATIONS[0], "Play Count": 31}, {"Location": (more / "a.mp3").as_uri()}]
    done = qbd("import", path := itunes(tmp_path / "a.xml", tracks, [("Gym", [0, 1])]))
    assert "1 of 2 tracks matched: 1 by end of path" in done.out and "a.mp3): no such" in done.out
    assert done.status == 0 and f"qbd scan '{more}'" in done.err
    (line,) = qbd("--json", "import", path).lines
    assert (line["changed"], line["plays"], line["playlists"][0]["listed"]) == (False, 31, 2)
    assert qbd("import", "--undo").status == 0 and not any(state(library))
    assert qbd("import", itunes(path, tracks[1:])).status == 1
