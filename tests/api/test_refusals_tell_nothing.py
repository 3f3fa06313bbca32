"""A refusal leaves no entry, so neither its words nor its coming may depend on anything secret."""

from hypothesis import given, settings
from hypothesis import strategies as st

from fairdeal.encoding import canonical
from fairdeal.server.dealer import steps
from tests.support.games import Bettor

# Faces of 52 lengths, one of them made longer by its escapes. About 1,000 of them fill an entry.
UNEVEN = ["x" * length for length in range(1, 52)] + ['"' * 40]
PILES = st.sampled_from(["player", "burn"])


def moves(counts):
    return st.lists(st.fixed_dictionaries({"to": PILES, "count": counts}), min_size=1, max_size=2)


def writes(counts):
    draw = st.fixed_dictionaries(
        {"moves": moves(counts), "show": st.booleans() | st.lists(PILES, max_size=2)}
    )
    return st.one_of(
        st.tuples(st.just("draw"), draw),
        st.tuples(st.just("shuffle"), st.fixed_dictionaries({"client_seed": st.just("a"), "draw": draw})),
        st.tuples(st.just("shuffle"), st.just({"client_seed": "a"})),
        st.tuples(st.just("show"), st.fixed_dictionaries({"pile": PILES})),
        st.tuples(st.just("move"), st.fixed_dictionaries({"positions": st.lists(counts), "to": PILES})),
    )


def answers(api, deals, action, body):
    """What each deal says to the same write: its refusal, or None."""
    responses = api.batch([(f"/v1/deals/{deal['id']}/{action}", body) for deal in deals])
    return [each["body"] if each["status"] >= 400 else None for each in responses]


@settings(max_examples=25)
@given(st.lists(writes(st.integers(1, 3) | st.integers(550, 1500)), min_size=1, max_size=4))
def test_deals_that_differ_only_in_their_server_seed_refuse_alike(shared_api, script):
    deals = [shared_api.create(deck=UNEVEN, copies=39) for _ in range(2)]
    for action, body in script:
        first, second = answers(shared_api, deals, action, body)
        assert first == second


def test_the_limit_on_an_entry_falls_at_the_same_count_for_every_order(shared_api):
    deals = [shared_api.create(deck=UNEVEN, copies=39) for _ in range(6)]
    for count in (1300, 1200, 1100, 1101, 700):
        draw = {"moves": [{"to": "player", "count": count}], "show": True}
        first, *others = answers(shared_api, deals, "shuffle", {"client_seed": "a", "draw": draw})
        assert first["code"] == "entry_size" and others == [first] * 5
    draw = {"moves": [{"to": "player", "count": 550}], "show": True}
    assert answers(shared_api, deals, "shuffle", {"client_seed": "a", "draw": draw}) == [None] * 6


def test_so_does_the_limit_on_a_whole_deal(shared_api, monkeypatch):
    deals = [shared_api.create(deck=["A", "x" * 64], copies=4) for _ in range(12)]
    body = {"client_seed": "a", "draw": {"moves": [{"to": "player", "count": 1}], "show": True}}
    committed, seen = len(canonical(deals[0]["receipts"][0]["entry"])), set()
    for room in range(500, 1000, 20):
        monkeypatch.setattr(steps, "MAX_DEAL_BYTES", committed + room)
        first, *others = answers(shared_api, deals, "shuffle", body)
        assert others == [first] * 11
        seen.add(first and first["code"])
    assert {"size_limit", None} <= seen


def test_a_games_refusals_depend_only_on_the_cards_that_are_turned(shared_api):
    """Video poker offers the same choices whatever is dealt, so every refusal must be the same."""
    deals, player = [shared_api.create(game="video_poker") for _ in range(8)], Bettor()
    for action, body in [
        ("shuffle", {"client_seed": player.seed, "close": True}),
        ("shuffle", {"client_seed": player.seed}),
        ("decide", {"choice": "hold:00000"}),
        ("decide", {"choice": "hold:00000", "signature": "00" * 64}),
        ("decide", {"choice": "hit"}),
        ("decide", {"timeout": True, "seat": "other"}),
        ("show", {"positions": [5]}),
        ("void", {"reason": "bad cards"}),
    ]:
        first, *others = answers(shared_api, deals, action, body)
        assert others == [first] * 7


def test_an_item_cannot_undo_its_batch_by_sharing_its_key(shared_api):
    deal = shared_api.create(game="video_poker")
    items = [
        {"path": f"/v1/deals/{deal['id']}/shuffle", "body": {"client_seed": "a"}},
        {"path": f"/v1/deals/{deal['id']}/decide", "body": {"timeout": True}, "idempotency_key": deal["id"]},
    ]
    response = shared_api.send(
        "POST", "/v1/batch", headers={"Idempotency-Key": deal["id"]}, json={"requests": items}
    )
    assert [each["status"] for each in response.json()["responses"]] == [200, 422]
