"""A frame's input, given whole or tick by tick, for one human or several."""

import random

import msgspec
import pytest

from sim.controls import Controls
from sim.frame_input import FrameInput, Pause, Place, Retune
from sim.race.mode import load_mode
from sim.race_setup import start_race
from sim.spec import Entry, WorldSpec
from sim.vehicles.parts.spec import Tune
from sim.world import Refused, World
from tests.sim.driving import car, wild_controls
from tests.sim.race.fields import RING

PAIR = WorldSpec((Entry(car()), Entry(car("wren"))), RING)
RACE = start_race(PAIR, load_mode("circuit"), rivals=1, laps=1)
COMMANDS = {0: Retune(1, Tune(engine_level=2)), 200: Pause(), 400: Place(1, 50.0, speed_mps=9.0)}
IDLE = FrameInput((Controls(), Controls()))


@pytest.mark.parametrize("spec", [PAIR, RACE], ids=["no rules", "race"])
def test_what_was_given_tick_by_tick_can_be_sent_and_taken_whole(spec):
    live, remote, chance = World(spec), World(spec), random.Random(5)
    for frame in range(600):
        if frame in COMMANDS:
            live.obey(COMMANDS[frame])
        for human in live.humans:
            live.set_controls(human, wild_controls(chance, 5.0))
        for _ in range(8):
            live.set_steer(chance.choice(live.humans), chance.uniform(-1, 1))
            live.tick()
        sent = msgspec.msgpack.decode(msgspec.msgpack.encode(live.last_input()), type=FrameInput)
        remote.advance(sent)

        assert sent.commands == ((COMMANDS[frame],) if frame in COMMANDS else ())
        assert remote.last_input() == sent
        assert (remote.snapshot(), remote.frame_bytes) == (live.snapshot(), live.frame_bytes)


@pytest.mark.parametrize(
    "frame",
    [
        FrameInput((Controls(),)),
        FrameInput(IDLE.controls, ((0.0,) * 8,)),
        FrameInput(IDLE.controls, ((0.0,) * 8, (0.0,) * 7)),
        FrameInput(IDLE.controls, commands=(Place(2, 0.0),)),
        FrameInput(IDLE.controls, commands=(Retune(-1, Tune()),)),
        FrameInput(IDLE.controls, commands=(Place(0, float("nan")),)),
    ],
)
def test_an_input_that_does_not_fit_is_refused_and_changes_nothing(frame):
    world = World(PAIR)
    before = world.snapshot()
    with pytest.raises(Refused):
        world.advance(frame)
    assert world.snapshot() == before


def test_in_mid_frame_a_world_takes_no_command_and_no_whole_frame():
    world = World(PAIR)
    world.tick()
    for attempt in (lambda: world.obey(Pause()), lambda: world.advance(IDLE), world.last_input):
        with pytest.raises(Refused):
            attempt()


def test_a_race_waits_for_every_human_to_be_ready_and_to_finish():
    world, ready = World(RACE), Controls(throttle=1.0)
    assert [driver.name for driver in RACE.race.drivers] == ["Player 1", "Player 2", "Alder"]
    world.advance(FrameInput((ready, Controls())))
    assert world.race.phase == "lobby"
    world.advance(FrameInput((ready, ready)))
    assert world.race.phase == "staging"

    def drive(second, until):
        while not until():
            assert world.frame < 9000
            world.advance(FrameInput((world.race.autopilot(0), second())))

    drive(Controls, lambda: world.cars["race_status"][0])
    world.advance(IDLE)
    assert world.race.phase == "final-lap"
    drive(lambda: world.race.autopilot(1), lambda: world.race.phase == "results")
    assert world.cars["race_status"].tolist() == [1, 1, 1]
