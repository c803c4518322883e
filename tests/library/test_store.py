import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from qbd_desktop.errors import QbdError
from qbd_desktop.features.search.saved import SavedSearch, save_search, saved_searches
from qbd_desktop.library.store.database import FILE_NAME, MIGRATIONS, Store

KEPT = SavedSearch('"; DROP', "calm", (3, 4))


@pytest.fixture
def path(tmp_path):
    with closing(Store(tmp_path)) as store:
        save_search(store, KEPT)
    return tmp_path / FILE_NAME


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 999"), "newer release"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "not a QBD library"),
        (lambda path: path.write_bytes(b"junk" * 5000), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:40000]), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:50]), "damaged"),
    ],
)
def test_a_library_that_cannot_be_used_is_explained_and_untouched(path, spoil, message):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(QbdError, match=message):
        Store(path.parent)
    assert path.read_bytes() == before


def test_a_full_disk_is_explained_and_loses_nothing(path):
    with closing(Store(path.parent)) as store:
        with store.reading() as db:
            db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(QbdError, match="disk is full"):
            save_search(store, SavedSearch("big", "x" * 1_000_000))
        assert saved_searches(store) == [KEPT]


def test_a_migration_keeps_data_and_is_all_or_nothing(path, tmp_path, monkeypatch):
    migrations = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr("qbd_desktop.library.store.database.MIGRATIONS", migrations)
    (migrations / "900_next.sql").write_text(
        "CREATE TABLE next (a);\nDROP TABLE saved_searches;\nOOPS;\n"
    )
    with pytest.raises(sqlite3.OperationalError):
        Store(path.parent)
    (migrations / "900_next.sql").write_text("CREATE TABLE next (a);\n")
    with closing(Store(path.parent)) as store, store.reading() as db:
        assert saved_searches(store) == [KEPT]
        assert db.execute("PRAGMA user_version").fetchone() == (900,)


def test_many_can_make_and_write_one_library_at_once(tmp_path):
    def write(number):
        with closing(Store(tmp_path)) as store:
            save_search(store, SavedSearch(str(number), "x"))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(write, range(8)))
    with closing(Store(tmp_path)) as store:
        assert len(saved_searches(store)) == 8
