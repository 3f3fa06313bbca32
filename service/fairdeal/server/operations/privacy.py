"""The two acts that change who can know what. Each is in the log before it has any effect."""

from sqlalchemy import Connection
from typing_extensions import TypedDict

from fairdeal.errors import WrongState
from fairdeal.protocol.entries import ENDED
from fairdeal.protocol.proof import Proof
from fairdeal.server.dealer.records import Record
from fairdeal.server.node import Node
from fairdeal.server.storage import players


class Erased(TypedDict):
    """How many seats, and how many deals' references, held the id."""

    seats: int
    references: int


def disclose(node: Node, by: str, deal: str, reason: str) -> Proof:
    record = Record.find(node, deal)
    if record.row.status not in ENDED:
        raise WrongState("deal_is_live", "a seed is disclosed only once its deal has ended")
    if record.row.reveal != "cards":
        raise WrongState("seed_is_public", "this deal's seed is already in its public proof")
    proof = record.proof()
    proof["server_seed"] = record.seed
    node.commit(
        lambda active_key: active_key.change(
            active_key.event(by, "seed_disclosed", {"deal": deal, "reason": reason})
        )
    )
    return proof


def erase(
    node: Node, by: str, player: str | None = None, reference: str | None = None, account: str | None = None
) -> Erased:
    """The log says that it happened, not to whom. Without `account`, the id goes from every account."""
    erased = Erased(seats=0, references=0)

    def remove(connection: Connection) -> None:
        seats, references = players.erase_player(connection, player, account) if player else (0, 0)
        references += players.erase_reference(connection, reference, account) if reference else 0
        erased.update({"seats": seats, "references": references})

    subject = {"player": player is not None, "reference": reference is not None, "account": account}
    node.commit(lambda active_key: active_key.change(active_key.event(by, "erased", subject), also=remove))
    node.database.purge_journal()
    return erased
