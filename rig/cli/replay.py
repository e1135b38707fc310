"""`rig replay`: its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rig.cli import options
from rig.cli.errors import UsageError
from rig.cli.presentation import Presentation, with_presentation


@with_presentation
def replay(
    presentation: Presentation,
    source: Annotated[Path, Argument(metavar="LOG", help="A log, or a replay-only copy.")],
    from_s: Annotated[
        float,
        Option("--from", metavar="SECONDS", callback=options.between(0, 1e7), help="Begin here."),
    ] = 0.0,
    speed: Annotated[
        float, Option(callback=options.between(0.125, 8), help="Watch at this speed.")
    ] = 1.0,
    verify: Annotated[
        bool, Option("--verify", help="Simulate it again, and name the first frame that differs.")
    ] = False,
    copy: Annotated[
        Path | None, Option(metavar="FILE", help="Write a small replay-only copy, for sharing.")
    ] = None,
    take_over: Annotated[
        bool, Option("--take-over", help="Drive on from there, in a new log, with these options:")
    ] = False,
    laps: options.Laps = None,
    seconds: options.Seconds = None,
    profile: options.ProfileName = None,
    arm: options.Arm = False,
    max_torque_nm: options.MaxTorque = None,
    peak_torque_nm: options.PeakTorque = None,
    range_deg: options.RangeDeg = None,
    base_setting: options.BaseSettings = None,
    base_protocol: options.BaseProtocol = None,
    transport: options.Transport = options.InputTransport.EVDEV,
    emulate: options.Emulate = None,
    autopilot: options.Autopilot = False,
    fast: options.Fast = False,
    log: options.NewLog = None,
    as_json: options.Json = False,
) -> None:
    """Watch, verify, copy or take over a logged drive."""
    if verify + take_over + (copy is not None) > 1:
        raise UsageError("Choose one of --verify, --copy and --take-over.")
    if from_s and (verify or copy):
        raise UsageError("--verify and --copy take the whole drive. Leave out --from.")
    for_the_rig = (profile, arm, max_torque_nm, peak_torque_nm, range_deg, base_setting, emulate)
    if any((*for_the_rig, laps, seconds, autopilot, fast, log)) and not take_over:
        raise UsageError(
            "A replay alone drives nothing and moves no motor. "
            "Add --take-over, or leave out the driving options."
        )

    from calibration.mount import TorqueOptions
    from rig.loop.launch import Request, launch
    from rig.loop.selection import parse_hardware
    from rig.loop.summary import print_summary
    from rig.replay import actions
    from rig.replay.copy import open_recording

    recording = open_recording(source)
    if verify:
        raise typer.Exit(actions.report_verification(recording, as_json=as_json))
    if copy:
        actions.write_copy(recording, copy, as_json=as_json)
    elif not take_over:
        actions.show(recording, from_s, speed, presentation, as_json=as_json)
    else:
        request = Request(
            take_over=actions.state_at(recording, from_s),
            laps=laps,
            seconds=seconds,
            profile=profile,
            arm=arm,
            torque=TorqueOptions(max_torque_nm, peak_torque_nm),
            hardware=parse_hardware(transport.value, range_deg, base_setting or [], base_protocol),
            emulate=emulate.value if emulate else None,
            autopilot=autopilot or fast,
            fast=fast,
            presentation=Presentation(None, None) if fast else presentation,
            log=log,
        )
        raise typer.Exit(print_summary(*launch(request), as_json=as_json))
