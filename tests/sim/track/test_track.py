"""The road, the ground that the solver finds on it, racing lines and lap timing."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from sim.autopilot import Autopilot
from sim.channels import SURFACES
from sim.compiler.kernel import records
from sim.formats.text import FileError
from sim.physics.ground import locate
from sim.physics.state import Ground
from sim.track.course import course_records, sample_records
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import Point, TrackSpec, Zone
from tests.sim.driving import (
    TRACKS,
    G,
    car,
    cruise,
    lap,
    lossless,
    press,
    run,
    shipped_track,
    straight,
    world,
)


def ring(radius_m=60.0, bank_deg=0.0, **changes):
    angles = np.arange(48) * math.tau / 48
    points = tuple(
        Point(x_m=radius_m * math.cos(a), y_m=radius_m * math.sin(a), bank_deg=bank_deg)
        for a in angles
    )
    return TrackSpec(version=1, name="Ring", shape="spline", points=points, **changes)


def test_a_ring_has_its_length_curvature_and_normals():
    road = build_road(ring(bank_deg=-10.0))

    assert road.length_m == approx(math.tau * 60, rel=2e-3)
    assert road.curvature_per_m == approx(1 / 60, rel=0.01)
    assert road.normal_x == approx(-road.x_m / 60, abs=2e-3)
    assert road.bank_rad == approx(math.radians(-10))
    assert road.ground_point(0, [-6.0, 6.0])[:, 2] == approx([1.058, -1.058], abs=1e-3)


def test_corners_are_arcs_of_their_radius():
    corners = [(200, 0), (200, 200), (-200, 200), (-200, 0)]
    points = (Point(x_m=0, y_m=0), *(Point(x_m=x, y_m=y, radius_m=50) for x, y in corners))
    road = build_road(TrackSpec(version=1, name="Box", points=points))

    # Easing into and out of an arc cuts it a little.
    assert road.length_m == approx(1200 - 400 + math.tau * 50, rel=0.002)
    assert road.curvature_per_m.max() == approx(1 / 50, rel=0.01)
    assert road.kerb_left_m[road.sample_at(190)] == approx(1.2)
    assert road.kerb_left_m[road.sample_at(50)] == 0.0


def test_a_hairpin_tighter_than_the_road_is_wide_is_narrowed_inside_and_can_be_driven():
    corners = [(200, 0, 6), (200, 13, 6), (100, 13, 40), (-100, 120, 20), (-100, 0, 20)]
    points = (Point(x_m=0, y_m=0), *(Point(x_m=x, y_m=y, radius_m=r) for x, y, r in corners))
    track = TrackSpec(version=1, name="Pin", points=points, width_m=12.5)
    road = build_road(track)

    assert (road.barrier_left_m * road.curvature_per_m).max() < 0.85
    assert lap(world(track=track, assists=None))["last_lap_valid"]


@pytest.mark.parametrize("name", TRACKS)
def test_the_solver_drives_on_the_surface_that_is_drawn(name):
    track = replace(shipped_track(name), roughness=0.0)
    road, chance = build_road(track), np.random.default_rng(1)
    course = course_records(track, "clear", 1337)[0]
    samples, ground = sample_records(track, False), records(Ground, 1)[0]
    for sample in chance.integers(12, len(road.x_m) - 12, 40):
        creases_m = road.creases_m()[sample]
        offset_m = np.interp(chance.uniform(0, 7), range(8), creases_m)
        x_m, y_m, z_m = road.ground_point(sample, offset_m)
        ground.sample = sample + chance.integers(-8, 8)
        locate(course, samples, ground, x_m, y_m)

        found = (ground.station_m, ground.offset_m, ground.height_m)
        assert found == approx((road.station_m[sample], offset_m, z_m), abs=1e-6)
        flat_m = np.interp(offset_m, creases_m, road.ground_point(sample, creases_m)[:, 2])
        assert flat_m == approx(z_m, abs=1e-9)


def test_zones_kerbs_and_verges_are_under_the_right_wheels():
    zones = (
        Zone(from_m=300, to_m=400, surface="metal"),
        Zone(from_m=300, to_m=400, side="left", kerb=True),
        Zone(from_m=300, to_m=400, side="right", verge="sand"),
    )
    road = world(track=straight(zones=zones))

    def under(station_m, offset_m):
        road.place(0, station_m, offset_m)
        return [SURFACES[number] for number in run(road, 0)[-1]["surface"][:2]]

    assert under(150, 6.0) == ["kerb", "metal"]
    assert under(150, -6.0) == ["metal", "sand"]
    assert under(250, 6.0) == ["grass", "asphalt"]


def test_banking_carries_a_car_round_with_no_side_force_at_the_neutral_speed():
    speed_mps = math.sqrt(G * 100 * math.tan(math.radians(20)))
    road = world(lossless(), ring(100.0, -20.0, roughness=0.0), speed_mps=speed_mps)
    row = cruise(road, 4, speed_mps, 14 * 2.7 / 100 * math.cos(math.radians(20)))[-1]

    assert abs(row["tyre_side_n"].sum()) < 0.02 * 1480 * G
    assert row["tyre_load_n"].sum() == approx(1480 * G / math.cos(math.radians(20)), rel=0.01)


def test_a_hump_taken_fast_is_a_jump():
    track = straight(zones=(Zone(from_m=250, to_m=280, bump_height_m=1.2, bump_length_m=30),))
    rows = run(world(car("marten"), track, speed_mps=30.0), 6)

    assert (rows["tyre_load_n"].sum(axis=1) == 0).sum() > 30
    assert rows["tyre_load_n"][-1].min() > 1000


@pytest.mark.parametrize("name", ["larkhill", "canyon"])
def test_a_reversed_track_is_the_same_ground_the_other_way(name):
    road, back = (build_road(replace(shipped_track(name), reverse=way)) for way in (False, True))
    here, there = road.sample_at(500.2), back.sample_at(back.length_m - 499.9)
    there = min(range(there - 2, there + 3), key=lambda at: abs(back.x_m[at] - road.x_m[here]))

    assert back.length_m == road.length_m
    assert back.station_m[there] == approx(road.length_m - road.station_m[here])
    assert back.ground_point(there, back.creases_m()[there])[::-1] == approx(
        road.ground_point(here, road.creases_m()[here])
    )
    assert lap(world(track=replace(shipped_track(name), reverse=True)))["last_lap_valid"]


@pytest.mark.parametrize("name", ["larkhill", "canyon", "forest-stage"])
def test_racing_lines_open_the_corners_within_the_road(name):
    track = shipped_track(name)
    road, player, ai = build_road(track), racing_line(track), racing_line(track, "ai")

    assert np.all((player.offset_m < road.left_m - 0.85) & (player.offset_m > 0.85 - road.right_m))
    # The AI's may put two wheels on a kerb, and keeps all four within it.
    left_m, right_m = road.left_m + road.kerb_left_m, road.right_m + road.kerb_right_m
    assert np.all((ai.offset_m < left_m - 1.25) & (ai.offset_m > 1.25 - right_m))
    bending = [(each.curvature_per_m**2).sum() for each in (player, ai, road)]
    assert max(bending[:2]) < 0.8 * bending[2]


def test_a_lap_is_timed_between_frames_with_its_sectors():
    track = straight(500.0, lead_in_m=50.0, run_out_m=150.0)
    road = world(lossless(), track)
    road.place(0, -10.0, speed_mps=29.0)
    rows = run(road, 12, gear=0)

    assert not rows["lap_time_s"][:20].any() and rows["lap_time_s"][-1] == 0.0
    assert rows[-1]["last_lap_s"] == rows[-1]["best_lap_s"] == approx(300 / 29, abs=1e-3)
    assert rows[-1]["last_sector_s"] == approx(100 / 29, abs=1e-3)
    assert rows["sector"][[100, 300, 500]].tolist() == [0, 1, 2]
    assert (rows[-1]["laps_done"], rows[-1]["checkpoints"]) == (1, 13)


@pytest.mark.parametrize(("offset_m", "wheels_off", "valid"), [(6.6, 2, 1), (7.0, 4, 0)])
def test_a_lap_counts_until_all_four_wheels_leave_the_road(offset_m, wheels_off, valid):
    road = world(track=straight(300.0, lead_in_m=50.0, run_out_m=150.0, verge="asphalt"))
    road.place(0, -10.0, offset_m, speed_mps=30.0)
    row = run(road, 5)[-1]

    assert (row["wheels_off"], row["laps_done"], row["last_lap_valid"]) == (wheels_off, 1, valid)
    assert (row["best_lap_s"] > 0) == valid


def test_a_reset_voids_its_lap_and_the_next_one_counts():
    road = world(track=ring(), assists=None)
    run(road, 4, Autopilot(road, 0).controls)
    press(road, reset=True)
    pilot = Autopilot(road, 0)
    rows = run(road, 40, pilot.controls)

    assert [rows["last_lap_valid"][rows["laps_done"] == n][0] for n in (1, 2)] == [0, 1]


def test_driving_backwards_or_to_and_fro_over_the_line_makes_no_lap():
    road = world(track=ring(), assists=None)
    road.place(0, 5.0, speed_mps=12.0, heading_rad=math.pi)
    rows = cruise(road, 45, 12.0, -0.7)
    assert rows["progress_m"][-1] < -road.road.length_m and rows["wrong_way"][-1]

    road = world(track=ring())
    for station_m in (5.0, -5.0) * 4:
        road.place(0, station_m)
        row = run(road, 0)[-1]
    assert (rows["laps_done"][-1], row["laps_done"], row["checkpoints"]) == (0, 0, 1)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([(0, 0, 0), (100, 0, 90), (100, 100, 90), (0, 100, 0)], "points 2 and 3 need 180 m"),
        ([(0, 0, 0), (100, 0, 0), (100, 0, 0), (0, 100, 0)], "points 2 and 3 are in the same"),
        ([(0, 0, 5), (100, 0, 9), (0, 100, 9)], "first point cannot be a corner"),
        ([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "Use metres"),
        ([(0, 0, 0), (9e4, 0, 0), (0, 9e4, 0)], "over the limit of 100 km"),
        ([(0, 0, 0), (300, 0, 0), (100, 0, 0)], "radius under 3 m"),
    ],
)
def test_an_impossible_layout_is_refused_with_the_place(points, message):
    points = tuple(Point(x_m=x, y_m=y, radius_m=radius) for x, y, radius in points)
    with pytest.raises(FileError, match=message):
        build_road(TrackSpec(version=1, name="Bad", points=points))
