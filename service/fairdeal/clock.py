"""Time: milliseconds since 1970 in the database, and `2026-01-31T09:30:00.000Z` everywhere else."""

import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

DAY = 86_400_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def now() -> int:
    return time.time_ns() // 1_000_000


def to_text(moment: int) -> str:
    return f"{_second(moment // 1000)}.{moment % 1000:03}Z"


@lru_cache(maxsize=16)
def _second(seconds: int) -> str:
    return (_EPOCH + timedelta(seconds=seconds)).isoformat().removesuffix("+00:00")


def from_text(text: str) -> int:
    """A date, or an ISO 8601 time; UTC unless it names a zone. Raises ValueError."""
    moment = datetime.fromisoformat(text)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MILLISECOND
