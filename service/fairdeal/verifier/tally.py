"""What many proofs show together, and no one of them does: missing deals, and signed contradictions."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from fairdeal.encoding import canonical, sha256
from fairdeal.protocol.proof import Proof
from fairdeal.protocol.v1.entries import Commit
from fairdeal.tlog.signing import VerifierKey

from .cautions import cautions
from .checks import Verdict


class Table(NamedTuple):
    """A table's deals are numbered within one account of one log."""

    origin: str
    account: str
    name: str


class Tally:
    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.personal = 0
        self.cautions: Counter[str] = Counter()
        self.tables: defaultdict[Table, dict[int, set[str]]] = defaultdict(dict)  # the deals, by number
        self.contradictions: dict[str, None] = {}  # in order, each once
        self._histories: dict[tuple[str, str], bytes] = {}
        self._seed_users: dict[tuple[str, str], str] = {}

    def add_unreadable(self) -> None:
        self.outcomes["unreadable"] += 1

    def add(self, proof: Proof, verdict: Verdict) -> None:
        self.outcomes[verdict["verdict"]] += 1
        self.personal += verdict["personal"]
        commit = proof["receipts"][0]["entry"]
        # What a failed proof claims is worth nothing, so it fills no gap.
        if verdict["verdict"] != "failed" and commit["type"] == "commit":
            self.cautions.update(caution.kind for caution in cautions(verdict, commit["deck"]))
            origin = VerifierKey.parse(proof["receipts"][0]["key"]).name
            self._compare_history(origin, proof)
            self._compare_terms(origin, commit)

    def gaps(self, table: Table) -> list[range]:
        """The numbers that no proof has, between the lowest and the highest that one does."""
        return [range(low + 1, high) for low, high in pairwise(sorted(self.tables[table])) if high > low + 1]

    def repeats(self, table: Table) -> list[int]:
        return sorted(number for number, deals in self.tables[table].items() if len(deals) > 1)

    def _compare_history(self, origin: str, proof: Proof) -> None:
        deal = proof["receipts"][0]["entry"]["deal"]
        history = b"".join(sha256(canonical(receipt["entry"])) for receipt in proof["receipts"])
        shorter, longer = sorted([history, self._histories.get((origin, deal), b"")], key=len)
        self._histories[origin, deal] = longer
        if not longer.startswith(shorter):
            self.contradictions[f"Deal {deal} has two different histories."] = None

    def _compare_terms(self, origin: str, commit: Commit) -> None:
        deal, name, number = commit["deal"], commit["table"], commit["number"]
        if (other := self._seed_users.setdefault((origin, commit["server_seed_hash"]), deal)) != deal:
            self.contradictions[f"Deals {other} and {deal} have the same server seed."] = None
        if name is not None and number is not None:
            self.tables[Table(origin, commit["by"], name)].setdefault(number, set()).add(deal)
