"""Live views into arrays of records, for code that runs in a tick.

After a sleep the caches are cold, and one numpy access costs as much as a solver step. These are
plain memory views, which read and write Python numbers.
"""

import struct
from typing import Any

import numpy as np

from sim.compiler.kernel import dtype_of
from sim.vehicles.car.state import SolverInputs

INPUTS = struct.Struct(
    "".join(dtype_of(SolverInputs)[name].char for name in SolverInputs.__annotations__)
)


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
