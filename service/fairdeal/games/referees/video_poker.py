"""Video poker (jacks or better): five cards, one draw, and a pay table."""

from collections import Counter
from typing import ClassVar

from .referee import Play, Referee, hand_view, rank_of
from .rules import Between, PayTable, Rules
from .views import HandView, Turn

# A 1 keeps the card in its place.
_HOLDS = [f"hold:{kept:05b}" for kept in range(32)]

_ACE, _TEN, _JACK, _QUEEN, _KING = 1, 10, 11, 12, 13
_COUNTED_NOUNS = ("royal_flush", "straight_flush", "full_house", "flush", "straight")


def class_of(cards: list[str]) -> str | None:
    """The best class that five cards fit, or None."""
    ranks = Counter(map(rank_of, cards))
    shape = sorted(ranks.values(), reverse=True)
    commonest_rank = max(ranks, key=ranks.__getitem__)
    is_flush = len({card[-1] for card in cards}) == 1
    is_ace_high_straight = ranks.keys() == {_TEN, _JACK, _QUEEN, _KING, _ACE}
    is_straight = is_ace_high_straight or (len(ranks) == 5 and max(ranks) - min(ranks) == 4)
    fits = {
        "royal_flush": is_flush and is_ace_high_straight,
        "straight_flush": is_flush and is_straight,
        "four_of_a_kind": shape == [4, 1],
        "full_house": shape == [3, 2],
        "flush": is_flush,
        "straight": is_straight,
        "three_of_a_kind": shape == [3, 1, 1],
        "two_pair": shape == [2, 2, 1],
        "jacks_or_better": shape == [2, 1, 1, 1] and commonest_rank in (_JACK, _QUEEN, _KING, _ACE),
    }
    return next((name for name in fits if fits[name]), None)


class VideoPoker(Referee):
    NAME = "video_poker"
    COPIES = Between(1, 1, default=1)
    RULES: ClassVar[Rules] = {
        "pays": PayTable(
            high=5000,
            default={
                "royal_flush": 800,
                "straight_flush": 50,
                "four_of_a_kind": 25,
                "full_house": 9,
                "flush": 6,
                "straight": 4,
                "three_of_a_kind": 3,
                "two_pair": 2,
                "jacks_or_better": 1,
            },
        )
    }
    PAYING_RULES = ("pays",)

    def play(self) -> Play:
        [seat] = self.seats
        self.dealt = self.cards = [self.take(seat) for _ in range(5)]
        choice = yield Turn(seat=seat, choices=_HOLDS[:], default="hold:11111")
        holds = choice.removeprefix("hold:")
        self.kept = [card for card, hold in zip(self.dealt, holds, strict=True) if hold == "1"]
        self.cards = [card if card in self.kept else self.take(seat) for card in self.dealt]

    def settle(self, seat: str) -> tuple[int, int]:
        bet, made = self.main_bet(seat), class_of(self.cards)
        return bet, bet * self.rules["pays"][made] if made else 0

    # How the game is shown and told.

    def hands(self) -> list[HandView]:
        [seat] = self.seats
        made = class_of(self.cards)
        notes = [made.replace("_", " ")] if made else []
        stake, returned = self.settle(seat)
        if not self.result:
            return [hand_view(seat, self.cards, notes=notes, stake=stake, active=self.turn is not None)]
        return [
            hand_view(seat, self.dealt, notes=["dealt"]),
            hand_view(seat, self.cards, notes=notes, stake=stake, returned=returned),
        ]

    def phrases(self, seat: str) -> list[str]:
        if not self.result:
            return []
        if not self.kept:
            return ["drew five new cards"]
        return ["kept all five" if self.kept == self.dealt else f"kept {' '.join(self.kept)}"]

    def outcome(self) -> str:
        made = class_of(self.cards) or "nothing"
        article = "a " if made in _COUNTED_NOUNS else ""
        return f"the hand made {article}{made.replace('_', ' ')}"
