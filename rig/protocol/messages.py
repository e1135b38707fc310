"""What the consumers of frames exchange with the supervisor and the loop."""

import signal
from typing import Literal

import msgspec
from msgspec.structs import replace

from calibration.profile.schema import Device
from rig.protocol.menu_page import MenuPress, Page
from rig.protocol.settings import AudioSettings, OutputSettings, Presentation, ViewSettings
from sim.spec import WorldSpec

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)  # each ends a drive in good order


class Setup(msgspec.Struct, frozen=True):
    """Everything about a drive that a child needs before the first frame."""

    world: WorldSpec
    log_path: str
    started_unix_ns: int
    metadata: dict[str, str]  # for the log: version, mode, devices, profile
    players: tuple[int, ...] = (0,)  # each one's vehicle; a frame has a `rig` row for each
    replay: bool = False  # a log is being watched: the keys seek and change the speed
    spectating: bool = False  # as a replay, but of a race that is on: there is no seeking
    menus: bool = False  # Esc opens one, or goes back to one from a replay, in place of quitting
    controller: str = ""  # the path of each
    vehicle: str = ""
    button_advice: tuple[str, ...] = ()  # a line for each player's explanation of the mode
    view: ViewSettings = msgspec.field(default_factory=ViewSettings)
    audio: AudioSettings = msgspec.field(default_factory=AudioSettings)
    outputs: OutputSettings = msgspec.field(default_factory=OutputSettings)

    def presented(self, chosen: Presentation, controls: dict[str, Device] | None = None) -> "Setup":
        setup = replace(self, **{name: each for name, each in chosen._asdict().items() if each})
        return replace(setup, outputs=replace(setup.outputs, controls=controls or {}))


class Ready(msgspec.Struct, frozen=True, tag=True):
    """The child is up and wants frames."""


class Finished(msgspec.Struct, frozen=True, tag=True):
    """The loop has let go of the devices. All that is left is to hand the recorder its backlog."""


class Notice(msgspec.Struct, frozen=True, tag=True):
    """One plain line for the user."""

    text: str
    cause: str = ""  # of a failed write, for the summary to repeat


class Unavailable(msgspec.Struct, frozen=True, tag=True):
    """The child cannot work on this machine and is not to be restarted."""

    text: str  # the cause and the remedy, in one line


class Tally(msgspec.Struct, frozen=True, tag=True):
    """Figures for the summary, such as `underruns` or `frames_lost`."""

    counts: dict[str, int]


class Listener(msgspec.Struct, frozen=True, tag=True):
    """Where the view's camera stands, passed on to the audio. None is inside the car."""

    position_m: tuple[float, float, float] | None = None


Report = Ready | Notice | Unavailable | Tally | Listener | MenuPress

Key = Literal[
    "left", "right", "throttle", "brake", "handbrake", "shift-up", "shift-down", "nitrous",
    "fire", "next-item",
]  # fmt: skip
# "pause" also ends a pause; "suspend" only ever begins one. "menu" opens it or goes back in it.
Command = Literal[
    "arm", "disarm", "pause", "suspend", "reset", "quit", "feel-up", "feel-down", "feel-next",
    "flashback", "tune", "menu", "pedals-released", "marker", "end-session",
    "abs-up", "abs-down", "traction-up", "traction-down", "bias-forward", "bias-back",
    "arm-second", "reset-second",
]  # fmt: skip
ARMING: tuple[Command, ...] = ("arm", "arm-second")


class Keys(msgspec.Struct, frozen=True):
    """The view's keyboard. Sent every drawn frame; held keys lapse if the view falls silent."""

    held: frozenset[Key] = frozenset()
    commands: tuple[Command, ...] = ()
    right_hand: frozenset[Key] = frozenset()  # in split screen, those held of the right-hand set


class Banner(msgspec.Struct, frozen=True, tag=True):
    """A line from the supervisor for the view to show, such as the cause of a fault."""

    text: str
    second: str = ""  # for the second player's half


class Preferences(msgspec.Struct, frozen=True, tag=True):
    """The view's and the sound's settings, as the menus have them now."""

    view: ViewSettings | None
    audio: AudioSettings | None


class Follow(msgspec.Struct, frozen=True, tag=True):
    """The vehicle that a replay is to be seen and heard from."""

    vehicle: int


class NextCamera(msgspec.Struct, frozen=True, tag=True):
    """As the C key, from the wheel."""


ToChild = Banner | Listener | Page | Preferences | Follow | NextCamera
