"""Barriers, damage, pit stops, resets and recovery."""

import numpy as np
import pytest
from pytest import approx

from sim.controls import Controls
from sim.track.spec import PitBox
from tests.sim.driving import car, lossless, press, run, straight, uprightness, world

WALLED = straight(run_off_m=1.0, pit=PitBox(station_m=700, offset_m=3.0))


def crash(speed_mps, spec=None, **entry):
    """Coast square into the wall, and return the world once the car has stopped."""
    road = world(spec or lossless(), WALLED, **entry)
    road.place(0, 0.0, 4.0, speed_mps=speed_mps, heading_rad=np.pi / 2)
    run(road, 0.7, gear=0)
    run(road, 3, brake=1.0, gear=0)
    return road


@pytest.mark.parametrize(("speed_mps", "tier"), [(1.8, 0), (8, 1), (25, 2), (38, 3), (46, 4)])
def test_damage_tiers_follow_the_closing_speed(speed_mps, tier):
    row = crash(speed_mps).cars[0]

    assert (row["damage"], row["visible_damage"], row["retired"]) == (tier, tier, tier == 4)
    assert row["impact_mps"] == approx(speed_mps, rel=0.02)
    assert row["impacts"] == 1


def test_a_barrier_holds_at_any_speed_and_gives_back_little():
    road = world(track=WALLED)
    road.place(0, 0.0, speed_mps=100.0, heading_rad=np.pi / 2)
    rows = run(road, 1, gear=0)

    assert rows["offset_m"].max() < 7.0 - 2.0
    assert rows["speed_mps"][10:].max() < 25.0


def test_a_glancing_blow_scuffs_and_the_car_carries_on():
    road = world(track=WALLED)
    road.place(0, 0.0, 4.0, speed_mps=50.0, heading_rad=0.13)
    row = run(road, 2, throttle=0.3)[-1]

    assert row["damage"] == 1 and row["speed_mps"] > 42 and abs(row["yaw_rad"]) < 0.3


def test_both_ends_of_an_open_track_are_walls():
    for station_m, heading_rad in ((-190.0, np.pi), (1790.0, 0.0)):
        road = world(track=WALLED)
        road.place(0, station_m, speed_mps=20.0, heading_rad=heading_rad)
        rows = run(road, 2, gear=0)
        assert rows["impacts"][-1] == 1 and 0 < rows["x_m"].min() < rows["x_m"].max() < 2000


def push_mps2(road):
    road.place(0, 0.0, speed_mps=35.0)
    return run(road, 0.8, throttle=1.0, gear=3)[-1]["acceleration_mps2"][0]


def test_power_scales_by_the_tiers_loss_unless_damage_is_cosmetic():
    flat = [{"rpm": 1000, "share": 1.0}, {"rpm": 7000, "share": 1.0}]
    spec = lossless(engine={"torque_curve": flat})
    whole_mps2 = push_mps2(crash(1.8, spec))

    assert push_mps2(crash(25, spec)) / whole_mps2 == approx(1 - 0.12, abs=0.01)
    assert push_mps2(crash(38, spec)) / whole_mps2 == approx(1 - 0.35, abs=0.01)
    cosmetic = crash(46, spec, damage="cosmetic")
    assert (cosmetic.cars[0]["damage"], cosmetic.cars[0]["retired"]) == (4, 0)
    assert push_mps2(cosmetic) / whole_mps2 == approx(1.0, abs=0.01)


def test_a_totalled_car_stays_out_after_a_reset():
    road = crash(46)
    press(road, reset=True)
    row = run(road, 3, throttle=1.0, starter=True)[-1]

    assert (row["retired"], row["engine_running"]) == (1, 0) and row["speed_mps"] < 0.01


def test_a_car_may_forbid_visible_damage_past_scuffed():
    row = crash(38, lossless(look={"visible_damage": False})).cars[0]

    assert (row["damage"], row["visible_damage"]) == (3, 1)


