"""Engine, clutch, gearbox, differentials and brakes, driven through the controls."""

import math

import numpy as np
import pytest
from pytest import approx

from sim.controls import Controls
from sim.track.spec import Zone
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import retuned, with_tune
from tests.sim.driving import car, cruise, lossless, press, run, straight, world

RPM = math.pi / 30
REDLINE_RPM = 7400
RPM_PER_MPS = np.array([0, 3.0, 2.1, 1.58, 1.24, 1.0, 0.8]) * 3.5 / 0.34 / RPM
MPH = 0.44704


def crank_nm(spec, rpm, seconds=0.05, **controls):
    """Hold the engine at a speed, as a dynamometer does, and return its torque."""
    road = world(spec)
    road.set_controls(0, Controls(**{"throttle": 1.0, "gear": 1, "clutch": 1.0} | controls))
    engine = road.states[0].engine
    for _ in range(round(seconds * 480)):
        engine.speed_rad_s = rpm * RPM
        road.tick()
    return (engine.speed_rad_s - rpm * RPM) * 480 * spec.engine.inertia_kg_m2 / 0.9


@pytest.mark.parametrize(
    ("rpm", "share"), [(850, 0.62), (2925, 0.81), (5000, 1.0), (6200, 0.86), (7399, 0.72)]
)
def test_the_default_torque_curve(rpm, share):
    assert crank_nm(car(), rpm) == approx(530 * share, rel=1e-3)


def test_a_car_may_give_its_own_torque_table():
    table = [{"rpm": 1000, "share": 0.2}, {"rpm": 3000, "share": 1.0}, {"rpm": 7000, "share": 0.5}]

    assert crank_nm(car(engine={"torque_curve": table}), 2000) == approx(530 * 0.6)


def test_boost_lags_and_then_multiplies_torque():
    turbo = car(engine={"boost_kpa": 110, "turbo_lag_s": 0.5})

    assert crank_nm(turbo, 5000, 0.5) == approx(530 * (1 + 0.5 * (1 - 1 / math.e)), rel=0.01)
    assert crank_nm(turbo, 5000, 4.0) == approx(530 * (1 + 110 / 220), rel=0.001)


def test_the_engine_idles_revs_to_its_limiter_and_falls_back():
    road = world()
    assert run(road, 2, gear=0)[-1]["engine_rpm"] == approx(850, rel=0.01)
    rows = run(road, 3, gear=0, throttle=1.0)[-60:]

    assert rows["engine_rpm"] == approx(REDLINE_RPM, rel=0.025)
    assert set(rows["limiter"]) == {0, 1}
    assert run(road, 8, gear=0)[-1]["engine_rpm"] == approx(850, rel=0.01)


def test_engine_braking_slows_the_car_in_gear_only():
    def lost_mps(gear):
        return 25.0 - run(world(lossless(), speed_mps=25.0), 2, gear=gear)[-1]["speed_mps"]

    assert lost_mps(0) < 0.05
    assert lost_mps(2) > 1.5 * lost_mps(4) > 0.5


def test_an_engine_with_too_little_cooling_overheats_and_loses_power():
    def flat_out(cooling):
        return run(world(car(engine={"cooling": cooling})), 120, throttle=1.0)[-1]

    cool, hot = flat_out(1.3), flat_out(0.3)
    assert cool["engine_temperature_c"] < 100 and hot["engine_temperature_c"] > 130
    assert hot["speed_mps"] < 0.93 * cool["speed_mps"]


def test_the_engine_stalls_against_the_brakes_and_the_starter_brings_it_back():
    road = world(gearbox="h-pattern", auto_clutch=False)
    assert run(road, 1, gear=1, clutch=1.0)[-1]["engine_running"]
    stalled = run(road, 1, gear=1, brake=1.0)[-1]
    assert (stalled["engine_running"], round(stalled["engine_rpm"])) == (0, 0)
    assert not run(road, 1, gear=1, clutch=1.0, throttle=1.0)[-1]["engine_running"]

    cranking = run(road, 0.5, gear=1, clutch=1.0, starter=True)[-1]
    assert not cranking["engine_running"] and 180 < cranking["engine_rpm"] < 320
    assert run(road, 0.5, gear=1, clutch=1.0, starter=True)[-1]["engine_running"]
    assert run(road, 1, gear=1, clutch=1.0)[-1]["engine_rpm"] == approx(850, rel=0.02)


def test_a_half_pressed_clutch_slips_and_a_released_one_locks():
    road = world(gearbox="h-pattern", auto_clutch=False)
    run(road, 0.5, gear=1, clutch=1.0, throttle=0.5)
    slipping = run(road, 1, gear=1, clutch=0.55, throttle=0.5)[-1]
    locked = run(road, 2, gear=1, throttle=0.3)[-1]

    def shaft_rpm(row):
        return row["wheel_speed_rad_s"][2:].mean() * 10.5 / RPM

    assert slipping["speed_mps"] > 1.0 and slipping["engine_rpm"] > 2 * shaft_rpm(slipping)
    assert locked["engine_rpm"] == approx(shaft_rpm(locked), rel=1e-4)


