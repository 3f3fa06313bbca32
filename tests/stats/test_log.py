"""`fairdeal stats --from-log`, on deals really dealt."""

import json

import pytest

from fairdeal.games.decks import DECKS
from fairdeal.server.audit.dealt import FirstShuffle, first_shuffles
from fairdeal.stats import log, report
from fairdeal.stats.dealer import SHUFFLES
from tests.stats.calibration import numpy_shuffle
from tests.stats.controls import sattolo
from tests.support.games import deal_game, play_out
from tests.support.site import Site


def from_log(site):
    folder = site.folder / "report"
    result = site.run("stats", "--from-log", "--out", folder)
    return result, json.loads((folder / "report.json").read_text()), (folder / "report.html").read_text()


def samples(data):
    return [(one["deck"], one["cards"], one["reveal"], one["shuffles"]) for one in data["samples"]]


def test_a_few_deals_are_counted_but_neither_judged_nor_shown(api):
    assert from_log(api.site)[0].exit_code == 3
    api.hands(3)
    api.step(api.dealing(), "void", reason="left")
    api.hands(2, reveal="cards")
    api.hand(deck=["player-17", "x", "y"])
    api.dealing()
    api.step(api.create(), "void", reason="unshuffled")

    result, data, page = from_log(api.site)
    assert (result.exit_code, data["verdict"]) == (3, "too_few")
    assert "Too few to judge" in result.stdout
    assert samples(data) == [
        ("standard", 52, "seed", 4),
        ("standard", 52, "cards", 2),
        ("custom", 3, "seed", 1),
    ]
    assert {key for one in data["samples"] for test in one["tests"] for key in test} == {
        "name",
        "result",
        "reason",
    }
    assert "<img" not in page
    assert "player-17" not in result.stdout + json.dumps(data) + page


def test_games_are_tested_by_the_order_that_they_were_dealt_from(api):
    closed = [play_out(api, *deal_game(api, game)) for game in ("baccarat", "video_poker")]
    deal_game(api, "hilo")
    shoe, single = first_shuffles(api.node)
    assert [[DECKS["standard"][card % 52] for card in each.order] for each in (shoe, single)] == [
        deal["deck"] for deal in closed
    ]
    assert sorted(samples(from_log(api.site)[1])) == [
        ("standard", 52, "seed", 1),
        ("standard × 8", 416, "seed", 1),
    ]


def test_a_mixed_log_is_judged_deck_by_deck(tmp_path):
    with Site(tmp_path).init().app() as api:
        api.hands(250)
        api.hands(7, deck="short", copies=2)
        api.hands(250)
        result, data, page = from_log(api.site)
    assert samples(data) == [("standard", 52, "seed", 500), ("short × 2", 72, "seed", 7)]
    # These seeds are the service's own, so one run in a hundred fails. Bias would be far further out.
    assert result.exit_code == {"pass": 0, "fail": 1}[data["verdict"]]
    assert min(test.get("p", 1) for test in data["samples"][0]["tests"]) > 1e-9
    assert data["tests"] == 10
    assert "Not judged at all: 7 shuffles." in result.stdout
    assert 'alt="Runs' in page
    assert 'alt="Card by position' not in page


@pytest.mark.parametrize("reveal", ["seed", "cards"])
def test_the_battery_shuffles_as_the_service_does(tmp_path, reveal):
    with Site(tmp_path).init().app() as api:
        deal = api.hand(reveal=reveal, copies=2)
        proof = (
            api.post(f"/v1/audit/deals/{deal['id']}/disclose", "auditor", reason="lab")
            if reveal == "cards"
            else deal
        )
        (dealt,) = first_shuffles(api.node)
    assert dealt.order == SHUFFLES[reveal](104, proof["server_seed"], "lucky")


def test_one_biased_deck_among_others_fails_the_log():
    fair, deals = numpy_shuffle(0), []
    for number in range(10_500):
        deals.append(FirstShuffle({"cards": list(DECKS["standard"]), "copies": 1}, "seed", fair(52)))
        if number % 21 == 0:
            raffle = {"cards": [f"ticket-{number}-{k}" for k in range(10)], "copies": 1}
            deals.append(FirstShuffle(raffle, "seed", sattolo(10, str(number), "")))
    found = report.judge("log", log.tally(deals))
    assert found.verdict == "fail"
    assert [(section.shuffles, section.verdict) for section in found.sections] == [
        (10_500, "pass"),
        (500, "fail"),
    ]


def test_without_a_log(tmp_path):
    result = Site(tmp_path).run("stats", "--from-log", "--out", tmp_path)
    assert result.exit_code == 1
    assert "there is no log" in result.stderr
