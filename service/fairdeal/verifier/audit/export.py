"""The log as a folder, and the check of such a folder, which needs nothing else but a key.

format                       "fairdeal-export/1", written last
checkpoint                   C2SP, by the log's last key
tile/<level>/<index>         C2SP hash tiles
tile/entries/<index>         C2SP entry bundles, uncompressed
signatures/<index>           64 bytes for each entry of the bundle with that index and width
"""

import os
from collections.abc import Iterator
from pathlib import Path

from fairdeal.encoding import quoted
from fairdeal.errors import Unavailable, Unreadable, Violation, about
from fairdeal.protocol.entries import MAX_ENTRY_BYTES
from fairdeal.tlog.merkle import split_hashes
from fairdeal.tlog.signing import VerifierKey
from fairdeal.tlog.tiles import HEIGHT, WIDTH, Tile, split_bundle, tiles_of_level

from .log_replay import CheckSummary, LogReplay, Progress, claimed_size
from .scratch import open_scratch

FORMAT = b"fairdeal-export/1\n"
SIGNATURE_BYTES = 64  # bytes
_LARGEST_FILE = WIDTH * (2 + MAX_ENTRY_BYTES)
_BUNDLES, _SIGNATURES = "tile/entries/", "signatures/"


def check_export(folder: Path, key: VerifierKey, seen: str | None, progress: Progress) -> CheckSummary:
    """Raises Violation at the first thing that is wrong."""
    if not os.path.isfile(folder / "format"):  # noqa: PTH113 (Path's raises on a folder that is shut)
        raise Violation(f"{folder} is not a finished export: it has no file named format")
    if (found := _read(folder, "format")) != FORMAT:
        raise Violation(f"format: it says {quoted(found.decode(errors='replace'))}, which this cannot read")
    note = _read(folder, "checkpoint").decode(errors="surrogateescape")
    with about("checkpoint"):
        size = claimed_size(note)
        if note.count("\n") != 5:  # a signature by an unknown key would otherwise be passed over
            raise Violation("it must have three lines, a blank one and one signature")
    with open_scratch() as scratch:
        replay, tiler = LogReplay(scratch, lambda found: found == key, seen), Tiler(size)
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
        replay.check_trusted()
        return replay.summary()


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


def _signed_entries(folder: Path, bundle: Tile) -> Iterator[tuple[bytes, bytes]]:
    data, signatures = _read(folder, bundle.path), _read(folder, signatures_path(bundle))
    with about(f"{bundle.path}, from entry {bundle.span.start}"):
        if len(bodies := split_bundle(data)) != bundle.width:
            raise Violation(f"it has {len(bodies)} entries, not {bundle.width}")
    if len(signatures) != (due := SIGNATURE_BYTES * bundle.width):
        raise Violation(f"{signatures_path(bundle)}: it has {len(signatures)} bytes, not {due}")
    for number, body in enumerate(bodies):
        yield body, signatures[SIGNATURE_BYTES * number : SIGNATURE_BYTES * (number + 1)]


def _check_tile(folder: Path, tile: Tile, rebuilt: list[bytes]) -> None:
    if len(stored := split_hashes(_read(folder, tile.path))) != tile.width:
        raise Violation(f"{tile.path}: it has {len(stored)} hashes, not {tile.width}")
    for (height, index), found, due in zip(tile.nodes, stored, rebuilt, strict=True):
        if found != due:
            raise Violation(f"{tile.path}: its hash at entry {index << height} is not what the entries give")


def _check_no_other_tiles(folder: Path, size: int) -> None:
    """A server of these files would pass one off as the log's. Hidden files are a file manager's."""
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
        raise Unavailable(f"{file} cannot be read: {error.strerror}") from None
