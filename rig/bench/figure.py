"""A measured figure, and how every benchmark reports its own."""

import json
import os
import platform
import textwrap
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.errors import FAILED

MB = 1e6


class Lengths(NamedTuple):
    seconds: float  # of a drive on the real clock
    minutes: float  # of an unpaced drive
    hours: float  # of an unpaced recording


class Figure(NamedTuple):
    name: str
    value: float | None  # None if it could not be measured; the method then says why
    unit: str
    limit: float | None
    method: str
    at_least: bool = False  # the limit is the least that passes, not the most

    @property
    def passed(self) -> bool | None:
        """None where nothing was judged."""
        if self.value is None or self.limit is None:
            return None
        return self.value >= self.limit if self.at_least else self.value <= self.limit

    def unmeasured(self, reason: str) -> "Figure":
        return self._replace(value=None, method=reason)


def report(benchmarks: Iterable[Callable[[], list[Figure]]], *, as_json: bool) -> int:
    """Run each benchmark and print its figures. Return the exit code."""
    machine, figures = _describe_machine(), []
    if not as_json:
        print(machine, flush=True)
    for benchmark in benchmarks:
        for figure in benchmark():
            figures.append(figure)
            if not as_json:
                print(_headline(figure))
                print(textwrap.indent(textwrap.fill(figure.method, 76), "    "), flush=True)
    missed = [figure.name for figure in figures if figure.passed is False]
    if as_json:
        listed = [figure._asdict() | {"passed": figure.passed} for figure in figures]
        print(json.dumps({"machine": machine, "figures": listed}))
    else:
        met = sum(figure.passed is True for figure in figures)
        absent = [figure.name for figure in figures if figure.value is None]
        print(f"\nTargets met: {met} of {met + len(missed)}.")
        for title, names in (("Missed", missed), ("Not measured", absent)):
            if names:
                print(textwrap.fill(f"{title}: {', '.join(names)}.", 80))
    return FAILED if missed else 0


def spread(values_s: NDArray[np.float64]) -> str:
    median, high, worst = 1e6 * np.percentile(values_s, (50, 99.9, 100))
    return f"Median {median:.0f} us, 99.9th percentile {high:.0f} us, worst {worst:.0f} us."


def _headline(figure: Figure) -> str:
    if figure.value is None:
        return f"{figure.name}: not measured"
    line = f"{figure.name}: {_round(figure.value)} {figure.unit}".rstrip()
    if figure.limit is None:
        return line
    target = f"{'at least' if figure.at_least else 'at most'} {_round(figure.limit)}"
    return f"{line} ({'meets' if figure.passed else 'MISSES'} the target of {target})"


def _round(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _describe_machine() -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name\t: ")[1].split("\n")[0]
    return (
        f"{processor}, {os.cpu_count()} cores at load {os.getloadavg()[0]:.1f}, "
        f"Linux {platform.release()}, Python {platform.python_version()}"
    )
