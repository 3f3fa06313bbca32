"""The kinds of five-card poker hand, and how many of each a deck holds."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import comb, prod

from fairdeal.games.cards import RANKS, SUITS

HAND = 5
KINDS = (
    "five of a kind",
    "straight flush",
    "four of a kind",
    "full house",
    "flush",
    "straight",
    "three of a kind",
    "two pair",
    "one pair",
    "high card",
)

_BY_SHAPE = {
    (5,): "five of a kind",
    (1, 4): "four of a kind",
    (2, 3): "full house",
    (1, 1, 3): "three of a kind",
    (1, 2, 2): "two pair",
    (1, 1, 1, 2): "one pair",
    (1, 1, 1, 1, 1): "high card",
}
_STRAIGHTS = {frozenset((RANKS + "A")[low : low + HAND]) for low in range(10)}


def kind(faces: Sequence[str]) -> int:
    """A hand's index in KINDS."""
    ranks, suits = zip(*faces, strict=True)
    return _kind(tuple(sorted(ranks)), len(set(suits)) == 1)


def hands(faces: Sequence[str]) -> list[int]:
    """How many hands of each kind can be picked from `faces`, which may repeat."""
    of_face, of_rank = Counter(faces), Counter(face[0] for face in faces)
    totals = [0] * len(KINDS)
    for ranks in combinations_with_replacement(sorted(of_rank), HAND):
        needed = Counter(ranks).items()
        ways = prod(comb(of_rank[rank], count) for rank, count in needed)
        suited = sum(prod(comb(of_face[rank + suit], count) for rank, count in needed) for suit in SUITS)
        totals[_kind(ranks, True)] += suited
        totals[_kind(ranks, False)] += ways - suited
    return totals


@cache
def _kind(ranks: tuple[str, ...], suited: bool) -> int:
    # With copies a hand can be two things at once, say a flush and a pair. It counts as the higher.
    names = [_BY_SHAPE[tuple(sorted(Counter(ranks).values()))]]
    if suited:
        names.append("flush")
    if frozenset(ranks) in _STRAIGHTS:
        names.append("straight flush" if suited else "straight")
    return min(map(KINDS.index, names))
