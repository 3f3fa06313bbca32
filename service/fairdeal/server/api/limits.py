"""What keeps one caller, or one crowd, from starving the rest. Each limit is a worker's own."""

import ipaddress
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from fairdeal.errors import Overloaded, TooMany

MAX_BODY = 2**20
MAX_VERIFY_BODY = 4 * 2**20
MAX_IN_FLIGHT = 128

_PUBLIC_AT_ONCE = 2
_PUBLIC_WAITING = 32
_PUBLIC_UPLOADS = 16
_PUBLIC_PATIENCE = 2.0  # seconds
_BURST = 5  # seconds' worth of the rate
_REQUEST_WORTH = 0.0025  # seconds of CPU; a request that takes longer counts as several
_MAX_ADDRESSES = 10_000


class PublicShare:
    """Callers with no key get a rate for each address, and two threads between them all."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._guard = threading.Lock()
        self._paid_until: dict[str, float] = {}  # when each address's allowance is whole again
        self._admitted = threading.Semaphore(_PUBLIC_AT_ONCE + _PUBLIC_WAITING)
        self._uploads = threading.Semaphore(_PUBLIC_UPLOADS)
        self._working = threading.Semaphore(_PUBLIC_AT_ONCE)

    @contextmanager
    def turn(self, address: str, receive: Callable[[], object] | None) -> Iterator[None]:
        """A body is received before the turn starts, so that a slow upload holds up nothing but uploads."""
        caller = _network(address)
        if self._paid_until.get(caller, 0) > time.monotonic() + _BURST:
            raise TooMany(
                "rate_limited", f"without an API key, an address gets {self._rate} requests a second"
            )
        with ExitStack() as places:
            if receive:
                places.enter_context(_one_of(self._uploads, 0))
                receive()
            places.enter_context(_one_of(self._admitted, 0))
            places.enter_context(_one_of(self._working, _PUBLIC_PATIENCE))
            started = time.thread_time()
            try:
                yield
            finally:
                self._charge(caller, max(1, (time.thread_time() - started) / _REQUEST_WORTH))

    def _charge(self, caller: str, requests: float) -> None:
        with self._guard:
            paid_until = max(self._paid_until.pop(caller, 0), time.monotonic())
            self._paid_until[caller] = paid_until + requests / self._rate
            if len(self._paid_until) > _MAX_ADDRESSES:
                del self._paid_until[next(iter(self._paid_until))]


@contextmanager
def _one_of(places: threading.Semaphore, patience: float) -> Iterator[None]:
    if not places.acquire(timeout=patience):
        raise Overloaded("too many public requests are waiting")
    try:
        yield
    finally:
        places.release()


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())
