"""The backend's side, against a real server."""

import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

import fairdeal
from fairdeal.client import Deal, Dealer, Player, Refused
from tests.support.site import Site

VECTORS = Path(__file__).parents[1] / "vectors"


def test_the_terms_reach_the_commit(dealer, server):
    table, context, seed_hash = secrets.token_hex(8), "c" * 64, "a" * 64
    deal = dealer.create(
        deck=("sun", "moon"),
        copies=3,
        reveal="cards",
        table=table,
        seats={"north": seed_hash},
        plan={"north": 2, "sky": 1},
        ttl=600,
        reference="hand-9",
        players={"north": "player-17"},
        context=context,
    )
    commit = deal.receipts[0]["entry"]
    assert commit["deck"] == {"cards": ["sun", "moon"], "copies": 3}
    assert commit["seats"] == [{"seat": "north", "seed_hash": seed_hash}]
    assert commit["plan"] == [{"to": "north", "count": 2}, {"to": "sky", "count": 1}]
    assert (commit["context"], commit["server_seed_hash"]) == (context, deal.server_seed_hash)
    assert (deal.status, deal.reveal, deal.table, deal.number) == ("committed", "cards", table, 1)
    assert (deal.expires - datetime.fromisoformat(commit["time"])).total_seconds() == 600
    assert deal.expires.tzinfo == UTC
    (found,) = server.get("/v1/audit/deals", "auditor", table=table, player="player-17")["items"]
    assert (found["id"], found["reference"]) == (deal.id, "hand-9")


def test_the_cards_are_those_that_the_seeds_give(dealer):
    deal = dealer.shuffle(dealer.create(deck="euchre"), "lucky", draw={"player": 2, "dealer": 1}, close=True)
    euchre = dealer.get(deal).receipts[0]["entry"]["deck"]["cards"]
    deck = fairdeal.shuffle(euchre, server_seed=deal.server_seed, client_seeds="lucky")
    assert (deal.deck, deal.remaining) == (deck, 21)
    assert (deal.faces(), deal.faces("player"), deal.faces("dealer")) == (deck[:3], deck[:2], deck[2:3])


def test_each_step_by_id_alone(dealer, keys):
    player = Player(keys, "s1")
    plan = [{"to": "s1", "count": 1}, {"to": "board", "count": 1}, {"to": "s1", "count": 1}]
    id = dealer.create(seats={"s1": player.offer()}, plan=plan).id
    first = dealer.shuffle(id, {"s1": player.release(dealer.proof(id), plan=plan)}, draw=1, show=True)
    rest = dealer.draw(id, 2, expect_step=first.step)
    assert [(card.position, card.pile) for card in rest.cards] == [(1, "board"), (2, "s1")]
    assert dealer.show(id, "s1").receipts[0]["entry"]["cards"] == [{"position": 2, "face": rest.faces()[1]}]
    dealer.move(id, [first.cards[0], 1], "muck")
    assert dealer.get(id).faces("muck") == first.faces() + rest.faces("board")

    opened = dealer.open_round(id, {"s1": player.offer()}, take_back=("muck",), players={"s1": "player-17"})
    assert (opened.status, opened.remaining) == ("committed", 51)
    assert dealer.void(id, "seed_missing").receipts[0]["entry"]["reason"] == "seed_missing"
    assert player.verify(dealer.proof(id))["verdict"] == "void"


def test_a_repr_gives_no_face(dealer):
    deal = dealer.shuffle(dealer.create(deck=["secret-face"], reveal="cards"), "lucky", draw={"player": 1})
    assert deal.faces() == ["secret-face"]
    assert "secret-face" not in f"{deal} {deal.cards} {dealer}"
    assert deal.cards[0].opening["salt"] not in f"{deal} {deal.cards}"


def test_the_hand_limit_makes_the_move(dealer):
    hands = [line.split() for line in (VECTORS / "hands.txt").read_text().splitlines() if line.strip()]
    assert any(len(hand) > 5 for hand in hands)
    for hand in hands:
        deal = dealer.shuffle(dealer.create(deck=hand), "lucky", draw={"player": len(hand)})
        kept = dealer.limit_hand(deal, "player")
        after = dealer.get(deal)
        assert kept == fairdeal.limit_hand(deal.faces())
        assert sorted(after.faces("player")) == sorted(kept)
        assert sorted(kept + after.faces("discard")) == sorted(hand)
        assert after.step == deal.step + (len(hand) > 5)


def test_the_hand_limit_drops_the_earliest_among_equals_and_can_be_repeated(dealer):
    deal = dealer.shuffle(dealer.create(deck=["Ah"], copies=4), "lucky", draw={"player": 4})
    assert (
        dealer.limit_hand(deal, "player", 2, to="muck") == dealer.limit_hand(deal, "player", 2) == ["Ah"] * 2
    )
    piles = {card.position: card.pile for card in dealer.get(deal).cards}
    assert piles == {0: "muck", 1: "muck", 2: "player", 3: "player"}


