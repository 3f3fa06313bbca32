"""Replacing the signing key and the sealing key, while nodes go on dealing."""

from functools import partial

from fairdeal.server.dealer.deal import reseal
from fairdeal.server.keys import Secret
from fairdeal.server.node import OPERATOR, ActiveKey, Node
from fairdeal.server.storage import deals, log
from fairdeal.server.storage.rows import Change
from fairdeal.tlog.signing import VerifierKey

from .setup import lock_keys_file


def stage(node: Node) -> Secret:
    """Put the next key in the keys file, unless it is there already. Nothing uses it yet."""
    with lock_keys_file(node):
        return _unused_secret(node) or node.keyring.add()


def _unused_secret(node: Node) -> Secret | None:
    newest = node.keyring.secrets[-1]
    used = [VerifierKey.parse(row.key) for row in node.database.read(log.keys)]
    return None if any(newest.signer(key.name).key == key for key in used) else newest


def rotate(node: Node) -> str:
    """The old key signs for the new one in the log, and signs nothing after. Returns the new verifier key."""
    secret = stage(node)

    def build(active_key: ActiveKey) -> Change:
        key = secret.signer(active_key.signer.key.name).key
        if key == active_key.signer.key:  # Another process has just rotated it.
            return active_key.change()
        change = active_key.change(active_key.event(OPERATOR, "key_rotated", {"key": key.text}))
        change.next_key = key
        return change

    node.commit(build)
    _reseal_all(node, secret)
    return node.checked_head().key


def _reseal_all(node: Node, secret: Secret) -> None:
    """Seal every stored seed under the new secret, so that a leak of the old one opens none of them."""
    last = None
    while rows := node.database.read(deals.after, last):
        last = rows[-1].idx
        stale = [row for row in rows if row.sealed and not row.sealed.startswith(secret.id)]
        if stale:
            resealed = [(row, reseal(row, node.keyring, secret)) for row in stale]
            node.write(partial(deals.reseal, resealed=resealed))
