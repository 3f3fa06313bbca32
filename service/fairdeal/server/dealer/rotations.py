"""The signed chain of the log's keys, which lets a player go on from a key that they pinned long ago."""

import orjson
from sqlalchemy import Connection

from fairdeal.protocol.receipt import EventReceipt
from fairdeal.server.storage import log

Rotations = list[EventReceipt]


def rotations_up_to(connection: Connection, key: str) -> Rotations:
    """The receipts of the events that lead from the log's first key to this one, oldest first."""
    keys = log.keys(connection)
    texts = {row.id: row.key for row in keys}
    receipts: Rotations = []
    for row in keys[1 : list(texts.values()).index(key) + 1]:
        (event,) = log.entries_in(connection, range(row.event, row.event + 1))
        entry = orjson.loads(event.body)
        receipts.append({"entry": entry, "key": texts[event.key_id], "signature": event.signature.hex()})
    return receipts
