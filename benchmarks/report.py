"""Results, as Markdown tables."""


class Table:
    """Prints each row as it comes. A table with no rows prints nothing."""

    def __init__(self, *columns):
        self._columns, self._has_rows = columns, False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._has_rows:
            print(flush=True)

    def row(self, *cells):
        if not self._has_rows:
            _print_row(self._columns)
            print("|---" + "|--:" * (len(self._columns) - 1) + "|")
            self._has_rows = True
        _print_row(cells)


def _print_row(cells):
    print("|", " | ".join(map(_text, cells)), "|", flush=True)


def _text(cell):
    if isinstance(cell, str):
        return cell
    return f"{cell:.2f}" if isinstance(cell, float) and cell < 20 else f"{cell:,.0f}"
