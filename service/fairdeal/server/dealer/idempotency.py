"""Idempotency. A record names the steps that a request made, and the reply is made again from the log,
so it holds no card, sealed or not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import orjson

from fairdeal import clock
from fairdeal.encoding import sha256
from fairdeal.errors import InvalidRequest, NotFound, Refusal, TooLarge, TooMany, WrongState
from fairdeal.server.node import Node
from fairdeal.server.storage import deals
from fairdeal.server.storage.rows import RequestRow

from .records import Record
from .replies import DealReply

KEPT_FOR = 2 * clock.DAY  # a day is promised; the second allows for clocks that disagree

_KINDS = {404: NotFound, 409: WrongState, 413: TooLarge, 422: InvalidRequest, 429: TooMany}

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
            raise InvalidRequest(
                "idempotency_key_reused", "this Idempotency-Key was used for another request"
            )
        briefs, requests = orjson.loads(stored.outcomes), defaultdict[str, dict[int, int]](dict)
        for brief in briefs:
            if "deal" in brief:
                requests[brief["deal"]][brief["first"]] = brief["last"]
        replies = {deal: Record.find(node, deal).replies(made, base_url) for deal, made in requests.items()}
        return [
            replies[brief["deal"]][brief["first"]]
            if "deal" in brief
            else _KINDS[brief["refusal"][0]](*brief["refusal"][1:])
            for brief in briefs
        ]


def _brief(outcome: Outcome) -> dict[str, object]:
    if isinstance(outcome, Refusal):
        return {
            "refusal": [
                next(n for n, kind in _KINDS.items() if isinstance(outcome, kind)),
                outcome.code,
                str(outcome),
            ]
        }
    return {"deal": outcome["id"], "first": outcome["receipts"][0]["entry"]["step"], "last": outcome["step"]}
