"""Compiling the solver, and keeping the result in the user's cache folder."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from sim.channels import CAR_DTYPE
from sim.kernel import KERNEL_FUNCTIONS, dtype_of
from sim.solver.advance import advance
from sim.solver.settings import Advice, Course, Design, Sample
from sim.solver.state import Inputs, State

PACKAGE = Path(__file__).parent
SOURCES = ("solver/*.py", "channels.py", "compiled.py", "controls.py", "kernel.py", "maths.py")
BUILD_SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_OPT")
# The solver allocates nothing, so it can do without reference counts; it never divides by zero.
OPTIONS = {"_nrt": False, "error_model": "numpy"}


def cache_folder(name: str = "solver", sources: tuple[str, ...] = SOURCES) -> Path:
    """Name the folder after all that the build depends on: numba itself watches one file only."""
    settings = [os.environ.get(name, "") for name in BUILD_SETTINGS]
    digest = hashlib.sha256(repr((sys.version_info[:2], version("numba"), settings)).encode())
    for pattern in sources:
        for path in sorted(PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    return platformdirs.user_cache_path("rig") / f"{name}-{digest.hexdigest()[:16]}"


def is_cached() -> bool:
    """Tell whether starting will take a moment, and not a compile."""
    return any(cache_folder().glob("*.nbc"))


def _cache(folder: Path, function: Callable[..., None] = advance) -> Any:
    """Return a numba cache that lives in `folder` wherever the sources are, and never fails."""
    caching: Any = import_module("numba.core.caching")

    class Locator(caching._CacheLocator):  # type: ignore[misc]
        def get_cache_path(self) -> str:
            return str(folder)

        def get_source_stamp(self) -> str:
            return folder.name

        def get_disambiguator(self) -> str:
            return "0"

        @classmethod
        def from_function(cls, py_func: object, py_file: str) -> "Locator":
            return cls()

    class Implementation(caching.CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = [Locator]  # noqa: RUF012

    class Cache(caching.FunctionCache):  # type: ignore[misc]
        _impl_class = Implementation

        def load_overload(self, sig: object, target_context: object) -> Any:
            try:
                return super().load_overload(sig, target_context)
            except Exception:  # Unpickling a damaged file can raise anything.
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, sig: object, data: object) -> None:
            with suppress(OSError):
                super().save_overload(sig, data)

    return Cache(function)


@cache
def _register(function: Callable[..., Any]) -> None:
    import_module("numba.extending").register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function)


def compile_entry(
    function: Callable[..., None], folder: Path, arrays: Iterable[tuple[Any, int]]
) -> Callable[..., None]:
    """Compile or load a function of arrays, each given by its type and rank, and one integer."""
    numba: Any = import_module("numba")
    for callee in KERNEL_FUNCTIONS:
        _register(callee)
    dispatcher = numba.njit(no_cfunc_wrapper=True, **OPTIONS)(function)
    dispatcher._cache = _cache(folder, function)
    types = (numba.typeof(np.zeros((1,) * rank, dtype)) for dtype, rank in arrays)
    entry: Callable[..., None] = dispatcher.compile((*types, numba.int64))
    return entry


@cache
def solver() -> Callable[..., None]:
    """Return `advance`, compiled or loaded. It checks no types: pass exactly these arrays."""
    arrays = (
        (dtype_of(Course), 1),
        (dtype_of(Sample), 1),
        (dtype_of(Design), 1),
        (dtype_of(Advice), 2),
        (dtype_of(Inputs), 1),
        (dtype_of(State), 1),
        (np.float64, 2),
        (CAR_DTYPE, 1),
    )
    return compile_entry(advance, cache_folder(), arrays)
