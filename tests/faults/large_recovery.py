"""python -m tests.faults.large_recovery --deals 1000000"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.support.postgres import Cluster
from tests.support.site import Site

MOST_MEGABYTES = 500
BATCH = 250
TTL = 24 * 3600  # seconds, so that no deal expires during the run


@click.command()
@click.option("--deals", type=click.IntRange(1), default=1_000_000, show_default=True)
def main(deals):
    """Run `fairdeal recover` on PostgreSQL with this many live deals, and give its time and peak memory."""
    with Cluster() as cluster, tempfile.TemporaryDirectory(prefix="fairdeal-recovery-") as folder:
        site = Site(Path(folder), cluster.new_database(), max_live_deals=deals).init()
        _fill(site, deals)
        seconds, cpu_seconds, megabytes = _recover(site)
        ended = site.sql("SELECT status, reason, count(*) FROM deals GROUP BY status, reason")
    click.echo(f"{seconds:.0f} seconds, {cpu_seconds:.0f} of them its own CPU time; peak {megabytes:.0f} MB")
    if ended != [("void", "recovered", deals)]:
        sys.exit(f"not every deal was voided: {ended}")
    if megabytes > MOST_MEGABYTES:
        sys.exit(f"it took over {MOST_MEGABYTES} MB")


def _fill(site, deals):
    """One deal in ten is a game."""
    terms = [{"game": "blackjack"}, *[{}] * 9]
    with site.app() as api:
        for start in range(0, deals, BATCH):
            numbers = range(start, min(start + BATCH, deals))
            api.batch([("/v1/deals", {"ttl": TTL, **terms[number % 10]}) for number in numbers])


def _recover(site):
    command = [sys.executable, "-m", "fairdeal", "recover", "--force"]
    started = time.monotonic()
    with subprocess.Popen(command, env=os.environ | site.variables()) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("the recovery failed")
    # Linux counts what this process held when it started the command, so the peak is an upper bound.
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 10**6


if __name__ == "__main__":
    main()
