"""What a log's records are called, and how a channel table becomes a ROS 2 message and back."""

import re
from collections.abc import Iterable

import numpy as np

from sim.channels import Channel, record_dtype

FORMAT_VERSION = 2
# These kinds hold the rig's topic alone, with channels of their own and a version of their own.
BRIDGE_KIND, WHEEL_KIND = "bridge", "wheel"
CARLESS_VERSIONS = {BRIDGE_KIND: 1, WHEEL_KIND: 1}
WRITTEN_BY = {BRIDGE_KIND: "`rig bridge`", WHEEL_KIND: "`rig.open_wheel`"}
FORMAT_RECORD = "rig"  # MCAP metadata: format_version, started_unix_ns, cars or kind
PLAYERS_FACT = "players"  # in that record: each player's car, as in 0,1. Without it, 0 alone.
DRIVE_RECORD = "drive"  # MCAP metadata: the setup's own
JOINED_KEY = "joined"  # in that record, if the race ran on a server: that server's fingerprint
SETUP_ATTACHMENT = "setup.msgpack"
RIG_TOPIC = "/rig"
KEYFRAME_TOPIC = "/keyframe"
KEYFRAME_SCHEMA = """\
int32 frame  # [] the frame that this state follows
uint8[] state  # [] the world's whole state
"""
CDR_HEADER = b"\x00\x01\x00\x00"  # plain CDR, little-endian

_ROS_TYPES = {
    "f8": "float64", "f4": "float32",
    "i8": "int64", "i4": "int32", "i2": "int16", "i1": "int8",
    "u8": "uint64", "u4": "uint32", "u2": "uint16", "u1": "uint8",
}  # fmt: skip
_KINDS = {ros_type: kind for kind, ros_type in _ROS_TYPES.items()}
_FIELD = re.compile(r"(\w+)(?:\[([1-9]\d{0,3})\])? (\w+)  # \[([^\]]*)\] ?(.*)")


def car_topic(index: int) -> str:
    return f"/car/{index}"


def rig_topic(player: int) -> str:
    return f"{RIG_TOPIC}/{player}" if player else RIG_TOPIC


def schema_text(channels: Iterable[Channel]) -> str:
    """Declare the channels in the order of `record_dtype`, which makes a record valid CDR."""
    by_name = {channel.name: channel for channel in channels}
    lines = []
    for name in record_dtype(by_name.values()).names or ():
        channel = by_name[name]
        ros_type = _ROS_TYPES[channel.kind] + (f"[{channel.width}]" if channel.width > 1 else "")
        lines.append(f"{ros_type} {name}  # [{channel.unit}] {channel.meaning}\n")
    return "".join(lines)


def parse_schema(text: str) -> tuple[tuple[Channel, ...], np.dtype[np.void]]:
    """Invert `schema_text`. Raise ValueError on anything that it could not have written."""
    channels = []
    for line in text.splitlines():
        field = _FIELD.fullmatch(line)
        if not field or field[1] not in _KINDS:
            raise ValueError(f"unknown field {line[:60]!r}")
        channels.append(Channel(field[3], _KINDS[field[1]], field[4], field[5], int(field[2] or 1)))
    dtype = record_dtype(channels)
    if not channels or dtype.names != tuple(channel.name for channel in channels):
        raise ValueError("a schema's fields are missing or out of order")
    return tuple(channels), dtype
