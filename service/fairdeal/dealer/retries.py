"""Idempotency. A record names the steps that a request made, and the reply is made again from the log,
so it holds no card, sealed or not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from .. import clock
from ..errors import Refusal
from ..node import Node
from ..protocol.encoding import sha256
from ..storage import deals
from ..storage.rows import RequestRow
from .records import Record
from .replies import DealReply

KEPT_FOR = 2 * clock.DAY  # a day is promised; the second allows for clocks that disagree

Outcome = DealReply | Refusal


class Retry(NamedTuple):
    key: bytes
    fingerprint: bytes

    @classmethod
    def of(cls, account: str, key: str, request: bytes) -> "Retry":
        scoped = f"{account}\n{key}\n".encode()
        return cls(sha256(scoped)[:16], sha256(scoped + request)[:16])

    def record(self, outcomes: Sequence[Outcome]) -> RequestRow:
        return RequestRow(self.key, self.fingerprint, clock.now(), orjson.dumps(list(map(_brief, outcomes))))

    def first_outcomes(self, node: Node, base_url: str) -> list[Outcome] | None:
        if (stored := node.database.read(deals.request, self.key)) is None:
            return None
        if stored.fingerprint != self.fingerprint:
            raise Refusal(422, "idempotency_key_reused", "this Idempotency-Key was used for another request")
        briefs, requests = orjson.loads(stored.outcomes), defaultdict[str, dict[int, int]](dict)
        for brief in briefs:
            if "deal" in brief:
                requests[brief["deal"]][brief["first"]] = brief["last"]
        replies = {deal: Record.find(node, deal).replies(made, base_url) for deal, made in requests.items()}
        return [
            replies[brief["deal"]][brief["first"]] if "deal" in brief else Refusal(*brief["refusal"])
            for brief in briefs
        ]


def _brief(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Refusal):
        return {"refusal": [outcome.status, outcome.code, str(outcome)]}
    return {"deal": outcome["id"], "first": outcome["receipts"][0]["entry"]["step"], "last": outcome["step"]}
