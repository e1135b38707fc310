"""Latitude and longitude, in CSV and GPX files, clean and as a receiver records them."""

import math
import subprocess
import sys

import numpy as np
import pytest
from pyproj import Geod
from pytest import approx

from sim.formats.text import FileError
from sim.track.load import load_track
from sim.track.road import build_road
from tests.command import ROOT
from tests.sim.driving import shipped_track, some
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


def degrees(x_m, y_m, lat=-37.8, lon=145.0):
    """Return latitudes and longitudes by the ellipsoid's radii of curvature, without pyproj."""
    flatness = 1 - 0.00669438 * math.sin(math.radians(lat)) ** 2
    north_m = 6378137 * (1 - 0.00669438) / flatness**1.5
    east_m = 6378137 / flatness**0.5 * math.cos(math.radians(lat))
    return lat + np.degrees(y_m / north_m), (lon + np.degrees(x_m / east_m) + 180) % 360 - 180


def points(lat, lon, z_m=None, tag="trkpt"):
    heights = [""] * len(lat) if z_m is None else [f"<ele>{z:.1f}</ele>" for z in z_m]
    rows = zip(lat, lon, heights, strict=True)
    return "\n".join(f'<{tag} lat="{a:.8f}" lon="{o:.8f}">{z}</{tag}>' for a, o, z in rows)


def gpx(*tracks, other=""):
    body = "".join(f"<trk><name>Süd</name><trkseg>{each}</trkseg></trk>" for each in tracks)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">{other}{body}</gpx>'
    )


