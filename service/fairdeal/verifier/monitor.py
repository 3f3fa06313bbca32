"""The outsider's watch on a log: each checkpoint must extend the last one, under a key vouched for.

What it remembers is in a folder of its own for each origin:

    checkpoint           the last one that held, as the log signed it
    keys                 the verifier keys followed so far, one a line, oldest first
    evidence-<id>/       after an alarm: both checkpoints, the keys, and the tiles that were served
"""

import asyncio
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from fairdeal.encoding import canonical, parse_json, quoted, sha256
from fairdeal.errors import FairdealError, Unreadable, Violation
from fairdeal.files import replace_durably
from fairdeal.protocol.receipt import check_entry
from fairdeal.tlog import merkle
from fairdeal.tlog.note import Checkpoint
from fairdeal.tlog.signing import VerifierKey
from fairdeal.tlog.tiles import tile_reader

_PATIENCE = 30  # seconds, for a reply, and for the longest Retry-After that is waited out
_TRIES = 4
_MAX_REPLY = 2**20
_MAX_KEYS = 1000
_CHECKPOINT, _KEYS = "log/checkpoint", "v1/keys"


class Alarm(FairdealError):
    """The log did more than grow."""

    def __init__(self, finding: str, evidence: str) -> None:
        super().__init__(f"{finding}. {evidence}")


class Inconclusive(FairdealError):
    """The log could not be reached or read. That proves nothing, and nothing was forgotten."""

    def __init__(self, detail: str, retry_after: int = 0) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Growth(NamedTuple):
    before: Checkpoint | None
    now: Checkpoint
    new_key: VerifierKey | None


def check_growth(url: str, key: VerifierKey, state: Path) -> Growth:
    """One look at the log. Raises Alarm or Inconclusive, and then remembers what it did before."""
    memory, served = _Memory(state, key.name), _Served(url)
    note = served.get(_CHECKPOINT).decode(errors="surrogateescape")
    known = keys = memory.keys or [key]
    if not (signer := _signer(note, known)):
        keys = known + served.successors(known[-1])
        signer = _signer(note, keys)
    try:
        if signer is None:
            raise _unvouched(note, served, memory.checkpoint)
        now = Checkpoint.open(note, signer)
        if now.origin != key.name:
            raise Violation(f"a recovery: the log may have lost entries, and goes on as {quoted(now.origin)}")
        if memory.checkpoint:
            _check_extends(memory.checkpoint, now, served)
        if signer in known[:-1]:
            raise Violation("the checkpoint is signed by a key that the log had retired")
    except Violation as finding:
        raise Alarm(str(finding), memory.keep_evidence(str(finding), keys, served.files)) from None
    keys = keys[: keys.index(signer) + 1]
    if key not in keys:  # the state was begun under another key
        if signer not in served.successors(key):
            raise Inconclusive("the checkpoint is not signed by the key that you gave, or by a later one")
        keys = [key, *keys]
    memory.remember(keys, note)
    return Growth(memory.checkpoint, now, None if signer == known[-1] else signer)


class _Served:
    """What the server says in one look. None of it is trusted."""

    def __init__(self, url: str) -> None:
        self._base = re.sub("(/log(/checkpoint)?)?/*$", "", url.strip(), count=1)
        self.files: dict[str, bytes] = {}

    def get(self, path: str) -> bytes:
        if path not in self.files:
            self.files[path] = _fetch(f"{self._base}/{path}")
        return self.files[path]

    def listed_keys(self) -> list[tuple[VerifierKey, Any]]:
        """Each with the receipt that claims to bring it in, oldest first."""
        try:
            listed = parse_json(self.get(_KEYS))["keys"][:_MAX_KEYS]
            return [(VerifierKey.parse(str(item["key"])), item.get("receipt")) for item in reversed(listed)]
        except (Unreadable, Violation, LookupError, TypeError):
            raise Inconclusive(f"{self._base}/{_KEYS} is not a list of the log's keys") from None

    def successors(self, key: VerifierKey) -> list[VerifierKey]:
        """The keys after this one, each signed for by the one before it."""
        line = [key]
        for candidate, receipt in self.listed_keys():
            if candidate not in line and _hands_over(receipt, line[-1], candidate):
                line.append(candidate)
        return line[1:]


