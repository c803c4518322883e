"""Checks of scanning, searching and tagging."""

from contextlib import closing
from pathlib import Path

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.scan.workers import Pace
from qbd_desktop.features.search.ranking import search
from qbd_desktop.features.self_test.checks import CALM_QUERY, expect
from qbd_desktop.features.self_test.sounds import CALM_TITLE, music
from qbd_desktop.features.tag.edits import typed_edits
from qbd_desktop.features.tag.journal import writes
from qbd_desktop.features.tag.writer import tag_writer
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
    catalog = library.catalog()
    for text in (CALM_QUERY, "title:cafe"):
        found = [catalog.tracks[row].title for row in search(library, catalog, text).rows]
        expect(found[:1] == [CALM_TITLE], f"“{text}” did not find “{CALM_TITLE}” first.")
    return "by sound and by name"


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
