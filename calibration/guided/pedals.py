"""Pedals and the handbrake: which axis, its two ends, and dead zones that hide its noise."""

import math

from msgspec.structs import replace

from calibration.controls.axes import PedalAxis
from calibration.guided.readings import ENTER, NONE, Axis, Prompt, Readings
from calibration.guided.session import Session
from calibration.profile.draft import Channel
from calibration.profile.schema import Button, Pedal, PedalName
from drivers.device import AxisRange

LEAST_PRESS = 0.1  # of the axis's range; a stiff load cell may use little more
HOLD_S = 0.75
WOBBLE = 0.025  # of the travel: a leg on a load cell is no steadier
LEAST_DEADZONE = 0.01
ASKS = {
    "throttle": "Press the THROTTLE all the way down and hold it.",
    "brake": "Press the BRAKE as hard as you want full braking to be, and hold it.",
    "clutch": "Press the CLUTCH all the way down and hold it.",
    "handbrake": "Pull the HANDBRAKE all the way and hold it. A button will do.",
}
NOTHING_MOVES = (
    "No axis has moved far enough and then held still. Pedals that `rig devices` does not list "
    "may need `rig doctor`, or --serial PORT."
)


def teach_pedal(name: PedalName, session: Session) -> None:
    readings, draft = session.readings, session.draft
    readings.ask(Prompt("press", name, ASKS[name], ((NONE, "I have none"),), NOTHING_MOVES))
    found = _find_press(session, name)
    readings.ask(Prompt("release", name, f"Let go of the {name}."))
    if isinstance(found, Channel):
        next(_ for _ in readings.watch() if found not in readings.down)
        draft.remove(("axes", name))
        where = f"{found.device.name}, button {found.code}"
        session.teach(("buttons", name), found.device, Button(found.code), where)
        return
    axis, pressed = found
    pedal = _measure(readings, axis, pressed)
    if old := draft.profile.axes.pedals().get(name):  # Its response is a matter of taste.
        kept = ("gamma", "curve", "bite_point", "track_drift")
        pedal = replace(pedal, **{key: getattr(old, key) for key in kept})
    where = (
        f"{axis.channel.device.name}, axis {pedal.code}, released {pedal.released}, "
        f"pressed {pedal.pressed}, dead zones {pedal.deadzone_released:.1%} "
        f"and {pedal.deadzone_pressed:.1%}"
    )
    session.teach(("axes", name), axis.channel.device, pedal, where)


def teach_bite_point(session: Session) -> None:
    readings, draft = session.readings, session.draft
    clutch = draft.profile.axes.clutch
    channel = draft.channel(clutch.device, clutch.code) if clutch else None
    if clutch is None or channel is None:
        return
    text = "Hold the CLUTCH where you want it to bite, then press Enter."
    readings.ask(Prompt("bite", "clutch", text, ((ENTER, "done"),)))
    plain = replace(clutch, gamma=1.0, curve=(), bite_point=0.5, track_drift=False)
    while True:
        readings.wait_for_key(ENTER)
        if axis := readings.axes.get(channel):
            reader = PedalAxis("clutch", plain, AxisRange(axis.low, axis.high), lambda _: None)
            reader.read(round(axis.baseline), 0)
            if 0.05 <= (travel := round(reader.read(round(axis.level), 1), 2)) <= 0.95:
                break
        readings.ask_again(f"The clutch must be part of the way down. {text}")
    draft.set(("axes", "clutch", "bite_point"), travel)
    session.tell(f"Bite point: {travel:.0%} of the clutch's travel.")
    readings.ask(Prompt("release", "clutch", "Let go of the clutch."))
    next(_ for _ in readings.watch() if abs(axis.excursion) < LEAST_PRESS / 2.0)


def _find_press(session: Session, name: PedalName) -> tuple[Axis, float] | Channel:
    readings = session.readings
    taken = session.draft.taught_channels(axes=True)
    steering = session.steering_channel()
    for _ in readings.watch():
        moved = [
            axis
            for axis in readings.axes.values()
            if axis.channel != steering and not axis.is_switch and abs(axis.excursion) > LEAST_PRESS
        ]
        for axis in sorted(moved, key=lambda one: -abs(one.excursion)):
            role = taken.get(axis.channel)
            if role and not _is_other_half(session.draft.taught[role], axis):
                readings.note = f"That is the {role[-1]}."
            elif (level := _held(axis)) is not None:
                return axis, level
            else:
                break  # Some devices repeat two pedals on a third axis, with half the travel.
        if (
            name == "handbrake"
            and not moved
            and readings.pressed
            and readings.pressed[-1] in readings.down
        ):
            readings.wait(0.4)  # A lever may close a switch before its axis has moved far.
            others = (axis for axis in readings.axes.values() if axis.channel != steering)
            if all(abs(axis.excursion) < LEAST_PRESS for axis in others):
                return readings.pressed[-1]
    raise AssertionError


def _is_other_half(taught: dict[str, int], axis: Axis) -> bool:
    if "pressed" not in taught:
        return False
    away = (axis.level - taught["released"]) * math.copysign(
        1, taught["released"] - taught["pressed"]
    )
    return away > LEAST_PRESS * axis.span


def _held(axis: Axis) -> float | None:
    return axis.held_level(HOLD_S, WOBBLE * abs(axis.level - axis.baseline))


def _measure(readings: Readings, axis: Axis, pressed: float) -> Pedal:
    pressed_noise = axis.noise()
    for _ in readings.watch():
        travel = (axis.level - axis.baseline) / (pressed - axis.baseline)
        if travel > 1.0 + WOBBLE and (further := _held(axis)) is not None:
            pressed, pressed_noise = further, axis.noise()  # It was only a pause.
        elif travel < 0.2:
            released = axis.held_level(HOLD_S, 0.015 * abs(pressed - axis.baseline))
            if released is not None:
                break
    assert released is not None
    span = abs(pressed - released)
    return Pedal(
        axis.channel.code,
        released=round(released),
        pressed=round(pressed),
        deadzone_released=_deadzone(axis.noise(), span),
        deadzone_pressed=_deadzone(pressed_noise, span),
    )


def _deadzone(noise: float, span: float) -> float:
    """Half a second shows less than the worst of the noise, and the end itself is an estimate."""
    return min(round(LEAST_DEADZONE + 1.5 * noise / span, 3), 0.2)
