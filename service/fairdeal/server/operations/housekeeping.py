"""What no request asks for. Every worker does all of it, so there is no leader to lose."""

import logging
import time
from contextlib import suppress
from functools import partial

from fairdeal import clock
from fairdeal.errors import Unavailable, UnsafeToServe
from fairdeal.server.dealer.changes import ChangeBuilder
from fairdeal.server.dealer.idempotency import KEPT_FOR
from fairdeal.server.dealer.requests import Write
from fairdeal.server.node import SYSTEM, Node
from fairdeal.server.storage import deals, log
from fairdeal.server.storage.rows import Conflict

EVERY = 1.0  # seconds

_logger = logging.getLogger("fairdeal")


def save_checkpoint(node: Node) -> None:
    """Keep a signed record of the tree as it is, for `audit check` to hold the entries against."""
    last, head = node.database.read(log.last_checkpoint), node.checked_head()
    if last is None or last.size < head.tree.size:
        key_id = node.active_key(head).signer.key.id.hex()
        row = log.CheckpointRow(head.tree.size, clock.now(), key_id, node.sign_checkpoint(head))
        with suppress(Conflict):  # another worker saved the same one
            node.writer.commit(
                node.active_key(head).change(also=partial(log.save_checkpoint, checkpoint=row))
            )


def prune_requests(node: Node) -> None:
    before = clock.now() - KEPT_FOR
    if node.database.read(deals.has_requests_before, before):
        node.write(partial(deals.prune_requests, before=before, limit=10_000))


def expire_deals(node: Node) -> None:
    # A bounded share each time, so that checkpoints keep their pace through a backlog.
    for _ in range(5):
        if not (rows := node.database.read(deals.live, clock.now(), 200)):
            return
        builder = ChangeBuilder(
            node, node.active_key(node.checked_head()), SYSTEM, {row.id: row for row in rows}
        )
        for row in rows:
            try:
                builder.add(Write("expire", row.id, {}))
            except UnsafeToServe as error:  # one damaged row must not keep the rest alive
                _logger.error("the deal of entry %s cannot expire: %s", row.idx, error)
        with suppress(Conflict):  # another worker voided one first
            node.writer.commit(builder.change)


def run_housekeeping(node: Node) -> None:
    """For ever. Each chore is atomic, so the process may end at any point."""
    while True:
        time.sleep(EVERY)
        for chore in (expire_deals, save_checkpoint, prune_requests):
            try:
                chore(node)
            except Unavailable as error:
                _logger.warning("%s must wait: %s", chore.__name__, error)
            except Exception:
                _logger.exception("%s failed", chore.__name__)
