"""The library file: connections, transactions, migrations, and SQLite's errors in plain words."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qbd_desktop.errors import QbdError

FILE_NAME = "library.sqlite3"
APPLICATION_ID = int.from_bytes(b"QBDL")
MIGRATIONS = Path(__file__).parent / "migrations"
LOCK_WAIT_SECONDS = 60


class DamagedLibrary(QbdError):
    pass


class Store:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, folder: Path, migrations: Path = MIGRATIONS) -> None:
        self.path = folder / FILE_NAME
        self._local = threading.local()
        self._damage: DamagedLibrary | None = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise QbdError(f"Cannot keep a library in {folder}: {error.strerror}.") from error
        try:
            self._migrate({int(file.name[:3]): file for file in migrations.glob("*.sql")})
        except QbdError:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of the library. It never waits for a writer."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends. Keep it short: other writers wait."""
        if self._damage:
            raise self._damage
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    def close(self) -> None:
        """Close this thread's connection. Those of other threads close when they end."""
        if db := vars(self._local).pop("db", None):
            db.close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        with self._explained():
            db = self._connection()
            if db.in_transaction:
                yield db
                return
            db.execute(begin)
            with db:
                yield db

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "db"):
            self._local.db = sqlite3.connect(
                self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None
            )
            self._local.db.executescript(
                "PRAGMA page_size = 16384; PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL;"
                "PRAGMA fullfsync = ON; PRAGMA journal_size_limit = 16000000"
            )
        return self._local.db

    def _migrate(self, migrations: dict[int, Path]) -> None:
        latest = max(migrations)
        with self.reading() as db:
            if self._version(db, latest) == latest:
                return
        self._use_write_ahead_log()
        with self.writing() as db:
            # Asked again under the write lock: another process may have got here first.
            version = self._version(db, latest)
            for number in sorted(migrations):
                if number > version:
                    for statement in _statements(migrations[number].read_text("utf-8")):
                        db.execute(statement)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {latest}")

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

    def _version(self, db: sqlite3.Connection, latest: int) -> int:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        (owner,) = db.execute("PRAGMA application_id").fetchone()
        if owner != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise QbdError(f"{self.path} is not a QBD library. It was left as it is.")
        if version > latest:
            raise QbdError(
                f"{self.path} was made by a newer release of QBD. Upgrade QBD to open it; "
                "the file was left as it is."
            )
        return int(version)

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
