"""One frame as it travels from the loop to the recorder, the audio, the view and the dashboard.

A message is a `rig` row for each player, a row for each vehicle and the objects' rows; then, for
lossless consumers and on some frames only, a keyframe: the world's whole state after this frame.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32  # The same sum as zlib's, in a seventh of the time.

from rig.protocol.assist import MARKER_BYTES
from sim.channels import TICKS_PER_FRAME, Channel, record_dtype
from sim.frame_tables import (
    OBJECT_DTYPE,
    ROW_DTYPE,
    TableChannels,
    object_rows,
    tables_of,
    view_dtype,
)
from sim.spec import WorldSpec

GATE_STATES = ("no motor", "disarmed", "ramping", "live", "faulted")
FORCE_PARTS = {
    "tyre": "front tyres' side force times trail",
    "yaw": "cue from yaw acceleration and rear slip",
    "road": "kerbs and surface, through the steering's geometry",
    "impact": "impacts",
    "parking": "twist of the tyres at low speed",
    "soft_lock": "the stop at the car's steering lock",
    "damping": "damping",
    "deadband": "what makes up for the wheel's deadband",
    "slip": "judder of locked or spinning tyres, and the pulse of ABS",
}

RAW_AXES = ("steering", "throttle", "brake", "clutch", "handbrake")

DRIVER_AXES = {"steer_rad": "rad", "throttle": "", "brake": "", "clutch": "", "handbrake": ""}
DRIVER_BUTTONS = ("shift_up", "shift_down", "nitrous", "starter", "reset", "fire", "next_item")
MARKER_TEXT = "marker_text"

RIG_CHANNELS = (
    Channel("time_s", "f8", "s", "simulated time at the end of the frame"),
    Channel("wall_time_s", "f8", "s", "on the loop's clock, since the log's `started_unix_ns`"),
    Channel("unix_ns", "i8", "ns", "absolute time at the end of the frame"),
    Channel("frame", "i4", "", "frames driven, from 1; stands still in a pause, never goes back"),
    Channel("paused", "i4", "", "1 during a pause"),
    Channel("pauses", "i4", "", "count of pauses"),
    Channel("autopilot", "i4", "", "1 if the autopilot drives the driver's car"),
    Channel("gate", "i4", "", "0 no motor, 1 disarmed, 2 ramping, 3 live, 4 faulted"),
    Channel("devices_missing", "i4", "", "devices that were unplugged and are not back"),
    Channel("hands_off", "i4", "", "1 while the rim moves as if nobody held it"),
    Channel("cap_nm", "f4", "Nm", "most torque that the gate passes"),
    Channel("torque_asked_nm", "f4", "Nm", "torque asked of the gate at the frame's last tick"),
    Channel("torque_sent_nm", "f4", "Nm", "torque at the motor at the frame's last tick"),
    Channel("clipped_share", "f4", "", "share of the last second's ticks that were clipped"),
    *(Channel(f"torque_{part}_nm", "f4", "Nm", meaning) for part, meaning in FORCE_PARTS.items()),
    Channel("tick_steer_rad", "f4", "rad", "rim angle at each tick", TICKS_PER_FRAME),
    Channel("tick_torque_asked_nm", "f4", "Nm", "torque asked at each tick", TICKS_PER_FRAME),
    Channel("tick_torque_sent_nm", "f4", "Nm", "torque at the motor at each tick", TICKS_PER_FRAME),
    *(Channel(f"raw_{axis}", "i4", "", "as the device reports it") for axis in RAW_AXES),
    Channel("state_checksum", "i4", "", "of the world's whole state after the frame"),
    Channel(
        "restored_from",
        "i4",
        "",
        "the frame that a flashback went to; -1 a take-over; -2 a script's doing; or 0",
    ),
    Channel("countdown_s", "f4", "s", "until the driver has the car again; 0 when driving"),
    Channel("ghost", "i4", "", "1 while a ghost is running"),
    Channel("ghost_delta_s", "f4", "s", "how much later than the ghost the car is here"),
    Channel("ghost_position_m", "f4", "m", "of the ghost's centre of mass", 3),
    Channel("ghost_attitude", "f4", "", "of the ghost, as a quaternion w, x, y, z", 4),
    Channel("worst_late_s", "f4", "s", "latest wake-up among the frame's ticks"),
    Channel("tick_late_s", "f4", "s", "from each tick's deadline to its start", TICKS_PER_FRAME),
    Channel(
        "tick_work_s",
        "f4",
        "s",
        "time spent on the tick before each, less an emulated wheel's mechanics",
        TICKS_PER_FRAME,
    ),
    Channel(
        "tick_response_s",
        "f4",
        "s",
        "from the wheel's oldest unanswered report to each tick's torque; 0 if none was answered",
        TICKS_PER_FRAME,
    ),
    Channel("lost_time_s", "f4", "s", "time that the loop gave up catching up with, in all"),
    Channel("column_torque_nm", "f4", "Nm", "the front tyres' torque at the rim, before any gain"),
    Channel("torque_assist_nm", "f4", "Nm", "what a controller asks to add"),
    Channel("scripted", "i4", "", "1 while a controller or a script has the controls"),
    *(
        Channel(f"driver_{name}", "f4", unit, "as the driver had it")
        for name, unit in DRIVER_AXES.items()
    ),
    Channel("driver_gear_lever", "i4", "", "as the driver had it; -2 without one"),
    Channel(
        "driver_buttons", "i4", "", f"a bit each, from the lowest: {', '.join(DRIVER_BUTTONS)}"
    ),
    Channel("correction_m", "f4", "m", "online: how far the server last had the car from here"),
    Channel("ahead_s", "f4", "s", "online: how far the car is driven ahead of the server's word"),
    Channel("markers", "i4", "", "count of markers"),
    Channel(MARKER_TEXT, "u1", "", "this frame's marker as UTF-8, padded with zeros", MARKER_BYTES),
)
RIG_DTYPE = record_dtype(RIG_CHANNELS)
MAX_MESSAGE_BYTES = 1 << 18
HOST = 0  # the player whom the terminal, the menus and the summary follow


Table = NDArray[np.void]
Values = dict[str, Any]


class Frame(NamedTuple):
    """Read it by table. Each but `rigs` and `objects` has a row for each vehicle."""

    layout: "FrameLayout"
    rigs: Table
    rows: Table  # every table's channels together, as they are sent and logged
    keyframe: bytes = b""
    objects: Table = np.zeros(0, OBJECT_DTYPE)

    @property
    def rig(self) -> np.void:
        """The row of the player who is followed."""
        row: np.void = self.rigs[self.layout.player]
        return row

    @property
    def own(self) -> int:
        """The index of that player's vehicle."""
        return self.layout.own

    @property
    def bodies(self) -> Table:
        return self.table("bodies")

    @property
    def rule(self) -> Table:
        return self.table("rule")

    @property
    def cars(self) -> Table:
        return self.table("cars")

    def table(self, name: str) -> Table:
        return self.rows.view(self.layout.views[name])

    def values(self, *names: str) -> list[tuple[Any, ...]]:
        """Return these channels of each vehicle, as Python's own numbers."""
        return list(zip(*(self.rows[name].tolist() for name in names), strict=True))

    def own_standing(self) -> Values:
        """Return the followed vehicle's channels in `bodies` and in the rule's table."""
        return plain(self.bodies[self.own]) | plain(self.rule[self.own])


