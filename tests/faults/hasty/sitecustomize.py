"""On a node's PYTHONPATH, this plants a bug for the harness to find: the reply leaves before the commit."""

import threading

from fairdeal.server.storage.writer import Writer

_commit = Writer.commit


def _commit_later(writer, change):
    threading.Timer(0.05, _commit, [writer, change]).start()


Writer.commit = _commit_later
