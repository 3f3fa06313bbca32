"""Players' ids and backends' references: searchable, erasable, and in no entry."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select, update

from . import tables

_players, _deals = tables.players.c, tables.deals.c


def of_deals(
    connection: Connection, deals: Collection[int | None]
) -> dict[int | None, list[tuple[str, str]]]:
    """Each deal's (seat, player) pairs."""
    found: dict[int | None, list[tuple[str, str]]] = {}
    query = select(_players.deal, _players.seat, _players.player).where(_players.deal.in_(deals))
    for deal, seat, player in sorted(connection.execute(query).all()):
        found.setdefault(deal, []).append((seat, player))
    return found


def erase_player(connection: Connection, player: str) -> int:
    return connection.execute(delete(tables.players).where(_players.player == player)).rowcount


def erase_reference(connection: Connection, reference: str) -> int:
    erasing = update(tables.deals).where(_deals.reference == reference).values(reference=None)
    return connection.execute(erasing).rowcount
