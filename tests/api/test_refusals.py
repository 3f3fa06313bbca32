"""Bad input gets a problem document that names the cause, and changes nothing."""

import json

import pytest

from tests.support.api import TWO_CARDS, seated
from tests.support.vectors import VECTORS

SEEDS, SEATS = seated("s1", "s2")


@pytest.fixture(scope="module")
def deals(shared_api):
    api = shared_api
    made = {
        "new": api.create(),
        "seated": api.create(seats=SEATS),
        "planned": api.dealing(plan=TWO_CARDS),
        "drawn": api.step(api.dealing(), "draw", moves=TWO_CARDS),
        "closed": api.hand(),
    }
    return {name: f"/v1/deals/{deal['id']}" for name, deal in made.items()}


def refusal(api, *arguments, **options):
    with_everything = "SELECT size, (SELECT sum(step) FROM deals), (SELECT count(*) FROM players) FROM head"
    before = api.site.sql(with_everything)
    response = api.send(*arguments, **options)
    assert api.site.sql(with_everything) == before
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.json()["status"] == response.status_code
    return response.json()


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/deals", {"copies": -10}, 422, "2048"),
        ("/v1/deals", {"copies": 1000}, 422, "2048"),
        ("/v1/deals", {"copies": 10**19, "reveal": "cards"}, 422, "2048"),
        ("/v1/deals", {"copies": True}, 422, "copies must be a whole number"),
        ("/v1/deals", {"client_seed": "x"}, 422, "after the commitment"),
        ("/v1/deals", {"server_seed": "ab" * 32}, 422, "server_seed is not a known field"),
        ("/v1/deals", {"deck": "tarot"}, 422, "deck must be a list or one of standard"),
        ("/v1/deals", {"deck": []}, 422, "1 to 2048"),
        ("/v1/deals", {"deck": ["ok", "a\0"]}, 422, "deck[1] must not hold a control character"),
        ("/v1/deals", {"deck": [f"{n:064}" for n in range(2000)]}, 422, "65535"),
        ("/v1/deals", {"table": "\ud800"}, 422, "table must not hold"),
        ("/v1/deals", {"\ud800": 1}, 422, "surrogate"),
        ("/v1/deals", {"ttl": 604801}, 422, "604800"),
        ("/v1/deals", {"plan": [{"to": "a", "count": 53}]}, 422, "plan needs 53 cards"),
        ("/v1/deals", {"plan": [{"to": "a", "count": 0}]}, 422, "count must be at least 1"),
        ("/v1/deals", {"plan": "bridge"}, 422, "4 seats"),
        ("/v1/deals", {"seats": []}, 422, "seats must not be empty"),
        ("/v1/deals", {"seats": [SEATS[0], {"seat": "bot"}]}, 422, "every seat needs a seed_hash"),
        ("/v1/deals", {"seats": [SEATS[0], SEATS[0] | {"seat": "s2"}]}, 422, "twice"),
        ("/v1/deals", {"players": {"s9": "player-17"}}, 422, "'s9'"),
        ("/v1/deals", [], 422, "the body must be an object"),
        ("{new}/shuffle", {}, 422, "client_seed and seeds"),
        ("{new}/shuffle", {"client_seed": ""}, 422, "1 to 256 bytes"),
        ("{new}/shuffle", {"client_seed": 7}, 422, "client_seed must be text"),
        ("{new}/shuffle", {"client_seed": "x", "draw": {"count": 53}}, 409, "52 are left"),
        ("{new}/shuffle", {"client_seed": "x", "expect_step": 1}, 409, "at step 0"),
        ("{new}/draw", {"moves": TWO_CARDS}, 409, "not shuffled"),
        ("{new}/close", {}, 409, "not shuffled"),
        ("{new}/void", {}, 422, "reason is missing"),
        ("{new}/void", {"reason": "expired"}, 422, "the service's"),
        ("{seated}/shuffle", {"client_seed": "x"}, 422, "2 seats"),
        ("{seated}/shuffle", {"seeds": {"s1": SEEDS["s1"]}}, 422, "none for 's2'"),
        ("{seated}/shuffle", {"seeds": SEEDS | {"s2": "other"}}, 422, "does not match"),
        ("{seated}/rounds", {"seats": seated("s1")[1]}, 409, "cannot be replaced"),
        ("{planned}/shuffle", {"client_seed": "again"}, 409, "already shuffled"),
        ("{planned}/draw", {"count": -1}, 422, "count must be greater"),
        ("{planned}/draw", {"count": "undefined"}, 422, "count must be a whole number"),
        ("{planned}/draw", {"count": 10000}, 409, "52 are left"),
        ("{planned}/draw", {"count": 3}, 409, "use moves"),
        ("{planned}/draw", {"moves": [{"to": "house", "count": 1}]}, 409, "the plan gives"),
        ("{planned}/draw", {"moves": []}, 422, "moves must not be empty"),
        ("{drawn}/draw", {"moves": [{"to": "a", "count": 2**53 - 1}]}, 409, "50 are left"),
        ("{drawn}/move", {"positions": [2], "to": "a"}, 409, "position 2"),
        ("{drawn}/move", {"positions": [0, 0], "to": "a"}, 422, "repeat"),
        ("{planned}/draw", {"count": 1, "show": "player"}, 422, "show must be true, false or a list"),
        ("{drawn}/show", {"positions": [2]}, 409, "position 2"),
        ("{drawn}/show", {"pile": "board"}, 409, "'board'"),
        ("{drawn}/rounds", {"seats": SEATS}, 409, "one round only"),
        ("{closed}/draw", {"moves": TWO_CARDS}, 409, "closed"),
        ("{closed}/void", {"reason": "regret"}, 409, "closed"),
        (f"/v1/deals/{'0' * 32}/close", {}, 404, "no deal"),
        ("/v1/deals/%00/close", {}, 404, "no deal"),
        ("/v1/batch", {"requests": [{"path": "/v1/deals"}] * 257}, 422, "256"),
        ("/v1/verify", {"proof": {}}, 422, "not a proof"),
        ("/v1/verify", json.loads((VECTORS / "proofs/newer-format.json").read_text()), 422, "newer"),
    ],
    ids=lambda value: ascii(value)[:17],
)
def test_a_bad_write(shared_api, deals, path, body, status, cause):
    problem = refusal(shared_api, "POST", path.format(**deals), content=json.dumps(body))
    assert (problem["status"], cause in problem["detail"]) == (status, True), problem


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"{'a': 1}", 400, "not JSON"),
        (b'{"table": "t', 400, "cut off"),
        (b"\xff\xff\xff", 400, "not JSON"),
        (b'{"ttl": NaN}', 400, "NaN"),
        (b'{"ttl": 1, "ttl": 2}', 422, "repeated"),
        (b"[" * 100_000, 422, "nested"),
        (b" " * (2**20 + 1), 413, "1048576"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_body(shared_api, content, status, cause):
    problem = refusal(shared_api, "POST", "/v1/deals", content=content)
    assert (problem["status"], cause in problem["detail"]) == (status, True), problem


@pytest.mark.parametrize(
    ("line", "role", "status"),
    [
        ("GET {drawn}/draw", "dealer", 405),
        ("POST /v1/deals", None, 401),
        ("POST /v1/deals", "auditor", 403),
        ("POST /v1/batch", "admin", 403),
        ("POST {drawn}/close", "rival", 404),
        ("GET {drawn}", "rival", 404),
        ("GET {drawn}", None, 401),
        ("GET {drawn}/seats/player/proof", "rival", 404),
        ("GET {drawn}/seats/player/proof", "auditor", 403),
        ("GET {drawn}/seats/burn/proof", "dealer", 404),
        ("GET /v1/audit/deals", "dealer", 403),
        ("POST /v1/audit/erase", "auditor", 403),
        ("GET /log/tile/entries/000.p/1", None, 401),
        ("GET /log/tile/0/999", None, 404),
        ("GET /metrics", None, 401),
        ("GET /static/../app.py", None, 404),
        ("GET /nowhere", None, 404),
    ],
)
def test_a_caller_without_the_right(shared_api, deals, line, role, status):
    assert refusal(shared_api, *line.format(**deals).split(), role)["status"] == status


def test_a_key_that_was_never_made(shared_api):
    headers = {"Authorization": f"Bearer {shared_api.site.keys['dealer'][:-1]}x"}
    assert refusal(shared_api, "POST", "/v1/deals", None, headers)["code"] == "unauthorized"
