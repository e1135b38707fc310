"""`rig cert`: its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rig.cli.options import Arm, Emulate, Json, Model, PeakTorque, ProfileName, between


def cert(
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
    arm: Arm = False,
    unattended: Annotated[
        bool, Option("--unattended", help="Skip the checks that need an operator.")
    ] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the report here.")] = None,
    baseline: Annotated[
        Path | None, Option(metavar="REPORT", help="Mark what is worse than in this report.")
    ] = None,
    profile: ProfileName = None,
    mechanism: Annotated[
        Model | None, Option(help="Whose limits apply, where the wheel's USB id does not tell.")
    ] = None,
    max_torque_nm: Annotated[
        float | None,
        Option(metavar="NM", callback=between(0.1, 3.0), help="Use less torque than 3 Nm."),
    ] = None,
    peak_torque_nm: PeakTorque = None,
    emulate: Emulate = None,
    fault: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Give the emulated wheel a fault. Repeatable."),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**32, help="Which emulated wheel of its kind.")] = 0,
    list_all: Annotated[
        bool, Option("--list", help="List the checks, plans and faults, and stop.")
    ] = False,
    show_plan: Annotated[
        bool, Option("--show-plan", help="Print the plan's file, to copy and edit, and stop.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Test a wheel against a plan, and write a report with a verdict."""
    from calibration.hardware.open_motor import TorqueOptions
    from calibration.profile.files import at_home
    from rig.cert import command

    if list_all or show_plan:
        command.print_lists(as_json) if list_all else command.print_plan(plan, as_json)
        return
    request = command.CertOptions(
        plan=plan,
        only=only or [],
        soak=soak or soak_minutes is not None,
        soak_minutes=soak_minutes,
        arm=arm,
        unattended=unattended,
        out=out and at_home(out),
        baseline=baseline and at_home(baseline),
        profile=profile,
        mechanism=mechanism,
        torque=TorqueOptions(max_torque_nm, peak_torque_nm),
        emulate=emulate,
        faults=fault or [],
        seed=seed,
        as_json=as_json,
    )
    raise typer.Exit(command.certify(request))
