"""Rows as aligned plain text."""

from collections.abc import Iterable, Sequence


def columns(rows: Iterable[Sequence[object]]) -> str:
    cells = [[_as_text(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _as_text(cell: object) -> str:
    """Names come from files, and must not be able to steer the terminal."""
    text = f"{cell:g}" if isinstance(cell, float) else str(cell)
    return "".join(letter if letter.isprintable() else "?" for letter in text)
