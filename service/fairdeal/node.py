"""One process's hold on a log: the database, the keys and the high-water mark, kept in agreement."""

import time
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import Any, NamedTuple, Self

from . import clock
from .errors import Overloaded
from .keys import Keyring, Secret
from .protocol.encoding import canonical
from .protocol.entries import Entry, Event
from .protocol.merkle import leaf_hash
from .protocol.receipt import sign_entry
from .protocol.rules import check_size
from .protocol.signing import Signer, VerifierKey
from .settings import Settings
from .storage import log
from .storage.database import Database
from .storage.locks import PATIENCE
from .storage.mark import HighWaterMark
from .storage.rows import Change, Conflict, SignedEntry, Statements
from .storage.writer import Writer

# Who acts when no account does: the service by itself, and whoever runs its commands.
SYSTEM, OPERATOR = "system", "operator"


def tries() -> Iterator[int]:
    """As many as PATIENCE allows, and three however slow each is."""
    deadline = time.monotonic() + PATIENCE
    return takewhile(lambda made: made < 3 or time.monotonic() < deadline, count())


class Pen(NamedTuple):
    """What new entries are signed and sealed with."""

    signer: Signer
    secret: Secret

    @classmethod
    def of(cls, secret: Secret, origin: str) -> "Pen":
        return cls(secret.signer(origin), secret)

    def sign(self, entry: Entry | Event, time: int) -> SignedEntry:
        body = canonical(entry)
        check_size(body)
        deal, step = (None, None) if entry["type"] == "event" else (entry["deal"], entry["step"])
        key_id, signature = self.signer.key.id.hex(), sign_entry(body, self.signer)
        return SignedEntry(
            deal, step, entry["type"], entry["by"], time, key_id, signature, leaf_hash(body), body
        )

    def event(self, by: str, event: str, subject: dict[str, Any]) -> SignedEntry:
        now = clock.now()
        return self.sign(
            Event(v=1, type="event", time=clock.to_text(now), by=by, event=event, subject=subject), now
        )

    def change(self, *entries: SignedEntry, also: Statements | None = None) -> Change:
        return Change(self.signer.key.text, list(entries), also=also)


class Node:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.keyring = Keyring(settings.keys_path)
        self.database = Database(settings.url)
        self.mark = HighWaterMark(settings.mark_path)
        self.writer = Writer(self.database, self.mark, settings.max_live_deals)
        self._pen: Pen | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.writer.close()
        self.database.close()
        self.mark.close()

    def witness(self) -> log.Head:
        """The log's committed head, held against the mark and then marked. Call it before telling of it."""
        mark = self.mark.read()
        head = self.database.read(log.head)
        if not (reached := head.checkpoint()) == mark == self.mark.durable:
            self.database.read(log.check_reaches, head, mark)
            self._pen_for(head)  # a log that is not ours must not become our mark
            self.mark.raise_to(reached, mark)
        return head

    def pen(self, head: log.Head | None = None) -> Pen:
        """The key of that head; without one, the key last seen, which a commit may yet refuse."""
        return self._pen_for(head) if head else self._pen or self._pen_for(self.witness())

    def sign_checkpoint(self, head: log.Head) -> str:
        """Only for a head that `witness` gave, so that no checkpoint is ever of a tree that is then lost."""
        return head.checkpoint().sign(self.pen(head).signer)

    def commit(self, work_out: Callable[[Pen], Change]) -> Change:
        """Commit a change, working it out again for as long as others get in first."""
        for _ in tries():
            change = work_out(self.pen(self.witness()))
            try:
                self.writer.commit(change)
            except Conflict:
                continue
            return change
        raise Overloaded("other writes kept getting in first")

    def write(self, statements: Statements) -> None:
        """Commit something that makes no entry."""
        self.commit(lambda pen: pen.change(also=statements))

    def _pen_for(self, head: log.Head) -> Pen:
        pen = self._pen
        if pen is None or pen.signer.key.text != head.key:
            pen = self._pen = Pen.of(self.keyring.secret_of(VerifierKey.parse(head.key)), head.origin)
        return pen
