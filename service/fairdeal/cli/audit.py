"""Commands for auditors. The server's code loads only in those that need it, so never for `monitor`."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from fairdeal import clock
from fairdeal.errors import Unavailable, Violation
from fairdeal.protocol.shapes import check_label
from fairdeal.tlog.signing import VerifierKey
from fairdeal.verifier.audit.export import check_export
from fairdeal.verifier.audit.log_replay import CheckSummary

from . import audit_view


def _verifier_key(_: click.Context, __: click.Parameter, text: str | None) -> VerifierKey | None:
    try:
        return None if text is None else VerifierKey.parse(text.strip())
    except Violation as error:
        raise click.BadParameter(str(error)) from None


def _label(_: click.Context, __: click.Parameter, text: str | None) -> str | None:
    try:
        return None if text is None else check_label(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.group()
def audit() -> None:
    """Check, export, sum up and watch the log."""


@audit.command()
@click.argument("folder", required=False, type=click.Path(path_type=Path))
@click.option("--key", callback=_verifier_key, help="A verifier key of the log, old or new, that you trust.")
@click.option(
    "--checkpoint",
    type=click.File(errors="replace", encoding="utf-8-sig"),
    help="A checkpoint that you saved, which the log must contain.",
)
def check(folder: Path | None, key: VerifierKey | None, checkpoint: TextIO | None) -> None:
    """Rebuild everything from the entries of the database, or of the export in FOLDER.

    It changes nothing, and may run beside a server. Exit 0 if all is sound; else 1, with the first bad
    entry or deal. An export needs --key; for a database, the keys file will do.
    """
    seen = checkpoint.read(2**20) if checkpoint else None
    try:
        if folder is None:
            summary = _check_database(key, seen)
        elif key is None:
            raise click.UsageError("an export needs --key: anyone can sign a log that agrees with itself")
        else:
            with _progress("Checking") as progress:
                summary = check_export(folder, key, seen, progress)
    except Violation as flaw:
        click.echo(f"NOT SOUND: {flaw}")
        sys.exit(1)
    except Unavailable as error:
        raise click.ClickException(str(error)) from None
    click.echo("\n".join(audit_view.soundness(summary, of_database=folder is None)))


@audit.command()
@click.argument("folder", type=click.Path(path_type=Path))
def export(folder: Path) -> None:
    """Write the whole log to FOLDER, which is new or empty, for an auditor to check elsewhere."""
    from fairdeal.server.audit.export import export

    from .node import open_node

    with open_node() as node, _progress("Exporting") as progress:
        checkpoint = export(node, folder, progress)
    click.echo(
        f"Exported {checkpoint.size:,} entries of {checkpoint.origin} to {click.format_filename(folder)}."
    )


@audit.command()
@click.option("--account", callback=_label, help="Only this account's deals.")
@click.option("--since", metavar="TIME", help="A date, or an ISO 8601 time; UTC unless it names a zone.")
@click.option("--until", metavar="TIME", help="Likewise. A date includes all of that day.")
@click.option("--json", "as_json", is_flag=True, help="Print the whole report, as the API gives it.")
def report(account: str | None, since: str | None, until: str | None, as_json: bool) -> None:
    """Sum up the deals, and how they were abandoned. Exit 1 if the totals do not reconcile."""
    from fairdeal.server.operations import setup
    from fairdeal.server.reports.report import ReportQuery, report

    from .node import unchecked_node

    asked = {"account": account, "since": since, "until": until}
    query = cast(ReportQuery, {name: value for name, value in asked.items() if value})
    with unchecked_node() as node:
        setup.check_opens(node)
        found = report(node.database, query)
    click.echo(json.dumps(found, indent=2) if as_json else "\n".join(audit_view.summary(found)))
    sys.exit(0 if found["reconciles"] else 1)


def _default_state() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "fairdeal"


@audit.command()
@click.argument("url")
@click.option(
    "--key", required=True, callback=_verifier_key, help="The log's verifier key, as you pinned it."
)
@click.option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    default=_default_state,
    show_default="~/.local/state/fairdeal",
    help="Where the last checkpoint, and any evidence, is kept.",
)
@click.option("--every", type=click.IntRange(1, 10**6), metavar="SECONDS", help="Keep watching, this often.")
def monitor(url: str, key: VerifierKey, state: Path, every: int | None) -> None:
    """Check that the log served at URL has only grown since the last run.

    Exit 0 if so; 1 on a fork, a rollback or a recovery, keeping both signed checkpoints as evidence;
    2 if the log cannot be reached or read, which with --every is only reported.
    """
    from fairdeal.verifier.monitor import Alarm, Inconclusive, check_growth

    if not url.strip().lower().startswith(("http://", "https://")):
        raise click.BadParameter("must start with https:// or http://", param_hint="URL")
    while True:
        asked = 0
        try:
            growth = check_growth(url, key, state)
            click.echo(f"{clock.to_text(clock.now())} {audit_view.growth(growth)}")
        except Alarm as alarm:
            click.echo(f"{clock.to_text(clock.now())} ALARM: {alarm}")
            sys.exit(1)
        except Inconclusive as error:
            click.echo(f"{clock.to_text(clock.now())} Not checked: {error}", err=True)
            if every is None:
                sys.exit(2)
            asked = error.retry_after
        if every is None:
            return
        time.sleep(max(every, asked))


def _check_database(key: VerifierKey | None, seen: str | None) -> CheckSummary:
    from fairdeal.server.audit.check import check_database
    from fairdeal.server.operations import setup
    from fairdeal.server.storage import schema

    from .node import unchecked_node

    with unchecked_node() as node, _progress("Checking") as progress:
        if schema.version(node.database) != schema.latest_version():
            setup.check_opens(node)
        return check_database(node, key, seen, progress)


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