def test_a_lever_needs_the_clutch():
    road = world(gearbox="h-pattern", auto_clutch=False, speed_mps=25.0)
    run(road, 1, gear=0)

    assert run(road, 0.2, gear=3)[-1]["gear"] == 0
    assert run(road, 0, gear=3, clutch=1.0)[-1]["gear"] == 3


def shifts(rows):
    """Return the frame of each shift, and the share of the redline that the shaft had before it."""
    frames = np.flatnonzero(np.diff(rows["gear"]))
    wheels_mps = rows["wheel_speed_rad_s"][frames, 2:].mean(axis=1) * 0.34
    return frames, wheels_mps * RPM_PER_MPS[rows["gear"][frames]] / REDLINE_RPM


def test_the_automatic_changes_up_at_85_and_down_at_30_percent_of_the_redline():
    road = world()
    _, up = shifts(run(road, 40, throttle=0.8))
    _, down = shifts(run(road, 40, brake=0.1))

    assert up == approx([0.853] * 5, abs=0.004)
    assert down == approx([0.298] * 5, abs=0.003)


def test_automatic_shifts_are_at_least_0_4_s_apart():
    road = world(car(drivetrain={"ratios": [2.0, 1.98, 1.96, 1.94]}))
    frames, _ = shifts(run(road, 12, throttle=0.8))

    assert np.diff(frames).min() == 24


def test_a_paddle_shifts_once_a_press_and_never_into_an_over_rev():
    most_mps = REDLINE_RPM / RPM_PER_MPS[2]
    for speed_mps, gear in ((most_mps + 0.5, 3), (most_mps - 0.5, 2)):
        road = world(gearbox="sequential", speed_mps=speed_mps)
        assert road.cars[0]["gear"] == 3
        assert press(road, shift_down=True)["gear"] == gear
    assert run(road, 1, shift_up=True)[-1]["gear"] == 3


@pytest.mark.parametrize(("speed_mps", "swaps"), [(0.78, True), (0.84, False)])
@pytest.mark.parametrize("way", [1, -1])
def test_forward_and_reverse_swap_only_under_0_8_mps(speed_mps, swaps, way):
    for asked in ({"gear": -way}, {"shift_down" if way > 0 else "shift_up": True}):
        road = world(lossless(), speed_mps=way * speed_mps)
        assert run(road, 0, **asked)[-1]["gear"] == (-way if swaps else way)


def test_keys_back_up_on_the_brake_and_drive_off_on_the_throttle():
    road = world(brake_reverses=True, speed_mps=10.0, assists=("abs", "traction"))

    assert run(road, 4, brake=1.0)[-1]["velocity_mps"][0] < -3.0
    assert run(road, 5, throttle=1.0)[-1]["velocity_mps"][0] > 3.0


def test_two_pedals_change_direction_on_a_double_tap_and_never_on_a_held_brake():
    road = world()

    def tap(pause_s):
        run(road, 0.15, brake=0.6)
        return run(road, pause_s)[-1]["gear"]

    assert run(road, 3, brake=1.0)[-1]["gear"] == run(road, 1)[-1]["gear"] == 1
    assert [tap(1.0), tap(1.0), tap(0.15), tap(0.15)] == [1, 1, 1, -1]
    assert run(road, 2, throttle=0.4)[-1]["velocity_mps"][0] < -1.0
    run(road, 3, brake=1.0)
    run(road, 1)
    assert [tap(0.15), tap(0.15)] == [-1, 1]


def test_an_upshift_in_the_45_ms_window_is_perfect_and_earns_a_little_speed():
    road = world(gearbox="sequential", speed_mps=34.0)
    start, ideal_rpm = road.snapshot(), road.designs[0].driveline.ideal_shift_rad_s[4] / RPM
    rpm = run(road, 4, throttle=1.0)["engine_rpm"]
    passing = int(np.argmax(rpm >= ideal_rpm))
    ideal_frame = passing + (ideal_rpm - rpm[passing - 1]) / (rpm[passing] - rpm[passing - 1])
    speeds_mps = {True: [], False: []}
    for frame in range(passing - 4, passing + 6):
        road.restore(start)
        run(road, frame / 60, throttle=1.0)
        row = run(road, (passing + 120 - frame) / 60, throttle=1.0, shift_up=True)[-1]
        perfect = bool(abs(frame - ideal_frame) / 60 <= 0.0225)
        assert row["perfect_shifts"] == perfect
        speeds_mps[perfect].append(row["speed_mps"])

    assert 0.03 < min(speeds_mps[True]) - max(speeds_mps[False]) < 0.3


@pytest.mark.parametrize(("level", "mph"), list(enumerate([80, 88, 96, 104, 112])))
def test_engine_levels_raise_the_governed_speed_from_the_baseline(level, mph):
    spec = retuned(car(engine={"governor_mps": 80 * MPH}), ["stage-4", f"engine_level={level}"])
    speeds_mph = run(world(spec), 20, throttle=1.0)["speed_mps"] / MPH

    assert 0.995 * mph < speeds_mph[-1] <= speeds_mph.max() < mph


