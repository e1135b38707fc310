"""The meshes, checked by dropping plumb lines through them."""

import numpy as np
import pytest

from rig.protocol.settings import ViewSettings
from rig.view.furniture import corners
from rig.view.guide import Guide
from rig.view.mesh import Material
from rig.view.scenery import build_scenery
from rig.view.screens import panes
from sim.formats.text import DATA_FOLDER
from sim.track.load import load_track
from sim.track.road import build_road
from tests.rig.view.worlds import BOX, track, world

FIGURE_OF_EIGHT = track(
    (0, 0, 0, 0), (150, 0, 1, 40), (150, 120, 5, 40), (40, 120, 9, 40), (40, -120, 9, 40),
    (-120, -120, 3, 40), (-120, 0, 0, 40),
)  # fmt: skip
HAIRPIN_CLIMB = track(
    (0, 0, 0, 0), (200, 0, 14, 14), (200, 30, 17, 14), (0, 30, 32, 0), closed=False, width_m=7
)
SHIPPED = sorted(path.stem for path in (DATA_FOLDER / "tracks").glob("*.toml"))


def scenery_of(spec):
    road = build_road(spec)
    return road, build_scenery(spec, road, np.zeros(len(road.x_m)), trees_per_km=500)


def heights_over(triangles, point):
    """Return how far above the point each triangle is that a vertical line through it meets."""
    x, y = triangles[0] - point[0], triangles[1] - point[1]
    areas = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    hit = ((areas >= 0).all(0) | (areas <= 0).all(0)) & (np.abs(areas.sum(0)) > 1e-6)
    return (areas[:, hit] * triangles[2][:, hit]).sum(0) / areas[:, hit].sum(0) - point[2]


@pytest.mark.parametrize("spec", [*SHIPPED, FIGURE_OF_EIGHT, HAIRPIN_CLIMB])
def test_the_drawn_road_is_the_driven_one_and_nothing_covers_it(spec):
    road, scenery = scenery_of(load_track(spec) if isinstance(spec, str) else spec)
    triangles = scenery.mesh[:, :3].reshape(-1, 3, 3).T.astype(float, order="C")
    low, high = triangles.min(axis=1), triangles.max(axis=1)
    random = np.random.default_rng(0)
    for at in np.linspace(2, len(road.x_m) - 3, 150).astype(int):
        point = road.ground_point(at, 0.98 * random.uniform(-road.right_m[at], road.left_m[at]))
        near = (low[0] <= point[0]) & (high[0] >= point[0]) & (low[1] <= point[1])
        heights = heights_over(triangles[..., near & (high[1] >= point[1])], point)
        assert abs(heights[heights < 3.5].max()) < 0.04, f"at {road.station_m[at]:.0f} m"


def test_no_tree_stands_inside_the_barriers():
    road, scenery = scenery_of(FIGURE_OF_EIGHT)
    trees = (
        scenery.mesh[scenery.mesh[:, 9] == Material.FOLIAGE].reshape(-1, 6, 12)[:, :2, :2].mean(1)
    )
    assert len(trees) > 100
    for x, y in trees:
        assert np.hypot(road.x_m - x, road.y_m - y).min() > road.barrier_left_m.min()


def test_culling_keeps_all_that_is_in_view_and_drops_much_else():
    _, scenery = scenery_of(BOX)
    to_clip = panes(ViewSettings(), 1280, 720)[0].projection(0.1)
    to_clip[:, 3] -= to_clip[:, :3] @ (200, 0, 1)
    drawn = np.zeros(len(scenery.mesh), bool)
    for start, count in scenery.visible(to_clip):
        drawn[start : start + count] = True
    clip = scenery.mesh[:, :3] @ to_clip[:, :3].T + to_clip[:, 3]
    assert drawn[(np.abs(clip[:, :3]) < clip[:, 3:]).all(axis=1)].all()
    assert drawn.mean() < 0.6


def test_braking_boards_count_down_to_where_the_corner_begins():
    first = corners(build_road(BOX))[0]
    assert (first.entry_m, first.outside) == (pytest.approx(270, abs=8), -1)


def test_the_racing_line_turns_red_only_for_a_car_that_must_brake():
    guide = Guide(world())

    def colours(station_m, speed_mps):
        return guide.ahead(station_m, speed_mps)[:, 3, :2].argmax(axis=1).tolist()

    red, green = 0, 1
    assert set(colours(100, 8)) == {green}
    fast = colours(100, 45)
    assert (fast[0], fast[58]) == (green, red)
