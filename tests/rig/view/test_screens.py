import math
import subprocess
import sys

import numpy as np
import pytest

from rig.protocol.settings import ViewSettings
from rig.view.screens import mirror_pane, panes, split_panes

WIDTH_M, HEIGHT_M = 0.59773, 0.33622  # of a 27 inch, 16:9 screen
DESK = {"screen_inches": 27, "distance_cm": 60}


def on_screen(pane, point):
    """Return where a point appears, from -1 to 1 rightwards and upwards."""
    x, y, _, w = pane.projection(0.1) @ (*point, 1)
    assert w > 0
    return x / w, y / w


def test_the_world_appears_life_size_on_a_measured_screen():
    (pane,) = panes(ViewSettings(**DESK), 1920, 1080)
    corner = 50 * np.array([0.6, -WIDTH_M / 2, HEIGHT_M / 2])
    assert on_screen(pane, corner) == pytest.approx((1, 1), abs=1e-4)


def test_the_field_of_view_is_vertical():
    (pane,) = panes(ViewSettings(fov_deg=90), 2000, 1000)
    assert on_screen(pane, (7, 7, 7)) == pytest.approx((-0.5, 1))


@pytest.mark.parametrize("angle_deg", [0, 45, 60, 90])
@pytest.mark.parametrize("bezel_mm", [0, 30])
def test_side_screens_show_what_lies_behind_the_real_ones(angle_deg, bezel_mm):
    settings = ViewSettings(**DESK, triple=True, side_angle_deg=angle_deg, bezel_mm=bezel_mm)
    _, left, right = panes(settings, 5760, 1080)
    frame_m, angle = bezel_mm / 2000, math.radians(angle_deg)
    hinge = np.array([0.6, WIDTH_M / 2 + frame_m, HEIGHT_M / 2])
    outward = np.array([-math.sin(angle), math.cos(angle), 0])
    for along_m, x in ((frame_m, 1), (frame_m + WIDTH_M, -1)):
        corner = hinge + along_m * outward
        assert on_screen(left, corner) == pytest.approx((x, 1), abs=1e-3)
        assert on_screen(right, corner * (1, -1, 1)) == pytest.approx((-x, 1), abs=1e-3)


def test_triple_screens_join_without_a_step_by_default():
    middle, left, right = panes(ViewSettings(triple=True), 1000, 200)
    point = (1, middle.right, 0.1)
    assert on_screen(left, point) == pytest.approx((1, on_screen(middle, point)[1]))
    assert sum(pane.pixels[2] for pane in (left, middle, right)) == 1000


def test_a_car_behind_on_the_left_is_on_the_left_of_the_mirror():
    mirror = mirror_pane(panes(ViewSettings(), 1280, 720)[0])
    assert -1 < on_screen(mirror, (-10, 2, 0))[0] < 0


@pytest.mark.parametrize(
    ("choices", "complaint"),
    [
        ({"fov_deg": math.nan}, "fov_deg"),
        ({"width": 0}, "160 to 16384"),
        ({"screen_inches": 27}, "together"),
        ({**DESK, "fov_deg": 40}, "not both"),
        ({"side_angle_deg": 45}, "needs triple"),
        ({"triple": True, "bezel_mm": 20}, "size and distance"),
    ],
)
def test_settings_that_cannot_be_drawn_are_refused(choices, complaint):
    with pytest.raises(ValueError, match=complaint):
        ViewSettings(**choices)


def test_the_settings_load_nothing_heavy_and_the_view_no_compiler():
    script = """
import sys, rig.protocol.settings
assert not {"numpy", "raylib"} & set(sys.modules)
from rig.view import window
from tests.rig.view.worlds import world
window.prepare(world(), rig.protocol.settings.ViewSettings(detail="low"))
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("size", "pixels"),
    [
        ((1280, 720), [(0, 360, 1280, 360), (0, 0, 1280, 360)]),
        ((3840, 1080), [(0, 0, 1920, 1080), (1920, 0, 1920, 1080)]),
    ],
)
def test_two_players_share_the_window_and_each_mirror_is_in_its_own_half(size, pixels):
    halves = split_panes(ViewSettings(), *size)
    assert [half.pixels for half in halves] == pixels
    for half, (left, bottom, width, height) in zip(halves, pixels, strict=True):
        assert half.right / half.top == pytest.approx(width / height)
        x, y, wide, high = mirror_pane(half).pixels
        assert left < x < x + wide < left + width
        assert bottom + height / 2 < y < y + high < bottom + height
