"""Group commit: one thread writes whatever is waiting, in one transaction, and only then lets it answer.

Changes are worked out and signed outside any lock. Each says what it relied on, and one that no longer
holds gets Conflict, without failing the rest.
"""

import queue
import threading
import time
from collections.abc import Sequence

from ..errors import Overloaded, Unavailable
from . import log
from .append import Append
from .database import ConnectionLost, Database, Rejected
from .locks import PATIENCE
from .mark import HighWaterMark
from .rows import Change, Conflict

MAX_WAITING = 1024
LONGEST_WAIT = 3 * PATIENCE  # for a turn, a lock and the commit


class _Job:
    __slots__ = ("change", "deadline", "error", "pending")

    def __init__(self, change: Change) -> None:
        self.change = change
        self.deadline = time.monotonic() + PATIENCE
        self.error: Exception | None = None
        self.pending = threading.Lock()
        self.pending.acquire()


class Writer:
    def __init__(self, database: Database, mark: HighWaterMark, max_live: int) -> None:
        self._database, self._mark, self._max_live = database, mark, max_live
        self._waiting: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="writer", daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        return self._waiting.qsize()

    def commit(self, change: Change) -> None:
        """Returns once the change is durable. Raises Conflict or Unavailable."""
        if not (change.entries or change.request or change.also):
            return
        if self.waiting >= MAX_WAITING:
            raise Overloaded("too many writes are waiting")
        job = _Job(change)
        self._waiting.put(job)
        # A recovery takes as long as it has deals to void.
        if not job.pending.acquire(timeout=-1 if change.lost_origin else LONGEST_WAIT):
            raise Unavailable("the write is stuck behind a frozen process or database")
        if job.error:
            raise job.error

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()

    def _run(self) -> None:
        while True:
            taken = [self._waiting.get()]
            taken += [self._waiting.get() for _ in range(self.waiting)]
            now, group = time.monotonic(), []
            for job in filter(None, taken):
                if job.deadline < now:
                    _finish([job], Overloaded("the write waited too long for its turn"))
                else:
                    group.append(job)
            if group:
                self._settle(group)
            if None in taken:
                return

    def _settle(self, group: list[_Job]) -> None:
        changes = [job.change for job in group]
        try:
            try:
                self._write(changes)
            except ConnectionLost:
                self._write(changes)
        except (Conflict, Rejected) as refusal:
            if len(group) == 1:
                _finish(group, refusal)
            else:
                self._settle(group[: len(group) // 2])
                self._settle(group[len(group) // 2 :])
        except Exception as error:
            _finish(group, error)
        else:
            _finish(group, None)

    def _write(self, changes: Sequence[Change]) -> None:
        with self._database.transaction() as connection:
            head = log.head(connection, lock=True)
            # With the head locked nothing commits, so no mark can rightly be ahead of it.
            mark = self._mark.read()
            if not any(change.lost_origin for change in changes):
                log.check_reaches(connection, head, mark)
            append = Append(head, self._max_live)
            for change in changes:
                append.add(change)
                if change.also:
                    change.also(connection)
            append.write(connection)
        self._mark.raise_to(head.checkpoint(), mark)


def _finish(jobs: list[_Job], error: Exception | None) -> None:
    for job in jobs:
        job.error = error
        job.pending.release()
