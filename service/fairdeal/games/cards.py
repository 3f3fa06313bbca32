"""Playing cards. A face is written as poker libraries read it, `Th`; people write it in many ways."""

import re

RANKS = "A23456789TJQK"
SUITS = {"h": "Hearts", "s": "Spades", "c": "Clubs", "d": "Diamonds"}
JOKERS = {"Xr": "Red Joker", "Xb": "Black Joker"}

_RANK_NAMES = {"A": "Ace", "T": "10", "J": "Jack", "Q": "Queen", "K": "King"}
_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_SUIT_SYMBOLS = {"h": "♥♡", "s": "♠♤", "c": "♣♧", "d": "♦♢"}

LONG_NAMES = {
    rank + suit: f"{_RANK_NAMES.get(rank, rank)} of {name}" for suit, name in SUITS.items() for rank in RANKS
} | JOKERS

_TYPED_RANKS = {"10": "T"} | {
    spelling: rank
    for rank, word in zip(RANKS, _RANK_WORDS.split(), strict=True)
    for spelling in (rank.lower(), word)
}
_TYPED_FACES = {
    f"{typed_rank}{joint}{typed_suit}": rank + suit
    for typed_rank, rank in _TYPED_RANKS.items()
    for joint in ("", "of")
    for suit, name in SUITS.items()
    for typed_suit in (suit, name.lower(), name.lower()[:-1], *_SUIT_SYMBOLS[suit])
} | {typed.lower().replace(" ", ""): face for face, name in JOKERS.items() for typed in (face, name)}


def long_name(face: str) -> str:
    """`10 of Hearts` for `Th`. A face that is no playing card is its own name."""
    return LONG_NAMES.get(face, face)


def read_face(typed: str) -> str | None:
    """`Th` for `10h`, `TH`, `10♥` or `Ten of Hearts`; None for what is no playing card."""
    return _TYPED_FACES.get(_bare(typed))


def read_rank(typed: str) -> str | None:
    """`T` for `10`, `ten`, or any spelling of a ten of a suit; None for a joker or anything else."""
    face = read_face(typed)
    return face[0] if face and face not in JOKERS else _TYPED_RANKS.get(_bare(typed))


def split_cards(line: str) -> list[str]:
    """The cards on a line, parted by spaces or commas. `Ten of Hearts` is one card."""
    words, cards = line.replace(",", " ").split()[::-1], []
    while words:
        length = next((n for n in (3, 2) if _is_long_name(words[: -n - 1 : -1])), 1)
        cards.append(" ".join(words.pop() for _ in words[-length:]))
    return cards


def _is_long_name(words: list[str]) -> bool:
    return len(words) > 1 and words[1].lower() in ("of", "joker") and read_face("".join(words)) is not None


def _bare(typed: str) -> str:
    # Phones add a variation selector to a suit's symbol.
    return re.sub(r"[\s\ufe0e\ufe0f]", "", typed).lower()
