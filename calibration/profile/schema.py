"""A profile: the devices of a rig, what their controls mean, and how its wheel should feel.

The fields are the keys of the TOML file, so their names are public.
"""

import math
import re
from itertools import pairwise
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta
from msgspec.structs import asdict, replace

from drivers.device import Identity, Transport

VERSION = 2
WHEEL_KEY = "wheel"
DEFAULT_RANGE_DEG = 900.0

PedalName = Literal["throttle", "brake", "clutch", "handbrake"]
Action = Literal[
    "shift_up",
    "shift_down",
    "arm",
    "pause",
    "reset",
    "flashback",
    "nitrous",
    "starter",
    "handbrake",
    "feel_up",
    "feel_down",
    "feel_next",
    "marker",
    "abs_up",
    "abs_down",
    "traction_up",
    "traction_down",
    "bias_forward",
    "bias_back",
    "fire",
    "next_item",
]
GearName = Literal["1", "2", "3", "4", "5", "6", "7", "8", "reverse"]
PEDALS: tuple[PedalName, ...] = get_args(PedalName)
ACTIONS: tuple[Action, ...] = get_args(Action)
GEARS: tuple[GearName, ...] = get_args(GearName)

Raw = Annotated[int, Meta(ge=-(2**31), le=2**32)]
End = Raw | Literal["min", "centre", "max"]  # a raw reading, or a place in the declared range
Code = Annotated[int, Meta(ge=0, le=65535)]
Share = Annotated[float, Meta(ge=0.0, le=1.0)]
Deadzone = Annotated[float, Meta(ge=0.0, le=0.45)]
Gamma = Annotated[float, Meta(ge=0.2, le=5.0)]
Gain = Annotated[float, Meta(ge=0.0, le=4.0)]
Torque = Annotated[float, Meta(ge=0.1, le=100.0)]
Drag = Annotated[float, Meta(ge=0.0, le=30.0)]
Curve = Annotated[tuple[tuple[Share, Share], ...], Meta(max_length=1001)]
UsbId = Annotated[
    str,
    Meta(
        pattern="^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$",
        description='a USB id such as "046d:c24f"',
    ),
]


class ProfileError(Exception):
    """A file cannot be used. The message gives the file, the place, the cause and the remedy."""


def require_rising(curve: tuple[tuple[float, float], ...], name: str) -> None:
    for (before_x, before_y), (x, y) in pairwise(curve):
        if x <= before_x or y < before_y:
            raise ValueError(
                f"{name} must rise, but [{x:g}, {y:g}] follows [{before_x:g}, {before_y:g}]"
            )
    if curve and (curve[0] != (0.0, 0.0) or curve[-1][0] != 1.0):
        raise ValueError(f"{name} must start at [0, 0] and end at an input of 1")


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Device(Section, frozen=True):
    usb_id: UsbId
    name: str = ""
    serial: str = ""
    port: str = ""
    transport: Transport = "evdev"
    node: str = ""  # only for a serial port that has no USB id to be found by

    @classmethod
    def of(cls, identity: Identity) -> "Device":
        anonymous = identity.transport == "serial" and not (identity.port or identity.serial)
        node = identity.node if anonymous else ""
        return cls(
            identity.usb_id, identity.name, identity.serial, identity.port, identity.transport, node
        )


class Steering(Section, frozen=True):
    code: Code
    device: str = WHEEL_KEY
    left: End = "min"
    right: End = "max"
    centre: Raw | None = None  # None: midway between the ends
    stick: bool = False  # a gamepad's stick; only that may be shaped
    deadzone: Deadzone = 0.0
    gamma: Gamma = 1.0

    def __post_init__(self) -> None:
        if self.left == self.right:
            raise ValueError("left and right must differ")
        if not self.stick and (self.deadzone or self.gamma != 1.0):
            raise ValueError(
                "deadzone and gamma need stick = true: force feedback needs a rim's true angle"
            )

    @property
    def direction(self) -> int:
        """1 if the reading rises to the right, as on most wheels, -1 if it falls, 0 if unclear."""
        places = {"min": -math.inf, "max": math.inf, "centre": math.nan}
        left, right = (
            end if isinstance(end, int) else places[end] for end in (self.left, self.right)
        )
        return (right > left) - (right < left)


