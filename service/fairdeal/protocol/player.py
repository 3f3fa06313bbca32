"""Holding a deal against what its player saved and saw."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from .encoding import quoted
from .errors import Violation
from .history import History, PlayedRound
from .proof import Sighting
from .shuffle import seed_hash


class Slip(Violation):
    """A mismatch that an honest player and an honest operator can make between them."""


def round_of_seed(history: History, seed: str, seat: str | None) -> PlayedRound:
    """The round in which this seed has its place."""
    if played := _find(history, seed, seat):
        return played
    for how, other in _respellings(seed):
        if _find(history, other, seat):
            raise Slip(f"your seed {quoted(seed)} matches only once {how}; the deal used {quoted(other)}")
    if seat is not None and _find(history, seed, None):
        raise Violation(f"your seed {quoted(seed)} is in this deal, but not in the seat {quoted(seat)}")
    raise Violation(f"your seed {quoted(seed)} is in no round of this deal")


def check_sighting(
    history: History, faces: dict[int, str], sighting: Sighting, own_rounds: Sequence[PlayedRound]
) -> None:
    pile, step = sighting["pile"], sighting.get("round", 0)
    groups = [glimpse if isinstance(glimpse, list) else [glimpse] for glimpse in sighting["faces"]]
    seen = [face for group in groups for face in group]
    arrived = next((played.arrivals.get(pile, []) for played in history.rounds if played.step == step), [])
    positions = arrived[: len(seen)]
    where = quoted(pile) + (f" in the round of step {step}" if step else "")
    if len(positions) < len(seen):
        raise Violation(f"you saw {len(seen)} cards reach {where}, and the deal has {len(arrived)}")
    if own_rounds and not all(any(p in played.drawn for played in own_rounds) for p in positions):
        raise Violation(f"a card in {where} was drawn in a round that had none of your seeds")

    dealt = [faces.get(position) for position in positions]
    in_turn = iter(dealt)
    pairs = [(group, [next(in_turn) for _ in group]) for group in groups]
    if not any(_unmatched(group, cards) for group, cards in pairs):
        return
    if all(_unmatched(group, cards) <= cards.count(None) for group, cards in pairs):
        raise Slip(f"this proof keeps those cards of {where} face down; ask for the proof made for your seat")
    mismatch = f"you saw {_listed(seen)} in {where}, and the deal has {_listed(dealt)}"
    if not _unmatched(seen, dealt):
        raise Slip(f"{mismatch}: the same cards in another order. If you saw them at once, bracket them")
    raise Violation(mismatch)


def names_a_face(sighting: Sighting) -> bool:
    return any(any(glimpse) if isinstance(glimpse, list) else glimpse for glimpse in sighting["faces"])


def _find(history: History, seed: str, seat: str | None) -> PlayedRound | None:
    try:
        wanted = seed_hash(seed)
    except UnicodeEncodeError:
        return None
    for played in history.rounds:
        for listed in played.seats:
            unhashed = listed["seed_hash"] is None and played.seeds in (None, [seed])
            if seat in (None, listed["seat"]) and (unhashed or listed["seed_hash"] == wanted):
                return played
    return None


def _respellings(seed: str) -> Iterator[tuple[str, str]]:
    yield "trimmed", seed.strip()
    for form in ("NFC", "NFD", "NFKC"):
        yield "normalised", unicodedata.normalize(form, seed)
        yield "trimmed and normalised", unicodedata.normalize(form, seed.strip())


def _unmatched(seen: Sequence[str | None], dealt: Sequence[str | None]) -> int:
    return (Counter(filter(None, seen)) - Counter(filter(None, dealt))).total()


def _listed(faces: Sequence[str | None]) -> str:
    return quoted(" ".join(face or "?" for face in faces))
