"""Whom the page trusts: pinned keys, the keys that they handed over to, and witnesses."""

import json

from tests.support.cosigner import ANN, BOB, cosigned, two_of_three
from tests.support.liar import HOUSE
from tests.support.site import Site
from tests.web.visitor import CASES, STEERED, UNREADABLE, proof_of

PLAYER = CASES["two-cards"]["player"]


def test_a_key_may_come_in_a_text_file(offline):
    offline.choose(proof_of("two-cards"), PLAYER | {"keys": []})
    assert "permanent record" not in offline.tab.inner_text("[data-check=log]")
    saved_in_notepad = f"The casino's key:\r\n{PLAYER['keys'][0]}\r\n".encode("utf-16")
    assert offline.choose(saved_in_notepad) == STEERED
    assert "permanent record" in offline.tab.inner_text("[data-check=log]")


def test_an_old_pin_follows_a_rotation_and_a_strangers_does_not(visitor, saved_page, tmp_path):
    site = Site(tmp_path).init()
    old_key = site.verifier_key
    site.run("rotate-key")
    with site.app() as api:
        proof = api.proof(api.hand())
    visitor.open(saved_page)
    verdict = visitor.agrees_with_the_terminal(json.dumps(proof), {"keys": [old_key]})
    assert [note["code"] for note in verdict["notes"]] == ["key_rotated"]
    assert visitor.results()["key"] == "pass"
    visitor.agrees_with_the_terminal(json.dumps(proof), {"keys": [HOUSE.key.text]})
    assert visitor.results()["key"] == "fail"


def test_a_policy_names_who_vouched_and_when(offline):
    def cosigned_by(*witnesses):
        proof = json.loads(proof_of("two-cards"))
        proof["log"]["checkpoint"] = cosigned(proof["log"]["checkpoint"], *witnesses)
        return proof

    offline.choose(cosigned_by(ANN, BOB), PLAYER, two_of_three(*PLAYER["keys"]).encode())
    [note] = offline.each(".remarks li")
    assert "'ann' at 2026-01-31 09:31:00 UTC and 'bob' at" in note

    offline.choose(cosigned_by(BOB))
    assert "quorum is not met: only 'bob'" in offline.each(".cautions li")[-1]

    assert offline.enter({"Witness policy": "quorum nobody"}) == UNREADABLE
    assert "Line 1 of the policy" in offline.outcome()
