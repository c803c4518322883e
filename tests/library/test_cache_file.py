import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from qbd_desktop.disk import IN_CLOUD, PLACEHOLDER
from qbd_desktop.library.catalog import cache_file
from qbd_desktop.library.catalog import catalog as catalogs
from qbd_desktop.library.catalog.albums import album_index
from qbd_desktop.library.catalog.catalog import Catalog
from qbd_desktop.library.catalog.row_figures import _trait_bytes, row_traits
from qbd_desktop.library.library import Library
from qbd_desktop.library.store.backup import back_up, restore
from qbd_desktop.meaning.traits import TRAIT_STEP, traits_of
from qbd_desktop.runtime import shared_pages
from tests.library.test_catalog import EDITS, title_ranks

RENAME = "UPDATE tracks SET title = ? WHERE id = 1"


@pytest.fixture(autouse=True)
def keep_any_library(monkeypatch):
    monkeypatch.setattr(cache_file, "FEWEST_TRACKS", 1)
    monkeypatch.setattr(cache_file, "LEAST_SECONDS_BETWEEN", 0)


def keep(library):
    library.catalog()
    library.keep_catalog()
    return files_of(library)


def files_of(library):
    return sorted(library.folder.glob("*.cache"))


def change(library, *statement):
    with library.store.writing() as db:
        db.execute(*statement)


def mapped(library):
    with library.store.reading() as db:
        return cache_file.load(db, library.folder)


def started(library):
    """The catalog of a new start, which must be what the store holds."""
    again = Library(library.folder, library.models)
    found = again.catalog()
    with again.store.reading() as db:
        fresh = Catalog.empty().refreshed(db)
    again.store.close()
    assert found.tracks == fresh.tracks and album_index(found).albums == album_index(fresh).albums
    for part in (lambda c: vars(c.sounds), lambda c: (c.heard, c.offline), title_ranks):
        np.testing.assert_equal(part(found), part(fresh))
    np.testing.assert_equal(album_index(found).order, album_index(fresh).order)
    exact = traits_of(fresh.sounds).clip(-127 * TRAIT_STEP, 127 * TRAIT_STEP)
    np.testing.assert_allclose(row_traits(found)[:], exact, atol=TRAIT_STEP / 2 + 1e-4)
    return found


def test_a_start_reads_no_tracks(scanned, monkeypatch):
    keep(scanned)
    monkeypatch.setattr(catalogs, "_SELECT", "no query")
    again = Library(scanned.folder, scanned.models)
    assert again.catalog().tracks == scanned.catalog().tracks
    assert shared_pages.is_by_column(_trait_bytes(again.catalog()))
    again.store.close()


def test_any_history_starts_with_what_the_store_holds(scanned):
    chance = random.Random(2)
    for _ in range(20):
        if chance.random() < 0.5:
            keep(scanned)
        change(scanned, chance.choice(EDITS), (chance.randint(1, 16),))
        started(scanned)


def test_later_catalogs_share_the_file_and_leave_earlier_ones_as_they_were(scanned):
    def tables(catalog):
        return [*vars(catalog.sounds).values(), catalog.shapes, _trait_bytes(catalog)]

    keep(scanned)
    assert not cache_file.is_shared(scanned.catalog())
    scanned.share_catalog()
    chance, seen = random.Random(3), []
    for turn in range(12):
        seen.append((scanned.catalog(), [table.copy() for table in tables(scanned.catalog())]))
        ids = chance.sample(scanned.catalog().ids.tolist(), 2)
        swap = "UPDATE tracks SET recording_id = (SELECT recording_id FROM tracks WHERE id = ?)"
        change(scanned, f"{swap} WHERE id = ?", ids)
        if turn < 2:
            assert cache_file.is_shared(scanned.catalog())
        with scanned.store.reading() as db:
            fresh = Catalog.empty().refreshed(db)
        for found, wanted in zip(tables(scanned.catalog()), tables(fresh), strict=True):
            np.testing.assert_allclose(found, wanted, atol=1e-4)
    assert not cache_file.is_shared(scanned.catalog())
    for catalog, copies in seen:
        np.testing.assert_equal(tables(catalog), copies)


def test_any_text_is_kept(scanned):
    change(scanned, RENAME, ("a\0b\n𝄞",))
    change(scanned, "UPDATE files SET path = ? WHERE id = 2", ("/é\n/a.mp3".encode(),))
    keep(scanned)
    assert started(scanned).tracks[0].title == "a\0b\n𝄞"


