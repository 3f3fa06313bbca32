"""What shows that entries are in the log: a signed checkpoint, cosigned if possible, and paths up to it."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from fairdeal.errors import UnsafeToServe
from fairdeal.protocol.log import Head
from fairdeal.protocol.proof import LogEvidence
from fairdeal.server.node import Node
from fairdeal.server.storage import log, witnesses
from fairdeal.tlog import merkle

_logger = logging.getLogger("fairdeal")


class SignedCheckpoint(NamedTuple):
    key: str
    size: int
    note: str


def log_evidence(node: Node, head: Head, indexes: Sequence[int]) -> LogEvidence:
    """`head` is from `checked_head`, and covers the entries at these indexes."""
    signed = witnessed_checkpoint(node, head, max(indexes)) if node.settings.witness_policy else None
    key, size, note = signed or SignedCheckpoint(head.key, head.tree.size, node.sign_checkpoint(head))
    paths = [merkle.inclusion_spans(idx, size) for idx in indexes]
    spans = list({span for path in paths for span in path})
    roots = dict(zip(spans, map(bytes.hex, node.database.read(log.span_roots, spans)), strict=True))
    return {
        "key": key,
        "checkpoint": note,
        "inclusion": [
            {"index": idx, "path": [roots[span] for span in path]}
            for idx, path in zip(indexes, paths, strict=True)
        ],
    }


def witnessed_checkpoint(node: Node, head: Head, covering: int = 0) -> SignedCheckpoint | None:
    """The best cosigned checkpoint that covers an entry, signed by the key of `head`; or None.

    A cosignature is of a checkpoint's text alone, so it holds whichever of the log's keys signs beside it.
    """
    cosigned = node.database.read(witnesses.best_cosigned, head.origin, covering)
    if cosigned is None:
        return None
    checkpoint = cosigned.checkpoint
    # The stored root is only a row's word. Signing a wrong one would fork the log.
    latest = head if checkpoint.size <= head.tree.size else node.checked_head()
    try:
        node.database.read(log.check_reaches, latest, checkpoint)
    except UnsafeToServe:
        _logger.error("a stored cosigned checkpoint is not of this log; run `fairdeal audit check`")
        return None
    note = checkpoint.sign(node.active_key(head).signer) + cosigned.cosignatures
    return SignedCheckpoint(head.key, checkpoint.size, note)
