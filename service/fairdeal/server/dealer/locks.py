"""Locks by name, for the threads of one worker. They save wasted work; safety is the database's job."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from fairdeal.errors import Overloaded
from fairdeal.server.storage.locks import LOCK_TIMEOUT

Key = tuple[str, str]


class KeyedLocks:
    """One lock for each key, kept only while a thread holds it or waits for it."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[Key, threading.Lock] = WeakValueDictionary()

    @contextmanager
    def hold(self, keys: Iterable[Key]) -> Iterator[None]:
        with self._guard:
            # Taking them in one order means that two batches cannot wait for each other.
            locks = [self._locks.setdefault(key, threading.Lock()) for key in sorted(set(keys))]
        held = []
        try:
            for lock in locks:
                if not lock.acquire(timeout=LOCK_TIMEOUT):
                    raise Overloaded("too many requests are waiting for this deal, table or account")
                held.append(lock)
            yield
        finally:
            for lock in held:
                lock.release()
