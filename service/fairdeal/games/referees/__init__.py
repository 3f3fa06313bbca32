"""The refereed games. Each has a file of its own, and one line in `catalogue.GAMES`."""

from .catalogue import GAMES, GameDescription, changed_rules, complete_terms, describe_games, referee_for
from .referee import Referee
from .sentence import sentence
from .views import Bet, Decision, GameView, HandView, Payout, Terms, Turn, TurnedCard

__all__ = [
    "GAMES",
    "Bet",
    "Decision",
    "GameDescription",
    "GameView",
    "HandView",
    "Payout",
    "Referee",
    "Terms",
    "Turn",
    "TurnedCard",
    "changed_rules",
    "complete_terms",
    "describe_games",
    "referee_for",
    "sentence",
]
