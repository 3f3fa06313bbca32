"""One transaction's worth of changes, written in a fixed, small number of statements."""

import orjson
from sqlalchemy import Connection, Table, bindparam, update

from fairdeal.protocol.log import EntryRow, Head, KeyRow

from . import tables
from .rows import Change, Conflict, DealRow, RequestRow
from .statements import Bulk, Compiled


def _adding(table: Table, otherwise: str = "") -> Bulk:
    return Bulk(
        f"INSERT INTO {table.name} SELECT * FROM {{rows}} {otherwise}", list(table.columns), plan_once=True
    )


_FIRST_MOVING = DealRow._fields.index("status")
_MOVING = list(tables.deals.columns)[_FIRST_MOVING:]

_ADD_REQUESTS = _adding(tables.requests)
_ADD_DEALS = _adding(tables.deals)
_ADVANCE_DEALS = Bulk(
    f"UPDATE deals SET {', '.join(f'{column.name} = column{n}' for n, column in enumerate(_MOVING, 3))} "
    "FROM {rows} WHERE idx = column1 AND step = column2",
    [tables.deals.c.idx, tables.deals.c.step, *_MOVING],
)
_ADD_ENTRIES = _adding(tables.entries)
_ADD_SPENT = _adding(tables.spent_hashes)
_ADD_PLAYERS = _adding(tables.players, "WHERE true ON CONFLICT DO NOTHING")  # each round may name one again
_ADD_KEYS = _adding(tables.signing_keys)
_SET_HEAD = Compiled(
    update(tables.head).values({c: bindparam(c.name) for c in tables.head.c if c.name != "id"}),
    plan_once=True,
)


class Append:
    def __init__(self, head: Head, max_live: int) -> None:
        self._head, self._max_live = head, max_live
        self._requests: list[RequestRow] = []
        self._new: list[DealRow] = []
        self._advanced: list[tuple[object, ...]] = []
        self._entries: list[EntryRow] = []
        self._players: list[tuple[object, ...]] = []
        self._spent: list[tuple[object, ...]] = []
        self._keys: list[KeyRow] = []

    def add(self, change: Change) -> None:
        """Give the change's entries their places in the log, and its new deals their indexes."""
        head, deals = self._head, change.deals
        if change.key != head.key:
            raise Conflict
        if key := change.next_key:
            self._keys.append(KeyRow(key.id.hex(), key.text, head.tree.size, change.lost_origin))
            head.key = key.text
        for entry in change.entries:
            idx, deal = head.tree.size, None
            if entry.deal:
                row = deals[entry.deal]
                head.count(entry.type, row.account)
                if entry.type == "commit":
                    if head.live.get(row.account, 0) > self._max_live:
                        raise Conflict
                    row = deals[row.id] = DealRow(idx, *row[1:])
                    self._new.append(row)
                deal = row.idx
            hashes = head.append(entry.leaf, entry.time)
            self._entries.append(EntryRow(idx, deal, *entry[1:-2], hashes, entry.body))
        self._advanced += [
            (deals[id].idx, step, *deals[id][_FIRST_MOVING:]) for id, step in change.read_at.items()
        ]
        self._players += [
            (player, deals[id].created, deals[id].idx, seat) for id, seat, player in change.players
        ]
        self._spent += [(deals[id].idx, spent) for id, spent in change.spent_hashes]
        if change.request:
            self._requests.append(change.request)

    def write(self, connection: Connection) -> None:
        # Whatever can conflict comes before the entries, so a close that loses never writes its seed.
        _ADD_REQUESTS.run(connection, self._requests)
        _ADD_DEALS.run(connection, self._new)
        if _ADVANCE_DEALS.run(connection, self._advanced) != len(self._advanced):
            raise Conflict
        _ADD_ENTRIES.run(connection, self._entries)
        _ADD_SPENT.run(connection, self._spent)
        _ADD_PLAYERS.run(connection, self._players)
        _ADD_KEYS.run(connection, self._keys)
        head = self._head
        _SET_HEAD.run(
            connection,
            size=head.tree.size,
            frontier=b"".join(head.tree.roots),
            key=head.key,
            latest=head.latest,
            lag=head.lag,
            live=orjson.dumps(head.live).decode(),
            closed=head.closed,
            voided=head.voided,
        )
