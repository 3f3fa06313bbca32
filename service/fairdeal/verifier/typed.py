"""The cards that a player saw, as they type them.

As Kd                        in their own pile, in this order
board=10h, Two of Clubs      in another pile
board@12=(As Kd) ?           in the round opened at step 12: two cards in any order, then one face down
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from fairdeal.encoding import quoted
from fairdeal.errors import Unreadable
from fairdeal.games.cards import read_face
from fairdeal.protocol.proof import Evidence, Glimpse, Proof, Sighting
from fairdeal.protocol.shuffle import seed_hash

_ROUND = re.compile(r"(.*)@\s*([0-9]{1,4})")
_GAP = re.compile(r"^(?:[\s,;]|and\s)+")
_END = re.compile(r"$|[\s,;)]")
_PHRASES = [re.compile(rf"[()?]|[^\s,;()?]+(?:\s+[^\s,;()?]+){{0,{more}}}") for more in range(3)]


def read_sighting(typed: str, proof: Proof, player: Evidence) -> Sighting:
    """Raises Unreadable. Faces stay as typed: the verifier knows their spellings."""
    place, _, cards = typed.partition("=") if "=" in typed else ("", "", typed)
    named = _ROUND.fullmatch(place.strip())
    pile, step = named.groups() if named else (place, "0")
    first = proof["receipts"][0]["entry"]
    faces = _glimpses(cards, set(first["deck"]["cards"]) if first["type"] == "commit" else ())
    if not faces:
        raise Unreadable(f"{quoted(typed)} names no card")
    return {"pile": pile.strip() or _own_pile(proof, player), "faces": faces, "round": int(step)}


def _own_pile(proof: Proof, player: Evidence) -> str:
    if named := player.get("seat"):
        return named
    entries = (receipt["entry"] for receipt in proof["receipts"])
    seats = [seat for e in entries if e["type"] == "commit" or e["type"] == "round" for seat in e["seats"]]
    hashes = set()
    with suppress(UnicodeEncodeError):
        hashes = set(map(seed_hash, player.get("seeds", [])))
    names = {seat["seat"] for seat in [seat for seat in seats if seat["seed_hash"] in hashes] or seats}
    if len(names) > 1:
        raise Unreadable("this deal has several seats; name yours, so that your cards can be found")
    return min(names, default="")  # a deal with no seat fails before its cards are looked at


def _glimpses(typed: str, deck: Collection[str]) -> list[Glimpse]:
    glimpses: list[Glimpse] = []
    group: list[str | None] | None = None
    for token in _tokens(typed, deck):
        mark = None if token in deck else token
        if mark == "(" and group is None:
            glimpses.append(group := [])
        elif mark == ")" and group:
            group = None
        elif mark in ("(", ")"):
            break
        else:
            (glimpses if group is None else group).append(None if mark == "?" else token)
    else:
        if group is None:
            return glimpses
    raise Unreadable(f"the brackets in {quoted(typed)} must come in pairs, round cards, as in (As Kd)")


def _tokens(rest: str, deck: Collection[str]) -> Iterator[str]:
    """Brackets, question marks and cards. A card may be several words, so the longest reading wins."""
    while rest := _GAP.sub("", rest):
        phrases = [match[0] for phrase in _PHRASES if (match := phrase.match(rest))]
        own = [face for face in deck if rest.startswith(face) and _END.match(rest, len(face))]
        token = max([*own, *filter(read_face, phrases)], key=len, default=phrases[0])
        yield token
        rest = rest[len(token) :]
