"""Games under green in which the test drives every vehicle, and moves the objects by hand."""

import numpy as np

from sim.channels import EVENTS, FRAME_HZ, ITEMS, OBJECT_KINDS
from sim.controls import Controls
from sim.world import World
from tests.sim.race.fields import hold, with_drivers
from tests.sim.race.games.contests import shipped


def staged(mode, rivals=1, **options):
    world = World(with_drivers(shipped(mode, rivals=rivals, **options), human=True))
    while world.race.phase not in ("racing", "final-lap"):
        hold(world, 0, throttle=float(world.race.phase == "lobby"))
    return world


def run(world, seconds, **controls):
    """Give the first vehicle these controls and the rest none. Return all that each was told."""
    told, counts = [[] for _ in world.cars], world.cars["events"].copy()
    for number in range(len(world.cars)):
        world.set_controls(number, Controls(**controls) if number == 0 else Controls())
    for _ in range(max(round(seconds * FRAME_HZ), 1)):
        world.step()
        for number in np.flatnonzero(world.cars["events"] != counts):
            told[number].append(EVENTS[world.cars["event"][number]])
        counts = world.cars["events"].copy()
    return told


def press(world, button="fire"):
    return [a + b for a, b in zip(run(world, 0, **{button: True}), run(world, 0), strict=True)]


def site(world):
    return world.race.referee.site


def rows_of(world, kind):
    return np.flatnonzero(site(world).things.kind == OBJECT_KINDS.index(kind)).tolist()


def things(world, kind):
    return [site(world).things[row] for row in rows_of(world, kind)]


def players(world, game):
    return world.race.referee.records[game][1]


def give(world, number, *items):
    players(world, "combat")["items"][number, : len(items)] = [*map(ITEMS.index, items)]


def held(world, number=0):
    return [ITEMS[item] for item in world.cars["items"][number] if item]


def throw(world, place, velocity=(0, 0, 0), spin=(0, 0, 0)):
    (ball,) = things(world, "ball")
    ball.position_m, ball.velocity_mps, ball.spin_rad_s = place, velocity, spin
    return ball
