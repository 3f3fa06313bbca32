"""Locks between the threads and the processes of one machine."""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fairdeal.errors import Overloaded

LOCK_TIMEOUT = 5  # seconds, for any lock or connection


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """It writes nothing, so it works on a read-only mount."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class FileLock:
    """Entering gives the file's descriptor. The kernel frees the lock if its holder dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._threads = threading.Lock()
        self._descriptor: int | None = None

    def __enter__(self) -> int:
        # The kernel's lock has no timeout, so one thread waits out a frozen holder, and the rest give up.
        if not self._threads.acquire(timeout=LOCK_TIMEOUT):
            raise Overloaded("another process on this machine is keeping a lock")
        try:
            if self._descriptor is None:
                self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
            fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        except BaseException:
            self._threads.release()
            raise
        return self._descriptor

    def __exit__(self, *_: object) -> None:
        assert self._descriptor is not None
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)
        self._threads.release()

    def close(self) -> None:
        with self._threads:
            if self._descriptor is not None:
                os.close(self._descriptor)
                self._descriptor = None
