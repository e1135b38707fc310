"""What the loop of a joined race and the client's network process say to each other.

All that comes from the server is data about vehicles. No message here names a motor or a limit.
"""

import msgspec

from sim.controls import Controls
from sim.frame_input import Setting

SILENT_S = 1.0  # without a word from the server, the car stops and its force fades
GONE_S = 8.0  # and the connection is given up


class Seat(msgspec.Struct, frozen=True):
    """A driver's place in one race of a server."""

    race: int  # counted by the server. Messages of any other are late, and are dropped.
    vehicle: int
    allowed_assists: tuple[str, ...]  # by the driver's tier on the ladder


class DrivenFrame(msgspec.Struct, frozen=True, array_like=True):
    controls: Controls
    tick_steer_rad: tuple[float, ...]


class Step(msgspec.Struct, frozen=True, tag=True):
    """Sent each frame, by a driver's loop or a spectator. It is answered with `Tables`."""

    race: int
    frame: int = 0  # of the race, at the end of `driven`
    driven: DrivenFrame | None = None


class WantState(msgspec.Struct, frozen=True, tag=True):
    """Asks for the vehicle's `WholeState`. It also says that the driver has loaded the race."""

    race: int


class TurnDial(msgspec.Struct, frozen=True, tag=True):
    race: int
    setting: Setting
    up: bool


class Tables(msgspec.Struct, frozen=True, tag=True):
    """Every vehicle's and object's row, as it is to be shown in the next frame."""

    race: int
    data: bytes


class OwnState(msgspec.Struct, frozen=True, tag=True):
    """What the server has of the driver's vehicle after one of its frames."""

    race: int
    frame: int
    spare_frames: int  # by which the driver's controls have lately been early; negative if late
    sample: bytes  # as `VehicleWords.packed` gives it
    standing: bytes  # the channels of its row that are the server's to say
    guidance: bytes  # for an autopilot: `Guidance`, and then what the server's AI would press


class WholeState(msgspec.Struct, frozen=True, tag=True):
    race: int
    frame: int
    state: bytes


class LastTables(msgspec.Struct, frozen=True, tag=True):
    """The race has ended. These are exact, so every driver has the server's result."""

    race: int
    data: bytes
    incidents: list[list[int]]


class ConnectionEnded(msgspec.Struct, frozen=True, tag=True):
    reason: str
    is_failure: bool = True


ToClient = Step | WantState | TurnDial
FromClient = Tables | OwnState | WholeState | LastTables | ConnectionEnded
