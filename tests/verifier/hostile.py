"""Files made to cost a verifier as much as they can, and the largest proofs that a dealer can make.

`python -m tests.verifier.hostile [MIB]` prints what `fairdeal verify` takes to answer each.
"""

import json
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path

from fairdeal.encoding import MAX_COMMAS, MAX_CONTAINERS
from fairdeal.protocol.proof import MAX_ITEMS
from tests.support.liar import Liar, entry_bytes, hand

MIB = 2**20
MAX_DEAL_BYTES = 4 * MIB

# A child's peak memory starts at its parent's size, so this small program stands between them.
_METER = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([code, used.ru_utime + used.ru_stime, used.ru_maxrss])
"""


def hostile_files(size):
    """(name, text), each of at most `size` bytes. None holds a proof that verifies."""
    proof = hand().close().proof()
    unsigned = proof["receipts"][-1] | {"signature": "0" * 128}
    broken = proof | {"receipts": [*proof["receipts"][:-1], unsigned]}

    def repeated(item, most=size, glue=","):
        return glue.join([item] * min(most, (size - 20_000) // len(item + glue)))

    def keys(count):
        return ",".join(f'"{number:x}":0' for number in range(min(count, size // 11)))

    def within(text, *path):
        """The broken proof, with this text as the value at this path."""
        copy = holder = json.loads(json.dumps(broken))
        for name in path[:-1]:
            holder = holder[name]
        holder[path[-1]] = "HERE"
        return json.dumps(copy).replace('"HERE"', text)

    containers, commas = MAX_CONTAINERS - 1000, MAX_COMMAS - 1000
    yield "empty objects", within(f"[{repeated('{}')}]", "receipts")
    yield "empty objects, within the limit", within(f"[{repeated('{}', containers)}]", "receipts")
    yield "nested lists", within(f"[{repeated('[' * 25 + ']' * 25)}]", "extra")
    yield (
        "nested lists, within the limit",
        within(f"[{repeated('[' * 25 + ']' * 25, containers // 25)}]", "extra"),
    )
    yield "opening brackets", "[" * size
    yield "closing brackets", "]" * size
    yield "quotes", '"' * size
    yield "escapes", within('"' + repeated("\\n", glue="") + '"', "extra")
    yield "numbers, within the limit", within(f"[{repeated('1e9', commas)}]", "extra")
    yield (
        "wide strings, within the limit",
        within("[" + repeated('"🂡 fifteen bytes"', min(commas, size // 22)) + "]", "extra"),
    )
    yield "unknown fields", within(f"{{{keys(size)}}}", "receipts", 0)
    yield "unknown fields, within the limit", within(f"{{{keys(commas)}}}", "receipts", 0)
    yield "many wide objects", within(f"[{repeated('{' + keys(1000) + '}', commas // 1000)}]", "receipts")
    yield "a huge checkpoint", within('"' + repeated("a\\n", glue="") + '"', "log", "checkpoint")
    yield "a huge key", within('"' + repeated("a", glue="") + '+00000000+AAAA"', "receipts", 0, "key")
    yield "a huge deck", within("[" + repeated('"Ah"', commas) + "]", "receipts", 0, "entry", "deck", "cards")
    yield (
        "one receipt, over and over",
        within(f"[{repeated(json.dumps(proof['receipts'][1]), MAX_ITEMS)}]", "receipts"),
    )
    shoe = Liar(cards=["Ah"], copies=2048).shuffle()
    for _ in range(511):
        shoe.draw(s1=1).round().shuffle()
    false_seed = json.dumps(shoe.close(server_seed="0" * 64).proof(log=None))
    yield "512 shuffles with a false seed", false_seed
    yield "a history of those", repeated(false_seed, glue="\n")
    yield "empty lines", "\n" * size
    yield "short lines", repeated("x", glue="\n")
    yield "long lines", repeated('"' + "a" * 4000 + '"', glue="\n")
    yield "text that is nearly a key", repeated("a", glue=" ")
    yield "a history of broken proofs", repeated(json.dumps(broken), 1_500_000 // 200, "\n")
    again = broken | {"receipts": [proof["receipts"][1]] * 4000}
    yield "a history of one receipt, over and over", repeated(json.dumps(again), glue="\n")


def largest_proofs():
    """(name, proof). Each deal has as many bytes of entries as a dealer allows."""
    terms = {"cards": [f"card {number}" for number in range(2048)]}
    opened = Liar(reveal="cards", **terms).shuffle().draw(s1=2048)
    yield (
        "every card opened, and 4,096 steps",
        _filled(opened, lambda: opened.add("move", positions=list(range(220)), to="s1"), "s1"),
    )
    moved = Liar(**terms).shuffle().draw(s1=1000)
    yield "the most numbers", _filled(moved, lambda: moved.add("move", positions=list(range(1000)), to="s1"))
    planned = Liar(**terms).shuffle().draw(s1=1)
    yield "the most objects", _filled(planned, lambda: planned.round(plan=[("a", 1)] * 2047), ending="void")


def _filled(deal, add_step, seat=None, ending="close"):
    size = sum(len(entry_bytes(entry)) for entry in deal.entries)
    while size < MAX_DEAL_BYTES and len(deal.entries) < 4096:
        add_step()
        size += len(entry_bytes(deal.entries[-1]))
    return (deal.close() if ending == "close" else deal.void()).proof(seat)


def measure(text):
    """The exit code, CPU seconds and peak megabytes of `fairdeal verify --json` on a file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "proof.json")
        path.write_text(text, "utf-8")
        command = [sys.executable, "-c", _METER, sys.executable, "-m", "fairdeal", "verify", "--json", path]
        code, seconds, kilobytes = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return code, seconds, kilobytes // 1000


if __name__ == "__main__":
    limit = int(sys.argv[1]) * MIB if len(sys.argv) > 1 else 32 * MIB
    honest = ((name, json.dumps(proof)) for name, proof in largest_proofs()) if limit == 32 * MIB else ()
    for name, text in chain(hostile_files(limit), honest):
        code, seconds, megabytes = measure(text)
        print(
            f"{name:42} {len(text.encode()) / MIB:5.1f} MiB  exit {code}  {seconds:4.1f} s  {megabytes:4} MB",
            flush=True,
        )