def test_a_pit_stop_takes_time_and_gives_new_tyres_and_a_whole_car():
    road = crash(25, tyre_wear=True)
    road.place(0, 0.0, speed_mps=50.0)
    run(road, 4, brake=1.0, handbrake=1.0)
    road.place(0, 500.0, 3.0)
    rows = run(road, 15)
    done = int(np.argmax(rows["pit_stops"]))

    assert done / 60 == approx(4 + 20 * (23 / 43) ** 2, abs=0.15)
    assert rows["pit_left_s"][0] == approx(done / 60, abs=0.05)
    assert rows["damage"][done - 1] == 2 and rows["tyre_wear"][done - 1].min() > 0.001
    assert rows["damage"][done] == 0 and not rows["tyre_wear"][done].any()
    assert rows["pit_stops"][-1] == 1


@pytest.mark.parametrize(("offset_m", "speed_mps"), [(0.0, 0.0), (3.0, 0.9)])
def test_nothing_is_served_beside_the_box_or_on_the_move(offset_m, speed_mps):
    road = world(lossless(), WALLED)
    road.place(0, 495.0, offset_m, speed_mps=speed_mps)

    assert not run(road, 8, gear=0)["pit_left_s"].any()


def fall_through(road, ahead_m=0.0, depth_m=1.05):
    position = road.states[0].position_m
    position.x, position.z = position.x + ahead_m, -depth_m
    return run(road, 0)[-1]


def parked_askew():
    road = crash(25)
    road.place(0, 100.0, 3.0, heading_rad=0.5)
    run(road, 0.5, brake=1.0)
    return road


def test_a_car_that_falls_through_returns_to_its_safe_pose_frozen_and_unrepaired():
    road = parked_askew()
    assert fall_through(road, 30.0, depth_m=0.9)["resets"] == 0
    row = fall_through(road)

    assert (row["resets"], row["damage"], row["speed_mps"]) == (1, 2, 0.0)
    pose = (row["station_m"], row["offset_m"], row["yaw_rad"], row["z_m"])
    assert pose == approx((100.0, 3.0, 0.5, 0.46 + 0.15), abs=0.01)
    assert (run(road, 0.5, throttle=1.0)["z_m"] == row["z_m"]).sum() == 9  # 150 ms


def test_a_safe_pose_over_40_m_away_is_not_used():
    assert fall_through(parked_askew(), 39.0)["station_m"] == approx(100.0, abs=0.1)
    row = fall_through(parked_askew(), 41.0)

    assert (row["station_m"], row["offset_m"]) == approx((141.0, 0.0), abs=0.1)


@pytest.mark.parametrize(("flipped_s", "offset_m"), [(3.9, 3.0), (4.1, 0.0)])
def test_a_safe_pose_over_4_s_old_is_not_used(flipped_s, offset_m):
    road = parked_askew()
    road.place(0, 105.0, -2.0, height_m=0.6, roll_rad=np.pi)
    run(road, flipped_s)

    assert fall_through(road)["offset_m"] == approx(offset_m, abs=0.01)


def test_recovery_waits_5_s_before_it_acts_again():
    road = parked_askew()
    fall_through(road)
    run(road, 1)
    fall_through(road)

    assert 62 + np.argmax(run(road, 5)["resets"] == 2) == approx(300, abs=1)


def test_flying_and_lying_on_the_roof_never_trigger_it_but_the_driver_can_reset():
    road = world(car(), WALLED, damage="cosmetic")
    road.place(0, 100.0, 2.0, height_m=12.0, roll_rad=np.pi)
    row = run(road, 10)[-1]
    assert uprightness(row) < -0.9 and row["resets"] == 0 and row["impacts"] > 0

    row = run(road, 2, lambda: Controls(reset=True))[-1]
    assert uprightness(row) > 0.99 and (row["resets"], row["lap_valid"]) == (1, 0)
    assert (row["station_m"], row["offset_m"]) == approx((100.0, 0.0), abs=0.5)
