"""The hold'em example, against a real server."""

import pytest
from pokerkit import Automation, BoardDealing, CardBurning, HoleDealing, State

from examples import holdem
from examples.holdem import SEATS, Table, secrets_learnt
from fairdeal.client import Refused

pytestmark = pytest.mark.filterwarnings("error::UserWarning")  # pokerkit only warns of a card dealt twice


def call_down(state):
    state.check_or_call()


def fold_round(state):
    state.fold()


def three_fold(state):
    state.fold() if state.actor_index in (2, 3, 4) else state.check_or_call()


def all_in(state):
    if state.can_complete_bet_or_raise_to(holdem.STACK):
        state.complete_bet_or_raise_to(holdem.STACK)
    else:
        three_fold(state)


class OwnDeckUsed(Exception):
    pass


@pytest.fixture(autouse=True)
def tripwire(monkeypatch):
    """Every card passes here on its way into play, and a count means "take them from your own deck"."""
    check = State._verify_cards_consumption

    def named_cards_only(state, cards):
        if isinstance(cards, int):
            raise OwnDeckUsed
        return check(state, cards)

    monkeypatch.setattr(State, "_verify_cards_consumption", named_cards_only)


def played_by_pokerkit(hand):
    played = []
    for operation in hand.state.operations:
        match operation:
            case HoleDealing(player_index=index, cards=cards):
                played += [(hand.seats[index], repr(card)) for card in cards]
            case CardBurning(card=card):
                played.append(("burn", repr(card)))
            case BoardDealing(cards=cards):
                played += [("board", repr(card)) for card in cards]
    return played


def opened(verdict):
    return {pile for pile, cards in verdict["piles"].items() if any(card["face"] for card in cards)}


@pytest.mark.parametrize(
    ("act", "drawn", "folded"),
    [(call_down, 20, ()), (fold_round, 12, SEATS), (three_fold, 20, SEATS[2:5]), (all_in, 20, SEATS[3:5])],
)
def test_players_verify_their_own_cards_and_learn_no_folded_one(dealer, keys, act, drawn, folded):
    hand = Table(dealer, keys).play(SEATS, act)

    dealt = sorted(dealer.get(hand.deal).cards, key=lambda card: card.position)
    assert played_by_pokerkit(hand) == [(card.pile, card.face) for card in dealt]
    assert len(dealt) == drawn
    assert sum(hand.state.stacks) == 6 * holdem.STACK

    assert not set(hand.shown) & set(folded)
    if act is not fold_round:
        winners = {seat for seat, won in zip(SEATS, hand.state.payoffs, strict=True) if won > 0}
        assert hand.shown and winners <= set(hand.shown)
    assert list(hand.verdicts) == list(SEATS)
    for seat, verdict in hand.verdicts.items():
        assert (verdict["verdict"], verdict["personal"]) == ("verified", True)
        assert opened(verdict) - {"board"} == {seat, *hand.shown}


def test_a_seat_that_sends_no_seed_is_dealt_out(dealer, keys):
    hand = Table(dealer, keys).play(SEATS, call_down, silent=["s4"])
    (voided,) = hand.voided
    assert hand.seats == list(voided) == ["s1", "s2", "s3", "s5", "s6"]
    assert {verdict["verdict"] for verdict in voided.values()} == {"void"}
    assert all(verdict["personal"] for verdict in hand.verdicts.values())
    assert hand.deal.number == 2


def test_players_notice_a_deal_that_was_hidden_from_them(dealer, keys):
    table = Table(dealer, keys)
    dealer.create(table=table.name)
    with pytest.raises(Refused, match="number is '2', not the agreed '1'"):
        table.play(SEATS)


def test_a_proof_that_opened_too_much_would_be_counted(dealer, keys):
    hand = Table(dealer, keys).play(SEATS, fold_round)
    assert secrets_learnt(hand, "s1") == 0
    hand.verdicts["s1"] = hand.verdicts["s2"]
    assert secrets_learnt(hand, "s1") == 2


@pytest.mark.parametrize(
    "automation", [Automation.HOLE_DEALING, Automation.CARD_BURNING, Automation.BOARD_DEALING]
)
def test_pokerkit_using_its_own_deck_would_be_caught(dealer, keys, monkeypatch, automation):
    monkeypatch.setattr(holdem, "AUTOMATIONS", (*holdem.AUTOMATIONS, automation))
    with pytest.raises(OwnDeckUsed):
        Table(dealer, keys).play(SEATS, call_down)
