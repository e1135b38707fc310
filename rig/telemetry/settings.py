"""What the user may choose about the live outputs."""

import ipaddress
import re

import msgspec

from calibration.profile.schema import Device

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
