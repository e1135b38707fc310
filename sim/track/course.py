"""From a world's spec to the solver's records of its track, and the assists' advice."""

from typing import Any

from sim import tables
from sim.channels import SURFACES
from sim.compiler.kernel import records
from sim.spec import WorldSpec
from sim.track.line import racing_line
from sim.track.road import KERB_SLOPE, build_road
from sim.track.spec import TrackSpec
from sim.vehicles.car import settings
from sim.vehicles.car.advice import ADVISED
from sim.vehicles.car.settings import Course, Sample

RIDGE_M = 0.007


def course_records(spec: WorldSpec) -> Any:
    track, road = spec.track, build_road(spec.track)
    courses = records(Course, 1)
    course: Course = courses[0]
    course.closed, course.length_m = road.closed, road.length_m
    course.spacing_m, course.first_station_m = road.spacing_m, road.station_m[0]
    course.sectors, course.gates_per_sector = track.sectors, track.checkpoints_per_sector
    if road.pit:
        course.pit_station_m, course.pit_offset_m = road.pit.station_m, road.pit.offset_m
        course.pit_length_m, course.pit_width_m = road.pit.length_m, road.pit.width_m
    course.kerb_slope, course.ridge_m = KERB_SLOPE, RIDGE_M * track.roughness
    for number, name in enumerate(SURFACES):
        course.roughness_m[number] = tables.SURFACE_TABLE[name].roughness_m * track.roughness
    course.seed, course.air_c = spec.seed, tables.weather(spec.weather).air_c
    return courses


def sample_records(track: TrackSpec, designs: Any) -> Any:
    road = build_road(track)
    samples = records(Sample, len(road.x_m))
    for name in samples.dtype.names:
        if name != "line_offset_m":
            samples[name] = getattr(road, name)
    if any(design.handling.assists & (ADVISED | settings.STEERING) for design in designs):
        samples["line_offset_m"] = racing_line(track).offset_m
    return samples
