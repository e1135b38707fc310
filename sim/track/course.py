"""A track as the records that compiled code reads."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from sim import tables
from sim.channels import SURFACES
from sim.compiler.kernel import records
from sim.track.boost_pads import pads_by_sample
from sim.track.line import racing_line
from sim.track.road import KERB_SLOPE, build_road
from sim.track.spec import TrackSpec

RIDGE_M = 0.011

PerSurface = Annotated[list[float], len(SURFACES)]


class Sample:
    """One sample of a `Road`, whose fields these are, and the racing line's offset there."""

    x_m: float
    y_m: float
    z_m: float
    normal_x: float
    normal_y: float
    cross_slope: float
    left_m: float
    right_m: float
    kerb_left_m: float
    kerb_right_m: float
    barrier_left_m: float
    barrier_right_m: float
    surface: int
    verge_left: int
    verge_right: int
    paved_m: float
    line_offset_m: float
    pad_offset_m: float  # of the middle of a boost pad
    pad_width_m: float  # 0 without one


Samples = Sequence[Sample]


class Course:
    closed: int
    is_arena: int  # 1 where there is no way to follow, and so no lap
    spacing_m: float
    first_station_m: float
    length_m: float
    sectors: int
    gates_per_sector: int
    pit_station_m: float
    pit_offset_m: float
    pit_length_m: float  # 0 without a pit
    pit_width_m: float
    lane_entry_m: float  # These are the fields of its `PitLane`.
    lane_length_m: float
    lane_side: int
    lane_edge_m: float
    lane_boxes: int  # 0 without a lane
    lane_limit_mps: float
    kerb_slope: float
    ridge_m: float
    root_gd: PerSurface  # the root of each ISO 8608 spectral density
    seam_m: PerSurface
    rut_m: PerSurface
    seed: int
    air_c: float


def course_records(track: TrackSpec, weather: str, seed: int) -> Any:
    road, courses = build_road(track), records(Course, 1)
    course: Course = courses[0]
    course.closed, course.length_m = road.closed, road.length_m
    course.is_arena = track.arena is not None
    course.spacing_m, course.first_station_m = road.spacing_m, road.station_m[0]
    course.sectors, course.gates_per_sector = track.sectors, track.checkpoints_per_sector
    if road.pit:
        course.pit_station_m, course.pit_offset_m = road.pit.station_m, road.pit.offset_m
        course.pit_length_m, course.pit_width_m = road.pit.length_m, road.pit.width_m
    for name, value in road.pit_lane._asdict().items() if road.pit_lane else ():
        setattr(course, f"lane_{name}", value)
    course.kerb_slope, course.ridge_m = KERB_SLOPE, RIDGE_M * track.roughness
    for number, name in enumerate(SURFACES):
        surface = tables.SURFACE_TABLE[name]
        course.root_gd[number] = math.sqrt(surface.gd_m3) * track.roughness
        course.seam_m[number] = surface.seam_m * track.roughness
        course.rut_m[number] = surface.rut_m * track.roughness
    course.seed, course.air_c = seed, tables.weather(weather).air_c
    return courses


def sample_records(track: TrackSpec, with_line: bool) -> Any:
    """The racing line takes long to find, so it is left out unless something follows it."""
    road = build_road(track)
    samples = records(Sample, len(road.x_m))
    for name in samples.dtype.names:
        if hasattr(road, name):
            samples[name] = getattr(road, name)
    samples["pad_offset_m"], samples["pad_width_m"] = pads_by_sample(track)
    if with_line:
        samples["line_offset_m"] = racing_line(track).offset_m
    return samples
