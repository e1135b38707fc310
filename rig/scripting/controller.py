"""The process that runs a controller file: a frame in, and an `Assist` out."""

from dataclasses import replace
from pathlib import Path

from rig.errors import UsageError
from rig.loop.controller_link import AssistReply
from rig.protocol.assist import Assist
from rig.protocol.frame import DRIVER_AXES, DRIVER_BUTTONS, GATE_STATES, Frame
from rig.protocol.messages import Ready
from rig.protocol.sockets import Link
from rig.scripting.state import State
from rig.scripting.user_file import names_in, serve
from sim.controls import NO_LEVER, Controls

WAIT_S = 0.1


def state_of(frame: Frame) -> State:
    """Give the driver's own controls, or a controller that blends would feed on its own."""
    rig = frame.rig
    axes = {name: float(rig[f"driver_{name}"]) for name in DRIVER_AXES}
    buttons = {name: bool(rig["driver_buttons"] >> n & 1) for n, name in enumerate(DRIVER_BUTTONS)}
    lever = int(rig["driver_gear_lever"])
    controls = replace(Controls(gear=None if lever == NO_LEVER else lever), **axes | buttons)  # type: ignore[arg-type]
    return State(
        frame.rows[frame.own],
        time_s=float(rig["time_s"]),
        column_torque_nm=float(rig["column_torque_nm"]),
        controls=controls,
        motor="disarmed" if not rig["gate"] else GATE_STATES[rig["gate"]],
        torque_sent_nm=float(rig["torque_sent_nm"]),
        hands_off=bool(rig["hands_off"]),
        **axes,
    )


def control_drive(link: Link) -> None:
    path = Path(link.setup.controller)
    control = names_in(path).get("control")
    if not callable(control):
        raise UsageError(f"{path} has no function control(state). Define one.")
    link.report(Ready())
    while not link.ended:
        for frame in link.frames(WAIT_S)[-1:]:  # One that is slow misses frames.
            state = state_of(frame)
            assist = None if frame.rig["paused"] else control(state)
            if not isinstance(assist, Assist | None):
                raise UsageError(
                    f"{path}: control returned {assist!r:.60}. Return a rig.Assist or None."
                )
            taken = assist.controls if assist else None
            steers = taken is not None and taken.steer_rad != state.steer_rad
            link.answer(AssistReply(assist or Assist(), steers))


if __name__ == "__main__":
    serve(control_drive, "The controller has stopped. The drive goes on without it.")
