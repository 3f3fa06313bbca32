"""The verifier: eleven checks, in the protocol's order, stopping at the first that fails.

Each check returns what it showed, or raises Skipped or Violation. A check may rely on those before it.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal, cast

from typing_extensions import TypedDict

from fairdeal.encoding import canonical, quoted
from fairdeal.errors import FairdealError, Violation, about
from fairdeal.protocol.chain import Chain
from fairdeal.protocol.entries import ENDED
from fairdeal.protocol.proof import Evidence, Proof
from fairdeal.protocol.receipt import check_receipt
from fairdeal.protocol.shuffle import check_server_seed
from fairdeal.protocol.v1.checks import check_client_seeds, check_commitment, check_shown, opened_faces
from fairdeal.protocol.v1.history import Card, History, PlayedRound, Summary
from fairdeal.tlog import merkle
from fairdeal.tlog.note import Checkpoint
from fairdeal.tlog.signing import VerifierKey

from .personal import Seeds, Sightings, Slip, Spelling, check_each, check_pinned, check_saved, names_a_face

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


class Skipped(FairdealError):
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
            with about(f"receipt {number}"):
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
        Chain.of(self.entries[0]["deal"], self.entries)
        return "the steps form one unbroken chain"

    def rules(self) -> str:
        # The seed is only a claim until `server_seed` has passed, and no face is used before then.
        published = cast(str | None, self.entries[-1].get("server_seed"))
        self.history = History(self.entries, published or self.proof["server_seed"])
        return "every step was allowed"

    def client_seeds(self) -> str:
        if self.history.rounds[0].seeds is None:
            raise Skipped("the deck was not shuffled")
        check_client_seeds(self.history)
        return "no client seed departs from its hash"

    def server_seed(self) -> str:
        history, commit, disclosed = self.history, self.history.commit, self.proof["server_seed"]
        if disclosed and (commit["reveal"] != "cards" or history.state.status not in ENDED):
            raise Violation("only an ended cards deal can have its seed disclosed")
        if history.replay.server_seed is None:
            raise Skipped("the server seed is secret")
        check_commitment(history)
        if disclosed:
            check_server_seed(disclosed, commit["server_seed_hash"])
        self.seed = history.replay.server_seed
        return "the server seed is the one whose hash was committed to"

    def cards(self) -> str:
        history, opened = self.history, opened_faces(self.history, self.proof["openings"])
        if history.commit["reveal"] == "cards" and (unopened := history.shown.keys() - opened.keys()):
            raise Violation(f"position {min(unopened)} was shown, and has no opening")
        if not self.seed and not opened:
            raise Skipped("no card can be known yet")
        self.faces = history.faces if self.seed else opened
        self.deck = history.replay.shuffled_deck() if self.seed else None
        check_shown(history, self.faces)
        return (
            f"{len(self.faces)} of the {history.state.drawn} cards drawn are known, and follow from the seeds"
        )

    def log(self) -> str:
        if (log := self.proof["log"]) is None:
            raise Skipped("the proof has no evidence from the log")
        if (pinned := self.player.get("keys")) and log["key"] not in pinned:
            raise Skipped("the checkpoint is under a key that you did not pin")
        with about("the checkpoint"):
            checkpoint = Checkpoint.open(log["checkpoint"], VerifierKey.parse(log["key"]))
        if len(log["inclusion"]) != len(self.hashes):
            raise Violation(f"{len(self.hashes)} steps have {len(log['inclusion'])} inclusion proofs")
        for step, (leaf, place) in enumerate(zip(self.hashes, log["inclusion"], strict=True)):
            path = [bytes.fromhex(node) for node in place["path"]]
            with about(f"step {step} is not in the log"):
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


def _report(played: PlayedRound) -> RoundReport:
    return {
        "step": played.step,
        "seats": [seat["seat"] for seat in played.seats],
        "pool": played.pool,
        "taken_back": played.taken_back,
        "abandoned": played.abandoned,
    }
