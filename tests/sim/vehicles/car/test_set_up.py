"""Unsprung mass, alignment, pressure and fuel: closed forms, and an engineer's expectations."""

import math
from functools import cache

import numpy as np
import pytest
from pytest import approx

from rig.cars import trial
from sim.channels import TICK_HZ
from sim.controls import Controls
from sim.formats.text import FileError
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import retuned
from tests.sim.driving import G, car, cruise, lossless, press, run, shipped_track, world

STIFFNESS_PER_RAD = 26.0 * math.sin(2 * math.atan(0.5))  # the default tyre's, over its load


def even_car(**axles):
    """Return a car whose four corners are alike, each at its tyre's nominal load."""
    same = {
        "track_m": 1.6,
        "wheel_radius_m": 0.33,
        "spring_n_m": 30000,
        "rest_length_m": 0.5,
        "roll_centre_m": 0.0,
        "camber_deg": 0.0,
        "camber_gain": 0.0,
        "tyre": {"side_peak": 1.06, "side_stiffness": 26.0},
    }
    body, steering = {"front_weight_share": 0.5}, {"compliance_deg_per_g": 0.0}
    return lossless(compound="sport", body=body, steering=steering, axles=same | axles)


@pytest.mark.parametrize(("unsprung_kg", "tyre_n_m"), [(40.0, 260e3), (70.0, 180e3)])
def test_ride_and_hop_frequencies_are_a_quarter_cars(unsprung_kg, tyre_n_m):
    soft = {"bump_n_s_m": 200, "rebound_n_s_m": 200, "unsprung_kg": unsprung_kg}
    road = world(even_car(**soft, tyre={"vertical_n_m": tyre_n_m}), speed_mps=10.0)
    road.states.wheels.compression_mps[:] = 0.3
    road.states[0].velocity_mps.z = -0.1
    road.set_controls(0, Controls(gear=0))
    loads_n = [(road.tick(), road.states.wheels.load_n.mean())[1] for _ in range(8 * TICK_HZ)]

    # A real part that decays has a blunt peak, so fit the poles instead.
    wave = np.array(loads_n[::4][:240]) - 1480 * G / 4
    past = np.stack([wave[4 - lag : -lag] for lag in range(1, 5)], axis=1)
    poles = np.roots([1.0, *-np.linalg.lstsq(past, wave[4:], rcond=None)[0]])
    found_hz = np.sort(np.abs(np.log(poles.astype(complex))))[::2] * TICK_HZ / 4 / math.tau

    masses = np.diag([1480 / 4 - unsprung_kg, unsprung_kg])
    springs = np.array([[30000, -30000], [-30000, 30000 + tyre_n_m]])
    expected_hz = np.sqrt(np.sort(np.linalg.eigvals(np.linalg.solve(masses, springs)))) / math.tau
    print("ride, hop:", found_hz, expected_hz)
    assert found_hz == approx(expected_hz, rel=0.03)


@pytest.mark.parametrize("camber_deg", [-3.0, 1.5])
def test_camber_thrust_is_its_stiffness_times_the_lean(camber_deg):
    row = run(world(even_car(camber_deg=camber_deg), speed_mps=20.0), 2, gear=0)[-1]
    thrust_n = 1.0 * 1480 * G / 4 * math.sin(math.radians(camber_deg))  # pky6 is -1

    print("camber thrust:", row["tyre_side_n"][0], thrust_n)
    assert row["camber_rad"] == approx(math.radians(camber_deg), abs=1e-4)
    assert row["tyre_side_n"] == approx([thrust_n, -thrust_n] * 2, rel=0.03)


@pytest.mark.parametrize("toe_deg", [-0.3, 0.5])
def test_toe_drags_by_cornering_stiffness_times_its_square(toe_deg):
    row = run(world(even_car(toe_deg=toe_deg), speed_mps=20.0), 2, gear=0)[-1]
    moving_kg = 1480 + 2 * (1.4 + 1.7) / 0.33**2
    drag_n = STIFFNESS_PER_RAD * 1480 * G * math.radians(toe_deg) ** 2

    print("toe drag:", -row["acceleration_mps2"][0] * moving_kg, drag_n)
    assert -row["acceleration_mps2"][0] * moving_kg == approx(drag_n, rel=0.03)
    assert row["road_wheel_rad"] == approx(np.radians([-toe_deg, toe_deg] * 2), abs=1e-6)


