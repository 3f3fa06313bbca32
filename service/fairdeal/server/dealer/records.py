"""A stored deal, read back from its entries: for a GET, a proof, or a reply that is owed again."""

from functools import cached_property
from typing import cast

import orjson

from fairdeal.errors import NotFound, Refusal, UnsafeToServe, Violation
from fairdeal.protocol.chain import Chain
from fairdeal.protocol.entries import ENDED
from fairdeal.protocol.proof import FORMAT, LogEvidence, Proof
from fairdeal.protocol.receipt import Receipt
from fairdeal.protocol.v1.entries import Commit
from fairdeal.protocol.v1.history import History
from fairdeal.protocol.v1.replay import Replay
from fairdeal.server.node import Node
from fairdeal.server.storage import deals, log
from fairdeal.server.storage.rows import DealRow
from fairdeal.tlog import merkle
from fairdeal.verifier.checks import Verdict

from .deal import Deal, unseal
from .replies import DealReply, DrawnCard, drawn_cards, reply


def no_such_deal() -> Refusal:
    return NotFound("deal_not_found", "there is no deal with this id")


class Record:
    def __init__(self, node: Node, row: DealRow) -> None:
        self._node, self.row = node, row
        # The deal may have moved on since its row was read.
        self._stored = node.database.read(log.entries_of, row.idx)[: row.step + 1]
        self._head = node.checked_head()
        keys = {key.id: key.key for key in node.database.read(log.keys)}
        try:
            self.receipts = [
                Receipt(
                    entry=orjson.loads(entry.body), key=keys[entry.key_id], signature=entry.signature.hex()
                )
                for entry in self._stored
            ]
            self._entries = [receipt["entry"] for receipt in self.receipts]
            self._published = cast(str | None, self._entries[row.step].get("server_seed"))
        except (ValueError, LookupError):
            raise _damaged() from None

    @classmethod
    def find(cls, node: Node, deal: str, account: str | None = None) -> "Record":
        """With an account, another's deal is not found."""
        row = node.database.read(deals.by_id, [deal]).get(deal)
        if row is None or account not in (None, row.account):
            node.checked_head()  # a restored database must not deny a deal that it has lost
            raise no_such_deal()
        return cls(node, row)

    @cached_property
    def seed(self) -> str:
        return self._published or cast(str, unseal(self.row, self._node.keyring)["seed"])

    def view(self, base_url: str, *, as_dealer: bool) -> DealReply:
        """The whole deal. Only its own dealer is told a face that is not public."""
        history = self.history
        faces = history.faces if as_dealer or history.published_seed else history.shown
        view = reply(
            Deal(self.row, history.replay, Chain(self.row.id, self.row.step)), [], self.receipts, base_url
        )
        view["piles"] = history.piles(faces)
        return view

    def replies(self, requests: dict[int, int], base_url: str) -> dict[int, DealReply]:
        """The replies to past requests, in one replay. Each is given by its first step, and its last."""
        replay = Replay.begin(cast(Commit, self._entries[0]), self.seed)
        deal, found = Deal(self.row, replay, Chain(self.row.id, 0)), {}
        for first, last in sorted(requests.items()):
            drawn: list[DrawnCard] = []
            for entry in self._entries[deal.chain.step + 1 : last + 1]:
                movements = replay.apply(entry)
                deal.chain.step += 1
                if entry["type"] == "draw" and entry["step"] >= first:
                    drawn += drawn_cards(deal, movements)
            found[first] = reply(deal, drawn, self.receipts[first : last + 1], base_url)
        return found

    def proof(self, seat: str | None = None) -> Proof:
        if seat is not None and seat not in self.history.state.ever_seated:
            raise NotFound("seat_not_found", "this deal has had no seat of that name")
        opened: set[int] = set()
        if self.row.reveal == "cards":
            opened = self.history.shown.keys() | (self.history.ever_in(seat) if seat else set())
        return {
            "format": FORMAT,
            "receipts": self.receipts,
            "openings": [self.history.replay.opening(position) for position in sorted(opened)],
            "server_seed": None,
            "log": self._log_evidence() if self.row.status in ENDED else None,
        }

    def stored_deck_matches(self, verdict: Verdict) -> bool | None:
        if not self._published:
            return None
        replayed = verdict["deck"] and orjson.dumps(verdict["deck"]).decode()
        return verdict["verdict"] != "failed" and self.row.deck == replayed

    @cached_property
    def history(self) -> History:
        try:
            return History(self._entries, self.seed)
        except Violation:
            raise _damaged() from None

    def _log_evidence(self) -> LogEvidence:
        paths = [merkle.inclusion_spans(entry.idx, self._head.tree.size) for entry in self._stored]
        spans = list({span for path in paths for span in path})
        roots = dict(zip(spans, self._node.database.read(log.span_roots, spans), strict=True))
        return {
            "key": self._head.key,
            "checkpoint": self._node.sign_checkpoint(self._head),
            "inclusion": [
                {"index": entry.idx, "path": [roots[span].hex() for span in path]}
                for entry, path in zip(self._stored, paths, strict=True)
            ],
        }


def _damaged() -> UnsafeToServe:
    return UnsafeToServe("this deal's stored entries are damaged; `fairdeal audit check` says where")
