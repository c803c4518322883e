"""The Windows and macOS branches, against stand-ins that act as those systems document."""

import os
from types import SimpleNamespace

import pytest

from qbd_desktop.tags import replacing


@pytest.fixture
def files(tmp_path):
    song = tmp_path / "song.mp3"
    song.write_text("old")
    temporary = replacing.temporary_beside(song)
    temporary.write_text("new")
    return song, temporary


@pytest.mark.parametrize(("renames", "content"), [(0, "old"), (1, "old"), (2, "new")])
def test_windows_keeps_the_song_wherever_it_fails(monkeypatch, files, renames, content):
    def replace_file(replaced, replacement, backup, *_):
        for source, target in [(replaced, backup), (replacement, replaced)][:renames]:
            os.rename(source, target)
        return renames == 2

    song, temporary = files
    windll = SimpleNamespace(kernel32=SimpleNamespace(ReplaceFileW=replace_file))
    monkeypatch.setattr(replacing, "ctypes", SimpleNamespace(windll=windll, WinError=OSError))
    monkeypatch.setattr(replacing, "sys", SimpleNamespace(platform="win32"))
    try:
        replacing.replace(song, temporary, replacing.stamp_of(song))
    except OSError:
        temporary.unlink()
    assert (song.read_text(), list(song.parent.iterdir())) == (content, [song])


def test_a_crash_between_the_two_renames_is_mended(files):
    song, temporary = files
    song.rename(temporary.with_suffix(".old"))
    replacing.mend_swap(song, temporary)
    assert song.read_text() == "old"


def test_macos_is_asked_to_empty_the_drive_cache(monkeypatch, files):
    fcntl, asked = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(replacing, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: asked.append(command))
    replacing.replace(*files, replacing.stamp_of(files[0]))
    assert asked == [51]