def recording(road, hz, scatter_m, seed):
    """A minute at rest, then two and a half laps at speeds that suit the corners."""
    chance, count = np.random.default_rng(seed), len(road.x_m)
    speed_mps = np.minimum(np.sqrt(8 / (np.abs(road.curvature_per_m) + 1e-6)), 45)
    times_s = np.cumsum(np.tile(road.spacing_m / speed_mps, 3))
    at = np.interp(np.arange(-60, times_s[count * 5 // 2], 1 / hz), times_s, np.arange(3 * count))
    x, y, z = (
        np.interp(at, np.arange(count), axis, period=count)
        + chance.normal(0, share * scatter_m, len(at))
        + 2 * share * np.sin(at / 900 + chance.uniform(0, 6))  # drift
        for axis, share in ((road.x_m, 1), (road.y_m, 1), (road.z_m, 2))
    )
    return gpx(points(*degrees(x, y), z + 200))


def test_latitude_and_longitude_give_the_length_on_the_ellipsoid():
    road, notes = imported(SAMPLES / "latlon.csv")
    lat, lon = np.loadtxt(SAMPLES / "latlon.csv", delimiter=",", skiprows=1)[:, :2].T

    assert road.length_m == approx(Geod(ellps="WGS84").polygon_area_perimeter(lon, lat)[1], abs=0.3)
    assert turning_rad(road) == approx(math.tau, rel=1e-3) and "WGS 84" in notes
    assert (road.right_m[0], road.left_m[0]) == approx((4, 7))


@pytest.mark.parametrize(("lat", "lon"), [(-37.8, 145.0), (69.0, 180.0), (0.5, 0.0)])
def test_a_gpx_track_has_its_shape_and_heights_anywhere_on_earth(tmp_path, lat, lon):
    x, y = ellipse()
    text = gpx(points(*degrees(x, y, lat, lon), 100 + x / 30))
    road, notes = imported(written(tmp_path, text, "lap.GPX", "utf-16"))

    assert road.closed and road.length_m == approx(ELLIPSE_M, abs=0.2)
    assert (np.ptp(road.x_m), np.ptp(road.y_m), np.ptp(road.z_m)) == approx((600, 360, 20), abs=0.2)
    assert turning_rad(road) == approx(math.tau, rel=1e-3) and "default width of 12 m" in notes


def test_a_loggers_columns_and_rows_without_a_fix_do_not_mislead(tmp_path):
    lat, lon = (np.append([0, 0], each) for each in degrees(*ellipse()))
    text = table("Time,Lat G,Long G,GPS Latitude,GPS Longitude,Speed", 0, 1, 1, lat, lon, 30)
    road, notes = imported(written(tmp_path, text))

    assert road.length_m == approx(ELLIPSE_M, abs=0.2)
    assert "no fix, and are dropped: 2." in notes and "'Lat G', 'Long G', 'Speed'" in notes


@pytest.mark.parametrize("seed", some(range(5), [0]))
@pytest.mark.parametrize(("hz", "scatter_m"), [(1, 1.5), (10, 0.3), (25, 0.05)])
def test_a_noisy_recording_of_several_laps_gives_one_that_can_be_driven(
    tmp_path, hz, scatter_m, seed
):
    true = build_road(shipped_track("larkhill"))
    path = written(tmp_path, recording(true, hz, scatter_m, seed), "laps.gpx")
    road, notes = imported(path)

    assert road.closed and road.length_m == approx(true.length_m, rel=0.015)
    assert np.abs(road.curvature_per_m).max() < 1.5 * np.abs(true.curvature_per_m).max()
    assert np.abs(np.diff(road.z_m)).max() < np.abs(np.diff(true.z_m)).max() + 0.05
    assert "one lap is kept" in notes and is_lapped(path)


def test_a_recording_that_begins_in_the_pits_still_gives_a_lap(tmp_path):
    x, y = ellipse(2.5)
    x[:10] += np.linspace(40, 0, 10)
    road, _ = imported(written(tmp_path, gpx(points(*degrees(x, y))), "laps.gpx"))

    assert road.closed and road.length_m == approx(ELLIPSE_M, abs=1)


def test_of_several_lines_the_fullest_is_read_unless_another_is_named(tmp_path):
    x, y = ellipse()
    route = f"<rte>{points(*degrees(x[:60], y[:60]), tag='rtept')}</rte>"
    path = written(tmp_path, gpx(points(*degrees(x, y)), other=route), "two.gpx")
    road, notes = imported(path)

    assert road.closed and "only number 1 is read" in notes
    assert not load_track(f"{path}#2").closed
    with pytest.raises(FileError, match=r"no track or route '3'.*Choose from: 1, 2"):
        load_track(f"{path}#3")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (gpx(other='<wpt lat="1" lon="2"/>' * 5), "Waypoints make no road"),
        (gpx('<trkpt lat="1" lon="2"/>' * 5)[:-9], "not valid GPX"),
        (gpx('<trkpt lat="north" lon="2"/>' * 5), "not valid GPX"),
        (gpx('<trkpt lon="2"/>' * 5), "not valid GPX"),
        (gpx('<trkpt lat="91" lon="2"/>' * 5), "point 1 has latitude 91"),
        (gpx('<trkpt lat="nan" lon="2"/>' * 5), "point 1 has latitude nan"),
        (gpx('<trkpt lat="1" lon="2"/>' * 5), "fewer than 3 points that lie apart"),
        (gpx('<trkpt lat="1" lon="2"/>' * 50_001), "more than 50000 points"),
        (gpx(points(np.arange(1.0, 9.0), np.ones(8))), "over the limit of 100 km"),
    ],
    ids=range(9),
)
def test_a_bad_gpx_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(FileError, match=f"bad.gpx: .*{message}"):
        load_track(written(tmp_path, text, "bad.gpx"))


def test_only_a_gps_track_loads_the_libraries_for_one():
    code = f"import sys, sim.track.load as l; l.load_track({str(SAMPLES / 'line_only.csv')!r}); "
    command = [sys.executable, "-c", code + "print(*sys.modules)"]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()

    assert "sim.track.importing.gps" in loaded and not {"gpxpy", "pyproj", "scipy"} & set(loaded)