@pytest.mark.parametrize("gain", [0.0, 0.5, 1.0])
def test_camber_gain_takes_back_its_share_of_the_roll(gain):
    rigid = even_car(camber_gain=gain, tyre={"vertical_n_m": 5e6})
    row = cruise(world(rigid, speed_mps=25.0), 5, 25.0, 0.6)[-1]
    w, x, y, z = row["attitude"]
    roll_rad = math.asin(2 * (y * z + w * x))

    assert roll_rad > 0.02
    # What the two sides have in common comes from the axle's heave.
    assert np.diff(row["camber_rad"][2:])[0] / 2 == approx(
        (1 - gain) * roll_rad, abs=0.03 * roll_rad
    )


def test_compliance_gives_up_its_degrees_at_one_g():
    steering = {"compliance_deg_per_g": 0.6, "mechanical_trail_m": 0.05}
    spec = lossless(steering=steering, axles={"tyre": {"trail_m": 0.0}})
    row = cruise(world(spec, speed_mps=25.0), 5, 25.0, 0.3)[-1]

    lost_deg = -math.degrees(row["steer_yield_rad"][:2].mean())
    assert lost_deg == approx(0.6 * row["tyre_side_n"][:2].sum() / (0.51 * 1480 * G), rel=0.01)


def test_one_braked_wheel_pulls_the_rim_by_the_scrub_radius():
    def pull_nm(scrub_radius_m):
        steering = {"scrub_radius_m": scrub_radius_m, "power_assist": 0.0, "caster_deg": 0.0}
        road = world(lossless(steering=steering, axles={"tyre": {"trail_m": 0.0}}), speed_mps=30.0)
        road.designs.wheels.brake_nm[0, 1:] = 0.0
        row = run(road, 0.5, brake=0.15, gear=0)[-1]
        return 14.0 * road.feel(0).tyre_nm / -row["tyre_long_n"][0]

    assert pull_nm(0.06) - pull_nm(0.0) == approx(0.06, rel=0.05)
    assert pull_nm(-0.02) < pull_nm(0.0) - 0.015


def test_pressure_follows_temperature_as_a_gas_does():
    road = world(car(axles={"pressure_kpa": 200.0}), tyre_wear=True, gearbox="sequential")
    assert run(road, 0)[-1]["tyre_pressure_kpa"] == approx(200.0, abs=0.01)
    row = run(road, 30, throttle=1.0, steer_rad=7.0)[-1]

    assert row["tyre_temperature_c"][2] > 100.0
    kelvin = (row["tyre_temperature_c"] + 273.15) / (75.0 + 273.15)
    assert row["tyre_pressure_kpa"] == approx(301.3 * kelvin - 101.3, rel=1e-4)


def test_fuel_burns_with_the_engines_work_and_the_car_gets_lighter():
    spec = lossless(body={"drag_area_m2": 6.0}, engine={"braking_share": 0.0})
    road = world(spec, fuel_use=True, speed_mps=35.0)
    before = cruise(road, 20, 35.0)[-1]
    after = cruise(road, 60, 35.0)[-1]
    work_kwh = 0.6 * 6.0 * 35.0**3 * 60 / 0.9 / 3.6e6

    burnt_kg = before["fuel_kg"] - after["fuel_kg"]
    assert burnt_kg == approx(0.24 * work_kwh, rel=0.05)
    assert before["tyre_load_n"].sum() - after["tyre_load_n"].sum() == approx(
        burnt_kg * G, rel=0.05
    )


def test_a_dry_car_stops_until_a_reset_brings_a_quarter_tank():
    road = world(car(tune={"fuel_kg": 20.0}), fuel_use=True)
    road.states[0].engine.burnt_kg = 19.99
    row = run(road, 8, throttle=1.0, starter=True)[-1]
    assert (row["fuel_kg"], row["engine_running"]) == (0.0, 0)

    assert press(road, reset=True)["fuel_kg"] == approx(0.25 * 59.2, abs=0.01)
    assert run(road, 3, throttle=1.0)[-1]["speed_mps"] > 5.0


