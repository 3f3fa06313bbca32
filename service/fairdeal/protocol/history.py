"""A deal replayed from its entries: its rounds, what went where, and, given a seed, every card."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from typing_extensions import TypedDict

from .encoding import canonical
from .entries import Commit, Entry, Seat, deck_size, face_of
from .errors import BrokenRule
from .hidden import HiddenDeck
from .rules import DealState, Movement, check_size
from .stock import Shuffler, Stock, by_root, by_seed


class Summary(TypedDict):
    drawn: int
    planned: int
    plan_undrawn: int
    moved: list[int]
    rounds: int
    abandoned: list[int]


class Card(TypedDict):
    position: int
    face: str | None


@dataclass(slots=True)
class PlayedRound:
    step: int
    seats: list[Seat]
    pool: int
    taken_back: list[int]
    planned: range  # the positions that its plan covers
    drawn: range
    seeds: list[str] | None = None
    abandoned: bool = False
    arrivals: dict[str, list[int]] = field(default_factory=dict)


class History:
    """Raises BrokenRule at the first entry that the rules refuse."""

    commit: Commit
    state: DealState

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.rounds: list[PlayedRound] = []
        self.moved: set[int] = set()
        self.shown: dict[int, str] = {}
        self.published_seed: str | None = None
        self._steps: list[tuple[Entry, list[Movement]]] = []
        for entry in entries:
            try:
                check_size(canonical(entry))
                self._note(entry, self._apply(entry))
            except BrokenRule as error:
                raise BrokenRule(error.code, f"step {entry['step']} ({entry['type']}): {error}") from None

    @property
    def size(self) -> int:
        return deck_size(self.commit["deck"])

    @cached_property
    def slots(self) -> list[int]:
        """The slot at each position of a `cards` deal."""
        return self._replay(by_root(self.commit["deck_root"] or ""))[0]

    def faces(self, server_seed: str) -> tuple[dict[int, str], list[str] | None]:
        """The face at each position, and the deck in the order of the first shuffle, if there was one."""
        cards: Sequence[int]
        if deck_root := self.commit["deck_root"]:
            shuffler, cards = by_root(deck_root), HiddenDeck(server_seed, self.size).cards
        else:
            shuffler, cards = by_seed(server_seed), range(self.size)
        drawn, deck = ([self.face(cards[item]) for item in items] for items in self._replay(shuffler))
        return dict(enumerate(drawn)), deck or None

    def face(self, card: int) -> str:
        return face_of(self.commit["deck"], card)

    def piles(self, faces: dict[int, str]) -> dict[str, list[Card]]:
        return {
            pile: [{"position": position, "face": faces.get(position)} for position in positions]
            for pile, positions in self.state.piles.items()
        }

    def ever_in(self, pile: str) -> set[int]:
        return {position for played in self.rounds for position in played.arrivals.get(pile, ())}

    def summary(self) -> Summary:
        planned = (p for played in self.rounds for p in played.drawn[: len(played.planned)])
        return {
            "drawn": self.state.drawn,
            "planned": sum(position not in self.moved for position in planned),
            "plan_undrawn": len(self.state.plan),
            "moved": sorted(self.moved),
            "rounds": len(self.rounds),
            "abandoned": [played.step for played in self.rounds if played.abandoned],
        }

    def _apply(self, entry: Entry) -> list[Movement]:
        if self._steps:
            return self.state.apply(entry)
        if entry["type"] != "commit":
            raise BrokenRule("not_committed", "a deal starts with a commit")
        self.commit, self.state = entry, DealState.begin(entry)
        return []

    def _note(self, entry: Entry, movements: list[Movement]) -> None:
        self._steps.append((entry, movements))
        match entry["type"]:
            case "commit" | "round":
                self._note_round(entry["step"], sorted(position for position, _ in movements))
            case "shuffle":
                self.rounds[-1].seeds = entry["seeds"]
            case "draw":
                self.rounds[-1].drawn = range(self.rounds[-1].drawn.start, self.state.drawn)
            case "move":
                self.moved.update(entry["positions"])
            case "show":
                self.shown.update((card["position"], card["face"]) for card in entry["cards"])
            case "close" | "void":
                self.published_seed = entry["server_seed"]
        for position, pile in movements:
            if pile is not None:
                self.rounds[-1].arrivals.setdefault(pile, []).append(position)

    def _note_round(self, step: int, taken_back: list[int]) -> None:
        if self.rounds:
            self.rounds[-1].abandoned = self.rounds[-1].seeds is None
        state, start = self.state, self.state.drawn
        planned = range(start, start + len(state.plan))
        self.rounds.append(PlayedRound(step, state.seats, state.remaining, taken_back, planned, planned[:0]))

    def _replay(self, shuffler: Shuffler) -> tuple[list[int], list[int]]:
        stock, drawn = Stock(shuffler, list(range(self.size))), []
        for entry, movements in self._steps:
            stock.follow(entry, movements)
            if entry["type"] == "draw":
                drawn += [stock.held[position] for position, _ in movements]
        return drawn, stock.first_order
