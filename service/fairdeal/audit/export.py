"""The log as a folder, and the check of such a folder, which needs nothing else but a key.

format                       "fairdeal-export/1", written last
checkpoint                   C2SP, by the log's last key
tile/<level>/<index>         C2SP hash tiles
tile/entries/<index>         C2SP entry bundles, uncompressed
signatures/<index>           64 bytes for each entry of the bundle with that index and width
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import Refusal, Unavailable, Unfit
from ..files import sync_folder
from ..node import Node
from ..protocol.encoding import quoted
from ..protocol.entries import MAX_ENTRY_BYTES
from ..protocol.errors import Unreadable, Violation
from ..protocol.merkle import Frontier, leaf_hash, split_hashes
from ..protocol.note import Checkpoint
from ..protocol.signing import VerifierKey
from ..protocol.tiles import HEIGHT, WIDTH, Tile, join_bundle, split_bundle, tiles_of_level
from ..storage import log
from ..storage.scratch import open_scratch
from .ledger import Ledger, Progress, Sound, about, claimed_size

_FORMAT = b"fairdeal-export/1\n"
_SIGNATURE = 64  # bytes
_LARGEST_FILE = WIDTH * (2 + MAX_ENTRY_BYTES)
_BUNDLES, _SIGNATURES = "tile/entries/", "signatures/"


def export(node: Node, folder: Path, progress: Progress) -> Checkpoint:
    """Afterwards the folder has the whole log; after a failure it is as it was."""
    try:
        if (exists := folder.exists()) and (other := next(folder.iterdir(), None)):
            detail = f"{folder} already holds {quoted(other.name)}; name a new or an empty folder"
            raise Refusal(409, "folder_not_empty", detail)
        folder.parent.mkdir(parents=True, exist_ok=True)
        # A folder that exists may be a mount point or someone's working directory, so it is not replaced.
        draft = Path(tempfile.mkdtemp(prefix=".unfinished-export-", dir=folder if exists else folder.parent))
        try:
            head = node.witness()
            for path, data in _files(node, head, progress):
                _write(draft / path, data)
            for written, _, _ in os.walk(draft):
                sync_folder(Path(written))
            if exists:
                for part in sorted(draft.iterdir(), key=lambda part: part.name == "format"):
                    part.rename(folder / part.name)
            else:
                draft.rename(folder)
            sync_folder(draft.parent)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise Unavailable(f"the export cannot be written to {folder}: {error.strerror}") from None
    return head.checkpoint()


def check_export(folder: Path, key: VerifierKey, seen: str | None, progress: Progress) -> Sound:
    """Raises Violation at the first thing that is wrong."""
    if not os.path.isfile(folder / "format"):  # noqa: PTH113 (Path's raises on a folder that is shut)
        raise Violation(f"{folder} is not a finished export: it has no file named format")
    if (found := _read(folder, "format")) != _FORMAT:
        raise Violation(f"format: it says {quoted(found.decode(errors='replace'))}, which this cannot read")
    note = _read(folder, "checkpoint").decode(errors="surrogateescape")
    with about("checkpoint"):
        size = claimed_size(note)
        if note.count("\n") != 5:  # a signature by an unknown key would otherwise be passed over
            raise Violation("it must have three lines, a blank one and one signature")
    with open_scratch() as scratch:
        ledger, tiler = Ledger(scratch, lambda found: found == key, seen), _Tiler(size)
        for bundle in tiles_of_level(None, size):
            for body, signature in _signed_entries(folder, bundle):
                for tile, hashes in tiler.add(split_hashes(ledger.add(body, signature).hashes)):
                    _check_tile(folder, tile, hashes)
            for ended in ledger.take_ended():
                ledger.replay(*ended)
            progress(bundle.span.stop, size)
        with about("checkpoint"):
            ledger.check_checkpoint(note)
        for live in ledger.still_live():
            ledger.replay(*live)
        _check_no_other_tiles(folder, size)
        ledger.check_trusted()
        return ledger.summary()


class _Tiler:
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


def _files(node: Node, head: log.Head, progress: Progress) -> Iterator[tuple[str, bytes]]:
    """Entries never change, so this needs no snapshot."""
    size, tree = head.tree.size, Frontier()
    tiler = _Tiler(size)
    damaged = Unfit("the stored entries are not the log's; `fairdeal audit check` says where")
    for bundle in tiles_of_level(None, size):
        rows = node.database.read(log.entries_in, bundle.span)
        for row in rows:
            if not isinstance(row.body, bytes) or len(row.body) > MAX_ENTRY_BYTES:
                raise damaged
            if not isinstance(row.signature, bytes) or len(row.signature) != _SIGNATURE or tree.size == size:
                raise damaged
            for tile, hashes in tiler.add(tree.append(leaf_hash(row.body))):
                yield tile.path, b"".join(hashes)
        yield bundle.path, join_bundle(row.body for row in rows)
        yield _signatures_path(bundle), b"".join(row.signature for row in rows)
        progress(bundle.span.stop, size)
    if tree != head.tree:
        raise damaged
    yield "checkpoint", node.sign_checkpoint(head).encode()
    yield "format", _FORMAT


def _signed_entries(folder: Path, bundle: Tile) -> Iterator[tuple[bytes, bytes]]:
    data, signatures = _read(folder, bundle.path), _read(folder, _signatures_path(bundle))
    with about(f"{bundle.path}, from entry {bundle.span.start}"):
        if len(bodies := split_bundle(data)) != bundle.width:
            raise Violation(f"it has {len(bodies)} entries, not {bundle.width}")
    if len(signatures) != (due := _SIGNATURE * bundle.width):
        raise Violation(f"{_signatures_path(bundle)}: it has {len(signatures)} bytes, not {due}")
    for number, body in enumerate(bodies):
        yield body, signatures[_SIGNATURE * number : _SIGNATURE * (number + 1)]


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


def _signatures_path(bundle: Tile) -> str:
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


def _write(file: Path, data: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as opened:
        opened.write(data)
        opened.flush()
        os.fsync(opened.fileno())
