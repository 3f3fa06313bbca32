"""The tables of docs/performance.md on dealing. `results` has each database's `dealing.Results`."""

from .dealing import CASES, COSIGNED, HEAD_LOCK_CASES, ROUNDS
from .report import Table
from .servers import RELEASE

# What is compared, then the case and figure above the line, and the case and figure below it.
RATIOS = [
    ("writes in keyed batches of 16, to the baseline's requests", "batches.writes", "baseline.requests"),
    ("hands through the Node client with gathering, to those without", "gathering.hands", "node.hands"),
    ("requests of one write each, to the baseline's", "simple.requests", "baseline.requests"),
    ("their p99, to the baseline's", "simple.p99", "baseline.p99"),
    ("their p50 on one connection, to the baseline's", "lone.p50", "lone-baseline.p50"),
    ("cost of a refereed blackjack request, to a simple hand's", "simple.requests", "blackjack.requests"),
    (f"hold'em hands with six seat proofs, to release {RELEASE}'s", "holdem.hands", "release.hands"),
    ("the same, sending that release's requests", "burns.hands", "release.hands"),
    ("requests with a live witness, to those without", "witness.requests", "simple.requests"),
]


def print_comparisons(results):
    _ratios(results)
    _head_lock(results)
    _by_server("MB in the largest worker, after", {name: each.megabytes for name, each in results.items()})
    _by_server("bytes stored for a hand", {name: each.bytes_a_hand for name, each in results.items()})


def print_cases(database, measured):
    columns = "requests/s", "writes/s", "hands/s", "p50 ms", "p99 ms", "errors", "hands checked"
    with Table(f"on {database}", *columns) as table:
        for name, figures in measured.figures.items():
            table.row(CASES[name].title, *figures)


def _ratios(results):
    with Table("ratio", *results) as table:
        for title, above, below in RATIOS:
            pairs = [(_figure(each, above), _figure(each, below)) for each in results.values()]
            if all(top and bottom for top, bottom in pairs):
                table.row(title, *(top / bottom for top, bottom in pairs))
        shoes = [each.worn_shoe_to_fresh for each in results.values()]
        if all(shoes):
            table.row(f"time for the last draw of an {ROUNDS}-round shoe, to the first", *shoes)
        waits = [each.seconds_to_cosign for each in results.values()]
        if all(waits):
            table.row(f"seconds until an ended hand's proof is cosigned, the longest of {COSIGNED}", *waits)


def _figure(measured, name):
    """None if that case was not run."""
    case, figure = name.split(".")
    return measured.figures[case]._asdict()[figure] if case in measured.figures else None


def _head_lock(results):
    with Table("the log's head", "locked", "at writes/s", "ceiling, writes/s") as table:
        for database, measured in results.items():
            for name, (share, writes) in measured.head_lock.items():
                table.row(
                    f"{database}, {HEAD_LOCK_CASES[name]}", f"{share:.0%}", writes, share and writes / share
                )


def _by_server(title, by_database):
    with Table(title, *by_database) as table:
        for server in next(iter(by_database.values())):
            table.row(server, *(figures[server] for figures in by_database.values()))
