from base64 import b64decode

import pytest

from fairdeal.errors import Unreadable, Violation
from fairdeal.tlog import merkle
from fairdeal.tlog.note import Checkpoint
from fairdeal.tlog.signing import VerifierKey
from fairdeal.tlog.tiles import Tile, join_bundle, split_bundle, tile_reader, tiles_of_level
from tests.support.vectors import outside

LEAVES = [merkle.leaf_hash(str(number).encode()) for number in range(70_000)]


def holds(check, *arguments):
    try:
        check(*arguments)
    except Violation:
        return False
    return True


def corruptions(path):
    yield [*path, bytes(32)]
    for index in range(len(path)):
        yield [*path[:index], bytes(32), *path[index + 1 :]]
        yield [*path[:index], *path[index + 1 :]]


def test_public_tree_vectors():
    vectors = outside("merkle_tree.json")
    leaves = [merkle.leaf_hash(bytes.fromhex(leaf)) for leaf in vectors["leaves"]]
    assert [merkle.Tree(leaves[:size]).root().hex() for size in range(9)] == vectors["roots_by_size"]


def test_public_inclusion_vectors():
    for case in outside("merkle_inclusion.json")["cases"]:
        leaf, root, *path = map(b64decode, [case["leafHash"], case["root"], *case["proof"]])
        # A hash's length is checked where it is parsed, not by the tree.
        accepted = len(leaf) == 32 and holds(
            merkle.check_inclusion, leaf, case["leafIdx"], case["treeSize"], path, root
        )
        assert accepted != case["wantErr"], case["name"]


def test_public_consistency_vectors():
    for case in outside("merkle_consistency.json")["cases"]:
        old, new, *path = map(b64decode, [case["root1"], case["root2"], *case["proof"]])
        accepted = holds(merkle.check_consistency, case["size1"], old, case["size2"], new, path)
        assert accepted != case["wantErr"], case["name"]


def test_a_public_tiled_log():
    log = outside("tessera_log.json")
    files = {path: b64decode(data) for path, data in log["files_base64"].items()}
    checkpoint = Checkpoint.open(log["checkpoint"], VerifierKey.parse(log["vkey"]))
    read = tile_reader(lambda tile: files[tile.path], checkpoint.size)
    entries = split_bundle(files["tile/entries/000.p/15"])
    assert merkle.span_root(read, range(15)) == checkpoint.root
    assert merkle.Tree(map(merkle.leaf_hash, entries)).root() == checkpoint.root
    assert join_bundle(entries) == files["tile/entries/000.p/15"]


@pytest.mark.parametrize("size", range(1, 20))
def test_every_proof_of_a_small_tree_holds_and_no_corruption_does(size):
    tree = merkle.Tree(LEAVES[:size])
    for index in range(size):
        path = merkle.prove_inclusion(tree.read, index, size)
        for tried in [path, *corruptions(path)]:
            assert holds(merkle.check_inclusion, LEAVES[index], index, size, tried, tree.root()) == (
                tried is path
            )
        old = merkle.Tree(LEAVES[: index + 1])
        path = merkle.prove_consistency(tree.read, old.size, size)
        for tried in [path, *corruptions(path)]:
            assert holds(merkle.check_consistency, old.size, old.root(), size, tree.root(), tried) == (
                tried is path
            )
        assert not holds(merkle.check_consistency, old.size, bytes(32), size, tree.root(), path)


def test_a_frontier_gives_the_nodes_and_roots_of_the_whole_tree():
    tree, frontier = merkle.Tree(LEAVES[:300]), merkle.Frontier()
    for index, leaf in enumerate(LEAVES[:300]):
        completed = frontier.append(leaf)
        assert completed == [tree.read((level, index >> level)) for level in range(len(completed))]
        assert frontier.root() == merkle.span_root(tree.read, range(index + 1))


@pytest.mark.parametrize("size", [1, 255, 256, 257, 65_536, 70_000])
def test_proofs_from_tiles_equal_proofs_from_the_tree(size):
    tree = merkle.Tree(LEAVES[:size])
    read = tile_reader(lambda tile: b"".join(map(tree.read, tile.nodes)), size)
    for index in (0, size // 3, size - 1):
        assert merkle.prove_inclusion(read, index, size) == merkle.prove_inclusion(tree.read, index, size)


def test_tile_paths():
    assert Tile(0, 1234067).path == "tile/0/x001/x234/067"
    assert Tile.parse("tile/entries/x001/000.p/8") == Tile(None, 1000, 8)
    assert [tile.path for tile in tiles_of_level(1, 70_000)] == ["tile/1/000", "tile/1/001.p/17"]


@pytest.mark.parametrize("path", ["0/0", "00/000", "0/x000/001", "0/000.p/0", "0/000.p/256", "0/000.p/01"])
def test_a_tile_has_one_path(path):
    with pytest.raises(Unreadable):
        Tile.parse(f"tile/{path}")
