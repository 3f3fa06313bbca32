"""What a long log costs: dealing, queries, proofs and `audit check`, at two sizes."""

import os
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fairdeal import clock
from tests.support.api import TWO_CARDS

from . import hands, load
from .load import log_size
from .report import Table
from .servers import WORKERS

SAMPLES = 60


def measure(new_site, seconds, runs, entries, check):
    small, large, empty = (new_site().init().serve(WORKERS, public_rate=10**6) for _ in range(3))
    with small, large, empty:
        _fill(small, entries // 10)
        _fill(large, entries)
        _queries(small, large)
        _dealing(empty, large, seconds, runs)
    if check:
        _checks(small.site, large.site)


def _dealing(empty, full, seconds, runs):
    client = load.Wrk(hands.SIMPLE, 32)
    results = load.interleave({"empty": (client, empty), "full": (client, full)}, seconds, runs)
    with Table("simple hands", "requests/s", "p99 ms", "errors", "ratio") as table:
        for name, figures in results.items():
            ratio = figures.requests / results["empty"].requests
            table.row(f"starting {name}", figures.requests, figures.p99, figures.errors, ratio)


def _fill(server, entries):
    """Two accounts, 20 tables and 50 players, with one deal in 50 void, so that every page is full."""

    def hundred(start):
        role, numbers = "rival" if start % 1000 == 0 else "dealer", range(start, start + 100)
        table = f"t{start // 100 % 20}"
        terms = [{"table": table, "reference": f"r{n}", "players": {"player": f"p{n % 50}"}} for n in numbers]
        made = server.batch([("/v1/deals", {"plan": TWO_CARDS, **each}) for each in terms], role)
        paths = [f"/v1/deals/{response['body']['id']}" for response in made]
        voids = [(f"{path}/void", {"reason": "misdeal"}) for path in paths[:2]]
        server.batch(voids + [(f"{path}/shuffle", hands.SHUFFLE_AND_CLOSE) for path in paths[2:]], role)

    deals = entries * 100 // (98 * 4 + 2 * 2)  # A hand has four entries, and a void deal two.
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hundred, range(0, deals, 100)))
    if server.site.settings["database_url"]:
        server.site.sql("ANALYZE")  # Autovacuum would soon do this.


def _queries(*servers):
    columns = "id, reference, server_seed_hash, created"
    samples = [
        random.Random(0).sample(server.site.sql(f"SELECT {columns} FROM deals WHERE reference > ''"), SAMPLES)
        for server in servers
    ]
    queries = ["", "account=rival", "table=t7", "player=p7", "reference={reference}", "status=void"]
    queries += ["reason=misdeal", "server_seed_hash={server_seed_hash}", "until={time}", "since={time}"]
    queries += ["account=house&table=t7", "player=p1&until={time}", "account=rival&status=void"]
    paths = [f"/v1/audit/deals?limit=20&{query}" for query in queries]
    queries = ["", "deal={id}", "type=void", "by=rival", "since={time}", "type=close&by=house&since={time}"]
    paths += [f"/v1/audit/entries?limit=20&{query}" for query in queries]

    def seconds(server, path, deal):
        path = path.format(**deal._asdict(), time=clock.to_text(deal.created))
        started = time.perf_counter()
        server.get(path, "auditor")
        return time.perf_counter() - started

    with Table("ms, median", *(f"{log_size(server.site):,} entries" for server in servers), "ratio") as table:
        for path in [*paths, "/v1/deals/{id}/proof"]:
            timings = [
                [seconds(server, path, deal) for server, deal in zip(servers, deals, strict=True)]
                for deals in zip(*samples, strict=True)
            ]
            small, large = (1000 * statistics.median(column) for column in zip(*timings, strict=True))
            table.row(f"`{path.replace('limit=20&', '').rstrip('?')}`", small, large, large / small)


def _checks(*sites):
    with Table("`audit check`, entries", "seconds", "µs an entry", "peak MB") as table:
        for site in sites:
            started, command = time.perf_counter(), [sys.executable, "-m", "fairdeal", "audit", "check"]
            check = subprocess.Popen(command, env=os.environ | site.variables(), stdout=subprocess.DEVNULL)
            peak = 0
            while check.poll() is None:
                peak = max(peak, _peak_megabytes(check.pid))
                time.sleep(0.1)
            if check.returncode:
                raise SystemExit("audit check failed")
            took = time.perf_counter() - started
            table.row(log_size(site), took, 1e6 * took / log_size(site), peak)


def _peak_megabytes(pid):
    with Path(f"/proc/{pid}/status").open() as status:
        return next((int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM")), 0)
