"""Replacing the signing key and the sealing key, while nodes go on dealing."""

from functools import partial

from ..dealer.deal import reseal
from ..keys import Secret
from ..node import OPERATOR, Node, Pen
from ..storage import deals, log
from ..storage.rows import Change
from .setup import exclusively


def stage(node: Node) -> Secret:
    """Put the next key in the keys file, unless it is there already. Nothing uses it yet."""
    with exclusively(node):
        return unused_secret(node) or node.keyring.add()


def unused_secret(node: Node) -> Secret | None:
    newest = node.keyring.secrets[-1]
    used = (key.key for key in node.database.read(log.keys))
    return None if any(newest.signer(key.partition("+")[0]).key.text == key for key in used) else newest


def rotate(node: Node) -> str:
    """The old key signs for the new one in the log, and signs nothing after. Returns the new verifier key."""
    secret = stage(node)

    def work_out(pen: Pen) -> Change:
        key = secret.signer(pen.signer.key.name).key
        if key == pen.signer.key:  # another process has just done it
            return pen.change()
        change = pen.change(pen.event(OPERATOR, "key_rotated", {"key": key.text}))
        change.next_key = key
        return change

    node.commit(work_out)
    _reseal_all(node, secret)
    return node.witness().key


def _reseal_all(node: Node, secret: Secret) -> None:
    """So that the old key, if it has leaked, opens nothing that is stored from now on."""
    last = None
    while rows := node.database.read(deals.after, last):
        last = rows[-1].idx
        stale = [row for row in rows if row.sealed and not row.sealed.startswith(secret.id)]
        if resealed := [(row, reseal(row, node.keyring, secret)) for row in stale]:
            node.write(partial(deals.reseal, resealed=resealed))
