import pytest
import taglib
from mutagen.apev2 import APEv2

from qbd_desktop.errors import QbdError
from qbd_desktop.tags import reading
from qbd_desktop.tags.fields import by_people, number_of, year_of
from qbd_desktop.tags.ratings import stars
from qbd_desktop.tags.reading import read_tags
from tests.tags.samples import ENCODINGS, ID3V1, encoded, frame, mp3_with, rated_m4a, sample


@pytest.mark.parametrize("name", [name for name in ENCODINGS if name != "bare.mp3"])
def test_tags_are_read_whatever_the_extension(tmp_path, name):
    path = sample(tmp_path, name, title="Jóga", artist="Björk", genre="Pop/Rock", track="3/12")
    tags = read_tags(path.rename(tmp_path / ("wrong.flac" if "mp3" in name else "wrong.MP3")))
    expected = {"title": ["Jóga"], "artist": ["Björk"], "genre": ["Pop/Rock"]}
    assert tags.fields.items() >= expected.items()
    assert number_of(tags.fields, "tracknumber") == 3
    assert tags.duration == pytest.approx(0.3, abs=0.1)


def test_odd_id3_frames(tmp_path):
    frames = [
        (b"TPE1", b"\0AC/DC\0Slade"),
        (b"TCON", b"\0(17)\0Glam; Live"),
        (b"TDRC", b"\0March 1999"),
        (b"TXXX", b"\0MOOD\0Rowdy"),
        (b"TBPM", b"\x000"),
        (b"COMM", b"\0engiTunNORM\0 0000"),
        (b"POPM", b"Windows Media Player 9 Series\0\xc4"),
    ]
    path = mp3_with(tmp_path, [frame(*pair, version=4) for pair in frames], 4, tail=ID3V1)
    fields = read_tags(path).fields
    assert fields["artist"] == ["AC/DC", "Slade"]
    assert fields["genre"] == ["Rock", "Glam", "Live"]
    assert (year_of(fields), fields["mood"], fields["rating"]) == (1999, ["Rowdy"], ["4"])
    assert fields["title"] == ["Old title"]
    assert not fields.keys() & {"bpm", "comment"}


def test_an_ape_tag_on_an_mp3(tmp_path):
    path = sample(tmp_path, "v23.mp3", title="Title")
    tags = APEv2()
    tags["Genre"] = "Ska"
    tags.save(path)
    assert read_tags(path).fields == {"title": ["Title"], "genre": ["Ska"]}


@pytest.mark.parametrize("name", ["v24.mp3", "a.flac", "a.m4a", "a.wma", "a.wv", "a.wav"])
def test_sort_names_and_movements_as_taglib_writes_them(tmp_path, name):
    keys = {f"{kind}SORT": f"{kind}sort".lower() for kind in ("TITLE", "ARTIST", "ALBUM")}
    keys["ALBUMARTISTSORT"] = "albumartistsort"
    if name != "a.wma":  # for which TagLib has no such names
        keys |= {"COMPOSERSORT": "composersort", "MOVEMENTNAME": "movement"}
    with taglib.File(path := sample(tmp_path, name), save_on_exit=True) as file:
        file.tags.update({key: [key] for key in keys})
    assert read_tags(path).fields == {field: [key] for key, field in keys.items()}


def test_a_broadcast_description_is_read_and_needs_no_repeating(tmp_path):
    options = "-write_bext", "1", "-metadata", "description=Gulls", "-metadata", "comment=Take 2"
    (path := tmp_path / "a.wav").write_bytes(encoded("a.wav", *options))
    tags = read_tags(path)
    assert tags.fields == {"description": ["Gulls"], "comment": ["Take 2"]}
    assert "description" not in tags.repeated


@pytest.mark.parametrize(
    "rating", [{"windows": 75}, {"rate": (1, b"80")}, {"rate": (0, b"80")}, {"rate": (21, b"\0P")}]
)
def test_mp4_ratings(tmp_path, rating):
    assert read_tags(rated_m4a(tmp_path, **rating)).fields == {"rating": ["4"]}


def test_wav_info_as_windows_writes_it(tmp_path):
    path = sample(tmp_path, "a.wav", title="Caf_")
    path.write_bytes(path.read_bytes().replace(b"Caf_", b"Caf\xe9"))
    assert read_tags(path).fields == {"title": ["Café"]}


def test_what_mutagen_cannot_open_is_read_by_ffmpeg(tmp_path):
    assert read_tags(sample(tmp_path, "a.mka", title="Title")).fields == {"title": ["Title"]}


def test_empty_and_missing_files(tmp_path):
    (path := tmp_path / "empty.mp3").touch()
    assert read_tags(path) == reading.FileTags({}, None)
    with pytest.raises(QbdError, match="Cannot read"):
        read_tags(tmp_path / "missing.mp3")


@pytest.mark.parametrize(
    "date", ["1999", "1999-03-02T10:00:00Z", "2/3/1999", "19990302", "℗ 1999 EMI", "1999/2004"]
)
def test_years(date):
    assert year_of({"date": ["0000", date]}) == 1999


@pytest.mark.parametrize(("text", "number"), [("03", 3), ("3 of 12", 3), ("B2", 2), ("/12", None)])
def test_numbers(text, number):
    assert number_of({"tracknumber": [text]}, "tracknumber") == number


@pytest.mark.parametrize(
    ("name", "stored", "expected"),
    [
        ("popm", "1", "1"),
        ("popm", "255", "5"),
        ("popm", "0", ""),
        *(("popm", str(51 * number), str(number)) for number in range(1, 6)),
        *(("popm", str(stored), str(n)) for n, stored in enumerate((64, 128, 196), 2)),
        *(("wm/shareduserrating", str(n * 99 // 5), str(n)) for n in range(1, 6)),
        ("wm/shareduserrating", "75", "4"),
        ("rating", "1", "1"),
        ("rating", "70", "3.5"),
        ("rating", "0.8", "4"),
        ("rating", "***", "3"),
        ("rating", "nan", ""),
        ("fmps_rating", "1", "5"),
    ],
)
def test_ratings(name, stored, expected):
    assert stars(name, stored) == expected


def test_our_values_are_known_from_the_fields_alone():
    fields = {"genre": ["ROCK", "Ska"], "mood": ["Calm"], "qbd_wrote": ["genre=Rock", "mood=Calm"]}
    assert by_people(fields) == {"genre": ["Ska"]}
