"""The table of games, and what can be worked out from a game's declaration alone."""

from collections.abc import Mapping, Sequence
from typing import Any

from typing_extensions import TypedDict

from fairdeal.encoding import quoted
from fairdeal.errors import BrokenRule

from . import baccarat, blackjack, hilo, video_poker
from .referee import DEFAULT_BET, Referee
from .rules import each_rule, with_defaults
from .views import Bet, Terms

# A released name never changes its meaning.
GAMES: dict[str, type[Referee]] = {
    game.NAME: game for game in (blackjack.Blackjack, baccarat.Baccarat, video_poker.VideoPoker, hilo.HiLo)
}


class GameDescription(TypedDict):
    """A game, with the default and the range of each of its terms."""

    name: str
    seats: dict[str, int]
    copies: dict[str, int]
    bets_on: list[str]
    rules: dict[str, dict[str, Any]]


class ChangedRule(TypedDict):
    rule: str
    value: bool | int | str
    default: bool | int | str
    pays: bool  # Whether the rule sets what a bet pays.


def referee_for(game: str) -> type[Referee]:
    if game not in GAMES:
        raise BrokenRule("unknown_game", f"game must be one of {', '.join(GAMES)}; not {quoted(game)}")
    return GAMES[game]


def describe_games() -> list[GameDescription]:
    return [
        {
            "name": name,
            "seats": {"min": 1, "max": game.MAX_SEATS},
            "copies": game.COPIES.describe(),
            "bets_on": list(game.BETS_ON),
            "rules": {key: rule.describe() for key, rule in game.RULES.items()},
        }
        for name, game in GAMES.items()
    ]


def changed_rules(game: str, rules: Mapping[str, Any]) -> list[ChangedRule]:
    """The rules that differ from the game's defaults. A row of a pay table is named like `pays.flush`."""
    referee = referee_for(game)
    return [
        {
            "rule": name,
            "value": value,
            "default": rule.default,
            "pays": name.partition(".")[0] in referee.PAYING_RULES,
        }
        for name, rule, value in each_rule(referee.RULES, rules)
        if value != rule.default
    ]


def complete_terms(
    game: str,
    seats: Sequence[str],
    rules: Mapping[str, Any] | None = None,
    copies: int | None = None,
    bets: Sequence[Mapping[str, Any]] | None = None,
    unit: str | None = None,
) -> Terms:
    """The terms that were asked for, with a default for all that was left out. Raises BrokenRule."""
    referee = referee_for(game)
    if bets is None:
        on = referee.REQUIRED_BET
        bets = [{"seat": seat, "on": on, "amount": DEFAULT_BET} for seat in seats] if on else []
    terms: Terms = {
        "game": game,
        "rules": with_defaults(referee.RULES, rules or {}),
        "copies": referee.COPIES.default if copies is None else copies,
        "bets": [_complete_bet(bet, seats) for bet in bets],
        "unit": unit,
    }
    referee(terms, seats).check_terms()
    return terms


def _complete_bet(bet: Mapping[str, Any], seats: Sequence[str]) -> Bet:
    if bet.get("seat") is None and len(seats) != 1:
        raise BrokenRule("bets", "each bet must name its seat, unless there is only one")
    return {"seat": bet.get("seat") or seats[0], "on": bet.get("on") or "main", "amount": bet["amount"]}