def test_the_governor_eases_drive_over_the_last_half_percent_and_never_brakes():
    def load(share):
        road = world(car(engine={"governor_mps": 40.0, "braking_share": 0}), speed_mps=40.0 * share)
        road.set_controls(0, Controls(throttle=1.0))
        road.tick()
        return road.states[0].engine.load

    assert [load(0.994), load(0.9975), load(1.0)] == approx([1.0, 0.5, 0.0], abs=1e-6)
    over = world(lossless(engine={"governor_mps": 40.0}), speed_mps=45.0)
    assert run(over, 3, throttle=1.0)[-1]["speed_mps"] == approx(45.0, abs=0.01)


def test_nitrous_rises_to_its_figure_and_runs_out():
    assert crank_nm(car(), 5000, 0.25, nitrous=True) == approx(530 * 1.11, rel=0.002)
    assert crank_nm(car(), 5000, 1.0, nitrous=True) == approx(530 * 1.22, rel=0.002)
    assert crank_nm(car("bison"), 3900, 1.0, nitrous=True) == approx(680 * 1.38, rel=0.002)
    rows = run(world(car(nitrous={"charge_s": 2}), speed_mps=40), 3, throttle=1.0, nitrous=True)

    assert (rows["power_bonus"] > 0).sum() == approx(120, abs=1)
    assert rows["nitrous_left"][[59, -1]] == approx([0.5, 0.0])


@pytest.mark.parametrize(
    ("layout", "front_share"), [("front", 1.0), ("rear", 0.0), ("all", 0.4), ("locked-4x4", 0.45)]
)
def test_each_layout_drives_its_wheels(layout, front_share):
    spec = lossless(drivetrain={"layout": layout, "centre_lock": 0.0})
    pushes_n = run(world(spec, speed_mps=30.0), 1.5, throttle=0.7)[-1]["tyre_long_n"]

    assert pushes_n[:2].sum() / pushes_n.sum() == approx(front_share, abs=0.06)


def test_a_locked_4x4_turns_both_axles_together_where_an_open_one_spins():
    def front_over_rear(layout):
        spec = car("mule", drivetrain={"layout": layout, "centre_lock": 0.0})
        spins = run(world(spec, weather="ice"), 2, throttle=1.0, gear=1)[-1]["wheel_speed_rad_s"]
        return spins[:2].sum() / spins[2:].sum()

    assert front_over_rear("locked-4x4") == approx(1.0, abs=1e-3)
    assert abs(front_over_rear("all") - 1.0) > 0.3


def test_a_limited_slip_differential_drives_the_wheel_that_grips():
    def on_split_grip(differential):
        track = straight(zones=(Zone(from_m=0, to_m=2000, verge="snow"),))
        road = world(car(rear={"differential": differential}), track)
        road.place(0, 0.0, 6.0)
        return run(road, 1.2, throttle=0.7, gear=1)[-1]["tyre_long_n"][2:]

    (icy_n, dry_n), (locked_icy_n, locked_dry_n) = map(on_split_grip, ("open", "limited-slip"))
    assert locked_dry_n - locked_icy_n > dry_n - icy_n + 700


@pytest.mark.parametrize(("bias", "share"), [(None, 4700 / 6700), (0.5, 0.5)])
def test_brake_torque_splits_by_the_bias(bias, share):
    road = world(with_tune(lossless(), Tune(brake_bias=bias)), speed_mps=30.0)
    row = run(road, 1, brake=0.3, gear=0)[-1]
    slowing_rad_s2 = -row["acceleration_mps2"][0] / np.array([0.33, 0.34])
    torques_nm = -2 * row["tyre_long_n"][::2] * [0.33, 0.34] + 2 * slowing_rad_s2 * [1.4, 1.7]

    assert torques_nm == approx(0.3 * 6700 * np.array([share, 1 - share]), rel=0.01)


def test_the_handbrake_locks_the_rear_wheels_alone():
    spins = run(world(speed_mps=20.0), 0.5, handbrake=1.0)[-1]["wheel_speed_rad_s"]

    assert spins[2:] == approx(0.0, abs=1e-6)
    assert spins[:2].min() > 40


def test_brakes_heat_fade_and_cool():
    road, slowing_mps2 = world(), []
    for _ in range(14):
        road.place(0, 0.0, speed_mps=70.0)
        rows = run(road, 4, brake=0.5, gear=0)
        slowing_mps2.append(-rows["acceleration_mps2"][60, 0])
    hot_c = rows["brake_temperature_c"][-1, 0]

    assert hot_c > 600 and slowing_mps2[-1] < 0.8 * slowing_mps2[0]
    assert cruise(road, 60, 40.0)[-1]["brake_temperature_c"][0] < 0.4 * hot_c
