"""Connections and transactions. All that differs between SQLite and PostgreSQL in opening them is here."""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, Engine, QueuePool, create_engine, event, exc, make_url

from fairdeal.errors import Overloaded, Unavailable, UnsafeToServe

from .locks import LOCK_TIMEOUT, FileLock
from .rows import Conflict
from .statements import send

P = ParamSpec("P")
T = TypeVar("T")

READERS = 6

_POSTGRES_OPTIONS = {
    "connect_timeout": LOCK_TIMEOUT,
    "keepalives_idle": LOCK_TIMEOUT,
    "keepalives_interval": 1,
    "tcp_user_timeout": 2 * LOCK_TIMEOUT * 1000,
    "application_name": "fairdeal",
}
# Set for the transaction alone, as PgBouncer needs. A node that freezes must not keep the head's lock,
# and a server set to answer before it flushes must not do so for us.
_POSTGRES_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED;"
    f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}s';"
    f"SET LOCAL idle_in_transaction_session_timeout = '{2 * LOCK_TIMEOUT}s';"
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)
# A node that goes silent in the middle of a statement is not idle, so no timeout ends its transaction.
_POSTGRES_EVICT = (
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid) "
    "WHERE datname = current_database() AND relation = to_regclass('head') AND mode = 'RowShareLock' "
    "AND state = 'active' AND wait_event_type = 'Client' "
    f"AND query_start < now() - interval '{LOCK_TIMEOUT}s'"
)
_LOCK_NOT_AVAILABLE = "55P03"


class ConnectionLost(Unavailable):
    """The connection broke before anything could have been committed."""


class Rejected(Unavailable):
    """The database is well, and refused a statement. Nothing was committed."""


class Database:
    def __init__(self, url: str) -> None:
        parsed = _parse(url)
        self.file = Path(parsed.database or "").resolve() if parsed.drivername == "sqlite" else None
        self._lock = FileLock(self.file.with_name(self.file.name + ".lock")) if self.file else None
        self._inode: int | None = None
        # The writer has a connection of its own, so that no crowd of readers can keep it waiting.
        self._readers, self._writer = self._engine(parsed, READERS), self._engine(parsed, 1)

    def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run a query outside any transaction; once more if its connection had gone stale in the pool."""
        try:
            with self._connect(self._readers) as connection:
                return query(connection, *args, **kwargs)
        except ConnectionLost:
            with self._connect(self._readers) as connection:
                return query(connection, *args, **kwargs)

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads that all see one moment, however long they take."""
        with self._connect(self._readers) as connection:
            connection.exec_driver_sql("BEGIN" if self.file else "BEGIN ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """Durable once it exits. Raises Conflict if it broke a unique key."""
        # SQLite's own lock is polled with growing sleeps; the kernel's wakes the next writer at once.
        turn: AbstractContextManager[object] = self._lock or nullcontext()
        with self._connect(self._writer, turn) as connection:
            send(connection, "BEGIN IMMEDIATE" if self.file else _POSTGRES_BEGIN)
            try:
                yield connection
            except exc.OperationalError as error:
                if getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
                    send(connection, "ROLLBACK")
                    connection.exec_driver_sql(_POSTGRES_EVICT)
                raise
            try:
                send(connection, "COMMIT")
            except exc.DBAPIError as error:
                raise Unavailable(f"the database did not confirm the commit: {_cause(error)}") from None
            self._check_file()

    def purge_journal(self) -> None:
        """Take what was deleted out of SQLite's write-ahead log too."""
        if self.file:
            self.read(Connection.exec_driver_sql, "PRAGMA wal_checkpoint(TRUNCATE)").close()

    def close(self) -> None:
        self._readers.dispose()
        self._writer.dispose()
        if self._lock:
            self._lock.close()

    @contextmanager
    def _connect(
        self, engine: Engine, turn: AbstractContextManager[object] | None = None
    ) -> Iterator[Connection]:
        try:
            with turn or nullcontext(), engine.connect() as connection:
                self._check_file()
                yield connection
        except exc.IntegrityError:
            raise Conflict from None
        except exc.TimeoutError:
            raise Overloaded("every database connection is busy") from None
        except exc.DBAPIError as error:
            detail = f"the database failed: {_cause(error)}"
            if error.connection_invalidated:
                raise ConnectionLost(detail) from None
            raise (Unavailable if isinstance(error, exc.OperationalError) else Rejected)(detail) from None

    def _check_file(self) -> None:
        """SQLite would go on committing to a file that has lost its name, and so is lost with us."""
        if self.file:
            with suppress(OSError):
                inode = self.file.stat().st_ino
                self._inode = self._inode or inode
                if inode == self._inode:
                    return
            raise UnsafeToServe(f"{self.file} was removed or replaced while in use; start this node again")

    def _engine(self, url: URL, size: int) -> Engine:
        options: dict[str, Any]
        if self.file:
            options = {"creator": partial(_open_sqlite, self.file)}
        else:
            defaults = {name: value for name, value in _POSTGRES_OPTIONS.items() if name not in url.query}
            options = {"connect_args": {**defaults, "prepare_threshold": None}}
        try:
            engine = create_engine(
                url,
                isolation_level="AUTOCOMMIT",
                poolclass=QueuePool,
                pool_size=size,
                max_overflow=0,
                pool_timeout=LOCK_TIMEOUT,
                pool_use_lifo=True,
                hide_parameters=True,  # a close that fails holds a seed that is still live
                **options,
            )
        except ImportError:
            raise UnsafeToServe(
                "PostgreSQL needs the postgres extra: in the source, pip install '.[postgres]'"
            ) from None
        if not self.file:
            event.listen(engine, "connect", _allow_prepared_statements)
        return engine


def _allow_prepared_statements(connection: Any, _: object) -> None:
    """Only those asked for, and not through a pooler, whose loan of a connection they would outlive."""
    # A pooler makes up the process id that it announces.
    if connection.execute("SELECT pg_backend_pid()").fetchone()[0] == connection.info.backend_pid:
        connection.prepare_threshold = sys.maxsize
    connection.rollback()


def _parse(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        parsed = URL.create("unknown")
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
        return parsed
    raise UnsafeToServe(
        "FAIRDEAL_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE"
    )


def _open_sqlite(file: Path) -> sqlite3.Connection:
    # mode=rw: a database that has gone missing is never made anew by accident.
    connection = sqlite3.connect(f"{file.as_uri()}?mode=rw", LOCK_TIMEOUT, uri=True, check_same_thread=False)
    connection.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA secure_delete=ON"
    )
    return connection


def _cause(error: exc.DBAPIError) -> str:
    # Later lines can quote the row that failed.
    return str(error.orig).partition("\n")[0]