def test_a_file_that_leaves_for_the_cloud_is_noticed(scanned):
    keep(scanned)
    change(scanned, "UPDATE files SET touched = ?", (PLACEHOLDER,))
    assert started(scanned).tracks[0].reason == IN_CLOUD


def test_it_is_written_again_only_after_a_change_and_a_while(scanned, monkeypatch):
    first = keep(scanned)
    assert keep(scanned) == first
    change(scanned, RENAME, ("one",))
    assert len(second := keep(scanned)) == 1 and second != first
    monkeypatch.setattr(cache_file, "LEAST_SECONDS_BETWEEN", 60)
    change(scanned, RENAME, ("two",))
    assert keep(scanned) == second


@pytest.mark.parametrize("share", [0, 0.5, 0.999, None])
def test_a_cut_or_missing_file_is_made_again(scanned, share):
    (path,) = keep(scanned)
    whole = path.read_bytes()
    path.unlink() if share is None else path.write_bytes(whole[: int(len(whole) * share)])
    started(scanned)
    assert len(keep(scanned)) == 1 and mapped(scanned)


def test_damage_anywhere_in_the_file_is_noticed(scanned):
    (path,) = keep(scanned)
    whole, chance = path.read_bytes(), random.Random(3)
    for size in [1, 8, 512, 4096, 20000] * 10:
        start = chance.randrange(len(whole) - size)
        for filler in (bytes(size), chance.randbytes(size), whole[:size]):
            path.write_bytes(spoilt := whole[:start] + filler + whole[start + size :])
            assert (mapped(scanned) is None) == (spoilt != whole)


def test_a_partly_zeroed_file_changes_no_search_and_is_made_again(scanned, qbd):
    first = qbd("search", "calm", "--json").lines
    (path,) = files_of(scanned)
    whole = path.read_bytes()
    third = len(whole) // 3
    path.write_bytes(whole[:third] + bytes(third) + whole[2 * third :])
    assert qbd("search", "calm", "--json").lines == first
    assert files_of(scanned) != [path] and mapped(scanned)


def test_another_version_of_the_program_does_not_trust_it(scanned, monkeypatch):
    keep(scanned)
    monkeypatch.setattr(cache_file, "edition", lambda: "another")
    assert mapped(scanned) is None


def test_a_copy_of_the_store_that_went_its_own_way_is_not_confused(scanned, tmp_path):
    scanned.store.close()
    other = Library(shutil.copytree(scanned.folder, tmp_path / "other"), scanned.models)
    change(other, RENAME, ("theirs",))
    change(scanned, RENAME, ("ours",))
    keep(scanned)
    assert other.catalog().revision == scanned.catalog().revision
    other.store.close()
    scanned.store.close()
    shutil.copy(other.store.path, scanned.store.path)
    assert started(scanned).tracks[0].title == "theirs"


@pytest.mark.parametrize("is_kept_again", [False, True])
def test_a_restore_shows_the_backup(scanned, tmp_path, is_kept_again):
    keep(scanned)
    back_up(scanned.store, tmp_path / "backup")
    change(scanned, RENAME, ("later",))
    if is_kept_again:
        keep(scanned)
    restore(scanned.folder, tmp_path / "backup", scanned.store)
    assert started(scanned).tracks[0].title != "later"


def test_a_full_disk_leaves_the_last_file_in_service(scanned, monkeypatch):
    def fail(_):
        raise OSError("No space left")

    first = keep(scanned)
    change(scanned, RENAME, ("later",))
    monkeypatch.setattr(cache_file.os, "fsync", fail)
    assert keep(scanned) == first and mapped(scanned)
    started(scanned)


def test_a_file_that_windows_will_not_delete_goes_later(scanned, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    keep(scanned)
    held, title = mapped(scanned), scanned.catalog().tracks[0].title
    change(scanned, RENAME, ("one",))
    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", refuse)
        assert len(keep(scanned)) == 2
    assert held.tracks[0].title == title and mapped(scanned).tracks[0].title == "one"
    del held
    change(scanned, RENAME, ("two",))
    assert len(keep(scanned)) == 1


def test_a_command_keeps_the_catalog_that_it_read(scanned, qbd):
    first = qbd("search", "calm", "--json").lines
    assert len(files_of(scanned)) == 1
    assert qbd("search", "calm", "--json").lines == first


def test_whatever_asks_to_be_kept_on_disk_is_where_the_file_looks_for_it():
    package = Path(cache_file.__file__).parents[2]
    asking = [path for path in package.rglob("*.py") if ", on_disk=" in path.read_text("utf-8")]
    assert {path.parent for path in asking} == {Path(cache_file.__file__).parent}
