"""The log as C2SP publishes it: tiles, entry bundles, and the keys that have signed it."""

from typing import Any, Literal

import orjson
from sqlalchemy import Connection
from typing_extensions import TypedDict

from fairdeal.server.storage import log
from fairdeal.tlog.tiles import Tile, join_bundle


class PublishedKey(TypedDict):
    """`receipt` is the event that brought the key in, signed by the key before it if there was one."""

    key: str
    status: Literal["active", "retired"]
    receipt: dict[str, Any]


class PublishedKeys(TypedDict):
    origin: str
    keys: list[PublishedKey]


def tile_bytes(connection: Connection, tile: Tile) -> bytes:
    """Of a tile that exists at the log's size."""
    if tile.level is None:
        return join_bundle(entry.body for entry in log.entries_in(connection, tile.span))
    return b"".join(log.nodes(connection, tile.nodes).values())


def published_keys(connection: Connection) -> PublishedKeys:
    """Newest first."""
    rows = log.keys(connection)
    texts = {row.id: row.key for row in rows}
    keys: list[PublishedKey] = []
    for row in reversed(rows):
        (event,) = log.entries_in(connection, range(row.event, row.event + 1))
        receipt = {
            "entry": orjson.loads(event.body),
            "key": texts[event.key_id],
            "signature": event.signature.hex(),
        }
        keys.append({"key": row.key, "status": "retired" if keys else "active", "receipt": receipt})
    return {"origin": rows[-1].key.partition("+")[0], "keys": keys}
