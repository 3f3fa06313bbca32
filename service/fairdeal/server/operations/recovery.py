"""Going on after a restore, or after a failover that may have lost writes.

A live deal in such a database may have ended in the part that was lost, so its seed may be public: each
is voided. Checkpoints of the lost part may be in anyone's hands, so the log takes a new origin, and never
signs under the old one again. All of it is one transaction, so a crash leaves it either undone or done.
"""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, select

from fairdeal.errors import UnsafeToServe, WrongState
from fairdeal.protocol.log import Head
from fairdeal.server.dealer.changes import ChangeBuilder
from fairdeal.server.dealer.requests import RECOVERED, Write
from fairdeal.server.node import OPERATOR, SYSTEM, ActiveKey, Node
from fairdeal.server.storage import inspection, log, schema, tables
from fairdeal.server.storage.append import Append
from fairdeal.server.storage.failover import accept_timeline
from fairdeal.server.storage.failures import DatabaseBehind, PrimaryChanged
from fairdeal.server.storage.rows import Change
from fairdeal.tlog.signing import VerifierKey

from . import setup

PAGE = 200  # Deals in memory at once. One can be several hundred kilobytes.


class Recovery(NamedTuple):
    verifier_key: str
    kept: int  # Entries that the database had.
    marked: int | None  # Entries that the high-water mark says the log has had.
    voided: int


def recover(node: Node, *, force: bool) -> Recovery:
    """Void every live deal and take a new origin. Without `force`, only if something shows a loss."""
    with setup.lock_keys_file(node):
        if not node.keyring.secrets:
            raise UnsafeToServe(f"the keys file {node.keyring.path} is missing; restore it first")
        if setup.has_log(node) or setup.served_origin(node):
            schema.migrate(node.database)
        if not (_may_have_lost_writes(node) or force):
            detail = "nothing shows that this database was restored; if it was, run again with --force"
            raise WrongState("nothing_to_recover", detail)
        return _restart_log(node)


def accept_new_primary(node: Node) -> bool:
    """Take the operator's word that a failover lost nothing. Returns whether there was one to accept.

    The high-water mark is still checked, since it can prove that word wrong.
    """
    try:
        setup.check(node)
    except PrimaryChanged:
        with node.database.transaction() as connection:
            log.check_reaches(connection, log.head(connection, lock=True), node.mark.read())
            accept_timeline(connection)
        return True
    return False


def _may_have_lost_writes(node: Node) -> bool:
    try:
        setup.check(node)
    except (DatabaseBehind, PrimaryChanged):
        return True
    return False


def _restart_log(node: Node) -> Recovery:
    with node.database.transaction(long=True) as connection:
        head, mark = log.head(connection, lock=True), node.mark.read()
        kept, marked = head.tree.size, mark.size if mark else None
        log.drop_checkpoints_past(connection, kept)
        accept_timeline(connection)
        new_key = _change_origin(node, connection, head, marked)
        voided = _void_live_deals(node, connection, head, new_key)
    node.mark.raise_to(head.checkpoint(), mark)
    node.database.purge_journal()  # SQLite's journal has grown to hold every void.
    return Recovery(head.key, kept, marked, voided)


def _change_origin(node: Node, connection: Connection, head: Head, marked: int | None) -> ActiveKey:
    """Log the `recovered` event, in which the old key vouches for the new one."""
    lost_origin = setup.served_origin(node) or head.origin
    # The suffix is random, because a count could be rolled back with everything else.
    origin = setup.first_origin(head.origin or lost_origin) + setup.RECOVERY_SUFFIX + secrets.token_hex(6)
    new = old = ActiveKey.of(node.keyring.secrets[-1], origin)
    if head.key:  # A database that was lost whole has no old key.
        old = ActiveKey.of(node.keyring.secret_of(VerifierKey.parse(head.key)), head.origin)

    key = new.signer.key
    subject = {"key": key.text, "lost_origin": lost_origin, "kept": head.tree.size, "marked": marked}
    event = old.event(OPERATOR, "recovered", subject)
    _append(node, connection, head, Change(head.key, [event], next_key=key, lost_origin=lost_origin))
    return new


def _void_live_deals(node: Node, connection: Connection, head: Head, key: ActiveKey) -> int:
    deals = tables.deals.c
    live = sorted(connection.scalars(select(deals.idx).where(deals.state.is_not(None))))
    for start in range(0, len(live), PAGE):
        rows = {row.id: row for row in inspection.deals_at(connection, live[start : start + PAGE]).values()}
        builder = ChangeBuilder(node, key, SYSTEM, rows)
        for deal in rows:
            builder.add(Write("void", deal, {"reason": RECOVERED}))
        _append(node, connection, head, builder.change)
    return len(live)


def _append(node: Node, connection: Connection, head: Head, change: Change) -> None:
    """The writer would refuse a database that is behind the mark, so a recovery appends by itself."""
    append = Append(head, node.settings.max_live_deals)
    append.add(change)
    append.write(connection)
