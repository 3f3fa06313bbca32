import fairdeal
from tests.support.api import seated


def last_entry(api):
    return api.get("/v1/audit/entries", "auditor")["items"][-1]["entry"]


def test_disclosure_needs_a_reason_and_an_ended_cards_deal_and_is_logged(api):
    def disclose(deal, **body):
        return api.send("POST", f"/v1/audit/deals/{deal['id']}/disclose", "auditor", json=body)

    ended = api.hand(reveal="cards")
    assert disclose(api.dealing(reveal="cards"), reason="case 7").json()["code"] == "deal_is_live"
    assert disclose(api.hand(), reason="case 7").json()["code"] == "seed_is_public"
    assert disclose(ended).status_code == disclose(ended, reason="").status_code == 422
    assert last_entry(api)["type"] == "close"

    verdict = fairdeal.verify(disclose(ended, reason="case 7").json())
    assert verdict["deck"][:2] == [card["face"] for card in ended["drawn"]]
    logged = last_entry(api)
    assert (logged["event"], logged["by"]) == ("seed_disclosed", "house")
    assert logged["subject"] == {"deal": ended["id"], "reason": "case 7"}
    assert api.proof(ended)["server_seed"] is None


def test_erasure_removes_the_id_everywhere_and_proofs_still_verify(api):
    player, (seeds, seats) = "player-to-forget", seated("s1", "s2")
    terms = {"seats": seats, "players": {"s1": player, "s2": "player-17"}, "reference": player}
    live = api.send("POST", "/v1/deals", json=terms, headers={"Idempotency-Key": player}).json()
    ended = api.hand(players={"player": player}, reference="hand-9")
    assert player in repr(api.site.dump())

    assert api.post("/v1/audit/erase", "admin", player=player) == {"seats": 2, "references": 1}
    assert last_entry(api)["event"] == "erased"
    assert player not in repr(api.site.dump())
    assert not [path for path in api.node.settings.data_dir.iterdir() if player.encode() in path.read_bytes()]
    assert [item["id"] for item in api.get("/v1/audit/deals", "auditor", player="player-17")["items"]] == [
        live["id"]
    ]

    assert api.post("/v1/audit/erase", "admin", reference="hand-9") == {"seats": 0, "references": 1}
    api.step(live, "shuffle", seeds=seeds, close=True)
    assert "hand-9" not in repr(api.site.dump())
    assert {fairdeal.verify(api.proof(deal))["verdict"] for deal in (live, ended)} == {"verified"}


def test_erasure_spares_a_stranger_with_the_same_number(api):
    api.create(players={"player": "17"}, reference="17")
    api.create(players={"player": "9"}, reference="17")
    api.create("rival", players={"player": "17"}, reference="17")
    assert api.post("/v1/audit/erase", "admin", player="17", account="house") == {"seats": 1, "references": 1}
    assert last_entry(api)["subject"] == {"player": True, "reference": False, "account": "house"}
    left = api.get("/v1/audit/deals", "auditor", reference="17")["items"]
    assert {(deal["account"], deal["players"][0]["player"]) for deal in left} == {
        ("rival", "17"),
        ("house", "9"),
    }
    assert api.send("POST", "/v1/audit/erase", "admin", json={"account": "house"}).status_code == 422
