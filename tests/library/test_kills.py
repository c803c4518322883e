"""Kills a real process at random moments. Whatever it had called done must be there afterwards."""

import random
import shutil
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from qbd_desktop.features.scan.scan import scan
from qbd_desktop.features.search.saved import SavedSearch, save_search, saved_searches
from qbd_desktop.features.teach.examples import examples_of
from qbd_desktop.library.store.database import MIGRATIONS, Store
from tests.music import write_tone

KILLS = 18  # for each of the three kinds of work
OPEN = """
import itertools, sys
from pathlib import Path
from qbd_desktop.library.library import Library, Models, Store
folder, other = map(Path, sys.argv[1:])
"""
SCAN = """
from qbd_desktop.features.scan.queue import Queue
from qbd_desktop.features.scan.scan import Pace, scan
heard = Queue.heard
def announce(self, job, *rest):
    heard(self, job, *rest)
    print(job.path.name, flush=True)
Queue.heard = announce
print(flush=True)
scan(Library(folder, Models()), [other], Pace(1))
"""
TEACH = """
from qbd_desktop.features.teach.examples import add_examples
library = Library(folder, Models())
print(flush=True)
for number in itertools.count():
    add_examples(library, f"{other}x{number}", yes=[1, 2], no=[3])
    print(f"{other}x{number}", flush=True)
"""
MIGRATE = """
print(flush=True)
import qbd_desktop.library.store.database as database
database.MIGRATIONS = other
Store(folder)
print("migrated", flush=True)
"""
SLOW_MIGRATION = """
ALTER TABLE saved_searches RENAME TO earlier;
CREATE TABLE padding AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000)
    SELECT zeroblob(1000) FROM n;
CREATE TABLE saved_searches AS SELECT * FROM earlier;
DROP TABLE earlier;
"""


def kill_soon(script, folder, other, seconds, lines_first=0):
    """Returns the lines that it printed, having checked that its children end too."""
    command = [sys.executable, "-c", OPEN + script, folder, other]
    checkout = Path(__file__).parents[2]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=checkout) as victim:
        assert victim.stdout.readline() == "\n"
        said = "".join(victim.stdout.readline() for _ in range(lines_first))
        time.sleep(seconds)
        with suppress(psutil.NoSuchProcess):
            psutil.Process(victim.pid).kill()
        # The children share this pipe, so it only ends when they have.
        return (said + victim.communicate(timeout=60)[0]).split("\n")[:-1]


def assert_sound(store):
    store.close()  # a connection that saw an earlier text index reports a false checksum mismatch
    with store.reading() as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not db.execute("PRAGMA foreign_key_check").fetchall()


def test_killing_a_scan(library, tmp_path):
    chance, done = random.Random(1), set()
    for kill in range(KILLS):
        for number in range(2 * kill, 2 * kill + 2):
            write_tone(tmp_path / f"music/{number}.wav", 200 + 10 * number)
        # Half of the kills fall while it lists and starts up, and half while it listens.
        moment = (chance.uniform(0, 0.05), 1) if kill % 2 else (chance.uniform(0, 0.6), 0)
        done.update(kill_soon(SCAN, library.folder, tmp_path / "music", *moment))
        assert_sound(library.store)
        tracks = library.catalog().tracks
        assert done <= {Path(track.path).name for track in tracks if track.state == "ready"}
    scan(library, [])
    assert done and [track.state for track in library.catalog().tracks] == ["ready"] * 2 * KILLS


def test_killing_teaching(scanned):
    chance = random.Random(2)
    for kill in range(KILLS):
        taught = kill_soon(TEACH, scanned.folder, f"w{kill}", chance.uniform(0, 0.03), 1)
        assert_sound(scanned.store)
        whole = {1: True, 2: True, 3: False}
        assert taught and all(examples_of(scanned, word) == whole for word in taught)
        assert examples_of(scanned, f"w{kill}x{len(taught)}") in ({}, whole)


def test_killing_a_migration(tmp_path, monkeypatch):
    chance, kept = random.Random(3), SavedSearch("kept", "calm")
    migrations = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    (migrations / "900_slow.sql").write_text(SLOW_MIGRATION)
    with closing(Store(tmp_path / "old")) as store:
        save_search(store, kept)
    monkeypatch.setattr("qbd_desktop.library.store.database.MIGRATIONS", migrations)
    for _ in range(KILLS):
        folder = shutil.copytree(tmp_path / "old", tmp_path / "upgraded")
        kill_soon(MIGRATE, folder, migrations, chance.uniform(0, 0.08))
        with closing(Store(folder)) as store:
            assert_sound(store)
            assert saved_searches(store) == [kept]
        shutil.rmtree(folder)