class Pedal(Section, frozen=True):
    code: Code
    device: str = WHEEL_KEY
    released: End | Literal["auto"] = "auto"  # auto: whichever end it is first seen at
    pressed: End | Literal["auto"] = "auto"  # auto: the end farther from `released`
    deadzone_released: Deadzone = 0.0
    deadzone_pressed: Deadzone = 0.0
    track_drift: bool = True  # follow a resting reading that creeps inside the dead zone
    gamma: Gamma = 1.0
    curve: Curve = ()
    bite_point: Annotated[float, Meta(ge=0.05, le=0.95)] = 0.5  # the travel that gives 0.5

    def __post_init__(self) -> None:
        if self.released == self.pressed != "auto":
            raise ValueError("released and pressed must differ")
        require_rising(self.curve, "curve")


class Axes(Section, frozen=True):
    steering: Steering | None = None
    throttle: Pedal | None = None
    brake: Pedal | None = None
    clutch: Pedal | None = None
    handbrake: Pedal | None = None

    def pedals(self) -> dict[PedalName, Pedal]:
        return {name: pedal for name in PEDALS if (pedal := getattr(self, name))}


class Button(Section, frozen=True):
    """A key, or with `released` and `pressed` an axis such as a hat or an analogue paddle."""

    code: Code
    device: str = WHEEL_KEY
    released: Raw | None = None
    pressed: Raw | None = None

    def __post_init__(self) -> None:
        if (self.released is None) != (self.pressed is None):
            raise ValueError("an axis used as a button needs both released and pressed")
        if self.released is not None and self.released == self.pressed:
            raise ValueError("released and pressed must differ")


class Gears(Section, frozen=True):
    """An H-shifter: a key for each gear, or the lever's position on two axes, or both."""

    device: str = WHEEL_KEY
    buttons: dict[GearName, Code] = {}
    column_code: Code | None = None
    row_code: Code | None = None
    neutral_row: Raw | None = None
    positions: dict[GearName, tuple[Raw, Raw]] = {}  # column, row

    def __post_init__(self) -> None:
        if self.positions and None in (self.column_code, self.row_code, self.neutral_row):
            raise ValueError("positions need column_code, row_code and neutral_row")
        if any(row == self.neutral_row for _, row in self.positions.values()):
            raise ValueError("no gear's position may lie on neutral_row")
        if len(set(self.buttons.values())) < len(self.buttons):
            raise ValueError("two gears share one button")


class Wheel(Section, frozen=True):
    """Facts about one base: the one that `usb_id`, `serial` and `driver` name."""

    usb_id: UsbId | None = None
    serial: str = ""
    driver: str = ""
    range_deg: Annotated[float, Meta(ge=40.0, le=3600.0)] | None = None  # from left to right
    peak_torque_nm: Torque | None = None
    # +1 if a positive level lowers the steering's raw reading. Said of left and right, it would
    # turn false, and centring into runaway, as soon as those ends were swapped.
    polarity: Literal[-1, 1] | None = None
    max_torque_nm: Torque | None = None
    high_torque_acknowledged: bool = False
    minimum_force_nm: Drag | None = None
    friction_nm: Drag | None = None
    inertia_kg_m2: Annotated[float, Meta(ge=0.0005, le=5.0)] | None = None
    delay_s: Annotated[float, Meta(ge=0.0, le=0.2)] | None = None
    # An encoder cannot see Nm, so the measured figures scale with the peak torque assumed.
    measured_at_peak_nm: Torque | None = None
    force_curve: Curve = ()  # demand to command, as shares of the peak torque

    def __post_init__(self) -> None:
        require_rising(self.force_curve, "force_curve")

    def is_for(self, identity: Identity) -> bool:
        return (
            (self.usb_id or "").lower() == identity.usb_id
            and self.serial == identity.serial
            and self.driver in ("", identity.driver)
        )

    def at_peak(self, peak_torque_nm: float) -> "Wheel":
        """Return the measured figures as they are if the base's peak torque is this."""
        if self.measured_at_peak_nm in (None, peak_torque_nm):
            return self
        scale = peak_torque_nm / (self.measured_at_peak_nm or peak_torque_nm)
        scaled = {
            name: value * scale
            for name in ("minimum_force_nm", "friction_nm", "inertia_kg_m2")
            if (value := getattr(self, name)) is not None
        }
        return replace(self, measured_at_peak_nm=peak_torque_nm, **scaled)


