"""python -m tests.faults --faults 200"""

import secrets
import shutil
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.faults.harness import Rig

DATABASES = ("sqlite", "postgres", "patroni")


@click.command()
@click.option("--faults", type=click.IntRange(1), default=200, show_default=True, help="In all.")
@click.option("--database", "databases", type=click.Choice(DATABASES), multiple=True, default=DATABASES[:2])
@click.option("--seed", type=int, help="Fixes the order of the faults; their timing is the machine's.")
def main(faults, databases, seed):
    """Deal through real nodes while they are broken, and check that nothing was lost or forked."""
    seed = secrets.randbelow(10**6) if seed is None else seed
    share = -(-faults // len(databases))
    findings = sum(_run(database, share, seed) for database in databases)
    sys.exit(1 if findings else 0)


def _run(database, faults, seed):
    folder, started = Path(tempfile.mkdtemp(prefix="fairdeal-faults-")), time.monotonic()
    click.echo(f"{database}: {faults} faults, seed {seed}, in {folder}")
    with Rig(database, folder, seed) as rig:
        result = rig.run(faults, tell=lambda _: click.echo(".", nl=False))
    totals = {"findings": len(result.findings), "seconds": round(time.monotonic() - started)}
    click.echo()
    for name, figure in [*sorted(result.bit.items()), *result.figures.items(), *totals.items()]:
        click.echo(f"  {name:38}{figure:>8,}")
    for finding in result.findings[:20]:
        click.echo(finding)
    if not result.findings:
        shutil.rmtree(folder)
    return len(result.findings)


main()
