"""RFC 6962 Merkle trees.

    leaf = SHA256(0x00 ‖ data)        node = SHA256(0x01 ‖ left ‖ right)

A span of leaves splits at the largest power of two below its length. Only perfect subtrees are ever
stored; the one at (level, index) covers the leaves from index·2^level up to (index + 1)·2^level.
A proof is the roots of a list of spans, so proving and checking share the functions that list them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from fairdeal.errors import Violation

Node = tuple[int, int]
Reader = Callable[[Node], bytes]

HASH_SIZE = 32
EMPTY_ROOT = sha256().digest()


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\x00" + data).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def split_hashes(joined: bytes) -> list[bytes]:
    return [joined[start : start + HASH_SIZE] for start in range(0, len(joined), HASH_SIZE)]


def subtrees(span: range) -> list[Node]:
    """The perfect subtrees that make up a span of the tree, largest first."""
    nodes, start = [], span.start
    while start < span.stop:
        level = (span.stop - start).bit_length() - 1
        nodes.append((level, start >> level))
        start += 1 << level
    return nodes


def fold(roots: Sequence[bytes]) -> bytes:
    """The root of a span, from the roots of its `subtrees`."""
    root = roots[-1] if roots else EMPTY_ROOT
    for left in roots[-2::-1]:
        root = node_hash(left, root)
    return root


def span_root(read: Reader, span: range) -> bytes:
    return fold([read(node) for node in subtrees(span)])


def inclusion_spans(index: int, size: int) -> list[range]:
    """The siblings of a leaf and of its ancestors, from the bottom up."""
    spans = []
    for level in range((size - 1).bit_length()):
        start = ((index >> level) ^ 1) << level
        if start < size:  # At the tree's right edge, a node may have no sibling on this level.
            spans.append(range(start, min(start + (1 << level), size)))
    return spans


def prove_inclusion(read: Reader, index: int, size: int) -> list[bytes]:
    return [span_root(read, span) for span in inclusion_spans(index, size)]


def check_inclusion(leaf: bytes, index: int, size: int, path: Sequence[bytes], root: bytes) -> None:
    if not 0 <= index < size:
        raise Violation(f"a tree of {size} leaves has no leaf {index}")
    found = leaf
    for span, sibling in _paired(inclusion_spans(index, size), path):
        found = node_hash(sibling, found) if span.start < index else node_hash(found, sibling)
    if found != root:
        raise Violation("the path does not lead to the root")


def consistency_spans(old_size: int, size: int) -> list[range]:
    """The largest subtree that ends where the old tree does, then its siblings from the bottom up."""
    spans, span = [], range(size)
    while span.stop > old_size:
        left, right = _halves(span)
        span, sibling = (left, right) if old_size <= left.stop else (right, left)
        spans.append(sibling)
    if span.start > 0:  # otherwise it is the old root, which the checker has
        spans.append(span)
    return spans[::-1]


def prove_consistency(read: Reader, old_size: int, size: int) -> list[bytes]:
    return [span_root(read, span) for span in consistency_spans(old_size, size)]


def check_consistency(old_size: int, old_root: bytes, size: int, root: bytes, path: Sequence[bytes]) -> None:
    if not 0 < old_size <= size:
        raise Violation(f"a tree of {old_size} leaves cannot be shown to grow to {size}")
    old = new = old_root
    for span, sibling in _paired(consistency_spans(old_size, size), path):
        if span.stop == old_size:
            old = new = sibling
        elif span.stop < old_size:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
        else:
            new = node_hash(new, sibling)
    if (old, new) != (old_root, root):
        raise Violation("the newer tree does not start with the older one")


class Tree:
    """A whole tree, in memory."""

    def __init__(self, leaf_hashes: Iterable[bytes]) -> None:
        self._levels = [list(leaf_hashes)]
        self.size = len(self._levels[0])
        while len(top := self._levels[-1]) > 1:
            self._levels.append(list(map(node_hash, top[::2], top[1::2])))

    def read(self, node: Node) -> bytes:
        level, index = node
        return self._levels[level][index]

    def root(self) -> bytes:
        return span_root(self.read, range(self.size))


@dataclass(slots=True)
class Frontier:
    """A tree's right edge: all that it takes to append to it, and to know its root."""

    size: int = 0
    roots: list[bytes] = field(default_factory=list)

    def append(self, leaf: bytes) -> list[bytes]:
        """Returns the root of each perfect subtree that ends with this leaf, by level."""
        completed = [leaf]
        while self.size >> (len(completed) - 1) & 1:
            completed.append(node_hash(self.roots.pop(), completed[-1]))
        self.roots.append(completed[-1])
        self.size += 1
        return completed

    def root(self) -> bytes:
        return fold(self.roots)


def _halves(span: range) -> tuple[range, range]:
    middle = 1 << ((len(span) - 1).bit_length() - 1)
    return span[:middle], span[middle:]


def _paired(spans: list[range], path: Sequence[bytes]) -> Iterable[tuple[range, bytes]]:
    if len(path) != len(spans):
        raise Violation(f"the path has {len(path)} hashes, and should have {len(spans)}")
    return zip(spans, path, strict=True)
