"""One request's steps in one deal: each is put to the rules, and only then signed."""

import secrets
from itertools import groupby
from typing import Any, cast

import orjson

from fairdeal import clock
from fairdeal.encoding import quoted
from fairdeal.errors import BrokenRule, NotAllowedNow
from fairdeal.games.decks import DECKS
from fairdeal.protocol.chain import Chain
from fairdeal.protocol.entries import ENDED
from fairdeal.protocol.receipt import Receipt
from fairdeal.protocol.seats import Seat, check_seeds
from fairdeal.protocol.shuffle import seed_hash
from fairdeal.protocol.v1.entries import Commit, Deck, Entry, Portion, deck_size
from fairdeal.protocol.v1.hidden import HiddenDeck
from fairdeal.protocol.v1.plans import PLANS
from fairdeal.protocol.v1.replay import Replay
from fairdeal.protocol.v1.rules import Movement, check_deck_size
from fairdeal.server.node import ActiveKey
from fairdeal.server.storage.rows import SignedEntry

from . import requests
from .deal import Deal, new_row
from .replies import DrawnCard, drawn_cards

# So that no deal can be padded until verifiers refuse its proof as too large.
MAX_DEAL_BYTES = 4 * 2**20


class Steps:
    deal: Deal

    def __init__(self, active_key: ActiveKey, by: str, time: int, context: str | None = None) -> None:
        self._active_key, self._time = active_key, time
        self._common = {"v": 1, "by": by, "time": clock.to_text(time), "context": context}
        self.entries: list[SignedEntry] = []
        self.receipts: list[Receipt] = []
        self.drawn: list[DrawnCard] = []

    def create(self, request: requests.CreateRequest, number: int | None) -> None:
        cards = request.get("deck", "standard")
        deck = Deck(
            cards=list(DECKS[cards]) if isinstance(cards, str) else cards, copies=request.get("copies", 1)
        )
        check_deck_size(deck)
        seed, reveal = secrets.token_hex(32), request.get("reveal", "seed")
        seats = _seats(
            request.get("seats", [requests.SeatRequest(seat="player")]), request.get("players", {})
        )
        commit = {
            **self._common,
            "type": "commit",
            "deal": secrets.token_hex(16),
            "step": 0,
            "prev": None,
            "reveal": reveal,
            "deck": deck,
            "server_seed_hash": seed_hash(seed),
            "deck_root": HiddenDeck(seed, deck_size(deck)).root.hex() if reveal == "cards" else None,
            "table": request.get("table"),
            "number": number,
            "expires": clock.to_text(self._time + 1000 * request.get("ttl", requests.DEFAULT_TTL)),
            "seats": seats,
            "plan": _plan(request.get("plan", []), seats),
        }
        self.deal = Deal(
            new_row(cast(Commit, commit), request.get("reference")),
            Replay.begin(cast(Commit, commit), seed),
            Chain(cast(Commit, commit)["deal"]),
        )
        self._sign(cast(Commit, commit))

    def shuffle(self, request: requests.ShuffleRequest) -> None:
        state = self.deal.replay.state
        state.check_unshuffled()
        names = [seat["seat"] for seat in state.seats]
        if "client_seed" in request and len(names) > 1:
            raise BrokenRule("seed_count", f"this round has {len(names)} seats; send seeds, by seat")
        given = request["seeds"] if "seeds" in request else {names[0]: request["client_seed"]}
        if strangers := given.keys() - names:
            raise BrokenRule("seed_count", f"seeds names {quoted(min(strangers))}, no seat of this round")
        if silent := [name for name in names if name not in given]:
            remedy = "void the deal" if state.rounds == 1 else "open a round without that seat"
            raise BrokenRule(
                "seed_count", f"seeds has none for {quoted(silent[0])}; wait for it, or {remedy}"
            )
        seeds = [given[name] for name in names]
        check_seeds(state.seats, seeds)
        self._take(type="shuffle", seeds=seeds)
        if "draw" in request:
            self.draw(request["draw"])
        if request.get("close"):
            self.close(request)

    def draw(self, request: requests.Cards) -> None:
        moves = request["moves"] if "moves" in request else self._next_planned(request["count"])
        self.drawn = drawn_cards(self.deal, self._take(type="draw", moves=moves))
        if request.get("show"):
            self.show({"positions": [card["position"] for card in self.drawn]})

    def move(self, request: requests.MoveRequest) -> None:
        self._take(type="move", positions=request["positions"], to=request["to"])

    def show(self, request: requests.ShowRequest) -> None:
        state = self.deal.replay.state
        state.check_dealing()
        if "positions" in request:
            state.check_held(positions := request["positions"])
        elif not (positions := [p for p in state.piles.get(request["pile"], ()) if p not in state.shown]):
            raise NotAllowedNow(
                "nothing_to_show", f"the pile {quoted(request['pile'])} has no card that is not shown"
            )
        cards = zip(positions, self.deal.replay.faces_at(positions), strict=True)
        self._take(type="show", cards=[{"position": position, "face": face} for position, face in cards])

    def rounds(self, request: requests.RoundRequest) -> None:
        seats = _seats(request["seats"], request.get("players", {}))
        plan = _plan(request.get("plan", []), seats)
        self._take(type="round", seats=seats, plan=plan, take_back=request.get("take_back", []))
        # The protocol allows a plan that names an absent seat, but no draw could ever follow it.
        self.deal.replay.state.check_may_receive({portion["to"] for portion in plan})

    def close(self, _: requests.StepRequest) -> None:
        self._take(
            type="close",
            server_seed=self.deal.replay.server_seed if self.deal.replay.state.reveal == "seed" else None,
        )

    def void(self, request: requests.VoidRequest) -> None:
        seed = self.deal.replay.server_seed if self.deal.replay.state.ending_reveals_seed else None
        self._take(type="void", reason=request["reason"], server_seed=seed)

    def _next_planned(self, count: int) -> list[Portion]:
        state = self.deal.replay.state
        state.check_dealing()
        state.check_stock(count)
        if count > len(state.plan):
            detail = f"count asks for {count} cards, and the plan has {len(state.plan)} left; use moves"
            raise NotAllowedNow("plan_exhausted", detail)
        return [{"to": pile, "count": len(list(run))} for pile, run in groupby(state.plan[:count])]

    def _take(self, **fields: Any) -> list[Movement]:
        deal = self.deal
        link = {"deal": deal.row.id, "step": deal.chain.step + 1, "prev": deal.chain.last_hash}
        entry = cast(Entry, {**self._common, **link, **fields})
        movements = deal.replay.apply(entry)
        self._sign(entry)
        return movements

    def _sign(self, entry: Entry) -> None:
        signed = self._active_key.sign(entry, self._time)
        self.deal.chain.append(entry, signed.body)
        if self.deal.chain.size > MAX_DEAL_BYTES and self.deal.replay.state.status not in ENDED:
            raise NotAllowedNow("size_limit", f"a deal's entries have at most {MAX_DEAL_BYTES} bytes; end it")
        self.entries.append(signed)
        # From its bytes, as a repeated reply will have it.
        key, signature = self._active_key.signer.key.text, signed.signature.hex()
        self.receipts.append(Receipt(entry=orjson.loads(signed.body), key=key, signature=signature))


def _seats(requested: list[requests.SeatRequest], players: dict[str, str]) -> list[Seat]:
    if strangers := players.keys() - {seat["seat"] for seat in requested}:
        raise BrokenRule("unknown_seat", f"players names {quoted(min(strangers))}, which is not in seats")
    return [{"seat": seat["seat"], "seed_hash": seat.get("seed_hash")} for seat in requested]


def _plan(choice: str | list[Portion], seats: list[Seat]) -> list[Portion]:
    return PLANS[choice]([seat["seat"] for seat in seats]) if isinstance(choice, str) else choice
