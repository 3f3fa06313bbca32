"""Provably fair dealing. What is named here and in `fairdeal.client` is public; the rest is not."""

from .games.calculator import shuffle
from .games.hand import limit_hand
from .protocol.errors import Unreadable
from .protocol.proof import Evidence
from .protocol.verify import Verdict
from .verifier import verify

__all__ = ["Evidence", "Unreadable", "Verdict", "limit_hand", "shuffle", "verify"]
