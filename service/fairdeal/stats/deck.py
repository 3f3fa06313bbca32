"""What the tests need to know of a deck. They work on card numbers, which tell copies apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..games.cards import read_face
from ..games.decks import DECKS

_PRESETS = {faces: name for name, faces in DECKS.items()}


@dataclass(frozen=True)
class Deck:
    name: str
    size: int
    faces: tuple[str, ...] = ()  # by card number; empty unless all are playing cards


def describe(cards: Sequence[str], copies: int) -> Deck:
    """Decks of one size that are not playing cards come out equal, so their deals can be pooled.

    A custom face is a user's own text, and never reaches a report.
    """
    return _describe(tuple(cards), copies)


@lru_cache(maxsize=256)
def _describe(cards: tuple[str, ...], copies: int) -> Deck:
    size = len(cards) * copies
    faces = tuple(filter(None, map(read_face, cards)))
    if len(faces) < len(cards):
        return Deck("custom", size)
    name = _PRESETS.get(faces, "custom playing cards")
    return Deck(name if copies == 1 else f"{name} × {copies}", size, faces * copies)
