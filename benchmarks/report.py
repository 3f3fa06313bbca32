"""Results, as Markdown tables."""


class Table:
    def __init__(self, *columns):
        self.row(*columns)
        print("|---" + "|--:" * (len(columns) - 1) + "|")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print()

    def row(self, *cells):
        print("|", " | ".join(map(_text, cells)), "|", flush=True)


def _text(cell):
    if isinstance(cell, str):
        return cell
    return f"{cell:.2f}" if isinstance(cell, float) and cell < 20 else f"{cell:,.0f}"
