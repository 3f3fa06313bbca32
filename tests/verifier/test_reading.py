"""`fairdeal.verify` on what people really bring."""

import json
from copy import deepcopy

import pytest

import fairdeal
from fairdeal.protocol.proof import MAX_PROOF_BYTES
from tests.support.liar import HOUSE, Liar, classic, digest, hand, receipt
from tests.support.vectors import VECTORS, ours
from tests.verifier.both import cause, outcome
from tests.verifier.generate import places

CASE = ours("proofs.json")[0]
PROOF, PLAYER = ours(CASE["proof"]), CASE["player"]
PRETTY = json.dumps(PROOF, indent=2, ensure_ascii=False)
RECEIPT = PLAYER["receipts"][0]
REPLY = {"id": RECEIPT["entry"]["deal"], "status": "committed", "receipts": [RECEIPT]}


@pytest.mark.parametrize("case", ours("proofs.json"), ids=lambda case: case["proof"])
def test_the_vectors_hold_through_the_public_function(case):
    try:
        verdict = fairdeal.verify((VECTORS / case["proof"]).read_bytes(), case["player"])
    except fairdeal.Unreadable:
        assert case["verdict"] == "unreadable"
    else:
        assert outcome(verdict) == (case["failing_check"] or case["verdict"])
        assert verdict["personal"] == case["personal"]


