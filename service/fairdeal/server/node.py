"""One process's hold on a log: the database, the keys and the high-water mark, kept in agreement."""

import time
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import Any, NamedTuple, Self

from fairdeal import clock
from fairdeal.encoding import canonical
from fairdeal.errors import Overloaded
from fairdeal.protocol.entries import Event, check_size
from fairdeal.protocol.log import Head
from fairdeal.protocol.receipt import sign_entry
from fairdeal.protocol.v1.entries import Entry
from fairdeal.tlog.merkle import leaf_hash
from fairdeal.tlog.signing import Signer, VerifierKey

from .keys import Keyring, Secret
from .settings import Settings
from .storage import log
from .storage.database import Database
from .storage.locks import LOCK_TIMEOUT
from .storage.mark import HighWaterMark
from .storage.rows import Change, Conflict, SignedEntry, Statements
from .storage.writer import Writer

# Who acts when no account does: the service by itself, and whoever runs its commands.
SYSTEM, OPERATOR = "system", "operator"


def tries() -> Iterator[int]:
    """As many as LOCK_TIMEOUT allows, and three however slow each is."""
    deadline = time.monotonic() + LOCK_TIMEOUT
    return takewhile(lambda made: made < 3 or time.monotonic() < deadline, count())


class ActiveKey(NamedTuple):
    """What new entries are signed and sealed with."""

    signer: Signer
    secret: Secret

    @classmethod
    def of(cls, secret: Secret, origin: str) -> "ActiveKey":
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
        self._active_key: ActiveKey | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.writer.close()
        self.database.close()
        self.mark.close()

    def checked_head(self) -> Head:
        """Read the head, check it against the high-water mark, and raise the mark before anyone is told."""
        mark = self.mark.read()
        head = self.database.read(log.head)
        if not (reached := head.checkpoint()) == mark == self.mark.durable:
            self.database.read(log.check_reaches, head, mark)
            self._key_of(head)  # a log that is not ours must not become our mark
            self.mark.raise_to(reached, mark)
        return head

    def active_key(self, head: Head | None = None) -> ActiveKey:
        """The key of that head; without one, the key last seen, which a commit may yet refuse."""
        return self._key_of(head) if head else self._active_key or self._key_of(self.checked_head())

    def sign_checkpoint(self, head: Head) -> str:
        """Sign only a head from `checked_head`, so that no checkpoint is of a tree that is then lost."""
        return head.checkpoint().sign(self.active_key(head).signer)

    def commit(self, build: Callable[[ActiveKey], Change]) -> Change:
        """Commit a change, working it out again for as long as others get in first."""
        for _ in tries():
            change = build(self.active_key(self.checked_head()))
            try:
                self.writer.commit(change)
            except Conflict:
                continue
            return change
        raise Overloaded("other writes kept getting in first")

    def write(self, statements: Statements) -> None:
        """Commit something that makes no entry."""
        self.commit(lambda active_key: active_key.change(also=statements))

    def _key_of(self, head: Head) -> ActiveKey:
        active_key = self._active_key
        if active_key is None or active_key.signer.key.text != head.key:
            active_key = self._active_key = ActiveKey.of(
                self.keyring.secret_of(VerifierKey.parse(head.key)), head.origin
            )
        return active_key
