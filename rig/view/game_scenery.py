"""What a track's file adds for the games: an arena's walls and goals, ramps, and junctions."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from rig.view.furniture import barrier_m, beside, grandstand
from rig.view.mesh import Array, Colour, Material, Mesh, box, cells, join, placed, points, quads
from rig.view.roadway import WHITE_PAINT, paint, surface_point
from sim.race.sides import TEAM_PAINTS
from sim.track.features import Arena, Ramp
from sim.track.road import Road, place_on
from sim.track.spec import TrackSpec

_YELLOW, _DARK, _CONCRETE, _TURF = (
    (0.95, 0.75, 0.1),
    (0.1, 0.1, 0.11),
    (0.62, 0.61, 0.58),
    (0.2, 0.42, 0.2),
)
_WALL_M, _FENCE_M, _GOAL_DEPTH_M, _LINE_M = 1.6, 9.0, 7.0, 0.35
_STREET_HALF_M = 8.3


def game_scenery(track: TrackSpec, road: Road) -> Iterator[Mesh]:
    if track.arena:
        yield from _arena(track.arena)
    for ramp in track.ramps:
        yield from _ramp(road, ramp, place_on(road, track, ramp.station_m)[0])
    for junction in track.junctions:
        yield from _junction(road, place_on(road, track, junction.station_m)[0])


def _ramp(road: Road, ramp: Ramp, station_m: float) -> Iterator[Mesh]:
    """Stripes up its face, and a pylon at each side of the lip."""
    at = road.sample_at(station_m)
    along = road.station_m[at] + road.spacing_m * np.arange(-int(ramp.length_m / road.spacing_m), 1)
    is_yellow = np.arange(len(along) - 1)[::-1, None, None] // 2 % 2 == 0
    yield paint(
        road, along, (-road.right_m[at], road.left_m[at]), np.where(is_yellow, _YELLOW, _DARK)
    )
    for offset_m in (road.barrier_left_m[at] + 0.6, -road.barrier_right_m[at] - 0.6):
        yield beside(road, box((0, 0, 1), (0.5, 0.5, 8), _YELLOW), station_m, offset_m)


def _junction(road: Road, station_m: float) -> Iterator[Mesh]:
    """A street across the road, with a tunnel at each end to hide where traffic begins."""
    left_m, right_m = (barrier_m(road, station_m, side) for side in (1, -1))
    along = station_m + np.linspace(-1, 1, 17) * _STREET_HALF_M
    yield paint(road, along, (-right_m, left_m), (0.2, 0.2, 0.21))
    for from_m in np.arange(-right_m, left_m - 3, 6.0):
        for line_m, colour in ((-4.1, WHITE_PAINT), (0.0, _YELLOW), (4.1, WHITE_PAINT)):
            corners = station_m + line_m + np.array([[-0.1], [0.1]])
            dash = surface_point(road, corners, (from_m, from_m + 3)) + np.array([0, 0, 0.03])
            yield quads(cells(dash), colour, Material.CONCRETE)
    tunnel = join([
        box((0, 0, 5.5), (2 * _STREET_HALF_M + 0.5, 12, 2), _CONCRETE, Material.CONCRETE),
        box((0, 0, 2), (2 * _STREET_HALF_M, 11.8, 5), (0.02, 0.02, 0.02)),
        *(box((side * _STREET_HALF_M, 0, 2), (0.5, 12, 5), _CONCRETE) for side in (-1, 1)),
    ])  # fmt: skip
    for offset_m in (left_m - 5.5, 5.5 - right_m):
        if abs(offset_m) > 20.0:  # Nearer, it would stand in the way.
            yield beside(road, tunnel, station_m, offset_m)


def _strip(path: ArrayLike, low_m: float, high_m: float, colour: ArrayLike, material: int) -> Mesh:
    plan = np.asarray(path, float)
    return quads(cells(points(plan[:, :1], plan[:, 1:], (low_m, high_m))), colour, material)


def _patch(x_m: ArrayLike, y_m: ArrayLike, z_m: float, colour: ArrayLike) -> Mesh:
    return quads(cells(points(np.reshape(x_m, (-1, 1)), y_m, z_m)), colour, Material.CONCRETE)


def _arena(arena: Arena) -> Iterator[Mesh]:
    """Each half has the colour of the team that defends it."""
    colours = np.divide(TEAM_PAINTS, 255) if arena.goal_width_m else np.array([_CONCRETE] * 2)
    for colour, turn_rad in zip(colours, (np.pi, 0.0), strict=True):
        parts = [*_walls(arena, colour), *(_goal(arena, colour) if arena.goal_width_m else ())]
        stands = (placed(grandstand(), (x, arena.width_m / 2 + 3, 0)) for x in (-21, 21))
        yield placed(join([*parts, *stands]), (0, 0, 0), turn_rad)
    if arena.goal_width_m:
        yield from _pitch(arena)


def _walls(arena: Arena, colour: Array) -> Iterator[Mesh]:
    end_m, side_m, cut_m = arena.length_m / 2, arena.width_m / 2, arena.corner_m
    path = [
        (0, side_m),
        (end_m - cut_m, side_m),
        (end_m, side_m - cut_m),
        (end_m, arena.goal_width_m / 2),
    ]
    for mirrored in (np.array(path), np.array(path) * (1, -1)):
        yield _strip(mirrored, -1.0, _WALL_M, colour, Material.CONCRETE)
        for height_m in np.linspace(_WALL_M, _FENCE_M, 4) if arena.goal_width_m else ():
            yield _strip(mirrored, height_m, height_m + 0.12, 0.7 * colour, Material.LAMP)


def _goal(arena: Arena, colour: Array) -> Iterator[Mesh]:
    end_m, half_m, top_m = arena.length_m / 2, arena.goal_width_m / 2, arena.goal_height_m
    back_m = end_m + _GOAL_DEPTH_M
    for y_m in (-half_m, half_m):
        yield box((end_m, y_m, top_m / 2), (0.6, 0.6, top_m), colour, Material.LAMP)
    yield box((end_m, 0, top_m), (0.6, 2 * half_m + 0.6, 0.6), colour, Material.LAMP)
    net = [(end_m, half_m), (back_m, half_m), (back_m, -half_m), (end_m, -half_m)]
    yield _strip(net, -1.0, top_m, 0.55 * colour, Material.CONCRETE)
    yield _patch((end_m, back_m), (-half_m, half_m), 0.03, 0.7 * colour)
    # The kerb that keeps vehicles out of the goal.
    yield box((end_m + 0.2, 0, 0.1), (0.4, 2 * half_m, 0.4), WHITE_PAINT)


def _pitch(arena: Arena) -> Iterator[Mesh]:
    """Mown bands, the halfway line and the centre circle, painted on the ground."""
    x_m = np.linspace(-0.5, 0.5, 63) * arena.length_m
    side_m = arena.width_m / 2 - np.maximum(np.abs(x_m) - arena.length_m / 2 + arena.corner_m, 0)
    shades = np.where(np.arange(62)[:, None, None] // 4 % 2, 1.0, 0.88)
    turf = points(x_m[:, None], np.outer(side_m, (-1, 1)), 0.012)
    yield quads(cells(turf), shades * _TURF, Material.CONCRETE)
    white: Colour = WHITE_PAINT
    yield _patch((-_LINE_M, _LINE_M), (-side_m[31], side_m[31]), 0.03, white)
    angles, radii = np.linspace(0, 2 * np.pi, 49)[:, None], 10 + np.array([-_LINE_M, _LINE_M])
    yield quads(
        cells(points(radii * np.cos(angles), radii * np.sin(angles), 0.03)),
        white,
        Material.CONCRETE,
    )
