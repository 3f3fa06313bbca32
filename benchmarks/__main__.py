"""`make bench`. docs/performance.md has the method and the figures. Needs Linux and wrk."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from tests.support.postgres import Cluster
from tests.support.site import Site

from . import dealing, scale

DATABASES, PARTS = ["sqlite", "postgres"], ["dealing", "scale"]


@click.command(context_settings={"show_default": True})
@click.option("--database", "databases", type=click.Choice(DATABASES), multiple=True, default=DATABASES)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--seconds", default=5, help="The length of one run of one case.")
@click.option("--runs", default=5, help="Runs of each case; the median is given.")
@click.option("--entries", default=1_000_000, help="The larger log's size; the smaller has a tenth.")
def main(databases, parts, seconds, runs, entries):
    for database in databases:
        with ExitStack() as stack:
            cluster = stack.enter_context(Cluster()) if database == "postgres" else None

            def new_site(cluster=cluster, stack=stack):
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fairdeal-bench-")))
                return Site(folder, cluster and cluster.new_database())

            if "dealing" in parts:
                print(f"## Dealing, on {database}\n")
                dealing.measure(new_site, seconds, runs)
            if "scale" in parts:
                print(f"## Scale, on {database}\n")
                scale.measure(new_site, seconds, runs, entries)


main()
