"""Holding a deal against what its player saved and saw.

Any mismatch fails its check. One that a mistake of the player's would explain is a Slip, and says which.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from fairdeal.encoding import canonical, quoted
from fairdeal.errors import Violation
from fairdeal.protocol.proof import Sighting
from fairdeal.protocol.shuffle import seed_hash
from fairdeal.protocol.v1.entries import Entry
from fairdeal.protocol.v1.history import History, PlayedRound
from fairdeal.tlog.signing import VerifierKey

T = TypeVar("T")

# The face that a person means by a typed one, or None if it names no card.
Spelling = Callable[[str], str | None]

_Faces = Sequence[str | None]
_MAX_SLIPS = 64  # explaining one can take a pass over the whole deal


class Slip(Violation):
    """A mismatch that an honest player and an honest operator can make between them."""


def check_each(check: Callable[[T], None], items: Iterable[T]) -> None:
    """A slip is the explanation only if nothing worse is found beside it."""
    slips: list[Slip] = []
    for item in items:
        try:
            check(item)
        except Slip as slip:
            slips.append(slip)
            if len(slips) == _MAX_SLIPS:
                break
    if slips:
        raise slips[0]


def check_pinned(key: str) -> None:
    try:
        VerifierKey.parse(key)
    except Violation:
        raise Slip(f"{quoted(key)} is not a whole key; copy it again, in the form name+id+base64") from None


def check_saved(entries: Sequence[Entry], saved: Entry) -> None:
    if saved["deal"] != entries[0]["deal"]:
        raise Slip(f"your receipt is of another deal, {saved['deal']}; if you played that one, get its proof")
    step = saved["step"]
    if step >= len(entries):
        stops = f"your receipt is of step {step}, and this proof stops at step {len(entries) - 1}"
        if entries[-1]["type"] in ("close", "void"):
            raise Violation(f"{stops}, where it ends the deal")
        raise Slip(f"{stops}; get a newer proof")
    if canonical(saved) != canonical(entries[step]):
        raise Violation(f"step {step} in this proof is not the step {step} that you saved")


class Seeds:
    """Finds the player's rounds: those in which a seed of theirs has its place."""

    def __init__(self, history: History, seat: str | None) -> None:
        self.rounds: set[int] = set()  # by the step that opened each
        self._history, self._seat = history, seat
        self._places = {
            s["seed_hash"]: (played, s["seat"]) for played in history.rounds for s in played.seats
        }

    def check(self, seed: str) -> None:
        if not (place := self._place(seed)):
            raise self._absence(seed)
        played, seat = place
        if self._seat not in (None, seat):
            raise Slip(f"your seed is in the seat {quoted(seat)}, not {quoted(self._seat)}; check your seat")
        self.rounds.add(played.step)

    def _place(self, seed: str) -> tuple[PlayedRound, str] | None:
        if lone := self._places.get(None):
            return lone if lone[0].seeds in (None, [seed]) else None
        with suppress(UnicodeEncodeError):
            return self._places.get(seed_hash(seed))
        return None

    def _absence(self, seed: str) -> Violation:
        for how, other in _respellings(seed):
            if self._place(other):
                return Slip(
                    f"your seed {quoted(seed)} matches only {how}, as {quoted(other)}. A seed is used "
                    "exactly as sent: if you copied it loosely, give it again; if not, it was changed"
                )
        digits = seed.strip().lower()
        if digits in self._places:
            return Slip("that is the hash of a seed; give the seed itself")
        if digits in (self._history.published_seed, self._history.commit["server_seed_hash"]):
            return Slip("that is the server's seed or its hash; give the seed that you sent")
        return Violation(f"your seed {quoted(seed)} has no place in this deal")


