"""Going on after a restore.

A live deal in a restored database may have ended in the part that was lost, so its seed may be public:
each is voided. Checkpoints of the lost part may be in anyone's hands, so the log takes a new origin, and
never signs under the old one again. All of it is one transaction.
"""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection

from fairdeal.errors import UnsafeToServe, WrongState
from fairdeal.server.dealer.changes import ChangeBuilder
from fairdeal.server.dealer.requests import RECOVERED, Write
from fairdeal.server.node import OPERATOR, SYSTEM, ActiveKey, Node
from fairdeal.server.storage import deals, log, schema
from fairdeal.server.storage.rows import Conflict
from fairdeal.tlog.signing import VerifierKey

from . import setup


class Recovery(NamedTuple):
    verifier_key: str
    kept: int
    marked: int | None
    voided: int


def recover(node: Node, *, force: bool) -> Recovery:
    with setup.exclusively(node):
        if not node.keyring.secrets:
            raise UnsafeToServe(f"the keys file {node.keyring.path} is missing; restore it first")
        if setup.has_log(node) or setup.lost_origin(node):
            schema.migrate(node.database)
        try:
            setup.check(node)
        except log.DatabaseBehind:
            return _start_again(node)
        if not force:
            detail = "nothing shows that this database was restored; if it was, run again with --force"
            raise WrongState("nothing_to_recover", detail)
        return _start_again(node)


def _start_again(node: Node) -> Recovery:
    head, mark = node.database.read(log.head), node.mark.read()
    lost = setup.lost_origin(node) or head.origin
    # Random, not counted: a count could be rolled back with everything else.
    origin = setup.first_origin(head.origin or lost) + setup.RECOVERY_SUFFIX + secrets.token_hex(6)
    new = ActiveKey.of(node.keyring.secrets[-1], origin)
    old = ActiveKey.of(node.keyring.secret_of(VerifierKey.parse(head.key)), head.origin) if head.key else new

    live = node.database.read(deals.live)
    marked = mark.size if mark else None
    subject = {"key": new.signer.key.text, "lost_origin": lost, "kept": head.tree.size, "marked": marked}
    builder = ChangeBuilder(node, new, SYSTEM, {row.id: row for row in live})
    for row in live:
        builder.add(Write("void", row.id, {"reason": RECOVERED}))

    def leave_the_lost_part(connection: Connection) -> None:
        if log.head(connection).tree.size != head.tree.size:
            raise Conflict
        log.drop_checkpoints_past(connection, head.tree.size)

    change = builder.change
    change.also = leave_the_lost_part
    change.entries.insert(0, old.event(OPERATOR, "recovered", subject))
    change.key, change.next_key, change.lost_origin = head.key, new.signer.key, lost
    try:
        node.writer.commit(change)
    except Conflict:
        raise UnsafeToServe(
            "the database changed meanwhile; stop every node, and run `fairdeal recover` again"
        ) from None
    return Recovery(new.signer.key.text, head.tree.size, marked, len(live))
