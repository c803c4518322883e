import os

import pytest

from qbd_desktop.disk import Kind, saving, write_text
from qbd_desktop.errors import QbdError

SONG = b"fLaC\0\0\0\x22 and so on"


@pytest.mark.parametrize("name", ["a.FLAC", "blob", "Library.sqlite3", "library.sqlite3-wal"])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_no_output_destroys_a_song_or_a_library(tmp_path, name, link):
    precious = output = tmp_path / name
    precious.write_bytes(SONG)
    if link:
        link(precious, output := tmp_path / "list.csv")
    if link is os.link:
        write_text(output, "new")
    else:
        with pytest.raises(QbdError, match=r"a music file|a library"):
            write_text(output, "new")
    assert precious.read_bytes() == SONG
    assert set(tmp_path.iterdir()) == {precious, output}


def test_an_output_is_written_through_a_link_to_an_ordinary_file(tmp_path):
    (tmp_path / "real.csv").write_text("old")
    (tmp_path / "list.csv").symlink_to("real.csv")
    write_text(tmp_path / "list.csv", "new")
    assert (tmp_path / "real.csv").read_text() == "new"


@pytest.mark.parametrize("name", ["mine.qbdbackup", "Album.CUE", "song.lrc", "cover.jpg"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_no_export_replaces_another_kind_of_file(qbd, tmp_path, name, is_linked):
    precious = output = tmp_path / name
    precious.write_text("mine")
    if is_linked:
        (output := tmp_path / "list.m3u8").symlink_to(precious)
    commands = [("export", "--format", "csv"), ("export", "--format", "m3u8")]
    commands += [("search", "calm", "--playlist")]
    if precious.suffix != ".qbdbackup":
        commands += [("backup",)]
    for command in commands:
        assert qbd(*command, output).status == 1
        assert precious.read_text() == "mine"


@pytest.mark.parametrize("name", ["mine.qbdbackup", "monday", "monday.csv"])
def test_only_a_backup_replaces_a_backup_of_any_name(qbd, tmp_path, name):
    assert [qbd("backup", tmp_path / name).status for _ in range(2)] == [0, 0]
    before = (tmp_path / name).read_bytes()
    with pytest.raises(QbdError, match="a backup"):
        write_text(tmp_path / name, "new")
    assert (tmp_path / name).read_bytes() == before


def test_music_may_take_only_a_new_name(tmp_path):
    with saving(tmp_path / "clip.flac", Kind.MUSIC) as draft:
        draft.write_bytes(SONG)
    with pytest.raises(QbdError), saving(tmp_path / "clip.flac", Kind.MUSIC):
        pass
    assert (tmp_path / "clip.flac").read_bytes() == SONG
