"""Centre lines and edges in CSV files are read by name, and say what was assumed."""

import math

import numpy as np
import pytest
from msgspec.structs import asdict
from pytest import approx

from sim.formats.schema import content_hash
from sim.formats.text import FileError
from sim.track.load import load_track
from tests.sim.driving import lap, world
from tests.sim.track.files import (
    ELLIPSE_M,
    SAMPLES,
    ellipse,
    imported,
    is_lapped,
    table,
    turning_rad,
    written,
)

X, Y = ellipse()


def assert_is_the_ellipse(road, right_m=4.0, left_m=7.0):
    assert road.closed and road.length_m == approx(ELLIPSE_M, abs=0.1)
    assert turning_rad(road) == approx(math.tau, rel=1e-3)
    assert road.right_m == approx(right_m, abs=0.01) and road.left_m == approx(left_m, abs=0.01)


@pytest.mark.parametrize(
    ("name", "height_m", "note"),
    [
        ("wl_wr", 0, "'wl' as the width to the left"),
        ("north_east", 0, "'easting' as x, 'northing' as y"),
        ("units_row_ft", 0, "Converted from ft"),
        ("elev_col", 40, "'elevation' as height"),
        ("title_len", 0, "Lines of text are skipped: 1."),
        ("overlap3", 0, "one lap is kept"),
    ],
)
def test_one_track_reads_the_same_under_any_headings(name, height_m, note):
    road, notes = imported(SAMPLES / f"{name}.csv")

    assert_is_the_ellipse(road)
    assert np.ptp(road.z_m) == approx(height_m, abs=0.05) and note in notes


def test_a_whole_width_is_shared_between_the_sides():
    road, _ = imported(SAMPLES / "xy_elev_width.csv")

    assert_is_the_ellipse(road, 5.5, 5.5)
    assert np.ptp(road.z_m) == approx(10, abs=0.05)


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Y [mm],X [mm],Left (cm),Right (in)", (Y * 1e3, X * 1e3, 700, 4 / 0.0254)),
        ("x in km,y in km,wLeft_m,wRight_m", (X / 1e3, Y / 1e3, 7, 4)),
        ("x_north,y_east,w_l,w_r", (Y, X, 7, 4)),
        ("N,E,L,R", (Y, X, 7, 4)),
        ("x,y,links,rechts", (X, Y, 7, 4)),
        ("x,y,width,left", (X, Y, 11, 7)),
        ("x_m,y_m,w_tr_right_m,w_tr_left_m", (X, Y, -4, 7)),
        ("v_x,v_y,x_normvec_m,CarX,CarY,Front Left Tyre,right,left", (Y, X, 1, X, Y, 80, 4, 7)),
        ("Units: feet\nx,y,right,left", (X / 0.3048, Y / 0.3048, 4 / 0.3048, 7 / 0.3048)),
        ("Length,1531,Points,120", (X, Y, 4, 7)),
    ],
)
def test_other_spellings_and_units_give_the_same_road(tmp_path, header, columns):
    assert_is_the_ellipse(imported(written(tmp_path, table(header, *columns)))[0])


def test_every_unused_column_is_named(tmp_path):
    text = table("s_m,x_m,y_m,grip,right_m,left_m,vx_mps", 1, X, Y, 1, 4, 7, 30)

    assert "Columns left unused: 's_m', 'grip', 'vx_mps'." in imported(written(tmp_path, text))[1]


def test_an_empty_column_is_left_unused(tmp_path):
    text = table("x,y,right,left,elevation", X, Y, 4, 7)
    road, notes = imported(written(tmp_path, text))

    assert_is_the_ellipse(road)
    assert "Columns left unused: 'elevation'." in notes


def test_banking_is_read_and_makes_a_lap_quicker():
    tracks = [load_track(SAMPLES / name) for name in ("banked.csv", "flat_twin.csv")]
    banked_s, flat_s = (lap(world(track=each, assists=None))["best_lap_s"] for each in tracks)

    assert imported(SAMPLES / "banked.csv")[0].bank_rad == approx(-0.3)
    assert 0 < banked_s < flat_s - 1


