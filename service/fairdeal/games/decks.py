"""The decks that have names. A released deck never changes: its order decides what a seed deals."""

from .cards import JOKERS, RANKS, SUITS


def _with_ranks(ranks: str) -> tuple[str, ...]:
    return tuple(rank + suit for suit in SUITS for rank in ranks)


DECKS = {
    "standard": _with_ranks(RANKS),
    "jokers": (*_with_ranks(RANKS), *JOKERS),
    "short": _with_ranks("A6789TJQK"),
    "piquet": _with_ranks("A789TJQK"),
    "euchre": _with_ranks("A9TJQK"),
    "pinochle": _with_ranks("A9TJQK") * 2,
    "spanish21": _with_ranks("A23456789JQK"),
}
