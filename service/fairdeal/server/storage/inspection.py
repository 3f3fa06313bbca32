"""Reading tables that may hold anything, for the check. SQLite lets any column hold any type."""

import sqlite3
from collections.abc import Collection, Iterator
from typing import Literal

from sqlalchemy import Connection, func, select

from fairdeal.protocol.log import EntryRow

from . import tables
from .rows import DealRow

_entries, _deals, _spent = tables.entries.c, tables.deals.c, tables.spent_hashes.c

Counted = Literal["entries", "deals", "spent_hashes"]


def tolerate_bad_text(connection: Connection) -> None:
    """Text that is not UTF-8 then reads as a wrong value in a known row, not as a failed query."""
    driver = connection.connection.driver_connection
    if isinstance(driver, sqlite3.Connection):
        driver.text_factory = lambda data: data.decode(errors="surrogateescape")


def entry_pages(connection: Connection, size: int) -> Iterator[list[EntryRow]]:
    """Every row, whatever the head says of their number."""
    query = first = select(tables.entries).order_by(_entries.idx).limit(size)
    while rows := connection.execute(query).all():
        yield list(map(EntryRow._make, rows))
        query = first.where(_entries.idx > rows[-1].idx)


def deals_at(connection: Connection, indexes: Collection[int]) -> dict[int, DealRow]:
    rows = connection.execute(select(tables.deals).where(_deals.idx.in_(indexes))).all()
    return {row.idx: DealRow._make(row) for row in rows}


def spent_hashes(connection: Connection, deal: int) -> set[str]:
    return set(connection.scalars(select(_spent.hash).where(_spent.deal == deal)).all())


def head_ids(connection: Connection) -> list[int]:
    return list(connection.scalars(select(tables.head.c.id)))


def count(connection: Connection, table: Counted) -> int:
    return connection.scalar(select(func.count()).select_from(tables.metadata.tables[table])) or 0


def stray_deal(connection: Connection) -> str | None:
    """The id in the first row of `deals` that does not stand at a commit."""
    commit = select(_entries.idx).where(_entries.idx == _deals.idx, _entries.type == "commit")
    strays = select(_deals.id).where(~commit.exists()).order_by(_deals.idx)
    found: str | None = connection.scalar(strays.limit(1))
    return found
