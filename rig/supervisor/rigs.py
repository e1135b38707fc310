"""Which devices each player of a drive has, and what they should know about them."""

from collections.abc import Iterator

from msgspec.structs import replace

from calibration.hardware.open_motor import about_rating, limits
from calibration.hardware.selection import RigConfig, choose, choose_two
from calibration.profile.layering import layer
from calibration.profile.store import empty_document, load_profile
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import emulated_identity
from rig.protocol.drive_config import DriverName
from rig.racing.drive_request import DriveRequest

WITHOUT_A_PROFILE: dict[str, DriverName] = {"keys": "keyboard", "autopilot": "autopilot"}


def choose_rigs(request: DriveRequest) -> tuple[tuple[RigConfig, ...], list[str]]:
    """Return each player's rig, and the notes about them.

    The options that raise or rate the torque are the first player's. The second has only what
    their own profile says, so that one person's choice never reaches another's wrists.
    """
    first, *others = _choose_devices(request)
    rigs = (replace(first, torque=request.torque), *others)
    notes = []
    for number, rig in enumerate(rigs, 1):
        if request.emulate or not request.autopilot:
            # A cap that is not allowed is refused before any start.
            limits(rig.profile, rig.torque, rig.motor)
        notes += [f"Player {number}: " * bool(others) + note for note in _notes(rig)]
    if request.arm and not any(rig.motor or rig.emulate for rig in rigs):
        reason = (
            "the autopilot never arms a real motor" if request.autopilot else "there is no motor"
        )
        notes.append(f"Nothing is armed: {reason}.")
    return rigs, notes


def second_driver(request: DriveRequest) -> DriverName | None:
    if request.second_player is None:
        return None
    if request.second_player in WITHOUT_A_PROFILE:
        return "autopilot" if request.fast else WITHOUT_A_PROFILE[request.second_player]
    if request.autopilot:
        return "autopilot"
    return "keyboard" if request.emulate else "wheel"


def steers_by_keys(rig: RigConfig) -> bool:
    """A pad's stick counts as keys."""
    steering = rig.profile.axes.steering
    return not rig.has_wheel or (steering is not None and steering.stick)


def _notes(rig: RigConfig) -> Iterator[str]:
    yield from (*rig.profile.notes, *rig.complaints)
    yield from (f"Using {each.identity.name}." for each in rig.devices.values())
    if rig.motor and (line := about_rating(rig.motor, rig.profile, rig.torque)):
        yield line


def _choose_devices(request: DriveRequest) -> tuple[RigConfig, ...]:
    second, is_real = request.second_player, not (request.emulate or request.autopilot)
    if is_real and second is not None and second not in WITHOUT_A_PROFILE:
        return choose_two(request.profile, second, request.hardware)
    wheels = [emulated_identity(wheel_models()[request.emulate])] if request.emulate else []
    if is_real:
        first = choose(request.profile, request.hardware)
    else:
        first = RigConfig(load_profile(request.profile, wheels), emulate=request.emulate)
    if second is None:
        return (first,)
    is_named = second not in WITHOUT_A_PROFILE
    profile = load_profile(second, wheels) if is_named else layer(empty_document(), wheels)
    return first, RigConfig(profile, emulate=request.emulate)
