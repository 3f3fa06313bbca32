"""What a long log costs: dealing, memory, queries, proofs and `audit check`, at two sizes."""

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

from . import load
from .report import Table

SAMPLES = 60


def measure(new_site, seconds, runs, entries):
    small, large, empty = (new_site().init().serve(load.WORKERS, public_rate=10**6) for _ in range(3))
    with small, large, empty:
        _memory(large, entries // 10, seconds)
        _fill(small, entries // 10)
        _fill(large, entries)
        _queries(small, large)
        _checks(small.site, large.site)
        cases = {"empty": (empty, load.SIMPLE, 32), "full": (large, load.SIMPLE, 32)}
        results = load.interleave(cases, seconds, runs)
    with Table("simple hands", "requests/s", "p99 ms", "errors", "ratio") as table:
        for name, figures in results.items():
            ratio = figures.requests / results["empty"].requests
            table.row(f"starting {name}", figures.requests, figures.p99, figures.errors, ratio)


def _memory(server, hands, seconds):
    with Table("simple hands dealt", "MB in the largest worker") as table:
        dealt = 0
        while dealt < hands:
            dealt += load.drive(server, load.SIMPLE, 32, 2 * seconds).counted
            table.row(dealt, load.worker_megabytes(server))
    print(f"Bytes stored for each of those hands: {_bytes_stored(server.site) // dealt}\n")


def _bytes_stored(site):
    if site.settings["database_url"]:
        return site.sql("SELECT pg_database_size(current_database())")[0][0]
    return site.sql("PRAGMA page_count")[0][0] * site.sql("PRAGMA page_size")[0][0]


def _size(site):
    return site.sql("SELECT size FROM head")[0][0]


def _fill(server, entries):
    """Two accounts, 20 tables and 50 players, with one deal in 50 void, so that every page is full."""

    def hundred(start):
        role, numbers = "rival" if start % 1000 == 0 else "dealer", range(start, start + 100)
        table = f"t{start // 100 % 20}"
        terms = [{"table": table, "reference": f"r{n}", "players": {"player": f"p{n % 50}"}} for n in numbers]
        made = server.batch([("/v1/deals", {"plan": TWO_CARDS, **each}) for each in terms], role)
        paths = [f"/v1/deals/{response['body']['id']}" for response in made]
        voids = [(f"{path}/void", {"reason": "misdeal"}) for path in paths[:2]]
        server.batch(voids + [(f"{path}/shuffle", load.SIMPLE[1][1]) for path in paths[2:]], role)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(hundred, range(0, (entries - _size(server.site)) * 100 // 396, 100)))
    if server.site.settings["database_url"]:
        server.site.sql("ANALYZE")  # as autovacuum soon would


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

    with Table("ms, median", *(f"{_size(server.site):,} entries" for server in servers), "ratio") as table:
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
            table.row(_size(site), took, 1e6 * took / _size(site), peak)


def _peak_megabytes(pid):
    with Path(f"/proc/{pid}/status").open() as status:
        return next((int(line.split()[1]) / 1024 for line in status if line.startswith("VmHWM")), 0)
