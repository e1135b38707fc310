"""The dial, the two helpers, key steering, and each assist against the same run without it."""

import numpy as np
import pytest
from pytest import approx

from sim.channels import ASSISTS
from sim.compiler.kernel import records
from sim.controls import Controls
from sim.formats.text import FileError
from sim.spec import Entry
from sim.track.line import racing_line
from sim.vehicles.car import helpers
from sim.vehicles.car.design import design_car
from sim.vehicles.parts.handling import ASSIST_TABLE, PROFILES, TIERS, highest_dial, resolve
from sim.vehicles.parts.keys import KeySteering
from sim.vehicles.parts.settings import STABILITY, HandlingDesign
from tests.sim.driving import (
    car,
    cruise,
    lap,
    pad,
    run,
    shipped_track,
    sideslip_rad,
    world,
)


def test_the_six_profiles_are_points_on_the_dial():
    assert list(PROFILES) == [
        "arcade",
        "simcade",
        "simulation",
        "drift",
        "off-road",
        "rally",
        "bike",
        "anti-grav",
        "pod-racer",
    ]
    assert (resolve("arcade").dial, resolve("arcade").steering_response) == (15, 1.35)
    assert (resolve("simulation").dial, resolve("simulation").steering_response) == (88, 0.82)
    assert resolve("arcade", 88).steering_response == approx(0.82)


def test_the_dial_blends_the_coefficients_and_the_helpers_fade_out_at_88():
    points = [resolve("simcade", dial) for dial in (0, 50, 100)]

    assert [each.coefficients.slide_limit_mps2 for each in points] == [12.5, 11.5, 10.5]
    assert [each.coefficients.slide_envelope_mps2 for each in points] == [15.5, 14.5, 13.5]
    shares = [resolve("simcade", dial).helper_share for dial in (0, 44, 87, 88, 100)]
    assert shares == approx([1.0, 0.5, 1 / 88, 0.0, 0.0])


def test_from_dial_88_every_profile_is_tyre_physics_alone():
    def path(handling, dial):
        road = world(handling=handling, dial=dial, speed_mps=30.0)
        return run(road, 2, steer_rad=1.0, throttle=0.5)["y_m"].tolist()

    assert path("arcade", 88) == path("drift", 88) == path("simulation", 100)
    assert path("arcade", 87) != path("arcade", 88)


@pytest.mark.parametrize("assist", ASSISTS)
def test_each_assist_is_allowed_up_to_its_tier_and_refused_beyond(assist):
    limit = TIERS[ASSIST_TABLE[assist].highest_tier].up_to_dial
    assert limit == highest_dial(assist)
    assert resolve("arcade", limit, (assist,)).assists == (assist,)
    assert assist not in resolve("arcade", limit + 1).assists
    with pytest.raises(FileError, match=f"{assist} assist is allowed up to"):
        resolve("arcade", limit + 1, (assist,))


@pytest.mark.parametrize("handling", PROFILES)
def test_a_wheel_maps_through_the_ratio_alone_in_every_profile(handling):
    rigid = car(steering={"ackermann": 0.0, "compliance_deg_per_g": 0.0})
    road = world(rigid, handling=handling, speed_mps=40.0)

    assert run(road, 0, steer_rad=0.7)[-1]["road_wheel_rad"] == approx([0.05, 0.05, 0, 0], abs=1e-5)
    assert run(road, 0, steer_rad=20.0)[-1]["road_wheel_rad"][0] == approx(np.radians(32))
    assert road.lock_rad(0) == approx(np.radians(32 * 14))


def test_key_steering_divides_limit_and_rate_by_speed():
    def first_and_last_rad(handling, speed_mps):
        keys = KeySteering(car(), handling)
        angles = [keys.steer_rad(1.0, speed_mps, 0.01) for _ in range(200)]
        assert [keys.steer_rad(float("nan"), speed_mps, 0.01) for _ in range(200)][-1] == 0.0
        return np.array([angles[0], angles[-1]])

    sensitivity = resolve("simcade").coefficients.steering_sensitivity_s_m
    assert first_and_last_rad("simcade", 0.0)[1] == approx(car().lock_rad)
    assert first_and_last_rad("simcade", 30.0) == approx(
        first_and_last_rad("simcade", 0.0) / (1 + 30 * sensitivity)
    )
    assert (
        first_and_last_rad("arcade", 0.0)[0] > 1.35 / 0.82 * first_and_last_rad("simulation", 0)[0]
    )


