"""Blackjack, with doubling, splitting, insurance and late surrender."""

from dataclasses import dataclass
from typing import ClassVar

from fairdeal.errors import BrokenRule

from .referee import Play, Referee, hand_view, rank_of
from .rules import Between, OneOf, Rules
from .views import HandView, Turn

DEALER = "dealer"
ACE = 1

_BLACKJACK_ODDS = {"3:2": (3, 2), "6:5": (6, 5), "1:1": (1, 1)}
_TOTALS_THAT_DOUBLE = {"any": range(22), "9-11": range(9, 12), "10-11": range(10, 12)}
_PAIRS = ("aces", "twos", "threes", "fours", "fives", "sixes", "sevens", "eights", "nines", "tens")


def value_of(face: str) -> int:
    return min(rank_of(face), 10)


@dataclass(eq=False)
class Hand:
    cards: list[str]
    stake: int = 0
    from_split: bool = False
    doubled: bool = False
    surrendered: bool = False

    @property
    def total(self) -> int:
        return sum(map(value_of, self.cards)) + (10 if self.is_soft else 0)

    @property
    def is_soft(self) -> bool:
        """Whether an ace counts as 11."""
        values = [value_of(card) for card in self.cards]
        return ACE in values and sum(values) + 10 <= 21

    @property
    def is_bust(self) -> bool:
        return self.total > 21

    @property
    def is_blackjack(self) -> bool:
        return len(self.cards) == 2 and self.total == 21 and not self.from_split

    @property
    def is_pair(self) -> bool:
        return len(self.cards) == 2 and value_of(self.cards[0]) == value_of(self.cards[1])

    @property
    def is_split_ace(self) -> bool:
        return self.from_split and value_of(self.cards[0]) == ACE

    def notes(self) -> list[str]:
        applies = {
            "soft": self.is_soft and not self.is_blackjack,
            "blackjack": self.is_blackjack,
            "doubled": self.doubled,
            "surrendered": self.surrendered,
            "bust": self.is_bust,
        }
        return [note for note in applies if applies[note]]


