"""The player's side of one deal: offer a seed's hash, check the signed terms, then give up the seed."""

import json
import os
import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from fairdeal.encoding import quoted
from fairdeal.errors import Violation
from fairdeal.files import replace_durably
from fairdeal.games.cards import read_face
from fairdeal.games.decks import DECKS
from fairdeal.protocol.proof import FORMAT, Evidence, Proof, Sighting, parsed, read_proof
from fairdeal.protocol.receipt import Receipt, check_receipt
from fairdeal.protocol.seats import Seat
from fairdeal.protocol.shuffle import seed_hash
from fairdeal.protocol.v1.entries import Commit, Reveal, Round
from fairdeal.protocol.v1.plans import PLANS
from fairdeal.verifier import verify
from fairdeal.verifier.checks import CHECKS, Case, Skipped, Verdict
from fairdeal.verifier.evidence import read_player
from fairdeal.verifier.personal import check_pinned

from .errors import Refused
from .writes import Portions, listed, portions

T = TypeVar("T")

_SEED_BYTES = 32


class Player:
    """One seat in one deal. `keys` are the operator's, pinned beforehand. It never uses the network."""

    def __init__(self, keys: Sequence[str], seat: str = "player") -> None:
        self._keys, self._seat = read_player({"keys": listed(keys), "seat": seat}).get("keys", []), seat
        if not self._keys:
            raise ValueError("a player needs keys: the operator's, pinned beforehand")
        try:
            for key in self._keys:
                check_pinned(key)
        except Violation as violation:
            raise ValueError(str(violation)) from None
        self._offered: str | None = None  # the seed that is still secret
        self._spent: dict[int, str] = {}  # the seeds given up, by the step that opened their round
        self._receipts: list[Receipt] = []
        self._saw: list[Sighting] = []
        self._lock = threading.Lock()  # so that two threads cannot both find a seed unspent

    def __getstate__(self) -> NoReturn:
        raise TypeError("a Player cannot be copied or pickled, or its seed could be given twice; use save()")

    def offer(self) -> str:
        """Make a fresh seed, keep it secret, and give its hash. The classic game's lone seat need not."""
        with self._lock:
            self._offered = secrets.token_hex(_SEED_BYTES)
            return seed_hash(self._offered)

    def release(
        self,
        receipts: object,
        *,
        deck: str | Sequence[str] = "standard",
        copies: int = 1,
        reveal: Reveal = "seed",
        table: str | None = None,
        number: int | None = None,
        plan: str | Portions = (),
        take_back: Sequence[str] = (),
    ) -> str:
        """Check the deal so far against these terms, keep its receipts, and give the seed; or raise Refused.

        `receipts` is a list, an API reply or a proof, as JSON or parsed, with every step since the last
        release. Take the terms from the game's rules, never from a receipt. The same round gets the same
        seed again, so a retry is safe, and no other round ever does.
        """
        agreed = {
            "deck": list(_preset("deck", DECKS, deck) if isinstance(deck, str) else deck),
            "copies": copies,
            "reveal": reveal,
            "table": table,
            "number": number,
            "plan": portions(plan),
            "take_back": listed(take_back),
        }
        lay_plan = _preset("plan", PLANS, plan) if isinstance(plan, str) else None
        with self._lock:
            try:
                case = self._examine(receipts)
                opener = case.entries[-1]
                if opener["type"] != "commit" and opener["type"] != "round":
                    raise Violation("no round is waiting for a seed")
                if lay_plan:
                    agreed["plan"] = lay_plan([seat["seat"] for seat in opener["seats"]])
                _check_terms(case.history.commit, opener, agreed)
                if opener["step"] not in self._spent:
                    self._spent[opener["step"]] = self._spend(opener["seats"])
            except Violation as violation:
                raise Refused("seed_withheld", str(violation)) from None
            self._receipts = case.proof["receipts"]
            return self._spent[opener["step"]]

    def saw(
        self, pile: str, faces: Sequence[str | Sequence[str | None] | None], round: int | None = None
    ) -> None:
        """Note the first cards to reach a pile in a round, by default the one last played.

        None is a card face down, and a nested list is cards seen at once, in any order.
        """
        with self._lock:
            if round is None and not self._spent:
                raise ValueError("no round has been played yet; call release first")
            glimpses = faces if isinstance(faces, str) else list(map(listed, faces))
            sighting = {
                "pile": pile,
                "faces": glimpses,
                "round": max(self._spent) if round is None else round,
            }
            self._saw += read_player({"saw": [sighting]})["saw"]

    @property
    def evidence(self) -> Evidence:
        """All that was kept. It never holds a seed that is still secret."""
        with self._lock:
            return deepcopy(self._kept())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the evidence, whole or not at all, as the file that `fairdeal verify --player` reads."""
        with self._lock:
            replace_durably(Path(path), json.dumps(self._kept(), indent=2).encode() + b"\n")

    def verify(self, proof: object) -> Verdict:
        """The verdict on a proof, against this player's evidence."""
        with self._lock:
            return verify(proof, self._kept())

    def _kept(self) -> Evidence:
        seeds = list(self._spent.values())
        return Evidence(
            keys=self._keys, receipts=[*self._receipts], seeds=seeds, seat=self._seat, saw=self._saw
        )

    def _examine(self, source: object) -> Case:
        """Put every step so far through the verifier's own checks. Raises Violation."""
        given = listed(parsed(source))
        is_proof = isinstance(given, dict) and "format" in given
        case = Case(read_proof(given) if is_proof else self._after_kept(given), self._kept(), read_face)
        # A shoe brings the same receipts to every coup, and each signature needs checking only once.
        for number, receipt in enumerate(case.proof["receipts"]):
            if [receipt] != self._receipts[number : number + 1]:
                check_receipt(receipt)
        # Bare receipts carry no openings, so the cards shown so far wait for the final proof.
        omitted = {"signatures"} if is_proof else {"signatures", "cards", "my_cards"}
        for check in CHECKS:
            if check not in omitted:
                with suppress(Skipped):
                    getattr(case, check)()
        return case

    def _after_kept(self, given: object) -> Proof:
        """`given` may repeat the steps already kept; `my_receipt` sees to it that they do not differ."""
        fresh = read_player({"receipts": given}).get("receipts", [])
        receipts = self._receipts[: fresh[0]["entry"]["step"]] + fresh if fresh else []
        return read_proof(
            {"format": FORMAT, "receipts": receipts, "openings": [], "server_seed": None, "log": None}
        )

    def _spend(self, seats: list[Seat]) -> str:
        hashes = {seat["seat"]: seat["seed_hash"] for seat in seats}
        if self._seat not in hashes:
            raise Violation(f"the round has no seat {quoted(self._seat)}")
        if self._offered is None:
            if hashes[self._seat] is None:
                return secrets.token_hex(_SEED_BYTES)
            raise Violation("no unspent seed is on offer; each round needs a new offer()")
        if hashes[self._seat] != seed_hash(self._offered):
            raise Violation(f"the seat {quoted(self._seat)} does not have the hash that you offered")
        seed, self._offered = self._offered, None
        return seed


def _check_terms(commit: Commit, opener: Commit | Round, agreed: Mapping[str, Any]) -> None:
    deck = commit["deck"]
    signed = {"take_back": [], **commit, **opener, "deck": deck["cards"], "copies": deck["copies"]}
    for term, value in agreed.items():
        if signed[term] != value:
            raise Violation(f"the receipt's {term} is {quoted(signed[term])}, not the agreed {quoted(value)}")


def _preset(kind: str, presets: Mapping[str, T], name: str) -> T:
    if name not in presets:
        raise ValueError(f"{kind} must be a list or one of {', '.join(presets)}; not {quoted(name)}")
    return presets[name]
