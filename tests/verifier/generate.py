"""Random deals, mostly honest, and random damage to them. Each function takes a seeded `random.Random`."""

import json
from copy import deepcopy

from fairdeal.tlog import merkle
from tests.support.liar import STRANGER, Liar, digest, entry_bytes, log_evidence, receipt

SEATS = ["s1", "s2", "s3"]
PILES = [*SEATS, "board", "muck", "__proto__"]
DECKS = [["Ah", "Th", "2c", "Kd", "Xr"], ["red", "red", "青", "a b"], ["Ah", "Kd"], ["th", "Th", "10h"]]
NUMBERS = [0, 1, 2, 3, 2**32, 2**53 - 1, 2**53, -1, 1.0, 1e30]
TEXTS = [
    "",
    " ",
    "seed",
    "cards",
    "draw",
    "close",
    "void",
    "event",
    "x" * 65,
    "é" * 32,
    "a\n",
    "\x7f",
    "\x85",
]
TEXTS += ["\ud800", "\ufeff", "\u2028", "🂡", '"\\', "0" * 32, "0" * 64, digest("s1 at 0"), "10h", *PILES]
ODDITIES = [None, True, [], {}, [[]], [None], *NUMBERS, *TEXTS]
SCRAPS = [*'"\\,:[]{}0-.e+= \n\t\r\x00', "\\u0041", "\\ud800", "\xa0", "\u2028", "null", "NaN", "—", "\n\n"]


def case(rng):
    """A proof and a player's evidence."""
    deal = _deal(rng)
    seat = rng.choice(list(deal.rounds[rng.randrange(len(deal.rounds))][1]))
    player = _evidence(rng, deal, seat)
    proof = deal.proof(rng.choice([seat, seat, None]))
    if rng.random() < (0.3 if deal.hidden else 0.02):
        proof["server_seed"] = deal.server_seed
    if damage := rng.choice([None] * 4 + [_resigned] * 4 + [_edited, _edited, _rewritten_log, _garbled]):
        proof = damage(rng, proof)
    return proof, player


def _deal(rng):
    terms = {"reveal": rng.choice(["seed", "cards"]), "cards": rng.choice(DECKS), "copies": rng.randint(1, 4)}
    seats = _seats(rng, 0)
    if len(seats) == 1 and rng.random() < 0.5:
        terms["listed"] = [(seat, None) for seat in seats]
    if rng.random() < 0.3:
        terms |= {"table": "t1", "number": rng.randint(1, 9)}
    deal = Liar(str(rng.random()), seats=seats, plan=(plan := _portions(rng, seats, 0)), **terms)
    owed, shuffled = _card_by_card(plan), False
    for _ in range(rng.randint(0, 9)):
        careless = rng.random() < 0.03
        held = [position for pile in deal.piles.values() for position in pile]
        unshown = [position for position in held if careless or position not in deal.shown]
        may_reshuffle = "listed" not in terms and not owed and deal.rounds[-1][2] and deal.stock
        action = rng.choice(["draw", "draw", "move", "show", "round"])
        if action == "round" and (careless or (may_reshuffle if shuffled else len(deal.rounds) > 1)):
            seats = _seats(rng, len(deal.entries))
            take_back = _some(rng, list(deal.piles), 0) if careless or not deal.hidden else []
            deal.round(seats, plan := _portions(rng, seats, 0), take_back)
            owed, shuffled = _card_by_card(plan), False
        elif shuffled == careless:
            deal.shuffle()
            shuffled = True
        elif action == "move" and held and (careless or not owed):
            deal.move(_some(rng, held, 1), rng.choice(PILES))
        elif action == "show" and unshown:
            deal.show(*_some(rng, unshown, 1))
        elif owed and not careless:
            count = rng.randint(1, len(owed))
            deal.draw(*((pile, 1) for pile in owed[:count]))
            del owed[:count]
        elif len(deal.stock) > 3 or careless:
            deal.draw(*_portions(rng, PILES if careless else seats, 1))
    endings = [deal.close] * (6 if shuffled else 1) + [deal.void, deal.void, lambda: deal, lambda: deal]
    return rng.choice(endings)()


def _seats(rng, step):
    return {seat: f"{seat} at {step}" for seat in _some(rng, SEATS, 1)}


def _portions(rng, seats, least):
    return [(rng.choice([*seats, *seats, "board"]), rng.randint(1, 2)) for _ in range(rng.randint(least, 2))]


def _card_by_card(portions):
    return [pile for pile, count in portions for _ in range(count)]


def _some(rng, items, least):
    return rng.sample(items, rng.randint(least, min(len(items), 3)))


