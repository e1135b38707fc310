"""Opens the rig, runs the guided steps and saves what they found: all of it, or nothing."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from calibration.guided.emulation import EmulatedHardware, OperatedConsole
from calibration.guided.flow import STEPS, Abandoned, calibrate
from calibration.guided.readings import Console, Readings
from calibration.guided.session import Hardware, Session
from calibration.profile.draft import Draft
from calibration.profile.editing import save_changes
from calibration.profile.files import require_writable
from calibration.profile.layering import layer, own_profile
from calibration.profile.schema import Profile
from calibration.profile.store import profile_path, read_or_begin
from drivers.clock import Clock, RealClock, VirtualClock
from drivers.device import DeviceError, DeviceGone, Identity
from drivers.emulated.model import wheel_models
from drivers.emulated.operator import Operator
from drivers.emulated.rigs import standard_rig
from rig.calibrate.hardware import RealHardware
from rig.calibrate.screen import Screen
from rig.errors import UsageError
from rig.terminal.console import has_keyboard, signals_interrupt

DEMONSTRATION_PAUSE_S = 0.012  # after each drawing, so that the emulated operator can be followed


@dataclass(frozen=True, kw_only=True)
class CalibrateOptions:
    profile: str | None = None
    emulate: str | None = None
    only: Sequence[str] = ()
    peak_torque_nm: float | None = None
    raw_hid: Sequence[str] = ()
    serial_ports: Sequence[str] = ()
    quiet_stdout: bool = False


def run(request: CalibrateOptions) -> tuple[Path, Profile | None]:
    """Return the profile's file, and the profile unless the user left without saving."""
    only = _step_names(request.only)
    clock: Clock = VirtualClock() if request.emulate else RealClock()
    rig = standard_rig(wheel_models()[request.emulate], clock) if request.emulate else None
    path = profile_path(request.profile, [rig.wheel.identity] if rig else [])
    saved = read_or_begin(path)
    layer(saved, [])
    if rig:
        _refuse_real_profile(own_profile(saved), rig.wheel.identity)
    require_writable(path)
    stream = sys.stderr if request.quiet_stdout else sys.stdout
    try:
        with signals_interrupt(), ExitStack() as stack:
            screen = stack.enter_context(Screen(stream, DEMONSTRATION_PAUSE_S if rig else 0.0))
            hardware: Hardware
            console: Console
            if rig:
                hardware, console = (
                    EmulatedHardware(rig),
                    OperatedConsole(Operator(rig), clock, screen),
                )
            else:
                extras = request.raw_hid, request.serial_ports
                hardware, console = RealHardware(stack, saved, *extras, screen.tell), screen
                if not has_keyboard():
                    raise UsageError("Calibration asks questions, so run it in a terminal.")
            draft = Draft(saved, hardware.present)
            _introduce(console, draft, path)
            readings = Readings(hardware.devices, clock, console)
            draft = calibrate(Session(hardware, readings, draft, request.peak_torque_nm), only)
    except (Abandoned, KeyboardInterrupt):
        return path, None
    except DeviceGone as error:
        raise DeviceError(f"{str(error).rstrip('.')}. Nothing was saved.") from error
    save_changes(path, draft.changes, keep_old=True)
    return path, replace(draft.profile, source=str(path))


def _step_names(wanted: Sequence[str]) -> list[str]:
    names = [name.strip().lower().replace("-", "_") for each in wanted for name in each.split(",")]
    for name in names:
        if name not in STEPS:
            raise UsageError(f"--only: there is no step `{name}`. The steps: {', '.join(STEPS)}.")
    return names


def _refuse_real_profile(own: Profile, emulated: Identity) -> None:
    """The emulated operator would teach over it, and press Enter to save."""
    has_real_device = any(device.transport != "emulated" for device in own.devices.values())
    if has_real_device or own.wheel.usb_id not in (None, emulated.usb_id):
        raise UsageError(
            f"{own.source} is a real rig's profile, which the emulated one would replace. "
            "Leave out --profile, or give a new name."
        )


def _introduce(console: Console, draft: Draft, path: Path) -> None:
    for identity in draft.identities:
        console.tell(f"Found {identity.name} ({identity.usb_id}, {identity.transport}).")
    if key := draft.absent_wheel():
        device = draft.tables["devices"][key]
        console.tell(
            f"{path.name} is for {device.get('name') or device['usb_id']}, which is not plugged "
            "in. Teaching another wheel replaces it. To keep both, quit and add --profile NAME."
        )
