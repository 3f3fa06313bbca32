"""Six-handed no-limit hold'em. pokerkit runs the betting, and every card comes from fairdeal.

    python -m examples.holdem URL --key VERIFIER_KEY --hands 10

The deal is `reveal="cards"`, so a hand that folds or mucks stays secret for ever. Each `Player` here stands
for code on a player's own device: it gets its receipts, its cards and its seat's proof, and nothing else.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from pokerkit import Automation, NoLimitTexasHoldem, State

from fairdeal import Verdict
from fairdeal.client import Deal, Dealer, Player

from .command import report, run

SEATS = ("s1", "s2", "s3", "s4", "s5", "s6")
BLINDS, STACK = (1, 2), 200

# Chips only. Were burning or dealing automated, or called with no card, pokerkit would use its own deck.
AUTOMATIONS = (
    Automation.ANTE_POSTING,
    Automation.BET_COLLECTION,
    Automation.BLIND_OR_STRADDLE_POSTING,
    Automation.HAND_KILLING,
    Automation.CHIPS_PUSHING,
    Automation.CHIPS_PULLING,
)

Strategy = Callable[[State], object]


@dataclass
class Hand:
    deal: Deal
    seats: list[str]
    state: State
    shown: list[str]  # The seats that showed down.
    verdicts: dict[str, Verdict]
    voided: list[dict[str, Verdict]]  # The verdicts on each deal that was called off first.


def at_random(state: State) -> None:
    roll = secrets.randbelow(100)
    if roll < 15 and state.can_complete_bet_or_raise_to():
        state.complete_bet_or_raise_to(
            state.max_completion_betting_or_raising_to_amount if roll < 1 else None
        )
    elif roll < 55 and state.checking_or_calling_amount:
        state.fold()
    else:
        state.check_or_call()


class Table:
    def __init__(self, dealer: Dealer, keys: list[str]) -> None:
        self.dealer, self.keys = dealer, keys
        self.name = f"holdem-{secrets.token_hex(4)}"
        self.number = 0  # The players count for themselves, so that a hidden deal would show as a gap.

    def play(self, seats: Sequence[str], act: Strategy = at_random, silent: Collection[str] = ()) -> Hand:
        """One hand, with `seats` from the small blind round to the button. `silent` seats send no seed."""
        deal, players, seeds = self._commit(seats, silent)
        voided = []
        while len(seeds) < len(players):
            # No seed is ever made up or left out: call the deal off, and deal again with fresh seeds.
            self.dealer.void(deal, "seed_missing")
            voided.append({seat: players[seat].verify(self.dealer.proof(deal)) for seat in seeds})
            deal, players, seeds = self._commit(list(seeds), silent)

        deal = self.dealer.shuffle(deal, seeds, draw=2 * len(players))
        state = NoLimitTexasHoldem.create_state(AUTOMATIONS, True, 0, BLINDS, BLINDS[1], STACK, len(players))
        for card in deal.cards:
            state.deal_hole(card.face, list(players).index(card.pile))
        for seat, player in players.items():
            player.saw(seat, deal.faces(seat))

        shown = self._play_out(deal, players, state, act)
        deal = self.dealer.close(deal)
        verdicts = {seat: player.verify(self.dealer.proof(deal, seat)) for seat, player in players.items()}
        return Hand(deal, list(players), state, shown, verdicts, voided)

    def _commit(
        self, seats: Sequence[str], silent: Collection[str]
    ) -> tuple[Deal, dict[str, Player], dict[str, str]]:
        players = {seat: Player(self.keys, seat) for seat in seats}
        hashes = {seat: player.offer() for seat, player in players.items()}
        deal = self.dealer.create(reveal="cards", plan="holdem", table=self.name, seats=hashes)
        self.number += 1
        seeds = {
            seat: player.release(
                deal.for_player(), reveal="cards", plan="holdem", table=self.name, number=self.number
            )
            for seat, player in players.items()
            if seat not in silent
        }
        return deal, players, seeds

    def _play_out(self, deal: Deal, players: dict[str, Player], state: State, act: Strategy) -> list[str]:
        board: list[str] = []
        shown: list[str] = []
        while state.status:
            if state.actor_index is not None:
                act(state)
            elif state.showdown_index is not None:
                seat = list(players)[state.showdown_index]
                if state.show_or_muck_hole_cards().hole_cards:
                    self.dealer.show(deal, seat)
                    shown.append(seat)
                    for player in players.values():
                        player.saw(seat, deal.faces(seat))
            else:
                drawn = self.dealer.draw(deal, 2 if board else 4, show=["board"])
                street = drawn.faces("board")
                state.burn_card(*drawn.faces("burn"))
                state.deal_board("".join(street))
                board += street
                for player in players.values():
                    player.saw("board", board)
        return shown


def secrets_learnt(hand: Hand, seat: str) -> int:
    """How many cards this seat's proof opens that were neither its own nor shown."""
    piles = hand.verdicts[seat]["piles"]
    others = piles.keys() - {seat, "board", *hand.shown}
    return sum(card["face"] is not None for pile in others for card in piles[pile])


def main(dealer: Dealer, keys: list[str], hands: int) -> None:
    """Play hold'em. In the first hand of every twenty, one seat never sends its seed."""
    table, totals = Table(dealer, keys), Counter[str]()
    for count in range(hands):
        seats = SEATS[count % 6 :] + SEATS[: count % 6]
        hand = table.play(seats, silent=() if count % 20 else seats[-1:])
        pot = ", ".join(
            f"{s} +{won}" for s, won in zip(hand.seats, hand.state.payoffs, strict=True) if won > 0
        )
        print(f"deal {hand.deal.number}: {pot or 'a split pot'}  {hand.deal.verify_url}")
        totals["hands"] += 1
        totals["showdowns"] += bool(hand.shown)
        totals["deals voided for a missing seed"] += len(hand.voided)
        totals["hole cards kept secret"] += 2 * (len(hand.seats) - len(hand.shown))
        totals["secret cards that a player learnt"] += sum(secrets_learnt(hand, s) for s in hand.seats)
        for verdicts in (*hand.voided, hand.verdicts):
            totals.update(f"verdicts ({report(seat, verdict)})" for seat, verdict in verdicts.items())
    for what, total in totals.items():
        print(f"{what}: {total}")


if __name__ == "__main__":
    run(main, "hands")
