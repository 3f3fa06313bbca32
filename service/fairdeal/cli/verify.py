"""The players' commands. They load nothing of the server, and use the network only for a link."""

import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from fairdeal import verifier as checker
from fairdeal.errors import Unreadable
from fairdeal.protocol.proof import Evidence, Proof, parsed
from fairdeal.verifier.checks import Verdict
from fairdeal.verifier.evidence import read_player
from fairdeal.verifier.tally import Tally
from fairdeal.verifier.typed import read_sighting
from fairdeal.verifier.words import visible
from fairdeal.web.bundle import page

from .verify_sources import expand, is_folder, load_proof, read_file
from .verify_view import View, failing

# Worst first: of many proofs, the worst decides.
_EXIT_CODES = {"failed": 1, "unreadable": 2, "pending": 3, "void": 3, "verified": 0}


class _NoVerdict(click.ClickException):
    exit_code = _EXIT_CODES["unreadable"]


@dataclass(frozen=True)
class _Player:
    evidence: Evidence
    typed_cards: Sequence[str]

    def judge(self, source: str) -> tuple[Proof, Verdict]:
        proof = load_proof(source)
        saw = [read_sighting(typed, proof, self.evidence) for typed in self.typed_cards]
        return proof, checker.verify(proof, {**self.evidence, "saw": [*self.evidence.get("saw", []), *saw]})


@click.command()
@click.argument("sources", metavar="FILE|FOLDER|URL|-...", nargs=-1, required=True)
@click.option("--key", "keys", multiple=True, help="The operator's key, as you pinned it before playing.")
@click.option(
    "--receipt", "receipts", metavar="FILE", multiple=True, help="A receipt that you saved, or a whole reply."
)
@click.option("--seed", "seeds", multiple=True, help="A seed of yours, exactly as you sent it.")
@click.option("--seat", help="Your seat.")
@click.option("--saw", metavar="CARDS", multiple=True, help="Cards that you saw, in the order they came.")
@click.option("--player", metavar="FILE", help="All of that evidence, as one JSON file.")
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as JSON; for many, one a line.")
def verify(
    sources: tuple[str, ...],
    keys: tuple[str, ...],
    receipts: tuple[str, ...],
    seeds: tuple[str, ...],
    seat: str | None,
    saw: tuple[str, ...],
    player: str | None,
    as_json: bool,
) -> None:
    """Check the proofs of deals, on this machine.

    --key, --receipt, --seed and --saw may be repeated. Cards are written like this:

    \b
      --saw "As 10h"              your own pile
      --saw "board=(2h 2d 7c) ?"  three in any order, then one face down
      --saw "board@12=Kd"         in the round opened at step 12

    Exits 0 if verified, 1 if failed, 2 if unreadable, and 3 if pending or void.
    """
    if [*sources, *receipts, player].count("-") > 1:
        raise click.UsageError("standard input can be read only once")
    with _reading(player):
        evidence = read_player(None if player is None else read_file(player))
    for name in receipts:
        with _reading(name):
            saved = read_player({"receipts": [parsed(read_file(name))]})["receipts"]
            if not saved:
                raise Unreadable("it holds no receipt")
        evidence.setdefault("receipts", []).extend(saved)
    evidence.setdefault("keys", []).extend(keys)
    evidence.setdefault("seeds", []).extend(seeds)
    if seat is not None:
        evidence["seat"] = seat

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a label may be in any script
    if len(sources) == 1 and not is_folder(sources[0]):
        sys.exit(_verify_one(sources[0], _Player(evidence, saw), as_json))
    sys.exit(_verify_many(list(expand(sources)), _Player(evidence, saw), as_json))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="fairdeal-verifier.html")
def verifier(file: str) -> None:
    """Write the verifier page: one HTML file, which works with no network.

    FILE is fairdeal-verifier.html unless given, and - is standard output.
    """
    if file == "-":
        click.echo(page().encode(), nl=False)
        return
    try:
        Path(file).write_bytes(page().encode())
    except OSError as error:
        raise click.FileError(file, error.strerror) from None
    click.echo(f"Wrote {click.format_filename(file)}. Open it in a browser, and drop a proof on it.")


def _verify_one(source: str, player: _Player, as_json: bool) -> int:
    with _reading(source):
        proof, verdict = player.judge(source)
    if as_json:
        click.echo(json.dumps(verdict))
    else:
        View(Console()).verdict(proof, verdict)
    return _EXIT_CODES[verdict["verdict"]]


def _verify_many(sources: list[str], player: _Player, as_json: bool) -> int:
    tally, notable = Tally(), []
    for source in _with_progress(sources, shown=not (as_json and sys.stdout.isatty())):
        try:
            proof, verdict = player.judge(source)
        except Unreadable as error:
            tally.add_unreadable()
            notable.append((source, "unreadable", str(error)))
            line: dict[str, object] = {"error": str(error)}
        else:
            tally.add(proof, verdict)
            if verdict["verdict"] != "verified":
                notable.append((source, verdict["verdict"], _reason(verdict)))
            line = {**verdict}
        if as_json:
            click.echo(json.dumps({"source": source, **line}))

    view = View(Console(stderr=as_json))
    for each in notable:
        view.outcome(*each)
    view.tally(tally, pinned=bool(player.evidence.get("keys")))
    worst = "failed" if tally.contradictions else next(o for o in _EXIT_CODES if tally.outcomes[o])
    return _EXIT_CODES[worst]


def _with_progress(sources: list[str], shown: bool) -> Iterator[str]:
    console = Console(stderr=True)
    if not (shown and console.is_terminal):
        yield from sources
        return
    columns = "Verifying", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        yield from progress.track(sources)


def _reason(verdict: Verdict) -> str:
    if verdict["verdict"] != "failed":
        return f"deal {verdict['deal']}"
    check = failing(verdict)
    return f"{check['name']}: {check['detail']}"


@contextmanager
def _reading(source: str | None) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise _NoVerdict(visible(f"{'standard input' if source == '-' else source}: {error}")) from None
