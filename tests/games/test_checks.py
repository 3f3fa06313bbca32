"""A signed lie against each rule of version 2 that the vectors leave out, in both languages."""

import pytest

from tests.games.house import House, Key
from tests.support.liar import classic, receipt
from tests.verifier.both import in_javascript, in_python, outcome

RULES = House().terms["rules"]
TWO_SEATS = {"s1": Key("s1"), "s2": "typed"}


def eleven(**fields):
    return House.dealing({"s1": "5 6", "dealer": "9"}, **fields)


def two_seats():
    return House.dealing({"s1": "5", "dealer": "9"}, seats=TWO_SEATS).shuffle()


def listing(*faces):
    """A live hand that lists these faces for the seat, the dealer and the seat, whatever was shuffled."""
    return House(terms={"copies": 1}).shuffle(tamper=lambda deck: [*faces, *deck[len(faces) :]])


def with_a_version_1_entry():
    house = eleven()
    house.receipts.append(receipt(classic().shuffle().entries[1]))
    return house


def with_the_dealers_blackjack_kept_back():
    house = House.dealing({"s1": "5", "dealer": "K A"})
    return house.shuffle(tamper=lambda deck: [*deck[:3], "2h", *deck[4:]])


def with_a_decision_after_the_end():
    house = eleven().shuffle().time_out()
    return house.add("decide", seat="s1", choice="stand", timeout=True, signature=None, cards=[])


CASES = {
    "a missing rule": ("unreadable", lambda: House(rules=dict(list(RULES.items())[1:]))),
    "an unknown rule": ("unreadable", lambda: House(rules=RULES | {"charlie": True})),
    "a number for a flag": ("unreadable", lambda: House(rules=RULES | {"peek": 1})),
    "a flag for a number": ("unreadable", lambda: House(rules=RULES | {"max_hands": True})),
    "a pay table with no rows": ("unreadable", lambda: House("video_poker", rules={"pays": {}})),
    "a version 1 entry": ("unreadable", with_a_version_1_entry),
    "unknown odds": ("rules", lambda: House(rules=RULES | {"blackjack_pays": "2:1"})),
    "nine decks": ("rules", lambda: House(copies=9)),
    "a table with no number": ("rules", lambda: House(table="t1")),
    "a close before the shuffle": ("rules", lambda: House().close(result=[])),
    "a second shuffle": ("rules", lambda: eleven().shuffle().shuffle()),
    "a seed too many": ("rules", lambda: eleven().shuffle([Key("s1").seed, "more"])),
    "a close that keeps the seed": ("rules", lambda: eleven().shuffle().play_out(server_seed=None)),
    "a void that keeps the seed": ("rules", lambda: House().void(server_seed=None)),
    "a void after the close": ("rules", lambda: eleven().shuffle().play_out().recover()),
    "a new log's void for another reason": ("rules", lambda: eleven().shuffle().recover(reason="expired")),
    "a stranger's decision": ("decisions", lambda: eleven().shuffle().time_out(seat="s9")),
    "a signed timeout": ("decisions", lambda: eleven().shuffle().decide("stand", timeout=True)),
    "a signature with no key": (
        "decisions",
        lambda: two_seats().decide("stand").decide("stand", signature="ab" * 64),
    ),
    "a decision out of turn": ("game", lambda: two_seats().time_out(seat="s2")),
    "a choice that is not allowed": (
        "game",
        lambda: two_seats().decide("stand").decide("stand", choice="insure"),
    ),
    "a decision after the end": ("game", with_a_decision_after_the_end),
    "a recovery of a finished game": ("game", lambda: eleven().shuffle().time_out().recover()),
    "a card that is not listed": ("game", lambda: eleven().shuffle().decide("hit", cards=[])),
    "a listed joker": ("game", lambda: House().shuffle(cards=[{"position": 0, "to": "s1", "face": "Xr"}])),
    "one card listed twice": ("game", lambda: listing("5h", "9c", "5h")),
    "false cards, while the seed is secret": ("pending", lambda: listing("5h", "9c", "5s")),
    "false cards, once it is not": ("game", lambda: listing("5h", "9c", "5s").play_out()),
    "a blackjack kept back, while the seed is secret": ("pending", with_the_dealers_blackjack_kept_back),
    "a blackjack kept back, once it is not": (
        "game",
        lambda: with_the_dealers_blackjack_kept_back().recover(),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_in_python(name):
    expected, house = CASES[name]
    assert outcome(in_python(house().proof())) == expected


def test_in_javascript():
    verdicts = in_javascript([(house().proof(), None) for _, house in CASES.values()])
    assert dict(zip(CASES, map(outcome, verdicts), strict=True)) == {name: CASES[name][0] for name in CASES}
