"""Gathering writes that are in flight together into batches.

Only a few requests are out at once. A write that finds room goes at once, and the writes that have to wait
for room go together, as one batch in which each keeps its own idempotency key.

Only a write's first try is gathered. Its retries go alone, so that one bad item can cost its neighbours one
try and no more.
"""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Generic, TypeVar

from .calls import Answer, Call

# The service takes 256 items and 1 MiB. Smaller batches let its workers share a burst.
_MAX_ITEMS = 64
_MAX_BYTES = 2**19
_MAX_IN_FLIGHT = 4
_LONGEST_WAIT = 0.25  # Seconds. After that a batch goes anyway, so stuck requests cannot hold up the rest.

# A caller waits on one of these for its own answer. None tells it to send the call by itself.
Waiter = TypeVar("Waiter", Future[Answer | None], asyncio.Future[Answer | None])


class _Queue(Generic[Waiter]):
    """Sorts calls into groups. The newest group takes calls until it is full or closed."""

    def __init__(self) -> None:
        self._open: dict[Waiter, Call] = {}
        self._bytes = 0

    def add(self, waiter: Waiter, call: Call) -> dict[Waiter, Call]:
        """Put the call in a group, and return that group. Whoever starts a group must have it sent."""
        size = len(_item(call))
        if len(self._open) == _MAX_ITEMS or self._bytes + size > _MAX_BYTES:
            self.close(self._open)
        self._open[waiter] = call
        self._bytes += size
        return self._open

    def close(self, group: dict[Waiter, Call]) -> None:
        if group is self._open:
            self._open, self._bytes = {}, 0


class Gatherer:
    """Gathers the writes of many threads. The thread that starts a group sends it."""

    def __init__(self, send: Callable[[Call], Answer]) -> None:
        self._send = send
        self._queue = _Queue[Future[Answer | None]]()
        self._lock = threading.Lock()
        self._room = threading.Semaphore(_MAX_IN_FLIGHT)

    def send(self, call: Call) -> Answer:
        waiter = Future[Answer | None]()
        with self._lock:
            group = self._queue.add(waiter, call)
            is_first = len(group) == 1
        if is_first:
            self._send_group(group)
        return waiter.result() or self._send(call)

    def _send_group(self, group: dict[Future[Answer | None], Call]) -> None:
        has_room = False
        try:
            has_room = self._room.acquire(timeout=_LONGEST_WAIT)
            with self._lock:
                self._queue.close(group)
            _hand_out(group, self._send(_request(group)))
        finally:
            # If this thread was interrupted, the others must not wait for it.
            with self._lock:
                self._queue.close(group)
            _send_the_rest_alone(group)
            if has_room:
                self._room.release()


class AsyncGatherer:
    """Gathers the writes of many tasks. A group has a task of its own, so any caller can be cancelled."""

    def __init__(self, send: Callable[[Call], Awaitable[Answer]]) -> None:
        self._send = send
        self._queue = _Queue[asyncio.Future[Answer | None]]()
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)
        self._tasks: set[asyncio.Task[None]] = set()  # The event loop itself keeps no task alive.

    async def send(self, call: Call) -> Answer:
        waiter = asyncio.Future[Answer | None]()
        group = self._queue.add(waiter, call)
        if len(group) == 1:
            task = asyncio.create_task(self._send_group(group))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        return await waiter or await self._send(call)

    async def _send_group(self, group: dict[asyncio.Future[Answer | None], Call]) -> None:
        has_room = False
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    has_room = await self._room.acquire()
            self._queue.close(group)
            wanted = {waiter: call for waiter, call in group.items() if not waiter.cancelled()}
            if wanted:
                # After a fault such as a closed client, each call goes alone and raises it to its caller.
                with suppress(Exception):
                    _hand_out(wanted, await self._send(_request(wanted)))
        finally:
            self._queue.close(group)
            _send_the_rest_alone(group)
            if has_room:
                self._room.release()


def _item(call: Call) -> bytes:
    path, key = json.dumps(call.path).encode(), json.dumps(call.key).encode()
    return b'{"path":%b,"idempotency_key":%b,"body":%b}' % (path, key, call.body or b"{}")


def _request(group: dict[Waiter, Call]) -> Call:
    """A lone call as it is, and several as a batch."""
    calls = list(group.values())
    if len(calls) == 1:
        return calls[0]
    return Call("/v1/batch", b'{"requests":[%b]}' % b",".join(map(_item, calls)))


def _hand_out(group: dict[Waiter, Call], answer: Answer) -> None:
    """Give each caller that is still waiting its own part of the answer, and nothing of the others'."""
    for waiter, part in zip(group, _split(answer, len(group)), strict=True):
        if not waiter.done():
            waiter.set_result(part)


def _send_the_rest_alone(group: dict[Waiter, Call]) -> None:
    for waiter in group:
        if not waiter.done():
            waiter.set_result(None)


def _split(answer: Answer, count: int) -> list[Answer | None]:
    if count == 1:
        return [answer]
    if answer.refused:
        # Nothing has happened. One item may be the cause, or a proxy that takes smaller bodies.
        return [None] * count
    if not answer.succeeded:
        return [answer] * count
    items = answer.body.get("responses", [])
    if len(items) != count:
        return [Answer(answer.status)] * count
    # A 413 here means that the items before this one drew as many cards as a batch may.
    return [None if item["status"] == 413 else Answer(item["status"], item["body"]) for item in items]
