"""Finding the ground under a point: `Road.ground_point` turned round, plus the kerbs' ridges."""

import math

from sim.channels import SURFACES
from sim.compiler.kernel import kernel
from sim.maths import blend, clamp, sign
from sim.physics.state import Ground
from sim.physics.vector import dot, put, unit
from sim.track.course import Course, Sample, Samples

KERB = SURFACES.index("kerb")
RIDGE_PITCH_M = 0.7
VERGE_BLENDS_M = 0.5
MAX_SEARCH = 64


@kernel
def _ahead_m(sample: Sample, x_m: float, y_m: float) -> float:
    return (x_m - sample.x_m) * sample.normal_y - (y_m - sample.y_m) * sample.normal_x


@kernel
def following(road: Samples, index: int) -> int:
    return index + 1 if index + 1 < len(road) else 0


@kernel
def sample_at(course: Course, road: Samples, station_m: float) -> int:
    index = int(math.floor((station_m - course.first_station_m) / course.spacing_m))  # noqa: RUF046
    return index % len(road) if course.closed else min(max(index, 0), len(road) - 2)


@kernel
def _segment(course: Course, road: Samples, index: int, x_m: float, y_m: float) -> int:
    """Walk from a nearby sample to the one whose cross-section is the last before the point."""
    last = len(road) - 1
    for _ in range(MAX_SEARCH):
        if _ahead_m(road[index], x_m, y_m) < 0.0 and (course.closed or index > 0):
            index = index - 1 if index > 0 else last
        elif _ahead_m(road[following(road, index)], x_m, y_m) >= 0.0 and (
            course.closed or index < last - 1
        ):
            index = following(road, index)
        else:
            break
    return index


@kernel
def _kerb(
    course: Course, station_m: float, beyond_m: float, width_m: float
) -> tuple[float, float, float]:
    """Return a kerb's height, and its slopes along the track and outwards."""
    inside_m = min(beyond_m, width_m - beyond_m)
    phase = station_m * (1.0 / RIDGE_PITCH_M) + 1e6
    t = phase - int(phase)
    depth_m = course.ridge_m * min(inside_m * 8.0, 1.0)
    arch = 4.0 * t * (1.0 - t)
    return (
        course.kerb_slope * inside_m + depth_m * arch * arch,
        depth_m * arch * (1.0 - 2.0 * t) * (8.0 / RIDGE_PITCH_M),
        course.kerb_slope * sign(0.5 * width_m - beyond_m),
    )


@kernel
def set_plane(ground: Ground, x_m: float, y_m: float) -> None:
    normal = unit((-ground.slope_x - ground.texture_x, -ground.slope_y - ground.texture_y, 1.0))
    put(ground.normal, normal)
    ground.plane_m = dot(normal, (x_m, y_m, ground.height_m))


@kernel
def locate(
    course: Course, road: Samples, ground: Ground, x_m: float, y_m: float
) -> tuple[float, float]:
    """Describe the ground at a place near the one that `ground` last described.

    Return how rough it is: the root of its ISO 8608 spectral density, and the depth of its ruts.
    """
    ground.sample = _segment(course, road, ground.sample, x_m, y_m)
    a, b = road[ground.sample], road[following(road, ground.sample)]
    past_m = _ahead_m(a, x_m, y_m)
    span_m = max(past_m - _ahead_m(b, x_m, y_m), 0.05 * course.spacing_m)
    t = clamp(past_m / span_m, 0.0, 1.0)
    left_x, left_y = blend(a.normal_x, b.normal_x, t), blend(a.normal_y, b.normal_y, t)
    offset_m = (x_m - blend(a.x_m, b.x_m, t)) * left_x + (y_m - blend(a.y_m, b.y_m, t)) * left_y
    ground.offset_m = offset_m
    ground.station_m = course.first_station_m + (ground.sample + t) * course.spacing_m

    if offset_m >= 0.0:
        side, verge, edge_a, edge_b = 1.0, a.verge_left, a.left_m, b.left_m
        kerb_m = blend(a.kerb_left_m, b.kerb_left_m, t)
        barrier_a, barrier_b = a.barrier_left_m, b.barrier_left_m
    else:
        side, verge, edge_a, edge_b = -1.0, a.verge_right, a.right_m, b.right_m
        kerb_m = blend(a.kerb_right_m, b.kerb_right_m, t)
        barrier_a, barrier_b = a.barrier_right_m, b.barrier_right_m
    beyond_m = abs(offset_m) - blend(edge_a, edge_b, t)
    banked_m, across = offset_m, blend(a.cross_slope, b.cross_slope, t)
    rise_m = b.z_m - a.z_m
    ground.surface, ground.off_road = a.surface, 0
    kerb_height_m = kerb_along = kerb_out = 0.0
    if beyond_m > 0.0:
        banked_m -= side * beyond_m
        rise_m += across * side * (edge_b - edge_a)
        if beyond_m < kerb_m:
            ground.surface = KERB
            kerb_height_m, kerb_along, kerb_out = _kerb(course, ground.station_m, beyond_m, kerb_m)
        else:
            ground.surface, ground.off_road = verge, int(abs(offset_m) > side * a.paved_m)
    height_m = blend(a.z_m, b.z_m, t) + banked_m * across + kerb_height_m
    along = (rise_m + banked_m * (b.cross_slope - a.cross_slope)) / span_m
    across = 0.0 if beyond_m > 0.0 else across

    ground.height_m = height_m
    ground.slope_x, ground.slope_y = (
        along * left_y + across * left_x,
        across * left_y - along * left_x,
    )
    ground.texture_x = kerb_along * left_y + side * kerb_out * left_x
    ground.texture_y = side * kerb_out * left_y - kerb_along * left_x
    set_plane(ground, x_m, y_m)
    # One surface's texture fades into the next, or there would be a step between them.
    verge_share = clamp((beyond_m - kerb_m) * (1.0 / VERGE_BLENDS_M), 0.0, 1.0)
    roots, ruts_m = course.root_gd, course.rut_m
    root_gd = blend(blend(roots[a.surface], roots[b.surface], t), roots[verge], verge_share)
    rut_m = blend(blend(ruts_m[a.surface], ruts_m[b.surface], t), ruts_m[verge], verge_share)

    widening = (barrier_b - barrier_a) / span_m
    ground.gap_m = blend(barrier_a, barrier_b, t) - abs(offset_m)
    ground.inward_x = widening * left_y - side * left_x
    ground.inward_y = -widening * left_x - side * left_y
    if not course.closed:
        behind_m = ground.sample * course.spacing_m + past_m
        ahead_m = (len(road) - 2 - ground.sample) * course.spacing_m + span_m - past_m
        if min(behind_m, ahead_m) < ground.gap_m:
            way = sign(ahead_m - behind_m)
            ground.gap_m = min(behind_m, ahead_m)
            ground.inward_x, ground.inward_y = way * left_y, -way * left_x
    return root_gd, rut_m
