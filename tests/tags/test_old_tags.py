import struct

import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.tags.reading import read_tags
from tests.tags.samples import encoded, taglib_tags, undo, write


def with_id3v1(folder, title, artist, name="bare.mp3"):
    path = folder / name
    fields = b"".join(text[:30].ljust(30, b"\0") for text in (title, artist, b""))
    path.write_bytes(encoded(name, "-fflags", "+bitexact") + b"TAG" + fields + bytes(34) + b"\xff")
    return path


def with_info(folder, title, artist):
    def chunk(name, body):
        return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)

    info = chunk(b"LIST", b"INFO" + chunk(b"INAM", title + b"\0") + chunk(b"IART", artist + b"\0"))
    path = folder / "a.wav"
    path.write_bytes(chunk(b"RIFF", encoded("a.wav", "-fflags", "+bitexact")[8:] + info))
    return path


@pytest.mark.parametrize("make", [with_id3v1, with_info])
@pytest.mark.parametrize(
    ("title", "artist", "encoding"),
    [
        ("Don’t Cry", "Anna", "cp1252"),
        ("Jóga", "Björk", "cp1252"),
        ("Вечер на реке", "Кино", "cp1251"),
        ("Группа крови", "Кино", "koi8_r"),
        ("夜明けの東京", "Anna", "cp932"),
        ("月亮代表我的心", "邓丽君", "gbk"),
        ("Déjà Vu", "Céline", "utf-8"),
    ],
)
def test_a_new_tag_repeats_the_text_as_it_was_meant(tmp_path, make, title, artist, encoding):
    path = make(tmp_path, title.encode(encoding), artist.encode(encoding))
    original, names = path.read_bytes(), {"title": [title], "artist": [artist]}
    assert read_tags(path).repeated == names == read_tags(path).fields
    edit = write(path, {"bpm": ["90"]})
    assert (taglib_tags(path)["TITLE"], taglib_tags(path)["ARTIST"]) == ([title], [artist])
    assert not read_tags(path).repeated
    undo(path, edit)
    assert path.read_bytes() == original


@pytest.mark.parametrize("make", [with_id3v1, with_info])
@pytest.mark.parametrize("title", ["Humoreska, Dvořák", "Żółć i młody", "Příliš žluťoučký"])
def test_text_of_unknown_encoding_is_never_copied(tmp_path, make, title):
    path = make(tmp_path, title.encode("cp1250"), b"Anna")
    original = path.read_bytes()
    if read_tags(path).fields["title"] != [title]:
        with pytest.raises(QbdError, match="its title in an unknown encoding"):
            write(path, {"bpm": ["90"]})
        assert path.read_bytes() == original
    write(path, {"title": [title], "bpm": ["90"]}, typed=[title])
    assert (taglib_tags(path)["TITLE"], taglib_tags(path)["ARTIST"]) == ([title], ["Anna"])


def test_a_title_cut_in_the_middle_of_a_letter_keeps_the_whole_ones(tmp_path):
    path = with_id3v1(tmp_path, "1 Вечер на тихой реке".encode() + b"!", b"")
    assert "1 Вечер на тихой реке".startswith(read_tags(path).fields["title"][0])
