"""The casino's backend. It keeps the chips, and passes messages between the player and the service.

It knows no game's rules: the service referees, and the player's browser checks.
"""

import secrets
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flask import Flask, Response, abort, g, render_template, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import HTTPException

from fairdeal.client import Deal, Dealer, Refused, Unreachable
from fairdeal.web.bundle import module

SEAT = "guest"
FIRST_CHIPS = 10_000

Json = dict[str, Any]


class Bet(BaseModel):
    game: str
    on: str
    amount: int = Field(ge=1, le=500)
    seed_hash: str
    house: str


class House:
    """An honest house. Each request may be repeated, so a player who reloads simply asks again."""

    def __init__(self, dealer: Dealer) -> None:
        self.dealer = dealer

    def commit(self, visitor: str, bet: Bet, rules: Json | None = None) -> Deal:
        return self.dealer.create(
            game=bet.game,
            rules=rules,
            bets=[{"on": bet.on, "amount": bet.amount}],
            unit="chips",
            seats={SEAT: bet.seed_hash},
            players={SEAT: visitor},
            idempotency_key=bet.seed_hash,
        )

    def shuffle(self, deal: str, seed: str) -> None:
        self.dealer.shuffle(deal, seed, idempotency_key=f"{deal}/shuffle")

    def decide(self, deal: str, decision: Json) -> None:
        self.dealer.decide(deal, decision, idempotency_key=str(decision.get("signature")))

    def call_off(self, deal: str) -> None:
        self.dealer.void(deal, "terms refused", idempotency_key=f"{deal}/void")

    def report(self, deal: str) -> Json:
        """What the player is told: the signed record so far."""
        return {"proof": self.dealer.proof(deal)}


@dataclass
class Hand:
    house: House
    deal: Deal
    net_win: int = 0


def create_app(houses: Mapping[str, House], operator_key: str) -> Flask:
    app = Flask(__name__, template_folder="static")
    # Each visitor's hands, by their seed's hash. A real casino keeps these, and the chips, in its database.
    hands: defaultdict[str, dict[str, Hand]] = defaultdict(dict)

    def chips() -> int:
        # Play chips may be overdrawn. With real money, reserve the bet before `commit`, and the game's
        # `extra_stakes` before the player is asked to sign a choice.
        return FIRST_CHIPS + sum(hand.net_win for hand in list(hands[g.visitor].values()))

    def find(seed_hash: str) -> Hand:
        return hands[g.visitor].get(seed_hash) or abort(404, "The casino has no such hand of yours.")

    def report(hand: Hand) -> Json:
        told = hand.house.report(hand.deal.id)
        last = told["proof"]["receipts"][-1]["entry"]
        if last["type"] == "close":
            [payout] = last["result"]
            hand.net_win = payout["returned"] - payout["staked"]
        return {"link": hand.deal.verify_url, **told, "chips": chips()}

    @app.before_request
    def recognise_visitor() -> None:
        g.visitor = request.cookies.get("visitor") or secrets.token_hex(16)

    @app.get("/")
    def lobby() -> Response:
        page = Response(render_template("index.html", operator_key=operator_key, chips=chips()))
        page.set_cookie("visitor", g.visitor, max_age=30 * 86400, httponly=True, samesite="Strict")
        page.cache_control.no_store = True
        return page

    @app.get("/fairdeal.js")
    def javascript_package() -> Response:
        return Response(module(), mimetype="text/javascript")

    @app.post("/hands")
    def place_bet() -> Json:
        bet = Bet.model_validate(request.json)
        house = houses.get(bet.house) or abort(422, "The casino has no such house.")
        hand = Hand(house, house.commit(g.visitor, bet))
        return report(hands[g.visitor].setdefault(bet.seed_hash, hand))

    @app.post("/hands/<seed_hash>/seed")
    def take_seed(seed_hash: str) -> Json:
        hand = find(seed_hash)
        hand.house.shuffle(hand.deal.id, request.json["seed"])
        return report(hand)

    @app.post("/hands/<seed_hash>/decision")
    def take_decision(seed_hash: str) -> Json:
        hand = find(seed_hash)
        hand.house.decide(hand.deal.id, request.json)
        return report(hand)

    @app.post("/hands/<seed_hash>/refusal")
    def take_refusal(seed_hash: str) -> Json:
        hand = find(seed_hash)
        hand.house.call_off(hand.deal.id)
        return report(hand)

    app.register_error_handler(Refused, lambda error: ({"detail": error.detail}, error.status))
    app.register_error_handler(Unreachable, lambda error: ({"detail": error.detail}, 503))
    app.register_error_handler(ValidationError, lambda error: ({"detail": str(error)}, 422))
    app.register_error_handler(HTTPException, lambda error: ({"detail": error.description}, error.code))
    return app
