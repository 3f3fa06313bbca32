"""Provably fair dealing. What is named here and in `fairdeal.client` is public; the rest is not."""

from .games.calculator import shuffle
from .games.hand import limit_hand

__all__ = ["limit_hand", "shuffle"]
