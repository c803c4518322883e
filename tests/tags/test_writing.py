import os
import struct
import sys
import threading

import mediafile
import mutagen
import pytest
import taglib
from hypothesis import given, settings
from hypothesis import strategies as st
from mutagen.apev2 import APEv2
from mutagen.id3 import ID3, TCON, TXXX

from qbd_desktop.containers.id3 import Id3Container
from qbd_desktop.errors import QbdError
from qbd_desktop.tags.fields import by_people
from qbd_desktop.tags.reading import read_cover, read_tags
from qbd_desktop.tags.replacing import replace, stamp_of, temporary_beside
from qbd_desktop.tags.writing import prepare_write
from tests.tags.samples import (
    FORMATS,
    ID3V1,
    encoded,
    frame,
    mp3_with,
    packets,
    sample,
    taglib_tags,
    undo,
    write,
)

VALUES = {
    "genre": ["Pop/Rock"],
    "mood": ["Calm", "Rêveur"],
    "bpm": ["128"],
    "key": ["F#m"],
    "grouping": ["Calm"],
    "qbd_instruments": ["Harp", "尺八"],
}
WORDS = st.text(st.characters(categories=["Lu", "Ll", "Lo"]), min_size=1, max_size=12)
TEXTS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=200)
OTHER_TAGS = ["TITLE", "ARTIST", "ALBUM", "COMMENT", "LYRICS", "DATE", "COMPOSER", "MY FIELD"]


def fields(path):
    return read_tags(path).fields


def retag(path, **tags):
    with taglib.File(path, save_on_exit=True) as file:
        file.tags.update(tags)


def give_tags(path, values):
    if path.name == "v23.mp3":  # which TagLib would make version 2.4
        tags = ID3(path)
        for key, text in values.items():
            tags.add((TCON if key == "GENRE" else TXXX)(encoding=1, desc=key, text=text))
        tags.save(v2_version=3, v23_sep=None)
    elif path.name == "a.oga":  # which TagLib damages
        audio = mutagen.File(path)
        audio.update(values)
        audio.save()
    else:
        retag(path, **values)


@pytest.mark.parametrize("name", FORMATS)
def test_other_programs_read_what_was_written(tmp_path, name):
    path = sample(tmp_path, name, title="Jóga")
    before = fields(path)
    write(path, VALUES)
    assert fields(path).items() >= VALUES.items()
    assert by_people(fields(path)) == before
    assert taglib_tags(path)["GENRE"] == ["Pop/Rock"]
    if name not in ("a.tta", "a.oga"):  # which mediafile does not open
        beets = mediafile.MediaFile(path)
        assert (beets.genre, beets.bpm, beets.initial_key) == ("Pop/Rock", 128, "F#m")


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    others=st.dictionaries(st.sampled_from(OTHER_TAGS), st.lists(TEXTS, min_size=1, max_size=2)),
    old=st.dictionaries(
        st.sampled_from(["GENRE", "MOOD"]), st.lists(WORDS, min_size=1, max_size=3)
    ),
    new=st.dictionaries(
        st.sampled_from(["genre", "mood", "qbd_words"]),
        st.lists(WORDS, min_size=1, max_size=3, unique=True),
        min_size=1,
    ),
)
def test_write_and_undo_over_random_tags(tmp_path_factory, name, others, old, new):
    path = sample(tmp_path_factory.mktemp("random"), name)
    give_tags(path, others | old)
    audio, seen, before = packets(path), taglib_tags(path), fields(path)
    edit = write(path, new)
    assert fields(path).items() >= new.items()
    untouched = {key: seen[key] for key in seen if key.lower() not in new}
    assert taglib_tags(path).items() >= untouched.items()
    assert packets(path) == audio
    if edit:
        undo(path, edit)
    assert (packets(path), taglib_tags(path), fields(path)) == (audio, seen, before)
    assert os.listdir(path.parent) == [name]


@pytest.mark.parametrize("version", [3, 4])
def test_every_id3_frame_the_version_and_id3v1_survive(tmp_path, version):
    frames = [
        frame(name, body, version)
        for name, body in [
            (b"TCON", b"\0(17)"),
            (b"XYZW", b"unknown"),
            (b"TDRC", b"\0March 1999"),
            (b"TSOP", b"\0Beatles, The"),
            (b"GEOB", b"\0application/octet-stream\0\0Serato Markers2\0" + bytes(range(256))),
            (b"PRIV", b"TRAKTOR4\0\xff\xfe\0"),
            (b"USLT", b"\0eng\0la la"),
            (b"TIT2", b"\x09no such encoding"),
            (b"APIC", b"\0image/png\0\x03\0not really a picture"),
        ]
    ]
    path = mp3_with(tmp_path, frames, version, tail=ID3V1)
    original = path.read_bytes()
    edit = write(path, VALUES)
    written = path.read_bytes()
    assert written[3] == version
    assert written.endswith(encoded("bare.mp3") + ID3V1)
    assert all(other in written for other in frames[1:])
    mood = b"TMOO" if version == 4 else "mood\0\ufeffCalm; Rêveur".encode("utf-16-le")
    assert mood in written
    undo(path, edit)
    assert path.read_bytes() == original


