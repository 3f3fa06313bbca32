"""No keyless requests take a worker past 300 MB, and a key holder can have the largest proof verified."""

import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.api.raw import connect, peak_megabytes, reply_on, send_head
from tests.support.site import Site

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")]

MIB = 2**20


def largest_deal(api):
    """Nearly all of the steps and bytes that a deal may have, with every card shown."""
    everything = {"moves": [{"to": "a", "count": 2048}]}
    deal = api.step(
        api.create(reveal="cards", deck=["x"], copies=2048), "shuffle", client_seed="x", draw=everything
    )
    path = f"/v1/deals/{deal['id']}"
    writes = [(f"{path}/show", {"positions": list(range(at, at + 32))}) for at in range(0, 2048, 32)]
    writes += [(f"{path}/move", {"positions": list(range(200)), "to": pile}) for pile in "ba" * 2000]
    for start in range(0, len(writes), 256):
        assert {each["status"] for each in api.batch(writes[start : start + 256])} == {200}
    return api.step(deal, "close")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A site whose first bundle of entries is nearly as large as any can be, and its largest deal's path."""
    site = Site(tmp_path_factory.mktemp("site"), public_entries=True, public_rate=10**6, proxies=1).init()
    with site.app() as api:
        for _ in range(25):
            api.batch([("/v1/deals", {"copies": 16, "plan": [{"to": "x" * 64, "count": 1}] * 760})] * 10)
        return site, f"/v1/deals/{largest_deal(api)['id']}"


def from_address(number):
    return {"X-Forwarded-For": f"192.0.2.{number}"}


def test_the_largest_proof_is_verified_for_a_key_holder_alone(large):
    site, deal = large
    with site.app() as api:
        proof = api.send("GET", f"{deal}/proof", None).content
        assert len(proof) > 9 * MIB
        verdict = api.send("POST", "/v1/verify", "dealer", content=proof).json()
        assert verdict["verdict"] == "verified" and not any(step["dealt"] for step in verdict["steps"])
        assert api.send("POST", "/v1/verify", None, content=proof).json()["code"] == "too_large"


def test_keyless_callers_cannot_take_a_worker_past_300_megabytes(large):
    site, deal = large

    def filled(item):
        return (
            b'{"format":"fairdeal-proof/1","receipts":['
            + b",".join([item] * (4 * MIB // (len(item) + 2)))
            + b"]}"
        )

    wide = json.dumps({f"{n:x}": n for n in range(900)}, separators=(",", ":")).encode()
    hostile = [filled(item) for item in (b"{}", b"[[[[]]]]", b'"ab"', b"1.5", wide, b'{"a":1,"b":2,"c":3}')]
    requests = [("GET", path, None) for path in (f"{deal}/proof", f"{deal}/verify", "/log/tile/entries/000")]
    requests += [("POST", "/v1/verify", body) for body in hostile]

    with site.serve() as server, ThreadPoolExecutor(3) as pool, ExitStack() as held:

        def status(method, path, body, number):
            return server.send(method, path, None, from_address(number), content=body).status_code

        for number in range(7):  # replies that are never read, and uploads that are never finished
            unread, unfinished = (held.enter_context(connect(server)) for _ in range(2))
            address = f"X-Forwarded-For: 198.51.100.{number}"
            send_head(server, unread, "GET /log/tile/entries/000.p/128", None, address)
            reply_on(unread)
            send_head(server, unfinished, "POST /v1/verify", None, address, f"Content-Length: {4 * MIB}")
            unfinished.sendall(b" " * (4 * MIB - 1))
        statuses = Counter()
        for request in requests:
            statuses.update(pool.map(lambda number, request=request: status(*request, number), range(3)))
        assert statuses.keys() <= {200, 422, 503} and statuses[422] >= len(hostile)
        assert peak_megabytes(server) < 300
