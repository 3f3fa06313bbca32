"""Comparing a replayed log with what outsiders hold of it: a saved checkpoint, and witnesses' cosignatures.

A log that was rewritten by someone with its key agrees with itself. Only these can show the change.
"""

from typing import NamedTuple

from fairdeal.encoding import decode_text, to_base64
from fairdeal.errors import Unreadable, Violation
from fairdeal.tlog.note import Checkpoint
from fairdeal.tlog.policy import Cosignature, Policy
from fairdeal.tlog.signing import VerifierKey

from .log_replay import CheckSummary, LogReplay, claimed_size


class Outside(NamedTuple):
    """What the auditor brings."""

    checkpoint: str | None = None
    policy: Policy | None = None


class Witnessed(NamedTuple):
    """How many entries the policy's witnesses have cosigned, and whether they make its quorum."""

    size: int
    cosignatures: list[Cosignature]
    has_quorum: bool


class Findings(NamedTuple):
    """What a check that passed has found. `witnessed` is None without a policy."""

    summary: CheckSummary
    witnessed: Witnessed | None


def conclude(replay: LogReplay, outside: Outside, cosigned: str | None) -> Findings:
    """The last checks, once every entry has been read. `cosigned` is the checkpoint that the log keeps."""
    is_of_this_log = outside.checkpoint is None or _check_saved(replay, outside.checkpoint)
    replay.check_trusted()
    if not is_of_this_log:
        raise Unreadable(
            "your checkpoint is not signed by any key of this log, so it shows nothing: "
            "it is of another log, or its file was changed"
        )
    return Findings(replay.summary(), _check_cosigned(replay, cosigned, outside.policy))


def read_saved_checkpoint(data: bytes) -> str:
    """A checkpoint as the log signed it, from a file that a shell or an editor saved. Raises Unreadable."""
    note = "".join(f"{line.strip()}\n" for line in decode_text(data).strip().splitlines())
    try:
        claimed_size(note)
    except Violation as error:
        raise Unreadable(str(error)) from None
    if "\n\n— " not in note:
        raise Unreadable(
            "it has no signature line, which starts with a dash (U+2014); save it again as UTF-8"
        )
    return note


def _check_saved(replay: LogReplay, note: str) -> bool:
    """Whether one of the log's keys signed this checkpoint. If one did, the log must contain it."""
    for row in replay.keys:
        try:
            size = Checkpoint.open(note, VerifierKey.parse(row.key)).size
        except Violation:
            continue
        _check_contains(replay, size, note, "your checkpoint")
        if row.key == replay.key_after(size):
            replay.note_checkpoint(size)
        return True
    return False


def _check_cosigned(replay: LogReplay, note: str | None, policy: Policy | None) -> Witnessed | None:
    """The cosigned checkpoint must be of this log, with or without a policy."""
    if note is None:
        return Witnessed(0, [], policy.is_met([])) if policy else None
    size = claimed_size(note)
    _check_contains(replay, size, note, "the cosigned checkpoint")
    if policy is None:
        return None
    cosignatures = policy.cosignatures(note)
    return Witnessed(size, cosignatures, policy.is_met(cosignatures))


def unsigned_note(checkpoint: Checkpoint) -> str:
    """A checkpoint's text, and the blank line that its signatures follow."""
    return f"{checkpoint.origin}\n{checkpoint.size}\n{to_base64(checkpoint.root)}\n\n"


def _check_contains(replay: LogReplay, size: int, note: str, name: str) -> None:
    if size not in replay.trees:
        raise Violation(f"entry {replay.head.tree.size} is missing: {name} has {size} entries")
    if not note.startswith(unsigned_note(replay.trees[size])):
        raise Violation(
            f"{name}: it signs another tree: an entry up to {size - 1} was changed, moved or removed"
        )
