"""Things that people put beside a road: boards, gantries, lamps, stands, garages and cones."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rig.view.landscape import Landscape
from rig.view.mesh import Array, Material, Mesh, box, cells, join, placed, points, quads, sheet
from rig.view.roadway import WHITE_PAINT
from rig.view.textures import PIT_LIMIT, sign_uv
from sim.track.pit_lane import SLIP_ROAD_M
from sim.track.road import Road
from sim.track.spec import TrackSpec

_STEEL = (0.42, 0.44, 0.47)
_CONCRETE = (0.68, 0.67, 0.64)
_BRAKING_RADIUS_M = 100.0  # corners tighter than this get boards
_GENTLE_RADIUS_M = 200.0
_LONGEST_SPAN_M = 70.0
_GARAGES_M = 68.0  # the length of one block


class Bend(NamedTuple):
    entry_m: float
    apex_m: float
    outside: int  # 1 left, -1 right
    approach_m: float  # of gentle road before it


def corners(road: Road) -> list[Bend]:
    """Find the corners that a driver brakes for."""
    bend = road.curvature_per_m
    way = np.sign(bend) * (np.abs(bend) * _GENTLE_RADIUS_M > 1)
    runs = [run for run in np.split(np.arange(len(way)), np.flatnonzero(np.diff(way)) + 1)
            if np.abs(bend[run]).max() * _BRAKING_RADIUS_M > 1]  # fmt: skip
    if not runs:
        return []
    station = road.station_m
    left_at_m = station[runs[-1][-1]] - road.length_m if road.closed else station[0]
    found = []
    for run in runs:
        entry_m, apex_m = float(station[run[0]]), float(station[run[len(run) // 2]])
        found.append(Bend(entry_m, apex_m, -int(way[run[0]]), entry_m - left_at_m))
        left_at_m = station[run[-1]]
    return found


def beside(road: Road, mesh: Mesh, station_m: float, offset_m: float) -> Mesh:
    """Stand a mesh on the ground, with its x along the road."""
    at = road.sample_at(station_m)
    heading_rad = math.atan2(-road.normal_x[at], road.normal_y[at])
    return placed(mesh, road.ground_point(at, offset_m), heading_rad)


def barrier_m(road: Road, station_m: float, side: int) -> float:
    distances = road.barrier_left_m if side > 0 else road.barrier_right_m
    return float(distances[road.sample_at(station_m)])


def signs(road: Road, track: TrackSpec) -> Mesh:
    return join(
        [*_boards(road), *_gantries(road), *_pit_signs(road), *_posts(road), *_cones(road, track)]
    )


def _board(text: str, width_m: float, foot_m: float) -> Mesh:
    """Return a sign that faces the traffic."""
    half, top_m = width_m / 2, foot_m + width_m / 2
    face = points(-0.08, (half, -half, -half, half), (foot_m, foot_m, top_m, top_m))
    back = box((0, 0, foot_m + half / 2), (0.06, width_m, half), _STEEL)
    return join([quads(face, (1, 1, 1), Material.SIGN, sign_uv(text)), back])


def _on_legs(text: str, width_m: float, foot_m: float) -> Mesh:
    legs = [box((0, y * width_m, foot_m / 2 - 1), (0.08, 0.08, foot_m + 2), _STEEL)
            for y in (-0.35, 0.35)]  # fmt: skip
    return join([_board(text, width_m, foot_m), *legs])


def _boards(road: Road) -> Iterator[Mesh]:
    for corner in corners(road):
        side = corner.outside
        for before_m in (50, 100, 150):
            if corner.approach_m > max(before_m + 10, 100):
                station_m = corner.entry_m - before_m
                edge_m = (road.left_m if side > 0 else road.right_m)[road.sample_at(station_m)]
                offset_m = min(edge_m + 4, barrier_m(road, station_m, side) + 1.4)
                yield beside(road, _on_legs(str(before_m), 2.4, 1.0), station_m, side * offset_m)
        arrows = placed(_on_legs("<<<" if side < 0 else ">>>", 3.6, 1.2), (0, 0, 0), side * 0.9)
        for share in (0.6, 1.0, 1.4):
            station_m = corner.entry_m + share * (corner.apex_m - corner.entry_m)
            yield beside(road, arrows, station_m, side * (barrier_m(road, station_m, side) + 1.6))


def _gantries(road: Road) -> Iterator[Mesh]:
    lines = {"START": 0.0} if road.closed else {"START": 0.0, "FINISH": road.length_m}
    for text, station_m in lines.items():
        left, right = (barrier_m(road, station_m, side) + 0.8 for side in (1, -1))
        if left + right > _LONGEST_SPAN_M:
            continue
        parts = [box((0, y, 3), (0.6, 0.6, 10), _STEEL) for y in (left, -right)]
        parts.append(box((0.1, (left - right) / 2, 7.4), (0.3, left + right, 1.2), _STEEL))
        parts.append(placed(_board(text, 4.4, 6.3), (-0.1, 0, 0)))
        parts += [placed(_board("rig", 3.2, 6.6), (-0.1, y, 0)) for y in (-4.2, 4.2)]
        yield beside(road, join(parts), station_m, 0.0)


def _pit_signs(road: Road) -> Iterator[Mesh]:
    if lane := road.pit_lane:
        for text, before_m in (("PIT", 2 * SLIP_ROAD_M), ("PIT", SLIP_ROAD_M), (PIT_LIMIT, 0.0)):
            station_m = lane.entry_m - before_m
            offset_m = lane.side * (barrier_m(road, station_m, lane.side) + 0.5)
            yield beside(road, _on_legs(text, 4.0, 2.4), station_m, offset_m)


def _posts(road: Road) -> Iterator[Mesh]:
    """Evenly spaced uprights flicker past, which is most of the sense of speed."""
    post = box((0, 0, 0.6), (0.12, 0.12, 3.6), (0.3, 0.32, 0.34))
    hoarding = _board("rig", 3.0, 1.05)
    spacing_m = max(12.0, road.length_m / 1500)
    for count, station_m in enumerate(np.arange(0, road.length_m, spacing_m).tolist()):
        for side in (1, -1):
            if -side * road.curvature_per_m[road.sample_at(station_m)] * _BRAKING_RADIUS_M > 1:
                continue  # the arrows stand here
            distance_m = barrier_m(road, station_m, side)
            yield beside(road, post, station_m, side * (distance_m + 0.4))
            if road.closed and (count + 7 * side) % 28 < 3:
                turned = placed(hoarding, (6, 0, 0), side * 1.2)
                yield beside(road, turned, station_m, side * (distance_m + 0.8))


def _cones(road: Road, track: TrackSpec) -> Iterator[Mesh]:
    angles = np.linspace(0, 2 * np.pi, 9)[:, None]
    radii, orange = np.array([0.2, 0.13, 0.09, 0.03]), (1.0, 0.38, 0.05)
    grid = points(radii * np.cos(angles), radii * np.sin(angles), (0, 0.25, 0.42, 0.65))
    cone = sheet(grid, (orange, WHITE_PAINT, orange))
    for marker in track.cones:
        height_m = road.ground_point(*road.nearest(marker.x_m, marker.y_m))[2]
        yield placed(cone, (marker.x_m, marker.y_m, height_m))


def buildings(road: Road, landscape: Landscape) -> tuple[Mesh, Array]:
    """Return the garages and the stands that have room, and where they are."""
    sites = []
    if lane := road.pit_lane:
        count = max(int(lane.length_m // _GARAGES_M), 1)
        middles_m = (
            lane.entry_m + lane.length_m / 2 + _GARAGES_M * (np.arange(count) - (count - 1) / 2)
        )
        sites += [(_garages(), station_m, lane.side) for station_m in middles_m.tolist()]
    elif road.pit:
        sites.append((_garages(), road.pit.station_m, 1 if road.pit.offset_m > 0 else -1))
    if road.closed:
        far_side = -sites[0][2] if sites else 1
        sites += [(grandstand(), station_m, far_side) for station_m in (25.0, 75.0, 125.0)]
        sites += [(grandstand(), c.apex_m, c.outside) for c in corners(road) if c.approach_m > 150]
    built = []
    for mesh, station_m, side in sites:
        facing = placed(mesh, (0, 0, 0), 0.0 if side > 0 else math.pi)
        building = beside(road, facing, station_m, side * (barrier_m(road, station_m, side) + 5))
        if landscape.clearance_m(building[::7, :3].astype(float)).min() > -1.5:
            built.append(building)
    return join(built), np.array([building[:, :3].mean(axis=0) for building in built])


def grandstand() -> Mesh:
    """Return a grandstand that looks towards -y."""
    random = np.random.default_rng(4)
    parts = [box((0, 1.2 * row + 0.6, 0.35 * row - 2), (40, 1.2, 0.7 * row + 8), _CONCRETE)
             for row in range(8)]  # fmt: skip
    parts.append(box((0, 5, 10.6), (42, 12, 0.3), (0.8, 0.81, 0.83)))
    parts.append(box((0, -1, 10.5), (42, 0.1, 0.8), (0.1, 0.27, 0.62)))
    parts += [box((x, 9.4, 8), (0.3, 0.3, 5), _STEEL) for x in np.linspace(-19.5, 19.5, 6)]
    row, x = random.integers(8, size=330), random.uniform(-19.5, 19.5, 330)
    seats = points(x, 1.2 * row + 0.6, 0.7 * row + 2)[:, None]
    shirts = random.uniform(0.1, 0.9, (330, 1)) * random.uniform(0.45, 1.15, (330, 3))
    for across in ((1, 0, 0), (0, 1, 0)):
        shape = np.outer((-1, 1, 1, -1), across) * 0.24 + np.outer((0, 0, 1, 1), (0, 0, 0.65))
        parts.append(quads(seats + shape, shirts))
        parts.append(quads(seats + shape * (0.45, 0.45, 0.36) + (0, 0, 0.66), (0.7, 0.54, 0.44)))
    return join(parts)


def _garages() -> Mesh:
    parts = [
        box((0, 6, 0.5), (66, 12, 13), _CONCRETE, Material.CONCRETE),
        box((0, 5.5, 7.1), (68, 14, 0.3), (0.1, 0.27, 0.62)),
        box((0, 6, 5.5), (66.2, 12.2, 1.6), (0.1, 0.16, 0.2), Material.GLASS),
    ]
    for x in np.linspace(-28, 28, 9):
        door = points(x + np.array([[-2.6], [2.6]]), -0.1, (0, 3.6))
        parts.append(quads(cells(door), (0.2, 0.22, 0.26)))
    return join(parts)
