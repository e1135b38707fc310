"""Hover craft and pods against the closed forms of their laws."""

import math

import numpy as np
import pytest
from msgspec.structs import replace

from sim.channels import FRAME_HZ
from sim.spec import Entry, WorldSpec
from sim.track.spec import BoostPad, Point, TrackSpec
from sim.vehicles.load import load_vehicle
from sim.world import World
from tests.sim.driving import run

HOVER, POD = load_vehicle("wraith"), load_vehicle("sirocco")


def on_straight(craft, bank_deg=0.0, reverse=False, **track):
    points = tuple(Point(x_m=x_m, y_m=0.0, bank_deg=bank_deg) for x_m in (0.0, 9000.0))
    road = TrackSpec(
        version=1, name="Straight", closed=False, points=points, width_m=30.0, spacing_m=5.0,
        surface="hover-rail", reverse=reverse, **track,
    )  # fmt: skip
    return World(WorldSpec((Entry(craft, craft.usual_handling),), road))


@pytest.mark.parametrize("bank_deg", [0, 60, -60])
@pytest.mark.parametrize("damping_n_s_m", [HOVER.lift.damping_n_s_m, 2000.0])
def test_it_settles_at_its_height_with_the_frequency_and_damping_of_its_law(
    bank_deg, damping_n_s_m
):
    craft = replace(HOVER, lift=replace(HOVER.lift, damping_n_s_m=damping_n_s_m))
    world, bank_rad = on_straight(craft, bank_deg), math.radians(bank_deg)
    world.place(0, 100.0, height_m=0.4)
    rows = run(world, 8.0)
    height_m = rows["z_m"] * math.cos(bank_rad) - rows["y_m"] * math.sin(bank_rad)
    assert height_m[-1] == pytest.approx(1.8, abs=0.001)
    assert rows["speed_mps"][-1] < 0.01  # It does not slide down the bank.
    assert 2 * math.asin(rows["attitude"][-1, 1]) == pytest.approx(bank_rad, abs=0.01)

    error_m = height_m[:FRAME_HZ] - 1.8
    a, b = np.linalg.lstsq(np.c_[error_m[1:-1], error_m[:-2]], error_m[2:], rcond=None)[0]
    pole = np.log(np.roots([1.0, -a, -b])[0]) * FRAME_HZ
    mass_kg, magnet_n_m = craft.body.mass_kg, craft.lift.magnet_n_m
    natural_rad_s = math.sqrt(magnet_n_m / mass_kg)
    ratio = damping_n_s_m / (2 * mass_kg * natural_rad_s)
    assert abs(pole) == pytest.approx(natural_rad_s, rel=0.02)
    assert -pole.real / abs(pole) == pytest.approx(ratio, abs=0.01)


@pytest.mark.parametrize("craft", [HOVER, POD], ids=["hover", "pod"])
def test_top_speed_is_where_drag_meets_thrust_and_the_air_brakes_add_to_reverse_thrust(craft):
    world, body = on_straight(craft), craft.body
    top_mps = run(world, 50.0, throttle=1.0)["speed_mps"][-1]
    assert top_mps == pytest.approx(math.sqrt(craft.thrust.force_n / 0.6 / body.drag_area_m2), 0.01)
    run(world, 2.5)
    row = run(world, 0.1, brake=1.0)[-1]
    air_n = 0.6 * (body.drag_area_m2 + body.air_brake_area_m2) * row["speed_mps"] ** 2
    braking_mps2 = (air_n + craft.thrust.reverse_n) / body.mass_kg
    assert -row["acceleration_mps2"][0] == pytest.approx(braking_mps2, rel=0.02)


@pytest.mark.parametrize("reverse", [False, True])
def test_a_boost_pad_kicks_only_a_craft_that_crosses_it(reverse):
    gains_mps = []
    for offset_m in (6.0, -6.0):
        world = on_straight(HOVER, 0, reverse, boost_pads=(BoostPad(station_m=4500, offset_m=6),))
        world.place(0, 4440.0, -offset_m if reverse else offset_m, speed_mps=40.0)
        row = run(world, 3.0)[-1]
        assert row["boost_pads"] == (offset_m > 0)
        gains_mps.append(row["speed_mps"])
    assert gains_mps[0] > gains_mps[1] + 10.0


@pytest.mark.parametrize(("offset_m", "speed_mps"), [(9.0, 20.0), (-9.0, 100.0)])
def test_the_rails_centre_a_pod_by_the_difference_of_their_distances(offset_m, speed_mps):
    world = on_straight(POD)
    world.place(0, 100.0, offset_m, speed_mps=speed_mps)
    rows = run(world, 25.0, throttle=(speed_mps / 123) ** 2)
    difference_m = (15 - offset_m) - (15 + offset_m)
    assert rows["rail_force_n"][0] == pytest.approx(difference_m * POD.rails.attraction_n_m, 0.02)
    assert np.abs(rows["offset_m"][-FRAME_HZ:]).max() < 0.1
    assert not rows["impacts"][-1]


def test_a_long_boost_overheats_a_pod_and_short_ones_do_not():
    boosting, cruising = {"throttle": 1.0, "nitrous": True}, {"throttle": 1.0}
    rows = run(on_straight(POD), 16.0, **boosting)
    hot = np.flatnonzero(rows["overheated"])
    thrust = rows["pod_thrust_n"].sum(axis=1) / POD.thrust.force_n
    assert hot[0] / FRAME_HZ == pytest.approx(POD.engines.overheats_in_s, abs=0.1)
    assert thrust[hot[0] - 5] == pytest.approx(1.38, rel=0.01)
    assert thrust[hot[0] + 5] == pytest.approx(0.5, rel=0.01)
    assert (rows["overheated"][-1], rows["damage"][-1]) == (0, 1)

    world = on_straight(POD)
    for _ in range(4):
        assert not run(world, 3.0, **boosting)["overheated"].any()
        run(world, 6.0, **cruising)


def test_the_outer_engine_of_a_turning_pod_pulls_harder_and_runs_hotter():
    row = run(on_straight(POD), 1.5, steer_rad=0.5, throttle=1.0, nitrous=True)[-1]
    assert row["yaw_rate_rad_s"] > 0.1
    assert row["pod_thrust_n"][1] > row["pod_thrust_n"][0]
    assert row["pod_heat"][1] > row["pod_heat"][0]
