"""Loaded by every process of a drive: puts a test's hands on the emulated wheel, and its eyes on
the window. Nothing else of the command is changed.

The hands make the gesture in `gesture.json`. Out of a menu the autopilot moves the rim and the
pedals, as `--emulate --autopilot` has it do.
"""

import json
import math
import os
import sys
from contextlib import suppress
from pathlib import Path

FOLDER = Path(os.environ["RIG_TEST_SEAT"])
TICK_NS = 17_000_000  # Gestures are counted in these, so that a stalled process misses none.
PAUSE_BUTTON = 297


def write(name, value):
    (draft := FOLDER / f"{name}.{os.getpid()}").write_text(json.dumps(value))
    draft.replace(FOLDER / name)


def lend_hands():
    from drivers.emulated import wheel as emulated
    from drivers.emulated.rim import Hands

    poll, state = emulated.EmulatedWheel.poll, {"due_ns": 0, "steps": []}

    def hold(wheel, control):
        wheel.rim.hands = wheel.rim.hands or Hands()
        wheel.rim.hands.target_rad = math.radians({"left": 50, "right": -50}.get(control, 0))
        wheel.set_pedal(emulated.THROTTLE, control == "throttle")
        wheel.set_pedal(emulated.BRAKE, control == "brake")
        wheel.set_button(emulated.SHIFT_UP, control == "right paddle")
        wheel.set_button(emulated.SHIFT_DOWN, control == "left paddle")
        wheel.set_button(PAUSE_BUTTON, control == "pause")

    def polled(wheel, now_ns):
        if now_ns >= state["due_ns"]:
            state["due_ns"] = now_ns + TICK_NS
            if state["steps"]:
                hold(wheel, state["steps"].pop(0))
            else:
                with suppress(FileNotFoundError):
                    state["steps"] = json.loads((FOLDER / "gesture.json").read_text())
                    (FOLDER / "gesture.json").unlink()
        return poll(wheel, now_ns)

    emulated.EmulatedWheel.poll = polled


def lend_skill():
    from rig.loop import drive, joined_drive  # noqa: F401  It extends Drive, so it comes first.
    from rig.loop.driver_input import DriverInput

    begin = drive.Drive

    def skilled(*arguments):
        begun = begin(*arguments)
        host = begun.host
        host.input = DriverInput("autopilot", begun.world, host.vehicle_index, host.rig)
        return begun

    drive.Drive = skilled


def lend_eyes():
    import msgspec

    from rig.protocol.sockets import Link

    frames = Link.frames

    def watched(link, timeout_s=0.0):
        if found := frames(link, timeout_s):
            seen = {
                key: v for key, v in found[-1].own_standing().items() if isinstance(v, int | float)
            }
            seen |= {"view": os.getpid(), "replay": link.setup.replay, "banner": link.banner}
            write("seen.json", seen | {"own": found[-1].own} | msgspec.to_builtins(link.page))
        return found

    Link.frames = watched


if "rig.view.window" in sys.orig_argv:
    lend_eyes()
elif "rig.loop.main" in sys.orig_argv:
    lend_hands()
    lend_skill()
elif "drive" in sys.orig_argv:
    lend_hands()  # A replay's wheel is read by the command itself.
