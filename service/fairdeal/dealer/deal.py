"""A deal as its dealer holds it: the public state of the rules, and the secret order of the cards."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import orjson

from .. import clock
from ..keys import Keyring, Secret
from ..protocol.entries import Commit, Deck, Entry, deck_size
from ..protocol.hidden import HiddenDeck, Opening
from ..protocol.merkle import leaf_hash
from ..protocol.rules import ENDED, DealState, Movement
from ..protocol.stock import Shuffler, Stock, by_root, by_seed
from ..storage.rows import DealRow

_SETS = ("shown", "ever_seated")
_AS_THEY_ARE = [field.name for field in fields(DealState) if field.name not in (*_SETS, "spent_hashes")]


@dataclass(repr=False)
class Deal:
    row: DealRow  # as last stored; only its terms stay current
    seed: str
    deck: Deck
    deck_root: str | None
    state: DealState
    stock: Stock
    step: int = 0
    last_hash: str = ""
    logged: int = 0  # bytes, in all its entries
    abandoned: int = 0
    reason: str | None = None
    seed_is_public: bool = False
    public_deck: list[str] | None = None

    @classmethod
    def begin(cls, commit: Commit, seed: str, reference: str | None = None) -> "Deal":
        state = DealState.begin(commit)
        row = DealRow(
            idx=None,
            id=commit["deal"],
            account=commit["by"],
            table_name=commit["table"],
            number=commit["number"],
            reference=reference,
            reveal=commit["reveal"],
            server_seed_hash=commit["server_seed_hash"],
            created=clock.from_text(commit["time"]),
            expires=clock.from_text(commit["expires"]),
        )
        stock = Stock(_shuffler(seed, commit["deck_root"]), list(range(state.remaining)))
        return cls(row, seed, commit["deck"], commit["deck_root"], state, stock)

    @classmethod
    def load(cls, row: DealRow, keyring: Keyring) -> "Deal":
        """A live deal, at a cost that does not depend on how many steps it has had."""
        secrets, public = unseal(row, keyring), orjson.loads(row.state or b"")
        rules, seed, deck_root = public["rules"], secrets["seed"], public["deck_root"]
        state = DealState(**rules | {name: set(rules[name]) for name in _SETS})
        held = dict(zip(secrets["positions"], secrets["held"], strict=True))
        mixed = bytes.fromhex(secrets["mix"])
        stock = Stock(_shuffler(seed, deck_root), secrets["undrawn"], secrets["first_order"], mixed, held)
        chain = row.step, public["prev"], public["logged"]
        return cls(row, seed, public["deck"], deck_root, state, stock, *chain, row.abandoned)

    def advance(self, entry: Entry) -> list[Movement]:
        """Take the next entry, if the rules allow it."""
        unshuffled = self.state.status == "committed"
        movements = self.state.apply(entry)
        self.stock.follow(entry, movements)
        self.step = entry["step"]
        if entry["type"] == "round":
            self.abandoned += unshuffled
        elif entry["type"] == "close" or entry["type"] == "void":
            self.seed_is_public = entry["server_seed"] is not None
            self.public_deck = (self.seed_is_public and self._faces(self.stock.first_order)) or None
            self.reason = entry["reason"] if entry["type"] == "void" else None
        return movements

    def link(self, body: bytes) -> None:
        """Note the bytes of the entry just taken."""
        self.last_hash = leaf_hash(body).hex()
        self.logged += len(body)

    def to_row(self, secret: Secret) -> DealRow:
        state, row = self.state, self.row
        public = None if state.status in ENDED else orjson.dumps(self._public())
        # The seal covers the clear state too, so neither can be changed or swapped alone.
        sealed = (
            None if self.seed_is_public else secret.seal(row.id, orjson.dumps(self.secrets()), public or b"")
        )
        return row._replace(
            status=state.status,
            reason=self.reason,
            step=self.step,
            rounds=state.rounds,
            abandoned=self.abandoned,
            drawn=state.drawn,
            plan_undrawn=len(state.plan),
            state=public,
            sealed=sealed,
            deck=orjson.dumps(self.public_deck).decode() if self.public_deck else None,
        )

    def secrets(self) -> dict[str, Any]:
        """What is sealed. Every card is in it the same number of times, so its length tells of none."""
        stock = self.stock
        return {
            "seed": self.seed,
            "mix": stock.mixed.hex(),
            "first_order": stock.first_order,
            "undrawn": stock.undrawn,
            "positions": list(stock.held),
            "held": list(stock.held.values()),
        }

    @cached_property
    def hidden(self) -> HiddenDeck:
        return HiddenDeck(self.seed, deck_size(self.deck))

    def first_order(self) -> list[int]:
        return self._cards(self.stock.first_order)

    def faces_at(self, positions: Iterable[int]) -> list[str]:
        return self._faces([self.stock.held[position] for position in positions])

    def opening(self, position: int) -> Opening:
        return self.hidden.open(position, self.stock.held[position])

    def _cards(self, items: list[int]) -> list[int]:
        return [self.hidden.cards[slot] for slot in items] if self.deck_root else items

    def _faces(self, items: list[int]) -> list[str]:
        faces = self.deck["cards"] * self.deck["copies"]
        return [faces[card] for card in self._cards(items)]

    def _public(self) -> dict[str, Any]:
        rules = {name: getattr(self.state, name) for name in _AS_THEY_ARE}
        rules.update((name, sorted(getattr(self.state, name))) for name in _SETS)
        chain = {"prev": self.last_hash, "logged": self.logged}
        return {"rules": rules, "deck": self.deck, "deck_root": self.deck_root, **chain}


def unseal(row: DealRow, keyring: Keyring) -> Any:
    """What `Deal.secrets` gave."""
    return orjson.loads(keyring.unseal(row.id, row.sealed or b"", row.state or b""))


def reseal(row: DealRow, keyring: Keyring, secret: Secret) -> bytes:
    return secret.seal(row.id, orjson.dumps(unseal(row, keyring)), row.state or b"")


def _shuffler(seed: str, deck_root: str | None) -> Shuffler:
    return by_root(deck_root) if deck_root else by_seed(seed)
