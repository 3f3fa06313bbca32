"""Players' ids and backends' references. They are in no entry, so they can be searched for and erased."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from . import tables
from .search import Condition

_players, _deals = tables.players.c, tables.deals.c


class Mention(NamedTuple):
    """A deal in which an id or a reference was found."""

    idx: int
    id: str
    account: str
    reference: str | None


_MENTIONS = select(_deals.idx, _deals.id, _deals.account, _deals.reference)


def of_deals(
    connection: Connection, deals: Collection[int | None]
) -> dict[int | None, list[tuple[str, str]]]:
    """Each deal's (seat, player) pairs."""
    found: dict[int | None, list[tuple[str, str]]] = {}
    query = select(_players.deal, _players.seat, _players.player).where(_players.deal.in_(deals))
    for deal, seat, player in sorted(connection.execute(query).all()):
        found.setdefault(deal, []).append((seat, player))
    return found


def seats_of(connection: Connection, player: str) -> list[Mention]:
    """The deal of each seat that the player has had."""
    query = _MENTIONS.join(tables.players, _players.deal == _deals.idx).where(_players.player == player)
    return list(map(Mention._make, connection.execute(query)))


def with_reference(connection: Connection, reference: str) -> list[Mention]:
    return _mentions(connection, _deals.reference == reference)


def with_reference_containing(connection: Connection, text: str, deals: range) -> list[Mention]:
    """No index helps here, so the caller reads the log a range at a time. SQLite ignores the case."""
    in_range = _deals.idx.between(deals.start, deals.stop - 1)
    return _mentions(connection, in_range & _deals.reference.contains(text, autoescape=True))


def erase_references(connection: Connection, deals: Collection[int]) -> None:
    connection.execute(update(tables.deals).where(_deals.idx.in_(deals)).values(reference=None))


def erase_seats(connection: Connection, player: str, deals: Collection[int]) -> None:
    # As an expression, the player cannot draw the planner to an index that has all of their seats.
    connection.execute(delete(tables.players).where(_players.deal.in_(deals), _players.player + "" == player))


def _mentions(connection: Connection, condition: Condition) -> list[Mention]:
    return list(map(Mention._make, connection.execute(_MENTIONS.where(condition))))
