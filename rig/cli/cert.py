"""`rig cert` and its sub-commands: their options."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from rig.cli.completion import faults
from rig.cli.errors import JsonOnBadOption, JsonOnFailure
from rig.cli.groups import option_group
from rig.cli.options import Arm, Json, Model, PeakTorque, ProfileName, between
from rig.errors import UsageError

if TYPE_CHECKING:
    from rig.cert.options import CertOptions

app = typer.Typer(cls=JsonOnBadOption, rich_markup_mode=None, subcommand_metavar="[COMMAND]")


def _typed(
    plan: Annotated[
        str | None,
        Option(metavar="NAME|FILE", help="The plan: by default the maker's, or generic."),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="CHECK", help="Run this check, and what safety needs first. Repeatable."),
    ] = None,
    soak: Annotated[bool, Option("--soak", help="Add the long soak.")] = False,
    soak_minutes: Annotated[
        float | None,
        Option(callback=between(0.1, 240.0), help="Add the soak, with this length."),
    ] = None,
    endurance_hours: Annotated[
        float | None,
        Option(callback=between(0.001, 1000.0), help="Add an endurance run of this length."),
    ] = None,
    arm: Arm = False,
    unattended: Annotated[
        bool, Option("--unattended", help="Skip the checks that need an operator.")
    ] = False,
    allow_code: Annotated[
        bool, Option("--allow-code", help="Run the plan's own Python checks without asking.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the report here.")] = None,
    baseline: Annotated[
        Path | None, Option(metavar="REPORT", help="Mark what is worse than in this report.")
    ] = None,
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 if anything is so marked.")
    ] = False,
    profile: ProfileName = None,
    mechanism: Annotated[
        Model | None, Option(help="Whose limits apply, where the wheel's USB id does not tell.")
    ] = None,
    max_torque_nm: Annotated[
        float | None,
        Option(metavar="NM", callback=between(0.1, 3.0), help="Use less torque than 3 Nm."),
    ] = None,
    peak_torque_nm: PeakTorque = None,
    fixture: Annotated[
        float | None,
        Option(
            metavar="NM",
            callback=between(1.0, 50.0),
            help="Also test a locked shaft, up to this torque. You vouch for the fixture.",
        ),
    ] = None,
    sensor: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=PORT", help="An instrument: torque, temperature or pedal. Repeatable."
        ),
    ] = None,
    operator: Annotated[str, Option(metavar="NAME", help="Who runs the test.")] = "",
    firmware: Annotated[
        str, Option(metavar="VERSION", help="The unit's firmware, if not as it reports.")
    ] = "",
    station: Annotated[
        str | None, Option(metavar="NAME", help="This bench: by default the computer's name.")
    ] = None,
    meta: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="A key of your own for the report. Repeatable."),
    ] = None,
    repeat: Annotated[
        int | None,
        Option(min=1, max=1000, metavar="N", help="Test a unit N times, as for Gauge R&R."),
    ] = None,
    emulate: Annotated[
        str | None,
        Option(metavar="MODEL|FILE", help="Use an emulated wheel: gear, belt, direct or your own."),
    ] = None,
    fault: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Give the emulated wheel a fault. Repeatable.",
            autocompletion=faults,
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32, help="Which emulated wheel of its kind.")] = 0,
    as_json: Json = False,
) -> dict[str, Any]:
    return dict(locals())


def _options(typed: dict[str, Any]) -> "CertOptions":
    """Apart from `_typed`, so that `summary` and `compare` do not import the whole bench."""
    from calibration.hardware.open_motor import TorqueOptions
    from calibration.profile.files import at_home
    from rig.cert.options import CertOptions

    typed["torque"] = TorqueOptions(typed.pop("max_torque_nm"), typed.pop("peak_torque_nm"))
    typed["soak"] |= typed["soak_minutes"] is not None
    typed["fixture_nm"] = typed.pop("fixture")
    for option, key in (
        ("only", "only"),
        ("meta", "meta"),
        ("fault", "faults"),
        ("sensor", "sensors"),
    ):
        typed[key] = typed.pop(option) or []
    for key in ("out", "baseline"):
        typed[key] = typed[key] and at_home(typed[key])
    return CertOptions(**typed)


@app.callback(invoke_without_command=True)
@option_group("typed", _typed)
def cert(
    context: typer.Context,
    typed: dict[str, Any],
    unit: Annotated[
        str, Option(metavar="SERIAL", help="The unit's serial, if not as it reports.")
    ] = "",
    list_all: Annotated[
        bool, Option("--list", help="List the checks, plans and faults, and stop.")
    ] = False,
    show_plan: Annotated[
        bool, Option("--show-plan", help="Print the plan's file, to copy and edit, and stop.")
    ] = False,
) -> None:
    """Test a wheel against a plan, and write a report with a verdict."""
    if name := context.invoked_subcommand:
        if unit or list_all or show_plan or any(typed.values()):
            raise UsageError(f"Put the options after the word {name}, not before it.")
        return
    from rig.cert import command
    from rig.cert.output import json_on_failure

    options = _options(typed)
    if not (list_all or show_plan):
        raise typer.Exit(command.certify(options, unit))
    with json_on_failure(options.as_json):
        (command.print_lists if list_all else command.print_plan)(options.plan, options.as_json)


@app.command(cls=JsonOnFailure)
@option_group("typed", _typed)
def station(typed: dict[str, Any]) -> None:
    """Test one unit after another, each by its scanned or typed serial."""
    from rig.cert.station import run_station

    raise typer.Exit(run_station(_options(typed)))


@app.command(cls=JsonOnFailure)
def summary(
    folder: Annotated[Path, Argument(help="Every report at any depth below it is read.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write summary.html, summary.csv and summary.json here."),
    ] = None,
    subgroup: Annotated[
        int, Option(min=1, max=10, metavar="N", help="Take Cpk from groups of N units in a row.")
    ] = 1,
    as_csv: Annotated[bool, Option("--csv", help="Print the result as CSV.")] = False,
    as_json: Json = False,
) -> None:
    """Give a lot's yield, failures, capability, drift and Gauge R&R."""
    from calibration.profile.files import at_home
    from rig.cert.lots import print_summary

    raise typer.Exit(
        print_summary(at_home(folder), out and at_home(out), subgroup, as_json, as_csv)
    )


@app.command(cls=JsonOnFailure)
def compare(
    before: Annotated[Path, Argument(help="A report, or a folder of them.")],
    after: Annotated[Path, Argument(help="Likewise.")],
    fail_on_regression: Annotated[
        bool, Option("--fail-on-regression", help="Exit with 1 on a regression, as it always does.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say what is significantly worse in one report or lot than in another."""
    from calibration.profile.files import at_home
    from rig.cert.lots import print_comparison

    raise typer.Exit(print_comparison(at_home(before), at_home(after), as_json))
