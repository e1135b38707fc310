"""What a course for craft has: boost pads, and edges as high as a craft flies."""

from collections.abc import Iterator

import numpy as np

from rig.view.mesh import Material, Mesh, cells, quads
from rig.view.roadway import COLOURS, rows, surface_point
from sim.channels import SURFACES
from sim.track.boost_pads import pads_by_sample
from sim.track.road import Road
from sim.track.spec import TrackSpec

_PAD = (1.0, 0.55, 0.05)
_RAIL = (0.1, 0.55, 0.9)
_RAIL_HEIGHTS_M = (1.6, 2.4)
_ARROW_M = 4.0


def craft_scenery(track: TrackSpec, road: Road) -> Iterator[Mesh]:
    yield from _pads(track, road)
    if track.for_kinds and not {"car", "bike"} & set(track.for_kinds):
        yield from _rock_walls(road) if track.verge in ("sand", "dirt") else _rails(road)


def _pads(track: TrackSpec, road: Road) -> Iterator[Mesh]:
    offset_m, width_m = pads_by_sample(track)
    across = np.array([-0.5, 0.0, 0.5])
    for at in np.flatnonzero(width_m)[:: max(round(_ARROW_M / road.spacing_m), 1)]:
        along_m = road.station_m[at] + np.array([[0.0], [1.6]]) - 3.0 * np.abs(across)
        arrow = surface_point(road, along_m, offset_m[at] + across * width_m[at])
        arrow[..., 2] += 0.03
        yield quads(cells(arrow), _PAD, Material.LAMP)


def _rails(road: Road) -> Iterator[Mesh]:
    at = rows(road)
    lit = np.arange(len(at) - 1)[:, None, None] // 6 % 2 * 0.6 + 0.4
    for offset_m in (road.barrier_left_m[at], -road.barrier_right_m[at]):
        foot = road.ground_point(at, offset_m)[:, None]
        for height_m in _RAIL_HEIGHTS_M:
            strip = foot + np.array([(0, 0, height_m), (0, 0, height_m + 0.14)])
            yield quads(cells(strip), lit * _RAIL, Material.LAMP)


def _rock_walls(road: Road) -> Iterator[Mesh]:
    """The walls stand taller where the road is narrower."""
    at, random = rows(road), np.random.default_rng(4)
    at = np.append(at[:-1:4], at[-1])
    width_m = road.left_m[at] + road.right_m[at]
    height_m = np.interp(width_m, (16, 24, 34), (30, 16, 5))[:, None]
    out_m, up = (
        np.array([0.35, 0.9, 2.2, 3.0, 5.5, 9, 20]),
        np.array([0, 0.15, 0.4, 0.7, 0.95, 1, -0.3]),
    )
    strata = np.array([0.8, 1.05, 0.9, 1.15, 1.0, 1.0])[:, None] * COLOURS[SURFACES.index("dirt")]
    for side, barrier_m in ((1, road.barrier_left_m), (-1, road.barrier_right_m)):
        jut_m, rise = random.random((2, len(at), len(up))) * (up > 0)
        jut_m[-1], rise[-1] = jut_m[0], rise[0]
        grid = road.ground_point(at[:, None], side * (barrier_m[at, None] + out_m + 1.6 * jut_m))
        grid[..., 2] += height_m * (up + 0.12 * rise)
        yield quads(cells(grid), strata * (1.25, 0.95, 0.85), Material.SOIL)
