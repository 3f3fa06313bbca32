import json

import pytest
from click.testing import CliRunner

import fairdeal
from fairdeal.cli import main
from tests.support.vectors import VECTORS, ours

CASE = next(case for case in ours("shuffles.json") if case["n"] == 5)
SEEDS = ["--server-seed", CASE["server_seed"], "--client-seed", CASE["seeds"][0]]


def run(*arguments, stdin=None):
    return CliRunner().invoke(main, arguments, input=stdin)


def test_any_list_is_shuffled_as_the_vectors_say():
    items = [1, 2, 3, 4, 5]
    expected = [items[index] for index in CASE["order"]]
    assert run("shuffle", *SEEDS, *map(str, items)).stdout == " ".join(map(str, expected)) + "\n"
    typed = f" {CASE['server_seed'].upper()}\n"
    assert fairdeal.shuffle(items, server_seed=typed, client_seeds=CASE["seeds"][0]) == expected
    assert items == [1, 2, 3, 4, 5]


def test_the_default_deck_with_two_seats_as_json():
    case = next(case for case in ours("shuffles.json") if len(case["seeds"]) == 2)
    seeds = [f"--client-seed={seed}" for seed in case["seeds"]]
    printed = json.loads(run("shuffle", "--server-seed", case["server_seed"], *seeds, "--json").stdout)
    assert printed["server_seed_hash"] == case["server_seed_hash"]
    assert printed["deck"][:2] == case["standard_top_two"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--server-seed", "abc", "--client-seed", "x"], "64 hex digits"),
        ([*SEEDS, "--client-seed", ""], "1 to 256 bytes"),
        ([*SEEDS, "--copies", "1000"], "2048"),
        ([*SEEDS, "--deck", "short", "a"], "not both"),
    ],
)
def test_a_bad_shuffle_names_its_cause(arguments, cause):
    result = run("shuffle", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hands_however_the_file_was_saved(encoding, newline):
    data = (VECTORS / "hands.txt").read_text().replace("\n", newline).encode(encoding)
    assert run("hand", stdin=data).stdout == (VECTORS / "hands.expected.txt").read_text()


def test_hands_as_people_type_cards():
    typed = "Ace of Spades, 10♥,2c  king of clubs\nRed Joker Ah\n"
    assert (
        run("hand", "--limit", "3", stdin=typed).stdout == "10♥ king of clubs Ace of Spades\nAh Red Joker\n"
    )
