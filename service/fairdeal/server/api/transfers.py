"""Bounds on the bodies that are on their way in or out.

A caller sets the pace of a transfer, and all that time the transfer keeps a thread and its memory. So each
is counted against a budget of bytes. connections.py ends those that have stalled, which frees their share.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial

from flask import Response

from .admission import Lane
from .limits import Quota

KIB, MIB = 2**10, 2**20

_BUDGET_WITH_KEY, _BUDGET_WITHOUT_KEY = 64 * MIB, 32 * MIB
_THREAD_COST = MIB // 2  # the least that a transfer counts for, which bounds how many threads they keep
_STREAM_COST = 8 * MIB  # about what an export holds: a page of results, and its bytes
_CHUNK = 64 * KIB

MAX_DOWNLOADS = (_BUDGET_WITH_KEY + _BUDGET_WITHOUT_KEY) // _THREAD_COST

# The status line has gone by then, so only the file itself can say so.
_CUT_SHORT = b"\nINCOMPLETE: the server failed during this download; ask for it again"
_logger = logging.getLogger("fairdeal")


class Transfers:
    """The budgets of all key holders together, or of all callers with no key."""

    def __init__(self, *, keyed: bool) -> None:
        budget = _BUDGET_WITH_KEY if keyed else _BUDGET_WITHOUT_KEY
        self._uploads = Quota("uploads", budget, factor=1)
        self._downloads = Quota("downloads", budget, factor=1)
        # The server buffers a reply up to this size, outside any budget, at most one for each connection.
        self._small_reply = MIB if keyed else 32 * KIB

    def upload(self, caller: str, size: int) -> AbstractContextManager[None]:
        """Hold this for as long as the request's body is in memory."""
        return self._uploads.hold(caller, max(size, _THREAD_COST))

    def download(self, caller: str, response: Response, lane: Lane) -> Response:
        """Send a large reply or a stream piece by piece. A stream makes each piece in a turn of `lane`."""
        size = response.content_length
        if size is not None and size <= self._small_reply:
            return response
        cost = _STREAM_COST if size is None else max(size, _THREAD_COST)
        try:
            self._downloads.acquire(caller, cost)
        except BaseException:
            response.close()
            raise
        response.call_on_close(partial(self._downloads.release, caller, cost))
        if size is None:
            # Closing the response must still close the view's own generator.
            response.call_on_close(getattr(response.response, "close", lambda: None))
            response.response = _in_turns(response.iter_encoded(), lane, caller)
        else:
            response.response = _in_pieces(response.get_data())
        return response


def _in_pieces(data: bytes) -> Iterator[bytes]:
    for start in range(0, len(data), _CHUNK):
        yield data[start : start + _CHUNK]


def _in_turns(chunks: Iterable[bytes], lane: Lane, caller: str) -> Iterator[bytes]:
    """No turn is held while a chunk is being sent, so a slow reader delays nobody else."""
    chunks = iter(chunks)
    while True:
        try:
            with lane.turn(caller, wait_for_ever=True):
                chunk = next(chunks, None)
        except Exception:
            _logger.exception("a download failed after it had begun")
            yield _CUT_SHORT
            return
        if chunk is None:
            return
        yield from _in_pieces(chunk)
