"""Many writes in one request, put together by the caller."""

from typing import Any

from .calls import Answer, Call, header_value
from .connection import AsyncConnection, Connection
from .errors import Refused
from .replies import Deal, read_deal
from .writes import Writes


class _Items(Writes[None]):
    def __init__(self) -> None:
        self._items: list[dict[str, Any]] = []

    def _write(self, path: str, body: dict[str, Any], idempotency_key: str | None) -> None:
        item = {"path": path, "body": body}
        if idempotency_key is not None:
            item["idempotency_key"] = header_value("idempotency_key", idempotency_key)
        self._items.append(item)

    def _call(self, idempotency_key: str | None) -> Call:
        return Call.write("/v1/batch", {"requests": self._items}, idempotency_key)

    def _results(self, reply: dict[str, Any]) -> list[Deal | Refused]:
        """A result for each item that was answered. Those items leave the batch."""
        answers = [Answer(item["status"], item["body"]) for item in reply["responses"]]
        del self._items[: len(answers)]
        return [read_deal(answer.body) if answer.succeeded else answer.refusal() for answer in answers]


class Batch(_Items):
    """Up to 256 writes for one request. `Dealer.batch` makes one."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def send(self, *, idempotency_key: str | None = None) -> list[Deal | Refused]:
        """Run the writes in order, each succeeding or failing alone. Once answered, the batch is empty."""
        return self._results(self._connection.call(self._call(idempotency_key)))


class AsyncBatch(_Items):
    """A `Batch` whose `send` is awaited. `AsyncDealer.batch` makes one."""

    def __init__(self, connection: AsyncConnection) -> None:
        super().__init__()
        self._connection = connection

    async def send(self, *, idempotency_key: str | None = None) -> list[Deal | Refused]:
        return self._results(await self._connection.call(self._call(idempotency_key)))
