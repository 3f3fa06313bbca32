"""How a live deal is kept in its row, so that the next request need not replay its entries.

`deals.state` holds the public part as JSON. `deals.sealed` holds the secret part, encrypted, with the
public part as its associated data, so that neither can be changed or swapped alone.

Every stored field is named here, and the state carries a version. A field added to `DealState` changes
nothing on disk. To store one, add a version, and keep reading the older ones.
"""

from typing import Any

import orjson

from fairdeal.errors import UnsafeToServe
from fairdeal.protocol.chain import Chain
from fairdeal.protocol.v1.replay import Replay
from fairdeal.protocol.v1.rules import DealState
from fairdeal.protocol.v1.stock import Stock

VERSION = 1

Fields = dict[str, Any]


def read_public(stored: bytes) -> Fields:
    """The public part, in the form that `public_part` gives today, whichever release stored it."""
    # Release 1.0.0 stored version 1 without naming it.
    public: Fields = {"version": 1} | orjson.loads(stored)
    if public["version"] != VERSION:
        raise UnsafeToServe("a live deal was stored by a newer release; upgrade fairdeal on this node")
    return public


def public_part(replay: Replay, chain: Chain) -> Fields:
    state = replay.state
    return {
        "version": VERSION,
        "rules": {
            "reveal": state.reveal,
            "remaining": state.remaining,
            "status": state.status,
            "rounds": state.rounds,
            "drawn": state.drawn,
            "drawn_before_shuffle": state.drawn_before_shuffle,
            "seats": state.seats,
            "plan": state.plan,
            "piles": state.piles,
            "shown": sorted(state.shown),
            "ever_seated": sorted(state.ever_seated),
        },
        "deck": replay.deck,
        "deck_root": replay.deck_root,
        "prev": chain.last_hash,
        "logged": chain.size,
    }


def secret_part(replay: Replay) -> Fields:
    """Every card is in it the same number of times, so the sealed length gives none of them away."""
    stock = replay.stock
    return {
        "seed": replay.server_seed,
        "mix": stock.mixed.hex(),
        "first_order": stock.first_order,
        "undrawn": stock.undrawn,
        "positions": list(stock.held),
        "held": list(stock.held.values()),
    }


def restore(public: Fields, secret: Fields, abandoned_rounds: int) -> Replay:
    rules = public["rules"]
    state = DealState(
        reveal=rules["reveal"],
        remaining=rules["remaining"],
        status=rules["status"],
        rounds=rules["rounds"],
        drawn=rules["drawn"],
        drawn_before_shuffle=rules["drawn_before_shuffle"],
        seats=rules["seats"],
        plan=rules["plan"],
        piles=rules["piles"],
        shown=set(rules["shown"]),
        ever_seated=set(rules["ever_seated"]),
    )
    stock = Stock(
        undrawn=secret["undrawn"],
        first_order=secret["first_order"],
        mixed=bytes.fromhex(secret["mix"]),
        held=dict(zip(secret["positions"], secret["held"], strict=True)),
    )
    return Replay(public["deck"], public["deck_root"], secret["seed"], state, stock, abandoned_rounds)
