"""The statements that every deal runs, built once and sent straight to the driver.

SQLAlchemy's own work on a call costs more than a signature does, and a write makes seven calls.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import orjson
from sqlalchemy import ClauseElement, Column, Connection, Dialect, LargeBinary, exc

_SQLITE_ROWS = 64  # a statement; the driver keeps one compiled for each count, with its last values


def send(connection: Connection, sql: str, parameters: Any = (), plan_once: bool = False) -> Any:
    """The driver's cursor. An error, and a lost connection, are handled as SQLAlchemy would have.

    `plan_once` has PostgreSQL keep the plan. It is for statements whose best plan does not change as a
    table grows: one made for a small table would go on scanning it.
    """
    dialect, driver = connection.dialect, connection.connection.driver_connection
    options = {"prepare": True} if plan_once and dialect.name != "sqlite" else {}
    family = dialect.loaded_dbapi.Error
    try:
        return driver.execute(sql, parameters, **options)  # type: ignore[union-attr]
    except family as error:
        if lost := dialect.is_disconnect(error, driver, None):
            connection.invalidate()
            connection.engine.dispose()  # the rest of the pool went the same way
        raise exc.DBAPIError.instance(None, None, error, family, connection_invalidated=lost) from None


class Compiled:
    def __init__(self, statement: ClauseElement, plan_once: bool = False) -> None:
        self._statement, self._plan_once = statement, plan_once
        self._compiled: dict[str, tuple[str, Sequence[str] | None]] = {}

    def run(self, connection: Connection, **values: object) -> list[Any]:
        """Its rows, as plain tuples."""
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            compiled: Any = self._statement.compile(dialect=dialect)
            self._compiled[dialect.name] = compiled.string, compiled.positiontup
        sql, order = self._compiled[dialect.name]
        parameters = values if order is None else [values[name] for name in order]
        cursor = send(connection, sql, parameters, self._plan_once)
        return cursor.fetchall() if self._statement.is_select else []  # type: ignore[attr-defined]


class Bulk:
    """In `template`, `{rows}` is a table of `column1`, `column2` and so on.

    A driver's executemany would give up the interpreter for each row, with the log's head still locked.
    """

    def __init__(self, template: str, columns: Sequence[Column[Any]], plan_once: bool = False) -> None:
        self._template, self._columns, self._plan_once = template, columns, plan_once
        self._for_postgres = cache(self._postgres_sql)

    def run(self, connection: Connection, rows: Sequence[Sequence[object]]) -> int:
        """Returns how many rows it changed."""
        if not rows:
            return 0
        if connection.dialect.name != "sqlite":
            document = orjson.dumps(rows, default=_jsonable).decode()
            sql = self._for_postgres(connection.dialect)
            return int(send(connection, sql, [document], self._plan_once).rowcount)
        changed, places = 0, f"({', '.join('?' * len(self._columns))})"
        for start in range(0, len(rows), _SQLITE_ROWS):
            part = rows[start : start + _SQLITE_ROWS]
            sql = self._template.format(rows=f"(VALUES {', '.join([places] * len(part))}) AS given")
            changed += send(connection, sql, list(chain.from_iterable(part))).rowcount
        return changed

    def _postgres_sql(self, dialect: Dialect) -> str:
        values = (
            f"decode(item->>{n}, 'hex')"
            if isinstance(column.type, LargeBinary)
            else f"(item->>{n})::{column.type.compile(dialect)}"
            for n, column in enumerate(self._columns)
        )
        named = ", ".join(f"{value} AS column{n}" for n, value in enumerate(values, 1))
        # The condition is always true. It has the planner expect few rows, and so join them by index.
        items = "jsonb_array_elements(%s::jsonb) item WHERE jsonb_typeof(item) = 'array'"
        return self._template.format(rows=f"(SELECT {named} FROM {items}) AS given")


def _jsonable(value: Any) -> object:
    return value.hex() if isinstance(value, bytes) else list(value)
