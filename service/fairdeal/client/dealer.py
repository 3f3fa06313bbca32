"""The backend's side of a deal."""

from typing import Any, Self, Unpack, cast

import httpx

from fairdeal.games.hand import discards, limit_hand
from fairdeal.protocol.proof import Proof

from .connection import Connection, refusal_from
from .errors import Refused
from .replies import Deal, read_deal
from .writes import Options, Writes, path_of

_TIMEOUT = 15  # seconds for one try


class Dealer(Writes[Deal]):
    """A game's line to the service. It keeps no state of any deal, and threads may share it.

    A call that gets no answer is tried again for `patience` seconds, and happens at most once. It raises
    Refused or Unreachable. Pass `http` for your own timeouts, TLS or proxy; it stays yours to close.
    """

    def __init__(
        self, url: str, api_key: str, *, patience: float = 30, http: httpx.Client | None = None
    ) -> None:
        self._http, self._owns_http = http or httpx.Client(timeout=_TIMEOUT), http is None
        self._connection = Connection(url, api_key, patience, self._http)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._owns_http:
            self._http.close()

    def get(self, deal: Deal | str) -> Deal:
        """The deal as it stands, with every receipt, and every card that lies in a pile."""
        return read_deal(self._connection.get(path_of(deal)))

    def proof(self, deal: Deal | str, seat: str | None = None) -> Proof:
        """The public proof. With a seat, it opens that seat's cards too: pass it to that player alone."""
        path = path_of(deal, "proof") if seat is None else path_of(deal, "seats", seat, "proof")
        return cast(Proof, self._connection.get(path))

    def limit_hand(
        self, deal: Deal | str, pile: str, limit: int = 5, *, to: str = "discard", **options: Unpack[Options]
    ) -> list[str]:
        """Move out of a pile the cards that `fairdeal.limit_hand` drops, and give the sorted hand left."""
        if to == pile:
            raise ValueError("to must name another pile, for the cards that go")
        now = self.get(deal)
        held, faces = [card for card in now.cards if card.pile == pile], now.faces(pile)
        if gone := discards(faces, limit):
            self.move(now, [held[index] for index in gone], to, expect_step=now.step, **options)
        return limit_hand(faces, limit)

    def batch(self) -> "Batch":
        return Batch(self._connection)

    def _write(self, path: str, body: dict[str, Any], idempotency_key: str | None) -> Deal:
        return read_deal(self._connection.post(path, body, idempotency_key))


class Batch(Writes[None]):
    """Up to 256 writes for one request. `Dealer.batch` makes one."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._requests: list[dict[str, Any]] = []

    def send(self, *, idempotency_key: str | None = None) -> list[Deal | Refused]:
        """Run the writes in order, each succeeding or failing alone. Once answered, the batch is empty."""
        reply = self._connection.post("/v1/batch", {"requests": self._requests}, idempotency_key)
        self._requests = []
        return [
            read_deal(item["body"]) if item["status"] < 300 else refusal_from(item["status"], item["body"])
            for item in reply["responses"]
        ]

    def _write(self, path: str, body: dict[str, Any], idempotency_key: str | None) -> None:
        if idempotency_key is not None:
            raise TypeError("a batch has one idempotency_key; give it to send")
        self._requests.append({"path": path, "body": body})
