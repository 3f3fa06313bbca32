"""How much of its rate dealing keeps while auditors ask for all that they can."""

import subprocess
from typing import NamedTuple

from tests.support.needs import need
from tests.support.site import wait_until

from . import hands
from .load import Wrk, interleave
from .report import Table
from .servers import WORKERS

_DEALING = Wrk(hands.SIMPLE, 32)
_LOOPS = 24
_PATHS = ["/v1/audit/report", "/v1/audit/deals?limit=1000", "/v1/audit/entries?format=jsonl", "/metrics"]


class BesideLoops(NamedTuple):
    """Dealing, while other connections ask for this path over and over."""

    path: str

    def drive(self, server, seconds):
        key = f"Authorization: Bearer {server.site.keys['auditor']}"
        command = [need("wrk"), "-t1", f"-c{_LOOPS}", f"-d{seconds + 1}s", "--timeout=60s", "-H", key]
        with subprocess.Popen([*command, server.url + self.path], stdout=subprocess.DEVNULL):
            figures = _DEALING.drive(server, seconds)
        # What the loops left waiting must not slow the next case. Each new connection may reach any worker.
        for _ in range(4 * WORKERS):
            wait_until(
                lambda: server.send("HEAD", self.path, "auditor", {"Connection": "close"}).is_success, 300
            )
        return figures


def measure(new_site, seconds, runs):
    with new_site().init().serve(WORKERS) as server:
        for table in range(30):
            server.hands(256, table=f"table {table}")
        cases = {"nothing": (_DEALING, server)} | {path: (BesideLoops(path), server) for path in _PATHS}
        results = interleave(cases, seconds, runs)
    with Table(f"beside {_LOOPS} loops of", "writes a second", "share kept", "p99 ms", "errors") as table:
        for name, figures in results.items():
            share = figures.writes / results["nothing"].writes
            table.row(name, figures.writes, share, figures.p99, figures.errors)
