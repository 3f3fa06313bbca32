"""What happened to one seat, in a sentence. It is put together from a game's view, for any game."""

from collections.abc import Sequence

from .views import GameView


def sentence(game: GameView, seat: str, you: bool = True) -> str:
    """Such as "You bet 100, split eights and doubled; the dealer bust; you are owed 600." """
    phrases = next(actions["phrases"] for actions in game["actions"] if actions["seat"] == seat)
    clauses = [f"{'You' if you else seat} {_listed([_bets(game, seat), *phrases])}"]
    if any(decision["timeout"] and decision["seat"] == seat for decision in game["decisions"]):
        clauses.append("you were timed out" if you else f"{seat} was timed out")
    if game["result"] and game["outcome"]:
        owed = _amount(game, next(each["returned"] for each in game["result"] if each["seat"] == seat))
        clauses += [game["outcome"], f"you are owed {owed}" if you else f"{seat} is owed {owed}"]
    return "; ".join(clauses) + "."


def _bets(game: GameView, seat: str) -> str:
    bets = [
        _amount(game, bet["amount"]) + ("" if bet["on"] == "main" else f" on {bet['on']}")
        for bet in game["bets"]
        if bet["seat"] == seat
    ]
    return f"bet {_listed(bets)}" if bets else "made no bet"


def _amount(game: GameView, amount: int) -> str:
    return f"{amount} {game['unit']}" if game["unit"] else str(amount)


def _listed(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
