"""A road of an OpenDRIVE file, against closed forms and against pyxodr."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

from sim.formats.text import FileError
from sim.track.importing.opendrive import read_opendrive
from sim.track.load import load_track
from tests.sim.track.files import imported, is_lapped, written

LINE, ARC = "<line/>", '<arc curvature="0.01"/>'
SPIRAL = '<spiral curvStart="-0.005" curvEnd="0.02"/>'
# The parabola v = u² / 250, whose first 100 m in u are 109.823 m long.
POLY3 = '<poly3 a="0" b="0" c="0.004" d="0"/>'
NORMALIZED = (
    '<paramPoly3 aU="0" bU="100" cU="0" dU="0" aV="0" bV="0" cV="40" dV="0" pRange="normalized"/>'
)
BY_LENGTH = (
    f'<paramPoly3 aU="0" bU="{100 / 109.823}" cU="0" dU="0" aV="0" bV="0" '
    f'cV="{40 / 109.823**2}" dV="0" pRange="arcLength"/>'
)


def cubic(tag, a, b=0, start="s"):
    return f'<{tag} {start}="0" a="{a}" b="{b}" c="0" d="0"/>'


def lane(number, width_m, kind="driving", tag="width"):
    return f'<lane id="{number}" type="{kind}"><link/>{cubic(tag, width_m, 0, "sOffset")}</lane>'


def section(left=None, right=None, s=0):
    return (
        f'<laneSection s="{s}"><left>{left or lane(1, 3.5)}</left>'
        f'<center><lane id="0" type="none"/></center>'
        f"<right>{right or lane(-1, 3)}</right></laneSection>"
    )


def road(shape=LINE, length_m=200, lanes=None, more="", name="1", junction=-1, pieces=""):
    return (
        f'<road id="{name}" length="{length_m}" junction="{junction}"><link/><planView>'
        f'<geometry s="0" x="10" y="20" hdg="0.5" length="{length_m}">{shape}</geometry>{pieces}'
        f"</planView>{more}<lanes>{lanes or section()}</lanes></road>"
    )


def xodr(folder, *roads):
    text = f'<?xml version="1.0"?>\n<OpenDRIVE><header/>{"".join(roads)}</OpenDRIVE>'
    return written(folder, text, "map.xodr")


def furthest_from_pyxodr_m(path, x_m, y_m):
    from pyxodr.road_objects.network import RoadNetwork
    from shapely import LineString

    theirs = RoadNetwork(str(path), resolution=0.05).get_roads()[0].reference_line
    return LineString(theirs[:, :2]).hausdorff_distance(LineString(np.stack((x_m, y_m), axis=1)))


@pytest.mark.parametrize(
    ("shape", "length_m"), [(LINE, 200), (ARC, 200), (SPIRAL, 200), (NORMALIZED, 109.823)]
)
def test_the_plan_agrees_with_pyxodr(tmp_path, shape, length_m):
    path = xodr(tmp_path, road(shape, length_m))
    ours, _ = imported(path)

    assert furthest_from_pyxodr_m(path, ours.x_m, ours.y_m) < 0.1


@pytest.mark.parametrize("shape", [POLY3, NORMALIZED, BY_LENGTH])
def test_each_kind_of_cubic_ends_where_its_parabola_does(tmp_path, shape):
    ours, _ = imported(xodr(tmp_path, road(shape, 109.823)))
    end = 10 + 20j + (100 + 40j) * np.exp(0.5j)

    assert (ours.x_m[-1], ours.y_m[-1]) == approx((end.real, end.imag), abs=0.005)


def test_heights_banking_and_paved_lanes_are_read(tmp_path):
    more = (
        f"<elevationProfile>{cubic('elevation', 50, 0.05)}</elevationProfile>"
        f"<lateralProfile>{cubic('superelevation', 0.2)}</lateralProfile>"
        "<objects><object/></objects>"
    )
    left = lane(3, 2, "sidewalk") + lane(2, 1, "shoulder") + lane(1, 3.5)
    lanes = cubic("laneOffset", 0.5) + section(left) + section(left, lane(-1, 6), s=100)
    ours, notes = imported(xodr(tmp_path, road(lanes=lanes, more=more)))

    assert ours.z_m[[0, -1]] == approx([50, 60]) and ours.bank_rad == approx(0.2, abs=1e-5)
    assert ours.left_m == approx(5 * math.cos(0.2), abs=1e-3)
    assert ours.right_m[[50, 150]] == approx(np.array([2.5, 5.5]) * math.cos(0.2), abs=1e-3)
    assert "sidewalk" in notes and "Left unused: objects." in notes


def test_a_lane_may_be_given_by_its_border(tmp_path):
    lanes = section(right=lane(-1, -3, tag="border") + lane(-2, -7, tag="border"))

    assert imported(xodr(tmp_path, road(lanes=lanes)))[0].right_m == approx(7)


def test_lanes_that_lie_beside_the_reference_line_stay_where_they_are(tmp_path):
    ours, notes = imported(xodr(tmp_path, road(lanes=cubic("laneOffset", 10) + section())))
    at, offset_m = ours.nearest(10, 20)

    assert (ours.left_m[at] - offset_m, -ours.right_m[at] - offset_m) == approx((13.5, 7), abs=0.01)
    assert "their middle is the centre line" in notes


def test_a_road_that_ends_at_its_start_is_a_circuit(tmp_path):
    path = xodr(tmp_path, road(ARC, math.tau * 100))
    ours, _ = imported(path)

    assert ours.closed and ours.length_m == approx(math.tau * 100, abs=0.3) and is_lapped(path)


def test_the_longest_road_outside_a_junction_is_read_unless_another_is_named(tmp_path):
    roads = road(length_m=100, name="a"), road(name="b"), road(length_m=300, name="c", junction=4)
    path = xodr(tmp_path, *roads)

    assert "only road b is read" in imported(path)[1]
    assert [round(imported(f"{path}{end}")[0].length_m, 2) for end in ("", "#a")] == [160, 60]
    with pytest.raises(FileError, match=r"no road with the id 'z'.*Choose from: b, a, c"):
        load_track(f"{path}#z")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no <road>"),
        ("<road>", r"not valid XML \(mismatched tag: line 2"),
        (road('<arc curvature="0,01"/>'), "road 1: curvature of a <arc> is '0,01'"),
        (road("<nurbs/>"), "is no line, arc, spiral, poly3 or paramPoly3"),
        (road(BY_LENGTH.replace("arcLength", "normalized"), 109.823), "Check its pRange"),
        (road(length_m=1e9), "over the limit of 100 km"),
        (road(length_m=20), "20 m long, under 40"),
        (road(lanes=section(lane(1, 2, "sidewalk"), lane(-1, 2, "none"))), "no lane to drive on"),
        (
            road(pieces='<geometry s="200" x="0" y="0" hdg="0" length="9"><line/></geometry>'),
            "at s = 200 begins 218.7 m from the end of the one before",
        ),
    ],
    ids=range(9),
)
def test_a_bad_road_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(FileError, match=f"map.xodr: .*{message}"):
        load_track(xodr(tmp_path, text))


PUBLISHED = {  # length and end, on which pyxodr and CARLA agree
    "SpiralRoad.xodr": (100.0, 42.864, 74.440),
    "SShapeSuperelevatedRoad.xodr": (271.327, -20.0, 160.0),
    "ParametricCubicCurveComplexRoad.xodr": (198.785, -172.094, -363.625),
}


@pytest.mark.reference
def test_published_roads_end_where_they_should_and_agree_with_pyxodr(reference_data):
    paths = sorted((reference_data / "roads").glob("*.xodr"))
    assert {path.name for path in paths} == set(PUBLISHED)
    for path in paths:
        read = read_opendrive(ElementTree.parse(path).getroot(), None)

        assert (read.along_m[-1], read.x_m[-1], read.y_m[-1]) == approx(
            PUBLISHED[path.name], abs=0.01
        )
        assert furthest_from_pyxodr_m(path, read.x_m, read.y_m) < 0.1


@pytest.mark.reference
@pytest.mark.parametrize(
    ("name", "heights_m"),
    [("SpiralRoad.xodr", (0, 0)), ("ParametricCubicCurveComplexRoad.xodr", (349.79, 345.76))],
)
def test_published_roads_are_built_to_their_ends_and_driven(reference_data, name, heights_m):
    path = reference_data / "roads" / name
    ours, _ = imported(path)

    assert (ours.x_m[-1], ours.y_m[-1]) == approx(PUBLISHED[name][1:], abs=0.1)
    assert ours.z_m[[0, -1]] == approx(heights_m, abs=0.01) and is_lapped(path)


@pytest.mark.reference
def test_the_published_road_that_is_banked_too_steeply_is_refused_for_that(reference_data):
    with pytest.raises(FileError, match=r"banked at 43\.0 degrees.*limit of 35 degrees"):
        load_track(reference_data / "roads" / "SShapeSuperelevatedRoad.xodr")
