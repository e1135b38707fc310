"""The automatic gearbox against a driver who shifts at the ideal points."""

from dataclasses import replace

import numpy as np
import pytest

from sim.autopilot import Autopilot
from sim.controls import Controls
from sim.maths import RAD_S_PER_RPM
from sim.vehicles.parts.design import full_torque_nm
from sim.vehicles.parts.gearbox import rolling_rad_s
from tests.sim.driving import CARS, car, cruise, lap, run, shipped_track, some, world

GEARED = [name for name in CARS if len(car(name).drivetrain.ratios) > 1]


def on_larkhill(name, gearbox):
    return world(car(name), shipped_track("larkhill"), assists=None, gearbox=gearbox)


def ideal_lap_s(name):
    """Take whichever gear pushes hardest at each speed, with a margin against hunting."""
    road = on_larkhill(name, "sequential")
    design, pilot, row = road.designs[0], Autopilot(road, 0), road.channels(0)
    top_rad_s, best = 0.97 * design.engine.redline_rad_s, []
    gearings = [rolling_rad_s(design, 1.0, n) for n in range(1, design.driveline.top_gear + 1)]
    for speed_mps in np.arange(0.0, 120.0, 0.25):
        revs = [speed_mps * gearing for gearing in gearings]
        pushes = [
            gearing * full_torque_nm(design.engine, rad_s) * (rad_s < top_rad_s) + 1e-9 * gear
            for gear, (gearing, rad_s) in enumerate(zip(gearings, revs, strict=True))
        ]
        best.append(1 + int(np.argmax(pushes)))
    while row["laps_done"][0] < 2:
        gear, step, ready = row["gear"][0], 4 * row["speed_mps"][0], road.frame % 2 == 0
        up, down = best[int(step)] > gear, best[int(1.12 * step)] < gear
        controls = replace(pilot.controls(), shift_up=up and ready, shift_down=down and ready)
        road.set_controls(0, controls)
        road.step()
    return row["last_lap_s"][0]


@pytest.mark.parametrize("name", some(GEARED, ["marlin", "wren", "mule", "peregrine"]))
def test_a_lap_of_larkhill_is_within_four_tenths_of_ideal_shifts(name):
    by_hand_s = min(ideal_lap_s(name), lap(on_larkhill(name, "sequential"), 2)["last_lap_s"])
    row = lap(on_larkhill(name, "automatic"), 2)
    print(f"{name}: {row['last_lap_s'] - by_hand_s:+.2f} s")

    assert row["last_lap_valid"] and row["last_lap_s"] < by_hand_s + 0.4


def in_top_gear(speed_mps):
    road = world(speed_mps=75.0)
    while road.cars[0]["speed_mps"] > speed_mps:
        run(road, 0.1, brake=0.04)
    return road


def test_flooring_it_kicks_down_several_gears_at_once_and_a_light_foot_does_not():
    gentle, floored = in_top_gear(30.0), in_top_gear(30.0)
    assert set(run(gentle, 1, throttle=0.3)["gear"]) == {6}

    rows = run(floored, 0.6, throttle=1.0)
    assert set(rows["gear"]) == {2} and rows[-1]["engine_rpm"] > 4500


def test_braking_shifts_down_ready_for_a_hairpin():
    road = world(speed_mps=55.0, assists=("abs",))
    while road.cars[0]["speed_mps"] > 66 / 3.6:
        row = run(road, 0, brake=0.6)[-1]
        assert row["engine_rpm"] < 7400

    assert row["gear"] == 2 and row["engine_rpm"] > 3500


def test_it_holds_its_gear_in_a_corner_and_changes_up_on_the_straight():
    road = world(speed_mps=25.0)
    gear = cruise(road, 2, 25.0, 0.5)[-1]["gear"]
    at_mps = 0.9 * 7400 * RAD_S_PER_RPM / rolling_rad_s(road.designs[0], 1.0, gear)
    for target_mps in np.linspace(25.0, at_mps, 8):
        rows = cruise(road, 1, target_mps, 0.5)
        assert set(rows["gear"]) == {gear}
    assert rows[-1]["engine_rpm"] > 0.87 * 7400

    assert run(road, 1, lambda: Controls(throttle=0.3))[-1]["gear"] == gear + 1
