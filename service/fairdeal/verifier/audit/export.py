"""The log as a folder, and the check of such a folder, which needs nothing else but a key.

format                       "fairdeal-export/1", written last
checkpoint                   C2SP, by the log's last key
witnessed                    the latest checkpoint that witnesses cosigned, if there is one
tile/<level>/<index>         C2SP hash tiles
tile/entries/<index>         C2SP entry bundles, uncompressed
signatures/<index>           64 bytes for each entry of the bundle with that index and width
"""

import os
from collections.abc import Iterator
from pathlib import Path

from fairdeal.encoding import quoted
from fairdeal.errors import Unreadable, Violation, about
from fairdeal.protocol.entries import MAX_ENTRY_BYTES
from fairdeal.tlog.merkle import split_hashes
from fairdeal.tlog.signing import VerifierKey
from fairdeal.tlog.tiles import HEIGHT, WIDTH, Tile, split_bundle, tiles_of_level

from .log_replay import LogReplay, Progress, claimed_size
from .outside import Findings, Outside, conclude
from .scratch import open_scratch

FORMAT = b"fairdeal-export/1\n"
WITNESSED = "witnessed"
SIGNATURE_BYTES = 64
_LARGEST_FILE = WIDTH * (2 + MAX_ENTRY_BYTES)
_BUNDLES, _SIGNATURES = "tile/entries/", "signatures/"


def check_export(folder: Path, key: VerifierKey, outside: Outside, progress: Progress) -> Findings:
    """Raises Violation at the first thing that is wrong, and Unreadable if this is no export to judge."""
    _check_format(folder)
    note = _read_note(folder, "checkpoint")
    # A signature by an unknown key would otherwise be passed over.
    if note.count("\n") != 5:
        raise Violation("checkpoint: it must have three lines, a blank one and one signature")
    cosigned = _read_note(folder, WITNESSED) if (folder / WITNESSED).exists() else None
    size = claimed_size(note)
    with open_scratch() as scratch:
        replay = LogReplay(scratch, lambda found: found == key, [outside.checkpoint, cosigned])
        tiler = Tiler(size)
        for bundle in tiles_of_level(None, size):
            for body, signature in _signed_entries(folder, bundle):
                for tile, hashes in tiler.add(split_hashes(replay.add(body, signature).hashes)):
                    _check_tile(folder, tile, hashes)
            for ended in replay.take_ended():
                replay.replay(*ended)
            progress(bundle.span.stop, size)
        with about("checkpoint"):
            replay.check_checkpoint(note)
        for live in replay.still_live():
            replay.replay(*live)
        _check_no_other_tiles(folder, size)
        return conclude(replay, outside, cosigned)


class Tiler:
    """Cuts a tree of a known size into its hash tiles, as its leaves come."""

    def __init__(self, size: int) -> None:
        self._due = [tiles_of_level(level, size) for level in range(64 // HEIGHT)]
        self._filling: dict[int, tuple[Tile, list[bytes]]] = {}

    def add(self, completed: list[bytes]) -> Iterator[tuple[Tile, list[bytes]]]:
        """Takes the roots of the subtrees that end with a leaf, and gives the tiles that end with it."""
        for level, root in enumerate(completed[::HEIGHT]):
            if level not in self._filling:
                self._filling[level] = next(self._due[level]), []
            tile, hashes = self._filling[level]
            hashes.append(root)
            if len(hashes) == tile.width:
                yield self._filling.pop(level)


def _check_format(folder: Path) -> None:
    if not os.path.isfile(folder / "format"):  # noqa: PTH113 (Path's raises on a folder that is shut)
        raise Unreadable(f"{folder} is not a finished export: it has no file named format")
    found = _read(folder, "format")
    if found != FORMAT:
        raise Unreadable(f"format: it says {quoted(found.decode(errors='replace'))}, which this cannot read")


def _read_note(folder: Path, name: str) -> str:
    note = _read(folder, name).decode(errors="surrogateescape")
    with about(name):
        claimed_size(note)
    return note


def _signed_entries(folder: Path, bundle: Tile) -> Iterator[tuple[bytes, bytes]]:
    data, signatures = _read(folder, bundle.path), _read(folder, signatures_path(bundle))
    with about(f"{bundle.path}, from entry {bundle.span.start}"):
        bodies = split_bundle(data)
        if len(bodies) != bundle.width:
            raise Violation(f"it has {len(bodies)} entries, not {bundle.width}")
    due = SIGNATURE_BYTES * bundle.width
    if len(signatures) != due:
        raise Violation(f"{signatures_path(bundle)}: it has {len(signatures)} bytes, not {due}")
    for number, body in enumerate(bodies):
        yield body, signatures[SIGNATURE_BYTES * number : SIGNATURE_BYTES * (number + 1)]


def _check_tile(folder: Path, tile: Tile, rebuilt: list[bytes]) -> None:
    stored = split_hashes(_read(folder, tile.path))
    if len(stored) != tile.width:
        raise Violation(f"{tile.path}: it has {len(stored)} hashes, not {tile.width}")
    for (height, index), found, due in zip(tile.nodes, stored, rebuilt, strict=True):
        if found != due:
            raise Violation(f"{tile.path}: its hash at entry {index << height} is not what the entries give")


def _check_no_other_tiles(folder: Path, size: int) -> None:
    """A web server would pass a stray tile off as the log's. Hidden files come from file managers."""
    for part in ("tile", "signatures"):
        for parent, _, names in os.walk(folder / part):
            for name in names:
                path = Path(parent, name).relative_to(folder).as_posix()
                if not name.startswith(".") and not _belongs(path.replace(_SIGNATURES, _BUNDLES, 1), size):
                    raise Violation(f"{quoted(path)}: the log of this checkpoint has no such file")


def _belongs(path: str, size: int) -> bool:
    try:
        tile = Tile.parse(path)
    except Unreadable:
        return False
    is_widest = tile.width == WIDTH or not Tile(tile.level, tile.index, tile.width + 1).exists_in(size)
    return tile.exists_in(size) and is_widest


def signatures_path(bundle: Tile) -> str:
    return bundle.path.replace(_BUNDLES, _SIGNATURES)


def _read(folder: Path, path: str) -> bytes:
    file = folder / path
    try:
        if not file.is_file():
            raise Violation(f"{path}: the file is missing")
        if file.stat().st_size > _LARGEST_FILE:
            raise Violation(f"{path}: it is larger than any file of an export")
        return file.read_bytes()
    except OSError as error:
        raise Unreadable(f"{file} cannot be read: {error.strerror}") from None