class _Memory:
    def __init__(self, state: Path, origin: str) -> None:
        readable = re.sub("[^A-Za-z0-9]+", "-", origin)[:64]
        self._folder = state / f"{readable}-{sha256(origin.encode()).hex()[:8]}"
        self.keys: list[VerifierKey] = []
        self.checkpoint: Checkpoint | None = None
        self._note = ""
        try:
            with suppress(FileNotFoundError):
                self._note = (self._folder / "checkpoint").read_bytes().decode()
                self.checkpoint = self._recall()
        except OSError as error:
            raise Inconclusive(f"the state in {self._folder} cannot be read: {error.strerror}") from None
        except (UnicodeError, Violation):
            raise Inconclusive(f"the state in {self._folder} is damaged; restore it, or remove it") from None

    def remember(self, keys: list[VerifierKey], note: str) -> None:
        # The keys go first and only grow, so whichever checkpoint a crash leaves can be opened.
        if note != self._note or keys != self.keys:
            try:
                _save(self._folder, {"keys": _lines(keys), "checkpoint": note.encode()})
            except OSError as error:
                raise Inconclusive(f"the state cannot be saved in {self._folder}: {error.strerror}") from None

    def keep_evidence(self, finding: str, keys: list[VerifierKey], served: dict[str, bytes]) -> str:
        """Returns a sentence on where it is."""
        files = {"served.checkpoint" if path == _CHECKPOINT else path: data for path, data in served.items()}
        files |= {"remembered.checkpoint": self._note.encode()} if self._note else {}
        files |= {"keys": _lines(keys), "finding": f"{finding}\n".encode()}
        folder = self._folder / f"evidence-{sha256(self._note.encode() + served[_CHECKPOINT]).hex()[:12]}"
        try:
            _save(folder, files)
        except OSError as error:
            return f"The evidence cannot be saved ({error.strerror}), so copy it: {served[_CHECKPOINT]!r}"
        return f"The evidence is in {folder}"

    def _recall(self) -> Checkpoint:
        with suppress(FileNotFoundError):
            self.keys = list(map(VerifierKey.parse, (self._folder / "keys").read_bytes().decode().split()))
        if signer := _signer(self._note, self.keys):
            return Checkpoint.open(self._note, signer)
        raise Violation


def _check_extends(old: Checkpoint, new: Checkpoint, served: _Served) -> None:
    if new.size < old.size:
        raise Violation(f"a rollback: the log has signed for {old.size} entries, and now for {new.size}")
    start = new.root
    if new.size > old.size:
        # Tiles are not signed. They accuse the log only once they are shown to be its new tree's.
        read = tile_reader(lambda tile: served.get(f"log/{tile.path}"), new.size)
        try:
            start = merkle.span_root(read, range(old.size))
            path = merkle.prove_consistency(read, old.size, new.size)
            merkle.check_consistency(old.size, start, new.size, new.root, path)
        except (Unreadable, Violation):
            raise Inconclusive("the tiles that were served are not those of the checkpoint") from None
    if start != old.root:
        raise Violation(f"a fork: the log has signed two histories of its first {old.size} entries")


def _unvouched(note: str, served: _Served, remembered: Checkpoint | None) -> Exception:
    if not (stranger := _signer(note, [key for key, _ in served.listed_keys()])):
        return Inconclusive("what was served is not a checkpoint signed by any key of the log")
    if remembered is None:
        return Inconclusive(
            f"the log {quoted(stranger.name)} is not under the key that you gave, or a later one"
        )
    return Violation(
        f"the log was recovered or replaced: it is now {quoted(stranger.name)}, under a key that the last "
        "one did not sign for"
    )


def _signer(note: str, keys: list[VerifierKey]) -> VerifierKey | None:
    for key in reversed(keys):
        with suppress(Violation):
            if Checkpoint.open(note, key).size:  # a log has at least the entry that names its key
                return key
    return None


def _hands_over(receipt: Any, old: VerifierKey, new: VerifierKey) -> bool:
    try:
        event = receipt["entry"]
        check_entry(canonical(event), bytes.fromhex(receipt["signature"]), old)
        return event["event"] in ("key_rotated", "recovered") and event["subject"]["key"] == new.text
    except (Violation, LookupError, TypeError, ValueError):
        return False


def _lines(keys: list[VerifierKey]) -> bytes:
    return "".join(f"{key.text}\n" for key in keys).encode()


def _save(folder: Path, files: dict[str, bytes]) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        replace_durably(folder / path, data)


def _fetch(url: str) -> bytes:
    for tries_left in reversed(range(_TRIES)):
        try:
            response, body = asyncio.run(_download(url))
        except TimeoutError:
            raise Inconclusive(f"{url} did not answer within {_PATIENCE} seconds") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, ExceptionGroup) as error:
            raise Inconclusive(f"{url} cannot be reached: {quoted(error)}") from None
        if response.status_code == 200:
            return body
        asked = response.headers.get("Retry-After", "")
        wait = int(asked) if re.fullmatch("[0-9]{1,5}", asked) else 1
        if response.status_code not in (429, 503) or wait > _PATIENCE or not tries_left:
            break
        time.sleep(wait)
    moved = f", and points to {quoted(response.headers['Location'])}" if response.next_request else ""
    raise Inconclusive(f"{url} answered {response.status_code}{moved}", wait)


async def _download(url: str) -> tuple[httpx.Response, bytes]:
    # Uncompressed, so that the limit on what arrives is a limit on memory.
    headers, body = {"Accept-Encoding": "identity", "Cache-Control": "no-cache"}, b""
    async with (
        asyncio.timeout(_PATIENCE),
        httpx.AsyncClient(headers=headers, timeout=None) as web,
        web.stream("GET", url) as response,
    ):
        async for chunk in response.aiter_raw():
            if len(body := body + chunk) > _MAX_REPLY:
                raise Inconclusive(f"{url} sends more than a log would")
    return response, body
