import base64

import pytest
from mutagen.flac import FLAC, Picture
from mutagen.mp4 import MP4
from mutagen.oggvorbis import OggVorbis

from qbd_desktop.features.browse.cover_figures import look_at
from qbd_desktop.tags.covers import MOST_COVER_BYTES
from qbd_desktop.tags.reading import read_cover
from tests.tags.samples import sample


def picture(kind, data):
    made = Picture()
    made.type, made.data = kind, data
    return made


def test_embedded_covers(tmp_path):
    flac = FLAC(sample(tmp_path, "a.flac"))
    flac.add_picture(picture(4, b"back"))
    flac.add_picture(picture(3, b"front"))
    ogg = OggVorbis(sample(tmp_path, "a.ogg"))
    ogg["metadata_block_picture"] = base64.b64encode(picture(3, b"front").write()).decode()
    mp4 = MP4(sample(tmp_path, "a.m4a"))
    mp4["covr"] = [b"front"]
    for audio in (flac, ogg, mp4):
        audio.save()
        assert read_cover(audio.filename) == b"front"


def test_a_cover_beside_the_file_and_the_size_limit(tmp_path):
    path = sample(tmp_path, "a.flac")
    assert read_cover(path) is None
    (tmp_path / "back.jpg").write_bytes(b"back")
    (tmp_path / "Folder.JPG").write_bytes(b"folder")
    with (tmp_path / "cover.png").open("wb") as huge:
        huge.truncate(MOST_COVER_BYTES + 1)
    assert read_cover(path) == b"folder"


@pytest.mark.parametrize(
    ("folder", "names", "expected"),
    [
        *((f"Salt/{disc}", ["Salt/cover.jpg"], 0) for disc in ("CD1", "Disc One", "Salt CD2")),
        ("Salt/Digital Media 02", ["Salt/Digital Media 02/cd.jpg", "Salt/Folder.png"], 1),
        ("Salt/CD1", ["Salt/cover.jpg", "Salt/CD1/cover.jpg"], 1),
        ("Salt/CD1", ["Salt/Scans/back.jpg", "Salt/Scans/01 Front.jpg"], 1),
        ("Fenwick/Salt", ["Fenwick/folder.jpg"], None),
        ("Fenwick/Salt CD1", ["Fenwick/folder.jpg"], None),
        ("", ["Front 242 - Salt - back.jpg", "Front 242 - Salt - cover.jpg"], 1),
        ("", ["Back in Black - back cover.jpg", "Back in Black - cover.jpg"], 1),
        ("", ["00-salt-back.jpg", "00-salt-cd.jpg", "00-salt-front.jpg"], 2),
        ("", ["BackCover.jpg", "cover_back.jpg", "FrontCover.jpg"], 2),
        ("", ["AlbumArt_{0A}_Large.jpg", "AlbumArt_{0A}_Small.jpg"], 0),
        ("", ["Other - cover.jpg", "Salt - cover.jpg"], 1),
        ("", ["back.jpg", "scan.jpg"], 1),
        ("", ["back.jpg"], 0),
        ("", ["holiday 1.jpg", "holiday 2.jpg"], None),
    ],
)
def test_which_picture_file_is_the_cover(tmp_path, folder, names, expected):
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(str(number))
    found = read_cover(sample(tmp_path / folder, "a.flac", album="Salt"))
    assert (found and int(found)) == expected


def test_an_embedded_back_is_the_last_resort(tmp_path):
    flac = FLAC(path := sample(tmp_path, "a.flac"))
    flac.add_picture(picture(4, b"back"))
    flac.save()
    assert read_cover(path) == b"back"
    (tmp_path / "front.jpg").write_bytes(b"front")
    assert read_cover(path) == b"front"


def test_a_new_picture_above_a_disc_folder_is_noticed(tmp_path):
    (tmp_path / "CD1").mkdir()
    path = str(sample(tmp_path / "CD1", "a.flac"))
    ((_, [(_, state, *_)]),) = look_at([(1, path, "")])
    assert list(look_at([(1, path, state)])) == [(1, [])]
    (tmp_path / "cover.jpg").write_bytes(b"front")
    assert list(look_at([(1, path, state)])) != [(1, [])]
