"""What the audit commands print."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from fairdeal.verifier.words import visible

if TYPE_CHECKING:
    from fairdeal.server.reports.report import Group, Report
    from fairdeal.verifier.audit.log_replay import CheckSummary
    from fairdeal.verifier.monitor import Growth

_ROWS = 10  # of each list; every outlier is shown besides

_COLUMNS = {
    "committed": "deals",
    "closed": "closed",
    "live": "live",
    "void": "void",
    "with_abandoned_round": "abandoned",
    "closed_undrawn": "undrawn",
    "closed_plan_unfinished": "unfinished",
}


def soundness(sound: CheckSummary, *, of_database: bool) -> Iterator[str]:
    head, live = sound.head, sum(sound.head.live.values())
    yield f"Sound: {head.tree.size:,} entries of {visible(head.origin)}"
    yield f"  deals        {head.closed:,} closed, {head.voided:,} void, {live:,} live"
    yield f"  checkpoints  {sound.checkpoints:,}, covering {sound.covered:,} entries"
    yield f"  root         {head.tree.root().hex()}"
    yield f"  key          {visible(head.key)}"
    if sound.unopened:
        yield f"Deals whose seed is secret here, checked in all but their faces: {sound.unopened:,}"
    if of_database and not sound.marked:
        yield "This data folder has no high-water mark of this log, so a cut tail would not show."


def growth(grown: Growth) -> str:
    before, now, new_key = grown
    if before is None:
        change = "a first checkpoint, now remembered"
    else:
        change = "unchanged" if before == now else f"grown from {before.size:,}"
    rotated = f"; its key was rotated to {visible(new_key.text)}" if new_key else ""
    return f"{visible(now.origin)} has {now.size:,} entries: {change}{rotated}"


def summary(report: Report) -> Iterator[str]:
    totals = report["totals"]
    yield f"{visible(report['origin'])}, {report['log_size']:,} entries"
    parts = f"{totals['closed']:,} closed + {totals['void']:,} void + {totals['live']:,} live"
    if report["reconciles"]:
        yield f"Reconciles: {totals['committed']:,} committed = {parts}"
    else:
        yield f"DOES NOT RECONCILE: {totals['committed']:,} committed; {parts}. Run `fairdeal audit check`."
    yield f"  abandoned   {totals['with_abandoned_round']:,} had a round that was replaced unshuffled"
    yield f"  undrawn     {totals['closed_undrawn']:,} closed with no card drawn"
    yield f"  unfinished  {totals['closed_plan_unfinished']:,} closed with their plan unfinished"
    if reasons := list(totals["voids_by_reason"].items()):
        yield from _table(["reason", "void"], [[visible(str(name)), f"{n:,}"] for name, n in reasons[:_ROWS]])
        yield from _left_out(len(reasons[_ROWS:]))
    yield from _groups("account", report["by_account"])
    yield from _groups("table", report["by_table"])
    yield from _groups("day", report["by_day"][::-1])
    if any(group["outliers"] for group in (*report["by_account"], *report["by_table"], *report["by_day"])):
        yield "\n* An outlier: over twice the rate of all the rest, and by more than chance explains."


def _groups(kind: str, groups: Sequence[Group]) -> Iterator[str]:
    if shown := [group for rank, group in enumerate(groups) if rank < _ROWS or group["outliers"]]:
        yield from _table([kind, *_COLUMNS.values()], [_cells(kind, dict(group)) for group in shown])
        yield from _left_out(len(groups) - len(shown))


def _cells(kind: str, group: dict[str, Any]) -> list[str]:
    name = f"{group['account']} / {group['table'] or '(none)'}" if kind == "table" else group[kind]
    return [
        visible(str(name)),
        *(f"{'*' * (count in group['outliers'])}{group[count]:,}" for count in _COLUMNS),
    ]


def _table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    first, *rest = (max(map(cell_len, column)) for column in zip(header, *rows, strict=True))
    yield ""
    for name, *numbers in (header, *rows):
        yield "  ".join([name + " " * (first - cell_len(name)), *map(str.rjust, numbers, rest)])


def _left_out(count: int) -> Iterator[str]:
    if count:
        yield f"and {count:,} more; see --json"
