"""The signed chain of the log's keys, which lets a player go on from a key that they pinned long ago."""

from collections.abc import Sequence

import orjson
from sqlalchemy import Connection

from fairdeal.protocol.log import KeyRow
from fairdeal.protocol.receipt import EventReceipt
from fairdeal.server.storage import log

Rotations = list[EventReceipt]


def key_events(connection: Connection, keys: Sequence[KeyRow]) -> dict[str, EventReceipt]:
    """For each of the log's keys, oldest first, the receipt of the event that brought it in."""
    texts = {row.id: row.key for row in keys}
    receipts: dict[str, EventReceipt] = {}
    for row in keys:
        (event,) = log.entries_in(connection, range(row.event, row.event + 1))
        signer, signature = texts[event.key_id], event.signature.hex()
        receipts[row.key] = {"entry": orjson.loads(event.body), "key": signer, "signature": signature}
    return receipts


def rotations_up_to(connection: Connection, key: str) -> Rotations:
    """The receipts of the events that lead from the log's first key to this one, oldest first."""
    events = key_events(connection, log.keys(connection))
    return list(events.values())[1 : list(events).index(key) + 1]
