"""What a wheel meets on top of the road's shape: random roughness, seams and ruts."""

import math

from sim.compiler.kernel import kernel
from sim.maths import PI, blend, cos, random_at, sin
from sim.physics.ground import locate, set_plane
from sim.physics.state import Ground
from sim.track.course import Course, Samples

OCTAVES = 7
LARGEST_CELL_M = 12.8  # so the smallest is 0.2 m, about as long as a contact patch
# The largest cell's height per root of ISO 8608's Gd(n0), found by matching the spectrum.
HEIGHT_PER_ROOT_GD = 1.43
SEAM_PITCH_M, SEAM_HALF_M = 23.0, 0.2
SEAM_SKEW = 0.35  # so that the left and right wheels do not cross one together
RUT_PITCH_M, RUT_WANDER_M = 1.55, 0.6


@kernel
def _noise(u: float, v: float, seed: int) -> tuple[float, float, float]:
    """Return smooth noise on a grid of unit cells, and its slopes along u and v."""
    column, row = int(math.floor(u)), int(math.floor(v))  # noqa: RUF046
    s, t = u - column, v - row
    a, b = random_at(column, row, seed), random_at(column + 1, row, seed)
    c, d = random_at(column, row + 1, seed), random_at(column + 1, row + 1, seed)
    ease_s, ease_t = s * s * (3.0 - 2.0 * s), t * t * (3.0 - 2.0 * t)
    near, far = blend(a, b, ease_s), blend(c, d, ease_s)
    return (
        blend(near, far, ease_t),
        blend(b - a, d - c, ease_t) * 6.0 * s * (1.0 - s),
        (far - near) * 6.0 * t * (1.0 - t),
    )


@kernel
def profile(x_m: float, y_m: float, seed: int) -> tuple[float, float, float]:
    """Return the height of a road whose Gd(n0) is 1 m³, and its slopes along x and y.

    Each octave has cells half as long and half the variance, which makes the spectrum fall with
    the square of the frequency. Each is turned from the last, so no heading follows a grid.
    """
    height_m = slope_x = slope_y = 0.0
    a, b, size_m = 0.96 / LARGEST_CELL_M, 0.28 / LARGEST_CELL_M, HEIGHT_PER_ROOT_GD
    for octave in range(OCTAVES):
        value, by_u, by_v = _noise(a * x_m + b * y_m, a * y_m - b * x_m, seed + 7919 * octave)
        height_m += size_m * value
        slope_x += size_m * (a * by_u - b * by_v)
        slope_y += size_m * (b * by_u + a * by_v)
        a, b, size_m = 1.6 * a - 1.2 * b, 1.2 * a + 1.6 * b, size_m * math.sqrt(0.5)
    return height_m, slope_x, slope_y


@kernel
def _seam(along_m: float, seed: int) -> tuple[float, float]:
    """Return the height of the nearest joint across the road, at most 1, and its slope."""
    slab = int(math.floor(along_m * (1.0 / SEAM_PITCH_M)))  # noqa: RUF046
    past = (along_m - (slab + 0.5 + 0.4 * random_at(slab, 0, seed)) * SEAM_PITCH_M) / SEAM_HALF_M
    if abs(past) >= 1.0:
        return 0.0, 0.0
    arch, size = 1.0 - past * past, random_at(slab, 1, seed)
    return size * arch * arch, -4.0 * size * arch * past / SEAM_HALF_M


@kernel
def locate_with_texture(
    course: Course, road: Samples, ground: Ground, x_m: float, y_m: float
) -> None:
    """Locate the ground under a tyre, and add the surface's texture to it."""
    root_gd, rut_m = locate(course, road, ground, x_m, y_m)
    if root_gd == 0.0:
        return
    height_m, slope_x, slope_y = profile(x_m, y_m, course.seed)
    height_m, along, across = root_gd * height_m, 0.0, 0.0
    seam_m = course.seam_m[ground.surface]
    if seam_m > 0.0:
        rise, slope = _seam(ground.station_m + SEAM_SKEW * ground.offset_m, course.seed)
        height_m, along = height_m + seam_m * rise, seam_m * slope
        across = SEAM_SKEW * along
    if rut_m > 0.0:
        # Whole bends to the lap, so that a circuit's ruts meet at the line.
        bend_per_m = 2.0 * PI * math.ceil(course.length_m / 70.0) / course.length_m
        wander_rad = bend_per_m * ground.station_m
        per_m = 2.0 * PI / RUT_PITCH_M
        rut_rad = per_m * (ground.offset_m + RUT_WANDER_M * sin(wander_rad))
        height_m += 0.5 * rut_m * cos(rut_rad)
        slope = -0.5 * rut_m * per_m * sin(rut_rad)
        along += slope * RUT_WANDER_M * bend_per_m * cos(wander_rad)
        across += slope
    left_x, left_y = road[ground.sample].normal_x, road[ground.sample].normal_y
    ground.height_m += height_m
    ground.texture_x += root_gd * slope_x + along * left_y + across * left_x
    ground.texture_y += root_gd * slope_y - along * left_x + across * left_y
    set_plane(ground, x_m, y_m)
