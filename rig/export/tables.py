"""CSV and Parquet: a row per frame, and a column per value."""

import difflib
import json
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.errors import UsageError
from rig.log.arrays import Log
from rig.log.columns import column_names

FORMAT_VERSION = 1
BLOCK_ROWS = 1000
_LEADING = ("time_s", "frame")


class TableColumn(NamedTuple):
    name: str
    channel: str
    unit: str
    meaning: str
    values: NDArray[Any]


def columns_of(log: Log, channels: Iterable[str], rows: slice) -> list[TableColumn]:
    columns = []
    for channel in channels:
        values, (unit, meaning) = log[channel][rows], log.channels[channel]
        parts = values.reshape(len(values), -1).T
        for name, part in zip(column_names(channel, meaning, len(parts)), parts, strict=True):
            columns.append(TableColumn(name, channel, unit, meaning, part))
    return columns


def choose_columns(log: Log, rows: slice, wanted: str | None) -> list[TableColumn]:
    """`wanted` lists channels or columns, and may use `*`. Without it, take them all."""
    every = columns_of(log, dict.fromkeys([*_LEADING, *log]), rows)
    chosen: dict[str, TableColumn] = {}
    for pattern in (wanted or "").lower().replace(",", " ").replace(";", " ").split() or ["*"]:
        found = {
            column.name: column
            for column in every
            if fnmatchcase(column.name, pattern) or fnmatchcase(column.channel, pattern)
        }
        if not found:
            close = difflib.get_close_matches(pattern, list(log), 3, 0.5)
            hint = f"Did you mean {' or '.join(close)}?" if close else "Leave it out to see all."
            raise UsageError(f"--channels: {log.path} has no channel {pattern!r}. {hint}")
        chosen |= found
    return list(chosen.values())


def write_csv(log: Log, columns: list[TableColumn], path: Path) -> None:
    """Nothing needs quoting: the cells are numbers, and the log's reader admits only word names."""
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(column.name for column in columns) + "\n")
        for start in range(0, len(columns[0].values), BLOCK_ROWS):
            cells = [_as_text(column.values[start : start + BLOCK_ROWS]) for column in columns]
            file.writelines(",".join(row) + "\n" for row in zip(*cells, strict=True))


def write_parquet(log: Log, columns: list[TableColumn], path: Path) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UsageError(
            "Parquet needs pyarrow, which comes with the extra `parquet`. Run `pip install "
            "pyarrow` in rig's environment, or export to .csv."
        ) from None
    fields = [
        pyarrow.field(
            column.name,
            pyarrow.from_numpy_dtype(column.values.dtype),
            metadata={"unit": column.unit, "meaning": column.meaning},
        )
        for column in columns
    ]
    facts = {"format_version": str(FORMAT_VERSION), "started_unix_ns": str(log.started_unix_ns)}
    facts["meta"] = json.dumps(log.metadata["meta"])
    facts["markers"] = json.dumps([marker._asdict() for marker in log.markers])
    schema = pyarrow.schema(fields, {**log.metadata, **log.conditions, **facts})
    table = pyarrow.table([column.values for column in columns], schema=schema)
    with path.open("wb") as file:
        pyarrow.parquet.write_table(table, file, compression="zstd")


def _as_text(values: NDArray[Any]) -> list[str]:
    """Give the fewest digits that read back exactly. That is slow, and most values repeat."""
    distinct, places = np.unique(values, return_inverse=True)
    texts: list[str] = distinct.astype(str).astype(object)[places].tolist()
    return texts
