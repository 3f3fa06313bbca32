"""A player's evidence, from the forms in which players keep it. A seed is never altered."""

from collections.abc import Iterator

from fairdeal.encoding import MAX_DEPTH
from fairdeal.errors import Unreadable
from fairdeal.protocol.proof import Evidence, parsed, read_evidence

_HOLDERS = ("receipts", "responses", "body")


def read_player(source: object) -> Evidence:
    """Raises Unreadable."""
    given = parsed(source)
    if given is None:
        return {}
    if not isinstance(given, dict):
        raise Unreadable("the player's evidence must be an object")
    stated = {name: value for name, value in given.items() if value is not None}
    if "receipts" in stated:
        stated["receipts"] = list(_receipts_in(stated["receipts"]))
    evidence = read_evidence(stated)
    if "keys" in evidence:
        evidence["keys"] = [key.strip() for key in evidence["keys"]]
    return evidence


def _receipts_in(value: object, depth: int = 0) -> Iterator[object]:
    """The receipts in a receipt, a list, an API reply, a batch's reply or a proof."""
    if isinstance(value, dict):
        inner = [value[name] for name in _HOLDERS if value.get(name) is not None][:1] or None
    else:
        inner = value if isinstance(value, list) else None
    if inner is None or depth > MAX_DEPTH:
        yield value
    else:
        for item in inner:
            yield from _receipts_in(item, depth + 1)
