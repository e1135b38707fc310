"""The solver against textbook results."""

import math

import numpy as np
import pytest
from pytest import approx

from sim import manoeuvres, maths
from tests.sim.driving import CARS, G, car, cruise, lossless, pad, run, some, straight, world

UNYIELDING = {
    "spring_n_m": 3e5,
    "bump_n_s_m": 9000,
    "rebound_n_s_m": 9000,
    "tyre": {"vertical_n_m": 5e6},
}
NO_CAMBER_TERMS = {"pky6": 0.0, "pvy3": 0.0, "pdy3": 0.0, "pdx3": 0.0}
EVEN_TYRE = {"long_peak": 1.0, "long_peak_load": 0.0, "side_peak_load": 0.0}


@pytest.mark.parametrize("name", ["sin", "cos", "atan", "exp", "log"])
def test_own_functions_match_the_c_library(name):
    for x in np.linspace(*{"exp": (-4, 4), "log": (0.25, 4)}.get(name, (-40, 40)), 8001):
        assert getattr(maths, name)(x) == approx(getattr(math, name)(x), abs=1e-10, rel=1e-10)
        assert maths.atan2(math.sin(x), math.cos(x)) == approx(
            math.remainder(x, math.tau), abs=1e-9
        )


def test_a_dropped_car_settles_at_weight_over_four_spring_rates():
    axles = {"spring_n_m": 31000, "rest_length_m": 0.5}
    road = world(car(body={"mass_kg": 1900, "front_weight_share": 0.5}, axles=axles))
    road.place(0, 0.0, height_m=0.3, speed_mps=2.0)  # rolling, or the tyres' scrub would bind it
    rest = run(road, 6, gear=0)[-1]

    assert rest["suspension_m"] == approx(0.15, abs=0.001)
    assert rest["tyre_load_n"].sum() == approx(1900 * G, rel=1e-3)
    assert rest["z_m"] == approx(0.46, abs=0.001)
    assert rest["acceleration_mps2"][2] == approx(0.0, abs=1e-3)


def test_a_car_in_the_air_falls_freely():
    road = world(lossless())
    road.place(0, 0.0, height_m=8.0, speed_mps=20.0)
    row = run(road, 1, gear=0)[-1]

    assert (row["x_m"], row["z_m"]) == approx((20.0, 8.46 - 0.5 * G), abs=0.01)
    assert not row["tyre_load_n"].any()
    # Weightless, each wheel is drawn up by as much as it stretched its spring when it hung.
    hung_m = [car().unsprung_kg(wheel) * G / car().spring_n_m(wheel) for wheel in range(4)]
    assert row["suspension_m"] == approx(hung_m, abs=1e-4)


def test_bump_and_rebound_damping_act_each_in_its_own_direction():
    def drop(**damping):
        road = world(car(axles={"bump_n_s_m": 1500, "rebound_n_s_m": 1500} | damping))
        road.states[0].velocity_mps.z = -0.4
        heights_m = run(road, 1.2)["z_m"]
        return 0.46 - heights_m.min(), heights_m.max() - 0.46

    (dip_m, rise_m), firm_bump, firm_rebound = (
        drop(),
        drop(bump_n_s_m=6000),
        drop(rebound_n_s_m=6000),
    )
    assert firm_bump[0] < 0.8 * dip_m
    assert firm_rebound[0] == approx(dip_m, rel=0.01)
    assert firm_rebound[1] < 0.5 * rise_m


def test_the_stops_end_the_travel_in_a_hard_landing():
    road = world()
    road.place(0, 0.0, height_m=0.8)
    deepest_m = run(road, 2)["suspension_m"].max()

    assert 0.16 < deepest_m < 0.19


def test_braking_moves_mass_times_height_over_wheelbase_forwards():
    road = world(lossless(), speed_mps=45.0)
    row = run(road, 3, brake=0.4, gear=0)[-1]
    moved_n = row["tyre_load_n"][:2].sum() - 1480 * G * 0.51

    assert moved_n == approx(-1480 * row["acceleration_mps2"][0] * 0.46 / 2.7, rel=0.02)
    assert moved_n > 1000


def test_cornering_moves_mass_times_height_over_track_outwards():
    road = world(lossless(axles=UNYIELDING | {"track_m": 1.6}), speed_mps=25.0)
    row = cruise(road, 6, 25.0, 0.45)[-1]
    moved_n = 0.5 * (row["tyre_load_n"][1::2].sum() - row["tyre_load_n"][::2].sum())

    assert moved_n == approx(1480 * row["acceleration_mps2"][1] * 0.46 / 1.6, rel=0.01)
    assert moved_n > 2000


def test_an_anti_roll_bar_takes_the_transfer_onto_its_axle():
    def front_share(front_n_m, rear_n_m):
        bars = {"front": {"anti_roll_n_m": front_n_m}, "rear": {"anti_roll_n_m": rear_n_m}}
        stiff = {"spring_n_m": 50000, "roll_centre_m": 0.0, "tyre": {"vertical_n_m": 5e6}}
        road = world(lossless(axles=stiff, **bars), speed_mps=25.0)
        left, right, rear_left, rear_right = cruise(road, 5, 25.0, 0.3)[-1]["tyre_load_n"]
        return (right - left) / (right - left + rear_right - rear_left)

    assert front_share(0, 0) == approx(0.5, abs=0.02)
    assert front_share(25000, 0) == approx(2 / 3, abs=0.02)


