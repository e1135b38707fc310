"""All that changes a world in one frame. The same inputs always give the same bits."""

from typing import Literal

from sim.controls import Controls
from sim.formats.schema import Spec
from sim.vehicles.parts.spec import Tune


class Retune(Spec, frozen=True, tag=True):
    """Fit another tune. It is refused if a car that it touches is moving."""

    car_index: int
    tune: Tune
    whole_model: bool = False  # every car with the same name


class Pause(Spec, frozen=True, tag=True):
    """The drive was paused before this frame, which ends any tow."""


class Place(Spec, frozen=True, tag=True):
    """Put a vehicle down, rolling in a fitting gear. The lap under way no longer counts."""

    car_index: int
    station_m: float
    offset_m: float = 0.0
    heading_rad: float = 0.0  # from the track's direction
    height_m: float = 0.0
    roll_rad: float = 0.0
    speed_mps: float = 0.0
    side_speed_mps: float = 0.0  # to the left
    yaw_rate_rad_s: float = 0.0


Setting = Literal["abs", "traction", "brake-bias"]


class Adjust(Spec, frozen=True, tag=True):
    """Turn a dial in the cockpit. It stops at either end of its range."""

    car_index: int
    setting: Setting
    steps: int  # up: more help, or more braking at the front


class EndSession(Spec, frozen=True, tag=True):
    """End practice or qualifying now. Laps that are under way do not count."""


WorldCommand = Retune | Pause | Place | Adjust | EndSession


class FrameInput(Spec, frozen=True):
    controls: tuple[Controls, ...]  # for each of `WorldSpec.humans`
    # For each human, the rim's angle at every tick. Without it, that of the controls holds.
    tick_steer_rad: tuple[tuple[float, ...], ...] = ()
    commands: tuple[WorldCommand, ...] = ()  # obeyed in order, before the first tick
