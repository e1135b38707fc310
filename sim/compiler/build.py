"""Compiling an entry and its kernels, and keeping the result in the user's cache folder."""

import gc
import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from inspect import getfile, iscode, isfunction, ismodule
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from sim.compiler import progress
from sim.compiler.kernel import KERNEL_FUNCTIONS

BUILD_SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_OPT")
# The solver allocates nothing, so it can do without reference counts; it never divides by zero.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
CALLEES_SHARE = 0.8  # of a compile's time; the rest goes on joining them into the entry
left_out: set[str] = set()  # by a process that only fills the cache: these entries do nothing


def _named(function: Callable[..., Any]) -> list[Any]:
    """Return what a function takes from outside: by name, through a module, or as a closure."""
    codes = [function.__code__]
    for code in codes:
        codes += filter(iscode, code.co_consts)
    names = [name for code in codes for name in code.co_names]
    named = [function.__globals__.get(name) for name in names]
    named += [vars(each).get(name) for each in named if ismodule(each) for name in names]
    return named + [cell.cell_contents for cell in function.__closure__ or ()]


def kernels_of(entry: Callable[..., Any]) -> list[Callable[..., Any]]:
    """Return an entry, and then every kernel that it leads to."""
    found = [entry]
    for function in found:
        for callee in filter(isfunction, _named(function)):
            if callee in KERNEL_FUNCTIONS and callee not in found:
                found.append(callee)
    return found


def cache_folder(entry: Callable[..., Any], signature: object) -> Path:
    """Name the folder after all that the build depends on: numba itself watches one file only.

    That is each kernel's module, the constants that it takes from any other, and the arguments.
    """
    kernels = kernels_of(entry)
    named = [getattr(each, "_fields", each) for kernel in kernels for each in _named(kernel)]
    facts = (
        sys.version_info[:2],
        version("numba"),
        [os.environ.get(name, "") for name in BUILD_SETTINGS],
        OPTIONS,
        signature,
        [kernel.__qualname__ for kernel in kernels],
        [each for each in named if isinstance(each, int | float | str | tuple)],
    )
    digest = hashlib.sha256(repr(facts).encode())
    for source in dict.fromkeys(map(getfile, kernels)):
        digest.update(Path(source).read_bytes())
    return platformdirs.user_cache_path("rig") / f"{entry.__name__}-{digest.hexdigest()[:16]}"


def _cache(folder: Path, function: Callable[..., None]) -> Any:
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
            # numba's own would first import all that it can compile: half a second, and not needed.
            import_module("numba.core.runtime").rtsys.initialize(target_context)
            try:
                return self._load_overload(sig, target_context)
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


@contextmanager
def _watched(what: str, function: Callable[..., None]) -> Iterator[None]:
    """Report each kernel that numba finishes. Loading from the cache reports nothing."""
    events: Any = import_module("numba.core.event")
    wanted = kernels_of(function)[1:]
    done: set[Any] = set()

    def tell(share: float) -> None:
        for watcher in progress.watchers:
            watcher(what, share)

    class Listener(events.Listener):  # type: ignore[misc]
        def on_start(self, event: Any) -> None:
            if event.data["dispatcher"].py_func is function:
                tell(0.0)

        def on_end(self, event: Any) -> None:
            finished = event.data["dispatcher"].py_func
            if finished is function:
                tell(1.0)
            elif finished in wanted:
                done.add(finished)
                tell(CALLEES_SHARE * len(done) / len(wanted))

    with events.install_listener("numba:compile", Listener()):
        yield


@contextmanager
def _no_collection() -> Iterator[None]:
    """A compile makes millions of objects, which the collector would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def signature_of(arrays: Iterable[Any]) -> tuple[tuple[Any, int], ...]:
    return tuple((array.dtype, array.ndim) for array in arrays)


@cache
def compile_entry(
    what: str,
    function: Callable[..., None],
    arrays: tuple[tuple[Any, int], ...],
    strided: bool = False,
) -> Callable[..., None]:
    """Compile or load a function of arrays, each given by its type and rank, and one integer.

    The result checks no types: pass exactly such arrays, contiguous unless `strided`.
    """
    if what in left_out:
        return lambda *_: None
    numba: Any = import_module("numba")
    for callee in KERNEL_FUNCTIONS:
        _register(callee)
    dispatcher = numba.njit(no_cfunc_wrapper=True, **OPTIONS)(function)
    dispatcher._cache = _cache(cache_folder(function, (arrays, strided)), function)
    types = (numba.typeof(np.zeros((1,) * rank, dtype)) for dtype, rank in arrays)
    laid_out = (each.copy(layout="A" if strided else "C") for each in types)
    with _watched(what, function), _no_collection():
        entry: Callable[..., None] = dispatcher.compile((*laid_out, numba.int64))
    return entry
