"""The verifier: eleven checks, in the protocol's order, stopping at the first that fails.

Each check returns what it showed, or raises Skipped or Violation. A check may rely on those before it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Literal

from typing_extensions import TypedDict

from . import merkle
from .encoding import canonical, quoted
from .errors import Violation
from .hidden import HiddenDeck, check_opening
from .history import Card, History, PlayedRound, Summary
from .note import Checkpoint
from .player import Seeds, Sightings, Slip, Spelling, check_each, check_pinned, check_saved, names_a_face
from .proof import Evidence, Proof
from .receipt import check_receipt
from .rules import ENDED, check_seeds
from .shuffle import seed_hash
from .signing import VerifierKey

CHECKS = (
    "signatures",
    "key",
    "chain",
    "rules",
    "client_seeds",
    "server_seed",
    "cards",
    "log",
    "my_receipt",
    "my_seed",
    "my_cards",
)

Outcome = Literal["verified", "void", "pending", "failed"]
_OUTCOMES: dict[str, Outcome] = {"closed": "verified", "void": "void"}


class Check(TypedDict):
    name: str
    result: Literal["pass", "fail", "skipped"]
    detail: str


class RoundReport(TypedDict):
    step: int
    seats: list[str]
    pool: int
    taken_back: list[int]
    abandoned: bool


class Verdict(TypedDict):
    verdict: Outcome
    personal: bool
    deal: str
    checks: list[Check]
    piles: dict[str, list[Card]]
    deck: list[str] | None
    summary: Summary | None
    rounds: list[RoundReport]
    missing: list[str]
    slip: bool


class Skipped(Exception):
    """There is nothing for this check to look at."""


def verify(proof: Proof, player: Evidence, spelling: Spelling = lambda typed: typed) -> Verdict:
    case = Case(proof, player, spelling)
    verdict: Verdict = {
        "verdict": "failed",
        "personal": False,
        "deal": case.entries[0]["deal"],
        "checks": [],
        "piles": {},
        "deck": None,
        "summary": None,
        "rounds": [],
        "missing": [],
        "slip": False,
    }
    checks = verdict["checks"]
    for name in CHECKS:
        try:
            checks.append(Check(name=name, result="pass", detail=getattr(case, name)()))
        except Skipped as reason:
            checks.append(Check(name=name, result="skipped", detail=str(reason)))
        except Violation as violation:
            checks.append(Check(name=name, result="fail", detail=str(violation)))
            checks += [Check(name=n, result="skipped", detail="not reached") for n in CHECKS[len(checks) :]]
            verdict["slip"] = isinstance(violation, Slip)
            return verdict

    history = case.history
    verdict["verdict"] = _OUTCOMES.get(history.state.status, "pending")
    verdict["missing"] = list(case.missing())
    verdict["personal"] = not verdict["missing"]
    verdict["piles"], verdict["deck"] = history.piles(case.faces), case.deck
    verdict["summary"], verdict["rounds"] = history.summary(), list(map(_report, history.rounds))
    return verdict


class Case:
    """One proof under examination, and what the checks so far have established."""

    history: History

    def __init__(self, proof: Proof, player: Evidence, spelling: Spelling) -> None:
        self.proof, self.player, self.spelling = proof, player, spelling
        self.entries = [receipt["entry"] for receipt in proof["receipts"]]
        self.hashes = [merkle.leaf_hash(canonical(entry)) for entry in self.entries]
        self.seed: str | None = None
        self.faces: dict[int, str] = {}
        self.deck: list[str] | None = None
        self.own_rounds: set[int] = set()

    def signatures(self) -> str:
        for number, receipt in enumerate(self.proof["receipts"]):
            with _about(f"receipt {number}"):
                check_receipt(receipt)
        return "every step is signed"

    def key(self) -> str:
        if not (pinned := self.player.get("keys")):
            raise Skipped("no key was pinned, so anyone could have signed this")
        for number, key in enumerate(receipt["key"] for receipt in self.proof["receipts"]):
            if key not in pinned:
                check_each(check_pinned, pinned)
                raise Violation(f"receipt {number} is signed by {quoted(key)}, which you did not pin")
        return "every step is signed by a key that you pinned"

    def chain(self) -> str:
        for step, entry in enumerate(self.entries):
            if entry["deal"] != self.entries[0]["deal"]:
                raise Violation(f"receipt {step} is of another deal")
            if entry["step"] != step:
                raise Violation(f"step {entry['step']} stands where step {step} should")
            if entry["prev"] != (self.hashes[step - 1].hex() if step else None):
                raise Violation(f"step {step} does not name the hash of what came before it")
        return "the steps form one unbroken chain"

    def rules(self) -> str:
        self.history = History(self.entries)
        return "every step was allowed"

    def client_seeds(self) -> str:
        if self.history.rounds[0].seeds is None:
            raise Skipped("the deck was not shuffled")
        for played in self.history.rounds:
            if played.seeds is not None:
                with _about(f"the round of step {played.step}"):
                    check_seeds(played.seats, played.seeds)
        return "no client seed departs from its hash"

    def server_seed(self) -> str:
        history, commit, disclosed = self.history, self.history.commit, self.proof["server_seed"]
        if disclosed and (commit["reveal"] != "cards" or history.state.status not in ENDED):
            raise Violation("only an ended cards deal can have its seed disclosed")
        if not (seeds := {seed for seed in (history.published_seed, disclosed) if seed}):
            raise Skipped("the server seed is secret")
        for seed in seeds:
            if seed_hash(seed) != commit["server_seed_hash"]:
                raise Violation("the server seed is not the one whose hash was committed to")
            if commit["deck_root"] and HiddenDeck(seed, history.size).root.hex() != commit["deck_root"]:
                raise Violation("the server seed does not rebuild the deck that was committed to")
        self.seed = seeds.pop()
        return "the server seed is the one whose hash was committed to"

    def cards(self) -> str:
        history, opened = self.history, self._opened()
        if history.commit["reveal"] == "cards" and (unopened := history.shown.keys() - opened.keys()):
            raise Violation(f"position {min(unopened)} was shown, and has no opening")
        if not self.seed and not opened:
            raise Skipped("no card can be known yet")
        self.faces, self.deck = history.faces(self.seed) if self.seed else (opened, None)
        for position, face in history.shown.items():
            if face != (dealt := self.faces[position]):
                raise Violation(f"position {position} was shown as {quoted(face)}, and is {quoted(dealt)}")
        return (
            f"{len(self.faces)} of the {history.state.drawn} cards drawn are known, and follow from the seeds"
        )

    def log(self) -> str:
        if (log := self.proof["log"]) is None:
            raise Skipped("the proof has no evidence from the log")
        if (pinned := self.player.get("keys")) and log["key"] not in pinned:
            raise Skipped("the checkpoint is under a key that you did not pin")
        with _about("the checkpoint"):
            checkpoint = Checkpoint.open(log["checkpoint"], VerifierKey.parse(log["key"]))
        if len(log["inclusion"]) != len(self.hashes):
            raise Violation(f"{len(self.hashes)} steps have {len(log['inclusion'])} inclusion proofs")
        for step, (leaf, place) in enumerate(zip(self.hashes, log["inclusion"], strict=True)):
            path = [bytes.fromhex(node) for node in place["path"]]
            with _about(f"step {step} is not in the log"):
                merkle.check_inclusion(leaf, place["index"], checkpoint.size, path, checkpoint.root)
        return f"every step is in the log {quoted(checkpoint.origin)}, of {checkpoint.size} entries"

    def my_receipt(self) -> str:
        if not (saved := self.player.get("receipts")):
            raise Skipped("you gave no receipt")
        check_each(partial(check_saved, self.entries), (receipt["entry"] for receipt in saved))
        return "what you saved is in the proof, byte for byte"

    def my_seed(self) -> str:
        if not (seeds := self.player.get("seeds")):
            raise Skipped("you gave no seed")
        placed = Seeds(self.history, self.player.get("seat"))
        check_each(placed.check, seeds)
        self.own_rounds = placed.rounds
        if all(played.seeds is None for played in self.history.rounds if played.step in placed.rounds):
            return "nothing contradicts your seed, but no shuffle has used it"
        return "each of your seeds has its place in a round"

    def my_cards(self) -> str:
        if not (saw := self.player.get("saw")):
            raise Skipped("you gave no cards")
        if self.history.commit["reveal"] == "seed" and not self.seed:
            raise Skipped("the cards cannot be checked until the deal ends")
        check_each(Sightings(self.history, self.faces, self.own_rounds, self.spelling).check, saw)
        return "the cards that you saw are the cards that were dealt"

    def missing(self) -> Iterator[str]:
        """What keeps a verdict that has not failed from being personal."""
        saved = {receipt["entry"]["step"] for receipt in self.player.get("receipts", [])}
        own = self.own_rounds
        if not self.player.get("keys"):
            yield "The operator's key, pinned from a source that you trust."
        if not saved:
            yield "The receipt that you saved before you gave up your seed."
        elif own - saved:
            yield f"The receipt of step {min(own - saved)}, which opened a round of yours."
        if not own:
            yield "Your client seed."
        elif any(r.drawn and r.step not in own and r.step < max(own) for r in self.history.rounds):
            yield "A seed of yours in every earlier round: those without one chose which cards were left."
        if not any(map(names_a_face, self.player.get("saw", []))):
            yield "The cards that you saw."
        elif self.history.commit["reveal"] == "seed" and not self.seed:
            yield "The server seed, which comes when the deal ends."

    def _opened(self) -> dict[int, str]:
        history, deck_root = self.history, self.history.commit["deck_root"]
        faces: dict[int, str] = {}
        for opening in self.proof["openings"]:
            position = opening["position"]
            with _about(f"the opening of position {position}"):
                if deck_root is None:
                    raise Violation("only a cards deal has openings")
                if position >= history.state.drawn:
                    raise Violation("no card was drawn there")
                if position in faces:
                    raise Violation("it is given twice")
                check_opening(opening, history.slots[position], history.size, bytes.fromhex(deck_root))
            faces[position] = history.face(opening["card"])
        return faces


@contextmanager
def _about(subject: str) -> Iterator[None]:
    try:
        yield
    except Violation as violation:
        raise Violation(f"{subject}: {violation}") from None


def _report(played: PlayedRound) -> RoundReport:
    return {
        "step": played.step,
        "seats": [seat["seat"] for seat in played.seats],
        "pool": played.pool,
        "taken_back": played.taken_back,
        "abandoned": played.abandoned,
    }
