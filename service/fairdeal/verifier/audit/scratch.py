"""What a check must remember as it reads a log, in a temporary database that spills to disk.

So its memory depends neither on the log's length nor on how many deals are live at once.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import starmap
from typing import NamedTuple

from fairdeal.errors import Unavailable
from fairdeal.protocol.chain import Chain

_SCHEMA = """
    PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF;
    PRAGMA cache_size = -65536;
    CREATE TABLE used (value BLOB PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE numbers (account TEXT, name TEXT, last INTEGER, PRIMARY KEY (account, name)) WITHOUT ROWID;
    CREATE TABLE live (id TEXT PRIMARY KEY, idx, account, updated, step, last_hash, size) WITHOUT ROWID;
    CREATE TABLE steps (idx INTEGER PRIMARY KEY, deal INTEGER, body BLOB);
    CREATE INDEX steps_by_deal ON steps (deal);
"""
_LIVE = "SELECT idx, account, updated, id, step, last_hash, size FROM live"


class LiveDeal(NamedTuple):
    """A deal, as far as it has been read."""

    idx: int  # The index of its commit.
    account: str
    updated: int  # The time of its latest entry.
    chain: Chain


class Scratch:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def is_first_use(self, value: bytes) -> bool:
        """Remember a deal's id or a seed's hash, and say whether it is new."""
        return self._run("INSERT OR IGNORE INTO used (value) VALUES (?)", (value,)).rowcount == 1

    def next_number(self, account: str, table: str) -> int:
        key = account, table
        (last,) = self._run("SELECT last FROM numbers WHERE account = ? AND name = ?", key).fetchone() or (0,)
        self._run("REPLACE INTO numbers (account, name, last) VALUES (?, ?, ?)", (*key, last + 1))
        return int(last + 1)

    def live_deal(self, deal: str) -> LiveDeal | None:
        row = self._run(f"{_LIVE} WHERE id = ?", (deal,)).fetchone()
        return _live_deal(*row) if row else None

    def live_deals(self) -> Iterator[LiveDeal]:
        return starmap(_live_deal, self._run(f"{_LIVE} ORDER BY idx"))

    def add_step(self, deal: LiveDeal, idx: int, body: bytes, *, ends: bool) -> None:
        chain = deal.chain
        self._run("INSERT INTO steps (idx, deal, body) VALUES (?, ?, ?)", (idx, deal.idx, body))
        if ends:
            self._run("DELETE FROM live WHERE id = ?", (chain.deal,))
        else:
            self._run(
                "REPLACE INTO live (idx, account, updated, id, step, last_hash, size) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                (deal.idx, deal.account, deal.updated, chain.deal, chain.step, chain.last_hash, chain.size),
            )

    def take_steps(self, deal: LiveDeal) -> list[tuple[int, bytes]]:
        """The index and bytes of each of a deal's entries, which are then forgotten."""
        steps = self._run("SELECT idx, body FROM steps WHERE deal = ? ORDER BY idx", (deal.idx,)).fetchall()
        self._run("DELETE FROM steps WHERE deal = ?", (deal.idx,))
        return steps


def _live_deal(
    idx: int, account: str, updated: int, deal: str, step: int, last_hash: str, size: int
) -> LiveDeal:
    return LiveDeal(idx, account, updated, Chain(deal, step, last_hash, size))


@contextmanager
def open_scratch() -> Iterator[Scratch]:
    try:
        with closing(sqlite3.connect("")) as connection:  # A file with no name, gone when it closes.
            connection.executescript(_SCHEMA)
            yield Scratch(connection)
    except sqlite3.Error as error:
        raise Unavailable(f"the check's temporary file failed: {error}; TMPDIR says where it goes") from None
