"""Rows as aligned plain text."""

from collections.abc import Iterable, Sequence


def columns(rows: Iterable[Sequence[object]]) -> str:
    cells = [
        [f"{cell:g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
