"""What a script and the loop behind `rig.open_wheel` say to each other, and its log's rows."""

from typing import Literal

import msgspec

from calibration.hardware.selection import RigConfig
from rig.protocol.drive_config import Failed
from rig.protocol.frame import MARKER_TEXT, RIG_CHANNELS
from rig.protocol.messages import Notice
from sim.channels import Channel, record_dtype

_AS_IN_A_DRIVE = (
    "unix_ns",
    "gate",
    "devices_missing",
    "hands_off",
    "cap_nm",
    "markers",
    MARKER_TEXT,
)
WHEEL_CHANNELS = (
    Channel("time_s", "f8", "s", "since the wheel was opened"),
    Channel("frame", "i4", "", "count of the force loop's ticks"),
    *(channel for channel in RIG_CHANNELS if channel.name in _AS_IN_A_DRIVE),
    Channel("steer_rad", "f4", "rad", "calibrated rim angle"),
    Channel("steer_rad_s", "f4", "rad/s", "speed of the rim"),
    Channel("throttle", "f4", "", "calibrated pedal, 0 to 1"),
    Channel("brake", "f4", "", "calibrated pedal, 0 to 1"),
    Channel("clutch", "f4", "", "calibrated pedal, 0 to 1 (pressed)"),
    Channel("handbrake", "f4", "", "calibrated lever, 0 to 1"),
    Channel("gear", "i4", "", "of the H-shifter: -1 reverse, 0 neutral or no shifter"),
    Channel("torque_asked_nm", "f4", "Nm", "the script's force at this angle, before fade and cap"),
    Channel("torque_sent_nm", "f4", "Nm", "torque at the motor"),
)
WHEEL_DTYPE = record_dtype(WHEEL_CHANNELS)


class WheelConfig(msgspec.Struct, frozen=True):
    rig: RigConfig
    log_path: str = ""
    metadata: dict[str, str] = {}


class SetForce(msgspec.Struct, frozen=True, tag=True, array_like=True):
    """The fields of a `Force`. Its time is on the monotonic clock, which all processes share."""

    made_ns: int
    torque_nm: float = 0.0
    centre_rad: float = 0.0
    stiffness_nm_per_rad: float = 0.0
    damping_nm_s_per_rad: float = 0.0


class WheelOrder(msgspec.Struct, frozen=True, tag=True, array_like=True):
    command: Literal["arm", "disarm", "marker"]
    text: str = ""


class WheelTick(msgspec.Struct, frozen=True, tag=True):
    row: bytes
    buttons: frozenset[str]
    has_lever: bool
    fault: str
    waiting_for: str
    orders: int  # obeyed so far


FromScript = SetForce | WheelOrder
FromWheel = WheelTick | Notice | Failed
