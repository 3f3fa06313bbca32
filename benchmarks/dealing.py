"""What dealing costs, against the baseline."""

import statistics
import time

from tests.support.api import seated

from . import load
from .report import Table

SHOES, ROUNDS = 100, 80


def measure(new_site, seconds, runs):
    with (
        new_site().init().serve(load.WORKERS) as server,
        load.Baseline(new_site(), load.WORKERS, {}) as baseline,
    ):
        cases = {
            "baseline, 32 connections": (baseline, load.INSERT, 32),
            "simple hands, 32 connections": (server, load.SIMPLE, 32),
            "hold'em, 32 connections": (server, load.HOLDEM, 32),
            "hold'em and six seat proofs": (server, load.HOLDEM_WITH_PROOFS, 32),
            "batches of 100, 8 connections": (server, load.BATCHED, 8),
            "baseline, 1 connection": (baseline, load.INSERT, 1),
            "simple hands, 1 connection": (server, load.SIMPLE, 1),
        }
        results = load.interleave(cases, seconds, runs)
        memory = load.worker_megabytes(server), load.worker_megabytes(baseline)
        first, last = _draws_from_shoes(server)

    with Table("case", "requests/s", "hands/s", "p50 ms", "p99 ms", "errors", "hands checked") as table:
        for name, figures in results.items():
            table.row(name, *figures)
    plain, simple, holdem, proofs, batched, plain_alone, simple_alone = results.values()
    with Table("ratio", "measured") as table:
        table.row("simple hands' requests a second, to the baseline's", simple.requests / plain.requests)
        table.row("their p99, to the baseline's", simple.p99 / plain.p99)
        table.row("batched hands a second, to unbatched", batched.hands / simple.hands)
        table.row("p50 on one connection, to the baseline's", simple_alone.p50 / plain_alone.p50)
        table.row("cost of a hold'em request, to a simple hand's", simple.requests / holdem.requests)
        table.row("the same, counting six seat proofs", simple.requests / proofs.requests)
        table.row(f"last draw of an {ROUNDS}-round shoe, to the first", last / first)
        table.row("MB in the largest worker", memory[0])
        table.row("MB in the baseline's", memory[1])


def _draws_from_shoes(server):
    """Median seconds for one card from a fresh eight-deck shoe, and for the 400th, in round 80."""

    def shoe(rounds):
        # Six seats, and a new player at one of them in each round.
        seeds, seats = seated(*(f"seat-{n}" for n in range(6)))
        path, writes = f"/v1/deals/{server.create(copies=8, seats=seats)['id']}", []
        for number in range(1, rounds):
            moves = [{"to": seat, "count": 1} for seat in list(seeds)[:5]]
            writes.append((f"{path}/shuffle", {"seeds": seeds, "draw": {"moves": moves, "show": True}}))
            seeds, seats = seated(*(f"seat-{n}" for n in range(number, number + 6)))
            writes.append((f"{path}/rounds", {"seats": seats}))
        last = {"draw": {"moves": [{"to": "dealer", "count": 4}]}} if rounds > 1 else {}
        responses = server.batch([*writes, (f"{path}/shuffle", {"seeds": seeds, **last})])
        assert {response["status"] for response in responses} == {200}
        return path

    def draw(path):
        started = time.perf_counter()
        server.post(f"{path}/draw", moves=[{"to": "dealer", "count": 1}])
        return time.perf_counter() - started

    pairs = [(shoe(1), shoe(ROUNDS)) for _ in range(SHOES)]
    return map(statistics.median, zip(*[(draw(fresh), draw(worn)) for fresh, worn in pairs], strict=True))
