"""What lies at each position of a deal: the part of its state that the rules do not know.

The items are card numbers in a `seed` deal, and slots in a `cards` deal.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from .entries import Entry
from .rules import Movement
from .shuffle import NO_MIX, cut_slots, mix, shuffle_cards

Shuffler = Callable[[Iterable[int], bytes], list[int]]


def by_seed(server_seed: str) -> Shuffler:
    return lambda pool, mixed: shuffle_cards(pool, server_seed, mixed)


def by_root(deck_root: str) -> Shuffler:
    return lambda pool, mixed: cut_slots(pool, bytes.fromhex(deck_root), mixed)


@dataclass(slots=True, repr=False)
class Stock:
    shuffler: Shuffler
    undrawn: list[int]
    first_order: list[int] = field(default_factory=list)
    mixed: bytes = NO_MIX
    held: dict[int, int] = field(default_factory=dict)  # by position, while it is in a pile

    def follow(self, entry: Entry, movements: list[Movement]) -> None:
        """Do what an entry did, once the rules have allowed it."""
        if entry["type"] == "shuffle":
            self.mixed = mix(entry["seeds"], self.mixed)
            self.undrawn = self.shuffler(sorted(self.undrawn), self.mixed)
            self.first_order = self.first_order or self.undrawn.copy()
        elif entry["type"] == "draw":
            self.held.update(zip((position for position, _ in movements), self.undrawn, strict=False))
            del self.undrawn[: len(movements)]
        elif entry["type"] == "round":
            self.undrawn += [self.held.pop(position) for position, _ in movements]
