"""A backend's calls, on both databases."""

import pytest

import fairdeal
from fairdeal.games.decks import DECKS
from fairdeal.protocol.shuffle import seed_hash
from tests.support.api import TWO_CARDS, seated


@pytest.fixture
def api(shared_api):
    return shared_api


def faces(reply):
    return [card["face"] for card in reply["drawn"]]


def test_a_hand_in_two_requests_is_what_its_seeds_give(api):
    made = api.send("POST", "/v1/deals", json={"plan": TWO_CARDS})
    deal = made.json()
    assert (made.status_code, deal["status"], deal["server_seed"], deal["deck"]) == (
        201,
        "committed",
        None,
        None,
    )

    ended = api.step(deal, "shuffle", client_seed=" lucky ", draw={"count": 2}, close=True)
    order = fairdeal.shuffle(DECKS["standard"], server_seed=ended["server_seed"], client_seeds=" lucky ")
    assert seed_hash(ended["server_seed"]) == deal["server_seed_hash"]
    assert (ended["status"], ended["step"], ended["remaining"], ended["deck"]) == ("closed", 3, 50, order)
    assert ended["drawn"] == [{"position": p, "to": "player", "face": order[p]} for p in (0, 1)]
    assert ended["verify_url"] == f"{api.url}/verify?deal={deal['id']}"

    player = {
        "keys": [api.site.verifier_key],
        "receipts": deal["receipts"],
        "seeds": [" lucky "],
        "saw": [{"pile": "player", "faces": faces(ended)}],
    }
    verdict = api.post("/v1/verify", None, proof=api.proof(deal), player=player)
    assert (verdict["verdict"], verdict["personal"]) == ("verified", True)
    assert {check["result"] for check in verdict["checks"]} == {"pass"}


def test_the_get_has_the_piles_and_every_receipt(api):
    deal = api.create()
    shuffled = api.step(deal, "shuffle", client_seed="x", context="ab" * 32)
    drawn = api.step(deal, "draw", moves=[{"to": "a", "count": 2}, {"to": "b", "count": 1}])
    got = api.get(f"/v1/deals/{deal['id']}")
    assert got["receipts"] == deal["receipts"] + shuffled["receipts"] + drawn["receipts"]
    assert got["receipts"][1]["entry"]["context"] == "ab" * 32
    assert [card["face"] for pile in "ab" for card in got["piles"][pile]] == faces(drawn)
    assert (got["status"], got["step"], got["drawn"], got["deck"]) == ("dealing", 2, [], None)


def test_the_stored_deck_is_held_against_the_replay(api):
    live, ended = api.dealing(), api.hand()

    def stored(deal):
        verdict = api.get(f"/v1/deals/{deal['id']}/verify", None)
        return verdict["verdict"], verdict["stored_deck_matches"]

    assert stored(live) == ("pending", None)
    assert stored(ended) == ("verified", True)
    api.site.sql("UPDATE deals SET deck = replace(deck, 'Ah', 'As') WHERE id = :id", id=ended["id"])
    assert stored(ended) == ("verified", False)


def test_a_void_reveals_the_seed_unless_it_guards_a_drawn_card(api):
    def voided(deal):
        reply = api.step(deal, "void", reason="misdeal")
        assert fairdeal.verify(api.proof(deal))["verdict"] == "void"
        return reply["server_seed"] is not None, reply["deck"] is not None

    assert voided(api.create()) == (True, False)
    assert voided(api.dealing()) == (True, True)
    assert voided(api.dealing(reveal="cards")) == (True, True)
    assert voided(api.step(api.dealing(reveal="cards"), "draw", moves=TWO_CARDS)) == (False, False)


def test_tables_are_numbered_by_account(api):
    made = [api.create(role, table="numbered") for role in ("dealer", "dealer", "rival", "dealer")]
    assert [deal["number"] for deal in made] == [1, 2, 1, 3]
    assert api.send("POST", "/v1/deals", json={"table": "numbered", "copies": 40}).status_code == 422
    assert api.create(table="numbered")["number"] == 4


@pytest.mark.parametrize("name", DECKS)
def test_each_preset_deals_the_faces_that_are_listed(api, name):
    (listed,) = (deck for deck in api.get("/v1/decks", None)["decks"] if deck["name"] == name)
    assert sorted(api.hand(deck=name, copies=2)["deck"]) == sorted(listed["faces"] * 2)
    assert listed["long_names"][0] == "Ace of Hearts"


def test_a_full_shoe_of_any_faces_is_dealt_whole(api):
    deal = api.dealing(deck=["<b>", "Ñ"], copies=1024)
    drawn = api.step(deal, "draw", moves=[{"to": "all", "count": 2048}])
    assert sorted(faces(drawn)) == ["<b>"] * 1024 + ["Ñ"] * 1024
    assert api.step(deal, "close")["deck"] == faces(drawn)


