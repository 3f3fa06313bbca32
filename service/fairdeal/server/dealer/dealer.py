"""Running a request: work it out, commit it, and if another got in first, work it out again.

The first try assumes the best: that the request is new, and that the log's key, the account's count of live
deals and a deal just made are as they were. The commit checks all of that. No refusal is given on a guess.
"""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial

from fairdeal.errors import Overloaded, Refusal, WrongState
from fairdeal.protocol.log import Head
from fairdeal.server.node import Node, tries
from fairdeal.server.storage import deals
from fairdeal.server.storage.rows import Change, Conflict, DealRow

from .changes import ChangeBuilder
from .idempotency import Outcome, Retry
from .locks import KeyedLocks
from .replies import reply
from .requests import Write

# A deal's shuffle usually follows its commit at once, so a few small new rows are kept at hand, sealed.
_REMEMBERED_DEALS, _REMEMBERED_BYTES = 1024, 2048


class Dealer:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._turns = KeyedLocks()
        # Batches side by side would only trade the interpreter, and crowd out single requests.
        self._batching = threading.Lock()
        self._just_made: OrderedDict[str, DealRow] = OrderedDict()

    def run(
        self, account: str, writes: Sequence[Write | Refusal], base_url: str, retry: Retry | None = None
    ) -> list[Outcome]:
        """Each write succeeds or fails alone, and all that succeed are durable when this returns."""
        node, is_batch = self._node, len(writes) > 1
        recall = partial(retry.first_outcomes, node, base_url) if retry else lambda: None
        with self._turns.take(_subjects(account, writes)):
            head = node.checked_head() if is_batch else None  # a batch is too much work to risk on a guess
            for _ in tries():
                if head and (first := recall()) is not None:
                    return first
                with self._batching if is_batch else nullcontext():
                    change, outcomes = self._work_out(account, writes, base_url, head)
                refusals = [outcome for outcome in outcomes if isinstance(outcome, Refusal)]
                if head or not refusals:
                    # A 409 is kept too, or a late twin could succeed after its sender was told no.
                    if not change.entries and not any(isinstance(each, WrongState) for each in refusals):
                        return recall() or outcomes  # a twin may have landed meanwhile, and be the cause
                    change.requests = [retry.record(outcomes)] if retry else []
                    if self._commit(change):
                        return outcomes
                head = node.checked_head()
        raise Overloaded("other requests for this deal or table kept getting in first")

    def _work_out(
        self, account: str, writes: Sequence[Write | Refusal], base_url: str, head: Head | None
    ) -> tuple[Change, list[Outcome]]:
        node = self._node
        ids = {write.deal for write in writes if isinstance(write, Write) and write.deal}
        rows = {id: row for id in ids if (row := self._just_made.pop(id, None)) and not head}
        if ids - rows.keys():
            rows = node.database.read(deals.by_id, ids)
        own = {id: row for id, row in rows.items() if row.account == account}
        builder = ChangeBuilder(
            node, node.active_key(head), account, own, head.live.get(account, 0) if head else 0
        )
        outcomes: list[Outcome] = []
        for write in writes:
            try:
                if isinstance(write, Refusal):
                    raise write
                steps = builder.add(write)
                outcomes.append(reply(steps.deal, steps.drawn, steps.receipts, base_url))
            except Refusal as refusal:
                outcomes.append(refusal)
        return builder.change, outcomes

    def _commit(self, change: Change) -> bool:
        try:
            self._node.writer.commit(change)
        except Conflict:
            return False
        if len(change.deals) == 1:
            self._remember(*change.deals.values())
        return True

    def _remember(self, row: DealRow) -> None:
        if row.step == 0 and len(row.state or b"") < _REMEMBERED_BYTES:
            self._just_made[row.id] = row
            if len(self._just_made) > _REMEMBERED_DEALS:
                with suppress(KeyError):  # other threads emptied it
                    self._just_made.popitem(last=False)


def _subjects(account: str, writes: Sequence[Write | Refusal]) -> list[str]:
    return [
        write.deal or f"{account}\n{write.body['table']}"
        for write in writes
        if isinstance(write, Write) and (write.deal or write.body.get("table"))
    ]
