"""Driving a server over loopback with wrk, and checking that its log holds every hand that was counted."""

import json
import secrets
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.support.api import TWO_CARDS, seated
from tests.support.needs import need
from tests.support.site import Server

WORKERS = 2

_SEEDS, _SEATS = seated(*(f"s{number}" for number in range(1, 7)))
_CREATE = ("/v1/deals", {"plan": TWO_CARDS})
_FINISH = ("/v1/deals/ID/shuffle", {"client_seed": "lucky" * 6, "draw": {"count": 2}, "close": True})
_BURN = ("/v1/deals/ID/draw", {"count": 1})

# A step is a path and a body; with no body, it is a GET.
INSERT = [("/rows", _CREATE[1])]
SIMPLE = [_CREATE, _FINISH]
BATCHED = [("/v1/batch", {"path": path, "body": body}) for path, body in SIMPLE]
HOLDEM = [
    ("/v1/deals", {"reveal": "cards", "seats": _SEATS, "plan": "holdem"}),
    ("/v1/deals/ID/shuffle", {"seeds": _SEEDS, "draw": {"count": 12}}),
    *(step for count in (3, 1, 1) for step in (_BURN, (_BURN[0], {"count": count, "show": True}))),
    *(("/v1/deals/ID/show", {"pile": seat}) for seat in ("s1", "s2")),
    ("/v1/deals/ID/close", {}),
]
HOLDEM_WITH_PROOFS = [*HOLDEM, *((f"/v1/deals/ID/seats/{seat}/proof", None) for seat in _SEEDS)]


class Figures(NamedTuple):
    requests: float  # a second
    hands: float  # a second
    p50: float  # milliseconds
    p99: float
    errors: int
    counted: int


class Baseline(Server):
    def start(self):
        url = self.site.settings["database_url"] or f"sqlite:///{self.site.folder / 'baseline.db'}"
        command = [sys.executable, "-m", "benchmarks.baseline", url, str(self.port), str(self.workers)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)


def drive(server, steps, connections, seconds):
    script, finished = server.site.folder / "steps", server.site.folder / f"hands-{secrets.token_hex(8)}"
    lines = (
        f"GET\t{path}\t" if body is None else f"POST\t{path}\t{json.dumps(body)}" for path, body in steps
    )
    script.write_text("\n".join(lines))
    command = [need("wrk"), "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s"]
    command += ["-s", Path(__file__).with_name("play.lua"), server.url]
    command += ["--", server.site.keys.get("dealer", ""), script, finished]
    before = None if steps is INSERT else server.site.sql("SELECT size FROM head")[0][0]
    run = json.loads(
        subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1]
    )
    hands = finished.read_text().split()
    if before is not None:
        _check_logged(server.site, hands, before)
    rates = run["requests"] / run["seconds"], len(hands) / run["seconds"]
    return Figures(*rates, run["p50"], run["p99"], run["errors"], len(hands))


def interleave(cases, seconds, runs):
    """`cases` maps a name to drive's (server, steps, connections). Medians, with errors and hands summed."""
    for case in cases.values():
        drive(*case, 1)
    rounds = [{name: drive(*case, seconds) for name, case in cases.items()} for _ in range(runs)]
    results = {}
    for name in cases:
        *timings, errors, counted = zip(*(each[name] for each in rounds), strict=True)
        results[name] = Figures(*map(statistics.median, timings), sum(errors), sum(counted))
    return results


def worker_megabytes(server):
    """The resident size of its largest worker."""
    sizes = subprocess.check_output(["ps", "-o", "rss=", "--ppid", str(server.process.pid)], text=True)
    return max(map(int, sizes.split())) / 1024


def _check_logged(site, hands, since):
    closes = (
        "SELECT id FROM entries JOIN deals ON deals.idx = deal WHERE type = 'close' AND entries.idx >= :since"
    )
    logged = {id for (id,) in site.sql(closes, since=since)}
    if len(set(hands)) < len(hands) or not logged.issuperset(hands):
        raise SystemExit("a hand that was counted is not in the log, or was counted twice")