def test_unsynchronised_and_plainly_sized_tags_keep_their_pictures(tmp_path):
    picture = b"\xff\xd8\xff\xe0" * 100
    plain = frame(b"APIC", b"\0image/jpeg\0\x03\0" + picture) + frame(b"TIT2", b"\0Title")
    for version, flags, body in [(3, 0x80, plain.replace(b"\xff", b"\xff\0")), (4, 0, plain)]:
        path = mp3_with(tmp_path, [body], version, flags)
        write(path, VALUES)
        assert (read_cover(path), taglib_tags(path)["TITLE"]) == (picture, ["Title"])


def test_a_new_tag_repeats_id3v1_and_goes_with_the_undo(tmp_path):
    path = tmp_path / "old.mp3"
    path.write_bytes(original := encoded("bare.mp3") + ID3V1)
    edit = write(path, {"bpm": ["90"]})
    assert ID3(path, load_v1=False)["TPE1"] == "Björk"
    undo(path, edit)
    assert path.read_bytes() == original


def test_id3v22_is_converted_only_with_consent(tmp_path):
    frames = [frame(b"TT2", b"\0Title", 2), frame(b"PIC", b"\0JPG\x03\0picture", 2)]
    path = mp3_with(tmp_path, frames, version=2)
    with pytest.raises(QbdError, match="allow converting"):
        write(path, VALUES)
    write(path, VALUES, convert_id3v22=True)
    tags = ID3(path)
    assert (tags.version, tags["TIT2"], tags["APIC:"].data) == ((2, 3, 0), "Title", b"picture")
    path = mp3_with(tmp_path, [*frames, frame(b"XYZ", b"unknown", 2)], version=2)
    with pytest.raises(QbdError, match="XYZ would not survive"):
        write(path, VALUES, convert_id3v22=True)


def test_id3v1_after_an_ape_tag_survives(tmp_path):
    path = sample(tmp_path, "a.wv", title="Title")
    path.write_bytes(path.read_bytes() + ID3V1)
    write(path, VALUES)
    assert path.read_bytes().endswith(ID3V1)
    assert APEv2(path)["Genre"] == "Pop/Rock"


def test_invalid_utf8_survives_in_vorbis_comments_and_returns_with_the_undo(tmp_path):
    path = sample(tmp_path, "a.flac", title="Caf_", genre="Vari_t_s")
    original = path.read_bytes().replace(b"Caf_", b"Caf\xe9").replace(b"i_t_s", b"i\xe9t\xe9s")
    path.write_bytes(original)
    edit = write(path, VALUES)
    assert b"title=Caf\xe9" in path.read_bytes()
    undo(path, edit)
    assert path.read_bytes() == original


@pytest.mark.parametrize("name", ["a.ogg", "a.opus"])
@pytest.mark.parametrize("size", [2500, 5000, 62_000, 65_000, 140_000])
def test_comments_that_outgrow_their_ogg_page(tmp_path, name, size):
    path = sample(tmp_path, name, title="Title")
    original, audio = path.read_bytes(), packets(path)
    edit = write(path, {"mood": ["x" * size]}, typed=["x" * size])
    assert (packets(path), taglib_tags(path)["MOOD"]) == (audio, ["x" * size])
    undo(path, edit)
    assert path.read_bytes() == original


def test_a_numbered_mp4_genre_is_replaced_and_returns(tmp_path):
    path = sample(tmp_path, "a.m4a", genre="ab")
    numbered = b"gnre" + struct.pack(">I4sIIH", 18, b"data", 0, 0, 9)
    named = b"\xa9gen" + struct.pack(">I4sII", 18, b"data", 1, 0) + b"ab"
    path.write_bytes(path.read_bytes().replace(named, numbered))
    edit = write(path, {"genre": ["Funk"]}, expected={"genre": ["Jazz"]})
    assert b"gnre" not in path.read_bytes()
    undo(path, edit)
    assert numbered in path.read_bytes()


def test_writing_the_same_values_changes_neither_bytes_nor_time(tmp_path):
    path = sample(tmp_path, "a.flac")
    write(path, VALUES)
    before = path.read_bytes(), stamp_of(path)
    assert write(path, VALUES) is None
    assert (path.read_bytes(), stamp_of(path)) == before


