"""Python and JavaScript have referees of their own, and must give the same verdict on any game."""

from collections import Counter

import pytest

from tests.games.generate import honest_game, lying_game
from tests.verifier.both import in_javascript, in_python, outcome


def without_details(verdict):
    """Each language words the detail of a check, and of an unreadable file, in its own way."""
    checks = [check | {"detail": None} for check in verdict.get("checks", [])]
    return verdict | {"checks": checks, "error": None}


def outcomes_in_both(houses):
    cases = [(house.proof(log=None), house.evidence()) for house in houses]
    outcomes = Counter()
    for number, (case, theirs) in enumerate(zip(cases, in_javascript(cases), strict=True)):
        ours = in_python(*case)
        assert without_details(theirs) == without_details(ours), f"game {number}"
        outcomes[outcome(ours)] += 1
    return outcomes


SIZES = [100, pytest.param(1200, marks=pytest.mark.slow)]


@pytest.mark.parametrize("games", SIZES)
def test_on_honest_games(games):
    assert outcomes_in_both(map(honest_game, range(games))).keys() == {"verified", "void", "pending"}


@pytest.mark.parametrize("games", SIZES)
def test_on_signed_lies(games):
    outcomes = outcomes_in_both(map(lying_game, range(games)))
    assert outcomes.keys() >= {"unreadable", "rules", "client_seeds", "decisions", "server_seed", "game"}
