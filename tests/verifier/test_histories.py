"""Many hands in one file, each against its own evidence."""

import json

import pytest

from tests.games.house import House
from tests.support.liar import HOUSE, classic, hand
from tests.verifier.both import differences, in_javascript, in_python

KEYS = {"keys": [HOUSE.key.text]}


def played(number, seed=None):
    terms = {"plan": [("player", 2)], "table": "t1", "number": number}
    deal = classic(str(number), seed or f"seed {number}", **terms).shuffle().draw(player=2).close()
    return {"proof": deal.proof(), "player": deal.evidence("player", keys=[])}


def lines(*items, newline="\n"):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + newline for item in items)


def check(file, player=KEYS):
    case = (file.encode() if isinstance(file, str) else file), player, {"history": True}
    report = in_python(*case)
    assert differences(report, *in_javascript([case])) == {}
    return report


@pytest.mark.parametrize(
    "save",
    [
        lambda items: json.dumps(items, indent=2),
        lambda items: lines(*items),
        lambda items: lines(items[0], "", *items[1:], " ", newline="\r\n").encode("utf-16"),
    ],
)
def test_a_history_however_it_was_saved(save):
    report = check(save([played(1), played(2), played(5)]))
    assert [(result["item"], result["personal"]) for result in report["results"]] == [
        (n, True) for n in (1, 2, 3)
    ]
    summary = report["summary"]
    assert (summary["headline"]["tone"], summary["headline"]["title"]) == ("good", "3 proofs: 3 verified")
    assert [table["missing"] for table in summary["tables"]] == [[[3, 4]]]


def test_a_bad_line_spoils_only_itself():
    swapped = played(3) | {"player": played(4)["player"] | {"receipts": []}}
    cut = json.dumps(played(2))[:500]
    report = check(
        lines(played(1)["proof"], cut, swapped, {"proof": json.dumps(played(5)["proof"])}, played(6))
    )
    outcomes = [result.get("verdict") for result in report["results"]]
    assert outcomes == ["verified", None, "failed", None, "verified"]
    assert "cut off" in report["results"][1]["error"]
    assert report["summary"]["personal"] == 1


def test_a_seed_of_mine_that_recurs_is_a_caution_and_another_seats_is_not():
    summary = check([played(1, "again"), played(2, "again"), played(3), played(3)])["summary"]
    assert [(caution["code"], caution["count"]) for caution in summary["cautions"]] == [("seed_reused", 2)]
    assert summary["headline"]["tone"] == "caution"
    tables = [hand(name, seats={"s1": name, "s2": "lazy"}).close().proof() for name in "ab"]
    for seat, is_reused in [("s1", False), ("s2", True)]:
        cautions = check(tables, KEYS | {"seat": seat})["summary"]["cautions"]
        assert ("seed_reused" in [caution["code"] for caution in cautions]) is is_reused


def test_unused_seeds_are_counted_across_both_versions():
    games = [House(name="a").void(), House(name="b").shuffle().play_out(), House("hilo", "c").void()]
    items = [{"proof": game.proof(), "player": game.evidence()} for game in games]
    summary = check([*items, {"proof": classic().void().proof(), "player": {"seeds": ["lucky"]}}])["summary"]
    assert (summary["unused_seeds"], summary["outcomes"]["void"]) == (3, 3)
    assert summary["cautions"][0]["text"].startswith("3 proofs with a seed of yours that went unused")


def test_a_contradiction_is_red_though_no_proof_fails():
    summary = check([hand().close().proof(), hand().void().proof()])["summary"]
    assert (summary["headline"]["tone"], summary["outcomes"]["failed"]) == ("bad", 0)


@pytest.mark.parametrize(
    ("file", "words"),
    [("[]", "an empty list"), ("a\nb\n", "not JSON"), ("[" + "0," * 10_000 + "0]", "at most 10,000 hands")],
    ids=range(3),
)
def test_what_is_no_history_is_named(file, words):
    assert words in check(file)["error"]


def test_a_file_of_forgeries_is_not_checked_to_its_end():
    forged = classic(prev="0" * 64).proof(log=None)
    outcomes = check([played(1), *[forged] * 101, played(2)])["summary"]["outcomes"]
    assert outcomes == {"verified": 1, "void": 0, "pending": 0, "failed": 100, "unreadable": 2}


@pytest.mark.parametrize("whole_at", [0, 40])
def test_many_cut_lines_do_not_hide_a_whole_one(whole_at):
    items = [json.dumps(played(1))[:200]] * 40
    items.insert(whole_at, played(2))
    outcomes = check(lines(*items))["summary"]["outcomes"]
    assert (outcomes["verified"], outcomes["unreadable"]) == (1, 40)
