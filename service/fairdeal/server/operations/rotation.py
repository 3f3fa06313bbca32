"""Replacing the signing key and the sealing key, while nodes go on dealing."""

from functools import partial

from fairdeal.server.dealer.deal import reseal
from fairdeal.server.keys import Secret
from fairdeal.server.node import OPERATOR, ActiveKey, Node
from fairdeal.server.storage import deals, log
from fairdeal.server.storage.rows import Change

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

    def build(active_key: ActiveKey) -> Change:
        key = secret.signer(active_key.signer.key.name).key
        if key == active_key.signer.key:  # another process has just done it
            return active_key.change()
        change = active_key.change(active_key.event(OPERATOR, "key_rotated", {"key": key.text}))
        change.next_key = key
        return change

    node.commit(build)
    _reseal_all(node, secret)
    return node.checked_head().key


def _reseal_all(node: Node, secret: Secret) -> None:
    """So that the old key, if it has leaked, opens nothing that is stored from now on."""
    last = None
    while rows := node.database.read(deals.after, last):
        last = rows[-1].idx
        stale = [row for row in rows if row.sealed and not row.sealed.startswith(secret.id)]
        if resealed := [(row, reseal(row, node.keyring, secret)) for row in stale]:
            node.write(partial(deals.reseal, resealed=resealed))
