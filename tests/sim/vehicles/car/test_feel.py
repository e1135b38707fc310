"""What the steering column tells the hands."""

import numpy as np
import pytest
from pytest import approx

from sim.controls import Controls
from sim.manoeuvres import Cruise
from sim.track.spec import Zone
from sim.world import ColumnForces
from tests.sim.driving import CARS, car, cruise, run, some, straight, world


def wind_on(name, side=1.0):
    """Steer slowly to far past the limit at a held speed; return torque and front side force."""
    pad = world(car(name), speed_mps=20.0)
    pedals, trace = Cruise(pad), []
    for frame in range(900):
        pedals.step(20.0, side * frame / 900 * 0.36 * pad.entries[0].car.steering.ratio)
        trace.append((pad.feel(0).tyre_nm, pad.cars[0]["tyre_side_n"][:2].sum()))
    return (*np.array(trace).T, pad)


def test_a_karts_steep_caster_keeps_its_steering_heavy_up_to_the_limit():
    torque_nm, force_n, pad = wind_on("gnat")
    heaviest, grippiest = np.argmax(-torque_nm), np.argmax(force_n)

    assert np.all(np.diff(-torque_nm[: heaviest * 9 // 10 : 10]) > 0)
    assert heaviest < grippiest and 0.8 < torque_nm[grippiest] / torque_nm[heaviest] < 0.95
    assert 0.7 < -torque_nm[heaviest] / pad.reference_torque_nm(0) < 1.0  # so it does not clip


@pytest.mark.parametrize(
    "name", some([each for each in CARS if each != "gnat"], ["marlin", "wren"])
)
def test_torque_builds_with_cornering_peaks_before_grip_does_and_falls(name):
    torque_nm, force_n, pad = wind_on(name)
    heaviest, grippiest = np.argmax(-torque_nm), np.argmax(force_n)

    assert np.all(np.diff(-torque_nm[: heaviest * 9 // 10 : 10]) > 0)
    assert 0.6 < force_n[heaviest] / force_n[grippiest] < 0.92
    assert heaviest < grippiest
    assert 0.0 < torque_nm[grippiest] / torque_nm[heaviest] < 0.8
    assert -torque_nm[heaviest] == approx(pad.reference_torque_nm(0), rel=0.15)


def test_a_mirrored_corner_gives_mirrored_torque():
    left_nm, right_nm = wind_on("marlin")[0], wind_on("marlin", -1.0)[0]

    assert left_nm.min() < -5.0
    assert right_nm == approx(-left_nm, abs=1e-4)


def test_torque_is_side_force_times_trail_over_the_ratio_after_assist():
    steering = {"mechanical_trail_m": 0.03, "ratio": 15.0, "power_assist": 0.4}
    steering |= {"caster_deg": 0.0, "kingpin_deg": 0.0, "scrub_radius_m": 0.0}
    pad = world(car(steering=steering, axles={"tyre": {"trail_m": 0.0}}), speed_mps=20.0)
    cruise(pad, 6, 20.0, 0.5)
    front = pad.states.wheels[0, :2]
    side_n = (front.force_n.x * front.axle.x + front.force_n.y * front.axle.y).sum()

    assert pad.feel(0).tyre_nm == approx(-side_n * 0.03 / 15.0 * 0.6, rel=1e-5)


@pytest.mark.parametrize("side", [1.0, -1.0])
def test_the_rim_steers_into_a_rear_slide(side):
    pad = world(speed_mps=22.0)
    cruise(pad, 2, 22.0, side * 0.6)
    run(pad, 0.6, steer_rad=side * 0.6, handbrake=1.0)
    run(pad, 0.1)
    feel = pad.feel(0)

    assert side * feel.rear_slip_rad < -0.15
    assert side * feel.tyre_nm < -2.0  # from the centre, towards opposite lock

    # It falls silent only once the front wheels point along their travel.
    row = pad.cars[0]
    sideways_mps = row["velocity_mps"][1] + row["yaw_rate_rad_s"] * 1.32
    beyond_rad = np.arctan2(sideways_mps, row["velocity_mps"][0]) - side * 0.15
    run(pad, 0.07, steer_rad=14.0 * beyond_rad)
    assert side * pad.feel(0).tyre_nm > 0.0


def test_parking_is_a_spring_that_slips_and_fades_with_speed():
    def parking_nm(speed_mps, *angles_rad):
        pad = world(speed_mps=speed_mps)
        for angle_rad in angles_rad:
            run(pad, 0, steer_rad=angle_rad, gear=0)
        return pad.feel(0).parking_nm

    assert parking_nm(0.0, 0.2) == approx(2 * parking_nm(0.0, 0.1), rel=0.01)
    assert parking_nm(0.0, 2.0) == approx(-3.0, rel=0.03)
    assert parking_nm(0.0, 4.0, 2.0) == approx(3.0, rel=0.03)
    assert -1.6 < parking_nm(2.0, 2.0) < 0.0
    assert parking_nm(6.0, 2.0) == 0.0


def feels(road, frames, **held):
    road.set_controls(0, Controls(**held))
    trace = []
    for _ in range(8 * frames):
        road.tick()
        trace.append(road.feel(0))
    return ColumnForces(*np.array(trace).T)


def test_a_kerb_shakes_the_rim_far_more_than_asphalt_does():
    track = straight(roughness=1.0, zones=(Zone(from_m=0, to_m=2000, kerb=True),))

    def shake_nm(offset_m):
        road = world(track=track)
        road.place(0, 0.0, offset_m, speed_mps=20.0)
        return feels(road, 30).road_nm.std()

    assert 0.0 < 3.0 * shake_nm(0.0) < shake_nm(5.7)


@pytest.mark.parametrize("side", [1.0, -1.0])
def test_a_barrier_knocks_the_rim_away_from_itself_and_the_knock_dies_away(side):
    road = world(track=straight(run_off_m=1.0))
    road.place(0, 0.0, side * 4.0, speed_mps=30.0, heading_rad=side * 0.2)
    impact_nm = feels(road, 90).impact_nm

    assert (side * impact_nm).min() < -2.0
    assert abs(impact_nm[-1]) < 0.5


def test_yaw_acceleration_sums_to_the_yaw_rate():
    pad = world(speed_mps=25.0)
    gained_rad_s = feels(pad, 30, steer_rad=0.4).yaw_acceleration_rad_s2.sum() / 480

    assert gained_rad_s == approx(pad.cars[0]["yaw_rate_rad_s"], rel=1e-5)
    assert gained_rad_s > 0.1
