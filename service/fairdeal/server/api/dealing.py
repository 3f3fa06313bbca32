"""The routes that a game's backend calls."""

import json
import re
from collections.abc import Sequence
from typing import Any, cast

from flask import request
from pydantic import TypeAdapter
from typing_extensions import TypedDict

from fairdeal.encoding import quoted
from fairdeal.errors import InvalidRequest, NotFound, Refusal
from fairdeal.protocol.proof import Proof
from fairdeal.server.dealer import requests
from fairdeal.server.dealer.idempotency import Outcome, Retry
from fairdeal.server.dealer.records import Record
from fairdeal.server.dealer.replies import DealReply
from fairdeal.server.dealer.requests import Action, Write
from fairdeal.server.storage.api_keys import ApiKeyRow

from .messages import read_json
from .problems import Problem, problem, status_of
from .routing import ANY_KEY, DEALER, Area
from .services import services

area = Area("dealing")

_STEPS: dict[Action, str] = {
    "shuffle": "Shuffle with the round's client seeds; perhaps draw and close too.",
    "draw": "Draw cards from the top.",
    "move": "Move drawn cards to another pile.",
    "show": "Make cards public.",
    "rounds": "Open another round, with fresh seeds.",
    "close": "End the deal. A `seed` deal's whole deck is then public.",
    "void": "Call the deal off.",
}
_WRITE_PATH = re.compile(rf"/v1/deals(?:/([^/]+)/({'|'.join(_STEPS)}))?")
_BATCH = TypeAdapter(requests.BatchRequest)


class BatchResponse(TypedDict):
    status: int
    body: DealReply | Problem


class BatchReply(TypedDict):
    responses: list[BatchResponse]


@area.serves("POST /v1/deals", DEALER, DealReply, body=requests.SHAPES["create"], status=201)
def create(caller: ApiKeyRow) -> DealReply:
    """Commit to a server seed and to the deal's terms."""
    return _write(caller, "create", None)


def _serve_step(action: Action, summary: str) -> None:
    def step(caller: ApiKeyRow, id: str) -> DealReply:
        return _write(caller, action, id)

    step.__name__, step.__doc__ = action, summary
    area.serves(f"POST /v1/deals/<id>/{action}", DEALER, DealReply, body=requests.SHAPES[action])(step)


for _step in _STEPS.items():
    _serve_step(*_step)


@area.serves("POST /v1/batch", DEALER, BatchReply, body=_BATCH)
def batch(caller: ApiKeyRow) -> BatchReply:
    """Run many writes in order, each succeeding or failing alone."""
    body = read_json()
    writes = [_batch_item(item) for item in requests.read(_BATCH, body)["requests"]]
    return {"responses": [_batch_response(outcome) for outcome in _run(caller, writes, body)]}


@area.serves("GET /v1/deals/<id>", ANY_KEY, DealReply)
def get_deal(caller: ApiKeyRow, id: str) -> DealReply:
    """The deal, with its piles and every receipt. An auditor sees only the faces that are public."""
    shared, as_dealer = services(), caller.role == "dealer"
    record = Record.find(shared.node, id, caller.account if as_dealer else None)
    return record.view(shared.base_url(), as_dealer=as_dealer)


@area.serves("GET /v1/deals/<id>/seats/<label:seat>/proof", DEALER, Proof)
def seat_proof(caller: ApiKeyRow, id: str, seat: str) -> Proof:
    """The proof with one seat's own cards opened too. Pass it to that player alone."""
    return Record.find(services().node, id, caller.account).proof(seat)


def _write(caller: ApiKeyRow, action: Action, deal: str | None) -> DealReply:
    body = read_json()
    (outcome,) = _run(caller, [requests.read_write(action, deal, body)], body)
    if isinstance(outcome, Refusal):
        raise outcome
    return outcome


def _run(caller: ApiKeyRow, writes: Sequence[Write | Refusal], body: Any) -> list[Outcome]:
    shared, retry = services(), None
    if (key := request.environ.get("HTTP_IDEMPOTENCY_KEY")) is not None:
        if not 1 <= len(key) <= 255:
            raise InvalidRequest("invalid_request", "Idempotency-Key must have 1 to 255 ASCII characters")
        retry = Retry.of(caller.account, key, json.dumps([request.path, body], sort_keys=True).encode())
    return shared.dealer.run(caller.account, writes, shared.base_url(), retry)


def _batch_item(item: requests.BatchItem) -> Write | Refusal:
    if not (path := _WRITE_PATH.fullmatch(item["path"])):
        return NotFound("not_found", f"the path {quoted(item['path'])} is not that of a write")
    body = item.get("body")
    try:
        return requests.read_write(cast(Action, path[2] or "create"), path[1], {} if body is None else body)
    except Refusal as refusal:
        return refusal


def _batch_response(outcome: Outcome) -> BatchResponse:
    if isinstance(outcome, Refusal):
        return {"status": status_of(outcome), "body": problem(outcome)}
    return {"status": 201 if outcome["step"] == 0 else 200, "body": outcome}
