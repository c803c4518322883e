"""Checks of scanning, searching and tagging."""

from contextlib import closing
from pathlib import Path

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.scan.workers import Pace
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.self_test.checks import CALM_QUERY, expect
from qbd_desktop.features.self_test.sounds import CALM_TITLE, SECONDS, music, songs
from qbd_desktop.features.tag.edits import typed_edits
from qbd_desktop.features.tag.journal import writes
from qbd_desktop.features.tag.writer import tag_writer
from qbd_desktop.library.catalog.shapes import row_marker
from qbd_desktop.library.library import Library
from qbd_desktop.tags.reading import read_tags


def check_store(library: Library) -> str:
    scan(library, [music(library)[0].parent], Pace(workers=1))
    reopened = Library(library.folder, library.models)
    with closing(reopened.store):
        tracks = reopened.catalog().tracks
    expect(len(tracks) == 2, f"A scan of 2 files stored {len(tracks)} tracks.")
    for track in tracks:
        expect(track.state == "ready", f"A scanned track is {track.state}. {track.reason or ''}")
    return "keeps a scan made in child processes"


def check_search(library: Library) -> str:
    expect_first(library, CALM_QUERY, CALM_TITLE)
    expect_first(library, "title:cafe", CALM_TITLE)
    return "by sound and by name"


def expect_first(library: Library, text: str, title: str) -> None:
    catalog = library.catalog()
    found = catalog.tracks.values("title", search(library, catalog, text, weaker=True).rows[:1])
    expect(found == [title], f"“{text}” did not find “{title}” first.")


def check_first_listen(library: Library) -> str:
    scan(library, [songs(library)[0].parent], Pace(workers=1), quick=True)
    expect(library.catalog().provisional.sum() == 2, "New tracks got no first listen.")
    scan(library, [], Pace(workers=1))
    expect(not library.catalog().provisional.any(), "A first listen was not completed.")
    return "is kept, and then completed"


def check_briefs(library: Library) -> str:
    expect_first(library, "something calm and ambient for a nap, under 20 seconds", CALM_TITLE)
    expect_first(library, "ambient intro, then drums", "Up")
    expect_first(library, "starts with drums, then ambient", "Down")
    return "by a whole brief, and by the order of sounds"


def check_shapes(library: Library) -> str:
    expect_first(library, "fades out", "Up")
    catalog = library.catalog()
    (end,) = row_marker(catalog, "end")[catalog.tracks.where("title", "Down".__eq__)]
    expect(abs(end - 6 * SECONDS) < 1, "The end of a song was not marked.")
    return "finds a fade, and marks an ending"


def check_tag_writing(library: Library) -> str:
    mood = "Träumerisch"
    files = list(typed_edits(library.store, library.catalog().tracks, {"mood": mood}))
    expect(files, "There is no scanned file to write to.")
    with tag_writer(library.store) as writer:
        for outcome in writer.write(files):
            written = read_tags(Path(outcome.path)).fields.get("mood")
            expect(written == [mood], outcome.skipped or "The tag cannot be read back.")
        for outcome in writer.undo(writes(library.store)):
            left = "mood" in read_tags(Path(outcome.path)).fields
            expect(not left, outcome.skipped or "The tag is still there after an undo.")
    return "written, read back and undone"
