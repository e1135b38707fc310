"""Rows as aligned plain text."""

import io
from collections.abc import Iterable, Sequence

UNLIMITED_WIDTH = 1 << 20  # No cell is wrapped or cut, whatever the terminal's width.


def columns(rows: Iterable[Sequence[object]]) -> str:
    from rich.console import Console  # Commands that print no table start without it.
    from rich.table import Table

    table, text = Table.grid(padding=(0, 2)), io.StringIO()
    for row in rows:
        table.add_row(*(f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in row))
    Console(
        file=text, width=UNLIMITED_WIDTH, height=1, color_system=None, markup=False, emoji=False
    ).print(table)
    return "\n".join(map(str.rstrip, text.getvalue().splitlines()))
