"""Prints state hashes of seeded drives, for comparison between builds of the solver."""

import random
import sys

from sim.autopilot import Autopilot
from sim.options import world_spec
from sim.world import World
from tests.sim.driving import wild_controls


def hashes(tracks):
    for track, name, handling in zip(
        tracks,
        ("marlin", "marten") * len(tracks),
        ("simulation", "arcade") * len(tracks),
        strict=False,
    ):
        world = World(world_spec(name, track, handling=handling, weather="damp"))
        pilot, chance = Autopilot(world, 0), random.Random(7)
        for frame in range(1500):
            world.set_controls(0, pilot.controls())
            if frame >= 900:
                world.set_controls(0, wild_controls(chance, world.lock_rad(0)))
            if frame == 1100:
                world.place(0, 300.0, speed_mps=50.0, heading_rad=0.8, height_m=1.5, roll_rad=2.0)
            world.step()
            if frame % 300 == 299:
                yield world.state_hash()


if __name__ == "__main__":
    print(*hashes(sys.argv[1:]))
