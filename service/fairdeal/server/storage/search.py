"""The auditor's queries. A page costs the same however long the log is."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, and_, case, func, select, tuple_

from fairdeal.clock import DAY
from fairdeal.protocol.log import EntryRow

from . import log, tables
from .rows import DealRow

_deals, _entries, _players = tables.deals.c, tables.entries.c, tables.players.c

# From the most selective to the least. The first that is asked for chooses the index.
_DEAL_FILTERS = {
    "server_seed_hash": _deals.server_seed_hash,
    "reference": _deals.reference,
    "player": _players.player,
    "table": _deals.table_name,
    "reason": _deals.reason,
    "status": _deals.status,
    "account": _deals.account,
}

_GROUPS: dict[str, ColumnElement[Any]] = {
    "account": _deals.account,
    "table": _deals.table_name,
    "day": _deals.created // DAY,
}

Period = tuple[int | None, int | None]  # from, and up to but not including


def find_deals(
    connection: Connection, equal: dict[str, str], period: Period, before: tuple[int, int] | None, limit: int
) -> list[DealRow]:
    """Newest first, from the one that comes after `before`, which is a deal's (created, idx)."""
    if equal.get("status") == "live":
        live = [
            row
            for status in ("committed", "dealing")
            for row in find_deals(connection, equal | {"status": status}, period, before, limit)
        ]
        return sorted(live, key=lambda row: (row.created, row.idx), reverse=True)[:limit]
    names = [name for name in _DEAL_FILTERS if name in equal]
    if names == ["status", "account"] and equal["status"] == "closed":
        names.reverse()  # most deals are
    query, order = select(tables.deals), (_deals.created, _deals.idx)
    if names[:1] == ["player"]:
        query, order = (
            query.join(tables.players, _players.deal == _deals.idx),
            (_players.created, _players.deal),
        )
    elif "player" in names:
        query = query.join(tables.players, _players.deal == _deals.idx)
    query = _matching(query, [(_DEAL_FILTERS[name], equal[name]) for name in names])
    query = query.where(*_within(order[0], period))
    if before:
        query = query.where(tuple_(*order) < before)
    found = connection.execute(query.order_by(*(column.desc() for column in order)).limit(limit)).all()
    return list(map(DealRow._make, found))


def find_entries(
    connection: Connection, equal: dict[str, str], period: Period, after: int | None, limit: int
) -> list[EntryRow]:
    """In log order, from the one after the index `after`."""
    wanted: list[tuple[ColumnElement[Any], object]] = []
    if "deal" in equal:
        wanted.append((_entries.deal, select(_deals.idx).where(_deals.id == equal["deal"]).scalar_subquery()))
    by_type, by_author = (_entries.type, equal.get("type")), (_entries.author, equal.get("by"))
    # A busy account's entries outnumber those of a rare type; every deal has the common types.
    common = equal.get("type") in ("commit", "shuffle", "draw", "close")
    wanted += [pair for pair in ([by_author, by_type] if common else [by_type, by_author]) if pair[1]]
    query = _matching(select(tables.entries), wanted).where(*_within(_entries.time + 0, period))

    # Times are out of log order by at most the head's lag, so an entry that much outside the period
    # bounds the indexes of all that are inside it.
    (since, until), lag = period, log.head(connection).lag
    by_time = select(_entries.idx).limit(1)
    first, last = -1 if after is None else after, None
    if since is not None:
        earlier = by_time.where(_entries.time < since - lag).order_by(_entries.time.desc())
        first = max(first, -1 if (bound := connection.scalar(earlier)) is None else bound)
    if until is not None:
        last = connection.scalar(by_time.where(_entries.time >= until + lag).order_by(_entries.time))
    idx, order = (_entries.idx + 0, _entries.step) if "deal" in equal else (_entries.idx, _entries.idx)
    query = query.where(idx > first, *([] if last is None else [idx < last]))
    return list(map(EntryRow._make, connection.execute(query.order_by(order).limit(limit)).all()))


def tally(connection: Connection, by: Sequence[str], account: str | None, period: Period) -> Iterator[Any]:
    """Counts of deals, streamed group by group. A group has a row for each void's reason, commonest first."""

    def count(*conditions: ColumnElement[bool]) -> ColumnElement[int]:
        return func.count(case((and_(*conditions), 1)))

    closed, committed = _deals.status == "closed", func.count().label("committed")
    groups = [_GROUPS[name].label(name) for name in by]
    query = select(
        *groups,
        _deals.reason,
        committed,
        count(closed).label("closed"),
        count(_deals.status == "void").label("void"),
        count(_deals.status.in_(["committed", "dealing"])).label("live"),
        func.sum(_deals.abandoned).label("abandoned_rounds"),
        count(_deals.abandoned > 0).label("with_abandoned_round"),
        count(closed, _deals.drawn == 0).label("closed_undrawn"),
        count(closed, _deals.plan_undrawn > 0).label("closed_plan_unfinished"),
    ).where(*_within(_deals.created, period), *([_deals.account == account] if account else []))
    query = query.group_by(*groups, _deals.reason).order_by(*groups, committed.desc())
    with connection.execute(query, execution_options={"yield_per": 1000}) as rows:
        yield from rows


def count_commits(connection: Connection, account: str | None, period: Period) -> int:
    query = select(func.count()).where(_entries.type == "commit", *_within(_entries.time, period))
    return connection.scalar(query.where(_entries.author == account) if account else query) or 0


def _matching(query: Select[Any], wanted: list[tuple[Any, object]]) -> Select[Any]:
    # An expression can use no index, which leaves the planner only the first column's.
    return query.where(
        *((column + "" if rank else column) == value for rank, (column, value) in enumerate(wanted))
    )


def _within(time: ColumnElement[int], period: Period) -> list[ColumnElement[bool]]:
    since, until = period
    return [*([] if since is None else [time >= since]), *([] if until is None else [time < until])]
