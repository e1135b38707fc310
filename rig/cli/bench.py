"""`rig bench`: a sub-command for each benchmark."""

import sys
from typing import Annotated

import typer
from typer import Option

from rig.cli.options import Json, between

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def bench() -> None:
    """Measure rig on this machine. Exits with 1 if a figure is over its limit."""


@app.command()
def log(
    hours: Annotated[
        float, Option(callback=between(0.02, 1000), help="How long a drive to record, unpaced.")
    ] = 10.0,
    as_json: Json = False,
) -> None:
    """A log's size, the time to open an hour of it, and the recorder's memory."""
    from rig.bench.figure import report
    from rig.bench.log import measure

    figures = measure(hours, lambda text: print(text, file=sys.stderr))
    raise typer.Exit(report(figures, as_json=as_json))
