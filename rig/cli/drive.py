"""`rig drive`: its options."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from rig.cli.errors import UsageError
from rig.cli.options import (
    Arm,
    Autopilot,
    BaseProtocol,
    BaseSettings,
    Emulate,
    Fast,
    InputTransport,
    Json,
    Laps,
    MaxTorque,
    NewLog,
    PeakTorque,
    ProfileName,
    RangeDeg,
    Seconds,
    Transport,
    between,
)
from rig.cli.presentation import Presentation, with_presentation


@with_presentation
def drive(
    presentation: Presentation,
    car: Annotated[str | None, Option(metavar="NAME|FILE", help="The car.")] = None,
    track: Annotated[str | None, Option(metavar="NAME|FILE", help="The track.")] = None,
    mode: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Race by these rules; see `rig modes`.")
    ] = None,
    rivals: Annotated[int | None, Option(min=0, max=31, help="Cars for the AI to drive.")] = None,
    rival_car: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE", help="Their car, if not yours; may be repeated."),
    ] = None,
    skill: Annotated[
        float | None,
        Option(callback=between(0, 100), help="Of the best rival, 0 to 100; 70 if not given."),
    ] = None,
    grid: Annotated[int | None, Option(help="Your place on the grid; last if not given.")] = None,
    seed: Annotated[int, Option(help="Varies the rivals and the ground's texture.")] = 1337,
    handling: Annotated[
        str | None,
        Option(metavar="NAME", help="By default simulation with a wheel, simcade with keys."),
    ] = None,
    weather: Annotated[str, Option(metavar="NAME", help="The weather.")] = "clear",
    assists: Annotated[
        str | None,
        Option(metavar="LIST", help="none, abs,traction or, on top of the handling's, +abs."),
    ] = None,
    tune: Annotated[
        list[str] | None,
        Option(metavar="PRESET|FILE|KEY=VALUE", help="Change the car; may be repeated."),
    ] = None,
    gearbox: Annotated[
        str, Option(metavar="NAME", help="automatic, sequential or h-pattern.")
    ] = "automatic",
    manual_clutch: Annotated[
        bool, Option("--manual-clutch", help="Leave the clutch to its pedal; the engine can stall.")
    ] = False,
    reverse: Annotated[bool, Option("--reverse", help="Drive the track backwards.")] = False,
    laps: Laps = None,
    seconds: Seconds = None,
    ghost: Annotated[
        Path | None, Option(metavar="LOG", help="Race the best lap of this log or replay.")
    ] = None,
    profile: ProfileName = None,
    arm: Arm = False,
    max_torque_nm: MaxTorque = None,
    peak_torque_nm: PeakTorque = None,
    range_deg: RangeDeg = None,
    base_setting: BaseSettings = None,
    base_protocol: BaseProtocol = None,
    transport: Transport = InputTransport.EVDEV,
    emulate: Emulate = None,
    autopilot: Autopilot = False,
    fast: Fast = False,
    log: NewLog = None,
    as_json: Json = False,
) -> None:
    """Drive, with force feedback, sound, a cockpit view and a log."""
    from calibration.mount import TorqueOptions
    from rig.loop.launch import Request, launch
    from rig.loop.selection import parse_hardware
    from rig.loop.summary import print_summary
    from rig.menu.session import drive_from_menus, wants_menus
    from rig.racing.options import RaceOptions

    if fast and presentation.outputs:
        raise UsageError("Live outputs need a drive in real time. Leave out --fast.")
    request = Request(
        car=car,
        track=track,
        handling=handling,
        weather=weather,
        assists=assists,
        tune=tuple(tune or ()),
        gearbox=gearbox,
        manual_clutch=manual_clutch,
        reverse=reverse,
        race=RaceOptions(
            mode=mode, rivals=rivals, rival_cars=tuple(rival_car or ()), skill=skill, grid=grid
        ),
        seed=seed,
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
        ghost=ghost,
    )
    if wants_menus(request) and not as_json:
        raise typer.Exit(drive_from_menus(request))
    raise typer.Exit(print_summary(*launch(request), as_json=as_json))
