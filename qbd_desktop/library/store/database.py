"""The library file: connections, transactions, migrations, and SQLite's errors in plain words."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

from qbd_desktop.errors import QbdError
from qbd_desktop.library.names import indexed
from qbd_desktop.runtime.memo import Memo

FILE_NAME = "library.sqlite3"
APPLICATION_ID = int.from_bytes(b"QBDL")
MIGRATIONS = Path(__file__).parent / "migrations"
LOCK_WAIT_SECONDS = 60
# A saved search may rest on any table.
_TELL_MIRRORS = """UPDATE stamps SET stamp = random()
    WHERE name = 'anything' AND EXISTS (SELECT 1 FROM mirrors)"""


class DamagedLibrary(QbdError):
    pass


class _Link:
    """One thread's connection. Whoever holds the lock may use or close it."""

    def __init__(self) -> None:
        self.db: sqlite3.Connection | None = None
        self.lock = threading.RLock()

    def close(self) -> None:
        with self.lock:
            if self.db:
                self.db.close()
            self.db = None

    def __del__(self) -> None:
        # A connection refers to itself, so it would keep the file open until a collection.
        self.close()


class Store:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self.memo = Memo()
        self._local = threading.local()
        self._links: WeakSet[_Link] = WeakSet()
        self._joining = threading.RLock()
        self._damage: DamagedLibrary | None = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise QbdError(f"Cannot keep a library in {folder}: {error.strerror}.") from error
        try:
            self._migrate()
        except QbdError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the library. It never waits for a writer."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self, tells_mirrors: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. Keep it short: other writers wait."""
        if self._damage:
            raise self._damage
        with self._transaction("BEGIN IMMEDIATE") as db:
            before = db.total_changes
            yield db
            if tells_mirrors and db.total_changes != before:
                db.execute(_TELL_MIRRORS)

    def hurry(self) -> None:
        """This thread's writes no longer wait for the disk. They are still all or nothing, but a
        power cut may lose the last few, so it is for work that can be done again."""
        with self._link().lock, self._explained():
            self._connection().execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        """Close this thread's connection. Those of other threads close when they end."""
        self._link().close()

    def free_caches(self) -> None:
        """Each idle connection holds up to 2 MB of pages, which the system has cached too."""
        with self._joining:
            links = list(self._links)
        for link in links:
            if link.lock.acquire(blocking=False):
                try:
                    if link.db:
                        link.db.execute("PRAGMA shrink_memory")
                finally:
                    link.lock.release()

    @contextmanager
    def disconnected(self) -> Iterator[None]:
        """Lets go of the file, so that it can be replaced. Other threads wait, then reconnect."""
        with self._joining, ExitStack() as held:
            for link in list(self._links):
                if not link.lock.acquire(timeout=LOCK_WAIT_SECONDS):
                    raise QbdError("The library is busy. Try again in a moment.")
                held.callback(link.lock.release)
                link.close()
            yield
            self._damage = None

    def _link(self) -> _Link:
        if not hasattr(self._local, "link"):
            with self._joining:
                self._local.link = _Link()
                self._links.add(self._local.link)
        return self._local.link

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._link().lock, self._explained():
            db = self._connection()
            if db.in_transaction:
                yield db
                return
            db.execute(begin)
            with db:
                yield db

    def _connection(self) -> sqlite3.Connection:
        link = self._link()
        if link.db is None:
            link.db = sqlite3.connect(
                self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            link.db.executescript(
                "PRAGMA page_size = 16384; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"
                "PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 16000000;"
                "PRAGMA secure_delete = ON"  # so that what was forgotten is not left in the file
            )
        return link.db

    def _migrate(self) -> None:
        with self.reading() as db:
            if not _due(db, self.path):
                return
        self._use_write_ahead_log()
        with self.writing() as db:
            upgrade(db, self.path)  # another process may have got here first

    def _use_write_ahead_log(self) -> None:
        # This pragma fails at once, instead of waiting, when two processes make a library together.
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        with self._explained():
            while True:
                try:
                    self._connection().execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                self._damage = DamagedLibrary(
                    f"The library file {self.path} is damaged, and was left as it is. "
                    "Restore a backup, or move the file away to start again."
                )
                raise self._damage from error
            if cause := _CAUSES.get(_code(error)):
                raise QbdError(f"Cannot use the library {self.path}: {cause}.") from error
            raise


def changes_to(name: str) -> Callable[..., int]:
    """For a memo's `until`: a row of `stamps`. The function's first argument is a store, or has
    one as `store`."""

    def stamp(first: Any, *_: object) -> int:
        with getattr(first, "store", first).reading() as db:
            return db.execute("SELECT stamp FROM stamps WHERE name = ?", (name,)).fetchone()[0]

    return stamp


def upgrade(db: sqlite3.Connection, path: Path) -> None:
    """Bring a library to the latest format, in the caller's transaction."""
    db.create_function("indexed", 1, indexed)
    for file in _due(db, path):
        for statement in _statements(file.read_text("utf-8")):
            db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {int(file.name[:3])}")


def _due(db: sqlite3.Connection, path: Path) -> list[Path]:
    files = sorted(MIGRATIONS.glob("*.sql"))
    (version,) = db.execute("PRAGMA user_version").fetchone()
    (owner,) = db.execute("PRAGMA application_id").fetchone()
    if owner != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise QbdError(f"{path} is not a QBD library. It was left as it is.")
    if version > int(files[-1].name[:3]):
        raise QbdError(
            f"{path} was made by a newer release of QBD. Upgrade QBD to open it; "
            "the file was left as it is."
        )
    return [file for file in files if int(file.name[:3]) > version]


_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again; nothing is lost",
    sqlite3.SQLITE_IOERR: "the disk is full, or failing, or was unplugged",
    sqlite3.SQLITE_BUSY: "another program keeps it locked",
    sqlite3.SQLITE_READONLY: "it is read-only",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened. Check its permissions and the free space",
}


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without the extended part."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _statements(script: str) -> Iterator[str]:
    """Split a script, because `executescript` would commit in the middle of a migration."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
