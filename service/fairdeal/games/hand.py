"""The hand limit: when a hand goes over it, one card of the rarest value goes."""

from collections import Counter
from collections.abc import Sequence

from .cards import read_rank

_LOW_TO_HIGH = "23456789TJQKA"

# What cards are sorted by: a rank's height, or else the text without its case and then with it.
Value = tuple[int, str, str]


def limit_hand(cards: Sequence[str], limit: int = 5) -> list[str]:
    """The sorted hand that is left when `cards` come one at a time to a hand of at most `limit`."""
    gone, values = set(discards(cards, limit)), _values(cards)
    kept = [(values[index], card) for index, card in enumerate(cards) if index not in gone]
    return [card for _, card in sorted(kept)]


def discards(cards: Sequence[str], limit: int = 5) -> list[int]:
    """The indexes of the cards that go, in the order of their going.

    The new card counts. On a tie the lowest value goes, and among equal values the earliest card.
    """
    if limit < 1:
        raise ValueError(f"the limit must be at least 1, not {limit}")
    values = _values(cards)
    hand: list[int] = []
    gone: list[int] = []
    for index in range(len(cards)):
        hand.append(index)
        if len(hand) > limit:
            held = Counter(values[card] for card in hand)
            _, _, rarest = min((held[values[card]], values[card], card) for card in hand)
            gone.append(rarest)
            hand.remove(rarest)
    return gone


def _values(cards: Sequence[str]) -> list[Value]:
    """Ranks, if every card has one; otherwise the text, in alphabetical order."""
    ranks = list(filter(None, map(read_rank, cards)))
    if len(ranks) == len(cards):
        return [(_LOW_TO_HIGH.index(rank), "", "") for rank in ranks]
    return [(0, card.casefold(), card) for card in cards]
