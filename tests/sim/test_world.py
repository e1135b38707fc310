"""The world's promises to the loop, the log and a replay."""

import os
import random
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from sim.autopilot import Autopilot
from sim.controls import INPUT_CHANNELS, Controls, controls_from, quantise_pedal, quantise_steer
from sim.formats.text import FileError
from sim.frame_input import Retune
from sim.spec import Entry, WorldSpec
from sim.vehicles.parts.spec import Tune
from sim.world import Refused, World
from tests.lab.machine.warm import GENERIC_BUILD
from tests.sim.driving import CARS, car, lossless, pad, run, shipped_track, wild_controls, world
from tests.sim.hashes import hashes

ROOT = Path(__file__).parents[2]
EIGHT = Path(__file__).parent / "samples" / "eight.csv"


@given(st.floats())
def test_any_number_quantises_to_one_that_float32_holds(value):
    for quantise in (quantise_steer, quantise_pedal):
        kept = quantise(value)
        assert float(np.float32(kept)) == kept == quantise(kept)
    assert 0.0 <= quantise_pedal(value) <= 1.0


def test_the_channels_are_valid_from_the_start_and_move_on_the_eighth_tick():
    circuit = world(track=shipped_track("larkhill"))
    row, before = circuit.cars[0], circuit.cars.tobytes()
    assert -4 < row["progress_m"] < -2 and row["lap_valid"] and row["gear"] == 1
    assert (row["engine_rpm"], row["tyre_load_n"].sum()) == approx((850, 1480 * 9.81))

    circuit.set_controls(0, Controls(throttle=1.0))
    for _ in range(7):
        circuit.tick()
    assert (circuit.frame, circuit.cars.tobytes()) == (0, before)
    circuit.tick()
    assert (circuit.frame, row["throttle"]) == (1, 1.0)


def test_the_channels_alone_replay_a_drive_bit_for_bit():
    chance, recorded = random.Random(3), []
    original, copy = (world(track=shipped_track("canyon"), tyre_wear=True) for _ in range(2))
    for frame in range(600):
        controls = wild_controls(chance, 5.0)
        original.set_controls(0, Controls(reset=True) if frame == 300 else controls)
        angles = []
        for _ in range(8):
            angles.append(np.float32(original.set_steer(0, chance.uniform(-1, 1))))
            original.tick()
        recorded.append((original.cars.copy()[0], angles))
    for row, angles in recorded:
        copy.set_controls(0, controls_from(*(row[name].item() for name in INPUT_CHANNELS)))
        for angle in angles:
            copy.set_steer(0, float(angle))
            copy.tick()

    assert copy.state_hash() == original.state_hash()
    assert copy.cars[0]["resets"] == 1


def test_a_step_is_eight_ticks():
    stepped, ticked = world(speed_mps=20.0), world(speed_mps=20.0)
    run(stepped, 1, steer_rad=0.5, throttle=0.7)
    ticked.set_controls(0, Controls(0.5, 0.7))
    for _ in range(480):
        ticked.tick()

    assert stepped.snapshot() == ticked.snapshot()


def test_a_snapshot_restores_into_a_fresh_world_with_its_tune():
    first = world(track=shipped_track("larkhill"), handling="arcade", assists=None)
    first.obey(Retune(0, Tune(engine_level=3, compound="wet")))
    run(first, 12, Autopilot(first, 0).controls)
    second = World(first.spec)
    second.restore(first.snapshot())
    assert (second.frame, second.cars.tobytes()) == (first.frame, first.cars.tobytes())

    for each in (first, second):
        for _ in range(200):
            each.step()
    assert second.state_hash() == first.state_hash() != World(first.spec).state_hash()
    second.restore(World(first.spec).snapshot())
    assert second.entries == list(first.spec.entries)


def test_a_damaged_snapshot_is_refused_and_changes_nothing():
    road = world(speed_mps=10.0)
    good, other = road.snapshot(), world()
    other.states[0].ground.sample = 10**9
    for bad in (b"", good[:-1], good + b"x", good * 2, other.snapshot()):
        with pytest.raises(FileError, match="no snapshot"):
            road.restore(bad)
        assert road.snapshot() == good


