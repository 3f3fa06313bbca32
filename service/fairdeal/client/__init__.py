"""Both sides of a deal: `Dealer` for a game's backend, and `Player` for whoever does not trust it."""

from .dealer import Batch, Dealer
from .errors import Refused, Unreachable
from .player import Player
from .replies import Card, Deal

__all__ = ["Batch", "Card", "Deal", "Dealer", "Player", "Refused", "Unreachable"]
