"""What the supervisor and the loop say to each other."""

from dataclasses import dataclass, field
from typing import Literal

import msgspec

from calibration.hardware.selection import RigConfig
from rig.protocol.joined import Seat
from rig.protocol.menu_page import MenuPress
from rig.protocol.messages import Command, Finished, Notice, Ready
from sim.race.mode import Mode
from sim.spec import WorldSpec
from sim.vehicles.parts.spec import Tune

DriverName = Literal["wheel", "keyboard", "autopilot"]
MenuStart = Literal["none", "closed", "open"]


SAMPLE_COLUMNS = 9  # lap time, distance along the lap, x, y, z, attitude


class GhostLap(msgspec.Struct, frozen=True):
    time_s: float
    samples: bytes  # float64 rows; neither time nor distance ever falls


class DriveConfig(msgspec.Struct, frozen=True):
    """A drive as it was asked for, with every file already read and checked."""

    world: WorldSpec
    rigs: tuple[RigConfig, ...]  # one for each player
    autopilot: bool = False
    arm: bool = False
    fast: bool = False
    laps: int | None = None
    seconds: float | None = None
    taken_over: bytes = b""  # a state of this world to go on from
    ghost: GhostLap | None = None
    started_unix_ns: int = 0  # the log's; 0 makes it the start of the drive
    hands_off: bool = False  # nobody holds the emulated rim
    second_driver: DriverName | None = None  # with two rigs
    seat: Seat | None = None  # if the race is a server's

    @property
    def players(self) -> tuple[int, ...]:
        """Each one's vehicle."""
        return (self.seat.vehicle,) if self.seat else tuple(range(len(self.rigs)))


class Start(msgspec.Struct, frozen=True, tag=True):
    """Sent once it is known whether there is a window, which decides who can drive."""

    driver: DriverName
    laps: int | None
    menu: MenuStart = "none"
    window: bool = False
    second_driver: DriverName | None = None


class LoopCommand(msgspec.Struct, frozen=True, tag=True):
    """A key in the terminal, a signal, or a restarted recorder's need. None is a heartbeat."""

    command: Command | Literal["keyframe", "resume", "no-menus", "no-window"] | None = None
    feel_setting: str = ""  # the one that a menu's feel command is about
    tune: Tune | None = None  # from the garage, to be fitted


class LapTime(msgspec.Struct, frozen=True):
    time_s: float
    valid: bool


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    position: int
    finished: bool
    # The rest are given in a mode alone.
    driver: str | None = None
    car: str | None = None
    status: str | None = None
    score: float | None = None
    best_lap_s: float | None = None
    penalty_s: float | None = None
    incidents: dict[str, int] | None = None
    laps_down: int | None = None  # only of a car that took the flag short of the distance
    class_position: str | None = None  # in a race of several classes: B2 is second in the second
    pit_stops: int | None = None  # only of a car that made any


class LapFrame(msgspec.Struct, frozen=True, tag=True):
    """A frame in which the count of laps changed, or a take-over's. None of these is skipped."""

    frame: bytes


class SecondPlayer(msgspec.Struct, frozen=True):
    """As `Progress` has them for the first."""

    motor: str = ""
    fault: str = ""
    feel_changed: dict[str, float] = {}


class Progress(msgspec.Struct, frozen=True, tag=True):
    """The newest frame, and what no frame holds. The last to arrive stands if the loop dies."""

    frame: bytes = b""
    frames: int = 0
    incidents: list[list[int]] = []  # counts by vehicle and kind; the channel has only their sum
    motor: str = ""  # the gate's state, in the user's words
    fault: str = ""  # the cause of the fault that is latched now
    clipped_share: float | None = None  # of all armed ticks
    lost_time_s: float = 0.0
    strength: float = 1.0
    suggested_strength: float | None = None
    feel_changed: dict[str, float] = {}
    second: SecondPlayer | None = None


class ScoredProgress(Progress, frozen=True):
    """The drive so far, with what the supervisor derives from its frames."""

    distance_m: float = 0.0
    laps: tuple[LapTime, ...] = ()
    first_lap: int = 1  # the number of the first of them; higher after a take-over
    resets: int = 0
    results: tuple[Result, ...] = ()
    outcomes: tuple[str, ...] = ()  # beside each result, in the mode's words, if it has no laps
    own: int = 0  # which of them is the driver's
    retired: bool = False
    mode: Mode | None = None
    phase: str | None = None
    session: str = "race"  # of the weekend


class Compiling(msgspec.Struct, frozen=True, tag=True):
    what: str
    share: float


class Failed(msgspec.Struct, frozen=True, tag=True):
    """The drive could not begin."""

    text: str


FromSupervisor = Start | LoopCommand
FromLoop = Compiling | Ready | Notice | LapFrame | Progress | Failed | MenuPress | Finished


@dataclass
class Outcome:
    driver: DriverName | None = None  # None if the drive never began
    progress: ScoredProgress = field(default_factory=ScoredProgress)
    failure: str = ""
    interrupted: bool = False  # by a signal, or from the terminal
    tally: dict[str, int] = field(default_factory=dict)
    log_trouble: str = ""  # why the log may lack frames
    controller_error: str = ""  # why it stopped before the drive did