def test_typed_and_earlier_values_remain_the_users(tmp_path):
    path = sample(tmp_path, "a.ogg", genre="Jazz")
    write(path, {"genre": ["Jazz", "Swing", "Mine"]}, typed=["Mine"])
    write(path, {"mood": ["Calm"]})
    assert by_people(fields(path)) == {"genre": ["Jazz", "Mine"]}


def test_undo_spares_later_edits(tmp_path):
    path = sample(tmp_path, "a.flac", mood="Old")
    edit = write(path, {"genre": ["Rock"], "mood": ["Calm"], "bpm": ["90"], "key": ["Am"]})
    retag(path, GENRE=["Mine"], MOOD=["Calm", "Added"], TITLE=["New"], BPM=["91"])
    assert set(undo(path, edit)) == {"genre", "mood", "bpm"}
    assert fields(path) == {
        "genre": ["Mine"],
        "mood": ["Old", "Added"],
        "title": ["New"],
        "bpm": ["91"],
    }


def test_undo_after_another_program_changed_the_id3_version(tmp_path):
    path = sample(tmp_path, "v23.mp3", genre="Jazz")
    edit = write(path, VALUES)
    ID3(path).save(v2_version=4)
    undo(path, edit)
    assert fields(path) == {"genre": ["Jazz"]}


def test_a_file_changed_elsewhere_is_left_alone(tmp_path):
    path = sample(tmp_path, "a.flac", genre="Jazz")
    with pytest.raises(QbdError, match="Another program"):
        write(path, VALUES, expected={"genre": []})
    temporary = temporary_beside(path)
    prepared = prepare_write(path, temporary, VALUES, {})
    retag(path, TITLE=["While the copy was made"])
    with pytest.raises(QbdError, match="Another program"):
        replace(path, temporary, prepared.stamp)


def test_read_only_and_hard_linked_files_are_skipped(tmp_path):
    path = sample(tmp_path, "a.flac")
    path.chmod(0o444)
    with pytest.raises(QbdError, match="read-only"):
        write(path, VALUES)
    path.chmod(0o644)
    os.link(path, tmp_path / "other.flac")
    with pytest.raises(QbdError, match="hard-linked"):
        write(path, VALUES)
    assert path.read_bytes() == encoded("a.flac")


@pytest.mark.skipif(sys.platform != "linux", reason="sets an extended attribute as Linux does")
def test_links_permissions_attributes_and_odd_names_are_kept(tmp_path):
    path = sample(tmp_path, "a.flac").rename(tmp_path / os.fsdecode(b"\xe9" * 250 + b".mp3"))
    path.chmod(0o640)
    try:
        os.setxattr(path, "user.note", b"kept")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    (link := tmp_path / "link.flac").symlink_to(path)
    write(link, VALUES)
    assert link.is_symlink()
    assert fields(path)["genre"] == ["Pop/Rock"]
    assert (path.stat().st_mode & 0o777, os.getxattr(path, "user.note")) == (0o640, b"kept")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows minds open files and such marks")
def test_a_brief_reader_and_a_folder_marked_read_only_do_not_stop_a_write(tmp_path):
    path = sample(tmp_path, "a.flac")
    tmp_path.chmod(0o555)
    with path.open("rb") as reader:
        threading.Timer(1.0, reader.close).start()
        write(path, VALUES)
    assert fields(path)["genre"] == ["Pop/Rock"]


def test_a_cut_wav_is_refused(tmp_path):
    (path := tmp_path / "cut.wav").write_bytes(encoded("a.wav")[:-100])
    with pytest.raises(QbdError, match="shorter than its headers say"):
        write(path, VALUES)


@pytest.mark.parametrize("lost", ["frame", "audio"])
def test_a_copy_that_lost_something_is_thrown_away(tmp_path, monkeypatch, lost):
    path = mp3_with(tmp_path, [frame(b"XYZW", b"unknown")])
    original, save_as = path.read_bytes(), Id3Container.save_as

    def faulty(self, target, items):
        save_as(self, target, items[1:] if lost == "frame" else items)
        if lost == "audio":
            target.seek(-500, 2)
            target.write(b"oops")

    monkeypatch.setattr(Id3Container, "save_as", faulty)
    with pytest.raises(QbdError, match="would have lost"):
        write(path, VALUES)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (original, [path.name])


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(damage=st.dictionaries(st.integers(-200, 600), st.integers(0, 255), min_size=1, max_size=4))
def test_a_damaged_file_is_read_and_either_written_or_untouched(tmp_path_factory, name, damage):
    path = sample(tmp_path_factory.mktemp("damaged"), name, title="Jóga")
    content = bytearray(path.read_bytes())
    for position, byte in damage.items():
        content[position] = byte
    path.write_bytes(content)
    before = fields(path)
    try:
        write(path, VALUES)
        assert by_people(fields(path)) == before
    except QbdError:
        assert path.read_bytes() == content
    assert os.listdir(path.parent) == [name]
