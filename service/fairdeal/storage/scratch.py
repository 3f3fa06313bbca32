"""What a check must remember as it reads a log, in a temporary database that spills to disk.

So its memory depends neither on the log's length nor on how many deals are live at once.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from ..errors import Unavailable

_SCHEMA = """
    PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF;
    PRAGMA cache_size = -65536;
    CREATE TABLE used (value BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE numbers (account TEXT, name TEXT, last INTEGER, PRIMARY KEY (account, name)) WITHOUT ROWID;
    CREATE TABLE live (id TEXT PRIMARY KEY, idx INTEGER, account TEXT, step INTEGER, leaf BLOB) WITHOUT ROWID;
    CREATE TABLE steps (idx INTEGER PRIMARY KEY, deal INTEGER, body BLOB);
    CREATE INDEX steps_by_deal ON steps (deal);
"""


class Chain(NamedTuple):
    """A deal, as far as it has been read."""

    id: str
    idx: int  # of its commit
    account: str
    step: int
    leaf: bytes  # of its latest entry


class Scratch:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def is_first_use(self, value: bytes) -> bool:
        return self._run("INSERT OR IGNORE INTO used VALUES (?)", (value,)).rowcount == 1

    def next_number(self, account: str, table: str) -> int:
        key = account, table
        (last,) = self._run("SELECT last FROM numbers WHERE account = ? AND name = ?", key).fetchone() or (0,)
        self._run("REPLACE INTO numbers VALUES (?, ?, ?)", (*key, last + 1))
        return int(last + 1)

    def live_chain(self, deal: str) -> Chain | None:
        row = self._run("SELECT * FROM live WHERE id = ?", (deal,)).fetchone()
        return Chain._make(row) if row else None

    def live_chains(self) -> Iterator[Chain]:
        return map(Chain._make, self._run("SELECT * FROM live ORDER BY idx"))

    def extend(self, chain: Chain, idx: int, body: bytes, *, ends: bool) -> None:
        self._run("INSERT INTO steps VALUES (?, ?, ?)", (idx, chain.idx, body))
        if ends:
            self._run("DELETE FROM live WHERE id = ?", (chain.id,))
        else:
            self._run("REPLACE INTO live VALUES (?, ?, ?, ?, ?)", chain)

    def steps(self, chain: Chain) -> Iterator[tuple[int, bytes]]:
        """The index and bytes of each of a deal's entries."""
        return self._run("SELECT idx, body FROM steps WHERE deal = ? ORDER BY idx", (chain.idx,))

    def forget_steps(self, chain: Chain) -> None:
        self._run("DELETE FROM steps WHERE deal = ?", (chain.idx,))


@contextmanager
def open_scratch() -> Iterator[Scratch]:
    try:
        with closing(sqlite3.connect("")) as connection:  # a file with no name, gone when it closes
            connection.executescript(_SCHEMA)
            yield Scratch(connection)
    except sqlite3.Error as error:
        raise Unavailable(f"the check's temporary file failed: {error}; TMPDIR says where it goes") from None
