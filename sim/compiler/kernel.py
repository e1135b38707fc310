"""How solver code is written: plain functions on typed records, which numba compiles later.

Marking a function imports nothing heavy, and leaves it callable as ordinary Python. To keep
results identical everywhere, such code uses only + - * /, `math.sqrt` and `sim.maths`.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

KERNEL_FUNCTIONS: list[Callable[..., Any]] = []


def kernel(function: FunctionT) -> FunctionT:
    """Let compiled code call this function."""
    KERNEL_FUNCTIONS.append(function)
    return function


@cache
def dtype_of(layout: Any) -> np.dtype[Any]:
    """Lay out a class of annotated fields as a record; `Annotated[list[T], n]` is n of T.

    Every scalar is 8 bytes wide, so no padding can carry stray bytes into a state hash.
    """
    if layout in (float, int):
        return np.dtype("<f8" if layout is float else "<i8")
    if get_origin(layout) is Annotated:
        items, count = get_args(layout)
        if items is float:  # with a file's notes on it
            return dtype_of(float)
        return np.dtype((dtype_of(get_args(items)[0]), (count,)))
    hints = get_type_hints(layout, include_extras=True)
    return np.dtype([(name, dtype_of(hint)) for name, hint in hints.items()], align=True)


def records(layout: type, count: int) -> Any:
    """Return zeroed records whose fields Python can reach as attributes."""
    return np.zeros(count, dtype_of(layout)).view(np.recarray)
