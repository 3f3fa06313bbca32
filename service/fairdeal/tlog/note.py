"""C2SP signed notes, and the checkpoint, which is a note about a log.

    deal.example/log                                 origin
    9                                                size
    ur7SVWtPwy5AGQ6MLUvSpRgwXP/SCQLcZfS/h0w7Ndc=     root

    — deal.example/log BzQLzvxAjyXu…                 name, and base64(key id ‖ signature)

A signature covers the text above the blank line. Signatures by unknown keys are ignored.
"""

import re
from dataclasses import dataclass

from fairdeal.encoding import MAX_NUMBER, from_base64, quoted, to_base64
from fairdeal.errors import Violation

from .merkle import HASH_SIZE
from .signing import NAME, Signer, VerifierKey

MAX_SIGNATURES = 100

_FORBIDDEN = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff]")
_SIGNATURE_LINE = re.compile(f"— ({NAME.pattern}) ([^ ]+)")
_CHECKPOINT = re.compile(r"(.+)\n(0|[1-9][0-9]{0,15})\n(.+)\n(?:.+\n)*")


def sign_note(text: str, signer: Signer) -> str:
    signature = signer.key.id + signer.sign(text.encode())
    return f"{text}\n— {signer.key.name} {to_base64(signature)}\n"


def open_note(note: str, key: VerifierKey) -> str:
    """The note's text, if `key` signed it."""
    text, blank, signatures = note.rpartition("\n\n")
    lines = signatures.split("\n")
    if not blank or lines.pop() or len(lines) > MAX_SIGNATURES or _FORBIDDEN.search(note):
        raise Violation("it is not a signed note")
    known = [signature for name, id, signature in map(_signature, lines) if (name, id) == (key.name, key.id)]
    if not known:
        raise Violation("it is not signed by that key")
    for signature in known:
        key.check(f"{text}\n".encode(), signature)
    return f"{text}\n"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    origin: str
    size: int
    root: bytes

    def sign(self, signer: Signer) -> str:
        return sign_note(f"{self.origin}\n{self.size}\n{to_base64(self.root)}\n", signer)

    @classmethod
    def open(cls, note: str, key: VerifierKey) -> "Checkpoint":
        match = _CHECKPOINT.fullmatch(open_note(note, key))
        if not match or int(match[2]) > MAX_NUMBER or len(root := _decoded(match[3])) != HASH_SIZE:
            raise Violation("its text is not an origin, a size and a root")
        if match[1] != key.name:
            raise Violation(f"its origin is {quoted(match[1])}, and the key is for {quoted(key.name)}")
        return cls(match[1], int(match[2]), root)


def _signature(line: str) -> tuple[str, bytes, bytes]:
    match = _SIGNATURE_LINE.fullmatch(line)
    if not match or len(data := _decoded(match[2])) <= 4:
        raise Violation("it has a line that is not a signature")
    return match[1], data[:4], data[4:]


def _decoded(text: str) -> bytes:
    try:
        return from_base64(text)
    except ValueError:
        raise Violation("it holds bad base64") from None
