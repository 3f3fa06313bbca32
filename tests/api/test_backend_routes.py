"""What a card room needs beside dealing: finding its deals, histories, absent seats, and showing by pile."""

import json

import pytest

import fairdeal
from tests.support.api import seated
from tests.support.games import deal_game, play_out


def history(api, role="dealer", **query):
    response = api.send("GET", "/v1/history", role, params=query)
    assert response.status_code == 200 and response.content.isascii()
    return [json.loads(line) for line in response.text.splitlines()]


def ids(page):
    return [item["id"] for item in page["items"]]


def test_a_backend_finds_its_own_deals_and_no_others(api):
    ended = api.hand(table="t1", reference="hand-1", players={"player": "ann"})
    dealing, waiting = api.dealing(table="t1", players={"player": "bob"}), api.create(table="t2")
    rivals = api.create("rival", table="t1", reference="hand-1", players={"player": "ann"})
    for query, found in [
        ({}, [waiting, dealing, ended]),
        ({"status": "live"}, [waiting, dealing]),
        ({"status": "live", "table": "t1"}, [dealing]),
        ({"reference": "hand-1"}, [ended]),
        ({"player": "ann"}, [ended]),
    ]:
        assert ids(api.get("/v1/deals", **query)) == [deal["id"] for deal in found]
    assert ids(api.get("/v1/deals", "rival")) == [rivals["id"]]
    first = api.get("/v1/deals", status="live", limit=1)
    assert ids(api.get("/v1/deals", status="live", cursor=first["next"])) == [dealing["id"]]
    assert api.send("GET", "/v1/deals?account=rival").status_code == 422

    own, audited = (api.get(f"/v1/deals/{ended['id']}", role) for role in ("dealer", "auditor"))
    assert (own["reference"], own["players"]) == ("hand-1", [{"seat": "player", "player": "ann"}])
    assert "players" not in audited


def test_a_history_has_each_ended_deal_opened_for_the_players_seats(api):
    seeds, seats = seated("s1", "s2", "s3")
    players = {"s1": "ann", "s2": "bob", "s3": "ann"}
    poker = api.create(reveal="cards", seats=seats, plan="holdem", players=players, table="pöker")
    api.step(poker, "shuffle", seeds=seeds, draw={"count": 6}, close=True)
    game = play_out(api, *deal_game(api, "hilo", players={"player": "ann"}))
    api.dealing(players={"player": "ann"})
    api.hand("rival", players={"player": "ann"})

    newest, oldest = history(api, player="ann")
    assert [proof["receipts"][0]["entry"]["deal"] for proof in (newest, oldest)] == [game["id"], poker["id"]]
    assert [opening["position"] for opening in oldest["openings"]] == [0, 2, 3, 5]
    assert fairdeal.verify(oldest)["verdict"] == "verified" and newest == api.proof(game)
    assert history(api, player="ann", table="pöker") == [oldest]
    assert history(api, player="ann", until="2001-01-01") == history(api, player="nobody") == []
    for query in ("", "?player=ann&since=soon"):
        assert api.send("GET", f"/v1/history{query}").status_code == 422


def test_an_absent_seat_is_dealt_in(shared_api):
    api = shared_api
    seeds, (s1, s3) = seated("s1", "s3")
    seats = [s1, {"seat": "s2", "absent": True}, s3]
    deal = api.create(reveal="cards", seats=seats, plan="holdem", players={"s2": "away"})
    commit = deal["receipts"][0]["entry"]
    assert commit["seats"] == [s1, s3] and [each["to"] for each in commit["plan"][:3]] == ["s1", "s2", "s3"]
    drawn = api.step(deal, "shuffle", seeds=seeds, draw={"count": 7}, close=True)["drawn"]

    proof = api.get(f"/v1/deals/{deal['id']}/seats/s2/proof")
    held = [card["face"] for card in fairdeal.verify(proof)["piles"]["s2"]]
    assert held == [card["face"] for card in drawn if card["to"] == "s2"] and len(proof["openings"]) == 2
    assert history(api, player="away")[0]["openings"] == proof["openings"]
    assert api.send("GET", f"/v1/deals/{deal['id']}/seats/burn/proof").status_code == 404


@pytest.mark.parametrize(
    ("seats", "cause"),
    [
        ([{"seat": "s1", "absent": True}], "every seat is absent"),
        ([{"seat": "s1"}, {"seat": "s1", "absent": True}], "must not repeat"),
        ([{"seat": "s1"}, {"seat": "s2", "absent": True, "seed_hash": "a" * 64}], "has no seed_hash"),
    ],
)
def test_absent_seats_that_make_no_sense(shared_api, seats, cause):
    response = shared_api.send("POST", "/v1/deals", json={"seats": seats})
    assert response.status_code == 422 and cause in response.json()["detail"]


def test_a_burn_and_the_flop_are_one_request(shared_api):
    api = shared_api
    seeds, seats = seated("s1", "s2")
    deal = api.create(reveal="cards", seats=seats, plan="holdem")
    api.step(deal, "shuffle", seeds=seeds, draw={"count": 4, "show": []})
    misspelt = api.send("POST", f"/v1/deals/{deal['id']}/draw", json={"count": 4, "show": ["bord"]})
    assert misspelt.json()["code"] == "nothing_to_show"
    flop = api.step(deal, "draw", count=4, show=["board"])
    assert [card["to"] for card in flop["drawn"]] == ["burn", "board", "board", "board"]
    assert [opening["position"] for opening in api.proof(deal)["openings"]] == [5, 6, 7]
