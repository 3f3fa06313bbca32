"""One transaction's worth of changes, written in a fixed, small number of statements."""

from collections.abc import Sequence
from typing import Any

import orjson
from sqlalchemy import Connection, Executable, bindparam, insert, text, update

from . import tables
from .log import Head, KeyRow
from .rows import Change, Conflict, DealRow, EntryRow

_MOVING = DealRow._fields[DealRow._fields.index("status") :]

_ADD_REQUESTS = insert(tables.requests)
_ADD_DEALS = insert(tables.deals)
_ADVANCE_DEALS = update(tables.deals).where(
    tables.deals.c.idx == bindparam("at"), tables.deals.c.step == bindparam("read_at")
)
_ADD_ENTRIES = insert(tables.entries)
_ADD_SPENT = insert(tables.spent_hashes)
_ADD_PLAYERS = text(  # a player may be named again in each round
    "INSERT INTO players VALUES (:player, :created, :deal, :seat) ON CONFLICT DO NOTHING"
)
_SET_HEAD = update(tables.head)


class Append:
    def __init__(self, head: Head, max_live: int) -> None:
        self._head, self._max_live = head, max_live
        self._requests: list[dict[str, Any]] = []
        self._new: list[dict[str, Any]] = []
        self._advanced: list[dict[str, Any]] = []
        self._entries: list[dict[str, Any]] = []
        self._players: list[dict[str, Any]] = []
        self._spent: list[dict[str, Any]] = []
        self._keys: list[dict[str, Any]] = []

    def add(self, change: Change) -> None:
        """Give the change's entries their places in the log, and its new deals their indexes."""
        head, deals = self._head, change.deals
        if change.key != head.key:
            raise Conflict
        if key := change.next_key:
            self._keys.append(KeyRow(key.id.hex(), key.text, head.tree.size, change.lost_origin)._asdict())
            head.key = key.text
        for entry in change.entries:
            idx, deal = head.tree.size, None
            if entry.deal:
                row = deals[entry.deal]
                head.count(entry.type, row.account)
                if entry.type == "commit":
                    if head.live[row.account] > self._max_live:
                        raise Conflict
                    row = deals[row.id] = row._replace(idx=idx)
                    self._new.append(row._asdict())
                deal = row.idx
            hashes = head.append(entry.leaf, entry.time)
            self._entries.append(EntryRow(idx, deal, *entry[1:-2], hashes, entry.body)._asdict())
        for id, step in change.read_at.items():
            moved = {name: getattr(deals[id], name) for name in _MOVING}
            self._advanced.append({"at": deals[id].idx, "read_at": step, **moved})
        self._players += [
            {"player": player, "created": deals[id].created, "deal": deals[id].idx, "seat": seat}
            for id, seat, player in change.players
        ]
        self._spent += [{"deal": deals[id].idx, "hash": spent} for id, spent in change.spent_hashes]
        if change.request:
            self._requests.append(change.request._asdict())

    def write(self, connection: Connection) -> None:
        def each(statement: Executable, rows: Sequence[dict[str, Any]]) -> int:
            return connection.execute(statement, rows).rowcount if rows else 0

        # Whatever can conflict comes before the entries, so a close that loses never writes its seed.
        each(_ADD_REQUESTS, self._requests)
        each(_ADD_DEALS, self._new)
        if each(_ADVANCE_DEALS, self._advanced) != len(self._advanced):
            raise Conflict
        each(_ADD_ENTRIES, self._entries)
        each(_ADD_SPENT, self._spent)
        each(_ADD_PLAYERS, self._players)
        each(insert(tables.signing_keys), self._keys)
        head = self._head
        connection.execute(
            _SET_HEAD,
            {
                "size": head.tree.size,
                "frontier": b"".join(head.tree.roots),
                "key": head.key,
                "latest": head.latest,
                "lag": head.lag,
                "live": orjson.dumps(head.live).decode(),
                "closed": head.closed,
                "voided": head.voided,
            },
        )
