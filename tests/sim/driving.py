"""Worlds on a smooth pad, and ways to drive them, for the solver's tests."""

from functools import cache

import msgspec
import numpy as np
from msgspec.structs import replace

from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.formats import text as files
from sim.manoeuvres import PAD, Cruise
from sim.spec import Entry, WorldSpec
from sim.track.load import load_track
from sim.track.spec import Point, TrackSpec
from sim.vehicles.car.spec import CarSpec, load_car
from sim.vehicles.load import load_vehicle
from sim.world import World
from tests.sweeps import ACCEPTANCE

G = 9.81
VEHICLES = files.shipped_names("car")
CARS = [name for name in VEHICLES if load_vehicle(name).kind == "car"]
OTHERS = [name for name in VEHICLES if name not in CARS]
# Arenas have no lap, and ramps and their ditches are for the modes that are made for them.
ALL_TRACKS = [
    name
    for name in files.shipped_names("track")
    if not ((track := load_track(name)).arena or track.ramps or track.junctions)
]
TRACKS = [name for name in ALL_TRACKS if not load_track(name).for_kinds]  # those that suit cars
shipped_track = cache(load_track)


def car(name="marlin", **changes):
    """Return a shipped car with changes such as `body={"mass_kg": 900}`; `axles` sets both."""
    if axles := changes.pop("axles", None):
        changes = _merged({"front": axles, "rear": axles}, changes)
    return msgspec.convert(_merged(_table(name), changes), CarSpec)


@cache
def _table(name):
    return msgspec.to_builtins(load_car(name))


def _merged(base, changes):
    merged = dict(base)
    for key, value in changes.items():
        merged[key] = _merged(base.get(key, {}), value) if isinstance(value, dict) else value
    return merged


def lossless(name="marlin", **changes):
    """Return a car without the drag, downforce and rolling loss that closed forms leave out."""
    axles = {"downforce_area_m2": 0.0, "tyre": {"rolling_resistance": 0.0}}
    return car(name, **_merged({"body": {"drag_area_m2": 0.0}, "axles": axles}, changes))


def world(spec=None, track=PAD, weather="clear", speed_mps=None, **entry):
    """Return a world of one car, with no assists, tyre wear or fuel use unless asked for."""
    entry = {"assists": (), "tyre_wear": False, "fuel_use": False} | entry
    built = World(WorldSpec((Entry(spec or car(), **entry),), track, weather))
    if speed_mps is not None:
        built.place(0, 0.0, speed_mps=speed_mps)
    return built


def pad(**changes):
    return replace(PAD, **changes)


def straight(length_m=2000.0, rise_m=0.0, **changes):
    points = (Point(x_m=0.0, y_m=0.0), Point(x_m=length_m, y_m=0.0, z_m=rise_m))
    fields = {"closed": False, "points": points, "roughness": 0.0, "lead_in_m": 200.0} | changes
    return TrackSpec(version=1, name="Straight", **fields)


def run(world, seconds, controls=None, **held):
    """Drive for a time, and return a row of channels per frame. `controls` is called each frame."""
    rows = []
    world.set_controls(0, Controls(**held))
    for _ in range(max(round(seconds * FRAME_HZ), 1)):
        if controls:
            world.set_controls(0, controls())
        world.step()
        rows.append(world.cars[:1].tobytes())
    return np.frombuffer(b"".join(rows), world.cars.dtype)


def press(world, **buttons):
    """Press buttons for a frame and let go; return the row after that."""
    run(world, 0, **buttons)
    return run(world, 0)[-1]


def cruise(world, seconds, speed_mps, steer_rad=0.0):
    pedals = Cruise(world)
    return run(world, seconds, lambda: Controls(steer_rad, *pedals.pedals(speed_mps)))


def lap(world, laps=1, hands=None):
    """Let the autopilot drive some laps, and return the last row. `hands` alters its steering."""
    pilot, laps_done, resets = Autopilot(world, 0), world.cars["laps_done"], world.cars["resets"]
    while laps_done[0] < laps and not resets[0] and world.frame < laps * 500 * FRAME_HZ:
        controls = pilot.controls()
        world.set_controls(0, controls)
        if hands:
            world.set_steer(0, hands(controls.steer_rad))
        world.step()
    return world.cars[0]


def uprightness(rows):
    """Return the vertical part of the body's up axis: 1 on its wheels, -1 on its roof."""
    attitude = rows["attitude"].astype(float)
    return 1.0 - 2.0 * (attitude[..., 1] ** 2 + attitude[..., 2] ** 2)


def sideslip_rad(rows):
    return np.arctan2(rows["velocity_mps"][..., 1], rows["velocity_mps"][..., 0])


def some(items, quick):
    """Return all of a sweep's items for acceptance, and the quick few otherwise."""
    return items if ACCEPTANCE else quick


def wild_controls(chance, lock_rad):
    return Controls(
        steer_rad=chance.uniform(-1.2, 1.2) * lock_rad * chance.choice([0.02, 0.1, 1.0]),
        throttle=chance.choice([0.0, 1.0, 1.0, chance.random()]),
        brake=chance.random() * (chance.random() < 0.2),
        clutch=chance.random() * (chance.random() < 0.1),
        handbrake=float(chance.random() < 0.1),
        shift_up=chance.random() < 0.2,
        shift_down=chance.random() < 0.15,
        gear=chance.randint(-1, 8) if chance.random() < 0.1 else None,
        nitrous=chance.random() < 0.3,
        starter=chance.random() < 0.5,
    )


def suited_tracks(name):
    kind = load_vehicle(name).kind
    return [track for track in ALL_TRACKS if kind in (load_track(track).for_kinds or [kind])]