def test_stopping_distance_follows_from_friction():
    spec = lossless(compound="sport", axles={"tyre": EVEN_TYRE, "brake_torque_nm": 6000})
    ideal_m = (100 / 3.6) ** 2 / (2 * G)
    assert ideal_m < manoeuvres.brake(spec).stop_m < 1.05 * ideal_m

    # Locked wheels slide at the formula's value for a slip of 1.
    road = world(spec, speed_mps=30.0)
    row = run(road, 1.5, brake=1.0, handbrake=1.0, gear=0)[-1]
    x = 26.0 / 1.5
    assert row["wheel_speed_rad_s"] == approx(0.0, abs=1e-9)
    sliding = math.sin(1.5 * math.atan(x - 0.2 * (x - math.atan(x))))
    assert -row["acceleration_mps2"][0] == approx(sliding * G, rel=0.01)


def test_top_speed_is_where_power_meets_drag():
    curve = [{"rpm": rpm, "share": 3000 / rpm} for rpm in range(3000, 7500, 200)]
    spec = lossless(body={"drag_area_m2": 1.5}, engine={"torque_curve": curve})
    power_w = 530 * 3000 * math.pi / 30 * 0.9

    top_mps = manoeuvres.accelerate(spec).top_speed_mps
    assert top_mps == approx((power_w / (0.5 * 1.2 * 1.5)) ** (1 / 3), rel=0.01)


def test_drag_and_downforce_grow_with_speed_squared():
    for speed_mps in (30.0, 60.0):
        spec = lossless(body={"drag_area_m2": 0.7}, axles={"downforce_area_m2": 0.5})
        row = run(world(spec, speed_mps=speed_mps), 2, gear=0)[-1]
        pressure_pa = 0.6 * row["speed_mps"] ** 2
        spinning_kg = 2 * (1.4 / 0.33**2 + 1.7 / 0.34**2)

        assert -row["acceleration_mps2"][0] * (1480 + spinning_kg) == approx(
            0.7 * pressure_pa, rel=0.02
        )
        assert row["tyre_load_n"].sum() - 1480 * G == approx(1.0 * pressure_pa, rel=0.02)


@pytest.mark.parametrize(("front", "rear"), [(20.0, 34.0), (26.0, 26.0), (34.0, 30.0)])
def test_understeer_gradient_follows_from_the_axle_stiffnesses(front, rear):
    spec = lossless(
        compound="sport",
        body={"front_weight_share": 0.56},
        axles={"differential": "open", "tyre": {"trail_m": 0.0, "terms": NO_CAMBER_TERMS}},
        steering={"compliance_deg_per_g": 0.0},
        front={"tyre": {"side_stiffness": front}},
        rear={"tyre": {"side_stiffness": rear}},
    )
    row = cruise(world(spec, speed_mps=25.0), 6, 25.0, 0.04)[-1]
    lateral_g = row["yaw_rate_rad_s"] * row["speed_mps"] / G
    extra_rad = row["steer_rad"] / 14.0 - 2.7 * row["yaw_rate_rad_s"] / row["speed_mps"]

    def compliance(stiffness, share):
        loads = 2 * share
        return loads / (stiffness * math.sin(2 * math.atan(loads / 2.0)))

    expected = compliance(front, 0.56) - compliance(rear, 0.44)
    assert extra_rad / lateral_g == approx(expected, rel=0.03, abs=1e-4)


def energy_j(road):
    design, state = road.designs[0], road.states[0]
    body = state
    total = 0.5 * design.mass_kg * sum(v * v for v in body.velocity_mps.item())
    total += design.mass_kg * G * body.position_m.z
    spins = zip(design.inertia_kg_m2.item(), body.spin_rad_s.item(), strict=True)
    total += 0.5 * sum(inertia * spin * spin for inertia, spin in spins)
    for index in range(4):
        own, wheel = design.wheels[index], state.wheels[index]
        twist_m = wheel.compression_m - state.wheels[index ^ 1].compression_m
        total += 0.5 * own.inertia_kg_m2 * wheel.spin_rad_s**2
        total += 0.5 * own.spring_n_m * wheel.compression_m**2 + own.anti_roll_n_m * twist_m**2 / 4
        total += 0.5 * wheel.load_n**2 / wheel.vertical_n_m
        x_m, y_m, _ = own.hub_m.item()
        above_mps = body.local_mps.z + body.spin_rad_s.x * y_m - body.spin_rad_s.y * x_m
        total += own.unsprung_kg * wheel.compression_mps * (above_mps + 0.5 * wheel.compression_mps)
        total -= own.unsprung_kg * G * wheel.compression_m * (1.0 - body.up.z)
    return total


@pytest.mark.parametrize("name", some(CARS, ["marlin", "mammoth"]))
@pytest.mark.parametrize("steer_rad", [0.0, 0.5, 5.0])
def test_coasting_never_gains_energy(name, steer_rad):
    for spec, track in ((lossless(name), pad()), (car(name), straight(rise_m=-100, width_m=900))):
        road = world(spec, track, speed_mps=20.0)
        energies_j = [energy_j(road)]
        for _ in range(40):
            run(road, 0.2, steer_rad=steer_rad, gear=0)
            energies_j.append(energy_j(road))

        assert np.diff(energies_j).max() < 1e-9 * energies_j[0] + 1e-3


def test_coasting_over_rough_ground_in_gear_only_loses_energy():
    road = world(track=pad(surface="dirt", roughness=1.0), speed_mps=25.0, gearbox="sequential")
    energies_j = [(run(road, 0.1), energy_j(road))[1] for _ in range(80)]

    assert np.diff(energies_j).max() < 0.0