class Blackjack(Referee):
    NAME = "blackjack"
    COPIES = Between(1, 8, default=6)
    MAX_SEATS = 7
    RULES: ClassVar[Rules] = {
        "hit_soft_17": OneOf(False, True),
        "resplit_aces": OneOf(False, True),
        "hit_split_aces": OneOf(False, True),
        "surrender": OneOf(False, True),
        "double_after_split": OneOf(True, False),
        "insurance": OneOf(True, False),
        "peek": OneOf(True, False),
        "blackjack_pays": OneOf(*_BLACKJACK_ODDS),
        "double": OneOf(*_TOTALS_THAT_DOUBLE),
        "max_hands": Between(1, 4, default=4),
    }
    PAYING_RULES = ("blackjack_pays",)

    @property
    def piles(self) -> list[str]:
        return [*self.seats, DEALER]

    def check_seats(self) -> None:
        super().check_seats()
        if DEALER in self.seats:
            raise BrokenRule("game_seats", f"blackjack has a pile named {DEALER!r}; rename that seat")
        # This leaves every stack 26 cards or more, so the dealer's never runs out.
        if len(self.seats) >= 2 * self.terms["copies"]:
            detail = f"{len(self.seats)} seats need at least {len(self.seats) // 2 + 1} copies of the deck"
            raise BrokenRule("game_seats", detail)

    def play(self) -> Play:
        self.deal()
        if self.rules["insurance"] and value_of(self.dealer.cards[0]) == ACE:
            yield from self.offer_insurance()
        if not (self.rules["peek"] and self.hole_makes_blackjack()):
            for seat in self.seats:
                # A split puts a new hand into this list, just after the one in play.
                for hand in self.hands_of[seat]:
                    yield from self.play_hand(seat, hand)
        self.play_dealer()

    def deal(self) -> None:
        self.hands_of = {seat: [Hand([self.take(seat)], self.main_bet(seat))] for seat in self.seats}
        self.dealer = Hand([self.take(DEALER)])
        for seat in self.seats:
            self.hands_of[seat][0].cards.append(self.take(seat))
        self.insurance: dict[str, int] = {}
        self.deeds: dict[str, list[str]] = {seat: [] for seat in self.seats}

    def offer_insurance(self) -> Play:
        for seat in self.seats:
            self.in_play = self.hands_of[seat][0]
            choice = yield Turn(seat=seat, choices=["insure", "decline"], default="decline")
            if choice == "insure":
                self.insurance[seat] = self.main_bet(seat) // 2
                self.deeds[seat].append("took insurance")

    def hole_makes_blackjack(self) -> bool:
        # A blackjack is turned up at once, so a hole card that nobody has been shown makes none.
        hole = self.peek(DEALER)
        return hole is not None and Hand([*self.dealer.cards, hole]).is_blackjack

    def play_hand(self, seat: str, hand: Hand) -> Play:
        self.in_play = hand
        while True:
            if len(hand.cards) == 1 and self.has_cards(seat):
                hand.cards.append(self.take(seat))
            choices = self.choices(seat, hand)
            if choices == ["stand"]:
                return
            match (yield Turn(seat=seat, choices=choices, default="stand")):
                case "hit":
                    self.deeds[seat].append("hit")
                    hand.cards.append(self.take(seat))
                case "stand":
                    return
                case "double":
                    self.deeds[seat].append("doubled")
                    hand.stake, hand.doubled = 2 * hand.stake, True
                    hand.cards.append(self.take(seat))
                    return
                case "split":
                    self.deeds[seat].append(f"split {_PAIRS[value_of(hand.cards[0]) - 1]}")
                    hands = self.hands_of[seat]
                    hands.insert(hands.index(hand) + 1, Hand([hand.cards.pop()], hand.stake, from_split=True))
                    hand.from_split = True
                case "surrender":
                    self.deeds[seat].append("surrendered")
                    hand.surrendered = True
                    return

    def choices(self, seat: str, hand: Hand) -> list[str]:
        rules, total, has_two_cards = self.rules, hand.total, len(hand.cards) == 2
        if total >= 21 or not self.has_cards(seat):
            return ["stand"]
        may_hit = rules["hit_split_aces"] or not hand.is_split_ace
        allowed = {
            "hit": may_hit,
            "stand": True,
            "double": may_hit
            and has_two_cards
            and total in _TOTALS_THAT_DOUBLE[rules["double"]]
            and (rules["double_after_split"] or not hand.from_split),
            "split": hand.is_pair
            and len(self.hands_of[seat]) < rules["max_hands"]
            and (rules["resplit_aces"] or not hand.is_split_ace),
            "surrender": rules["surrender"] and has_two_cards and not hand.from_split,
        }
        return [choice for choice in allowed if allowed[choice]]

    def play_dealer(self) -> None:
        dealer = self.dealer
        dealer.cards.append(self.take(DEALER))
        hands = [hand for seat in self.seats for hand in self.hands_of[seat]]
        if all(hand.is_bust or hand.surrendered or hand.is_blackjack for hand in hands):
            return
        while dealer.total < 17 or (dealer.total == 17 and dealer.is_soft and self.rules["hit_soft_17"]):
            dealer.cards.append(self.take(DEALER))

    def returned_on(self, hand: Hand) -> int:
        dealer = self.dealer
        if dealer.is_blackjack:
            return hand.stake if hand.is_blackjack else 0
        if hand.is_blackjack:
            wins, for_each = _BLACKJACK_ODDS[self.rules["blackjack_pays"]]
            return hand.stake + hand.stake * wins // for_each
        if hand.surrendered:
            return hand.stake // 2
        if hand.is_bust:
            return 0
        if dealer.is_bust or dealer.total < hand.total:
            return 2 * hand.stake
        return hand.stake if dealer.total == hand.total else 0

    def settle(self, seat: str) -> tuple[int, int]:
        hands, insurance = self.hands_of[seat], self.insurance.get(seat, 0)
        staked = sum(hand.stake for hand in hands) + insurance
        returned = sum(map(self.returned_on, hands)) + (3 * insurance if self.dealer.is_blackjack else 0)
        return staked, returned

    # How the game is shown and told.

    def hands(self) -> list[HandView]:
        views = [self.view_of(seat, hand) for seat in self.seats for hand in self.hands_of[seat]]
        dealer = self.dealer
        hole = [None] if len(dealer.cards) == 1 else []
        return [*views, hand_view(DEALER, [*dealer.cards, *hole], total=dealer.total, notes=dealer.notes())]

    def view_of(self, seat: str, hand: Hand) -> HandView:
        is_insured = seat in self.insurance and hand is self.hands_of[seat][0]
        return hand_view(
            seat,
            hand.cards,
            total=hand.total,
            notes=hand.notes() + (["insured"] if is_insured else []),
            stake=hand.stake,
            returned=self.returned_on(hand) if self.result else None,
            active=self.turn is not None and hand is self.in_play,
        )

    def extra_stakes(self, turn: Turn) -> dict[str, int]:
        bet = self.main_bet(turn["seat"])
        stakes = {"insure": bet // 2, "double": bet, "split": bet}
        return {choice: stakes[choice] for choice in turn["choices"] if choice in stakes}

    def phrases(self, seat: str) -> list[str]:
        hands, phrases = self.hands_of[seat], list(dict.fromkeys(self.deeds[seat]))
        chosen = {decision["choice"] for decision in self.decisions if decision["seat"] == seat}
        if hands[0].is_blackjack:
            phrases.append("had blackjack")
        elif all(hand.is_bust for hand in hands):
            phrases.append("bust")
        elif "stand" in chosen and chosen.isdisjoint({"hit", "double", "split"}):
            phrases.append("stood")
        return phrases

    def outcome(self) -> str:
        if self.dealer.is_blackjack:
            return "the dealer had blackjack"
        return "the dealer bust" if self.dealer.is_bust else f"the dealer had {self.dealer.total}"
