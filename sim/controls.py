"""What a driver can do to a car, be it a person, the autopilot or a replay."""

from dataclasses import dataclass

STEER_STEPS_PER_RAD = 8192
MAX_STEER_RAD = 32.0
PEDAL_STEPS = 4096
NO_LEVER = -2
MAX_GEARS = 8
INPUT_CHANNELS = (
    "steer_rad", "throttle", "brake", "clutch", "handbrake", "shift_up", "shift_down",
    "gear_lever", "nitrous", "starter", "reset", "fire", "next_item",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Controls:
    """One frame's controls. Buttons are held states: the car acts on the press."""

    steer_rad: float = 0.0  # at the rim, positive to the left
    throttle: float = 0.0
    brake: float = 0.0
    clutch: float = 0.0  # 1 is pressed
    handbrake: float = 0.0
    shift_up: bool = False
    shift_down: bool = False
    gear: int | None = None  # an H-pattern lever: -1, 0, 1 and so on; None without one
    nitrous: bool = False
    starter: bool = False
    reset: bool = False
    fire: bool = False  # uses an item, sets off a hazard, or times a pit crew's task
    next_item: bool = False


def quantise_steer(steer_rad: float) -> float:
    """Round to a step that float32 holds exactly, so a log keeps what the solver saw."""
    if not -MAX_STEER_RAD <= steer_rad <= MAX_STEER_RAD:
        return MAX_STEER_RAD if steer_rad > 0 else (-MAX_STEER_RAD if steer_rad < 0 else 0.0)
    return round(steer_rad * STEER_STEPS_PER_RAD) / STEER_STEPS_PER_RAD


def quantise_pedal(travel: float) -> float:
    if 0.0 < travel < 1.0:
        return round(travel * PEDAL_STEPS) / PEDAL_STEPS
    return 1.0 if travel >= 1.0 else 0.0


def controls_from(
    steer_rad: float, throttle: float, brake: float, clutch: float, handbrake: float, *buttons: int
) -> Controls:
    """Return the controls behind the values of `INPUT_CHANNELS`."""
    up, down, lever, nitrous, starter, reset, fire, next_item = buttons
    return Controls(
        steer_rad, throttle, brake, clutch, handbrake, bool(up), bool(down),
        None if lever == NO_LEVER else lever, bool(nitrous), bool(starter), bool(reset),
        bool(fire), bool(next_item),
    )  # fmt: skip
