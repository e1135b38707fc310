"""Steering: its axis and direction, its ends, its centre, and how many degrees lie between."""

from collections.abc import Callable
from itertools import islice
from statistics import median

from msgspec.structs import replace

from calibration.guided.readings import ENTER, Axis, Prompt, Readings
from calibration.guided.session import Session
from calibration.profile.layering import STEERING
from calibration.profile.schema import Steering
from drivers.discovery.scan import Found

LEAST_TURN = 0.12  # of the axis's range
AT_END_HOLD_S, SHORT_OF_END_HOLD_S = 0.3, 1.8  # the second outlasts a change of grip
AGREES_WITHIN = 0.05  # a quarter turn judged by eye is good to a few degrees
USUAL_RANGES_DEG = (180, 240, 270, 360, 540, 720, 900, 1080, 1260, 1440, 1800, 2520)
CONFIRM = ((ENTER, "done"),)
NOTHING_MOVES = "Nothing has moved far enough. Is the wheel powered, and listed by `rig devices`?"


def teach_steering(session: Session) -> None:
    readings, before = session.readings, session.draft.profile
    axis, left, right = _find_ends(readings)
    identity = axis.channel.device
    text = "Turn back to straight ahead, then press Enter."
    centre = _mark(
        readings, axis, "0", text, lambda raw: 0.35 < (raw - left) / (right - left) < 0.65
    )
    old = before.axes.steering
    same_axis = session.steering_channel() == axis.channel
    steering = Steering(
        axis.channel.code, left=round(left), right=round(right), centre=round(centre)
    )
    found = f"{identity.name}, axis {steering.code}, left {left:.0f}, right {right:.0f}"
    if any(
        isinstance(one, Found) and one.identity == identity and one.kind == "gamepad"
        for one in session.hardware.present
    ):
        stick = replace(steering, stick=True)
        if old and same_axis:
            stick = replace(stick, deadzone=old.deadzone, gamma=old.gamma)
        session.teach(STEERING, identity, stick, found)
        return
    base_deg = session.hardware.range_deg(identity)
    believed_deg = base_deg or (before.wheel.range_deg if same_axis else None)
    range_deg = _find_range_deg(readings, axis, (left, centre, right), believed_deg)
    session.teach(STEERING, identity, steering, f"{found}, {range_deg:g} degrees lock to lock")
    if base_deg and base_deg != range_deg:
        # A drive goes by the base's word. So the ends become where that much rotation would be.
        for side, end in (("left", left), ("right", right)):
            session.draft.set(
                (*STEERING, side), round(centre + (end - centre) * base_deg / range_deg)
            )
        range_deg = base_deg
    session.draft.own_wheel(identity)
    session.draft.set(("wheel", "range_deg"), range_deg)
    if not same_axis:
        session.draft.set(("wheel", "polarity"), None)  # It spoke of the old axis.


def _find_ends(readings: Readings) -> tuple[Axis, float, float]:
    text = "Turn the wheel fully {} and hold it there, until it or its bar goes no further."
    readings.ask(Prompt("lock", "left", text.format("LEFT"), hint=NOTHING_MOVES))
    axis = left = None
    for _ in readings.watch():
        moving = [one for one in readings.axes.values() if not one.is_switch]
        axis = max(moving, key=lambda one: abs(one.excursion), default=None)
        if axis and abs(axis.excursion) >= LEAST_TURN and (left := _at_lock(axis)) is not None:
            break
    assert axis is not None and left is not None
    leftward = 1 if left > axis.baseline else -1
    readings.ask(Prompt("lock", "right", text.format("RIGHT")))
    for _ in readings.watch():
        if (level := axis.held_level(AT_END_HOLD_S, 0.004 * axis.span)) is not None:
            left = leftward * max(leftward * left, leftward * level)  # It was only a pause.
        crossed = leftward * (left - axis.level) > max(abs(left - axis.baseline), 0.24 * axis.span)
        if crossed and (right := _at_lock(axis)) is not None:
            return axis, left, right
    raise AssertionError


def _at_lock(axis: Axis) -> float | None:
    at_end = min(axis.level - axis.low, axis.high - axis.level) <= 0.002 * axis.span
    return axis.held_level(AT_END_HOLD_S if at_end else SHORT_OF_END_HOLD_S, 0.004 * axis.span)


def _mark(
    readings: Readings, axis: Axis, degrees: str, text: str, fits: Callable[[float], bool]
) -> float:
    """Return the reading at which the user presses Enter, once that is a believable one."""
    readings.ask(Prompt("angle", degrees, text, CONFIRM))
    while True:
        readings.wait_for_key(ENTER)
        values = [axis.value for _ in islice(readings.watch(), 11)]
        if fits(level := median(values)):
            return level
        readings.ask_again(f"The wheel is not there yet. {text}")


def _find_range_deg(
    readings: Readings, axis: Axis, marks: tuple[float, float, float], believed_deg: float | None
) -> float:
    left, centre, right = marks
    text = "Hold the wheel a quarter turn (90 degrees) {} of straight, then press Enter."

    def towards(end: float) -> Callable[[float], bool]:
        return lambda raw: (raw - centre) / (end - centre) >= 0.03

    while True:
        at_left = _mark(readings, axis, "90", text.format("LEFT"), towards(left))
        at_right = _mark(readings, axis, "-90", text.format("RIGHT"), towards(right))
        measured_deg = 180.0 * (right - left) / (at_right - at_left)
        if 40.0 <= measured_deg <= 3600.0:
            break
        readings.console.tell("Those were not quarter turns. Once more.")
    if believed_deg and abs(measured_deg / believed_deg - 1.0) <= AGREES_WITHIN:
        return believed_deg
    usual_deg = min(USUAL_RANGES_DEG, key=lambda usual: abs(usual - measured_deg))
    range_deg = usual_deg if abs(measured_deg / usual_deg - 1.0) < 0.025 else round(measured_deg)
    if believed_deg is None:
        return range_deg
    report = (
        f"A real 90 degrees reads as {90.0 * believed_deg / measured_deg:.0f}: the wheel turns "
        f"{range_deg} degrees from lock to lock, not {believed_deg:g}."
    )
    readings.console.tell(report)
    keys = (("y", f"use {range_deg}"), ("k", f"keep {believed_deg:g}"))
    readings.ask(Prompt("agree", "range", "Use the measured scale?", keys))
    return believed_deg if readings.wait_for_key("y", "k") == "k" else range_deg
