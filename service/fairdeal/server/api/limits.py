"""Ways to share one worker between its callers. admission.py says who gets how much of each."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager

from fairdeal.errors import Overloaded, TooMany


class Quota:
    """A capacity, of which each holder can be kept to a share.

    No request takes its holder past `factor` times what was free. So one holder alone reaches about half of
    the capacity with a factor of 1, and four fifths with a factor of 4.
    """

    def __init__(self, what: str, capacity: int, factor: float = math.inf) -> None:
        self._what, self._free, self._factor = what, capacity, factor
        self._lock = threading.Lock()
        self._held: Counter[str] = Counter()

    def acquire(self, holder: str, amount: int = 1) -> None:
        with self._lock:
            if amount > self._free or self._held[holder] + amount > self._factor * self._free:
                raise Overloaded(f"too many {self._what} are in progress")
            self._held[holder] += amount
            self._free -= amount

    def release(self, holder: str, amount: int = 1) -> None:
        with self._lock:
            self._free += amount
            self._held[holder] -= amount
            if not self._held[holder]:
                del self._held[holder]

    @contextmanager
    def hold(self, holder: str = "", amount: int = 1) -> Iterator[None]:
        self.acquire(holder, amount)
        try:
            yield
        finally:
            self.release(holder, amount)


class RoundRobin:
    """A semaphore at which callers take turns, so that one with a long queue delays another by one turn."""

    def __init__(self, slots: int) -> None:
        self._free = slots
        self._lock = threading.Lock()
        self._queues: dict[str, deque[threading.Event]] = {}  # by caller; the first has the next turn

    def acquire(self, caller: str, timeout: float | None) -> bool:
        with self._lock:
            if self._free:
                self._free -= 1
                return True
            granted = threading.Event()
            self._queues.setdefault(caller, deque()).append(granted)
        granted.wait(timeout)
        with self._lock:
            if not granted.is_set():
                self._queues[caller].remove(granted)
                if not self._queues[caller]:
                    del self._queues[caller]
            return granted.is_set()

    def release(self) -> None:
        with self._lock:
            if not self._queues:
                self._free += 1
                return
            caller = next(iter(self._queues))
            queue = self._queues.pop(caller)
            queue.popleft().set()
            if queue:
                self._queues[caller] = queue


class RateLimit:
    """A token bucket for each address. A request that takes long to work out counts as several."""

    BURST = 5  # seconds' worth of the rate
    CPU_PER_REQUEST = 0.0025  # seconds
    MAX_ADDRESSES = 10_000

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._lock = threading.Lock()
        self._full_at: dict[str, float] = {}  # when each address's bucket is full again

    def check(self, address: str) -> None:
        if self._full_at.get(address, 0) > time.monotonic() + self.BURST:
            raise TooMany(
                "rate_limited", f"without an API key, an address gets {self._rate} requests a second"
            )

    def charge(self, address: str, cpu_seconds: float) -> None:
        requests = max(1, cpu_seconds / self.CPU_PER_REQUEST)
        with self._lock:
            full_at = max(self._full_at.pop(address, 0), time.monotonic())
            self._full_at[address] = full_at + requests / self._rate
            if len(self._full_at) > self.MAX_ADDRESSES:
                longest_quiet = next(iter(self._full_at))
                del self._full_at[longest_quiet]


class Activity:
    """Whether some kind of work is going on, or stopped only a moment ago. Enter it round that work."""

    MOMENT = 0.1  # seconds

    def __init__(self) -> None:
        self._threads: set[int] = set()
        self._quiet_at = 0.0

    def __enter__(self) -> None:
        self._threads.add(threading.get_ident())

    def __exit__(self, *_: object) -> None:
        self._quiet_at = time.monotonic() + self.MOMENT
        self._threads.remove(threading.get_ident())

    def is_busy(self) -> bool:
        return bool(self._threads) or time.monotonic() < self._quiet_at
