"""Stars and plays in the store, and as the catalog's columns."""

import json
import shutil
from datetime import datetime

import mutagen
import numpy as np

from qbd_desktop.features.scan.listing import list_files
from qbd_desktop.features.scan.scan import scan
from qbd_desktop.library.catalog.fields import columns_of
from qbd_desktop.library.catalog.handover import hand_over_history
from qbd_desktop.library.store.folders import add_folders
from qbd_desktop.library.store.history import (
    Edit,
    Imported,
    add_imported,
    clear_log,
    log_listen,
    set_stars,
    take_back,
)

THEN = datetime(2019, 3, 31, 23, 30).timestamp()


def seen(library, row, names=("rating", "plays", "skips")):
    columns = columns_of(library.store, library.catalog(), np.array([row]))
    return tuple(columns[name][0] for name in names)


def tag_stars(library, track, stars):
    update = """UPDATE track_fields SET fields = json_set(fields, '$.rating', json_array(?))
                WHERE track_id = ?"""
    with library.store.writing() as db:
        db.execute(update, (stars, track.id))


def test_own_stars_win_over_imported_ones_and_those_over_the_tags(scanned):
    store, track = scanned.store, scanned.catalog().tracks[0]
    tag_stars(scanned, track, "2.5")
    assert seen(scanned, 0) == (2.5, 0, 0)
    catalog = scanned.catalog()
    five = set_stars(store, [(track, 5)])
    add_imported(store, "itunes", [Imported(track, 3)])
    assert seen(scanned, 0) == (5, 0, 0)
    none = set_stars(store, [(track, 0)])
    assert seen(scanned, 0) == (None, 0, 0)
    again = take_back(store, none)
    assert seen(scanned, 0)[0] == 5
    take_back(store, five)
    assert seen(scanned, 0)[0] == 3
    take_back(store, again)
    assert seen(scanned, 0)[0] is None
    assert scanned.catalog() is catalog


def test_imports_add_to_the_log_and_outlast_clearing_it(scanned):
    store, track = scanned.store, scanned.catalog().tracks[3]
    log_listen(store, track, THEN - 99, 200, True, [])
    log_listen(store, track, THEN + 99, 20, False, [])
    add_imported(store, "rekordbox", [Imported(track, plays=10)])
    add_imported(store, "itunes", [Imported(track, 4, 8, 2, THEN, THEN)])
    assert seen(scanned, 3) == (4, 19, 3)
    played, added = seen(scanned, 3, ("last_played", "added"))
    assert (played[:19], added) == ("2019-03-31T23:30:00", "2019-03-31")
    cleared = clear_log(store)
    assert seen(scanned, 3) == (4, 18, 2)
    take_back(store, cleared)
    assert seen(scanned, 3) == (4, 19, 3)


def test_history_of_an_unheard_track_follows_a_copy_whose_original_then_goes(scanned, music):
    first = scanned.catalog().tracks[0].path
    moved = shutil.move(first, music.parent)
    copy = shutil.copy(moved, music / f"new.{first.rpartition('.')[2]}")
    with open(copy, "ab") as file:
        file.write(bytes(10))
    list_files(scanned.store)
    unheard = scanned.catalog().tracks[-1]
    assert unheard.recording_id is None
    add_imported(scanned.store, "itunes", [Imported(unheard, 4, 7)])
    assert seen(scanned, -1) == (4, 7, 0)
    twin = shutil.copy(copy, music / f"twin{copy.suffix}")
    scan(scanned, [])
    assert seen(scanned, scanned.catalog().rows_at(copy)[0]) == (4, 7, 0)
    assert seen(scanned, scanned.catalog().rows_at(twin)[0]) == (None, 0, 0)
    copy.unlink()
    list_files(scanned.store)
    assert seen(scanned, scanned.catalog().rows_at(twin)[0]) == (4, 7, 0)


def test_history_follows_a_move_and_retag_before_any_listening(library, music):
    add_folders(library.store, [music])
    list_files(library.store)
    track = next(each for each in library.catalog().tracks if each.path.endswith(".flac"))
    add_imported(library.store, "itunes", [Imported(track, 4, 7)])
    file = mutagen.File(moved := shutil.move(track.path, music / "renamed.flac"))
    file.update(title=track.title.upper(), comment="long " * 9000)
    file.save()
    assert list_files(library.store).moved == 1
    assert seen(library, library.catalog().rows_at(moved)[0]) == (4, 7, 0)


def test_a_keeper_gets_the_plays_and_keeps_its_stars_until_that_is_taken_back(scanned):
    store, tracks = scanned.store, scanned.catalog().tracks
    tag_stars(scanned, tracks[1], "3")
    tag_stars(scanned, tracks[2], "4")
    set_stars(store, [(tracks[0], 5)])
    add_imported(store, "itunes", [Imported(tracks[row], plays=row + 1) for row in range(4)])
    before = [seen(scanned, row) for row in range(4)]
    edit = hand_over_history(store, scanned.catalog(), {0: 1, 2: 3})
    assert [seen(scanned, row) for row in (1, 3)] == [(3, 3, 0), (4, 7, 0)]
    take_back(store, Edit(*json.loads(json.dumps(edit))))
    assert [seen(scanned, row) for row in range(4)] == before