def test_the_hand_limit_never_acts_on_a_stale_hand(dealer, server):
    deal = dealer.shuffle(dealer.create(), "lucky", draw={"player": 6})

    def get_in_first(request):
        if request.method == "POST":
            dealer.draw(deal, {"player": 1})

    with (
        httpx.Client(event_hooks={"request": [get_in_first]}) as http,
        pytest.raises(Refused, match="step_mismatch"),
    ):
        Dealer(server.url, server.site.keys["dealer"], http=http).limit_hand(deal, "player")


def test_each_write_of_a_batch_stands_alone(dealer):
    batch = dealer.batch()
    for _ in range(3):
        batch.create(plan={"player": 2})
    deals = batch.send()
    for deal, count in zip(deals, (2, 3, 2), strict=True):
        batch.shuffle(deal, "lucky", draw=count, close=True)
    first, refused, third = batch.send()
    assert [(deal.id, deal.status, len(deal.cards)) for deal in (first, third)] == [
        (deal.id, "closed", 2) for deal in deals[::2]
    ]
    assert isinstance(refused, Refused)
    assert (refused.status, refused.code) == (409, "plan_exhausted")
    assert batch.send() == []


def test_a_callers_own_key_makes_a_call_repeatable(dealer):
    key = f"hand {secrets.token_hex(8)}"
    assert dealer.create(idempotency_key=key) == dealer.create(idempotency_key=key) != dealer.create()
    with pytest.raises(Refused, match="idempotency_key_reused"):
        dealer.create(copies=2, idempotency_key=key)


def test_threads_share_a_dealer(dealer):
    deal = dealer.shuffle(dealer.create(), "lucky")
    with ThreadPoolExecutor(4) as pool:
        faces = list(pool.map(lambda _: dealer.draw(deal, {"player": 1}).faces()[0], range(12)))
    assert sorted(faces) == sorted(set(dealer.get(deal).faces()))


def test_a_refusal_names_the_fix(dealer, server):
    with pytest.raises(Refused, match="deck must be a list or one of standard") as caught:
        dealer.create(deck="tarot")
    assert (caught.value.status, caught.value.code) == (422, "invalid_request")
    with pytest.raises(Refused, match="expect_stepp is not a known field"):
        dealer.close(dealer.create(), expect_stepp=0)
    with pytest.raises(Refused, match="amount must be a whole number"):
        dealer.create(game="blackjack", bets=2.5)
    with pytest.raises(Refused, match="deal_not_found"):
        dealer.get("no?such deal")
    with Dealer(server.url, "wrong") as stranger, pytest.raises(Refused, match="send a valid API key"):
        stranger.create()


def test_settings_as_people_paste_them(server):
    with Dealer(f"{server.url}/", f"{server.site.keys['dealer']}\r\n") as dealer:
        assert isinstance(dealer.create(), Deal)


def test_a_callers_http_client_is_left_open(server):
    with httpx.Client() as http:
        with Dealer(server.url, "key", http=http):
            pass
        assert not http.is_closed


MISUSES = {
    "url must be like": lambda dealer, url: Dealer(url.removeprefix("http://"), "key"),
    "api_key must be": lambda dealer, url: Dealer(url, ""),
    "idempotency_key must be": lambda dealer, url: dealer.create(idempotency_key="clé"),
    "255 printable": lambda dealer, url: dealer.batch().create(idempotency_key=""),
    "need a time zone": lambda dealer, url: dealer.history("player-17", since=datetime(2030, 1, 1)),
    "seats maps each seat": lambda dealer, url: dealer.create(seats=["s1", "s2"]),
    "needs draw": lambda dealer, url: dealer.shuffle("id", "lucky", show=True),
    "another pile": lambda dealer, url: dealer.limit_hand("id", "discard"),
}


@pytest.mark.parametrize("message", MISUSES)
def test_a_misuse_is_named_at_once(dealer, server, message):
    with pytest.raises((TypeError, ValueError), match=message):
        MISUSES[message](dealer, server.url)


def test_what_a_player_is_sent_leads_an_old_pin_to_the_new_key(tmp_path):
    site = Site(tmp_path).init()
    assert site.run("rotate-key").exit_code == 0
    with site.app() as api:
        deal = Dealer(api.url, site.keys["dealer"], http=api.http).create()
    (rotation,) = deal.rotations
    assert (rotation["key"], rotation["entry"]["subject"]["key"]) == (
        site.verifier_key,
        deal.receipts[0]["key"],
    )
    with pytest.raises(Refused, match="seed_withheld"):
        Player([site.verifier_key]).release(deal.receipts)
    assert Player([site.verifier_key]).release(deal.for_player())