def test_a_pit_stop_refuels_at_three_kilograms_a_second():
    road = world(track=shipped_track("larkhill"), fuel_use=True)
    road.states[0].engine.burnt_kg = 30.0
    road.place(0, road.road.pit.station_m, road.road.pit.offset_m)

    assert run(road, 9.5, handbrake=1.0)[-1]["fuel_kg"] < 30.0
    assert run(road, 1, handbrake=1.0)[-1]["fuel_kg"] == approx(59.2, abs=0.01)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("marlin", "fuel_kg=80", "its tank holds 59.2 kg"),
        ("ion", "fuel_kg=5", "a motor burns none"),
        ("gnat", "front_unsprung_kg=40", "14 kg at most"),
        ("marlin", "front_camber_deg=-12", "-8 to 4 deg"),
    ],
)
def test_a_set_up_that_the_car_cannot_take_is_refused(name, change, message):
    with pytest.raises(FileError, match=message):
        retuned(car(name), [change])


@cache
def figures(change):
    measured, _ = trial.run(retuned(car(), change.split()), "clear")
    return {figure.key: figure.value for figure in measured}


# From the first tune to the second, these figures of `rig car test` rise, and those fall.
EXPECTED = [
    ("front_camber_deg=0", "front_camber_deg=-2.5", "cornering_g stop_from_100_kmh_m", ""),
    ("front_camber_deg=-2.5", "front_camber_deg=-8", "stop_from_100_kmh_m", "cornering_g"),
    ("rear_camber_deg=-1", "rear_camber_deg=-5", "to_100_kmh_s", ""),
    ("front_camber_gain=0", "front_camber_gain=1", "cornering_g", "understeer_deg_per_g"),
    ("rear_camber_gain=0", "rear_camber_gain=1", "understeer_deg_per_g", ""),
    ("front_toe_deg=0", "front_toe_deg=-1", "", "top_speed_kmh"),
    ("front_toe_deg=-0.4", "front_toe_deg=0.4", "", "understeer_deg_per_g"),
    ("rear_toe_deg=-0.3", "rear_toe_deg=0.3", "understeer_deg_per_g", ""),
    (
        "front_pressure_kpa=220",
        "front_pressure_kpa=150",
        "understeer_deg_per_g",
        "cornering_g top_speed_kmh",
    ),
    (
        "front_pressure_kpa=220",
        "front_pressure_kpa=320",
        "top_speed_kmh",
        "cornering_g understeer_deg_per_g",
    ),
    ("rear_pressure_kpa=220", "rear_pressure_kpa=150", "step_response_s", "understeer_deg_per_g"),
    ("caster_deg=2", "caster_deg=8", "column_peak_nm", ""),
    ("scrub_radius_m=0", "scrub_radius_m=0.08", "bump_kick_nm", ""),
    ("ackermann=0", "ackermann=1", "", "full_lock_scrub_deg"),
    ("compliance_deg_per_g=0", "compliance_deg_per_g=1", "understeer_deg_per_g", ""),
    ("fuel_kg=59", "fuel_kg=5", "cornering_g", "to_200_kmh_s"),
    ("front_unsprung_kg=30", "front_unsprung_kg=90", "load_variation_percent", ""),
    ("rear_unsprung_kg=30", "rear_unsprung_kg=90", "load_variation_percent", ""),
]


@pytest.mark.parametrize(("first", "second", "rising", "falling"), EXPECTED)
def test_a_key_moves_the_test_figures_as_an_engineer_expects(first, second, rising, falling):
    before, after = figures(first), figures(second)

    assert [key for key in rising.split() if not after[key] > before[key]] == []
    assert [key for key in falling.split() if not after[key] < before[key]] == []


def test_every_key_that_sets_up_the_chassis_has_an_expectation():
    keys = Tune.__struct_fields__[Tune.__struct_fields__.index("front_camber_deg") :]

    assert set(keys) == {first.partition("=")[0] for first, *_ in EXPECTED}
