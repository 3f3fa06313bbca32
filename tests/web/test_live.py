"""The page and the module against a real server, in Chromium."""

import json
from uuid import UUID

from fairdeal.verifier import verify
from fairdeal.web.bundle import page
from tests.support.api import TWO_CARDS, seated
from tests.web.visitor import CONSISTENT, PERSONAL, SLIP


def open_link(visitor, url):
    visitor.open(url)
    return visitor.headline()


def front_end(visitor, server, seat):
    """A Player in a game's page. Gives a function that runs an expression on `player` and `given`."""
    game = f"{server.url}/game"
    visitor.tab.route(game, lambda route: route.fulfill(body="<!doctype html>", content_type="text/html"))
    visitor.tab.goto(game)
    player = visitor.tab.evaluate_handle(
        "async (options) => new (await import('/fairdeal.js')).Player(options)",
        {"keys": [server.site.verifier_key], "seat": seat},
    )
    return lambda expression, given=None: player.evaluate(f"(player, given) => {expression}", given)


def download(visitor, text):
    with visitor.tab.expect_download() as saving:
        visitor.tab.get_by_text(text).click()
    return saving.value.path().read_bytes()


def test_a_verify_url_follows_a_deal_to_its_end(visitor, server):
    deal = server.create(plan=TWO_CARDS)
    drawn = server.step(deal, "shuffle", client_seed="lucky", draw={"count": 2})["drawn"]
    assert open_link(visitor, deal["verify_url"]).startswith("Pending")
    assert visitor.cards() == ["Face down"] * 2

    server.step(deal, "close")
    visitor.tab.get_by_text("Fetch it again").click()
    assert visitor.headline() == CONSISTENT
    typed = {
        "Your seed": "lucky",
        "The cards you saw": " ".join(card["face"] for card in drawn),
        "The receipt you saved": json.dumps(deal),
        "The operator's key": server.site.verifier_key,
    }
    assert visitor.enter(typed) == PERSONAL
    assert "11 passed" in visitor.tab.inner_text("#working h2")
    assert {url.split("/")[-1] for url in visitor.requests} == {f"verify?deal={deal['id']}", "proof"}

    assert verify(download(visitor, "Save the proof"))["verdict"] == "verified"
    assert download(visitor, "Save it as one file") == page().encode()


def test_checking_a_pending_deal_again_fetches_it(each_visitor, server):
    deal = server.dealing()
    assert open_link(each_visitor, deal["verify_url"]).startswith("Pending")
    server.step(deal, "void", reason="misdeal")
    assert each_visitor.enter({"Your seed": "lucky"}).startswith("Void")
    assert each_visitor.results()["my_seed"] == "pass"


def test_a_reload_keeps_to_the_deal_on_show(each_visitor, server):
    visitor, first, second = each_visitor, server.hand(), server.hand()
    open_link(visitor, first["verify_url"])
    visitor.paste(f"{server.url}/verify?deal={UUID(second['id'])}")
    visitor.tab.reload()
    visitor.tab.wait_for_selector(".source")
    assert second["id"] in visitor.outcome()

    visitor.choose(server.proof(server.hand()))
    assert visitor.tab.url == f"{server.url}/verify"


def test_an_unknown_deal_is_said_to_be_unknown(visitor, server):
    open_link(visitor, f"{server.url}/verify?deal={'0' * 32}")
    assert "knows no deal" in visitor.outcome()


def test_a_player_plays_holdem_and_brings_the_evidence_to_the_page(visitor, server):
    play = front_end(visitor, server, "s1")
    seeds, others = seated("s2")
    seats = [{"seat": "s1", "seed_hash": play("player.offer()")}, *others]
    terms = {"reveal": "cards", "plan": "holdem", "table": f"web-{seats[0]['seed_hash'][:8]}"}
    deal = server.create(**terms, seats=seats)
    seeds["s1"] = play("player.release(...given)", [deal, {**terms, "number": 1}])
    drawn = server.step(deal, "shuffle", seeds=seeds, draw={"count": 12})["drawn"]
    server.step(deal, "show", pile="board")
    server.step(deal, "close")
    for pile in ["s1", "board"]:
        play("player.saw(...given)", [pile, [card["face"] for card in drawn if card["to"] == pile]])

    seat_proof = server.get(f"/v1/deals/{deal['id']}/seats/s1/proof")
    assert play("player.verify(given)", seat_proof)["personal"]
    evidence = play("player.evidence")
    assert verify(seat_proof, evidence)["personal"]

    assert open_link(visitor, deal["verify_url"]) == CONSISTENT
    assert visitor.choose(evidence) == SLIP
    assert "ask the game for your seat's proof" in visitor.outcome()
    assert visitor.choose(seat_proof) == PERSONAL


def test_a_player_plays_two_rounds_from_one_shoe(visitor, server):
    play = front_end(visitor, server, "s1")
    deal, unseen = None, []
    for _ in range(2):
        opening = {"seats": [{"seat": "s1", "seed_hash": play("player.offer()")}], "plan": "blackjack"}
        deal = server.step(deal, "rounds", **opening) if deal else server.create(**opening, copies=6)
        seed = play("player.release(...given)", [[*unseen, deal], {"copies": 6, "plan": "blackjack"}])
        unseen = [server.step(deal, "shuffle", client_seed=seed, draw={"count": 4})]
        play("player.saw('s1', given)", [card["face"] for card in unseen[0]["drawn"] if card["to"] == "s1"])
    server.step(deal, "close")
    verdict = play("player.verify(given)", server.proof(deal))
    assert (verdict["verdict"], verdict["personal"]) == ("verified", True)
    assert [each["pool"] for each in verdict["rounds"]] == [312, 308]
