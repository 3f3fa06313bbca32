"""Working out a request's writes, in order, into one change. Nothing is stored or locked here."""

from fairdeal import clock
from fairdeal.errors import NotAllowedNow, TooLarge, TooMany
from fairdeal.protocol.entries import check_live
from fairdeal.protocol.seats import hashes_of
from fairdeal.server.node import ActiveKey, Node
from fairdeal.server.storage import deals
from fairdeal.server.storage.rows import DealRow

from .deal import Deal
from .records import no_such_deal
from .requests import MAX_CARDS_A_BATCH, Write
from .steps import Steps


class ChangeBuilder:
    """`rows` are the deals that the writes may touch; `live` is how many the account is known to have."""

    def __init__(
        self, node: Node, active_key: ActiveKey, by: str, rows: dict[str, DealRow], live: int = 0
    ) -> None:
        self._node, self._active_key, self._by, self._rows, self._live = node, active_key, by, rows, live
        self._numbers: dict[str, int] = {}
        self._cards = 0
        self._time = clock.now()
        self.change = active_key.change()

    def add(self, write: Write) -> Steps:
        """Add a write to the change, or raise Refusal and leave the change as it was."""
        if self._cards > MAX_CARDS_A_BATCH:
            raise TooLarge("too_large", f"this batch has drawn over {MAX_CARDS_A_BATCH} cards; send another")
        steps = Steps(self._active_key, self._by, self._time, write.body.get("context"))
        if write.deal is None:
            self._create(steps, write)
        else:
            self._advance(steps, write, self.change.deals.get(write.deal) or self._rows.get(write.deal))
        row = steps.deal.to_row(self._active_key.secret, self._time)
        self._live += (write.deal is None) - (row.state is None)
        self._cards += len(steps.drawn)
        self.change.deals[row.id] = row
        self.change.entries += steps.entries
        self.change.players += [(row.id, seat, who) for seat, who in write.body.get("players", {}).items()]
        return steps

    def _create(self, steps: Steps, write: Write) -> None:
        if self._live >= (limit := self._node.settings.max_live_deals):
            raise TooMany("too_many_live_deals", f"an account may have {limit} live deals; end some first")
        if (table := write.body.get("table")) is None:
            steps.create(write.body, None)
            return
        last = self._numbers.get(table) or self._node.database.read(deals.last_number, self._by, table)
        steps.create(write.body, last + 1)
        self._numbers[table] = last + 1

    def _advance(self, steps: Steps, write: Write, row: DealRow | None) -> None:
        if row is None:
            raise no_such_deal()
        check_live(row.status)
        if (expected := write.body.get("expect_step")) not in (None, row.step):
            raise NotAllowedNow(
                "step_mismatch", f"expect_step is {expected}, and the deal is at step {row.step}"
            )
        if self._time >= row.expires and write.action != "void":
            raise NotAllowedNow("deal_expired", "the deal is past its ttl, and can only be voided")
        steps.deal = Deal.load(row, self._node.keyring)
        if write.action == "rounds":
            self._open_round(steps, write, row)
        else:
            getattr(steps, write.action)(write.body)
        self.change.read_at.setdefault(row.id, row.step)

    def _open_round(self, steps: Steps, write: Write, row: DealRow) -> None:
        state, spent = steps.deal.replay.state, self.change.spent_hashes
        offered = [seat["seed_hash"] for seat in write.body["seats"] if seat.get("seed_hash")]
        # Of all that the deal has spent, only those offered again can matter to the rules.
        state.spent_hashes = self._node.database.read(deals.spent_among, row.idx, offered)
        state.spent_hashes.update(seed_hash for deal, seed_hash in spent if deal == row.id)
        outgoing = hashes_of(state.seats)
        steps.rounds(write.body)
        spent += [(row.id, seed_hash) for seed_hash in outgoing]
