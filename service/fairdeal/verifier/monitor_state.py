"""What the monitor remembers of a log, in a folder of its own for each origin.

checkpoint           the last one that held, as the log signed it
keys                 the verifier keys followed so far, one a line, oldest first
evidence-<id>/       after an alarm: both checkpoints, the keys, and the tiles that were served
"""

import re
from contextlib import suppress
from pathlib import Path

from fairdeal.encoding import sha256
from fairdeal.errors import FairdealError, Violation
from fairdeal.files import replace_durably
from fairdeal.tlog.note import Checkpoint
from fairdeal.tlog.signing import VerifierKey


class Inconclusive(FairdealError):
    """The log could not be reached or read. That proves nothing, and nothing was forgotten."""

    def __init__(self, detail: str, retry_after: int = 0) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class MonitorState:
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
        self.keys = keys

    def keep_evidence(self, finding: str, keys: list[VerifierKey], served: dict[str, bytes]) -> str:
        """Save what shows a finding, and return a sentence on where it is. `served` is by file name."""
        files = dict(served)
        files |= {"remembered.checkpoint": self._note.encode()} if self._note else {}
        files |= {"keys": _lines(keys), "finding": f"{finding}\n".encode()}
        checkpoints = b"".join(data for name, data in served.items() if name.endswith(".checkpoint"))
        folder = self._folder / f"evidence-{sha256(self._note.encode() + checkpoints).hex()[:12]}"
        try:
            _save(folder, files)
        except OSError as error:
            return f"The evidence cannot be saved ({error.strerror}), so copy it: {checkpoints!r}"
        return f"The evidence is in {folder}"

    def _recall(self) -> Checkpoint:
        with suppress(FileNotFoundError):
            self.keys = list(map(VerifierKey.parse, (self._folder / "keys").read_bytes().decode().split()))
        signer = signer_of(self._note, self.keys)
        if signer is None:
            raise Violation("no remembered key signed the remembered checkpoint")
        return Checkpoint.open(self._note, signer)


def signer_of(note: str, keys: list[VerifierKey]) -> VerifierKey | None:
    """The newest of these keys that signed a checkpoint."""
    for key in reversed(keys):
        with suppress(Violation):
            if Checkpoint.open(note, key).size:  # A log has at least the entry that names its key.
                return key
    return None


def _lines(keys: list[VerifierKey]) -> bytes:
    return "".join(f"{key.text}\n" for key in keys).encode()


def _save(folder: Path, files: dict[str, bytes]) -> None:
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        replace_durably(folder / path, data)
