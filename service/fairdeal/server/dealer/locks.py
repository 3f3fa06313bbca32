"""Requests for one deal or table take turns within a process. Safety is the database's; this saves work."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from fairdeal.errors import Overloaded
from fairdeal.server.storage.locks import LOCK_TIMEOUT


class KeyedLocks:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    @contextmanager
    def take(self, names: Iterable[str]) -> Iterator[None]:
        with self._guard:
            # In one order, so that two batches cannot wait for each other.
            locks = [self._locks.setdefault(name, threading.Lock()) for name in sorted(set(names))]
        held = []
        try:
            for lock in locks:
                if not lock.acquire(timeout=LOCK_TIMEOUT):
                    raise Overloaded("too many requests are waiting for this deal or table")
                held.append(lock)
            yield
        finally:
            for lock in held:
                lock.release()
