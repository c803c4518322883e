import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.cue import MOST_CUE_BYTES, parse_cue
from qbd_desktop.textfiles import read_text

SHEET = """REM GENRE "Pop/Rock"
REM DATE 1997
PERFORMER "Björk"
TITLE "Homogenic"
FILE "CD 1\\Björk - Homogenic.wav" WAVE
  TRACK 01 AUDIO
    TITLE "Hunter (12" mix)"
    INDEX 01 00:00:00
  TRACK 02 AUDIO
    TITLE "Jóga"
    PERFORMER "Guest"
    INDEX 00 04:13:00
    INDEX 01 104:15:15
"""


def test_tracks_inherit_from_the_album():
    first, second = parse_cue(SHEET)
    assert (first.file, first.start, first.end) == ("CD 1/Björk - Homogenic.wav", 0, 6255.2)
    assert first.fields == {
        "genre": ["Pop/Rock"],
        "date": ["1997"],
        "artist": ["Björk"],
        "albumartist": ["Björk"],
        "album": ["Homogenic"],
        "tracknumber": ["1"],
        "title": ['Hunter (12" mix)'],
    }
    assert (second.start, second.end, second.fields["artist"]) == (6255.2, None, ["Guest"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    text = SHEET.replace("\n", " \r\n\r\n").replace("TRACK ", "track\t") + "\x1a"
    (tmp_path / "a.cue").write_bytes(text.encode(encoding))
    assert parse_cue(read_text(tmp_path / "a.cue")) == parse_cue(SHEET)


def test_gaps_in_the_previous_file_and_data_tracks():
    tracks = parse_cue(
        "FILE one.wav WAVE\nTRACK 1 AUDIO\nINDEX 1 0:0:0\nTRACK 2 AUDIO\nINDEX 0 3:0:0\n"
        "FILE two two.wav WAVE\nINDEX 1 0:0:0\nTRACK 3 MODE1/2352\nINDEX 1 5:0:0"
    )
    spans = [(track.file, track.start, track.end) for track in tracks]
    assert spans == [("one.wav", 0, None), ("two two.wav", 0, None)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no audio tracks"),
        (SHEET.replace("104:15:15", "soon"), "Line 13"),
        (SHEET.replace("104:15:15", "00:00:00"), "line 9"),
        (SHEET + "TRACK 03 AUDIO", "no INDEX"),
        (" " * (MOST_CUE_BYTES + 1), "limit"),
    ],
    ids=range(5),
)
def test_unsound_sheets_are_refused_with_the_cause(text, message):
    with pytest.raises(QbdError, match=message):
        parse_cue(text)


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, len(SHEET)), st.integers(0, 20), st.text(max_size=6))))
def test_a_mangled_sheet_gives_sound_tracks_or_a_message(edits):
    text = SHEET
    for position, length, insert in edits:
        text = text[:position] + insert + text[position + length :]
    with contextlib.suppress(QbdError):
        for track in parse_cue(text):
            assert track.start >= 0
            assert track.end is None or track.end > track.start
            assert all(values and all(values) for values in track.fields.values())
