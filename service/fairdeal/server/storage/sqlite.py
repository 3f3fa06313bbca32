"""What is particular to SQLite: opening its file, and emptying its write-ahead log."""

import logging
import sqlite3
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import Connection

from fairdeal.errors import Overloaded, UnsafeToServe

from .locks import LOCK_TIMEOUT, FileLock
from .statements import send

_OLDEST_VERSION = (3, 33)  # The first with UPDATE ... FROM.
_JOURNAL_LIMIT = 16 * 2**20  # Bytes. A write-ahead log that grew beside a long reader shrinks back to this.
_PURGE_ATTEMPTS, _PURGE_PAUSE = 10, 0.05  # While the caller waits.
_PURGE_EVERY = 1  # Seconds between attempts after that.

_logger = logging.getLogger("fairdeal")


class Sqlite:
    begin_snapshot = "BEGIN"

    def __init__(self, file: Path) -> None:
        if sqlite3.sqlite_version_info < _OLDEST_VERSION:
            raise UnsafeToServe(
                f"this Python has SQLite {sqlite3.sqlite_version}, and fairdeal needs 3.33 or later; "
                "upgrade SQLite, or use PostgreSQL"
            )
        self.file = file
        # SQLite polls its own lock with growing sleeps. This one wakes the next writer at once.
        self.write_lock = FileLock(file.with_name(file.name + ".lock"))
        self._inode: int | None = None
        self._purging = threading.Lock()
        self._closed = threading.Event()

    def connect(self, statement_timeout: float) -> sqlite3.Connection:
        """SQLite runs in this process and cannot go silent, so only its waits for locks have a timeout."""
        return self._open(LOCK_TIMEOUT)

    def begin(self, connection: Connection, long: bool) -> None:
        send(connection, "BEGIN IMMEDIATE")

    def after_failure(self, connection: Connection, error: BaseException | None) -> None:
        """Nothing needs doing: the kernel frees the locks of a process that has died."""

    def is_disk_failure(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))

    def check_in_place(self) -> None:
        """SQLite would go on committing to a deleted file, whose contents vanish when this process ends."""
        with suppress(OSError):
            inode = self.file.stat().st_ino
            self._inode = self._inode or inode
            if inode == self._inode:
                return
        raise UnsafeToServe(f"{self.file} was removed or replaced while in use; start this node again")

    def touch(self, connection: Connection) -> None:
        """SQLite skips an update that changes no byte, but it always writes this."""
        send(connection, "PRAGMA user_version = 0")

    def purge_journal(self) -> bool:
        for _ in range(_PURGE_ATTEMPTS):
            if self._truncate_journal():
                return True
            time.sleep(_PURGE_PAUSE)
        _logger.warning("a reader is keeping deleted data in SQLite's write-ahead log; waiting for it to end")
        if self._purging.acquire(blocking=False):  # One thread will do for any number of callers.
            threading.Thread(target=self._purge_when_free, name="purge", daemon=True).start()
        return False

    def close(self) -> None:
        self._closed.set()
        self.write_lock.close()

    def _purge_when_free(self) -> None:
        try:
            while not self._closed.wait(_PURGE_EVERY):
                if self._truncate_journal():
                    _logger.info("SQLite's write-ahead log no longer holds deleted data")
                    return
        finally:
            self._purging.release()

    def _truncate_journal(self) -> bool:
        """Try once. Writers wait while this waits for readers, so it waits for only a moment."""
        with suppress(sqlite3.OperationalError, Overloaded), closing(self._open(0.02)) as connection:
            # This copies most of the journal into the database, and holds up no writer.
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)").close()
            with self.write_lock:
                busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not busy
        return False

    def _open(self, busy_timeout: float) -> sqlite3.Connection:
        # With mode=rw, a database that has gone missing is never made anew by accident.
        address = f"{self.file.as_uri()}?mode=rw"
        connection = sqlite3.connect(address, busy_timeout, uri=True, check_same_thread=False)
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON;"
            f"PRAGMA journal_size_limit={_JOURNAL_LIMIT}"
        )
        return connection
