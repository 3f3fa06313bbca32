"""Writing many rows with one statement, on either database."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import orjson
from sqlalchemy import Column, Connection, Dialect, LargeBinary

_SQLITE_ROWS = 256  # a statement; their values must stay under SQLite's limit on parameters


class Bulk:
    """In `template`, `{rows}` is a table of `column1`, `column2` and so on.

    A driver's executemany would give up the interpreter for each row, with the log's head still locked.
    """

    def __init__(self, template: str, columns: Sequence[Column[Any]]) -> None:
        self._template, self._columns = template, columns
        self._for_postgres = cache(self._postgres_sql)

    def run(self, connection: Connection, rows: Sequence[Sequence[object]]) -> int:
        """Returns how many rows it changed."""
        if not rows:
            return 0
        if connection.dialect.name != "sqlite":
            document = orjson.dumps(rows, default=_jsonable).decode()
            return connection.exec_driver_sql(self._for_postgres(connection.dialect), (document,)).rowcount
        changed, places = 0, f"({', '.join('?' * len(self._columns))})"
        for start in range(0, len(rows), _SQLITE_ROWS):
            part = rows[start : start + _SQLITE_ROWS]
            sql = self._template.format(rows=f"(VALUES {', '.join([places] * len(part))}) AS given")
            changed += connection.exec_driver_sql(sql, tuple(value for row in part for value in row)).rowcount
        return changed

    def _postgres_sql(self, dialect: Dialect) -> str:
        values = (
            f"decode(item->>{n}, 'hex')"
            if isinstance(column.type, LargeBinary)
            else f"(item->>{n})::{column.type.compile(dialect)}"
            for n, column in enumerate(self._columns)
        )
        named = ", ".join(f"{value} AS column{n}" for n, value in enumerate(values, 1))
        return self._template.format(
            rows=f"(SELECT {named} FROM jsonb_array_elements(%s::jsonb) item) AS given"
        )


def _jsonable(value: Any) -> object:
    return value.hex() if isinstance(value, bytes) else list(value)