def handling_record(dial=0, **changes):
    record = records(HandlingDesign, 1)
    record[0] = design_car(Entry(car(), "arcade", dial, ()), "clear").handling
    for name, value in changes.items():
        record[name] = value
    return record[0]


@pytest.mark.parametrize(("kph", "f"), [(5, 0.15), (80, 0.5), (160, 1.0), (400, 1.6)])
def test_the_yaw_helper_follows_its_formula(kph, f):
    plain = handling_record(steering_response=1.35, yaw_damping=12.0)
    steadied = handling_record(steering_response=1.35, assists=STABILITY)

    assert helpers.yaw_rad_s2(plain, 0.5, 0.9, kph / 3.6, 0.4) == approx(
        0.5 * 1.35 * 0.9 * f - 12.0 * 0.4 * f * 0.10
    )
    assert helpers.yaw_rad_s2(plain, 0.5, -1.0, kph / 3.6, 0.0) == 0.0
    assert 0.0 < helpers.yaw_rad_s2(steadied, 0.5, 0.9, kph / 3.6, 0.0) < 0.5 * 1.35 * 0.9 * f


def test_the_slide_helper_keeps_to_its_rate_and_limits():
    def slide(sideways_mps, condition=1.0, grip=1.0, tyres=(0.0, 0.0), handbrake=0.0, **changes):
        record = handling_record(**changes)
        return helpers.slide_mps2(record, sideways_mps, condition, grip, tyres, handbrake)

    assert slide(1.0) == approx(-8.5)
    assert slide(-1.0, 0.9, 0.8, slide_scale=0.5) == approx(8.5 * 0.9 * 0.8 * 0.5)
    assert slide(-9.0, tyres=(0.0, 10.0)) == approx(2.5)
    assert slide(-9.0, tyres=(0.0, 10.0), dial=100) == approx(0.5)
    assert slide(-9.0, tyres=(0.0, 13.0)) == 0.0
    assert slide(-9.0, grip=0.5) == approx(6.25)
    assert slide(-9.0, tyres=(-12.4, 0.0)) == approx(9.3)
    assert slide(-9.0, tyres=(-10.8, 0.0), dial=100) == approx(8.1)
    assert slide(-9.0, tyres=(12.4, 0.0)) == approx(12.5)
    assert slide(1.0, handbrake=1.0) == approx(-8.5 * 0.42)
    assert slide(0.1, slide_scale=100.0) / 60 == approx(-0.08)


def test_the_helpers_tighten_a_corner_and_shorten_a_slide_but_leave_a_parked_car_alone():
    def cornering_rad_s(handling):
        return cruise(world(handling=handling, speed_mps=30.0), 3, 30.0, 0.4)[-1]["yaw_rate_rad_s"]

    def slid_m(handling):
        road = world(track=pad(surface="dirt"), handling=handling, speed_mps=20.0)
        road.states[0].velocity_mps.y = road.states[0].local_mps.y = 6.0
        return np.abs(run(road, 1.5)["velocity_mps"][:, 1]).sum() / 60

    assert cornering_rad_s("arcade") > 1.05 * cornering_rad_s("simulation")
    assert slid_m("arcade") < 0.85 * slid_m("simulation")
    # With an upright steering axis, turning the wheels does not lift the body.
    upright = car(steering={"caster_deg": 0.0, "kingpin_deg": 0.0}, axles={"camber_deg": 0.0})
    assert run(world(upright, handling="arcade"), 2, steer_rad=7.0)["speed_mps"].max() < 1e-4


def with_and_without(assist, drive, **options):
    """Return the rows of a run with an assist alone, and of the same run with none."""
    dial = highest_dial(assist)
    runs = [drive(world(dial=dial, assists=fitted, **options)) for fitted in ((assist,), ())]
    if assist not in ("racing-line", "corner-suggestion"):
        assert set(runs[0]["assists_acting"]) - {0} == {1 << ASSISTS.index(assist)}
    assert not runs[1]["assists_acting"].any()
    return runs


def test_abs_keeps_the_wheels_turning_and_the_car_steering():
    def stop(road):
        return run(road, 6, brake=1.0, steer_rad=0.5)

    assisted, bare = with_and_without("abs", stop, weather="rain", speed_mps=30.0)
    assert assisted["slip_ratio"][:120].min() > -0.3 and bare["slip_ratio"][:120].min() < -0.95
    assert assisted["distance_m"][-1] < 0.92 * bare["distance_m"][-1]
    assert assisted["y_m"][-1] > 3 * abs(bare["y_m"][-1])