@pytest.mark.parametrize(
    ("heading", "figure", "bank_deg", "note"),
    [
        ("bank_deg", -0.5, -0.5, "raise the left edge"),
        ("camber (%)", -10, -5.7106, "raise the left edge"),
        ("banking", -12, -12, "it is in deg"),
        ("banking", -0.1, -5.7296, "it is in rad"),
        ("bank_deg", 9, 9, "tilts most corners outwards"),
    ],
)
def test_banking_takes_its_unit(tmp_path, heading, figure, bank_deg, note):
    road, notes = imported(written(tmp_path, table(f"x,y,{heading}", X, Y, figure)))

    assert np.degrees(road.bank_rad) == approx(bank_deg, abs=1e-3) and note in notes


def test_the_road_lies_between_the_edges_that_are_given():
    road, _ = imported(SAMPLES / "centre_and_edges.csv")
    edges = np.loadtxt(SAMPLES / "centre_and_edges.csv", delimiter=",", skiprows=1)[:, 2:]

    for x_m, y_m, side in ((*edge, n % 2) for n, edge in enumerate(edges.reshape(-1, 2))):
        at, offset_m = road.nearest(x_m, y_m)
        assert offset_m == approx(road.left_m[at] if side else -road.right_m[at], abs=0.05)


@pytest.mark.parametrize("sides", [("left", "right"), ("inner", "outer"), ("right", "left")])
def test_two_edges_alone_give_centre_width_height_and_banking(tmp_path, sides):
    cos, sin = X / 300, Y / 180
    header = ",".join(f"{side}_bound_{axis}" for side in sides for axis in "xyz")
    text = table(header, 95 * cos, 95 * sin, 3, 105 * cos, 105 * sin, 5)
    road, notes = imported(written(tmp_path, text))

    assert road.length_m == approx(math.tau * 100, rel=1e-3) and road.z_m == approx(4)
    assert road.left_m == approx(5, abs=0.01) and road.cross_slope == approx(-0.2, abs=1e-3)
    assert ("lies on the driver's left" in notes) == (sides[0] != "left")


def test_a_skid_pad_stays_flat_and_a_circuit_gets_a_bridge_and_both_say_so():
    pad, pad_notes = imported(SAMPLES / "flat_eight.csv")
    circuit, circuit_notes = imported(SAMPLES.parents[1] / "samples" / "eight.csv")

    assert not pad.z_m.any() and "stays flat" in pad_notes
    assert circuit.z_m.max() > 6 and "gets a bridge" in circuit_notes
    assert is_lapped(SAMPLES / "flat_eight.csv")


def test_a_line_near_an_edge_or_without_widths_is_read_and_driven():
    near, near_notes = imported(SAMPLES / "off_centre.csv")
    bare, bare_notes = imported(SAMPLES / "line_only.csv")

    assert near.left_m + near.right_m == approx(10, abs=0.21) and "within 0.80 m" in near_notes
    assert bare.left_m + bare.right_m == approx(12) and "default width of 12 m" in bare_notes
    assert is_lapped(SAMPLES / "off_centre.csv")


def skid_pad():
    """Formula Student's: in, twice round to the right, twice to the left, and out."""
    angle, straight = np.arange(60) * math.tau / 30, np.arange(2.0, 31.0, 2.0)
    x, y = 9.125 * (1 - np.cos(angle)), 9.125 * np.sin(angle)
    return (
        np.concatenate((0 * straight, x, -x, [0], 0 * straight)),
        np.concatenate((-straight[::-1], y, y, [0], straight)),
    )


def stadium(radius_m):
    """Straights of 40 m and two hairpins, with points about 1.5 m apart."""
    turn = radius_m * np.exp(1j * np.linspace(-math.pi / 2, math.pi / 2, 2 * round(radius_m) + 1))
    half = np.concatenate((np.linspace(-20, 20, 27)[1:-1] - 1j * radius_m, 20 + turn))
    line = np.roll(np.concatenate((half, -half)), -12)
    return line.real, line.imag


