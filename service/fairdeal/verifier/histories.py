"""Checking the hands of one file in turn."""

from collections.abc import Callable, Iterable, Iterator

from fairdeal.errors import Unreadable
from fairdeal.protocol.proof import AnyProof

from .proofs import Item, load_proof
from .verdict import Verdict

# A file of forgeries must not cost as much as a real history, so checking stops after this much of them.
_MAX_FORGED_HANDS = 100
_MAX_FORGED_RECEIPTS = 2_000
_FORGED = ("broken", "unknown_key")


def check_hands(
    items: Iterable[Item], check: Callable[[AnyProof, object], Verdict]
) -> Iterator[tuple[AnyProof, Verdict] | Unreadable]:
    """Each hand's proof and verdict, or why it has none. `check` gets a proof and its own evidence."""
    forged_hands = forged_receipts = 0
    for item in items:
        if forged_hands >= _MAX_FORGED_HANDS or forged_receipts >= _MAX_FORGED_RECEIPTS:
            yield Unreadable("not checked, because too much of this file has failed already")
            continue
        try:
            proof = load_proof(item.proof)
            verdict = check(proof, item.player)
        except Unreadable as error:
            yield error
            continue
        if verdict["headline"]["code"] in _FORGED:
            forged_hands += 1
            forged_receipts += len(proof["receipts"])
        yield proof, verdict