def test_traction_control_ends_wheelspin_and_gains_ground():
    def launch(road):
        return run(road, 4, throttle=1.0)

    assisted, bare = with_and_without("traction", launch, weather="rain")
    assert assisted["slip_ratio"][90:].max() < 0.25 < 1.0 < bare["slip_ratio"][60:].max()
    assert assisted["x_m"][-1] > 1.1 * bare["x_m"][-1]


def power_into_a_slide(road):
    cruise(road, 1, 20.0, 0.7)
    return run(road, 3, throttle=1.0, steer_rad=0.7)


@pytest.mark.parametrize(
    ("assist", "most_rad"), [("stability", 0.25), ("anti-spin", 0.35), ("counter-steer", 0.45)]
)
def test_an_assist_catches_a_slide_that_would_be_a_spin(assist, most_rad):
    options = {"weather": "storm", "speed_mps": 20.0, "handling": "drift"}
    assisted, bare = with_and_without(assist, power_into_a_slide, **options)

    assert np.abs(sideslip_rad(assisted)).max() < most_rad
    assert np.abs(sideslip_rad(bare)).max() > 1.0
    assert np.abs(np.diff(assisted["velocity_mps"], axis=0)).max() < 0.3  # by forces alone


def test_the_steering_assist_takes_a_bend_that_the_driver_ignores():
    def hands_off(road):
        road.place(0, 1250.0, speed_mps=20.0)
        return cruise(road, 16, 20.0)

    assisted, bare = with_and_without("steering", hands_off, track=shipped_track("larkhill"))
    assert assisted["wheels_off"].max() < 4 and bare["wheels_off"].max() == 4


def test_auto_brake_slows_for_the_first_corner():
    def flat_out(road):
        rows = run(road, 16, throttle=1.0)
        return rows[: np.argmax(rows["progress_m"] > 350)]

    assisted, bare = with_and_without("auto-brake", flat_out, track=shipped_track("larkhill"))
    assert assisted["speed_mps"][-1] < 30 and bare["speed_mps"][-1] > 50


def towards_the_first_corner(road):
    return run(road, 6, throttle=0.8)


def test_the_racing_line_assist_gives_the_line_and_its_speed():
    track = shipped_track("larkhill")
    assisted, bare = with_and_without("racing-line", towards_the_first_corner, track=track)
    line = racing_line(track)

    assert assisted["line_offset_m"][-1] == approx(
        line.offset_m[int(assisted["station_m"][-1])], abs=0.05
    )
    assert assisted["line_offset_m"][-1] < -2.0  # wide, for a left-hander
    assert assisted["advised_speed_mps"][-1] < assisted["advised_speed_mps"][60]
    assert not bare["advised_speed_mps"].any() and not bare["line_offset_m"].any()


def test_corner_suggestion_names_the_next_corner():
    track = shipped_track("larkhill")
    assisted, bare = with_and_without("corner-suggestion", towards_the_first_corner, track=track)
    row = assisted[-1]

    assert row["station_m"] + row["corner_distance_m"] == approx(385, abs=15)
    assert (row["corner_turn"], row["corner_gear"]) == (1, 1)
    assert 15 < row["corner_speed_mps"] < 23
    assert not bare["corner_speed_mps"].any()


@pytest.mark.parametrize("handling", PROFILES)
def test_the_autopilot_laps_with_each_profile_and_its_own_assists(handling):
    row = lap(world(track=shipped_track("larkhill"), handling=handling, assists=None))

    assert (row["last_lap_valid"], row["resets"], row["impacts"]) == (1, 0, 0)


@pytest.mark.parametrize("handling", ["arcade", "simcade"])
def test_slamming_the_keys_from_side_to_side_at_full_throttle_does_not_spin_the_car(handling):
    road, keys = world(handling=handling, assists=None), KeySteering(car(), handling)

    def weave():
        demand = 1.0 if road.frame // 70 % 2 else -1.0
        return Controls(keys.steer_rad(demand, float(road.cars[0]["speed_mps"]), 1 / 60), 1.0)

    rows = run(road, 25, weave)[120:]
    assert rows["speed_mps"][-1] > 30
    assert np.abs(sideslip_rad(rows)).max() < 0.25
