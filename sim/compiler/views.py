"""Live views into arrays of records, for code that runs in a tick.

After a sleep the caches are cold, and one numpy access costs as much as a solver step. These are
plain memory views, which read and write Python numbers.
"""

from typing import Any

import numpy as np

from sim.compiler.kernel import dtype_of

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
