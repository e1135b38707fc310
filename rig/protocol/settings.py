"""What the user may choose about the window, the sound and the live outputs."""

import ipaddress
import math
import os
import re
from typing import Literal, NamedTuple, get_args

import msgspec

from calibration.profile.schema import Device
from rig.protocol.consumers import CONSUMERS, Consumer

Camera = Literal["cockpit", "bonnet", "chase", "trackside"]
Detail = Literal["low", "medium", "high"]
Units = Literal["kmh", "mph"]
CAMERAS: tuple[Camera, ...] = get_args(Camera)

VIEW_RANGES = {
    "width": (160, 16384),
    "height": (90, 8192),
    "fov_deg": (10, 120),
    "screen_inches": (10, 200),
    "distance_cm": (20, 500),
    "side_angle_deg": (0, 90),
    "bezel_mm": (0, 200),
    "seat_forward_cm": (-20, 30),
    "seat_up_cm": (-15, 12),
}


def screen_name() -> str:
    """Return the desktop's screen, or nothing if there is none."""
    return os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")


class ViewSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Raises ValueError, with a line fit for the user, if the choices cannot be drawn."""

    width: int = 1280  # of the whole window, in pixels
    height: int = 720
    fullscreen: bool = False
    hud: bool = True
    camera: Camera = "cockpit"
    fov_deg: float | None = None  # vertical
    screen_inches: float | None = None  # diagonal of one screen
    distance_cm: float | None = None  # from the eyes to the middle screen
    triple: bool = False
    side_angle_deg: float | None = None  # how far the side screens turn in; None: facing the eyes
    bezel_mm: float = 0.0  # gap between two screens' pictures
    detail: Detail = "high"
    units: Units = "kmh"
    seat_forward_cm: float = 0.0
    seat_up_cm: float = 0.0
    mirror: bool = True
    side_mirrors: bool = True  # with the mirror, above low detail
    radar: bool = True
    rim: bool = True  # draw a steering wheel in the cockpit
    racing_line: bool = False

    @property
    def is_from_seat(self) -> bool:
        return self.camera in ("cockpit", "bonnet")

    @property
    def usual_fov_deg(self) -> float:
        return 35.0 if self.triple else 50.0  # Three 16:9 screens then wrap half the horizon.

    def __post_init__(self) -> None:
        for name, (least, most) in VIEW_RANGES.items():
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and least <= value <= most):
                raise ValueError(f"the view's {name} is {value:g}; give {least} to {most}")
        if (self.screen_inches is None) != (self.distance_cm is None):
            raise ValueError("give the screen's size and its distance together, or neither")
        if self.fov_deg is not None and self.screen_inches is not None:
            raise ValueError("give a field of view or the screen's size and distance, not both")
        if not self.triple and (self.side_angle_deg is not None or self.bezel_mm):
            raise ValueError("a side angle or a bezel needs triple screens")
        if self.bezel_mm and self.screen_inches is None:
            raise ValueError("a bezel needs the screen's size and distance")


MAX_CHANNELS = 8


class AudioSettings(msgspec.Struct, frozen=True):
    device: str = ""  # part of an output's name, or its number; the system's default if empty
    volume: float = 0.8
    latency_ms: float = 35.0
    shaker_device: str = ""  # a second output that plays the bass shaker alone
    shaker_channel: int = 0  # or a channel of `device`, counted from 1; 0 for none
    shaker_volume: float = 0.8
    spotter: bool = True

    def __post_init__(self) -> None:
        for name, volume in (("volume", self.volume), ("shaker volume", self.shaker_volume)):
            if not 0.0 <= volume <= 1.0:
                raise ValueError(f"The {name} must be from 0 to 1, not {volume:g}.")
        if not 10.0 <= self.latency_ms <= 500.0:
            raise ValueError(f"The audio latency must be 10 to 500 ms, not {self.latency_ms:g}.")
        if self.shaker_channel and not 3 <= self.shaker_channel <= MAX_CHANNELS:
            raise ValueError(
                f"The shaker channel must be from 3 to {MAX_CHANNELS}, not {self.shaker_channel}: "
                "1 and 2 are the speakers."
            )
        if self.shaker_channel and self.shaker_device:
            raise ValueError("Give the shaker either a device of its own or a channel, not both.")


LOOPBACK = "127.0.0.1"
# Each format's port is one that its best-known receiver listens on.
DEFAULT_PORTS = {
    "forza-324": 8000,
    "forza-331": 8000,
    "outgauge": 30000,
    "outsim": 4123,
    "outsim-extended": 30000,
}
DEFAULT_LINE = "{speed_kmh};{gear_name};{rpm}"
_ALIASES = {"forza": "forza-324"}
_ADDRESS = re.compile(r"(?:\[(?P<six>[^]]+)]|(?P<host>[^:]*))(?::(?P<port>[0-9]{1,9}))?")
_HOST_NAME = re.compile(r"([\w-]{1,63}\.){0,8}(?!0x)[a-z][\w-]{0,62}\.?", re.ASCII | re.IGNORECASE)


class Target(msgspec.Struct, frozen=True):
    format: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.format} to {host}:{self.port}"


class OutputSettings(msgspec.Struct, frozen=True):
    targets: tuple[Target, ...] = ()
    outgauge_id: int = 0  # 0 leaves the field out of the packet
    outsim_id: int = 0
    dash_port: str = ""
    dash_line: str = DEFAULT_LINE
    dash_baud: int = 115200
    dash_hz: int = 30
    controls: dict[str, Device] = {}  # the drive's devices, whose ports the dash must leave alone


def parse_target(text: str) -> Target:
    """Read `FORMAT`, `FORMAT=PORT`, `FORMAT=HOST` or `FORMAT=HOST:PORT`."""
    name, _, address = (part.strip() for part in text.partition("="))
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in DEFAULT_PORTS:
        raise ValueError(
            f"--output {text!r} names no format. Begin with one of {', '.join(DEFAULT_PORTS)}, "
            "as in forza-324=8000."
        )
    found = _ADDRESS.fullmatch(f":{address}" if address.isdecimal() else address)
    host = (found["six"] or found["host"] or LOOPBACK) if found else ""
    if not found or not (_is_address(host) or _HOST_NAME.fullmatch(host)):
        raise ValueError(
            f"--output {text!r} has no usable address. After the =, give PORT, HOST or HOST:PORT, "
            "with an IPv6 address in square brackets."
        )
    port = int(found["port"] or DEFAULT_PORTS[name])
    if not 1 <= port <= 65535:
        raise ValueError(f"--output {text!r}: the port must be from 1 to 65535.")
    return Target(name, LOOPBACK if host.lower() == "localhost" else host, port)


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class Presentation(NamedTuple):
    """None stands for no window, no sound, or no live output."""

    view: ViewSettings | None = ViewSettings()
    audio: AudioSettings | None = AudioSettings()
    outputs: OutputSettings | None = None

    @property
    def consumers(self) -> list[Consumer]:
        """Those that are not turned off."""
        off = [name for name, settings in self._asdict().items() if settings is None]
        return [
            each for each in CONSUMERS if not (each.name in off or each.is_users or each.player)
        ]
