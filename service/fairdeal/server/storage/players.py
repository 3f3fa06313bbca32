"""Players' ids and backends' references: searchable, erasable, and in no entry."""

from collections.abc import Collection

from sqlalchemy import Connection, Update, delete, select, update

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


def erase_player(connection: Connection, player: str, account: str | None) -> tuple[int, int]:
    """How many seats held the id, and how many of those deals also had it as their reference."""
    seats = _players.player == player
    if account:
        owner = select(_deals.account).where(_deals.idx == _players.deal).correlate(tables.players)
        seats &= owner.scalar_subquery() == account
    own_deals = _deals.idx.in_(select(_players.deal).where(seats).correlate(None))
    references = connection.execute(_forgetting(player).where(own_deals)).rowcount
    return connection.execute(delete(tables.players).where(seats)).rowcount, references


def erase_reference(connection: Connection, reference: str, account: str | None) -> int:
    erasing = _forgetting(reference)
    return connection.execute(erasing.where(_deals.account == account) if account else erasing).rowcount


def _forgetting(reference: str) -> Update:
    return update(tables.deals).where(_deals.reference == reference).values(reference=None)
