import sqlite3
from contextlib import closing

import fairdeal
from fairdeal.server.operations import privacy
from fairdeal.server.storage import players
from tests.support.api import seated
from tests.support.site import Site, wait_until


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


def references(api):
    return {deal["reference"] for deal in api.get("/v1/audit/deals", "auditor")["items"]} - {None}


def test_an_id_goes_from_inside_references_as_the_preview_said(api, monkeypatch):
    monkeypatch.setattr(privacy, "DEALS_A_WRITE", 2)
    monkeypatch.setattr(privacy, "ENTRIES_A_READ", 3)
    theirs = {"player-17/hand-3", "t1:player-17", "hand_player-17_4"}
    others = {"player-170/hand-3", "xplayer-17", "PLAYER-17", "hand-3"}
    for reference in theirs | others:
        api.create(players={"player": "player-17"}, reference=reference)
    api.create("rival", reference="player-17-unseated")
    api.create(players={"player": "player-17-b"}, reference="player-17-b/hand-1")

    before = api.site.dump()
    preview = api.post("/v1/audit/erase/preview", "admin", player="player-17")
    assert api.site.dump() == before
    assert {each["reference"] for each in preview["erased_references"]} == theirs | {"player-17-unseated"}
    assert [each["reference"] for each in preview["spared_references"]] == ["player-17-b/hand-1"]
    assert (preview["seats"], preview["references"], preview["deals"]) == (7, 4, 8)
    assert preview["accounts"] == ["house", "rival"]

    assert api.post("/v1/audit/erase", "admin", player="player-17") == {"seats": 7, "references": 4}
    assert references(api) == others | {"player-17-b/hand-1"}
    assert [row.player for row in api.site.dump()["players"]] == ["player-17-b"]


def test_an_id_is_no_pattern(api):
    for reference in ("a%_.c/1", "abb.c/1", "a%_xc/1"):
        api.create(reference=reference)
    api.post("/v1/audit/erase", "admin", player="a%_.c")
    assert references(api) == {"abb.c/1", "a%_xc/1"}


def test_an_unknown_account_is_refused_and_not_logged(api):
    api.create(players={"player": "player-17"})
    for path in ("/v1/audit/erase", "/v1/audit/erase/preview"):
        refusal = api.send("POST", path, "admin", json={"player": "player-17", "account": "huose"})
        assert (refusal.status_code, refusal.json()["code"]) == (404, "account_not_found")
        assert api.send("POST", path, "auditor", json={"player": "player-17"}).status_code == 403
    assert last_entry(api)["type"] == "commit"


def test_dealing_goes_on_while_references_are_searched(api, monkeypatch):
    search, dealt = players.with_reference_containing, []

    def deal_meanwhile(*arguments):
        with api.site.app() as other_node:
            dealt.append(other_node.hand()["status"])
        return search(*arguments)

    monkeypatch.setattr(players, "with_reference_containing", deal_meanwhile)
    api.post("/v1/audit/erase", "admin", player="player-17")
    assert dealt == ["closed"]


def test_the_admin_is_told_while_a_reader_keeps_the_id_in_sqlites_journal(tmp_path):
    def files_with_the_id():
        return [path for path in (tmp_path / "data").iterdir() if b"player-to-forget" in path.read_bytes()]

    with Site(tmp_path).init().serve() as server:
        server.hand(players={"player": "player-to-forget"})
        with closing(sqlite3.connect(tmp_path / "data/fairdeal.db")) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT count(*) FROM deals").fetchall()
            assert (
                "write-ahead log"
                in server.post("/v1/audit/erase", "admin", player="player-to-forget")["warning"]
            )
            assert server.hand()["status"] == "closed"
        wait_until(lambda: not files_with_the_id())
        assert server.post("/v1/audit/erase", "admin", player="player-to-forget") == {
            "seats": 0,
            "references": 0,
        }