def _evidence(rng, deal, seat):
    player = deal.evidence(seat)
    if rng.random() < 0.3:
        step, _, arrivals = rng.choice(deal.rounds)
        pile = rng.choice(list(arrivals) or PILES)
        player["saw"].append(
            {"pile": pile, "faces": list(map(deal.face, arrivals.get(pile, []))), "round": step}
        )
    for sighting in player["saw"]:
        faces = [None if rng.random() < 0.1 else face for face in sighting["faces"]]
        start, count = rng.randint(0, len(faces)), rng.randint(0, 3)
        group = rng.sample(faces[start : start + count], len(faces[start : start + count]))
        sighting["faces"] = (
            faces[:start] + ([group] if rng.random() < 0.7 else group) + faces[start + count :]
        )
    match rng.randrange(12):
        case 0:
            return {}
        case 1:
            del player[rng.choice(list(player))]
        case 2:
            player["keys"] = [STRANGER.key.text, *_some(rng, player["keys"], 0)]
        case 3:
            player["receipts"] = [receipt(entry) for entry in _some(rng, deal.entries, 0)]
        case 4 | 5:
            field = rng.choice(["seeds", "seat", "saw", "saw", "receipts"])
            player |= _mutated(rng, {field: player[field]})
    return player


def _resigned(rng, proof):
    """A change that the dealer stands behind: signed, in the log, and usually chained."""
    entries = [each["entry"] for each in proof["receipts"]]
    index, other = rng.randrange(len(entries)), rng.randrange(len(entries))
    match rng.randrange(6):
        case 0:
            entries.insert(index, deepcopy(entries[other]))
        case 1 if len(entries) > 1:
            del entries[index]
        case 2:
            entries[index], entries[other] = entries[other], entries[index]
        case _:
            entries[index] = _mutated(rng, entries[index])
    if rng.random() < 0.85:
        for step, entry in enumerate(entries):
            entry["step"] = step
            entry["prev"] = merkle.leaf_hash(entry_bytes(entries[step - 1])).hex() if step else None
    return proof | {"receipts": list(map(receipt, entries)), "log": log_evidence(entries)}


def _edited(rng, proof):
    field = rng.choice(["receipts", "openings", "openings", "log", "server_seed", "format"])
    return proof | _mutated(rng, {field: proof[field]}) if rng.random() < 0.9 else _mutated(rng, proof)


def _rewritten_log(rng, proof):
    entries = [each["entry"] for each in proof["receipts"]]
    if rng.random() < 0.5:
        return proof | {"log": log_evidence(entries, rewrite=lambda text: _scratched(rng, text))}
    field = rng.choice(["key", "checkpoint", "checkpoint"])
    return proof | {"log": proof["log"] | {field: _scratched(rng, proof["log"][field])}}


def _garbled(rng, proof):
    text = json.dumps(proof, ensure_ascii=False, indent=rng.choice([None, 1]))
    if rng.random() < 0.5:
        return _scratched(rng, text).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    extra = _scratched(rng, json.dumps({"a": rng.choice(ODDITIES), "b": [1.5e-3, "c"]}))
    return f'{{"extra": {extra}, {text[1:]}'.encode()


def _scratched(rng, text):
    start = rng.choice([rng.randint(0, len(text))] * 4 + [0, len(text)])
    return text[:start] + rng.choice([*SCRAPS, *[""] * 6]) + text[start + rng.randint(0, 1) :]


def _mutated(rng, value):
    """A copy with one change somewhere inside, most often to a value of the same kind."""
    value = deepcopy(value)
    everywhere = list(places(value))
    holder, key = rng.choice(everywhere)
    old, roll = holder[key], rng.random()
    if roll < 0.08:
        del holder[key]
    elif roll < 0.16 and isinstance(holder, list):
        holder.insert(key, deepcopy(old))
    elif roll < 0.1:
        holder[rng.choice(TEXTS)] = None
    elif roll < 0.3 or old is None:
        holder[key] = deepcopy(rng.choice([*ODDITIES, *[None] * 8, *[digest("any")] * 8]))
    elif isinstance(old, int):
        holder[key] = rng.choice([old + 1, old + 1, abs(old - 1), rng.choice(NUMBERS)])
    elif isinstance(old, str):
        others = [h[k] for h, k in everywhere if isinstance(h[k], str) and len(h[k]) == len(old)]
        holder[key] = rng.choice([old[:-1] + "0", old[:-1] + "1", old.upper(), old + " ", rng.choice(others)])
    elif isinstance(old, list):
        holder[key] = rng.choice([old[::-1], old[1:], old[:-1], old + old[:1], []])
    return value


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])
