"""The small verifier in docs/protocol.md, run as a reader would run it."""

import json
import re
import subprocess
import sys

import pytest

from tests.support.liar import Liar, classic, digest, hand, receipt
from tests.support.vectors import ROOT, ours

(SCRIPT,) = re.findall(
    r"```python\n(# python verify.py.*?)```", (ROOT / "docs/protocol.md").read_text("utf-8"), re.DOTALL
)


@pytest.fixture
def run(tmp_path):
    def run(proof, saved, seed):
        for name, text in {
            "verify.py": SCRIPT,
            "p.json": json.dumps(proof),
            "r.json": json.dumps(saved),
        }.items():
            (tmp_path / name).write_text(text)
        # -I -S leaves it nothing but the standard library.
        command = [sys.executable, "-I", "-S", "-X", "utf8", "verify.py", "p.json", "r.json", seed]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


@pytest.mark.parametrize("name", ["two-cards", "unicode-seed-and-faces"])
def test_it_deals_the_cards_of_the_vectors(run, name):
    case = next(case for case in ours("proofs.json") if case["proof"] == f"proofs/{name}.json")
    proof = ours(case["proof"])
    result = run(proof, proof["receipts"][0], proof["receipts"][1]["entry"]["seeds"][0])
    faces = [line.split(" ", 1)[1] for line in result.stdout.splitlines()]
    assert faces == list(case["faces_by_position"].values())


def test_it_deals_a_planned_shoe_to_several_seats(run):
    deal = Liar(copies=6, plan=[("s1", 2)]).shuffle().draw(s1=2).draw(s2=310).close()
    result = run(deal.proof(), receipt(deal.entries[0]), "two")
    assert result.stdout.splitlines() == [f"{'s1' if p < 2 else 's2'} {deal.face(p)}" for p in range(312)]


@pytest.mark.parametrize(
    ("deal", "words"),
    [
        (hand().close(server_seed=digest("other")), "not the server seed"),
        (Liar().shuffle(seeds=["mine", "two"]).close(), "your seed was not used"),
        (Liar().shuffle(seeds=["one", "mine"]).close(), "other seeds"),
        (classic().shuffle(seeds=["one", "mine"]).close(), "other seeds"),
        (hand(plan=[("s2", 1)]).close(), "the plan"),
        (hand().draw(s1=46).close(), "IndexError"),
        (hand().move([0], "s2").close(), "KeyError"),
        (hand().round().shuffle().close(), "KeyError"),
        (hand(), "KeyError"),
    ],
)
def test_it_stops_at_a_lie_and_at_what_is_not_the_simple_case(run, deal, words):
    result = run(deal.proof(), receipt(deal.entries[0]), "one")
    assert (result.returncode, result.stdout) == (1, "")
    assert words in result.stderr.splitlines()[-1]


def test_it_holds_the_proof_to_the_saved_receipt(run):
    result = run(hand(cards=["2c"] * 52).close().proof(), receipt(hand().entries[0]), "one")
    assert "not the terms that you saved" in result.stderr.splitlines()[-1]