class Sightings:
    """Compares the cards that the player saw with those that are known to have been dealt."""

    def __init__(self, history: History, faces: Mapping[int, str], own: set[int], spelling: Spelling) -> None:
        self._faces, self._spelling = faces, spelling
        self._deck = set(history.commit["deck"]["cards"])
        self._rounds = {played.step: played for played in history.rounds}
        self._piles = history.state.piles
        self._ever_reached = {pile for played in history.rounds for pile in played.arrivals}
        self._foreign = {p for r in history.rounds if own and r.step not in own for p in r.drawn}

    def check(self, sighting: Sighting) -> None:
        pile, step = sighting["pile"], sighting.get("round", 0)
        groups = [[self._meant(face) for face in group] for group in _groups(sighting)]
        seen = [face for group in groups for face in group]
        positions = self._arrivals(step, pile, len(seen))
        where = quoted(pile) + (f" in the round of step {step}" if len(self._rounds) > 1 else "")
        if not self._foreign.isdisjoint(positions):
            raise Violation(f"a card that reached {where} came from a shuffle that had no seed of yours")
        dealt = self._faces_at(positions)
        if _match(groups, dealt):
            return

        if step not in self._rounds:
            raise Slip(f"no round was opened at step {step}; they open at {_some(map(str, self._rounds))}")
        if self._piles and pile not in self._ever_reached:
            raise Slip(f"no card reached {quoted(pile)}; the piles are {_some(map(quoted, self._piles))}")
        if _match([seen], dealt):
            raise Slip(
                f"those are the right cards in another order: {where} got {_listed(dealt)}. "
                "If you saw them all at once, put them in brackets"
            )
        if _match(groups, dealt, secrets_match=True):
            raise Slip(f"this proof keeps cards of {where} face down; ask the game for your seat's proof")
        for later in () if step else self._rounds:
            if _match(groups, self._faces_at(self._arrivals(later, pile, len(seen)))):
                raise Slip(
                    f"those cards reached {quoted(pile)} in the round of step {later}, not in the first; "
                    "name that round, if it is when you saw them"
                )
        raise Violation(f"you saw {_listed(seen)}, but {where} got {_listed(dealt) if dealt else 'no card'}")

    def _meant(self, typed: str | None) -> str | None:
        if typed is None or typed in self._deck:
            return typed
        if face := self._spelling(typed):
            return face
        raise Slip(f"{quoted(typed)} is not a card; write cards like Th, 10♥ or Ten of Hearts")

    def _arrivals(self, step: int, pile: str, count: int) -> list[int]:
        return self._rounds[step].arrivals.get(pile, [])[:count] if step in self._rounds else []

    def _faces_at(self, positions: list[int]) -> _Faces:
        return [self._faces.get(position) for position in positions]


def names_a_face(sighting: Sighting) -> bool:
    return any(face is not None for group in _groups(sighting) for face in group)


def _groups(sighting: Sighting) -> list[list[str | None]]:
    return [glimpse if isinstance(glimpse, list) else [glimpse] for glimpse in sighting["faces"]]


def _match(groups: Sequence[_Faces], dealt: _Faces, *, secrets_match: bool = False) -> bool:
    """Whether these groups, each in any order, were dealt. None is a card face down, or a secret one."""
    in_turn = iter(dealt)
    for group in filter(None, groups):
        cards = list(islice(in_turn, len(group)))
        if len(cards) < len(group):
            return False
        unmatched = Counter(filter(None, group)) - Counter(filter(None, cards))
        if unmatched.total() > (cards.count(None) if secrets_match else 0):
            return False
    return True


def _respellings(seed: str) -> Iterator[tuple[str, str]]:
    yield "once trimmed", seed.strip()
    for form in ("NFC", "NFD", "NFKC", "NFKD"):
        yield f"once normalised ({form})", unicodedata.normalize(form, seed)
        yield f"once trimmed and normalised ({form})", unicodedata.normalize(form, seed.strip())
    yield "in lower case", seed.strip().lower()


def _listed(faces: _Faces) -> str:
    return quoted(" ".join(face or "?" for face in faces))


def _some(names: Iterable[str], most: int = 12) -> str:
    shown = list(islice(names, most + 1))
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "…"])
