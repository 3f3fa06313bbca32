"""Provably fair dealing. What is named here and in `fairdeal.client` is public; the rest is not."""

from .errors import Unreadable
from .games.hand import limit_hand
from .protocol.calculator import shuffle
from .protocol.proof import Evidence
from .verifier import verify
from .verifier.checks import Verdict

__all__ = ["Evidence", "Unreadable", "Verdict", "limit_hand", "shuffle", "verify"]
