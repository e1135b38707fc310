"""The options for the rig and for the length of a drive, be it a new one or a take-over."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rig.cli import options
from rig.errors import UsageError
from rig.protocol.settings import Presentation

if TYPE_CHECKING:
    from calibration.hardware.selection import HardwareOptions
    from rig.racing.drive_request import DriveRequest


@dataclass(frozen=True)
class Driving:
    laps: options.Laps = None
    seconds: options.Seconds = None
    profile: options.ProfileName = None
    arm: options.Arm = False
    max_torque_nm: options.MaxTorque = None
    peak_torque_nm: options.PeakTorque = None
    range_deg: options.RangeDeg = None
    base_setting: options.BaseSettings = None
    base_protocol: options.BaseProtocol = None
    transport: options.Transport = options.InputTransport.EVDEV
    emulate: options.Emulate = None
    autopilot: options.Autopilot = False
    fast: options.Fast = False
    log: options.NewLog = None
    meta: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Keep this in the log; may be repeated.")
    ] = None

    def request(self, presentation: Presentation) -> "DriveRequest":
        """Return a request for the default car and track."""
        from calibration.hardware.open_motor import TorqueOptions
        from rig.log.meta import parse_meta
        from rig.racing.drive_request import DriveRequest

        try:
            meta = parse_meta(self.meta or ())
        except ValueError as error:
            raise UsageError(str(error)) from None
        if self.fast and presentation.outputs:
            raise UsageError("Live outputs need a drive in real time. Leave out --fast.")
        return DriveRequest(
            laps=self.laps,
            seconds=self.seconds,
            profile=self.profile,
            arm=self.arm,
            torque=TorqueOptions(self.max_torque_nm, self.peak_torque_nm),
            hardware=parse_hardware(
                self.transport.value, self.range_deg, self.base_setting or [], self.base_protocol
            ),
            emulate=self.emulate.value if self.emulate else None,
            autopilot=self.autopilot or self.fast,
            fast=self.fast,
            presentation=Presentation(None, None) if self.fast else presentation,
            log=self.log,
            meta=meta,
        )


def parse_hardware(
    transport: str, range_deg: int | None, settings: Iterable[str], protocol: str | None
) -> "HardwareOptions":
    from calibration.hardware.selection import HardwareOptions
    from drivers.base.serial.bases import DIALECTS, STOP
    from drivers.base.settings import RANGE

    if protocol is not None and protocol not in DIALECTS:
        raise UsageError(f"--base-protocol {protocol}: choose from {', '.join(DIALECTS)}.")
    names = {name for dialect in DIALECTS.values() for name in dialect().settings}
    names = names - {RANGE} | {STOP}
    values = {}
    for setting in settings:
        match = re.fullmatch(r"(\w+)=([0-9]{1,6})", setting.replace(" ", ""))
        if not match or match[1] not in names:
            raise UsageError(
                f"--base-setting {setting}: give one of {', '.join(sorted(names))}, then = and a "
                "whole number. The rotation has --range-deg."
            )
        values[match[1]] = int(match[2])
    return HardwareOptions(transport, range_deg, values, protocol)
