"""`rig bridge`: its options."""

from typing import Annotated

import typer
from typer import Argument, Option

from rig.cli import options
from rig.cli.driving import parse_hardware
from rig.errors import UsageError


def bridge(
    command: Annotated[
        list[str] | None,
        Argument(metavar="-- GAME", help="Run this game, with the real devices hidden."),
    ] = None,
    game: Annotated[
        str | None,
        Option(metavar="NAME", help="Whose settings to use; by default the program's name."),
    ] = None,
    profile: options.ProfileName = None,
    arm: options.Arm = False,
    max_torque_nm: options.MaxTorque = None,
    peak_torque_nm: options.PeakTorque = None,
    usb_id: Annotated[
        str | None,
        Option(metavar="ID", help="What the virtual wheel claims to be; 046d:c24f by default."),
    ] = None,
    seconds: Annotated[
        float | None, Option(callback=options.between(0.02, 1e7), help="End after this long.")
    ] = None,
    log: options.NewLog = None,
    range_deg: options.RangeDeg = None,
    base_setting: options.BaseSettings = None,
    base_protocol: options.BaseProtocol = None,
    transport: options.Transport = options.InputTransport.EVDEV,
    emulate: options.Emulate = None,
    stand_in: Annotated[int | None, Option(hidden=True, min=3)] = None,  # for `rig bench`
    as_json: options.Json = False,
) -> None:
    """Give any game your calibrated rig as one virtual wheel, behind the torque cap."""
    from calibration.hardware.open_motor import TorqueOptions
    from drivers.permissions.rules import parse_usb_id
    from rig.bridge.launch import BridgeRequest, run_bridge

    if game is not None and not game.strip():
        raise UsageError("--game needs a name, such as --game dirt-rally.")
    if stand_in and not emulate:
        raise UsageError("--stand-in is for measuring, and never drives a real wheel.")
    try:
        usb_id = None if usb_id is None else parse_usb_id(usb_id)
    except ValueError as error:
        raise UsageError(f"--usb-id: {error}.") from None
    request = BridgeRequest(
        command=tuple(command or ()),
        game=game,
        profile=profile,
        emulate=emulate.value if emulate else None,
        hardware=parse_hardware(transport.value, range_deg, base_setting or [], base_protocol),
        torque=TorqueOptions(max_torque_nm, peak_torque_nm),
        arm=arm,
        seconds=seconds,
        log=log,
        usb_id=usb_id,
        keeps_stdout=not as_json,
        stand_in=stand_in,
    )
    raise typer.Exit(run_bridge(request).report(as_json=as_json))
