"""The high-water mark: the furthest that this machine has seen the log go, kept outside the database.

    {"format":"fairdeal-mark/1","origin":"deal.example/log","size":9,"root":"babed255…"}

A database restored from a backup would deal a seed that is already public, and sign a second history.
So the mark is raised before any reply leaves, and a database that does not reach it is refused.
It is rewritten in place, within one disk sector, so a crash leaves the old mark or the new.
"""

import os
from pathlib import Path

import orjson

from fairdeal.errors import Unavailable, UnsafeToServe
from fairdeal.files import sync_folder
from fairdeal.tlog.note import Checkpoint

from .locks import FileLock

_FORMAT = "fairdeal-mark/1"
_SECTOR = 512
_sync = getattr(os, "fdatasync", os.fsync)


class HighWaterMark:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = FileLock(path)
        self.durable: Checkpoint | None = None  # what this process last knew the disk to have reached

    def read(self) -> Checkpoint | None:
        try:
            with self._file as descriptor:
                return self._read(descriptor)
        except OSError as error:
            raise Unavailable(f"the high-water mark {self.path} cannot be read: {error.strerror}") from None

    def raise_to(self, reached: Checkpoint, checked: Checkpoint | None) -> None:
        """`checked` is the mark that the database was held against. Only that gives way to a new origin."""
        fields = {
            "format": _FORMAT,
            "origin": reached.origin,
            "size": reached.size,
            "root": reached.root.hex(),
        }
        try:
            with self._file as descriptor:
                mark = self._read(descriptor)
                if mark.size < reached.size if mark and mark.origin == reached.origin else mark == checked:
                    os.pwrite(descriptor, orjson.dumps(fields).ljust(_SECTOR - 1) + b"\n", 0)
            _sync(descriptor)  # outside the lock, which the next writer needs
            if mark is None:
                sync_folder(self.path.parent)
            self.durable = reached
        except OSError as error:
            raise Unavailable(f"the high-water mark {self.path} cannot be raised: {error.strerror}") from None

    def close(self) -> None:
        self._file.close()

    def _read(self, descriptor: int) -> Checkpoint | None:
        if not (data := os.pread(descriptor, _SECTOR, 0)):
            return None
        try:
            fields = orjson.loads(data)
            if fields["format"] == _FORMAT:
                return Checkpoint(fields["origin"], int(fields["size"]), bytes.fromhex(fields["root"]))
        except (ValueError, KeyError, TypeError):
            pass
        raise UnsafeToServe(
            f"the high-water mark {self.path} is damaged; remove it and run `fairdeal recover --force`"
        )
