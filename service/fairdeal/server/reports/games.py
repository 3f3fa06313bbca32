"""What the refereed games staked and returned, and how often their players were timed out.

Amounts are added only within one game and unit. A group is compared only with the rest of its own game.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, NotRequired, cast

from sqlalchemy import Connection, Row
from typing_extensions import TypedDict

from fairdeal.server.storage import totals

from .outliers import Multiples, Rate, chance_of_rate, chance_of_return, most_notable
from .period import date_of

_NAMES = ("game", "unit", "account", "table")


class GameGroup(TypedDict):
    """Closed hands of one game in one unit. Amounts are decimal strings, because they can pass 2^53."""

    game: str
    unit: str | None
    account: NotRequired[str]
    table: NotRequired[str | None]
    day: NotRequired[str]
    hands: int
    staked: str
    returned: str
    return_to_player: float | None
    average_return: float | None
    average_return_elsewhere: float | None
    decisions: int
    timeouts: int
    timeout_share: float | None
    with_decision: int
    with_timeout: int
    outliers: list[str]


class Games(NamedTuple):
    by_game: list[GameGroup]
    by_table: list[GameGroup]
    by_day: list[GameGroup]
    left_out: int


def games(connection: Connection, scope: totals.Scope, max_groups: int) -> Games:
    def sums(*names: str) -> Iterator[Row[Any]]:
        return totals.game_sums(connection, ["game", "unit", *names], scope)

    # The tests use no amounts, so a game's units are pooled for them.
    whole = {row.game: row for row in totals.game_sums(connection, ["game"], scope)}
    if not whole:
        return Games([], [], [], 0)
    by_game, games_left_out = _compare(sums(), whole, max_groups)
    by_table, tables_left_out = _compare(sums("account", "table"), whole, max_groups)
    by_day, days_left_out = _compare(sums("day"), whole, 10 * max_groups)
    by_game.sort(key=lambda group: (group["game"], -group["hands"]))
    by_day.sort(key=lambda group: group["day"])
    return Games(by_game, by_table, by_day, games_left_out + tables_left_out + days_left_out)


def _compare(rows: Iterable[Row[Any]], whole: dict[str, Row[Any]], limit: int) -> tuple[list[GameGroup], int]:
    def chances(row: Row[Any]) -> dict[str, float]:
        game = whole[row.game]
        return {
            "average_return": chance_of_return(_multiples(row), _multiples(game)),
            "with_timeout": chance_of_rate(_timed_out(row), _timed_out(game)),
        }

    notable, left_out = most_notable(rows, chances, lambda row: (row.hands,), limit)
    return [_describe(row, _multiples(whole[row.game]), outliers) for row, outliers in notable], left_out


def _multiples(row: Row[Any]) -> Multiples:
    return Multiples(row.multiples, row.multiples_sum, row.multiples_squared, row.greatest_multiple)


def _timed_out(row: Row[Any]) -> Rate:
    # Hands are counted, and not decisions, because a player who has gone misses the later ones too.
    return Rate(row.with_timeout, row.with_decision)


def _describe(row: Row[Any], game: Multiples, outliers: list[str]) -> GameGroup:
    fields = row._asdict()
    names: dict[str, Any] = {name: fields[name] for name in _NAMES if name in fields}
    if "day" in fields:
        names["day"] = date_of(row.day)
    staked = int(row.staked_billions) * totals.BILLION + int(row.staked_rest)
    returned = int(row.returned_billions) * totals.BILLION + int(row.returned_rest)
    figures = {
        "hands": row.hands,
        "staked": str(staked),
        "returned": str(returned),
        "return_to_player": _share(returned, staked),
        "average_return": _share(row.multiples_sum, row.multiples),
        "average_return_elsewhere": _share(game.total - row.multiples_sum, game.hands - row.multiples),
        "decisions": row.decisions,
        "timeouts": row.timeouts,
        "timeout_share": _share(row.timeouts, row.decisions),
        "with_decision": row.with_decision,
        "with_timeout": row.with_timeout,
        "outliers": outliers,
    }
    return cast(GameGroup, names | figures)


def _share(part: float, whole: int) -> float | None:
    return round(part / whole, 9) if whole else None
