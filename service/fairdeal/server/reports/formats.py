"""Query results as files: JSON lines, and CSV that a spreadsheet will not run."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from fairdeal.errors import Unavailable

from .queries import DealItem, EntryItem

Pages = Iterable[list[Any]]

# The status line has gone by then, so only the file itself can say so.
_CUT_SHORT = "INCOMPLETE: the database failed during this export; run it again"


class Sheet(NamedTuple):
    columns: Sequence[str]
    cells: Callable[[Any], dict[str, Any]]


def _entry_cells(item: EntryItem) -> dict[str, Any]:
    return {**item["entry"], **item}


DEALS = Sheet(list(DealItem.__annotations__), dict)
ENTRIES = Sheet(["id", "time", "type", "by", "deal", "step", "entry", "key", "signature"], _entry_cells)


def as_jsonl(pages: Pages) -> Iterator[bytes]:
    try:
        for items in pages:
            yield b"".join(orjson.dumps(item) + b"\n" for item in items)
    except Unavailable:
        yield _CUT_SHORT.encode()


def as_csv(pages: Pages, sheet: Sheet) -> Iterator[bytes]:
    yield _csv([sheet.columns])
    try:
        for items in pages:
            yield _csv([cells.get(column) for column in sheet.columns] for cells in map(sheet.cells, items))
    except Unavailable:
        yield _CUT_SHORT.encode()


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    # Quoted throughout: where the list separator is `;`, a bare `x;=1+1` would be two cells.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return orjson.dumps(value).decode() if value else ""
    if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")):
        return f"'{value}"
    return value
