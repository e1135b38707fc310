"""Live views into arrays of records, for code that runs in a tick.

After a sleep the caches are cold, and one numpy access costs as much as a solver step. These are
plain memory views, which read and write Python numbers.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from sim.compiler.kernel import dtype_of

SPARE = -1
Ranges = list[tuple[Any, Any, Any]]  # values, their least and their most


def bytes_of(records: Any) -> memoryview:
    return np.asarray(records).reshape(-1).view(np.uint8).data


def fields_of(records: Any, index: int = 0) -> dict[str, Any]:
    """Return one record's fields by name. Each is a sequence, so a single value is at `[0]`."""
    dtype = records.dtype
    record: Any = bytes_of(records)[index * dtype.itemsize :]
    return {
        name: record[offset : offset + kind.itemsize].cast(kind.base.char)
        for name, (kind, offset) in dtype.fields.items()
    }


def base_view(records: Any, base: type) -> Any:
    """See records as the class that theirs extends. The view is strided."""
    return np.ndarray(len(records), dtype_of(base), bytes_of(records), strides=records.strides)


def saved_parts(records: Any, order: str, unsaved: Iterable[str] = ()) -> list[memoryview]:
    """Return the pieces of a snapshot: of each record, the fields in `order` and then the rest.

    A name in `order` that these records lack takes eight spare bytes.
    """
    fields, whole, parts = records.dtype.fields, bytes_of(records), []
    names = [name for name in dict.fromkeys([*order.split(), *fields]) if name not in unsaved]
    runs: list[list[int]] = []  # each one's start in a record, or SPARE, and its size
    for name in names:
        start, size = (fields[name][1], fields[name][0].itemsize) if name in fields else (SPARE, 8)
        if runs and start == (SPARE if runs[-1][0] == SPARE else sum(runs[-1])):
            runs[-1][1] += size
        else:
            runs.append([start, size])
    for at in range(0, len(whole), records.itemsize):
        for start, size in runs:
            parts.append(
                memoryview(bytearray(size)) if start == SPARE else whole[at + start :][:size]
            )
    return parts
