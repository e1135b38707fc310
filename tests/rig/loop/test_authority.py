"""A frame's input has the same effect through the authority as when the world takes it whole."""

import math

import pytest

from rig.loop.authority import LocalWorld
from sim.channels import TICKS_PER_FRAME
from sim.controls import Controls
from sim.frame_input import FrameInput, Place
from sim.options import world_spec
from sim.world import World

STRAIGHT = (0.0,) * TICKS_PER_FRAME


def play(authority, inputs, live_rad=None):
    authority.begin_frame(False)
    refusal = authority.submit(0, inputs)
    for _ in range(TICKS_PER_FRAME):
        if live_rad is not None:
            authority.steer(0, live_rad)
        authority.tick()
    authority.end_frame()
    return refusal


@pytest.mark.parametrize("live_rad", [None, 1.0])
def test_submitted_controls_angles_and_commands_all_count(live_rad):
    whole, authority = World(world_spec()), LocalWorld(World(world_spec()))
    for frame in range(30):
        angles_rad = tuple(math.sin(frame + tick / 8) for tick in range(TICKS_PER_FRAME))
        commands = (Place(0, 100.0, speed_mps=20.0),) if frame == 3 else ()
        inputs = FrameInput((Controls(throttle=0.7),), (angles_rad,), commands)
        whole.advance(inputs)
        assert not play(authority, inputs, live_rad)
        assert authority.newest() == whole.frame_bytes
    assert authority.world.snapshot() == whole.snapshot()


def test_submitted_angles_last_for_one_frame():
    authority = LocalWorld(World(world_spec()))
    play(authority, FrameInput((Controls(),), (STRAIGHT,)))
    play(authority, FrameInput((Controls(),)), live_rad=0.5)
    assert authority.world.last_input().tick_steer_rad[0] == pytest.approx([0.5] * 8, abs=1e-3)


@pytest.mark.parametrize(
    ("players", "angles_rad"), [(0, ()), (2, ()), (1, (STRAIGHT[1:],)), (1, (STRAIGHT, STRAIGHT))]
)
def test_input_of_another_shape_is_refused_whole(players, angles_rad):
    authority = LocalWorld(World(world_spec()))
    inputs = FrameInput((Controls(throttle=1.0),) * players, angles_rad, (Place(0, 100.0),))
    assert "one set of controls" in play(authority, inputs)
    taken = authority.world.last_input()
    assert (taken.controls[0].throttle, taken.commands) == (0.0, ())
