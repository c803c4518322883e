"""CUE sheets of every kind, and Matroska, as a scan lists them."""

import io
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qbd_desktop.containers.matroska import matroska_tags
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.tag.edits import typed_edits
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.tags.reading import read_tags
from tests.features.tag.test_writer import undo, writer_for
from tests.tags.samples import encoded, sample


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


def listed(library, folder):
    add_folders(library.store, [folder])
    list_files(library.store)
    return sorted(library.catalog().tracks, key=lambda track: (track.path, track.start))


def image_with_block(folder):
    def mark(second, number, *indexes):
        head = struct.pack(">QB12s14xB", second * 44100, number, b"", len(indexes))
        return head + b"".join(struct.pack(">QB3x", at * 44100, n) for n, at in indexes)

    block = struct.pack(">128sQB258xB", b"", 88200, 0x80, 3)
    block += mark(0, 1, (0, 0), (1, 5)) + mark(8, 2, (0, 0), (1, 1)) + mark(12, 170)
    data = encoded("a.flac", "-af", "apad=whole_dur=12", "-metadata", "album=Disc")
    (folder / "a.flac").write_bytes(data[:42] + b"\5" + len(block).to_bytes(3) + block + data[42:])


def test_a_cuesheet_block_gives_tracks_and_so_does_music_before_the_first(library, folder):
    image_with_block(folder)
    found = [(t.start, t.end, t.number, t.title, t.album) for t in listed(library, folder)]
    assert found == [
        (0, 5, 0, "Before track 1", "Disc"),
        (5, 9, 1, "a 1", "Disc"),
        (9, None, 2, "a 2", "Disc"),
    ]


def test_a_sheet_beside_the_block_wins_and_a_short_gap_is_no_track(library, folder):
    image_with_block(folder)
    (folder / "a.cue").write_text(
        'FILE "a.flac" WAVE\nTRACK 1 AUDIO\nTITLE "One"\nINDEX 0 0:0:0\nINDEX 1 0:2:0\n'
        'TRACK 2 AUDIO\nTITLE "Two"\nINDEX 1 0:9:0\n'
    )
    assert [track.title for track in listed(library, folder)] == ["One", "Two"]


def test_a_sheet_names_untagged_files_which_can_still_be_edited(library, folder):
    bare, _ = sample(folder, "a.flac"), sample(folder, "a.wav", title="Its own")
    (folder / "disc.cue").write_text(
        'TITLE "Post"\nPERFORMER "Björk"\nFILE "a.flac" WAVE\nTRACK 1 AUDIO\nTITLE "One"\n'
        'INDEX 1 0:0:0\nFILE "a.wav" WAVE\nTRACK 2 AUDIO\nTITLE "Two"\nINDEX 1 0:0:0\n',
        "utf-8",
    )
    tracks = listed(library, folder)
    names = [(t.title, t.artist, t.album, t.number) for t in tracks]
    assert names == [("One", "Björk", "Post", 1), ("Its own", "Björk", "Post", 2)]
    writer = writer_for(library.store)
    (outcome,) = writer.write(typed_edits(library.store, tracks[:1], {"album": ""}))
    assert "CUE sheet" in outcome.skipped
    (outcome,) = writer.write(typed_edits(library.store, tracks[:1], {"title": "Mine"}))
    assert (outcome.skipped, read_tags(bare).fields) == (None, {"title": ["Mine"]})
    undo(library)
    assert listed(library, folder)[0].title == "One"


def test_the_tracks_of_an_image_inherit_its_note_and_thumbs(qbd, scanned, music):
    song = music / "muldjord" / "chaos_god.flac"
    qbd("teach", "sunday", "--yes", song)
    qbd("note", song, "--set", "Mine")
    (table := music / "captions.csv").write_text(f"path,caption\n{song},Heavy riffs\n")
    qbd("import", table)
    song.with_suffix(".cue").write_text(
        f'FILE "{song.name}" WAVE\nTRACK 1 AUDIO\nINDEX 1 0:0:0\nTRACK 2 AUDIO\nINDEX 1 0:6:0\n'
    )
    qbd("scan")
    notes = [{t["text"] for t in line["texts"]} for line in qbd("--json", "note", song).lines]
    assert notes == [{"Mine", "Heavy riffs"}] * 2
    assert qbd("--json", "teach", "sunday").lines[0]["examples"] == 2


def element(number, *parts):
    body = b"".join(parts)
    return bytes.fromhex(number) + (1 << 56 | len(body)).to_bytes(8) + body


def levelled(level, **texts):
    simple = (
        element("67C8", element("45A3", name.encode()), element("4487", text.encode()))
        for name, text in texts.items()
    )
    return element("7373", element("63C0", element("68CA", bytes([level]))), *simple)


LEVELS = element(
    "1254C367",
    levelled(30, TITLE="Jóga", PART_NUMBER="2"),
    levelled(50, TITLE="Homogenic", ARTIST="Björk", DATE_RELEASED="1997"),
)


def test_webm_and_both_levels_of_matroska_tags(library, folder):
    sample(folder, "a.webm", title="Song", artist="Anna", album="Record")
    (folder / "b.mka").write_bytes(encoded("b.mka", "-live", "1") + LEVELS)
    webm, levels = listed(library, folder)
    assert (webm.title, webm.artist, webm.album) == ("Song", "Anna", "Record")
    assert levels[5:13] == ("Jóga", "Björk", "Homogenic", "Björk", "", 1997, None, 2)


@given(st.integers(0, len(LEVELS)), st.binary(max_size=9))
def test_damaged_matroska_tags_are_passed_over(place, rubbish):
    tags = LEVELS[:place] + rubbish + LEVELS[place + len(rubbish) :]
    assert len([*matroska_tags(io.BytesIO(element("1A45DFA3") + element("18538067", tags)))]) <= 5
