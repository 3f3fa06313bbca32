"""Group commit: one thread writes whatever is waiting, in one transaction, and only then lets it answer.

Changes are worked out and signed outside any lock. Each says what it relied on, and one that no longer
holds gets Conflict, without failing the rest.
"""

import queue
import threading
import time

from fairdeal.errors import Overloaded, Unavailable

from . import log
from .append import Append
from .database import ConnectionLost, Database, Rejected
from .locks import LOCK_TIMEOUT
from .mark import HighWaterMark
from .rows import Change, Conflict

MAX_WAITING = 1024
LONGEST_WAIT = 3 * LOCK_TIMEOUT  # for a turn, a lock and the commit


class _Job:
    __slots__ = ("change", "deadline", "error", "pending")

    def __init__(self, change: Change) -> None:
        self.change = change
        self.deadline = time.monotonic() + LOCK_TIMEOUT
        self.error: Exception | None = None
        self.pending = threading.Lock()
        self.pending.acquire()


class Writer:
    def __init__(self, database: Database, mark: HighWaterMark, max_live: int) -> None:
        self._database, self._mark, self._max_live = database, mark, max_live
        self._waiting: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._closing = False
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
        while not self._closing:
            if group := self._take([self._waiting.get()]):
                self._settle(group, open_to_more=True)

    def _take(self, taken: list[_Job | None]) -> list[_Job]:
        """These jobs and all that are waiting, but for any whose caller has waited too long."""
        taken += [self._waiting.get() for _ in range(self.waiting)]
        self._closing |= None in taken
        now, jobs = time.monotonic(), list(filter(None, taken))
        _finish(
            [job for job in jobs if job.deadline < now], Overloaded("the write waited too long for its turn")
        )
        return [job for job in jobs if job.deadline >= now]

    def _settle(self, group: list[_Job], open_to_more: bool = False) -> None:
        try:
            try:
                self._write(group, open_to_more)
            except ConnectionLost:
                self._write(group, open_to_more)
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

    def _write(self, group: list[_Job], open_to_more: bool) -> None:
        with self._database.transaction() as connection:
            head = log.head(connection, lock=True)
            # With the head locked nothing commits, so no mark can rightly be ahead of it.
            mark = self._mark.read()
            if not group[0].change.lost_origin:
                log.check_reaches(connection, head, mark)
                if open_to_more:  # those that came while we waited for the lock
                    group += self._take([])
            append = Append(head, self._max_live)
            for job in group:
                append.add(job.change)
                if job.change.also:
                    job.change.also(connection)
            append.write(connection)
        self._mark.raise_to(head.checkpoint(), mark)


def _finish(jobs: list[_Job], error: Exception | None) -> None:
    for job in jobs:
        job.error = error
        job.pending.release()
