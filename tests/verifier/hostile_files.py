"""Files made to cost a verifier as much as they can, and the largest proofs that a dealer can make.

Each is a function of a `Size`. It gives a file's text, or that of a proof and that of its evidence.
"""

import json
from dataclasses import dataclass
from functools import cache

from fairdeal.encoding import MAX_COMMAS, MAX_CONTAINERS, to_base64
from fairdeal.protocol.proof import MAX_ITEMS, MAX_PROOF_BYTES, MAX_ROTATIONS
from fairdeal.tlog import merkle
from fairdeal.tlog.note import sign_note
from fairdeal.tlog.signing import Signer
from tests.games.house import rotation
from tests.support.liar import HOUSE, ORIGIN, STRANGER, Liar, classic, entry_bytes, hand

MAX_DEAL_BYTES = 4 * 2**20
WIDE = "🂡"  # One such character makes Python keep a whole text at four bytes a character.
ZEROS = "0" * 64


@dataclass(frozen=True)
class Size:
    """The share of each limit that a file fills. The tests use a small one."""

    share: float = 1

    def of(self, limit):
        return max(2, int(limit * self.share))

    def fill(self, item, most=None, glue=",", room=MAX_PROOF_BYTES):
        """As many copies as fit beside a small proof, and in the limits if `most` is "within"."""
        if most == "within":
            commas, containers = (item + glue).count(","), item.count("[") + item.count("{")
            most = min((MAX_COMMAS - 999) // (commas or 0.01), (MAX_CONTAINERS - 999) // (containers or 0.01))
        fits = (room - 20_000) // len((item + glue).encode())
        return glue.join([item] * max(1, int(min(most or fits, fits) * self.share)))

    def list_of(self, item, most="within"):
        return f"[{self.fill(item, most)}]"

    def history_of(self, item, most="within"):
        return self.fill(compact(item), most, "\n")


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@cache
def honest():
    return hand().close().proof()


def broken(proof=None):
    """A proof whose last signature does not hold."""
    proof = json.loads(compact(proof or honest()))
    proof["receipts"][-1]["signature"] = ZEROS * 2
    return proof


def within(text, *path):
    """A broken proof, with this text as the value at this path."""
    proof = holder = broken()
    for name in path[:-1]:
        holder = holder[name]
    holder[path[-1]] = "HERE"
    return compact(proof).replace('"HERE"', text)


def object_of(names):
    return "{" + ",".join(f'"{name}":0' for name in names) + "}"


def objects_with_fresh_keys(size):
    return ",".join(object_of(f"k{n:x}_{k}" for k in range(5)) for n in range(size.of(MAX_CONTAINERS - 999)))


def after_a_proof(text):
    return f"{compact(broken())}\n{text}"


VALUES = {
    "empty objects": lambda size: within(size.list_of("{}", None), "receipts"),
    "empty objects, within the limit": lambda size: within(size.list_of("{}"), "receipts"),
    "nested lists": lambda size: within(size.list_of("[" * 25 + "]" * 25, None), "extra"),
    "nested lists, within the limit": lambda size: within(size.list_of("[" * 25 + "]" * 25), "extra"),
    "opening brackets": lambda size: size.fill("[", glue=""),
    "closing brackets": lambda size: size.fill("]", glue=""),
    "quotes": lambda size: after_a_proof(size.fill('"', glue="")),
    "commas in quotes": lambda size: after_a_proof(size.fill('","', glue="]")),
    "open quotes": lambda size: after_a_proof(size.fill('",', glue="\n")),
    "escapes": lambda size: within('"' + size.fill("\\n", glue="") + '"', "extra"),
    "numbers": lambda size: within(size.list_of("1" * 20), "extra"),
    "one long number": lambda size: within(size.fill("1", glue=""), "extra"),
    "wide strings": lambda size: within(size.list_of(f'"{WIDE} fifteen bytes"'), "extra"),
    "wide strings as the format": lambda size: within(size.list_of(f'"{WIDE} fifteen bytes"'), "format"),
    "wide strings, and a second line": lambda size: (
        within(size.list_of(f'"{WIDE} fifteen bytes"'), "x") + "\nx"
    ),
    "one wide string, cut off": lambda size: after_a_proof(f'"{WIDE}' + size.fill("a", glue="") + " "),
    "wide text": lambda size: f"x{WIDE}" + size.fill("a", glue="") + " ",
    "unknown fields": lambda size: within(object_of(range(size.of(2_900_000))), "receipts", 0),
    "unknown fields, within the limit": lambda size: within(
        object_of(f"{WIDE}{n:12}" for n in range(size.of(MAX_COMMAS - 999))), "receipts", 0
    ),
    "many wide objects": lambda size: within(size.list_of(object_of(map(hex, range(1000)))), "receipts"),
    "objects with fresh keys": lambda size: within(f"[{objects_with_fresh_keys(size)}]", "extra"),
    "objects with numbers as keys": lambda size: within(size.list_of('{"1000":0}'), "extra"),
    "empty lines": lambda size: size.fill("\n", glue=""),
    "short lines": lambda size: after_a_proof(size.fill("x", glue="\n")),
    "long lines": lambda size: after_a_proof(size.fill(f'"{WIDE}{"a" * 4000}"', glue="\n")),
    "lines that hide behind a quote": lambda size: after_a_proof(
        '"\r' + size.fill("[" + ",".join(["{}"] * 2000) + "]", glue="\r")
    ),
    "text that is nearly a key": lambda size: size.fill("a+00000000+", glue=" "),
    "text of many words": lambda size: size.fill("a", glue=" "),
}


@cache
def long_shoe(size):
    """The most shuffling that one deal can ask for."""
    shoe = Liar(cards=["Ah", "Kd"], copies=size.of(1016) + 8).shuffle()
    for _ in range(size.of(511)):
        shoe.draw(s1=1).round().shuffle()
    return shoe.draw(s1=1).close()


def deep_log(entries):
    """Evidence from a log of 2^53 − 1 entries, in which each path is as long as can be. The last is false."""
    leaves = [merkle.leaf_hash(entry_bytes(entry)) for entry in entries]
    height = len(leaves).bit_length()
    tree = merkle.Tree(leaves + [bytes(32)] * (2**height - len(leaves)))
    root = tree.root()
    for _ in range(53 - height):
        root = merkle.node_hash(root, bytes(32))
    paths = (merkle.prove_inclusion(tree.read, index, tree.size) for index in range(len(leaves)))
    inclusion = [
        {"index": index, "path": [node.hex() for node in path] + [ZEROS] * (53 - height)}
        for index, path in enumerate(paths)
    ]
    inclusion[-1]["path"][-1] = "1" * 64
    checkpoint = sign_note(f"{ORIGIN}\n{2**53 - 1}\n{to_base64(root)}\n", HOUSE)
    return {"key": HOUSE.key.text, "checkpoint": checkpoint, "inclusion": inclusion}


@cache
def false_at_the_end(size):
    """Every check has the most work that it can have, and only the last path of the last check is false."""
    deal = Liar(reveal="cards", cards=["Ah"], copies=size.of(2040) + 8).shuffle()
    for _ in range(size.of(511)):
        deal.draw(s1=1).round().shuffle()
    deal.draw(*[(f"p{number}", 1) for number in range(len(deal.stock))])
    while len(deal.entries) < size.of(4096):
        deal.add("move", positions=list(range(min(220, len(deal.drawn)))), to=f"q{len(deal.entries)}")
    deal.close()
    openings = list(map(deal.opening, range(len(deal.drawn))))
    return deal.proof(log=deep_log(deal.entries), openings=openings, server_seed=deal.server_seed)


def many_moves(size):
    """Each move is held against every pile."""
    deal = Liar(cards=["Ah"], copies=2048).shuffle().draw(*[(f"p{n}", 1) for n in range(size.of(2048))])
    for _ in range(size.of(4090)):
        deal.add("move", positions=[0], to="p0")
    return compact(deal.close(server_seed=ZEROS).proof(log=None))


def many_draws(size):
    """Every round draws the whole deck, and the next takes it back."""
    deal = Liar(cards=["Ah"], copies=2048).add("shuffle", seeds=["one", "two"])
    for _ in range(size.of(511)):
        deal.add("draw", moves=[{"to": "s1", "count": 2048}]).round(take_back=["s1"])
        deal.add("shuffle", seeds=list(deal.rounds[-1][1].values()))
    return compact(with_a_false_log(deal.close()))


def many_signature_lines(size):
    proof = classic().shuffle().close().proof()
    text = proof["log"]["checkpoint"].rpartition("\n\n")[0] + "\n" + "a" * size.of(1_000_000) + "\n"
    note = sign_note(text, HOUSE)
    proof["log"]["checkpoint"] = note + note.rpartition("\n\n")[2] * 99
    proof["log"]["inclusion"][-1]["index"] = 0
    return proof


def many_rotations(size):
    signers = [HOUSE, *(Signer(ORIGIN, (n + 1).to_bytes(32)) for n in range(size.of(MAX_ROTATIONS)))]
    proof = broken(classic().proof(log=None)) | {"rotations": list(map(rotation, signers, signers[1:]))}
    return {"proof": proof, "player": {"keys": [HOUSE.key.text]}}


def huge_rotation(size):
    handover = rotation(HOUSE, STRANGER)
    handover["entry"]["subject"]["more"] = "HERE"
    return compact(handover).replace('"HERE"', f"[{objects_with_fresh_keys(size)}]")


def with_a_false_log(deal):
    return deal.proof(log=deep_log(deal.entries))


@cache
def hidden_deck(size):
    return with_a_false_log(Liar(reveal="cards", cards=["Ah"], copies=size.of(2048)).void())


def repeated_receipt(count):
    proof = broken()
    return proof | {"receipts": [proof["receipts"][1]] * count}


def small_forgeries_then_the_largest(size):
    small = compact(hidden_deck(size))
    return "\n".join([small] * 14 + [compact(false_at_the_end(size))])


def the_largest_read_twice(size):
    """It is read as a list until its end, and then by lines. Other values fill what room it leaves."""
    proof = compact(false_at_the_end(size))
    room = min((MAX_COMMAS - proof.count(",")) // 2, MAX_CONTAINERS - proof.count("[") - proof.count("{"))
    filling = ",".join(object_of([f"a{n}", f"b{n}"]) for n in range(size.of(room - 999)))
    return f'[\n{proof[:-1]},"extra":[{filling}]}}\n'


FORGERIES = {
    "a huge checkpoint": lambda size: within('"' + size.fill("a\\n", glue="") + '"', "log", "checkpoint"),
    "a huge key": lambda size: within(f'"{size.fill("a", glue="")}+00000000+AAAA"', "receipts", 0, "key"),
    "a huge label": lambda size: within(f'"{WIDE}{size.fill("a", glue="")}"', "receipts", 0, "entry", "by"),
    "a huge rotation": lambda size: (
        within(f"[{huge_rotation(size)}]", "rotations"),
        compact({"keys": [HOUSE.key.text]}),
    ),
    "a huge deck": lambda size: within(size.list_of('"Ah"'), "receipts", 0, "entry", "deck", "cards"),
    "a huge deck of wide faces": lambda size: within(
        size.list_of(f'"{WIDE} fifteen bytes"'), "receipts", 0, "entry", "deck", "cards"
    ),
    "a huge shuffle": lambda size: within(size.list_of('"\\u200b"'), "receipts", 1, "entry", "seeds"),
    "a huge path": lambda size: within(size.list_of(f'"{ZEROS}"'), "log", "inclusion", 0, "path"),
    "one receipt, over and over": lambda size: compact(repeated_receipt(size.of(MAX_ITEMS))),
    "512 shuffles with a false log": lambda size: compact(with_a_false_log(long_shoe(size))),
    "4,090 moves among 2,048 piles": many_moves,
    "a million cards drawn": many_draws,
    "false only at the very end": lambda size: compact(false_at_the_end(size)),
}

HISTORIES = {
    "a history of broken proofs": lambda size: size.history_of(broken()),
    "a history of empty proofs": lambda size: size.history_of({"format": "fairdeal-proof/1"}, 10_000),
    "a history of one receipt": lambda size: size.history_of(repeated_receipt(size.of(1999))),
    "a history of one receipt, with a bad key": lambda size: size.history_of(
        {"proof": repeated_receipt(size.of(1999)), "player": {"keys": ["k"]}}
    ),
    "a history of long shoes": lambda size: size.history_of(with_a_false_log(long_shoe(size))),
    "a history of hidden decks": lambda size: size.history_of(hidden_deck(size), 3000),
    "a history of rotations": lambda size: size.history_of(many_rotations(size)),
    "a history of long checkpoints": lambda size: size.history_of(many_signature_lines(size)),
    "small forgeries, then the largest": small_forgeries_then_the_largest,
    "the largest forgery, read twice": the_largest_read_twice,
}


@cache
def shoe(size):
    """A real proof of 64 rounds."""
    deal = Liar(copies=8).shuffle().draw(s1=30)
    for _ in range(size.of(63)):
        deal.round().shuffle().draw(*[(f"p{number}", 1) for number in range(6)])
    return deal.close().proof()


def beside_a_shoe(size, field, text):
    return compact(shoe(size)), f'{{"{field}":{text}}}'


def listed(item, count, last):
    return f"[{','.join([item] * (count - 1) + [last])}]"


def sighting(faces, pile="s1"):
    return f'{{"pile":"{pile}","faces":{faces}}}'


def huge_receipt(size):
    return within(size.list_of('"Ah"'), "receipts", 0, "entry", "deck", "cards")


EVIDENCE = {
    "a million keys": lambda size: beside_a_shoe(size, "keys", size.list_of('"k"')),
    "a million seeds": lambda size: beside_a_shoe(size, "seeds", size.list_of('"one"')[:-1] + ',"x"]'),
    "10,000 seeds": lambda size: beside_a_shoe(size, "seeds", listed('"one"', size.of(10_000), '"x"')),
    "long seeds": lambda size: beside_a_shoe(
        size, "seeds", listed(f'"one{" " * 4000}"', size.of(8000), '"x"')
    ),
    "a seed of accents": lambda size: beside_a_shoe(size, "seeds", f'["a{size.fill("̖́", glue="")}"]'),
    "a seed that normalises to more": lambda size: beside_a_shoe(
        size, "seeds", f'["{size.fill("ﷺ", glue="")}"]'
    ),
    "a million choices": lambda size: beside_a_shoe(size, "decisions", size.list_of('"hit"')[:-1] + ",0]"),
    "a million cards seen": lambda size: beside_a_shoe(size, "saw", f"[{sighting(size.list_of('null'))}]"),
    "a long card": lambda size: beside_a_shoe(
        size, "saw", f"[{sighting(compact([size.fill('a', glue=' ')]))}]"
    ),
    "many sightings": lambda size: beside_a_shoe(
        size, "saw", listed(sighting(compact([None] * 10)), size.of(10_000), sighting("[null]", "none"))
    ),
    "long cards": lambda size: beside_a_shoe(
        size, "saw", size.list_of(sighting(f'["A{" " * 4000}h"]', "none"))
    ),
    "empty groups": lambda size: beside_a_shoe(
        size, "saw", f"[{sighting(compact([[]] * size.of(99_000) + ['Ah'] * 9))}]"
    ),
    "receipts in empty lists": lambda size: beside_a_shoe(
        size, "receipts", "[" * 28 + size.fill("[]", "within") + ",0" + "]" * 28
    ),
    "a huge receipt": lambda size: beside_a_shoe(size, "receipts", huge_receipt(size)),
    "many receipts": lambda size: beside_a_shoe(
        size,
        "receipts",
        listed(compact(shoe(size)["receipts"][0]), size.of(10_000), compact(broken()["receipts"][1])),
    ),
    "large evidence for every hand": lambda size: (
        size.history_of(classic().proof(log=None), 1000),
        compact({"seeds": ["lucky"] * size.of(4000), "keys": ["k"] * size.of(900)}),
    ),
}

HOSTILE = VALUES | FORGERIES | HISTORIES | EVIDENCE


def _filled(deal, add_step, size):
    """The deal, with as many steps and bytes of entries as a dealer allows."""
    used = sum(len(entry_bytes(entry)) for entry in deal.entries)
    while used < size.of(MAX_DEAL_BYTES) and len(deal.entries) < 4096:
        add_step()
        used += len(entry_bytes(deal.entries[-1]))
    return deal


def _all_opened(size):
    deal = Liar(reveal="cards", cards=[f"card {n}" for n in range(2048)]).shuffle().draw(s1=2048)
    _filled(deal, lambda: deal.add("move", positions=list(range(220)), to="s1"), size)
    return compact(deal.close().proof("s1"))


def _most_numbers(size):
    deal = Liar(cards=["Ah"], copies=2048).shuffle().draw(s1=1000)
    _filled(deal, lambda: deal.add("move", positions=list(range(1000)), to="s1"), size)
    return compact(deal.close().proof())


def _most_objects(size):
    deal = Liar(cards=["Ah"], copies=2048).shuffle().draw(s1=1)
    _filled(deal, lambda: deal.round(plan=[("a", 1)] * 2047), size)
    return compact(deal.shuffle().close().proof())


LARGEST = {
    "real: 4,096 steps, every card opened": _all_opened,
    "real: the most numbers": _most_numbers,
    "real: the most objects": _most_objects,
    "real: 512 shuffles": lambda size: compact(long_shoe(size).proof()),
}
