"""Checks of playlists, duplicates and damaged files."""

from qbd_desktop.features.playlists.editing import new_playlist, open_playlist
from qbd_desktop.features.playlists.journeys import JourneySpec, plan_journey
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.self_test.checks import expect
from qbd_desktop.features.self_test.sounds import drums, encode, music
from qbd_desktop.features.upkeep.checking import check_unlisted
from qbd_desktop.features.upkeep.duplicates import find_duplicates
from qbd_desktop.library.library import Library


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
