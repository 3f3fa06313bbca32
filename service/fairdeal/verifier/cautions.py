"""What a reader should know about a deal that failed no check.

Each caution is a way in which the operator could have had a hand in the cards, or something left unchecked.
"""

from collections.abc import Iterator
from typing import NamedTuple

from fairdeal.games.decks import DECKS
from fairdeal.protocol.v1.entries import Deck

from .checks import Verdict
from .words import counted, runs


class Caution(NamedTuple):
    kind: str  # the same words for every deal that has it, so that they can be counted
    text: str


def preset_of(deck: Deck) -> str | None:
    return next((name for name, faces in DECKS.items() if list(faces) == deck["cards"]), None)


def cautions(verdict: Verdict, deck: Deck) -> Iterator[Caution]:
    if (summary := verdict["summary"]) is None:
        return
    if not preset_of(deck):
        yield Caution(
            "a deck that is no preset",
            f"The deck is no known preset: it lists {counted(len(deck['cards']), 'face')}, "
            f"{len(set(deck['cards']))} different. Make sure that it is right for your game.",
        )
    if abandoned := summary["abandoned"]:
        yield Caution(
            "an abandoned round",
            f"{counted(len(abandoned), 'round')} abandoned before any shuffle (step {runs(abandoned)}). "
            "A missing seed does that, but so could an operator that wanted other terms.",
        )
    if summary["rounds"] > 1:
        yield Caution(
            "several rounds",
            f"The deal has {summary['rounds']} rounds. Each shuffle is proved, but not the choice of "
            "which cards were left in its pool, or taken back into it.",
        )
    if undrawn := summary["plan_undrawn"]:
        yield Caution(
            "an unfinished plan",
            f"The plan is unfinished, by {counted(undrawn, 'card')}. "
            "That is normal if the hand ended early, or is still going on.",
        )
    if moved := summary["moved"]:
        yield Caution(
            "moved cards",
            f"{counted(len(moved), 'card')} moved after being dealt (position {runs(moved)}). "
            "Moves are signed, but only the game's rules say whether they were right.",
        )
    if secret := sum(card["face"] is None for pile in verdict["piles"].values() for card in pile):
        yield Caution(
            "cards face down", f"{counted(secret, 'card')} face down in this proof, so not checked."
        )
    log = next(check for check in verdict["checks"] if check["name"] == "log")
    if log["result"] == "skipped" and verdict["verdict"] != "pending":
        yield Caution("no check of the log", f"The public log was not checked: {log['detail']}.")
