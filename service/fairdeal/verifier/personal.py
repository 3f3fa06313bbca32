"""The old home of `check_pinned`, until the player has switched."""

from .keys import check_pinned

__all__ = ["check_pinned"]
