"""Totals that reconcile, and a count of each way of walking away from cards.

None of those ways proves cheating: players leave, and most hold'em hands end before the river. So each
account, table and day is compared with all the rest, and flagged where chance would not explain it.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from fairdeal import clock
from fairdeal.protocol.shapes import Label
from fairdeal.server.storage import log, search
from fairdeal.server.storage.database import Database

from .period import read_period
from .queries import from_a_url

MAX_GROUPS = 1000
MAX_REASONS, OTHER_REASONS = 100, "(other reasons)"
FALSE_ALARM = 0.01  # for each of the three lists, over all its groups and measures

_MEASURES = ("void", "with_abandoned_round", "closed_undrawn", "closed_plan_unfinished")
_COUNTS = ("committed", "closed", "live", "abandoned_rounds", *_MEASURES)


@from_a_url
class ReportQuery(TypedDict, total=False):
    account: Label
    since: str
    until: str


class Counts(TypedDict):
    committed: int
    closed: int
    void: int
    live: int
    voids_by_reason: dict[str, int]
    abandoned_rounds: int
    with_abandoned_round: int
    closed_undrawn: int
    closed_plan_unfinished: int


class Group(Counts):
    account: NotRequired[str]
    table: NotRequired[str | None]
    day: NotRequired[str]
    outliers: list[str]


class Report(TypedDict):
    origin: str
    log_size: int
    reconciles: bool
    totals: Counts
    by_account: list[Group]
    by_table: list[Group]
    by_day: list[Group]
    groups_left_out: int


@dataclass(slots=True)
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)

    def add(self, row: Any) -> None:
        self.counts.update({name: int(getattr(row, name)) for name in _COUNTS})
        if row.reason is not None:
            has_room = row.reason in self.reasons or len(self.reasons) < MAX_REASONS
            self.reasons[row.reason if has_room else OTHER_REASONS] += row.committed

    def told(self) -> Counts:
        counts = {name: self.counts[name] for name in _COUNTS}
        return cast(Counts, counts | {"voids_by_reason": dict(self.reasons.most_common())})


_Named = tuple[dict[str, Any], _Tally]


def report(database: Database, query: ReportQuery) -> Report:
    account, period = query.get("account"), read_period(query.get("since"), query.get("until"))
    whole, accounts, days = _Tally(), defaultdict[str, _Tally](_Tally), defaultdict[int, _Tally](_Tally)
    with database.snapshot() as connection:
        head, commits = log.head(connection), search.count_commits(connection, account, period)
        for row in search.tally(connection, ["day", "account"], account, period):
            for tally in (whole, accounts[row.account], days[row.day]):
                tally.add(row)
        # There may be as many tables as deals, so they are never all held at once.
        tables = _tables(search.tally(connection, ["account", "table"], account, period))
        by_table, tables_left_out = _notable(tables, whole, MAX_GROUPS)
    by_account, accounts_left_out = _notable(
        (({"account": a}, t) for a, t in accounts.items()), whole, MAX_GROUPS
    )
    by_day, _ = _notable((({"day": _date(day)}, tally) for day, tally in days.items()), whole, len(days))

    # One side of each sum is from the log, and the other from the table of deals.
    totals = whole.told()
    totals["committed"] = commits
    reconciles = commits == totals["closed"] + totals["void"] + totals["live"]
    if not query:
        reconciles &= (head.closed, head.voided) == (totals["closed"], totals["void"])
    return {
        "origin": head.origin,
        "log_size": head.tree.size,
        "reconciles": reconciles,
        "totals": totals,
        "by_account": by_account,
        "by_table": by_table,
        "by_day": sorted(by_day, key=lambda group: group["day"]),
        "groups_left_out": accounts_left_out + tables_left_out,
    }


def _date(day: int) -> str:
    return clock.to_text(day * clock.DAY)[:10]


def _tables(rows: Iterable[Any]) -> Iterator[_Named]:
    for (account, table), of_table in groupby(rows, lambda row: (row.account, row.table)):
        tally = _Tally()
        for row in of_table:
            tally.add(row)
        yield {"account": account, "table": table}, tally


def _notable(named: Iterable[_Named], whole: _Tally, most: int) -> tuple[list[Group], int]:
    """The least likely groups, then those with most voids, then the busiest; and how many are left out."""
    compared = 0

    def rank(group: _Named) -> tuple[float, int, int]:
        nonlocal compared
        compared, counts = compared + 1, group[1].counts
        return min(_chances(counts, whole.counts).values()), -counts["void"], -counts["committed"]

    kept, groups = heapq.nsmallest(most, named, rank), []
    for names, tally in kept:
        threshold, chances = FALSE_ALARM / (len(_MEASURES) * compared), _chances(tally.counts, whole.counts)
        outliers = [measure for measure in _MEASURES if chances[measure] < threshold]
        groups.append(cast(Group, {**names, **tally.told(), "outliers": outliers}))
    return groups, compared - len(groups)


def _chances(part: Counter[str], whole: Counter[str]) -> dict[str, float]:
    deals, other_deals = part["committed"], whole["committed"] - part["committed"]
    return {
        # Among millions of deals any difference is significant, so it must also be twofold.
        measure: _fisher_tail(part[measure], deals, whole[measure], whole["committed"])
        if part[measure] * other_deals > 2 * (whole[measure] - part[measure]) * deals
        else 1.0
        for measure in _MEASURES
    }


def _fisher_tail(hits: int, deals: int, all_hits: int, all_deals: int) -> float:
    """The chance of `hits` or more among `deals`, were all the hits scattered at random. For a high count."""
    tail = 0.0
    for k in range(hits, min(deals, all_hits) + 1):
        ways = _log_choose(all_hits, k) + _log_choose(all_deals - all_hits, deals - k)
        tail += (term := math.exp(ways - _log_choose(all_deals, deals)))
        if term <= tail * 1e-9:
            break
    return tail


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
