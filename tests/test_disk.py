import os

import pytest

from qbd_desktop.disk import saving, write_text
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
        with pytest.raises(QbdError, match="music file or a library"):
            write_text(output, "new")
    assert precious.read_bytes() == SONG
    assert set(tmp_path.iterdir()) == {precious, output}


def test_an_output_is_written_through_a_link_to_an_ordinary_file(tmp_path):
    (tmp_path / "real.csv").write_text("old")
    (tmp_path / "list.csv").symlink_to("real.csv")
    write_text(tmp_path / "list.csv", "new")
    assert (tmp_path / "real.csv").read_text() == "new"


def test_music_may_take_only_a_new_name(tmp_path):
    with saving(tmp_path / "clip.flac", is_music=True) as draft:
        draft.write_bytes(SONG)
    with pytest.raises(QbdError), saving(tmp_path / "clip.flac", is_music=True):
        pass
    assert (tmp_path / "clip.flac").read_bytes() == SONG
