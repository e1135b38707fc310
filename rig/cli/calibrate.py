"""`rig calibrate`: its options and its last words."""

import shlex
import sys
from typing import Annotated

import typer
from typer import Option

from rig.cli.options import Emulate, Json, PeakTorque, ProfileName
from rig.errors import FAILED, UsageError

ONLY_HELP = (
    "Run only this step; may be repeated. Steps: steering, throttle, brake, clutch, bite_point, "
    "handbrake, gears, shift_up, shift_down, arm, pause, reset, nitrous, flashback, starter, "
    "feel_up, feel_down, feel_next, marker, abs_up, abs_down, traction_up, traction_down, "
    "bias_forward, bias_back, fire, next_item, force, ports."
)


def calibrate(
    profile: ProfileName = None,
    only: Annotated[list[str] | None, Option(metavar="STEP", help=ONLY_HELP)] = None,
    peak_torque_nm: PeakTorque = None,
    raw_hid: Annotated[
        list[str] | None,
        Option(metavar="USB_ID", help="Read this device over raw HID, for buttons past the 80th."),
    ] = None,
    serial: Annotated[
        list[str] | None,
        Option(metavar="PORT", help="Also read home-made controls on this serial port."),
    ] = None,
    emulate: Emulate = None,
    as_json: Json = False,
) -> None:
    """Learn the rig's controls and measure its motor, step by step."""
    from calibration.profile.describe import as_json_object
    from rig.calibrate.command import CalibrateOptions, run

    if emulate and (raw_hid or serial):
        raise UsageError("--emulate uses no real device, so leave out --raw-hid and --serial.")
    path, result = run(
        CalibrateOptions(
            profile=profile,
            emulate=emulate.value if emulate else None,
            only=only or (),
            peak_torque_nm=peak_torque_nm,
            raw_hid=raw_hid or (),
            serial_ports=serial or (),
            quiet_stdout=as_json,
        )
    )
    if as_json:
        print(as_json_object(result, path=str(path), saved=bool(result), emulated=bool(emulate)))
    elif result:
        options = ["--emulate", emulate.value] if emulate else []
        options += ["--profile", profile] if profile else []
        print(f"Saved {path}\nNext: {shlex.join(['rig', 'drive', *options])}")
    if result is None:
        print("Stopped. Nothing was saved.", file=sys.stderr)
        raise typer.Exit(FAILED)
