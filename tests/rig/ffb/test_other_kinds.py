"""Bikes, hover craft and pods through emulated wheels."""

from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from drivers.safety.gate import IMPACT_SHARE, GateState
from sim.controls import Controls
from sim.manoeuvres import PAD
from sim.options import world_spec
from tests.rig.loop.virtual import VirtualDrive
from tests.sim.driving import OTHERS, some

WHEELS = ("gear", "belt", "direct")
# The rest come from the rim's own motion.
FROM_THE_VEHICLE = ("tyre", "yaw", "road", "parking", "slip", "deadband")
# The force from before stays until the kernel driver's next turn: at most these wake-ups, 1/120 s.
LAG_TICKS = 12


def armed(name, track, wheel="direct", **request):
    drive = VirtualDrive(emulate=wheel, car=name, track=track, **request)
    drive.run(0.1).drive.obey("arm")
    assert drive.run(4.0).gate.state is GateState.LIVE
    return drive


@pytest.mark.parametrize(
    ("name", "handling", "wheel"),
    some(
        [
            (name, each, wheel)
            for name in OTHERS
            for each in (None, "simulation")
            for wheel in WHEELS
        ],
        [("shrike", None, "direct"), ("shrike", "simulation", "gear"), ("sirocco", None, "direct")],
    ),
)
def test_a_crash_a_fall_and_a_reset_put_no_more_than_the_impact_limit_into_the_rim(
    name, handling, wheel
):
    drive, ticks = armed(name, "oval", wheel, handling=handling), []
    drive.world.place(0, 200.0, speed_mps=60.0 if name == "sirocco" else 35.0, heading_rad=-0.5)
    drive.frames.clear()

    def note_tick():
        ticks.append((len(drive.frames), drive.gate.sent_nm))

    drive.run(1.5, note_tick).drive.obey("reset")
    assert drive.run(0.5, note_tick).gate.armed

    impacts, resets = drive.channel("impacts"), drive.channel("resets")
    crashed, was_reset = np.argmax(impacts > 0), np.argmax(resets > 0)
    during = drive.channel("fallen") > 0
    assert crashed and was_reset and during.any() == (name in ("shrike", "longhorn"))
    during[crashed] = False  # This frame began before it.
    during[crashed + 1 : crashed + 14] = during[was_reset : was_reset + 9] = True
    limit_nm = IMPACT_SHARE * drive.gate.cap_nm
    assert np.abs(drive.channel("torque_impact_nm")).max() > limit_nm  # It asked for more.
    frames, sent_nm = np.array(ticks).T
    judged = np.append(during, False)[frames.astype(int)]
    judged &= np.roll(judged, LAG_TICKS)
    assert judged.sum() > 200 and np.abs(sent_nm[judged]).max() <= limit_nm + 1e-3
    assert (
        np.abs(sum(drive.channel(f"torque_{part}_nm") for part in FROM_THE_VEHICLE))[during].max()
        < 0.01
    )


@pytest.mark.parametrize(
    ("name", "handling", "wheel", "speed_mps"),
    some(
        [
            (name, each, wheel, speed)
            for name in OTHERS
            for each in (None, "simulation")
            for wheel in WHEELS
            for speed in (15, 45)
        ],
        [("shrike", None, "direct", 45), ("wraith", None, "gear", 45)],
    ),
)
def test_a_rim_that_is_let_go_in_a_turn_comes_back_and_settles(
    monkeypatch, name, handling, wheel, speed_mps
):
    asked = [Controls()]
    pilot = SimpleNamespace(controls=lambda: asked[-1])
    monkeypatch.setattr("rig.loop.driver_input.Autopilot", lambda *_: pilot)
    drive = armed(name, "pad", wheel, world=replace(world_spec(name, handling=handling), track=PAD))
    drive.world.place(0, 100.0, speed_mps=speed_mps)
    asked.append(
        Controls(0.15 if handling and name in ("shrike", "longhorn") else 0.7, throttle=0.2)
    )
    drive.run(1.0).wheel.rim.hands = None
    drive.frames.clear()
    assert drive.run(5.0).gate.state is GateState.LIVE, drive.gate.cause
    last_deg = np.degrees(drive.channel("steer_rad")[-60:])
    assert np.abs(np.diff(last_deg)).sum() - abs(last_deg[-1] - last_deg[0]) < 3.0  # no swinging
    assert np.abs(last_deg).max() < 20.0
