import os
from urllib.parse import unquote, urlsplit

import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.playlists.m3u import playlist_text, write_playlist
from qbd_desktop.library.track import Track


def track(path, title="Title"):
    known = {"path": str(path), "start": 0, "title": title, "artist": "Björk", "duration": 61.4}
    return Track(**dict.fromkeys(Track._fields) | known)


def test_paths_are_absolute_or_relative_to_the_playlist(tmp_path):
    tracks = [track(tmp_path / "a/b.mp3"), track(tmp_path / "#1.mp3")]
    assert playlist_text(tracks).splitlines()[:3] == [
        "#EXTM3U",
        "#EXTINF:61,Björk - Title",
        tracks[0].path,
    ]
    write_playlist(tmp_path / "list.m3u8", tracks, relative=True)
    assert (tmp_path / "list.m3u8").read_text("utf-8").splitlines()[2::2] == ["a/b.mp3", "./#1.mp3"]


@pytest.mark.parametrize("name", ["No #1", "Why?", "a%20b", "Live: 1", "100% é & [x]", " a"])
def test_a_full_path_is_also_an_address_and_a_relative_one_is_plain(tmp_path, name):
    path = tmp_path / name / f"{name}.mp3"
    full, relative = (playlist_text([track(path)], to).splitlines()[2] for to in (None, tmp_path))
    assert unquote(urlsplit(full).path) == str(path) and tmp_path / relative == path
    assert (full == str(path)) == (name in ("Live: 1", "100% é & [x]", " a"))


def test_line_breaks_cannot_add_entries(tmp_path):
    lines = playlist_text([track(tmp_path / "a\nb.mp3", "x\nhttp://evil\r\n#EXT")]).splitlines()
    assert len(lines) == 3 and unquote(lines[2]).endswith("/a\nb.mp3")


def test_an_export_never_replaces_music_and_explains_a_failure(tmp_path):
    song = tmp_path / "song.MP3"
    song.write_bytes(b"music")
    with pytest.raises(QbdError, match="music file"):
        write_playlist(song, [])
    with pytest.raises(QbdError, match="Cannot write"):
        write_playlist(tmp_path / "nowhere/list.m3u8", [])
    assert song.read_bytes() == b"music" and os.listdir(tmp_path) == ["song.MP3"]
