"""The AI: whole races, its pace, and getting out of trouble."""

import itertools

import numpy as np
import pytest

from sim import manoeuvres
from sim.race import state as layout
from sim.track.line import racing_line
from sim.track.load import load_track
from sim.track.road import build_road
from sim.vehicles.parts.tuning import retuned
from sim.world import World
from tests.sim.driving import car, shipped_track, some
from tests.sim.race.fields import RING, STRIP, autopilot, hold, race_spec, with_drivers
from tests.sweeps import seeds


def deepest_overlap_m(cars, body):
    """Measure it on three circles along each car, which fit inside its outline."""
    along_m = np.array([-1, 0, 1]) * (body.length_m - body.width_m) / 2
    places = (cars["x_m"] + 1j * cars["y_m"])[:, None] + np.exp(1j * cars["yaw_rad"])[
        :, None
    ] * along_m
    apart_m = np.abs(places[:, None, :, None] - places[None, :, None, :]).min(axis=(2, 3))
    apart_m[np.abs(cars["z_m"][:, None] - cars["z_m"]) > body.height_m] = np.inf
    np.fill_diagonal(apart_m, np.inf)
    return body.width_m - apart_m.min()


def race_a_field(track, seed, laps):
    """Return the count of finishers among 12 cars, of which the driver's is faster and last."""
    faster = retuned(car(), ["stage-3", "compound=slick-medium"])
    world = World(race_spec("circuit", track, faster, seed=seed, laps=laps))
    cars, overlaps_m, marks_m = world.cars, [], []

    def watch():
        if world.frame % 4 == 0:
            overlaps_m.append(deepest_overlap_m(cars, faster.body))
        if world.frame % 900 == 0:
            marks_m.append(np.where(cars["race_status"] == 0, cars["progress_m"], np.nan))

    autopilot(world, watch=watch)
    finishers = int((cars["race_status"] == layout.HOME).sum())
    print(
        world.spec.track.name,
        seed,
        finishers,
        cars["position"][0],
        round(max(overlaps_m), 2),
        cars["resets"].sum(),
    )
    assert max(overlaps_m) < 0.25
    assert not (np.diff(marks_m, axis=0) < 5.0).any(), "a car was stuck for 15 s"
    assert cars["position"][0] < 12
    return finishers


def test_fields_of_twelve_on_the_circuit():
    finishers = [race_a_field("larkhill", seed, some(3, 1)) for seed in seeds(20)]
    assert np.mean(finishers) >= 0.95 * 12


@pytest.mark.reference
def test_fields_of_twelve_on_real_tracks(reference_data):
    for path in sorted((reference_data / "tracks").glob("*.csv")):
        finishers = [race_a_field(load_track(path), seed, some(3, 1)) for seed in seeds(20)]
        assert np.mean(finishers) >= 0.95 * 12


def steady_state_lap_s(spec, track):
    """A point mass on the racing line, with the limits that the standard manoeuvres measure."""
    side_mps2 = manoeuvres.circle(spec).most_lateral_mps2
    braking_mps2 = (100 / 3.6) ** 2 / (2 * manoeuvres.brake(spec).stop_m)
    run = manoeuvres.accelerate(spec)
    speeds_mps = np.arange(0.0, run.top_speed_mps, 2.0)
    times_s = np.interp(speeds_mps, np.maximum.accumulate(run.speed_mps), run.time_s)
    pushes_mps2 = np.gradient(speeds_mps, times_s)

    line, road = racing_line(track), build_road(track)
    bend, count = np.maximum(np.abs(line.curvature_per_m), 1e-6), len(road.x_m)
    hold_mps2 = side_mps2 - 9.81 * np.sign(line.curvature_per_m) * road.cross_slope
    climb_mps2 = 9.81 * np.gradient(line.z_m) / line.step_m
    most = np.minimum(hold_mps2 / bend, run.top_speed_mps**2)
    for way in (1, -1):
        for step in range(2 * count):
            at, onward = way * step % count, way * (step + 1) % count
            spare_mps2 = braking_mps2 * np.sqrt(
                max(1 - (most[at] * bend[at] / hold_mps2[at]) ** 2, 0)
            )
            if way > 0:
                spare_mps2 = min(spare_mps2, np.interp(most[at] ** 0.5, speeds_mps, pushes_mps2))
            gain = 2 * (spare_mps2 - way * climb_mps2[at]) * line.step_m[at]
            most[onward] = min(most[onward], most[at] + gain)
    return (line.step_m / np.sqrt(most)).sum()


def best_lap_s(spec, track, skill, **options):
    trial = race_spec("time-trial", track, spec, laps=2, **options)
    world = World(with_drivers(trial, skill=skill))
    autopilot(world)
    assert (world.cars["last_lap_valid"][0], world.cars["impacts"][0]) == (1, 0)
    return world.cars["best_lap_s"][0]


@pytest.mark.parametrize("name", some(["marlin", "wren", "kitsune", "stiletto"], ["marlin"]))
def test_top_skill_is_within_three_percent_of_the_steady_state_lap(name):
    lap_s = best_lap_s(car(name), "larkhill", 100.0, entry={"gearbox": "sequential"})
    ideal_s = steady_state_lap_s(car(name), shipped_track("larkhill"))
    print(name, lap_s, ideal_s, lap_s / ideal_s)
    assert lap_s == pytest.approx(ideal_s, rel=0.03)


def test_pace_follows_skill_and_weather():
    laps_s = [best_lap_s(car(), RING, skill) for skill in (100.0, 50.0, 0.0)]
    assert all(quick < 0.97 * slow for quick, slow in itertools.pairwise(laps_s))
    assert best_lap_s(car(), RING, 100.0, weather="rain") > 1.05 * laps_s[0]


@pytest.mark.parametrize(
    "entry", [{"gearbox": "h-pattern", "auto_clutch": False}, {"brake_reverses": True}]
)
def test_the_autopilot_drives_any_gearbox(entry):
    assert best_lap_s(car(), RING, 75.0, entry=entry) < 25.0


@pytest.mark.parametrize(("offset_m", "heading_rad"), [(0.0, 3.0), (-3.0, -2.0), (-27.5, -1.57)])
def test_it_drives_out_of_a_spin_without_a_reset(offset_m, heading_rad):
    world = World(race_spec("practice", laps=1))
    world.place(0, 10.0, offset_m, heading_rad=heading_rad)
    autopilot(world, most_s=60)
    assert world.cars["resets"][0] == 0


def test_it_resets_from_its_roof():
    world = World(race_spec("practice", laps=1))
    world.place(0, 10.0, roll_rad=3.1, height_m=1.0)
    autopilot(world, most_s=60)
    assert world.cars["resets"][0] == 1


@pytest.mark.parametrize("station_m", [6.0, 300.0])
def test_rivals_go_round_a_car_that_has_stopped(station_m):
    world = World(race_spec("practice", STRIP, rivals=3))
    world.place(0, station_m, 0.5)
    hold(world, 25.0, handbrake=1.0)
    assert (world.cars["progress_m"][1:] > station_m + 50.0).all()
    assert not world.cars["impacts"].any()


def test_thirty_two_cars_finish():
    world = World(race_spec("custom", some("larkhill", RING), rivals=31, laps=1))
    autopilot(world)
    assert sorted(world.cars["position"]) == list(range(1, 33))
    assert (world.cars["race_status"] == layout.HOME).all()