@pytest.mark.parametrize(
    ("line", "closed", "whole_m"),
    [
        (skid_pad(), False, 60 + 4 * math.tau * 9.125),
        ((9.125 * X / 300, 9.125 * Y / 180), True, math.tau * 9.125),
        ((np.arange(0.0, 76.0, 5.0), 0), False, 75),
        (stadium(3.0), True, 80 + math.tau * 3),
        (stadium(4.5), True, 80 + math.tau * 4.5),
    ],
    ids=["skid pad", "one circle", "acceleration", "tightest hairpin", "hairpin"],
)
def test_formula_student_tracks_load_whole_and_flat(tmp_path, line, closed, whole_m):
    road, _ = imported(written(tmp_path, table("x,y,right_width,left_width", *line, 1.5, 1.5)))

    assert road.closed == closed and not road.z_m.any()
    assert (len(road.x_m) - (not closed)) * road.spacing_m == approx(whole_m, rel=0.04)


@pytest.mark.parametrize("laps", [1.01, 1.5, 3.2])
def test_a_line_of_several_laps_gives_one(tmp_path, laps):
    road, _ = imported(written(tmp_path, table("x,y,right,left", *ellipse(laps), 4, 7)))

    assert_is_the_ellipse(road)
    assert not road.z_m.any()


def test_a_ramp_that_winds_over_itself_is_not_cut_to_a_lap(tmp_path):
    x, y = ellipse(2.5)
    road, _ = imported(written(tmp_path, table("x,y,z,width", x, y, np.arange(300) / 10, 8)))

    assert not road.closed and np.ptp(road.z_m) == approx(29.9, abs=0.1)


def test_the_first_releases_centre_lines_keep_their_records():
    """A record belongs to its exact track. These hashes are of release 0.1.0's keys."""

    def first_hash(path):
        track = asdict(load_track(path))
        return content_hash(dict(list(track.items())[: list(track).index("cones") + 1]))

    assert first_hash(SAMPLES / "flat_twin.csv") == "05c4d7963e5c78da"
    assert first_hash(SAMPLES.parents[1] / "samples/eight.csv") == "567eaf8eeccd0cac"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table("a,b,c,d", X, Y, 4, 7), "line 1: the headings 'a', 'b', 'c', 'd' name no pair"),
        (table("x,y,port,starboard", X, Y, 4, 7), "'port' and 'starboard' are unknown"),
        (table("x_in,y_in,x_out,y_out", X, Y, X, Y), "'x_in' may be in inches, or an inner edge"),
        (table("Lat,Lon (W)", 52 + Y / 1e5, X / 1e5), "name no pair"),
        ("x,y,width,z\n" + ",1,8,0\n" * 9, "line 2: a column of its coordinates is empty"),
        (table("x,y,left", X, Y, 7), "'left' gives the width to one side only"),
        (table("x,y,x,y", X, Y, X, Y), "two columns are headed 'x'"),
        (table("x_ft,y_ft,width", X, Y, 30), "'x_ft' is in ft, and 'width' names no unit"),
        (table("x (furlong),y (furlong)", X, Y), "is in 'furlong'"),
        (table("x,y\nchains,chains", X, Y), "is in 'chains'"),
        (table("x,y", X / 1e5, 52 + Y / 1e5), "If they are degrees, head them lat and lon"),
        (table("x,y,z", X, Y / 50, Y), "If y is up"),
        (table("x,y,bank_deg", X, Y, -40), "banked at 40.0 degrees.*limit of 35"),
        (table("lat,lon", 95, X / 1e5), "line 2: lat is 95.0+. It takes -90 to 90 deg"),
        (table("x,y,left_x,left_y,right_x,right_y", X, Y, X, Y + 5, X, Y + 9), "either side"),
        (table("x,y", X * 100, Y * 100), "km long, over the limit of 100 km"),
        (table("x,y", np.arange(50_001), 0), "more than 50000 points"),
        ("1,2\n" * 1_000_000, "more than 50000 points"),
        (
            "cone_type,X,Y,Z,right,left\n" + "blue,0,2,0,0,1\nyellow,0,-2,0,1,0\n" * 9,
            "map of blue and yellow cones, which rig does not read",
        ),
    ],
    ids=lambda value: value.split("\n")[0][:24],
)
def test_what_would_be_a_guess_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(FileError, match=f"track.csv: .*({message})"):
        load_track(written(tmp_path, text))
