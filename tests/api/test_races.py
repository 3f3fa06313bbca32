"""Racing callers and retries, against real servers with two workers."""

import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import fairdeal.server.node
from tests.support.api import TWO_CARDS
from tests.support.site import wait_until

ONE_CARD = {"moves": [{"to": "player", "count": 1}]}


def race(server, calls, headers=None):
    start = Barrier(len(calls))

    def call(path_and_body):
        start.wait()
        return server.send("POST", path_and_body[0], json=path_and_body[1], headers=headers)

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(call, calls))


def fresh_key():
    return {"Idempotency-Key": secrets.token_hex(8)}


def test_racing_draws_get_each_card_once(each_server):
    deal = each_server.dealing()
    responses = race(each_server, [(f"/v1/deals/{deal['id']}/draw", ONE_CARD)] * 64)
    assert Counter(response.status_code for response in responses) == {200: 52, 409: 12}
    drawn = sorted((card["position"], card["face"]) for r in responses for card in r.json().get("drawn", []))
    assert drawn == list(enumerate(each_server.step(deal, "close")["deck"]))


def test_of_32_racing_shuffles_one_wins(each_server):
    deal = each_server.create()
    calls = [(f"/v1/deals/{deal['id']}/shuffle", {"client_seed": f"seed-{n}"}) for n in range(32)]
    responses = race(each_server, calls)
    assert Counter(response.status_code for response in responses) == {200: 1, 409: 31}
    (winner,) = (response.json() for response in responses if response.is_success)
    assert each_server.proof(deal)["receipts"][1:] == winner["receipts"]


def test_no_card_is_drawn_after_a_racing_close(each_server):
    for _ in range(5):
        deal = each_server.dealing()
        draws = [(f"/v1/deals/{deal['id']}/draw", ONE_CARD)] * 4
        responses = race(each_server, [*draws, (f"/v1/deals/{deal['id']}/close", {}), *draws])
        closed = responses.pop(4).json()
        steps = sorted(response.json()["step"] for response in responses if response.status_code != 409)
        assert steps == list(range(2, closed["step"]))
        assert fairdeal.verify(each_server.proof(deal))["verdict"] == "verified"


def test_64_callers_number_one_table_without_gaps(each_server):
    responses = race(each_server, [("/v1/deals", {"table": secrets.token_hex(4)})] * 64)
    assert sorted(response.json()["number"] for response in responses) == list(range(1, 65))


def test_racing_twins_get_one_reply(each_server):
    deal = each_server.dealing(reveal="cards")
    for path, body, status in [
        ("/v1/deals", {"table": "twins"}, 201),
        (f"/v1/deals/{deal['id']}/draw", ONE_CARD, 200),
        (f"/v1/deals/{deal['id']}/close", {}, 200),
    ]:
        responses = race(each_server, [(path, body)] * 16, fresh_key())
        assert {response.status_code for response in responses} == {status}
        assert all(response.json() == responses[0].json() for response in responses)
    assert each_server.get(f"/v1/deals/{deal['id']}")["step"] == 3


def test_a_late_retry_gets_the_first_reply_although_the_deal_has_moved_on(shared_api):
    api, sent = shared_api, []

    def send(path, **body):
        headers = fresh_key()
        sent.append((path, body, headers, api.send("POST", path, json=body, headers=headers)))
        return sent[-1][-1].json()

    path = f"/v1/deals/{send('/v1/deals', plan=TWO_CARDS)['id']}"
    assert send(f"{path}/draw", count=1)["code"] == "not_shuffled"
    send(f"{path}/shuffle", client_seed="x", draw={"count": 1, "show": True})
    send("/v1/batch", requests=[{"path": f"{path}/draw", "body": {"count": 1}}] * 2 + [{"path": "/v1/deals"}])
    send(f"{path}/close")
    for path, body, headers, first in sent:
        again = api.send("POST", path, json=dict(reversed(body.items())), headers=headers)
        assert (again.status_code, again.content) == (first.status_code, first.content)


def test_a_request_slower_than_all_patience_is_still_answered_and_repeated(shared_api, monkeypatch):
    monkeypatch.setattr(fairdeal.server.node, "LOCK_TIMEOUT", 0)
    batch = {"requests": [{"path": "/v1/deals"}, {"path": "/v1/deals/none/close"}]}
    for path, body in [("/v1/batch", batch), ("/v1/deals", {})]:
        headers = fresh_key()
        first, again = (shared_api.send("POST", path, json=body, headers=headers) for _ in range(2))
        assert (first.is_success, again.content) == (True, first.content)


def test_a_key_serves_one_request_of_one_account(shared_api):
    headers = fresh_key()
    first = shared_api.send("POST", "/v1/deals", headers=headers).json()
    for path, body in [("/v1/deals", {"ttl": 5}), (f"/v1/deals/{first['id']}/close", {})]:
        other = shared_api.send("POST", path, json=body, headers=headers)
        assert (other.status_code, other.json()["code"]) == (422, "idempotency_key_reused")
    assert shared_api.send("POST", "/v1/deals", "rival", headers).json()["id"] != first["id"]


def test_a_deal_past_its_ttl_is_voided_and_revealed_unasked(each_server):
    deal = each_server.create(ttl=1)
    wait_until(
        lambda: each_server.site.sql("SELECT 1 FROM deals WHERE id = :id AND status = 'void'", id=deal["id"])
    )
    proof = each_server.proof(deal)
    ending = proof["receipts"][-1]["entry"]
    assert (ending["by"], ending["reason"], bool(ending["server_seed"])) == ("system", "expired", True)
    assert fairdeal.verify(proof)["verdict"] == "void"
