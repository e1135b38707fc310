"""A measured figure, and how every benchmark reports its own."""

import json
import os
import platform
import textwrap
from typing import NamedTuple

from rig.cli.errors import FAILED


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    limit: float | None  # the most that passes
    method: str

    @property
    def passed(self) -> bool:
        return self.limit is None or self.value <= self.limit


def report(figures: list[Figure], *, as_json: bool) -> int:
    """Print the figures, and return the exit code."""
    machine = (
        f"{platform.machine()}, {os.cpu_count()} cores at load {os.getloadavg()[0]:.1f}, "
        f"Python {platform.python_version()}"
    )
    if as_json:
        listed = [figure._asdict() | {"passed": figure.passed} for figure in figures]
        print(json.dumps({"machine": machine, "figures": listed}))
    else:
        print(machine)
        for figure in figures:
            verdict = "within" if figure.passed else "OVER"
            limit = "" if figure.limit is None else f" ({verdict} the limit of {figure.limit:.3g})"
            print(f"{figure.name}: {figure.value:.3g} {figure.unit}{limit}")
            print(textwrap.indent(textwrap.fill(figure.method, 76), "    "))
    return 0 if all(figure.passed for figure in figures) else FAILED
