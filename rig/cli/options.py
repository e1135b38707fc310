"""Options that several commands share, so that they read and check alike."""

import math
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rig.cli.completion import profiles


class Model(StrEnum):
    GEAR = "gear"
    BELT = "belt"
    DIRECT = "direct"


class InputTransport(StrEnum):
    EVDEV = "evdev"
    HIDRAW = "hidraw"


def between(least: float, most: float) -> Callable[[float | None], float | None]:
    """Return a check for a number. Typer's own lets NaN through."""

    def check(value: float | None) -> float | None:
        if value is not None and not (math.isfinite(value) and least <= value <= most):
            raise typer.BadParameter(f"give a number from {least:g} to {most:g}, not {value:g}.")
        return value

    return check


Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Emulate = Annotated[Model | None, typer.Option(help="Use an emulated wheel, and no real device.")]
ProfileName = Annotated[
    str | None,
    typer.Option(
        "--profile", metavar="NAME|FILE", help="The rig's profile.", autocompletion=profiles
    ),
]
Arm = Annotated[bool, typer.Option("--arm", help="Arm the motor at the start.")]
MaxTorque = Annotated[
    float | None,
    typer.Option(
        metavar="NM",
        callback=between(0.1, 100.0),
        help="Cap on the torque: 3 by default, and more only if the profile allows it.",
    ),
]
PeakTorque = Annotated[
    float | None,
    typer.Option(
        metavar="NM",
        callback=between(0.1, 100.0),
        help="The base's rated torque, if its id does not tell. Too low a figure lifts the cap.",
    ),
]
Laps = Annotated[int | None, typer.Option(min=1, max=9999, help="End after this many laps.")]
Seconds = Annotated[
    float | None,
    typer.Option(callback=between(0.02, 1e7), help="End after this much simulated time."),
]
Autopilot = Annotated[
    bool, typer.Option("--autopilot", help="Let the autopilot drive. It never arms a real motor.")
]
Fast = Annotated[
    bool,
    typer.Option("--fast", help="Run the autopilot unpaced, with no real device, view or sound."),
]
NewLog = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the log here; it must not exist yet.")
]
RangeDeg = Annotated[
    int | None,
    typer.Option(min=40, max=3600, help="The wheel's rotation; set for the drive if the base can."),
]
BaseSettings = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="Set on a serial base for the drive; may be repeated."),
]
BaseProtocol = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="What the base's serial port speaks, if not the usual."),
]
Transport = Annotated[
    InputTransport, typer.Option(help="How devices are read, unless the profile says.")
]
