"""Gathered calls share a request, and nothing else. A test that takes `through` runs on all three dealers."""

import asyncio
import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fairdeal.client import AsyncDealer, Deal, Dealer, Refused, Unreachable, gathering
from tests.client.proxy import answered, passed, reply_cut, reply_lost, request_lost
from tests.support.site import wait_until


@pytest.fixture
def busy(monkeypatch):
    """Threads never start at quite the same moment. With no room for a request, they wait for each other."""
    monkeypatch.setattr(gathering, "_MAX_IN_FLIGHT", 0)


@pytest.fixture
def shuffled(dealer):
    def deals(count, **terms):
        batch = dealer.batch()
        for number in range(count):
            batch.create(**{"deck": [f"deal {number}"], "copies": 9, "reveal": "cards"} | terms)
        for deal in batch.send():
            batch.shuffle(deal, "lucky")
        return batch.send()

    return deals


def draws(deals, count=1):
    return [lambda dealer, deal=deal: dealer.draw(deal, {"player": count}) for deal in deals]


def batch_sizes(proxy):
    return [len(json.loads(seen.body)["requests"]) for seen in proxy.seen if seen.path == "/v1/batch"]


def assert_each_drew_its_own_card_once(dealer, deals, results):
    assert [result.faces() for result in results] == [[f"deal {n}"] for n in range(len(deals))]
    assert [dealer.get(deal).step for deal in deals] == [2] * len(deals)


def test_a_lone_call_goes_at_once_as_itself(proxy, through, monkeypatch):
    monkeypatch.setattr(gathering, "_LONGEST_WAIT", 3600)
    dealer = through(gather=True)
    for number in range(6):
        dealer.get(dealer.create(idempotency_key=f"{proxy.url} {number}"))
    assert [(seen.path, seen.key) for seen in proxy.seen[::2]] == [
        ("/v1/deals", f"{proxy.url} {number}") for number in range(6)
    ]


def test_each_call_keeps_its_key_result_and_error(busy, dealer, shuffled, proxy, through):
    deals, key = shuffled(3), secrets.token_hex(8)
    *results, too_many, unknown, keyed = through(gather=True).together(
        [
            *draws(deals),
            *draws(shuffled(1), count=10),
            lambda dealer: dealer.create(deck="tarot"),
            lambda dealer: dealer.create(idempotency_key=key),
        ]
    )
    assert (len(proxy.seen), batch_sizes(proxy)) == (1, [6])
    assert_each_drew_its_own_card_once(dealer, deals, results)
    assert (too_many.status, too_many.code, unknown.status) == (409, "not_enough_cards", 422)
    assert dealer.create(idempotency_key=key).receipts == keyed.receipts


def test_twins_in_one_batch_happen_once(busy, through):
    key = secrets.token_hex(8)
    first, second = through(gather=True).together([lambda dealer: dealer.create(idempotency_key=key)] * 2)
    assert isinstance(first, Deal) and first == second


