"""What every referee shares: the terms, a stack of cards for each pile, and the taking of turns."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from typing import ClassVar

from fairdeal.encoding import quoted
from fairdeal.errors import BrokenRule, NotAllowedNow, Violation
from fairdeal.games.decks import DECKS

from .rules import Between, Rules, check_ranges
from .views import Bet, Decision, GameView, HandView, Multiplier, Payout, Terms, Turn, TurnedCard

DECK = DECKS["standard"]
DEFAULT_BET = 100
MAX_BET = 10**12

# The face at a position of the shuffled deck, or None where it is not known.
FaceAt = Callable[[int], str | None]

# A game in play. It yields each turn, and is sent the choice.
Play = Generator[Turn, str, None]


class Referee(ABC):
    """One game, from its terms to its result. A subclass declares its terms, and writes its rules as `play`.

    The dealer starts it with the whole deck. A player starts it with only the faces listed so far.
    """

    NAME: ClassVar[str]
    RULES: ClassVar[Rules]
    PAYING_RULES: ClassVar[tuple[str, ...]]  # The rules that set what a bet pays.
    COPIES: ClassVar[Between]
    MAX_SEATS: ClassVar[int] = 1
    BETS_ON: ClassVar[tuple[str, ...]] = ("main",)
    REQUIRED_BET: ClassVar[str | None] = "main"  # What every seat must bet on.

    def __init__(self, terms: Terms, seats: Sequence[str]) -> None:
        self.terms, self.rules, self.seats = terms, terms["rules"], list(seats)
        self.size = len(DECK) * terms["copies"]
        self.turned: list[TurnedCard] = []
        self.decisions: list[Decision] = []
        self.turn: Turn | None = None
        self.result: list[Payout] | None = None
        self.started = False

    # What each game writes.

    @property
    def piles(self) -> list[str]:
        """The piles, in the order in which the deck is dealt round them."""
        return self.seats

    @abstractmethod
    def play(self) -> Play | None:
        """Play the game through, yielding a Turn for each decision. A game with none simply returns."""

    @abstractmethod
    def settle(self, seat: str) -> tuple[int, int]:
        """What a seat staked, and what is returned to it, once the game is over."""

    @abstractmethod
    def hands(self) -> list[HandView]:
        """The turned cards, as they lie on the table."""

    @abstractmethod
    def outcome(self) -> str:
        """How the game ended, as a clause such as "the dealer bust"."""

    def phrases(self, seat: str) -> list[str]:
        """What a seat has done beside betting, such as "doubled"."""
        return []

    def extra_stakes(self, turn: Turn) -> dict[str, int]:
        """What each choice of this turn would add to the seat's stake."""
        return {}

    def multiplier(self) -> Multiplier | None:
        return None

    def check_seats(self) -> None:
        if not 1 <= len(self.seats) <= self.MAX_SEATS:
            allowed = "one seat" if self.MAX_SEATS == 1 else f"1 to {self.MAX_SEATS} seats"
            raise BrokenRule("game_seats", f"{self.NAME} takes {allowed}, not {len(self.seats)}")

    # What a game's rules may use.

    def take(self, pile: str) -> str:
        """Turn up the next card of a pile's stack, and return its face."""
        position = self._next[pile]
        face = self._face_at(position)
        if face is None:
            raise Violation(f"the rules turn up position {position}, and it is not listed")
        self._next[pile] += len(self._next)
        self.turned.append({"position": position, "to": pile, "face": face})
        return face

    def peek(self, pile: str) -> str | None:
        """The face of a pile's next card, if it is known. The card stays down."""
        return self._face_at(self._next[pile])

    def has_cards(self, pile: str) -> bool:
        return self._next[pile] < self.size

    def bets_of(self, seat: str) -> list[Bet]:
        return [bet for bet in self.terms["bets"] if bet["seat"] == seat]

    def main_bet(self, seat: str) -> int:
        return next(bet["amount"] for bet in self.bets_of(seat) if bet["on"] == "main")

    # What the dealer, the verifier and the player call.

    def check_terms(self) -> None:
        """Raises BrokenRule unless the rules, copies, seats and bets are all within this game's ranges."""
        check_ranges(self.RULES, self.rules)
        copies = self.terms["copies"]
        if not self.COPIES.allows(copies):
            raise BrokenRule("copies", f"copies must be {self.COPIES} in {self.NAME}, not {copies}")
        self.check_seats()
        self._check_bets()

    def start(self, face_at: FaceAt) -> list[TurnedCard]:
        """Deal, and return the cards turned up before the first decision."""
        self._face_at = face_at
        # With k piles, pile j's n-th card is at j + k·n. So no pile's cards depend on another's.
        self._next = {pile: position for position, pile in enumerate(self.piles)}
        self.started = True
        self._play = self.play()
        self._reach(next(self._play, None) if self._play else None)
        return self.turned[:]

    def check_decision(self, seat: str | None, choice: str | None) -> Turn:
        """Return the turn that is due, if this seat and this choice fit it. None fits any."""
        turn = self.turn
        if turn is None:
            raise NotAllowedNow("no_decision_due", "no decision is due")
        if seat not in (None, turn["seat"]):
            detail = f"it is the turn of {quoted(turn['seat'])}, not of {quoted(seat)}"
            raise NotAllowedNow("not_your_turn", detail)
        if choice is not None and choice not in turn["choices"]:
            detail = f"{quoted(choice)} is not allowed now; the choices are {', '.join(turn['choices'])}"
            raise NotAllowedNow("choice_not_allowed", detail)
        return turn

    def decide(self, choice: str, timeout: bool = False) -> list[TurnedCard]:
        """Take the decision that is due, and return the cards turned up before the next."""
        turn = self.check_decision(None, choice)
        if timeout and choice != turn["default"]:
            raise Violation(f"a timeout must choose {quoted(turn['default'])}, not {quoted(choice)}")
        assert self._play is not None
        already_turned = len(self.turned)
        self.decisions.append({"seat": turn["seat"], "choice": choice, "timeout": timeout})
        try:
            next_turn = self._play.send(choice)
        except StopIteration:
            next_turn = None
        self._reach(next_turn)
        return self.turned[already_turned:]

    def abandon(self) -> None:
        """End the game without a result, as a void does."""
        self.turn = None

    def view(self) -> GameView:
        started = self.started
        return {
            "name": self.NAME,
            "rules": self.rules,
            "copies": self.terms["copies"],
            "bets": self.terms["bets"],
            "unit": self.terms["unit"],
            "turn": self.turn,
            "result": self.result,
            "hands": self.hands() if started else [],
            "decisions": self.decisions[:],
            "extra_stakes": self.extra_stakes(self.turn) if self.turn else {},
            "multiplier": self.multiplier() if started else None,
            "actions": [{"seat": s, "phrases": self.phrases(s) if started else []} for s in self.seats],
            "outcome": self.outcome() if self.result else None,
        }

    def _reach(self, turn: Turn | None) -> None:
        self.turn = turn
        if turn is None:
            self.result = []
            for seat in self.seats:
                staked, returned = self.settle(seat)
                self.result.append({"seat": seat, "staked": staked, "returned": returned})

    def _check_bets(self) -> None:
        placed = set()
        for bet in self.terms["bets"]:
            seat, on = bet["seat"], bet["on"]
            if seat not in self.seats:
                raise BrokenRule("bets", f"a bet names {quoted(seat)}, which is not a seat")
            if on not in self.BETS_ON:
                detail = f"a bet in {self.NAME} is on {' or '.join(self.BETS_ON)}, not on {quoted(on)}"
                raise BrokenRule("bets", detail)
            if not 1 <= bet["amount"] <= MAX_BET:
                raise BrokenRule("bets", f"a bet's amount must be from 1 to {MAX_BET}, not {bet['amount']}")
            if (seat, on) in placed:
                raise BrokenRule("bets", f"{quoted(seat)} has two bets on {on}")
            placed.add((seat, on))
        for seat in self.seats:
            if self.REQUIRED_BET and (seat, self.REQUIRED_BET) not in placed:
                raise BrokenRule("bets", f"{quoted(seat)} needs a bet on {self.REQUIRED_BET}")


def hand_view(
    pile: str,
    faces: Sequence[str | None],
    *,
    total: int | None = None,
    notes: Sequence[str] = (),
    stake: int | None = None,
    returned: int | None = None,
    active: bool = False,
) -> HandView:
    return {
        "pile": pile,
        "faces": list(faces),
        "total": total,
        "notes": list(notes),
        "stake": stake,
        "returned": returned,
        "active": active,
    }


def rank_of(face: str) -> int:
    """1 for an ace, up to 13 for a king."""
    return _RANK_OF[face]


_RANK_OF = {face: number % 13 + 1 for number, face in enumerate(DECK)}
