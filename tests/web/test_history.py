"""Many hands in one file."""

import json

import pytest

from fairdeal import verify_history
from tests.games.house import House
from tests.support.liar import HOUSE
from tests.web.visitor import CONSISTENT, PERSONAL, UNREADABLE


def hand(number, **close):
    house = House("baccarat", f"hand {number}", table="t1", number=number).shuffle().close(**close)
    return {"proof": house.proof(), "player": house.evidence()}


@pytest.fixture(scope="module")
def history():
    """Sixty lines: the 3rd is cut short, the 55th has a false result, and deal 7 is left out."""
    lines = [json.dumps(hand(number)) for number in range(1, 62) if number != 7]
    lines[2] = lines[2][:200]
    lines[54] = json.dumps(hand(56, result=[{"seat": "s1", "staked": 1, "returned": 0}]))
    return "\r\n".join(lines).encode()


def test_the_summary_is_the_terminals_and_leads_to_each_hand(offline, history):
    summary = verify_history(history)["summary"]
    assert offline.choose(history) == "60 proofs: 58 verified, 1 failed, 1 unreadable"
    assert summary["headline"]["text"] in offline.outcome()
    assert summary["tables"][0]["text"] in offline.tab.inner_text("#working")
    assert offline.each("#hands .pill") == [PERSONAL, PERSONAL, "Unreadable", *[PERSONAL] * 47]

    offline.press("Show more")
    offline.press("Hand 55")
    assert offline.headline() == "Failed: this proof does not hold"
    offline.press("Back to all the hands")
    assert offline.headline() == summary["headline"]["title"]
    assert offline.tab.evaluate("() => document.activeElement.textContent") == "Hand 55"

    offline.tab.fill(".finder input", hand(2)["proof"]["receipts"][0]["entry"]["deal"][:8])
    assert offline.each("#hands button") == ["Hand 2"]
    offline.press("Hand 2")
    assert offline.headline() == PERSONAL


def test_several_files_are_a_history_under_one_pinned_key(offline):
    offline.choose(hand(1)["proof"], [hand(2)["proof"], hand(3)])
    assert offline.each("#hands .pill") == [CONSISTENT, CONSISTENT, PERSONAL]
    assert "2 proofs with no key pinned" in offline.outcome()
    assert offline.enter({"The operator's key": HOUSE.key.text}) == "3 proofs: 3 verified"
    assert "no key pinned" not in offline.outcome()


def test_evidence_beside_a_history_is_held_against_each_hand_of_it_alone(offline):
    proofs, evidence = [hand(1)["proof"], hand(2)["proof"]], {"keys": [HOUSE.key.text], "seeds": ["no seed"]}
    summary = verify_history(proofs, evidence)["summary"]
    assert offline.choose(proofs, evidence) == summary["headline"]["title"] == "2 proofs: 2 failed"
    offline.press("Hand 2")
    assert offline.headline().startswith("Failed")
    offline.press("Back to all the hands")
    assert offline.headline() == "2 proofs: 2 failed"
    assert offline.choose(proofs) == "2 proofs: 2 verified"


def test_one_hand_with_its_evidence_is_a_deal(offline):
    assert offline.choose(hand(1)) == PERSONAL
    assert offline.choose([]) == UNREADABLE
