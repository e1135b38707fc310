"""The ground that the solver drives on, barrier to barrier, with its paint and kerbs."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.view.mesh import Array, Colour, Material, Mesh, cells, join, quads, sheet
from sim.channels import SURFACES
from sim.track import pit_lane
from sim.track.pit_lane import PitLane
from sim.track.road import Road

Samples = NDArray[np.int64]

LOOKS: dict[str, tuple[Colour, Material]] = {
    "asphalt": ((0.29, 0.29, 0.3), Material.ROAD),
    "wet-asphalt": ((0.19, 0.2, 0.225), Material.ROAD),
    "dirt": ((0.5, 0.39, 0.27), Material.SOIL),
    "mud": ((0.3, 0.22, 0.15), Material.SOIL),
    "snow": ((0.86, 0.88, 0.92), Material.CONCRETE),
    "sand": ((0.7, 0.62, 0.46), Material.SOIL),
    "metal": ((0.45, 0.48, 0.52), Material.ROAD),
    "hover-rail": ((0.12, 0.3, 0.42), Material.ROAD),
    "kerb": ((0.75, 0.12, 0.1), Material.CONCRETE),
    "grass": ((0.27, 0.38, 0.16), Material.GRASS),
}
COLOURS = np.array([LOOKS[name][0] for name in SURFACES])
MATERIALS = np.array([LOOKS[name][1] for name in SURFACES])
WHITE_PAINT = (0.85, 0.85, 0.83)
BARRIER_HEIGHT_M = 1.0
_RED_PAINT = (0.72, 0.1, 0.09)
_YELLOW_PAINT, _GREEN_PAINT = (0.9, 0.72, 0.1), (0.12, 0.42, 0.3)
_STROKE_M = np.array([-0.1, 0.1])
_LINE_WIDTH_M = 0.16
_ROW_M = 2.0
_MOST_ROWS = 15_000


def rows(road: Road) -> Samples:
    """Choose the samples to draw: one every two metres, and all of them over bumps."""
    count = len(road.x_m)
    keep = np.arange(count) % max(round(_ROW_M / road.spacing_m), count // _MOST_ROWS, 1) == 0
    if count <= 2 * _MOST_ROWS:
        keep[1:-1] |= np.abs(np.diff(road.z_m, 2)) > 0.01
    return np.append(
        np.flatnonzero(keep[: None if road.closed else -1]), 0 if road.closed else count - 1
    )


def roadway(road: Road, line_offset_m: Array) -> Mesh:
    return join([ground(road, line_offset_m), *_barriers(road), *_markings(road)])


def ground(road: Road, line_offset_m: Array) -> Mesh:
    at = rows(road)
    creases = road.creases_m()[at]
    lines = creases[:, 3:5] + (_LINE_WIDTH_M, -_LINE_WIDTH_M)
    offsets = np.hstack([creases[:, :4], lines, creases[:, 4:]])
    first = at[:-1]
    surfaces = np.column_stack(
        [road.verge_right[first], *[road.surface[first]] * 7, road.verge_left[first]]
    )
    colours, materials = COLOURS[surfaces], MATERIALS[surfaces]
    sealed = materials[:, 4] == Material.ROAD
    stripes = np.where(np.arange(len(first))[:, None] % 2, WHITE_PAINT, _RED_PAINT)
    for strip in (1, 2, 6, 7):
        colours[:, strip], materials[:, strip] = stripes, Material.CONCRETE
    for strip in (3, 5):
        colours[sealed, strip], materials[sealed, strip] = WHITE_PAINT, Material.CONCRETE
    # Mown bands give the eye something to measure speed by.
    mown = (materials == Material.GRASS) & (road.station_m[first, None] // 12 % 2 == 0)
    colours[mown] *= 1.09

    station = np.append(road.station_m[first], road.station_m[first[-1]] + _ROW_M)
    uv = np.stack(np.broadcast_arrays(station[:, None], offsets - line_offset_m[at, None]), -1)
    corners = cells(road.ground_point(at[:, None], offsets))
    wide = np.diff(offsets, axis=1) > 1e-6
    used = wide[:-1] | wide[1:]
    return quads(corners[used], colours[used], materials[used], cells(uv)[used])


def _barriers(road: Road) -> Iterator[Mesh]:
    at = rows(road)
    # Two steel rails, as distances outward and upward.
    out = np.array([0.1, 0.1, 0.0, 0.07, 0.0, 0.1, 0.3, 0.3])
    up = np.array([0.0, 0.22, 0.38, 0.58, 0.8, 1.0, 1.0, -1.2]) * BARRIER_HEIGHT_M
    shades = np.array([0.35, 0.9, 1.0, 0.9, 1.0, 0.9, 0.8])[:, None]
    block = np.arange(len(at) - 1)[:, None] // 2 % 2
    for side, distance_m in ((1, road.barrier_left_m), (-1, road.barrier_right_m)):
        grid = road.ground_point(at[:, None], side * (distance_m[at, None] + out))
        grid[..., 2] += up
        # Red and white on the outside of a corner shows its shape from far off.
        outside = -side * road.curvature_per_m[at[:-1], None] > 1 / 130
        colour = np.where(outside, np.where(block, WHITE_PAINT, _RED_PAINT), 0.6 + 0.04 * block)
        yield quads(cells(grid), colour[:, None] * shades, Material.CONCRETE)
    for end in () if road.closed else (0, len(road.x_m) - 1):
        foot = road.ground_point(end, road.creases_m()[end])
        wall = np.stack([foot - (0, 0, 3), foot + np.array([0, 0, BARRIER_HEIGHT_M])])
        yield sheet(wall, _RED_PAINT, Material.CONCRETE)


def surface_point(road: Road, station_m: ArrayLike, offset_m: ArrayLike) -> Array:
    """Return points on the ground, between samples too."""
    count = len(road.x_m)
    place = (np.asarray(station_m) - road.station_m[0]) / road.spacing_m
    place = place % count if road.closed else np.clip(place, 0, count - 1)
    first, share = place.astype(int), (place % 1)[..., None]
    here, ahead = (road.ground_point((first + step) % count, offset_m) for step in (0, 1))
    return np.asarray(here + share * (ahead - here), float)


def paint(road: Road, stations: ArrayLike, offsets: ArrayLike, colour: ArrayLike) -> Mesh:
    grid = surface_point(road, np.asarray(stations)[:, None], offsets)
    grid[..., 2] += 0.015
    return quads(cells(grid), colour, Material.CONCRETE)


def _markings(road: Road) -> Iterator[Mesh]:
    for station_m in (0.0,) if road.closed else (0.0, road.length_m):
        at = road.sample_at(station_m)
        squares = int(min((road.left_m[at] + road.right_m[at]) / 0.5, 200))
        across = np.linspace(-road.right_m[at], road.left_m[at], squares + 1)
        chequer = np.add.outer(np.arange(3), np.arange(squares))[..., None] % 2
        yield paint(
            road, station_m + np.arange(4) * 0.5, across, np.where(chequer, WHITE_PAINT, 0.1)
        )
    if lane := road.pit_lane:
        yield from _pit_lane(road, lane)
        for number in range(lane.boxes):
            yield from _box(road, *lane.box(number), pit_lane.BOX_PITCH_M - 4, pit_lane.BOX_WIDTH_M)
    elif pit := road.pit:
        yield from _box(road, pit.station_m, pit.offset_m, pit.length_m, pit.width_m)


def _box(
    road: Road, station_m: float, offset_m: float, length_m: float, width_m: float
) -> Iterator[Mesh]:
    along = station_m + np.linspace(-0.5, 0.5, 9) * length_m
    across = offset_m + np.array([-0.5, 0.5]) * width_m
    for edge in (0, -1):
        yield paint(road, along, across[edge] + _STROKE_M, _YELLOW_PAINT)
        yield paint(road, along[edge] + _STROKE_M, across, _YELLOW_PAINT)


def _pit_lane(road: Road, lane: PitLane) -> Iterator[Mesh]:
    """A green margin parts it from the road, and a line across each end bounds the speed limit."""

    def offsets(*from_edge_m: float) -> Array:
        return np.sort(lane.side * (lane.edge_m + np.array(from_edge_m)))

    exit_m, margin_m = lane.entry_m + lane.length_m, pit_lane.MARGIN_M
    along = np.linspace(lane.entry_m, exit_m, round(lane.length_m / _ROW_M))
    yield paint(road, along, offsets(0.05, margin_m - 0.2), _GREEN_PAINT)
    yield paint(road, along, offsets(margin_m - 0.2, margin_m), WHITE_PAINT)
    for line_m, way in ((lane.entry_m, -1), (exit_m, 1)):
        yield paint(road, line_m + 3 * _STROKE_M, offsets(margin_m, pit_lane.WIDTH_M), WHITE_PAINT)
        for dash_m in np.arange(3.0, pit_lane.SLIP_ROAD_M, 6.0):
            dash = line_m + way * dash_m + np.array([-1.5, 1.5])
            yield paint(road, dash, offsets(margin_m - 0.2, margin_m), _YELLOW_PAINT)
