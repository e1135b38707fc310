"""`rig bench`: its options."""

from enum import StrEnum
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from rig.cli.options import Json, between

if TYPE_CHECKING:
    from rig.bench.figure import Figure


class Benchmark(StrEnum):
    SOLVER = "solver"
    LOOP = "loop"
    BRIDGE = "bridge"
    START = "start"
    COMPILE = "compile"
    SOUND = "sound"
    VIEW = "view"
    LOG = "log"
    LOT = "lot"
    SERVER = "server"


USUAL = (
    Benchmark.SOLVER,
    Benchmark.LOOP,
    Benchmark.BRIDGE,
    Benchmark.START,
    Benchmark.SOUND,
    Benchmark.VIEW,
)


def bench(
    names: Annotated[
        list[Benchmark] | None,
        Argument(
            metavar="NAME",
            help=f"Of {', '.join(Benchmark)}. By default, all but compile, log, lot and server.",
        ),
    ] = None,
    seconds: Annotated[
        float, Option(callback=between(1, 3600), help="Length of each drive on the real clock.")
    ] = 30.0,
    minutes: Annotated[
        float, Option(callback=between(0.1, 600), help="Length of the solver's unpaced drive.")
    ] = 10.0,
    hours: Annotated[
        float, Option(callback=between(0.02, 1000), help="Length of the log's unpaced recording.")
    ] = 10.0,
    as_json: Json = False,
) -> None:
    """Measure rig on this computer, against its peers. It uses no real wheel."""
    import logging

    from rig.bench.figure import Lengths, report
    from rig.terminal.console import signals_interrupt

    logging.getLogger("raylib").setLevel(logging.ERROR)  # It announces its import as a warning.

    def run(name: str) -> "list[Figure]":
        figures: list[Figure] = import_module(f"rig.bench.{name}").measure(lengths)
        return figures

    lengths = Lengths(seconds, minutes, hours)
    chosen = [partial(run, name) for name in dict.fromkeys(names or USUAL)]
    with signals_interrupt():  # so that its scratch logs are removed
        raise typer.Exit(report(chosen, as_json=as_json))
