"""Seeded drives whose digests release 0.1.0 recorded in `samples/drives-1.json`."""

import hashlib
import random
from functools import partial

import numpy as np

from sim.autopilot import Autopilot
from sim.controls import Controls
from sim.formats import text as files
from sim.frame_input import Pause, Retune
from sim.options import world_spec
from sim.race.mode import load_mode
from sim.vehicles.car.spec import Tune
from sim.world import World
from tests.sim.driving import CARS, TRACKS, car, wild_controls
from tests.sim.race.fields import RING, race_spec

HANDLINGS = ("simulation", "arcade", "simcade", "drift", "rally")
WEATHERS = ("clear", "damp", "rain", "snow")
GEARBOXES = ("automatic", "sequential", "h-pattern")


def solo(number):
    """A change of tune, the autopilot, wild controls steered by the tick, a crash and a reset."""
    track, handling, weather, gearbox = (
        each[number % len(each)] for each in (TRACKS, HANDLINGS, WEATHERS, GEARBOXES)
    )
    world = World(
        world_spec(
            CARS[number],
            track,
            handling=handling,
            weather=weather,
            gearbox=gearbox,
            auto_clutch=number % 4 != 2,
            saved_tune=False,
        )
    )
    world.obey(Retune(0, Tune(engine_level=number % 3)))
    pilot, chance = Autopilot(world, 0), random.Random(number)
    for frame in range(1500):
        controls = pilot.controls() if frame < 900 else wild_controls(chance, world.lock_rad(0))
        world.set_controls(0, Controls(reset=True) if frame == 1400 else controls)
        if frame == 1100:
            world.place(0, 300.0, speed_mps=50.0, heading_rad=0.8, height_m=1.5, roll_rad=2.0)
        for _ in range(4 * (900 <= frame < 1000)):
            world.set_steer(0, chance.uniform(-1.0, 1.0))
            world.tick()
        world.step()
        yield world


def race(name, wild):
    """A whole race. A wild driver jumps the start, pauses, hits things and resets."""
    mode, chance = load_mode(name), random.Random(name)
    spec = race_spec(
        mode,
        mode.track or RING,
        rivals=min(mode.drivers.most - 1, 3),
        rival_cars=[car("kitsune"), car("mule")],
        laps=2,
        grid=2 if wild and mode.drivers.most > 1 else None,
        entry={"handling": "arcade"} if wild else {},
    )
    world = World(spec)
    while world.race.phase != "results" and world.frame < 15000:
        controls = world.race.autopilot(0)
        if wild and 150 < world.frame % 1200 < 500:
            controls = wild_controls(chance, 0.5 if world.frame < 1200 else 5.0)
        if wild and world.frame % 700 == 699:
            world.obey(Pause())
            controls = Controls(reset=world.frame > 1000)
        world.set_controls(0, controls)
        world.step()
        yield world


DRIVES = {name: partial(solo, number) for number, name in enumerate(CARS)} | {
    name + " wild" * wild: partial(race, name, wild)
    for name in files.shipped_names("mode")
    for wild in (False, True)
}


def digests(drive, channels):
    """Hash every frame's named channels and column forces, and every tenth second's state."""
    rows, forces, states = [], [], hashlib.sha256()
    for world in drive():
        rows.append(world.cars.tobytes())
        forces.append(world.feel(0))
        if world.frame % 600 == 0:
            states.update(world.snapshot())
    table = np.frombuffer(b"".join(rows), world.cars.dtype)
    parts = {
        "channels": b"".join(table[name].tobytes() for name in channels),
        "forces": np.array(forces).tobytes(),
        "states": states.digest() + world.snapshot(),
    }
    return {"frames": world.frame} | {
        name: hashlib.sha256(part).hexdigest()[:16] for name, part in parts.items()
    }
