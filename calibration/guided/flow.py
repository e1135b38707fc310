"""The steps in order, and the keys that skip, redo and leave them."""

from collections.abc import Sequence
from functools import partial

from calibration.guided.check import begin, check_rig
from calibration.guided.motor import measure_force
from calibration.guided.pedals import teach_bite_point, teach_pedal
from calibration.guided.readings import BACK, ENTER, NONE, QUIT, SKIP, Axis, Leave, Prompt
from calibration.guided.session import Session, Step, spoken
from calibration.guided.shifter import teach_gears
from calibration.guided.steering import teach_steering
from calibration.guided.switches import ASKS, teach_button, tell_ports_apart
from calibration.profile.draft import Draft
from calibration.profile.layering import ROLES
from calibration.profile.schema import PEDALS

STEPS: dict[str, Step] = {
    "ports": tell_ports_apart,
    "steering": teach_steering,
    **{name: partial(teach_pedal, name) for name in PEDALS[:3]},
    "bite_point": teach_bite_point,
    "handbrake": partial(teach_pedal, "handbrake"),
    "gears": teach_gears,
    **{action: partial(teach_button, action) for action in ASKS},
    "force": measure_force,
}
AT_REST = 0.06  # of an axis's range
ON_REQUEST = (
    "flashback", "starter", "feel_up", "feel_down", "feel_next", "marker",
    "abs_up", "abs_down", "traction_up", "traction_down", "bias_forward", "bias_back",
    "fire", "next_item",
)  # fmt: skip


class Abandoned(Exception):
    """The user quit, so nothing is to be saved."""


def calibrate(session: Session, only: Sequence[str] = ()) -> Draft:
    """Run every usual step, or only those named. Return the result for the caller to save."""
    names = [name for name in STEPS if (name in only if only else name not in ON_REQUEST)]
    counted = [name for name in names if name != "ports"]
    # Until identical devices are told apart, no step can know whose control it has found.
    steps: list[tuple[str, Step]] = [("start", begin), ("ports", tell_ports_apart)]
    steps += [*((name, STEPS[name]) for name in counted), ("check", check_rig)]
    visited: list[tuple[int, Draft]] = []  # the steps that asked something, and the draft before
    index = 0
    while index < len(steps):
        name, step = steps[index]
        place = f" ({counted.index(name) + 1} of {len(counted)})" if name in counted else ""
        before, asked = session.draft.fork(), session.readings.prompts
        key = _run(session, step, f"{spoken(name).capitalize()}{place}")
        if key == QUIT:
            raise Abandoned
        if key:
            session.draft = before.fork()
        if key == BACK and visited:
            index, session.draft = visited.pop()
        elif key in (None, NONE) or (key == SKIP and name != "check"):
            _conclude(session, name, key)
            if session.readings.prompts > asked:
                visited.append((index, before))
            index += 1
    return session.draft


def _run(session: Session, step: Step, title: str) -> str | None:
    """Return the key that the user left the step with, if any."""
    readings = session.readings
    readings.title, readings.bars = title, readings.raw_bars
    try:
        _wait_for_rest(session, for_steering=step is teach_steering)
        step(session)
    except Leave as leave:
        return leave.key
    readings.mark_baselines()
    return None


def _wait_for_rest(session: Session, for_steering: bool) -> None:
    """A step may have been left with a pedal down, whose release would then look like a press."""
    readings, steering = session.readings, session.steering_channel()

    def rests(axis: Axis) -> bool:
        if axis.channel != steering:
            return abs(axis.excursion) < AT_REST
        straight = abs((axis.level - axis.low) / axis.span - 0.5) < 0.2
        return straight or not for_steering or abs(axis.excursion) < AT_REST

    def at_rest() -> bool:
        return all(map(rests, readings.axes.values()))

    if not at_rest():
        text = "Put the wheel, pedals and levers back where they rest."
        readings.ask(Prompt("begin", "", text, ((ENTER, "they are at rest"),)))
        next(_ for _ in readings.watch() if at_rest() or readings.key == ENTER)
        readings.wait(0.3)
    readings.mark_baselines()


def _conclude(session: Session, name: str, key: str | None) -> None:
    if key == NONE:
        for role in ROLES:
            if role[-1] == name:
                session.draft.remove(role)
        session.tell(f"{spoken(name).capitalize()}: none.")
    elif key == SKIP and name in STEPS:
        session.tell(f"{spoken(name).capitalize()}: left as it was.")
