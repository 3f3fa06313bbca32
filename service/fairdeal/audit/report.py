"""Totals that reconcile, and a count of each way of walking away from cards.

None of those ways proves cheating: players leave, and most hold'em hands end before the river. So each
account, table and day is compared with all the rest, and flagged where chance would not explain it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NotRequired, cast

from typing_extensions import TypedDict

from .. import clock
from ..protocol.shapes import Label
from ..storage import log, search
from ..storage.database import Database
from .period import read_period
from .queries import from_a_url

MAX_GROUPS = 1000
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
            self.reasons[row.reason] += row.committed

    def told(self) -> Counts:
        counts = {name: self.counts[name] for name in _COUNTS}
        return cast(Counts, counts | {"voids_by_reason": dict(self.reasons.most_common())})


def report(database: Database, query: ReportQuery) -> Report:
    account, period = query.get("account"), read_period(query.get("since"), query.get("until"))
    with database.snapshot() as connection:
        head = log.head(connection)
        rows = search.tally(connection, account, period, clock.DAY)
        commits = search.count_commits(connection, account, period)
    whole = _Tally()
    for row in rows:
        whole.add(row)

    # One side of each sum is from the log, and the other from the table of deals.
    totals = whole.told()
    totals["committed"] = commits
    reconciles = commits == totals["closed"] + totals["void"] + totals["live"]
    if not query:
        reconciles &= (head.closed, head.voided) == (totals["closed"], totals["void"])

    accounts = _groups(rows, whole, lambda row: {"account": row.account})
    tables = _groups(rows, whole, lambda row: {"account": row.account, "table": row.table_name})
    days = _groups(rows, whole, lambda row: {"day": clock.to_text(row.day * clock.DAY)[:10]})
    return {
        "origin": head.origin,
        "log_size": head.tree.size,
        "reconciles": reconciles,
        "totals": totals,
        "by_account": accounts[:MAX_GROUPS],
        "by_table": tables[:MAX_GROUPS],
        "by_day": sorted(days, key=lambda group: group["day"]),
        "groups_left_out": len(accounts[MAX_GROUPS:]) + len(tables[MAX_GROUPS:]),
    }


def _groups(rows: Sequence[Any], whole: _Tally, name: Callable[[Any], dict[str, Any]]) -> list[Group]:
    """Outliers first, then those with the most voids, then the busiest."""
    tallies: dict[tuple[Any, ...], _Tally] = defaultdict(_Tally)
    for row in rows:
        tallies[tuple(name(row).items())].add(row)
    threshold = FALSE_ALARM / (len(_MEASURES) * len(tallies) or 1)
    groups = [
        cast(
            Group,
            {**dict(names), **tally.told(), "outliers": _outliers(tally.counts, whole.counts, threshold)},
        )
        for names, tally in tallies.items()
    ]
    return sorted(groups, key=lambda group: (not group["outliers"], -group["void"], -group["committed"]))


def _outliers(part: Counter[str], whole: Counter[str], threshold: float) -> list[str]:
    deals, other_deals = part["committed"], whole["committed"] - part["committed"]
    return [
        measure
        for measure in _MEASURES
        # Among millions of deals any difference is significant, so it must also be twofold.
        if part[measure] * other_deals > 2 * (whole[measure] - part[measure]) * deals
        and _fisher_tail(part[measure], deals, whole[measure], whole["committed"]) < threshold
    ]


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