class Safety(Section, frozen=True):
    # The upper limits suit a slow virtual machine. The force's own lease is never longer.
    stall_ms: Annotated[int, Meta(ge=10, le=1000)] = 50
    heartbeat_ms: Annotated[int, Meta(ge=20, le=1000)] = 100


class CarFeel(Section, frozen=True):
    """Settings that replace the rig's for one car."""

    strength: Gain | None = None
    tyre: Gain | None = None
    yaw: Gain | None = None
    road: Gain | None = None
    slip: Gain | None = None
    impact: Gain | None = None
    parking: Gain | None = None
    soft_lock: Gain | None = None
    damping: Gain | None = None
    exact: bool | None = None  # true: for the car of exactly this name, and no shorthand for others


class FeelSettings(Section, frozen=True):
    strength: Gain = 1.0
    tyre: Gain = 1.0
    yaw: Gain = 1.0
    road: Gain = 1.0
    slip: Gain = 1.0
    impact: Gain = 1.0
    parking: Gain = 1.0
    soft_lock: Gain = 1.0
    damping: Gain = 1.0
    deadband_compensation: bool | None = None  # None: on, except on direct drive
    cars: dict[str, CarFeel] = {}

    def key_of(self, car: str) -> str:
        """Return the key of the table that a car reads: its name, or else a shorthand for it."""
        if car in self.cars:
            return car
        loose = [key for key, own in self.cars.items() if not own.exact]
        names = car, car.partition(" ")[0]
        return next((key for name in names for key in loose if _stands_for(key, name)), car)

    def settings_of(self, car: str) -> dict[str, float]:
        """Return the settings that this car has in place of the rig's."""
        own = asdict(self.cars.get(self.key_of(car), CarFeel()))
        return {name: own[name] for name in FEEL_SETTINGS if own[name] is not None}

    def is_per_car(self, car: str, setting: str) -> bool:
        """Strength always is, since it is set against the car's own torque."""
        return setting == "strength" or setting in self.settings_of(car)

    def for_car(self, car: str) -> "FeelSettings":
        return replace(self, cars={}, **self.settings_of(car))


def _stands_for(key: str, name: str) -> bool:
    """One word, such as marlin-gt, stands for a name whatever its punctuation."""
    if re.fullmatch(r"[\w-]+", key):
        return _bare(key) == _bare(name)
    return key.casefold() == name.casefold()


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


FEEL_SETTINGS: tuple[str, ...] = tuple(key for key in CarFeel.__struct_fields__ if key != "exact")


class Profile(Section, frozen=True):
    version: int = VERSION
    devices: dict[str, Device] = {}
    wheel: Wheel = Wheel()
    axes: Axes = Axes()
    buttons: dict[Action, Button] = {}
    gears: Gears | None = None
    # Controls that the rig lacks, although its devices' defaults bind them.
    unbound: tuple[Literal["steering", "gears"] | PedalName | Action, ...] = ()
    feel: FeelSettings = FeelSettings()
    safety: Safety = Safety()
    # Filled in by loading, and not keys of the file:
    source: str = ""  # the user's file, if there is one
    notes: tuple[str, ...] = ()  # for the user: what was left out, and why
