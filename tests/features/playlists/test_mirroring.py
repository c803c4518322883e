import os
import shutil
from pathlib import Path

import pytest

from qbd_desktop.features.playlists import mirroring
from qbd_desktop.features.playlists.editing import new_playlist
from qbd_desktop.features.playlists.mirroring import pending_change, refresh_mirrors
from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.search.saved import SavedSearch, save_search
from qbd_desktop.library.store.history import log_listen, set_stars
from qbd_desktop.library.store.mirrors import Mirror, add_mirror, keep_mirror
from qbd_desktop.library.store.playlists import delete_playlist


def entries(path):
    return [line for line in path.read_text("utf-8").splitlines() if line[0] != "#"]


def states(folder):
    return {path.name: (path.stat().st_ino, path.read_bytes()) for path in folder.iterdir()}


@pytest.fixture
def lists(scanned, tmp_path):
    new_playlist(scanned, "Mine", [3, 9, 3])
    save_search(scanned.store, SavedSearch("His", "artist:aleksi"))
    add_mirror(scanned.store, tmp_path / "lists")
    assert refresh_mirrors(scanned) == []
    return tmp_path / "lists"


def test_every_command_keeps_it_current(qbd, scanned, lists, music, tmp_path):
    song = shutil.copy(music / "Aleksi/sad.ogg", music / "Aleksi/No #1.ogg")
    before = states(lists)
    assert not pending_change(scanned)
    qbd("backup", tmp_path / "kept.qbdbackup")
    qbd("playlist", "Mine", "--rename", "MINE")
    assert sorted(states(lists)) == ["His.m3u8", "MINE.m3u8"]
    assert states(lists)["His.m3u8"] == before["His.m3u8"]
    qbd("restore", tmp_path / "kept.qbdbackup")
    assert states(lists)["Mine.m3u8"][1] == before["Mine.m3u8"][1]

    list_files(scanned.store)
    qbd("search", "title:sad", "--save", "Sad")
    assert "../music/Aleksi/No #1.ogg" in entries(lists / "Sad.m3u8")
    os.unlink(song)
    list_files(scanned.store)
    assert qbd("--json", "mirror").lines == [{"path": str(lists), "connected": True}]
    assert entries(lists / "Sad.m3u8") == ["../music/Aleksi/sad.ogg"]

    qbd("mirror", lists, "--stop")
    qbd("saved", "--delete", "Sad")
    assert (lists / "Sad.m3u8").exists() and "not a mirror" in qbd("mirror", lists, "--stop").err


def test_a_play_refreshes_only_the_searches_about_listening(scanned, lists, monkeypatch):
    track, asked = scanned.catalog().tracks[0], []
    log_listen(scanned.store, track, 1e9, 12, True, [])
    assert not pending_change(scanned)
    save_search(scanned.store, SavedSearch("Best", "my favourites"))
    save_search(scanned.store, SavedSearch("Top", "artist:aleksi", sort="Plays"))
    refresh_mirrors(scanned)
    before, answer = states(lists), mirroring._good_matches
    monkeypatch.setattr(
        mirroring, "_good_matches", lambda *a: asked.append(a[2].name) or answer(*a)
    )
    for stars, listed in ((5, 1), (1, 0)):
        set_stars(scanned.store, [(track, stars)])
        assert pending_change(scanned) and refresh_mirrors(scanned) == []
        assert len(entries(lists / "Best.m3u8")) == listed and not pending_change(scanned)
    assert asked == ["Best", "Top"] * 2 and states(lists)["Mine.m3u8"] == before["Mine.m3u8"]


def test_only_its_own_files_are_touched(scanned, lists):
    with (lists / "Mine.m3u8").open("a") as file:
        file.write("more.mp3\n")
    shutil.copy(lists / "His.m3u8", lists / "Copy.m3u8")
    (lists / "new.M3U8").write_text("theirs.mp3\n")
    theirs = {name: state for name, state in states(lists).items() if name != "His.m3u8"}
    for name in ("New", "../a:b", ".._a?b", "NUL", "his"):
        new_playlist(scanned, name, [1])
    assert refresh_mirrors(scanned) == []
    made = {"Mine (2)", "New (2)", "_a_b", "_a_b (2)", "NUL_", "his", "His (2)"}
    assert states(lists).keys() - theirs.keys() == {f"{name}.m3u8" for name in made}
    assert len(entries(lists / "his.m3u8")) == 1 < len(entries(lists / "His (2).m3u8"))
    delete_playlist(scanned.store, "Mine")
    refresh_mirrors(scanned)
    assert not (lists / "Mine (2).m3u8").exists() and theirs.items() <= states(lists).items()


@pytest.mark.parametrize("left", ["nothing", "cover", "mount point", "link"])
def test_a_deleted_folder_leaves_and_a_drive_in_its_place_does_not(scanned, lists, music, left):
    shutil.rmtree(folder := music / "Aleksi")
    if left == "link":
        folder.symlink_to(music / "unplugged")
    elif left != "nothing":
        folder.mkdir()
    if left == "cover":
        (folder / "cover.jpg").touch()
    list_files(scanned.store)
    refresh_mirrors(scanned)
    assert bool(entries(lists / "His.m3u8")) == (left in ("mount point", "link"))


def test_unplugged_drives_lose_nothing(qbd, scanned, lists, music, tmp_path):
    save_search(scanned.store, SavedSearch("Loud", "loud rock"))
    refresh_mirrors(scanned)
    before = states(lists)
    music.rename(tmp_path / "away")
    list_files(scanned.store)
    assert scanned.catalog().offline.all() and pending_change(scanned)
    refresh_mirrors(scanned)
    assert states(lists) == before and entries(lists / "Loud.m3u8")

    lists.rename(tmp_path / "pocket")
    (mount_point := tmp_path / "usb").mkdir()
    keep_mirror(scanned.store, Mirror(mount_point, mount_point))
    assert qbd("playlist", "Mine", "--remove", 1).status == 0
    assert "not connected" in qbd("mirror", mount_point).err
    assert not lists.exists() and not states(mount_point)
    (tmp_path / "pocket").rename(lists)
    qbd("playlist")
    assert len(entries(lists / "Mine.m3u8")) == 2


def test_paths_lead_to_the_music_from_inside_it_and_through_a_link(qbd, scanned, lists, music):
    (far := lists / "far/away").mkdir(parents=True)
    (link := lists.parent / "link").symlink_to(far)
    for folder, is_absolute in ((music / "Lists", False), (link, True)):
        qbd("mirror", folder)
        found = entries(folder / "His.m3u8")
        assert found and all((folder / line).is_file() for line in found)
        assert Path(found[0]).is_absolute() == is_absolute
    before, size = states(music / "Lists"), len(scanned.catalog())
    list_files(scanned.store)
    assert len(qbd("--json", "playlist").lines) == 1 and len(scanned.catalog()) == size
    assert states(music / "Lists") == before and not pending_change(scanned)
