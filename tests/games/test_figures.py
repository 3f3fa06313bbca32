"""The published odds of each game, reproduced through its referee.

`python -m tests.games.test_figures HANDS` runs the blackjack simulation for as long as you like.
"""

import random
import statistics
import sys
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, perm, prod, sqrt

import pytest

from fairdeal.games.cards import RANKS
from fairdeal.games.decks import DECKS
from fairdeal.games.referees import GAMES, complete_terms
from tests.games.strategy import basic_strategy


def dealt(terms, face_at):
    referee = GAMES[terms["game"]](terms, ["s1"])
    referee.start(face_at)
    return referee


def test_baccarat_exactly():
    """Every order of six cards from eight decks, grouped by the values of the cards that are turned."""
    in_shoe = dict.fromkeys("A23456789", 32) | {"T": 128}
    terms = complete_terms("baccarat", ["s1"], bets=[{"on": "banker", "amount": 100}])
    winner_by_return, orders = {195: "banker", 0: "player", 100: "tie"}, Counter()

    def play(ranks, ways):
        try:
            referee = dealt(terms, lambda position: ranks[position] + "h")
        except KeyError as wanted:
            for rank in in_shoe:
                play(ranks | {wanted.args[0]: rank}, ways)
        else:
            ways *= prod(perm(in_shoe[rank], n) for rank, n in Counter(ranks.values()).items())
            unturned = perm(416 - len(ranks), 6 - len(ranks))
            orders[winner_by_return[referee.result[0]["returned"]]] += ways * unturned

    # The order of a hand's first two cards makes no difference, so each pair is played once.
    for player, banker in product(combinations_with_replacement(in_shoe, 2), repeat=2):
        play({0: player[0], 1: banker[0], 2: player[1], 3: banker[1]}, len(set(player)) * len(set(banker)))
    assert orders == {
        "banker": 2_292_252_566_437_888,
        "player": 2_230_518_282_592_256,
        "tie": 475_627_426_473_216,
    }


def test_video_poker_exactly():
    """Every hand of five cards, grouped by its ranks and by whether it is of one suit."""
    terms, hands = complete_terms("video_poker", ["s1"], bets=[{"amount": 1}]), Counter()
    for ranks in combinations_with_replacement(RANKS, 5):
        flushes = 4 if len(set(ranks)) == 5 else 0
        others = prod(comb(4, n) for n in Counter(ranks).values()) - flushes
        for suits, ways in [("hhhhh", flushes), ("hscdh", others)]:
            if ways:
                referee = dealt(
                    terms, [rank + suit for rank, suit in zip(ranks, suits, strict=True)].__getitem__
                )
                referee.decide("hold:11111")
                hands[referee.result[0]["returned"]] += ways
    assert hands.total() == 2_598_960
    paying = {800: 4, 50: 36, 25: 624, 9: 3_744, 6: 5_108, 4: 10_200, 3: 54_912, 2: 123_552, 1: 337_920}
    assert {pays: ways for pays, ways in hands.items() if pays} == paying


HILO_STRATEGIES = {
    "one guess": lambda cards, choices: choices[0] if len(cards) == 1 else "cash_out",
    "three guesses, lower if it can be": lambda cards, choices: choices[-2] if len(cards) < 4 else "cash_out",
    "on after a face card": lambda cards, choices: (
        choices[0] if len(cards) == 1 or (len(cards) < 4 and cards[-1] in "JQK") else "cash_out"
    ),
}


@pytest.mark.parametrize("strategy", HILO_STRATEGIES)
@pytest.mark.parametrize(("copies", "edge"), [(1, 100), (3, 250)])
def test_hilo_returns_one_less_the_edge_exactly(strategy, copies, edge):
    terms = complete_terms("hilo", ["s1"], rules={"edge": edge, "max_win": 5000}, copies=copies)

    def expected_multiplier(ranks):
        try:
            referee = dealt(terms, lambda position: ranks[position] + "h")
            while referee.turn:
                referee.decide(
                    HILO_STRATEGIES[strategy](ranks[: len(referee.turned)], referee.turn["choices"])
                )
        except IndexError:
            left = {rank: 4 * copies - ranks.count(rank) for rank in RANKS}
            return sum(n * expected_multiplier(ranks + rank) for rank, n in left.items()) / sum(left.values())
        multiplier = referee.view()["multiplier"]
        return Fraction(int(multiplier["numerator"]), int(multiplier["denominator"]))

    assert expected_multiplier("") == 1 - Fraction(edge, 10_000)


def blackjack_edge(hands):
    """The house's edge over this many seeded hands, and its standard error."""
    terms, shoe, source = complete_terms("blackjack", ["s1"]), DECKS["standard"] * 6, random.Random(21)

    def house_win():
        # Each position gets its card when it is first looked at, which is a shuffle of the part in use.
        left, known = list(shoe), {}

        def face_at(position):
            if position not in known:
                known[position] = left.pop(source.randrange(len(left)))
            return known[position]

        referee = dealt(terms, face_at)
        while referee.turn:
            referee.decide(basic_strategy(referee.hands(), referee.turn["choices"]))
        return (referee.result[0]["staked"] - referee.result[0]["returned"]) / 100

    wins = Counter(house_win() for _ in range(hands))
    return statistics.fmean(wins.elements()), statistics.stdev(wins.elements()) / sqrt(hands)


@pytest.mark.slow
def test_blackjack_by_simulation():
    edge, error = blackjack_edge(200_000)
    assert error < 0.003
    assert abs(edge - 0.004) < 3 * error


if __name__ == "__main__":
    edge, error = blackjack_edge(int(sys.argv[1]))
    print(f"house edge {edge:.3%}, standard error {error:.3%}")