FAULTS = {
    "request lost": request_lost,
    "reply lost": reply_lost,
    "reply cut": reply_cut,
    "502": answered(502, forward=True),
    "too few responses": answered(200, b'{"responses": []}', forward=True),
    "a proxy's smaller limit": answered(413),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_after_a_spoilt_batch_each_call_goes_alone_under_its_key(
    busy, dealer, shuffled, proxy, through, fault
):
    deals, proxy.faults = shuffled(3), [FAULTS[fault]]
    assert_each_drew_its_own_card_once(dealer, deals, through(gather=True).together(draws(deals)))
    batch, *alone = proxy.seen
    keys = [item["idempotency_key"] for item in json.loads(batch.body)["requests"]]
    assert sorted(keys) == sorted({seen.key for seen in alone})


def test_an_unanswered_batch_gives_each_caller_only_its_own_key(busy, dealer, shuffled, proxy, through):
    deals, proxy.faults = shuffled(3), [reply_lost]
    errors = through(gather=True, patience=0).together(draws(deals))
    assert {type(error) for error in errors} == {Unreachable}
    assert all(error.__context__ is None for error in errors)
    results = [
        dealer.draw(deal, {"player": 1}, idempotency_key=error.idempotency_key)
        for deal, error in zip(deals, errors, strict=True)
    ]
    assert_each_drew_its_own_card_once(dealer, deals, results)


def test_an_item_that_gets_the_whole_batch_refused_fails_alone(busy, dealer, shuffled, proxy, through):
    deals, too_deep = shuffled(3), json.loads("[" * 40 + "]" * 40)
    *results, refused = through(gather=True).together([*draws(deals), lambda d: d.create(deck=too_deep)])
    assert (len(proxy.seen), batch_sizes(proxy)) == (5, [4])
    assert_each_drew_its_own_card_once(dealer, deals, results)
    assert refused.status == 422


def test_a_batch_keeps_within_the_limit_on_items(busy, proxy, through):
    results = through(gather=True).together([lambda dealer: dealer.close("0" * 32)] * 257)
    assert {result.code for result in results} == {"deal_not_found"}
    assert max(batch_sizes(proxy)) == 64


def test_a_batch_keeps_within_the_limit_on_bytes(busy, proxy, through):
    def heavy(size):
        return lambda dealer: dealer.create(table="北" * (size // 3))

    *results, oversize = through(gather=True).together([heavy(200_000)] * 6 + [heavy(600_000)])
    assert {result.code for result in [*results, oversize]} == {"invalid_request"}
    assert max(batch_sizes(proxy)) == 2
    assert max(len(seen.body) for seen in proxy.seen) < 2**20


def test_draws_past_a_batchs_limit_on_cards_go_alone(busy, shuffled, proxy, through):
    deals = shuffled(10, copies=2048, reveal="seed")
    results = through(gather=True).together(draws(deals, 2048))
    assert [(result.step, len(result.cards)) for result in results] == [(2, 2048)] * 10
    assert batch_sizes(proxy) == [10] and len(proxy.seen) > 1


def test_stuck_requests_make_the_others_gather_but_do_not_hold_them_up(server, proxy):
    let_go = threading.Event()

    def stuck(handler):
        let_go.wait(60)
        passed(handler)

    proxy.faults = [stuck] * 4
    with Dealer(proxy.url, server.site.keys["dealer"], gather=True) as dealer, ThreadPoolExecutor(24) as pool:
        first = []
        for _ in range(4):
            first.append(pool.submit(dealer.create))
            wait_until(lambda: len(proxy.seen) == len(first))
        later = list(pool.map(lambda _: dealer.create(), range(20)))
        assert batch_sizes(proxy) and not any(future.done() for future in first)
        let_go.set()
        assert len({deal.id for deal in later + [future.result() for future in first]}) == 24


def test_a_cancelled_task_takes_no_other_call_with_it(dealer, shuffled, server, proxy):
    deals, arrived, let_go = shuffled(4), threading.Event(), threading.Event()

    def held(handler):
        arrived.set()
        let_go.wait(60)
        passed(handler)

    async def play():
        async with AsyncDealer(proxy.url, server.site.keys["dealer"], gather=True) as gathered:
            unsent, sent, *others = [asyncio.create_task(call(gathered)) for call in draws(deals)]
            await asyncio.sleep(0)
            unsent.cancel()
            await asyncio.to_thread(arrived.wait, 60)
            sent.cancel()
            let_go.set()
            return await asyncio.gather(*others)

    proxy.faults = [held]
    assert [result.faces() for result in asyncio.run(play())] == [["deal 2"], ["deal 3"]]
    assert (len(proxy.seen), batch_sizes(proxy)) == (1, [3])
    assert [dealer.get(deal).step for deal in deals] == [1, 2, 2, 2]


def test_a_closed_dealer_fails_each_gathered_call(server):
    async def play():
        async with AsyncDealer(server.url, server.site.keys["dealer"], gather=True) as dealer:
            pass
        return await asyncio.gather(dealer.create(), dealer.create(), return_exceptions=True)

    assert [type(error) for error in asyncio.run(play())] == [RuntimeError] * 2


def test_a_wrong_api_key_is_each_callers_refusal(busy, new_dealer, server):
    errors = new_dealer(server.url, "wrong", gather=True).together([lambda dealer: dealer.create()] * 2)
    assert [(type(error), error.status) for error in errors] == [(Refused, 401)] * 2
