"""Plain HTTP calls to a site. `role` is dealer, rival (another account's dealer), auditor, admin or None."""

import secrets

import httpx

from fairdeal.protocol.shuffle import seed_hash

TWO_CARDS = [{"to": "player", "count": 2}]


def seated(*names):
    """Fresh seeds by seat, and the `seats` of a request for them."""
    seeds = {name: secrets.token_hex(16) for name in names}
    return seeds, [{"seat": name, "seed_hash": seed_hash(seed)} for name, seed in seeds.items()]


class Api:
    def __init__(self, url, site, transport=None):
        self.url, self.site = url, site
        limits = httpx.Limits(max_connections=None)
        self.http = httpx.Client(
            base_url=url, transport=transport, timeout=60, limits=limits, trust_env=False
        )

    def send(self, method, path, role="dealer", headers=None, **options):
        key = {"Authorization": f"Bearer {self.site.keys[role]}"} if role else {}
        return self.http.request(method, path, headers=key | (headers or {}), **options)

    def get(self, path, role="dealer", **query):
        return _succeeded(self.send("GET", path, role, params=query or None))

    def post(self, path, role="dealer", **body):
        return _succeeded(self.send("POST", path, role, json=body))

    def create(self, role="dealer", **terms):
        return self.post("/v1/deals", role, **terms)

    def step(self, deal, action, role="dealer", **body):
        return self.post(f"/v1/deals/{deal['id']}/{action}", role, **body)

    def dealing(self, **terms):
        """A deal that is shuffled, with no card drawn."""
        return self.step(self.create(**terms), "shuffle", client_seed="lucky")

    def hand(self, role="dealer", **terms):
        """A whole deal of two cards."""
        deal = self.create(role, plan=TWO_CARDS, **terms)
        return self.step(deal, "shuffle", role, client_seed="lucky", draw={"count": 2}, close=True)

    def batch(self, writes, role="dealer"):
        """`writes` are (path, body) pairs."""
        requests = [{"path": path, "body": body} for path, body in writes]
        return self.post("/v1/batch", role, requests=requests)["responses"]

    def hands(self, count, role="dealer", **terms):
        """Up to 256 whole deals, of four entries each, in two requests."""
        made = self.batch([("/v1/deals", {"plan": TWO_CARDS, **terms})] * count, role)
        shuffle = {"client_seed": "lucky", "draw": {"count": 2}, "close": True}
        ended = self.batch([(f"/v1/deals/{deal['body']['id']}/shuffle", shuffle) for deal in made], role)
        return [response["body"] for response in ended]

    def proof(self, deal):
        return self.get(f"/v1/deals/{deal['id']}/proof", None)


def _succeeded(response):
    assert response.is_success, response.text
    return response.json()
