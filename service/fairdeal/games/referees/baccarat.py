"""Baccarat (punto banco). The seats bet on two hands that play themselves."""

from typing import ClassVar

from .referee import Referee, hand_view, rank_of
from .rules import Between, Rules
from .views import Bet, HandView

# By the banker's total, the values of the player's third card against which the banker draws.
_BANKER_DRAWS_AGAINST = {
    0: range(10),
    1: range(10),
    2: range(10),
    3: (0, 1, 2, 3, 4, 5, 6, 7, 9),
    4: (2, 3, 4, 5, 6, 7),
    5: (4, 5, 6, 7),
    6: (6, 7),
    7: (),
}


def value_of(face: str) -> int:
    return rank_of(face) if rank_of(face) < 10 else 0


def total_of(cards: list[str]) -> int:
    return sum(map(value_of, cards)) % 10


def is_natural(cards: list[str]) -> bool:
    return len(cards) == 2 and total_of(cards) >= 8


class Baccarat(Referee):
    NAME = "baccarat"
    COPIES = Between(1, 8, default=8)
    MAX_SEATS = 64
    BETS_ON = ("player", "banker", "tie")
    REQUIRED_BET = None
    RULES: ClassVar[Rules] = {
        "commission": Between(0, 100, default=5),
        "tie_pays": Between(1, 20, default=8),
    }
    PAYING_RULES = ("commission", "tie_pays")

    @property
    def piles(self) -> list[str]:
        return ["player", "banker"]

    def play(self) -> None:
        self.player, self.banker = [self.take("player")], [self.take("banker")]
        self.player.append(self.take("player"))
        self.banker.append(self.take("banker"))
        if is_natural(self.player) or is_natural(self.banker):
            return
        if total_of(self.player) <= 5:
            third_card = self.take("player")
            self.player.append(third_card)
            banker_draws = value_of(third_card) in _BANKER_DRAWS_AGAINST[total_of(self.banker)]
        else:
            banker_draws = total_of(self.banker) <= 5
        if banker_draws:
            self.banker.append(self.take("banker"))

    def winner(self) -> str:
        player, banker = total_of(self.player), total_of(self.banker)
        if player == banker:
            return "tie"
        return "player" if player > banker else "banker"

    def returned_on(self, bet: Bet) -> int:
        amount, winner = bet["amount"], self.winner()
        if bet["on"] != winner:
            return amount if winner == "tie" else 0
        percent_won: dict[str, int] = {
            "player": 100,
            "banker": 100 - self.rules["commission"],
            "tie": 100 * self.rules["tie_pays"],
        }
        return amount + amount * percent_won[winner] // 100

    def settle(self, seat: str) -> tuple[int, int]:
        bets = self.bets_of(seat)
        return sum(bet["amount"] for bet in bets), sum(map(self.returned_on, bets))

    # How the game is shown and told.

    def hands(self) -> list[HandView]:
        return [
            hand_view(pile, cards, total=total_of(cards), notes=["natural"] if is_natural(cards) else [])
            for pile, cards in (("player", self.player), ("banker", self.banker))
        ]

    def outcome(self) -> str:
        low, high = sorted([total_of(self.player), total_of(self.banker)])
        return f"it was a tie at {high}" if low == high else f"the {self.winner()} won {high} to {low}"
