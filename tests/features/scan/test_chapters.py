"""Chapters make tracks."""

import mutagen
import pytest

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.store.folders import add_folders
from tests.music import ffmpeg
from tests.tags.samples import sample

NAMES = ["Anchor", "Bøye", "Net"]


def chaptered(path, *options, names=NAMES, seconds=2, **tags):
    marks = path.with_suffix(".marks")
    head = "".join(f"{name}={value}\n" for name, value in ({"title": "Night Set"} | tags).items())
    chapters = (
        f"[CHAPTER]\nTIMEBASE=1/1\nSTART={seconds * n}\nEND={seconds * (n + 1)}\ntitle={name}\n"
        for n, name in enumerate(names)
    )
    marks.write_text(f";FFMETADATA1\n{head}{''.join(chapters)}", "utf-8")
    noise = f"anoisesrc=d={seconds * len(names)}:seed=1"
    ffmpeg("-f", "lavfi", "-i", noise, "-i", marks, "-map_metadata", "1", *options, path)
    return path


def listed(library, folder):
    add_folders(library.store, [folder])
    list_files(library.store)
    catalog = library.catalog()
    return catalog.tracks.take(album_index(catalog).order)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "music").mkdir()
    return tmp_path / "music"


def test_every_format_gives_the_same_tracks(library, root):
    kinds = {
        "both.m4b": (),
        "apple.m4b": ("-movflags", "disable_chpl"),
        "v3.mp3": ("-id3v2_version", "3"),
        **dict.fromkeys(("v4.mp3", "a.opus", "a.mka"), ()),
    }
    for name, options in kinds.items():
        chaptered(root / name, *options)
    tracks = listed(library, root)
    for name in kinds:
        own = [track for track in tracks if track.path.endswith(name)]
        found = [(t.title, t.album, t.number, round(t.start, 1)) for t in own]
        assert found == [(title, "Night Set", n + 1, 2 * n) for n, title in enumerate(NAMES)], name


def test_unsound_chapters_are_left_out(library, root):
    ffmpeg("-f", "lavfi", "-i", "sine=d=9", path := root / "a.flac")
    file = mutagen.File(path)
    starts = ["00:00:05,5", "0:00", "00:00:00.000", "soon", "00:00:08.9", "01:00:00.000"]
    file.update({f"Chapter{number:02}": start for number, start in enumerate(starts)})
    file.save()
    found = [(track.title, track.start, track.end) for track in listed(library, root)]
    assert found == [("Chapter 1", 0, 5.5), ("Chapter 2", 5.5, None)]


def test_one_chapter_leaves_a_file_whole(library, root):
    chaptered(root / "a.m4b", names=["All"])
    assert [(t.title, t.is_span) for t in listed(library, root)] == [("Night Set", False)]


def test_the_files_of_an_album_stay_in_order(library, root):
    chaptered(root / "part 10.opus", names="cd", album="Book")
    chaptered(root / "part 2.opus", names="ab", album="Book")
    for number in (1, 3):
        sample(root, "a.flac", album="Suite", title=number, track=number).rename(
            root / f"{number}.flac"
        )
    chaptered(root / "x.opus", names="xy", album="Suite", track=2)
    assert "".join(track.title for track in listed(library, root)) == "abcd1xy3"


@pytest.mark.parametrize("name", ["a.m4b", "a.mp3", "a.opus"])
def test_the_whole_files_values_are_edited_and_a_chapters_own_are_refused(qbd, library, root, name):
    path = chaptered(root / name, artist="Fenwick")
    before, ids = path.read_bytes(), [track.id for track in listed(library, root)]
    refused = qbd("edit", path, "--set", "title=Quay", "album=Tides", "--apply")
    assert refused.status and path.read_bytes() == before
    # The file's title only stands in for its album.
    (line,) = qbd("--json", "edit", path, "--set", "album=Tides", "artist=", "--apply").lines
    assert [change["old"] for change in line["changes"]] == [[], ["Fenwick"]]
    tracks = listed(library, root)
    assert [(t.title, t.album, t.artist) for t in tracks] == [(n, "Tides", "") for n in NAMES]
    assert [track.id for track in tracks] == ids
    assert qbd("undo").status == 0
    assert {(t.album, t.artist) for t in listed(library, root)} == {("Night Set", "Fenwick")}
