"""Pieces of the verifier's sentences."""

from collections.abc import Iterable

_MAX_RUNS = 20


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def runs(ascending: Iterable[int]) -> str:
    """`1-3, 7` for 1, 2, 3 and 7."""
    found: list[range] = []
    for number in ascending:
        start = found.pop().start if found and found[-1].stop == number else number
        found.append(range(start, number + 1))
    return spans(found)


def spans(ranges: list[range]) -> str:
    shown = [f"{span[0]}-{span[-1]}" if len(span) > 1 else f"{span[0]}" for span in ranges[:_MAX_RUNS]]
    more = sum(map(len, ranges[_MAX_RUNS:]))
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def visible(text: str) -> str:
    """Someone else's text, with the characters spelled out that could steer a terminal or hide text."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
