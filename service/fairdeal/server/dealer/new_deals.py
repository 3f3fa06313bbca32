"""The rows of deals that this worker has just created. A shuffle usually follows at once, and needs one."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from fairdeal.server.storage.rows import DealRow

from .requests import Write

_MAX_ROWS = 1024
_MAX_STATE_BYTES = 2048


class NewDealCache:
    """A row here is sealed, as in the database. It may be stale, which the writer finds out on commit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows: OrderedDict[str, DealRow] = OrderedDict()

    def keep(self, row: DealRow) -> None:
        if row.step == 0 and row.state and len(row.state) < _MAX_STATE_BYTES:
            # What orjson returns sits in a buffer many times its size, and a row may stay here for good.
            trimmed = row._replace(state=bytes(memoryview(row.state)))
            with self._lock:
                self._rows[row.id] = trimmed
                if len(self._rows) > _MAX_ROWS:
                    self._rows.popitem(last=False)

    def take(self, writes: Sequence[Write], account: str) -> dict[str, DealRow]:
        """Remove and return the account's rows that these writes shuffle.

        Any other write most likely follows a shuffle by another worker, which has left the row stale.
        """
        shuffled = [write.deal for write in writes if write.deal and write.action == "shuffle"]
        with self._lock:
            rows = [self._rows.pop(deal, None) for deal in shuffled]
        return {row.id: row for row in rows if row and row.account == account}
