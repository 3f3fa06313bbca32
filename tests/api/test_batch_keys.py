"""A batch item's idempotency key is the same record as the header of a single request."""

import secrets
from concurrent.futures import ThreadPoolExecutor

from tests.support.api import TWO_CARDS

DRAW = {"moves": [{"to": "player", "count": 1}]}


def keyed(path, body):
    return {"path": path, "body": body, "idempotency_key": secrets.token_hex(8)}


def in_batch(api, *items, role="dealer"):
    return api.post("/v1/batch", role, requests=list(items))["responses"]


def alone(api, item):
    response = api.send(
        "POST", item["path"], json=item["body"], headers={"Idempotency-Key": item["idempotency_key"]}
    )
    return {"status": response.status_code, "body": response.json()}


def test_a_write_may_be_sent_either_way_and_retried_either_way(shared_api):
    api, path = shared_api, f"/v1/deals/{shared_api.dealing(reveal='cards')['id']}"
    items = [
        keyed(f"{path}/draw", DRAW),
        keyed("/v1/deals", {"table": "either way"}),
        keyed(f"{path}/draw", DRAW),
    ]
    first = [alone(api, items[0]), *in_batch(api, *items[1:])]
    assert [each["status"] for each in first] == [200, 201, 200]
    assert in_batch(api, *items[::-1]) == first[::-1] == [alone(api, item) for item in items[::-1]]
    assert api.get(path)["step"] == 3

    old, new = in_batch(api, items[0], keyed(f"{path}/draw", DRAW))
    assert (old, new["body"]["drawn"][0]["position"]) == (first[0], 2)


def test_each_key_fails_or_is_remembered_alone(shared_api):
    api, deal = shared_api, shared_api.create(plan=TWO_CARDS)
    path = f"/v1/deals/{deal['id']}"
    early, bad = keyed(f"{path}/draw", {"count": 1}), keyed(f"{path}/shuffle", {"seeds": {"nobody": "x"}})
    shuffle = bad | {"body": {"client_seed": "x"}}
    other_request, no_key = (
        shuffle | {"path": f"{path}/close", "body": {}},
        keyed(path, {}) | {"path": "/v1/deals"},
    )
    responses = in_batch(api, early, bad, shuffle, shuffle, other_request, no_key | {"idempotency_key": ""})
    assert [each["status"] for each in responses] == [409, 422, 200, 200, 422, 422]
    assert responses[2] == responses[3] and responses[4]["body"]["code"] == "idempotency_key_reused"
    assert alone(api, early) == responses[0] and api.get(path)["step"] == 1


def test_another_account_gets_nothing_by_a_key(shared_api):
    item = keyed(f"/v1/deals/{shared_api.dealing()['id']}/draw", DRAW)
    assert in_batch(shared_api, item)[0]["status"] == 200
    assert [each["status"] for each in in_batch(shared_api, item, item, role="rival")] == [404, 404]


def test_racing_batches_that_share_items_do_each_once(each_server):
    items = [keyed("/v1/deals", {"table": "shared items"}) for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda n: in_batch(each_server, items[n], items[n - 1]), range(6)))
    assert all(answers[n][1] == answers[n - 1][0] for n in range(6))
    assert sorted(answer[0]["body"]["number"] for answer in answers) == [1, 2, 3, 4, 5, 6]


def test_a_batch_sees_that_another_node_has_moved_one_of_its_new_deals(site, api):
    made = api.batch([("/v1/deals", {})] * 2)
    first, second = (f"/v1/deals/{each['body']['id']}" for each in made)
    with site.app() as other_node:
        other_node.post(f"{first}/shuffle", client_seed="theirs")
    responses = api.batch([(f"{path}/shuffle", {"client_seed": "ours"}) for path in (first, second)])
    assert [each["status"] for each in responses] == [409, 200]
    shuffles = [api.get(path)["receipts"][1:] for path in (first, second)]
    assert [[each["entry"]["seeds"] for each in receipts] for receipts in shuffles] == [
        [["theirs"]],
        [["ours"]],
    ]