def test_positions_tell_equal_cards_apart(api):
    deal = api.step(api.dealing(deck=["Ah"], copies=2), "draw", moves=TWO_CARDS)
    api.step(deal, "move", positions=[1], to="discard")
    assert api.get(f"/v1/deals/{deal['id']}")["piles"] == {
        "player": [{"position": 0, "face": "Ah"}],
        "discard": [{"position": 1, "face": "Ah"}],
    }


def test_a_reshuffle_keeps_every_card(api):
    seeds, seats = seated("s1")
    deal = api.create(deck="jokers", copies=4, seats=seats)
    kept = api.step(deal, "shuffle", seeds=seeds, draw={"moves": [{"to": "kept", "count": 6}]})
    api.step(deal, "draw", moves=[{"to": "discard", "count": 100}], show=True)
    seeds, seats = seated("s1")
    assert api.step(deal, "rounds", seats=seats, take_back=["discard"])["remaining"] == 210
    rest = api.step(deal, "shuffle", seeds=seeds, draw={"moves": [{"to": "s1", "count": 210}]}, close=True)
    assert sorted(faces(kept) + faces(rest)) == sorted(DECKS["jokers"] * 4)
    assert [card["face"] for card in fairdeal.verify(api.proof(deal))["piles"]["s1"]] == faces(rest)


def test_a_round_with_a_silent_seat_is_replaced_and_its_hashes_are_spent(api):
    seeds, first = seated("s1", "s2")
    deal = api.create(seats=first, plan="blackjack", players={"s1": "player-17"})
    api.step(deal, "shuffle", seeds=seeds, draw={"count": 6})
    _, silent = seated("s1", "s2")
    api.step(deal, "rounds", seats=silent, plan="blackjack", players={"s1": "player-17"})

    def refused(**body):
        return api.send("POST", f"/v1/deals/{deal['id']}/rounds", json=body).json()["code"]

    seeds, seats = seated("s1")
    assert refused(seats=first[:1]) == refused(seats=silent[:1]) == "seed_hash_reused"
    assert refused(seats=seats, plan=[{"to": "s2", "count": 1}]) == "seat_not_in_round"
    api.step(deal, "rounds", seats=seats, plan="blackjack")
    api.step(deal, "shuffle", seeds=seeds, draw={"count": 4}, close=True)
    assert fairdeal.verify(api.proof(deal))["summary"]["abandoned"] == [3]


def test_showing_a_pile_shows_what_is_not_yet_shown(api):
    deal = api.step(api.dealing(reveal="cards"), "draw", moves=[{"to": "dealer", "count": 3}])
    api.step(deal, "show", positions=[1])
    (receipt,) = api.step(deal, "show", pile="dealer")["receipts"]
    assert receipt["entry"]["cards"] == [{"position": p, "face": faces(deal)[p]} for p in (0, 2)]
    assert api.proof(deal)["openings"] == [card["opening"] for card in deal["drawn"]]


def test_a_batch_runs_in_order_and_each_item_stands_alone(api):
    seeds, seats = seated("s1")
    deal, other = api.create(seats=seats), api.create("rival")
    path, one = f"/v1/deals/{deal['id']}", {"moves": [{"to": "s1", "count": 1}]}
    responses = api.batch(
        [
            (f"{path}/shuffle", {"seeds": seeds, "draw": {"moves": [{"to": "s1", "count": 99}]}}),
            (f"{path}/shuffle", {"seeds": seeds, "draw": one}),
            (f"{path}/draw", {"count": "two"}),
            (f"/v1/deals/{other['id']}/void", {"reason": "mine"}),
            ("/v1/audit/erase", {}),
            (f"{path}/rounds", {"seats": seated("s1")[1]}),
            (f"{path}/rounds", {"seats": seated("s1")[1]}),
            (f"{path}/rounds", {"seats": seats}),
            ("/v1/deals", {"table": "batched"}),
            ("/v1/deals", {"table": "batched"}),
            (f"{path}/void", {"reason": "done", "expect_step": 4}),
            (f"{path}/close", None),
        ]
    )
    statuses = [response["status"] for response in responses]
    assert statuses == [409, 200, 422, 404, 404, 200, 200, 422, 201, 201, 200, 409]
    assert [response["body"]["number"] for response in responses[8:10]] == [1, 2]
    assert fairdeal.verify(api.proof(deal))["verdict"] == "void"


def test_a_proof_survives_a_shell_that_re_encodes_it(api):
    deal = api.hand(deck=["Ñ", "🂡"])
    saved = api.send("GET", f"/v1/deals/{deal['id']}/proof", None).content.decode("cp437").encode("utf-16")
    assert fairdeal.verify(saved)["verdict"] == "verified"
