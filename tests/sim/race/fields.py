"""Races for tests: a small circuit, a strip for cars that the test drives, and running them."""

from msgspec.structs import replace

from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.race.mode import load_mode
from sim.race_setup import start_race
from sim.spec import Entry, WorldSpec
from sim.track.spec import Point, TrackSpec
from sim.world import World
from tests.sim.driving import car, shipped_track, straight

CORNERS = ((70, 0), (70, 80), (-70, 80), (-70, 0))
RING = TrackSpec(
    version=1,
    name="Ring",
    points=(Point(x_m=0, y_m=0), *(Point(x_m=x, y_m=y, radius_m=32) for x, y in CORNERS)),
    run_off_m=25.0,
)
STRIP = straight(1500.0, width_m=40.0, spacing_m=5.0, run_out_m=100.0)


def race_spec(mode, track=RING, own=None, *, seed=1337, weather="clear", entry=(), **options):
    mode = load_mode(mode) if isinstance(mode, str) else mode
    track = shipped_track(track) if isinstance(track, str) else track
    own = Entry(own or car(), **{"handling": mode.handling or "simulation", **dict(entry)})
    return start_race(WorldSpec((own,), track, weather, seed), mode, **options)


def with_drivers(spec, **changes):
    drivers = tuple(replace(driver, **changes) for driver in spec.race.drivers)
    return replace(spec, race=replace(spec.race, drivers=drivers))


def by_hand(*cars, mode="practice", track=STRIP, **entry):
    """Return a world under green in which the AI drives nothing."""
    spec = race_spec(mode, track, cars[0], rivals=len(cars) - 1, rival_cars=cars[1:], entry=entry)
    world = World(with_drivers(spec, human=True))
    while world.race.phase not in ("racing", "final-lap"):
        hold(world, 0, throttle=float(world.race.phase == "lobby"))
    return world


def hold(world, seconds, **controls):
    """Give every human's car the same controls for a time, or for one frame."""
    for index in range(len(world.cars)):
        world.set_controls(index, Controls(**controls))
    for _ in range(max(round(seconds * FRAME_HZ), 1)):
        world.step()


def start(world):
    autopilot(world, lambda: world.race.phase in ("racing", "final-lap"))


def autopilot(world, until="results", most_s=900, watch=None):
    """Drive until a phase, or until a function is true. Return the phases passed through."""
    is_done = until if callable(until) else lambda: world.race.phase == until
    phases, last_frame = [world.race.phase], world.frame + most_s * FRAME_HZ
    while not is_done():
        assert world.frame < last_frame, f"still {world.race.phase} after {most_s} s"
        world.set_controls(0, world.race.autopilot(0))
        world.step()
        if world.race.phase != phases[-1]:
            phases.append(world.race.phase)
        if watch:
            watch()
    return phases
