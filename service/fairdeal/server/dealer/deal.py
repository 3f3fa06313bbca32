"""A deal as the dealer holds it: its row, its replay with the secret seed, and the end of its chain."""

from dataclasses import dataclass

import orjson

from fairdeal import clock
from fairdeal.protocol.chain import Chain
from fairdeal.protocol.entries import ENDED
from fairdeal.protocol.v1.entries import Commit
from fairdeal.protocol.v1.replay import Replay
from fairdeal.server.keys import Keyring, Secret
from fairdeal.server.storage.rows import DealRow

from . import stored_state
from .stored_state import Fields


@dataclass(repr=False)
class Deal:
    row: DealRow  # As it was last stored. Only its terms stay current.
    replay: Replay
    chain: Chain

    @classmethod
    def load(cls, row: DealRow, keyring: Keyring) -> "Deal":
        """Load a live deal, at a cost that does not depend on how many steps it has had."""
        secret = unseal(row, keyring)
        public = stored_state.read_public(row.state or b"")
        replay = stored_state.restore(public, secret, row.abandoned)
        return cls(row, replay, Chain(row.id, row.step, public["prev"], public["logged"]))

    def to_row(self, secret: Secret, updated: int) -> DealRow:
        """The row as it must now be stored, with the seed sealed unless it has been published."""
        replay, state = self.replay, self.replay.state
        public = sealed = deck = None
        if state.status not in ENDED:
            public = orjson.dumps(stored_state.public_part(replay, self.chain))
        if replay.published_seed is None:
            sealed = secret.seal(self.row.id, orjson.dumps(stored_state.secret_part(replay)), public or b"")
        elif faces := replay.shuffled_deck():
            deck = orjson.dumps(faces).decode()
        return self.row._replace(
            status=state.status,
            reason=replay.void_reason,
            step=self.chain.step,
            rounds=state.rounds,
            abandoned=replay.abandoned_rounds,
            drawn=state.drawn,
            plan_undrawn=len(state.plan),
            state=public,
            sealed=sealed,
            deck=deck,
            updated=updated,
        )


def new_row(commit: Commit, reference: str | None = None) -> DealRow:
    """The row of a deal that has just been committed to, and has no place in the log yet."""
    return DealRow(
        idx=None,
        id=commit["deal"],
        account=commit["by"],
        table_name=commit["table"],
        number=commit["number"],
        reference=reference,
        reveal=commit["reveal"],
        server_seed_hash=commit["server_seed_hash"],
        created=clock.from_text(commit["time"]),
        expires=clock.from_text(commit["expires"]),
    )


def unseal(row: DealRow, keyring: Keyring) -> Fields:
    """The secret part of a deal's stored state."""
    secret: Fields = orjson.loads(keyring.unseal(row.id, row.sealed or b"", row.state or b""))
    return secret


def reseal(row: DealRow, keyring: Keyring, secret: Secret) -> bytes:
    return secret.seal(row.id, orjson.dumps(unseal(row, keyring)), row.state or b"")