SAVED = {
    "text": lambda value: json.dumps(value),
    "reordered": lambda value: json.dumps(value, sort_keys=True, indent="\t").encode(),
    "a BOM": lambda value: json.dumps(value, ensure_ascii=False).encode("utf-8-sig"),
    "a BOM left in text": lambda value: "\ufeff" + json.dumps(value),
    "PowerShell": lambda value: (json.dumps(value, indent=4) + "\n").replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda value: ("\ufeff" + json.dumps(value, ensure_ascii=False)).encode("utf-16-be"),
    "escaped slashes": lambda value: bytearray(json.dumps(value).replace("/", r"\/").encode()),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them_give_the_same_verdict(save):
    verdict = fairdeal.verify(save(PROOF), save(PLAYER))
    assert verdict == fairdeal.verify(PROOF, PLAYER)
    assert verdict["personal"]


@pytest.mark.parametrize(
    "change",
    [
        {"receipts": RECEIPT},
        {"receipts": REPLY},
        {"receipts": [REPLY, [RECEIPT]]},
        {"receipts": {"responses": [{"status": 201, "body": REPLY}]}},
        {"receipts": PROOF},
        {"keys": [f" {PLAYER['keys'][0]}\r\n"]},
        {"seat": None},
        {"saw": [{"pile": "player", "faces": ["4♥️", "queen of hearts"]}]},
        {"saw": [{"pile": "player", "faces": [["QH", "Four of Hearts"]]}]},
    ],
)
def test_evidence_in_other_forms_is_still_personal_and_is_not_changed(change):
    player = PLAYER | change
    before = deepcopy(player)
    assert fairdeal.verify(PROOF, player)["personal"]
    assert player == before


def test_a_face_of_the_deck_is_taken_as_it_is():
    deal = Liar(cards=["10h"]).shuffle().draw(s1=1).close()
    assert fairdeal.verify(deal.proof(), deal.evidence())["personal"]
    as_a_card = {"saw": [{"pile": "s1", "faces": ["10H"]}]}
    assert outcome(fairdeal.verify(deal.proof(), as_a_card)) == "my_cards"


def _slips():
    def saw(*faces, pile="s1", step=0):
        return {"saw": [{"pile": pile, "faces": list(faces), "round": step}]}

    deal = hand().round().shuffle().draw(s1=1).close()
    secret = hand(reveal="cards").close()
    yield deal, {"seeds": ["one\n"]}, "once trimmed"
    yield deal, {"seeds": ["ONE"]}, "in lower case"
    yield classic(seed="café").shuffle(), {"seeds": [" cafe\u0301"]}, "trimmed and normalised (NFC)"
    yield deal, {"seeds": [digest("one")]}, "the hash of a seed"
    yield deal, {"seeds": [f" {deal.server_seed.upper()} "]}, "the server's seed"
    yield deal, {"keys": [HOUSE.key.text[:-1]]}, "not a whole key"
    yield deal, saw(deal.face(1), deal.face(0)), "another order"
    yield deal, saw(deal.face(7)), "in round 2; if that is when you saw them, type 's1#2='"
    yield deal, saw(deal.face(7), step=1), "they open at 0 and 3"
    yield deal, saw(deal.face(0), pile="S1"), "the piles are 's1', 's2' and 'board'"
    yield deal, saw("Ax"), "not a card"
    yield secret, saw(secret.face(0)), "your seat's proof"
    yield hand(), {"receipts": [receipt(deal.entries[3])]}, "a newer proof"


@pytest.mark.parametrize(("deal", "player", "words"), list(_slips()))
def test_a_slip_fails_with_an_explanation(deal, player, words):
    verdict = fairdeal.verify(deal.proof(), player)
    assert (verdict["verdict"], verdict["slip"]) == ("failed", True)
    assert words in cause(verdict)


def test_a_slip_does_not_hide_a_lie_beside_it():
    deal = hand().close()
    swapped = {"pile": "s1", "faces": [deal.face(1), deal.face(0)]}
    verdict = fairdeal.verify(deal.proof(), {"saw": [swapped, {"pile": "board", "faces": [deal.face(0)]}]})
    assert not verdict["slip"]
    assert "'board'" in cause(verdict)


@pytest.mark.parametrize(
    "data", [PRETTY.encode(), PRETTY.encode("utf-16"), json.dumps(PROOF).encode()], ids=len
)
def test_a_file_cut_off_anywhere_says_so(data):
    for length in [*range(4, len(data), 101), *range(len(data) // 2, len(data) // 2 + 200)]:
        with pytest.raises(fairdeal.Unreadable, match="cut off"):
            fairdeal.verify(data[:length])


@pytest.mark.parametrize("end", [b"nu", b'"\xe2\x80', b'"\\', b'"\\u20', b'"\\u2014'])
def test_a_file_cut_off_inside_a_word_or_a_character_says_so(end):
    with pytest.raises(fairdeal.Unreadable, match="cut off"):
        fairdeal.verify(b'{"log": ' + end)


NO_PROOFS = {
    "it is empty": lambda: b"",
    "at most 32 MiB": lambda: PRETTY.encode().ljust(MAX_PROOF_BYTES + 1),
    "too large": lambda: "é" * (MAX_PROOF_BYTES // 2 + 1),
    "nested more than 32 deep": lambda: b"[" * 100_000,
    "'<!doctype html>'": lambda: b"<!doctype html>",
    "use UTF-8": lambda: PRETTY.encode("cp1252"),
    "one receipt": lambda: RECEIPT,
    "a saved reply": lambda: REPLY,
    "someone's verdict": lambda: fairdeal.verify(PROOF),
    "an error reply": lambda: {"status": 404, "detail": "no such deal"},
    'no "format"': lambda: [PROOF],
}


@pytest.mark.parametrize("words", NO_PROOFS)
def test_what_is_no_proof_is_named(words):
    with pytest.raises(fairdeal.Unreadable, match=words):
        fairdeal.verify(NO_PROOFS[words]())


@pytest.mark.parametrize(
    ("player", "words"),
    [
        ([], "must be an object"),
        ({"seed": "lucky"}, "seed is not a known field"),
        ({"seeds": "lucky"}, "seeds must be a list"),
        ({"receipts": [{"detail": "no such deal"}]}, r"receipts\[0\].entry is missing"),
        ({"saw": [{"pile": "s1", "faces": [[["As"]]]}]}, r"saw\[0\].faces\[0\]\[0\] must be text"),
    ],
)
def test_what_is_no_evidence_is_named(player, words):
    with pytest.raises(fairdeal.Unreadable, match=words):
        fairdeal.verify(PROOF, player)


@pytest.mark.parametrize("odd", ["\ud800", {"\ud800": 1}, [[]], float("inf"), 10**30], ids=ascii)
def test_an_odd_value_anywhere_gives_a_verdict_or_an_error_that_can_be_printed(odd):
    deal = Liar(cards=["Ah", "Kd"], reveal="cards", plan=[("s1", 1)]).shuffle().draw(s1=1).show(0).close()
    inputs = {"proof": deal.proof(), "player": deal.evidence()}
    for holder, key in list(places(inputs)):
        old, holder[key] = holder[key], odd
        try:
            said = json.dumps(fairdeal.verify(**inputs), ensure_ascii=False)
        except fairdeal.Unreadable as error:
            said = str(error)
        assert said.isprintable(), ascii(said)
        holder[key] = old
