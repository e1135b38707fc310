"""The `rig` command. Sub-commands import their heavy parts only when they run."""

import os
import sys
from typing import Annotated

import typer

from rig.cli import car, cert, devices, logs, profile
from rig.cli.bench import bench
from rig.cli.bridge import bridge
from rig.cli.calibrate import calibrate
from rig.cli.doctor import doctor
from rig.cli.drive import drive
from rig.cli.errors import JsonOnFailure, run_plainly
from rig.cli.export import export
from rig.cli.help_sections import CommandsByPurpose, DriveOptionsByPurpose
from rig.cli.monitor import monitor
from rig.cli.racing import modes, records
from rig.cli.replay import replay
from rig.cli.serve import ladder, receipt, serve
from rig.cli.udev import udev
from sim.compiler import progress as compile_progress

app = typer.Typer(
    no_args_is_help=True,
    cls=CommandsByPurpose,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={
        "help_option_names": ["-h", "--help"],
        # Without values for these, typer imports pydantic: a third of the time of `rig devices`.
        "default_map": {
            **dict.fromkeys(("help", "install_completion", "show_completion"), False),
            "devices": {"help": False},
        },
    },
)
app.command(cls=DriveOptionsByPurpose)(drive)
# The first word that is no option begins the game's own command line.
app.command(cls=JsonOnFailure, context_settings={"allow_interspersed_args": False})(bridge)
app.command(cls=JsonOnFailure)(serve)
app.command(cls=JsonOnFailure)(receipt)
app.command(cls=JsonOnFailure)(ladder)
app.command()(modes)
app.command()(records)
app.command()(replay)
app.command()(export)
app.command()(calibrate)
app.command()(monitor)
app.command()(doctor)
app.command()(udev)
app.command()(bench)
app.add_typer(cert.app, name="cert")
app.add_typer(devices.app, name="devices")
app.add_typer(profile.app, name="profile")
app.add_typer(car.app, name="car")
app.add_typer(logs.app, name="logs")


def _print_version(wanted: bool) -> None:
    if wanted:
        from rig.version import version

        print(f"rig {version()}")
        raise typer.Exit


@app.callback()
def rig(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Drive, calibrate, test and log a force-feedback wheel rig."""


def _show_compiling(what: str, share: float) -> None:
    if sys.stderr.isatty():
        line = compile_progress.describe(what, share) if share < 1 else ""
        print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
    elif not share:
        print(compile_progress.describe(what), file=sys.stderr, flush=True)


def main() -> None:
    # numpy would spin up a thread for each core, here and in each child.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    compile_progress.watchers.append(_show_compiling)
    run_plainly(lambda: app(prog_name="rig"))
