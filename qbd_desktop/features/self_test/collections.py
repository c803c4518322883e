"""Checks of playlists, stars, imports, deliveries, duplicates and damaged files."""

from importlib import import_module
from pathlib import Path

from qbd_desktop.features.history.importing import import_file
from qbd_desktop.features.playlists.delivery import Delivery, deliver
from qbd_desktop.features.playlists.editing import new_playlist, open_playlist
from qbd_desktop.features.playlists.journeys import JourneySpec, plan_journey
from qbd_desktop.features.playlists.mirroring import refresh_mirrors
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.self_test.checks import expect
from qbd_desktop.features.self_test.library import expect_first
from qbd_desktop.features.self_test.sounds import drums, encode, music
from qbd_desktop.features.upkeep.checking import check_unlisted
from qbd_desktop.features.upkeep.duplicates import find_duplicates
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.history import set_stars
from qbd_desktop.library.store.mirrors import add_mirror, remove_mirror

_REKORDBOX = """<DJ_PLAYLISTS Version="1.0.0"><COLLECTION>
    <TRACK TrackID="1" Location="{}" Rating="102"/></COLLECTION></DJ_PLAYLISTS>"""


def check_playlists(library: Library) -> str:
    catalog = library.catalog()
    stops = catalog.ids[::-1].tolist()
    journey = plan_journey(library, catalog, JourneySpec(tuple(stops), minutes=1))
    expect(journey.track_ids.tolist() == stops, "A journey does not join its two stops.")
    new_playlist(library, "Été", journey.track_ids)
    expect(len(open_playlist(library, "Été").entries) == 2, "A playlist was not kept.")
    return "a journey is planned and kept"


def check_upkeep(library: Library) -> str:
    whole, lively = music(library)
    cut = library.folder.parent / "cut.flac"
    cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    good, bad = check_unlisted([whole, cut])
    expect("truncated" not in good.kinds and "truncated" in bad.kinds, "A cut file is not told.")
    encode(lively.with_suffix(".opus"), drums(), "Copy")
    scan(library, [])
    found = [{copy.track.title for copy in group.copies} for group in find_duplicates(library)]
    expect(found == [{"Drums", "Copy"}], "A copy in another format was not found.")
    return "finds a truncated file and a duplicate"


def check_trash(library: Library) -> str:
    """It moves nothing, since the trash is the user's."""
    expect(import_module("PySide6.QtCore").QFile.moveToTrash, "Qt lacks the trash.")
    return "its library loads"


def check_stars(library: Library) -> str:
    rated, imported, *_ = library.catalog().tracks
    set_stars(library.store, [(rated, 5)])
    expect_first(library, "rating:5", rated.title)
    path = library.folder.parent / "rekordbox.xml"
    path.write_text(_REKORDBOX.format(Path(imported.path).as_uri()))
    import_file(library, path)
    expect_first(library, "rating:2", imported.title)
    return "given, imported from Rekordbox, and found"


def check_delivery(library: Library) -> str:
    folder = library.folder.parent / "out"
    add_mirror(library.store, folder)
    problems = refresh_mirrors(library)
    remove_mirror(library.store, folder)
    expect(not problems, " ".join(problems))
    expect(b"calm.flac" in (folder / "Été.m3u8").read_bytes(), "A playlist was not mirrored.")
    done = deliver(library, open_playlist(library, "Été").track_ids, Delivery(folder, "Cues"))
    expect(len(done.files) == 2, " ".join(done.complaints))
    expect(b"Drums" in (folder / "Cues.csv").read_bytes(), "The cue sheet lacks a track.")
    return "a playlist is mirrored, and delivered with a cue sheet"