def test_a_solver_that_diverges_puts_the_car_back_and_passes_on_no_nan():
    road = world(speed_mps=20.0, tyre_wear=True, assists=None)
    road.states[0].wheels[0].spin_rad_s = np.nan
    road.tick()
    assert np.isfinite(road.feel(0)).all()
    rows = run(road, 2, throttle=0.5)

    assert all(np.isfinite(rows[name]).all() for name in rows.dtype.names)
    assert rows["resets"][-1] == 1 and rows["speed_mps"][-1] > 2


def test_a_full_grid_lines_up_apart_and_each_car_goes_as_it_would_alone():
    full_size = [each for each in map(car, CARS) if each.body.length_m > 3.0]
    entries = tuple(Entry(full_size[index % len(full_size)]) for index in range(32))
    grid = World(WorldSpec(entries, shipped_track("larkhill")))
    apart_m = np.hypot(*(grid.cars[axis] - grid.cars[axis][:, None] for axis in ("x_m", "y_m")))
    assert apart_m[np.triu_indices(32, 1)].min() > 6.0
    assert not grid.cars["wheels_off"].any() and len(grid.snapshot()) < 140_000

    pair = World(WorldSpec(entries[:2], grid.spec.track))
    for each in (grid, pair):
        run(each, 1, throttle=1.0)
    assert grid.cars[:1].tobytes() == pair.cars[:1].tobytes()
    with pytest.raises(FileError, match="room on its grid for 8 cars"):
        World(WorldSpec(entries, msgspec.structs.replace(shipped_track("canyon"), lead_in_m=40.0)))


@pytest.mark.parametrize(("speed_mps", "accepted"), [(0.6, True), (0.61, False)])
def test_a_tune_changes_only_at_0_6_mps_or_less(speed_mps, accepted):
    road, change = world(lossless(), speed_mps=speed_mps), Retune(0, Tune(engine_level=1))
    before = road.state_hash()
    if accepted:
        road.obey(msgspec.json.decode(msgspec.json.encode(change), type=Retune))
    else:
        with pytest.raises(Refused, match="Stop the car"):
            road.obey(change)

    assert (road.state_hash() != before) == accepted == road.cars[0]["tunes"]


def test_a_tune_goes_to_one_car_or_to_its_model_and_must_be_in_range():
    grid = World(WorldSpec((Entry(car()), Entry(car("wren")), Entry(car())), pad()))
    grid.obey(Retune(2, Tune(brake_level=1)))
    assert grid.cars["tunes"].tolist() == [0, 0, 1]
    grid.obey(Retune(0, Tune(brake_level=2), whole_model=True))
    assert [entry.car.tune.brake_level for entry in grid.entries] == [2, 0, 2]
    with pytest.raises(Refused, match="engine_level is 9"):
        grid.obey(Retune(0, Tune(engine_level=9)))


def test_ride_height_is_relative_to_the_baseline_however_often_it_is_set():
    road = world()
    for _ in range(3):
        road.obey(Retune(0, Tune(ride_height_offset_m=0.03)))
        assert run(road, 3)[-1]["z_m"] == approx(0.49, abs=0.002)


def test_the_look_never_changes_the_physics_but_the_seed_does():
    def outcome(seed=1337, **look):
        road = World(WorldSpec((Entry(car(look=look)),), shipped_track("forest-stage"), seed=seed))
        run(road, 8, throttle=1.0)
        return road.state_hash()

    assert outcome() == outcome(chassis="monster-truck", paint=[1, 2, 3]) != outcome(seed=1)


@pytest.mark.parametrize(
    "setting",
    [
        GENERIC_BUILD,
        {
            "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-AVX,-AVX512F",
            "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX512_ICL AVX512_SPR",
        },
    ],
    ids=["generic CPU", "no FMA in glibc or numpy"],
)
def test_state_hashes_are_the_same_on_another_build(setting):
    folder = os.environ.get("RIG_REFERENCE_DATA")
    real = sorted(Path(folder, "tracks").glob("*.csv")) if folder else []
    tracks = ["larkhill", str(EIGHT), *map(str, real)]
    command = [sys.executable, "-m", "tests.sim.hashes", *tracks]
    other = subprocess.run(
        command, cwd=ROOT, env=os.environ | setting, capture_output=True, check=True
    )
    ours = list(hashes(tracks))

    assert other.stdout.decode().split() == ours
    assert len(set(ours)) == len(ours)


def test_tests_run_with_bounds_checked():
    road = world()
    road.states[0].ground.sample = 10**6
    with pytest.raises(IndexError):
        road.step()
