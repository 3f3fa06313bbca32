"""Exact distributions, for a deck in which every order is equally likely. Item k is the chance of k."""

from itertools import product
from math import comb

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def fixed_points(size: int) -> Floats:
    """Cards left where they began: 1/k!, times the chance that the others are all moved."""
    inverse_factorials = np.cumprod(1 / np.maximum(np.arange(size + 1), 1))
    all_moved = np.cumsum(inverse_factorials * (-1.0) ** np.arange(size + 1))
    return np.asarray(inverse_factorials * all_moved[::-1])


def rising_runs(size: int) -> Floats:
    """Stretches of rising card numbers: the Eulerian numbers over size!."""
    runs = np.arange(size + 1)
    chances = np.where(runs == 1, 1.0, 0.0)
    for cards in range(2, size + 1):
        # The highest card, put at the end of a run, adds none; anywhere else it adds one.
        chances = (runs * chances + (cards - runs + 1) * np.roll(chances, 1)) / cards
    return chances


def shared_cards(size: int, hand: int) -> Floats:
    """Cards common to two hands from separate shuffles: hypergeometric."""
    hands = comb(size, hand)
    return np.array([comb(hand, k) * comb(size - hand, hand - k) / hands for k in range(hand + 1)])


def cards_to_collect(size: int, kinds: int) -> Floats:
    """Cards dealt until each kind has come, card k being of kind k mod `kinds`.

    By inclusion and exclusion over the kinds still missing, of which `large` have one card more.
    """
    each, large = divmod(size, kinds)
    left = np.arange(size, 0, -1)
    complete = np.zeros(size)
    for i, j in product(range(large + 1), range(kinds - large + 1)):
        avoided = np.cumprod(np.maximum(left - i * (each + 1) - j * each, 0) / left)
        complete += (-1) ** (i + j) * comb(large, i) * comb(kinds - large, j) * avoided
    return np.maximum(np.diff(complete, prepend=[0, 0]), 0)
