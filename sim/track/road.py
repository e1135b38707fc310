"""A track sampled along its centre line: the one surface that is driven on and drawn."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.channels import SURFACES
from sim.formats.text import FileError
from sim.track import curve, pit_lane
from sim.track.curve import Floats
from sim.track.features import Arena
from sim.track.pit_lane import PitLane
from sim.track.spec import PitBox, TrackSpec

Ints = NDArray[np.int64]

KERB_WIDTH_M = 1.2
KERB_SLOPE = 0.05  # a kerb is a low roof, which rises to its middle
KERBED_RADIUS_M = 140.0
TIGHTEST_RADIUS_M = 3.0
SAMPLING_SLACK = 0.85  # sampled, an arc of the tightest radius measures a little tighter
PLAN_EASINGS = (1.0, 0.6, 0.4, 0.2, 0.0)
BRIDGE_CLEARANCE_M = 4.0  # stretches further apart than this in height pass over each other
DITCH_DEPTH_M, DITCH_SLOPE = 2.5, 0.25
SIDES = ("left", "right")


@dataclass(frozen=True, eq=False)
class Road:
    """Each array has a value per sample. A closed road does not repeat its first sample.

    Widths and barriers are distances from the centre line, positive on both sides. Banking ends at
    the edges, and the ground is level from there to the barriers.
    """

    closed: bool
    length_m: float  # from the start line to the finish line
    spacing_m: float
    station_m: Floats  # from the start line; point to point, it begins below zero
    x_m: Floats
    y_m: Floats
    z_m: Floats
    normal_x: Floats  # the level unit vector to the left
    normal_y: Floats
    curvature_per_m: Floats  # positive to the left
    cross_slope: Floats  # rise per metre to the left: the tangent of the banking
    left_m: Floats
    right_m: Floats
    kerb_left_m: Floats  # width, outside the edge; 0 where there is none
    kerb_right_m: Floats
    barrier_left_m: Floats
    barrier_right_m: Floats
    surface: Ints  # numbers in SURFACES
    verge_left: Ints
    verge_right: Ints
    pit: PitBox | None  # its station counts from the start line
    pit_lane: PitLane | None = None
    ramp_m: Floats | float = 0.0  # the part of `z_m` that ramps and their ditches make

    @property
    def paved_m(self) -> Floats:
        """The offset out to which the pit lane and its slip roads reach; 0 elsewhere."""
        if not (lane := self.pit_lane):
            return np.zeros_like(self.x_m)
        beside = lane.beyond_m(self.station_m, self.length_m) < pit_lane.SLIP_ROAD_M
        return beside * (lane.side * (lane.edge_m + pit_lane.WIDTH_M))

    def raced_m(self, side: int) -> Floats:
        """Return the left (1) or right (-1) edge's distance, without a lay-by in the pit lane."""
        edge_m, lane = self.left_m if side > 0 else self.right_m, self.pit_lane
        beside = side * self.paved_m > 0.0
        return np.where(beside, np.minimum(edge_m, lane.edge_m), edge_m) if lane else edge_m

    @property
    def bank_rad(self) -> Floats:
        return np.arctan(self.cross_slope)

    def sample_at(self, station_m: float) -> int:
        """Return the last sample at or before a station."""
        index, count = int((station_m - self.station_m[0]) // self.spacing_m), len(self.x_m)
        return index % count if self.closed else min(max(index, 0), count - 1)

    def ground_point(self, sample: ArrayLike, offset_m: ArrayLike) -> Floats:
        """Return x, y, z in a last axis. Samples and leftward offsets broadcast together.

        The solver adds only texture to this: millimetres of roughness, and the kerbs' ridges.
        """
        at, offset = np.broadcast_arrays(np.asarray(sample), np.asarray(offset_m, np.float64))
        on_road = np.clip(offset, -self.right_m[at], self.left_m[at])
        beyond = np.abs(offset - on_road)
        kerb = np.where(offset > 0.0, self.kerb_left_m[at], self.kerb_right_m[at])
        rise = KERB_SLOPE * np.maximum(np.minimum(beyond, kerb - beyond), 0.0)
        x = self.x_m[at] + offset * self.normal_x[at]
        y = self.y_m[at] + offset * self.normal_y[at]
        return np.stack((x, y, self.z_m[at] + on_road * self.cross_slope[at] + rise), axis=-1)

    def creases_m(self) -> Floats:
        """Return eight offsets per sample, right to left, between which the ground is flat.

        They are the barrier, the kerb's foot and crest, and the edge; then the same in reverse.
        """
        left = [self.left_m + share * self.kerb_left_m for share in (0.0, 0.5, 1.0)]
        right = [-self.right_m - share * self.kerb_right_m for share in (1.0, 0.5, 0.0)]
        return np.stack((-self.barrier_right_m, *right, *left, self.barrier_left_m), axis=1)

    def nearest(self, x_m: float, y_m: float) -> tuple[int, float]:
        """Return the sample nearest to a place, and the place's offset from it."""
        at = int(np.argmin(curve.norm(self.x_m - x_m, self.y_m - y_m)))
        offset_m = (x_m - self.x_m[at]) * self.normal_x[at]
        return at, float(offset_m + (y_m - self.y_m[at]) * self.normal_y[at])


@lru_cache(maxsize=16)
def build_road(spec: TrackSpec) -> Road:
    line, closed = _eased_line(spec)[0], spec.closed
    along_m = np.arange(len(line.x_m)) * line.spacing_m
    total_m = len(along_m) * line.spacing_m if closed else float(along_m[-1])
    start_m = 0.0 if closed else spec.lead_in_m
    length_m = total_m if closed else total_m - spec.lead_in_m - spec.run_out_m
    bend = curve.curvature(line.x_m, line.y_m, closed)
    _check(spec, total_m, length_m)
    line = line._replace(
        left_m=_unfolded(line.left_m, bend, line.spacing_m, closed),
        right_m=_unfolded(line.right_m, -bend, line.spacing_m, closed),
    )
    ahead_x, ahead_y = curve.difference(line.x_m, closed), curve.difference(line.y_m, closed)
    step_m = curve.norm(ahead_x, ahead_y)
    normal = (-ahead_y / step_m, ahead_x / step_m)
    kerbs, barriers = zip(*(_side(spec, line, bend, normal, side) for side in SIDES), strict=True)
    road = Road(
        closed, length_m, line.spacing_m, along_m - start_m,
        line.x_m, line.y_m, line.z_m + _bumps(spec, along_m), *normal, bend, line.cross_slope,
        line.left_m, line.right_m, kerbs[0], kerbs[1], barriers[0], barriers[1],
        _surfaces(spec, along_m, "surface", "both"),
        _surfaces(spec, along_m, "verge", "left"),
        _surfaces(spec, along_m, "verge", "right"),
        spec.pit and _moved(spec.pit, spec.pit.station_m - start_m, spec.pit.offset_m),
    )  # fmt: skip
    if closed and (spec.pit or spec.surface == "asphalt"):
        road = _with_pit_lane(road)
    if spec.arena:
        return _with_cut_corners(road, spec.arena)
    road = _reversed(road) if spec.reverse else road
    return _with_ramps(road, spec) if spec.ramps else road


def place_on(
    road: Road, spec: TrackSpec, along_m: float, offset_m: float = 0.0
) -> tuple[float, float]:
    """Return the station and offset of a place that the track's file names."""
    station_m = along_m - (0.0 if spec.closed else spec.lead_in_m)
    return (road.length_m - station_m, -offset_m) if spec.reverse else (station_m, offset_m)


def building_notes(spec: TrackSpec) -> list[str]:
    """Say where the road that is built departs from the track's own figures."""
    (line, easing), notes = _eased_line(spec), []
    if easing < 1.0:
        notes.append("Its corners are so tight that straights ease into them less than usual.")
    bend = curve.curvature(line.x_m, line.y_m, spec.closed)
    lost_m = np.maximum(
        line.left_m - _unfolded(line.left_m, bend, line.spacing_m, spec.closed),
        line.right_m - _unfolded(line.right_m, -bend, line.spacing_m, spec.closed),
    )
    at = int(lost_m.argmax())
    if lost_m[at] > 0.1:
        notes.append(
            "Where a corner is tighter than the road is wide, its inside is narrowed: by "
            f"{lost_m[at]:.1f} m at most, at x = {line.x_m[at]:z.0f}, y = {line.y_m[at]:z.0f}."
        )
    return notes


def _eased_line(spec: TrackSpec) -> tuple[curve.CentreLine, float]:
    """Return the centre line and its share of easing, which pinches a hairpin if it is too much."""
    tried = []
    for easing in PLAN_EASINGS:
        line = curve.centre_line(spec, easing)
        bend = np.abs(curve.curvature(line.x_m, line.y_m, spec.closed))
        step_x, step_y = np.diff(line.x_m), np.diff(line.y_m)
        bend[1:-1][step_x[1:] * step_x[:-1] + step_y[1:] * step_y[:-1] <= 0.0] = np.inf
        if bend.max() * TIGHTEST_RADIUS_M <= 1.0:
            return line, easing
        tried.append((bend, line, easing))
    bend, line, easing = min(tried, key=lambda each: float(each[0].max()))
    for at in np.flatnonzero(bend * TIGHTEST_RADIUS_M * SAMPLING_SLACK > 1.0)[:1]:
        raise FileError(
            f"the corner at x = {line.x_m[at]:.0f}, y = {line.y_m[at]:.0f} has a radius under "
            f"{TIGHTEST_RADIUS_M:g} m. Open it out, or look for a point that is out of order."
        )
    return line, easing


def _check(spec: TrackSpec, total_m: float, length_m: float) -> None:
    if length_m < 10.0:
        raise FileError(f"lead_in_m and run_out_m leave nothing of its {total_m:.0f} m to time.")
    places = [(f"zones[{n + 1}].from_m", zone.from_m) for n, zone in enumerate(spec.zones)]
    places += [
        (f"{key}[{n}].station_m", each.station_m)
        for key in ("boost_pads", "ramps", "hazards", "junctions")
        for n, each in enumerate(getattr(spec, key), 1)
    ]
    for key, at_m in places + ([("pit.station_m", spec.pit.station_m)] if spec.pit else []):
        if at_m > total_m:
            raise FileError(f"{key} is {at_m:g}, past the end of the track at {total_m:.0f} m.")


def _unfolded(width_m: Floats, inward_per_m: Floats, spacing_m: float, closed: bool) -> Floats:
    """Narrow the inside of a corner that is tighter than the road is wide, or it would fold."""
    excess_m = np.maximum(width_m - 0.7 / np.maximum(inward_per_m, 1e-9), 0.0)
    reach = min(round(3.0 / spacing_m), len(width_m) // 8)
    excess_m = curve.smooth(-curve.lowest_nearby(-excess_m, 2 * reach, closed), reach, closed, 2)
    return np.maximum(width_m - excess_m, 1.0)


def _zoned(spec: TrackSpec, along_m: Floats, key: str, side: str, base: ArrayLike) -> Floats:
    values = np.array(np.broadcast_to(base, along_m.shape), dtype=np.float64)
    for zone in spec.zones:
        value = getattr(zone, key)
        if value is not None and (side == "both" or zone.side in ("both", side)):
            inside = (along_m >= zone.from_m) & (along_m < zone.to_m)
            values[inside] = SURFACES.index(value) if isinstance(value, str) else value
    return values


def _surfaces(spec: TrackSpec, along_m: Floats, key: str, side: str) -> Ints:
    return _zoned(spec, along_m, key, side, SURFACES.index(getattr(spec, key))).astype(np.int64)


def _bumps(spec: TrackSpec, along_m: Floats) -> Floats:
    height_m = np.zeros_like(along_m)
    for zone in spec.zones:
        if zone.bump_height_m:
            count = max(round((zone.to_m - zone.from_m) / zone.bump_length_m), 1)
            phase = np.clip((along_m - zone.from_m) / (zone.to_m - zone.from_m), 0.0, 1.0) * count
            share = phase - np.floor(phase)
            arch = 4.0 * share * (1.0 - share)
            height_m += zone.bump_height_m * arch * arch
    return height_m


def _side(
    spec: TrackSpec, line: curve.CentreLine, bend: Floats, normal: tuple[Floats, Floats], side: str
) -> tuple[Floats, Floats]:
    """Return one side's kerb widths and barrier distances."""
    closed, outward = spec.closed, 1.0 if side == "left" else -1.0
    edge_m = line.left_m if side == "left" else line.right_m
    along_m = np.arange(len(edge_m)) * line.spacing_m

    def samples(metres: float) -> int:
        return min(round(metres / line.spacing_m), len(edge_m) // 4)

    # A barrier stays short of the centre of its corner, and of half-way to any other stretch.
    room_m = np.minimum(
        0.75 / np.maximum(outward * bend, 1e-9),
        _room_beside(line, outward * normal[0], outward * normal[1]),
    )
    run_off_m = np.minimum(
        _zoned(spec, along_m, "run_off_m", side, spec.run_off_m), room_m - edge_m
    )
    run_off_m = curve.lowest_nearby(np.maximum(run_off_m, 0.3), samples(12.0), closed)
    run_off_m = curve.smooth(run_off_m, samples(6.0), closed, passes=2)
    tight = (np.abs(bend) * KERBED_RADIUS_M > 1.0) & spec.kerbs
    kerbed = -curve.lowest_nearby(-tight.astype(np.float64), samples(12.0), closed)
    kerbed = curve.smooth(_zoned(spec, along_m, "kerb", side, kerbed), samples(1.0), closed, 1)
    return np.clip(KERB_WIDTH_M * kerbed, 0.0, run_off_m), edge_m + run_off_m


def _room_beside(line: curve.CentreLine, out_x: Floats, out_y: Floats) -> Floats:
    """Return the radius of the largest circle that touches each sample and no other stretch."""
    count = len(out_x)
    stride = max(round(8.0 / line.spacing_m), count // 800, 1)
    x, y, z = line.x_m[::stride], line.y_m[::stride], line.z_m[::stride]
    apart_x, apart_y = x[None, :] - x[:, None], y[None, :] - y[:, None]
    beside = apart_x * out_x[::stride, None] + apart_y * out_y[::stride, None]
    beside[np.abs(z[None, :] - z[:, None]) > BRIDGE_CLEARANCE_M] = 0.0
    radius_m = (apart_x * apart_x + apart_y * apart_y + 1.0) / np.maximum(2.0 * beside, 1e-9)
    return np.repeat(radius_m.min(axis=1), stride)[:count]


def _with_pit_lane(road: Road) -> Road:
    sides = {1: (road.left_m, road.barrier_left_m), -1: (road.right_m, road.barrier_right_m)}
    lane = pit_lane.find_site(road.spacing_m, road.curvature_per_m, sides, road.pit)
    if lane is None:
        return road
    beyond_m = lane.beyond_m(road.station_m, road.length_m)
    # The barrier eases out to the lane's far side, so that no end of it faces the traffic.
    share = np.clip(2.0 - beyond_m / pit_lane.SLIP_ROAD_M, 0.0, 1.0)
    barrier_m, paved = sides[lane.side][1], beyond_m < pit_lane.SLIP_ROAD_M
    name = "left" if lane.side > 0 else "right"
    changes: dict[str, Any] = {
        f"barrier_{name}_m": barrier_m
        + share * np.maximum(lane.edge_m + pit_lane.WIDTH_M - barrier_m, 0.0),
        f"kerb_{name}_m": np.where(paved, 0.0, getattr(road, f"kerb_{name}_m")),
        f"verge_{name}": np.where(paved, SURFACES.index("asphalt"), getattr(road, f"verge_{name}")),
    }
    return replace(road, pit_lane=lane, **changes)


def _with_cut_corners(road: Road, arena: Arena) -> Road:
    cut_m = np.maximum(np.abs(road.station_m) - 0.5 * arena.length_m + arena.corner_m, 0.0)
    sides = ("left_m", "right_m", "barrier_left_m", "barrier_right_m")
    changes: dict[str, Any] = {name: getattr(road, name) - cut_m for name in sides}
    return replace(road, **changes)


def _with_ramps(road: Road, spec: TrackSpec) -> Road:
    """A ramp curves up to its lip. Its ditch can be driven out of, for modes without restarts."""
    ramp_m, surface = np.zeros_like(road.z_m), road.surface.copy()
    for ramp in spec.ramps:
        lip = road.sample_at(place_on(road, spec, ramp.station_m)[0])
        past_m = road.station_m - road.station_m[lip]
        if road.closed:
            past_m = (past_m + 0.5 * road.length_m) % road.length_m - 0.5 * road.length_m
        rising = np.maximum(1.0 + past_m / ramp.length_m, 0.0)
        floor_m = np.clip(DITCH_SLOPE * (past_m - ramp.gap_m), -DITCH_DEPTH_M, 0.0)
        falling_m = np.maximum(ramp.height_m - past_m, floor_m)
        ramp_m += np.where(past_m < 1e-6, ramp.height_m * rising * rising, falling_m)
        surface[(past_m > 0.0) & (falling_m < 0.0)] = SURFACES.index("mud")
    return replace(road, z_m=road.z_m + ramp_m, surface=surface, ramp_m=ramp_m)


def _moved(pit: PitBox, station_m: float, offset_m: float) -> PitBox:
    return PitBox(
        station_m=station_m, offset_m=offset_m, length_m=pit.length_m, width_m=pit.width_m
    )


def _reversed(road: Road) -> Road:
    count = len(road.x_m)
    back = -np.arange(count) % count if road.closed else np.arange(count)[::-1]
    pit, lane = road.pit, road.pit_lane
    if lane:
        entry_m = -(lane.entry_m + lane.length_m) % road.length_m
        lane = lane._replace(entry_m=entry_m, side=-lane.side)
    return replace(
        road,
        station_m=road.station_m if road.closed else road.length_m - road.station_m[back],
        x_m=road.x_m[back],
        y_m=road.y_m[back],
        z_m=road.z_m[back],
        normal_x=-road.normal_x[back],
        normal_y=-road.normal_y[back],
        curvature_per_m=-road.curvature_per_m[back],
        cross_slope=-road.cross_slope[back],
        left_m=road.right_m[back],
        right_m=road.left_m[back],
        kerb_left_m=road.kerb_right_m[back],
        kerb_right_m=road.kerb_left_m[back],
        barrier_left_m=road.barrier_right_m[back],
        barrier_right_m=road.barrier_left_m[back],
        surface=road.surface[back],
        verge_left=road.verge_right[back],
        verge_right=road.verge_left[back],
        pit=pit and _moved(pit, road.length_m - pit.station_m, -pit.offset_m),
        pit_lane=lane,
    )
