"""The sums behind the report. Unlike a search, each of these reads every deal in its period."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Double, Row, Select, case, cast, func, select

from fairdeal.clock import DAY

from . import tables
from .search import FLAGS, LIVE, Condition, Period

_deals, _entries = tables.deals.c, tables.entries.c

_GROUPS: dict[str, ColumnElement[Any]] = {
    "account": _deals.account,
    "table": _deals.table_name,
    "day": _deals.created // DAY,
    "game": _deals.game,
    "unit": _deals.unit,
}

# SQLite cannot sum past 2^63, so amounts are summed in two parts: their billions, and the rest.
BILLION = 10**9


class Scope(NamedTuple):
    """The deals that a report is about."""

    account: str | None
    period: Period

    def conditions(self) -> list[Condition]:
        of_account = [_deals.account == self.account] if self.account else []
        return of_account + self.period.holds(_deals.created)


def deal_counts(connection: Connection, by: Sequence[str], scope: Scope) -> Iterator[Row[Any]]:
    """Counts of deals, group by group. A group has a row for each void's reason, commonest first."""
    committed = func.count().label("committed")
    groups = [_GROUPS[name].label(name) for name in by]
    query = select(
        *groups,
        _deals.reason,
        committed,
        _count(_deals.status == "closed").label("closed"),
        _count(_deals.status == "void").label("void"),
        _count(_deals.status.in_(LIVE)).label("live"),
        func.count(_deals.game).label("refereed"),
        func.sum(_deals.abandoned).label("abandoned_rounds"),
        *(_count(condition).label(flag) for flag, condition in FLAGS.items()),
    )
    query = query.where(*scope.conditions()).group_by(*groups, _deals.reason)
    return _stream(connection, query.order_by(*groups, committed.desc()))


def game_sums(connection: Connection, by: Sequence[str], scope: Scope) -> Iterator[Row[Any]]:
    """Sums over the closed hands of refereed games, with a row for each group.

    A hand's `multiple` is what it returned over what it staked. One with no stake has none.
    """
    multiple = cast(_deals.returned, Double) / cast(func.nullif(_deals.staked, 0), Double)
    groups = [_GROUPS[name].label(name) for name in by]
    query = select(
        *groups,
        func.count().label("hands"),
        _sum(_deals.staked // BILLION).label("staked_billions"),
        _sum(_deals.staked % BILLION).label("staked_rest"),
        _sum(_deals.returned // BILLION).label("returned_billions"),
        _sum(_deals.returned % BILLION).label("returned_rest"),
        _sum(_deals.decisions).label("decisions"),
        _sum(_deals.timeouts).label("timeouts"),
        _count(_deals.decisions > 0).label("with_decision"),
        _count(FLAGS["with_timeout"]).label("with_timeout"),
        func.count(multiple).label("multiples"),
        _sum(multiple).label("multiples_sum"),
        _sum(multiple * multiple).label("multiples_squared"),
        func.coalesce(func.max(multiple), 0).label("greatest_multiple"),
    )
    # Written so, the status cannot draw the planner to its index, which holds nearly every deal.
    query = query.where(_deals.game.is_not(None), _deals.status + "" == "closed", *scope.conditions())
    return _stream(connection, query.group_by(*groups))


def count_commits(connection: Connection, scope: Scope) -> int:
    """How many deals there are by the log's entries, whatever the table of deals says."""
    query = select(func.count()).where(_entries.type == "commit", *scope.period.holds(_entries.time))
    if scope.account:
        query = query.where(_entries.author == scope.account)
    return connection.scalar(query) or 0


def contradicted(connection: Connection, scope: Scope, limit: int) -> Sequence[Any]:
    """The `id`, `status` and `logged` status of each deal whose row disagrees with its last entry."""
    outcome = case({"close": "closed", "void": "void"}, value=_entries.type, else_="live")
    last = select(outcome).where(_entries.deal == _deals.idx).order_by(_entries.step.desc()).limit(1)
    logged = func.coalesce(last.scalar_subquery(), "missing")
    stored = case((_deals.status.in_(LIVE), "live"), else_=_deals.status)
    query = select(_deals.id, _deals.status, logged.label("logged"))
    return connection.execute(query.where(stored != logged, *scope.conditions()).limit(limit)).all()


def _count(condition: Condition) -> ColumnElement[int]:
    return func.count(case((condition, 1)))


def _sum(values: ColumnElement[Any]) -> ColumnElement[Any]:
    return func.coalesce(func.sum(values), 0)


def _stream(connection: Connection, query: Select[Any]) -> Iterator[Row[Any]]:
    with connection.execute(query, execution_options={"yield_per": 1000}) as rows:
        yield from rows