class FrameLayout:
    """A drive's tables, as one consumer reads them. `players` holds each player's vehicle."""

    def __init__(
        self,
        tables: TableChannels,
        vehicle_count: int,
        players: tuple[int, ...] = (0,),
        player: int = HOST,
        object_count: int = 0,
    ) -> None:
        self.views = {name: view_dtype(channels) for name, channels in tables.items()}
        self.player, self.own = player, players[player]
        self._player_count, self._vehicle_count = len(players), vehicle_count
        self._object_count = object_count

    def decode(self, message: bytes) -> Frame:
        rigs = np.frombuffer(message, RIG_DTYPE, self._player_count)
        rows = np.frombuffer(message, ROW_DTYPE, self._vehicle_count, rigs.nbytes)
        start = rigs.nbytes + rows.nbytes
        objects = np.frombuffer(message, OBJECT_DTYPE, self._object_count, start)
        return Frame(self, rigs, rows, message[start + objects.nbytes :], objects)

    def blank(self) -> Frame:
        """Return a frame of zeros that may be written to."""
        rigs = np.zeros(self._player_count, RIG_DTYPE)
        rows = np.zeros(self._vehicle_count, ROW_DTYPE)
        return Frame(self, rigs, rows, objects=np.zeros(self._object_count, OBJECT_DTYPE))


def layout_of(world: WorldSpec, players: tuple[int, ...] = (0,), player: int = HOST) -> FrameLayout:
    return FrameLayout(tables_of(world), len(world.entries), players, player, object_rows(world))


def plain(row: np.void) -> Values:
    """Python's own numbers are several times quicker to compare and to format than numpy's."""
    return dict(zip(row.dtype.names or (), row.item(), strict=True))


TAKEN_OVER = -1  # in `restored_from`: the state came from another log
PLACED = -2  # and where a script put the car down, or restored a snapshot


def state_checksum(state: bytes) -> int:
    """Return the `state_checksum` channel's value for a snapshot."""
    return crc32(state) >> 1  # It has to fit a signed channel.
