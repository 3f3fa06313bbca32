"""Locks between the threads and the processes of one machine.

They use the kernel's flock, which wakes the next waiter at once and frees the lock of a process that dies.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from fairdeal.errors import Overloaded, UnsafeToServe
from fairdeal.files import flush_to_disk, sync_folder

try:
    import fcntl
except ImportError:  # Windows. The commands that open no log must still load there.
    _HAS_FLOCK = False
else:
    _HAS_FLOCK = True

LOCK_TIMEOUT = 5  # Seconds to wait for any lock or connection.


def check_available() -> None:
    if not _HAS_FLOCK:
        raise UnsafeToServe(
            "this command opens a log, which needs Linux or macOS for its file locks; "
            "on Windows, run it under WSL or Docker"
        )


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """Lock a folder. Nothing is written, so this works on a read-only mount."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


class FileLock:
    """An exclusive lock on a small file, which is made if need be. Entering gives the file's descriptor."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._threads = threading.Lock()
        self._descriptor: int | None = None
        self._opened: os.stat_result | None = None
        self._to_close = ExitStack()  # A deleted file stays open too, since a thread may be flushing it.

    def __enter__(self) -> int:
        # flock has no timeout. So only one thread waits for a frozen holder, and the others give up here.
        if not self._threads.acquire(timeout=LOCK_TIMEOUT):
            raise Overloaded("another process on this machine is keeping a lock")
        try:
            if self._descriptor is None or not self._is_still_at_path():
                self._descriptor = self._open()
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
            self._to_close.close()
            self._descriptor = None

    def _is_still_at_path(self) -> bool:
        try:
            return self._opened is not None and os.path.samestat(self._opened, self.path.stat())
        except FileNotFoundError:
            return False

    def _open(self) -> int:
        """Open the file. One that was deleted while in use is made again, with what it held."""
        deleted = self._descriptor
        if deleted is not None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            opened = os.fstat(descriptor)
            if deleted is not None and opened.st_size == 0:
                os.pwrite(descriptor, os.pread(deleted, 4096, 0), 0)
                flush_to_disk(descriptor)
                sync_folder(self.path.parent)
        except BaseException:
            os.close(descriptor)
            raise
        self._to_close.callback(os.close, descriptor)
        self._opened = opened
        return descriptor
