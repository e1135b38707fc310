"""The autopilot on every track, in every car, through slow and inexact hands."""

import math
from collections import deque
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from sim.autopilot import Autopilot
from sim.tables import WEATHER
from sim.track.load import load_track
from sim.vehicles.car.tir import read_tir
from sim.world import World
from tests.sim.driving import CARS, TRACKS, car, lap, run, shipped_track, some, world
from tests.sim.race.fields import autopilot, race_spec


def clumsy_hands():
    """Return hands that are 83 ms late and wander by 4 degrees."""
    waiting, frames = deque([0.0] * 5), count()

    def hands(target_rad):
        waiting.append(target_rad)
        return waiting.popleft() + math.radians(4.0) * math.sin(next(frames) / 40)

    return hands


def assert_clean(row):
    assert (row["last_lap_valid"], row["resets"], row["impacts"]) == (1, 0, 0)


def as_shipped(spec, track, **options):
    return world(spec, track, **{"assists": None, "tyre_wear": True} | options)


EVERY_PAIR = [(name, track) for name in CARS for track in TRACKS]
EACH_ONCE = [(name, TRACKS[index % len(TRACKS)]) for index, name in enumerate(CARS)]


@pytest.mark.parametrize(("name", "track"), some(EVERY_PAIR, EACH_ONCE))
def test_it_laps_a_shipped_track_in_a_shipped_car(name, track):
    course = shipped_track(track)
    laps = some(2, 1) if course.closed else 1

    assert_clean(lap(as_shipped(car(name), course), laps, clumsy_hands()))


def test_the_default_car_laps_the_default_circuit_in_70_to_90_seconds():
    row = lap(as_shipped(car(), load_track()), 2, clumsy_hands())

    assert_clean(row)
    assert 70 < row["best_lap_s"] < 90


@pytest.mark.parametrize("weather", some(list(WEATHER), ["storm"]))
def test_it_laps_without_assists_in_any_weather(weather):
    assert_clean(lap(as_shipped(car(), load_track(), weather=weather, assists=())))


@pytest.mark.parametrize(
    "options",
    [
        {"gearbox": "sequential", "auto_clutch": False},
        {"gearbox": "h-pattern", "auto_clutch": False},
        {"gearbox": "h-pattern"},
        {"brake_reverses": True},
    ],
)
def test_it_works_any_gearbox(options):
    row = lap(as_shipped(car(), shipped_track("drag-strip"), **options))

    assert_clean(row)
    assert row["gear"] >= 4 and row["last_lap_s"] < 13


def test_it_stops_before_the_end_of_an_open_track():
    road = as_shipped(car("stiletto"), shipped_track("drag-strip"), brake_reverses=True)
    row = run(road, 45, Autopilot(road, 0).controls)[-1]

    assert_clean(row)
    assert row["speed_mps"] < 0.01


def test_it_resets_a_car_that_lies_on_its_roof():
    road = as_shipped(car(), load_track())
    road.place(0, 50.0, height_m=0.6, roll_rad=np.pi)
    row = run(road, 10, Autopilot(road, 0).controls)[-1]

    assert row["resets"] == 1 and row["speed_mps"] > 15


def shod(name, tir):
    spec, tyre = car(name), read_tir(tir).tyre
    return replace(spec, front=replace(spec.front, tyre=tyre), rear=replace(spec.rear, tyre=tyre))


@pytest.mark.parametrize("name", some(CARS, ["marlin", "stiletto"]))
def test_it_laps_on_soft_tyres_alone_and_under_a_modes_rules(name):
    soft = shod(name, Path(__file__).parents[2] / "samples" / "soft.tir")
    assert_clean(lap(as_shipped(soft, load_track()), 1, clumsy_hands()))

    spec = race_spec("practice", "larkhill", laps=1)
    race = World(replace(spec, entries=(replace(spec.entries[0], car=soft),)))
    autopilot(race)
    assert_clean(race.cars[0])


@pytest.mark.reference
@pytest.mark.parametrize("name", some(CARS, ["marlin", "gnat", "ion"]))
def test_it_laps_on_every_real_tyre(reference_data, name):
    paths = sorted((reference_data / "tyres").glob("*.tir"))
    assert paths
    for path in paths:
        assert_clean(lap(as_shipped(shod(name, path), load_track()), some(2, 1), clumsy_hands()))


@pytest.mark.reference
@pytest.mark.parametrize("shrink", some([1.0, 0.8, 0.6, 0.45], [1.0]))
def test_it_laps_real_circuits_and_tighter_mirrored_copies(reference_data, shrink):
    paths = sorted((reference_data / "tracks").glob("*.csv"))
    assert paths
    for track in map(load_track, paths):
        assert track.closed
        if shrink < 1.0:
            points = (replace(p, x_m=-shrink * p.x_m, y_m=shrink * p.y_m) for p in track.points)
            track = replace(track, points=tuple(points))
        assert_clean(lap(as_shipped(car(), track), some(2, 1), clumsy_hands()))
