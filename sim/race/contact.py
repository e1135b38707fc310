"""Car against car: two boxes seen from above, parted by equal and opposite impulses."""

import math

from sim.compiler.kernel import kernel
from sim.physics import collision
from sim.physics.body import to_body, to_world, velocity_at
from sim.physics.vector import Vec, add, dot, get, length, push, scale, unit
from sim.vehicles.car.settings import CarDesign
from sim.vehicles.car.state import CarState

FRICTION = 0.2
SKIN_M = 0.05

Box = tuple[Vec, Vec, Vec, float, float]  # centre, level axes, half length, half width


@kernel
def _box(car: CarDesign, state: CarState) -> Box:
    body, nose, tail = state.body, car.hull_m[0], car.hull_m[2]
    ahead = unit((body.forward.x + 1e-9, body.forward.y, 0.0))
    centre = add((body.position_m.x, body.position_m.y, 0.0), ahead, 0.5 * (nose.x + tail.x))
    return centre, ahead, (-ahead[1], ahead[0], 0.0), 0.5 * (nose.x - tail.x), nose.y


@kernel
def _reach_m(box: Box, way: Vec) -> float:
    return abs(dot(box[1], way)) * box[3] + abs(dot(box[2], way)) * box[4]


@kernel
def _overlap(a: Box, b: Box) -> tuple[float, Vec]:
    """Return the least depth among the four axes, and its direction from a to b."""
    apart, depth_m, normal = add(b[0], a[0], -1.0), 1e9, a[1]
    for axis in (a[1], a[2], b[1], b[2]):
        along_m = dot(apart, axis)
        overlap_m = _reach_m(a, axis) + _reach_m(b, axis) - abs(along_m)
        if overlap_m < depth_m:
            depth_m, normal = overlap_m, scale(axis, -1.0 if along_m < 0.0 else 1.0)
    return depth_m, normal


@kernel
def _corners_inside(a: Box, b: Box) -> tuple[Vec, float]:
    """Return the sum of a's corners that lie in b, and their count."""
    total, count = (0.0, 0.0, 0.0), 0.0
    for index in range(4):
        corner = add(a[0], a[1], a[3] if index < 2 else -a[3])
        corner = add(corner, a[2], a[4] if index & 1 else -a[4])
        local = add(corner, b[0], -1.0)
        if abs(dot(local, b[1])) < b[3] + SKIN_M and abs(dot(local, b[2])) < b[4] + SKIN_M:
            total, count = add(total, corner, 1.0), count + 1.0
    return total, count


@kernel
def _resist(
    car_a: CarDesign,
    a: CarState,
    car_b: CarDesign,
    b: CarState,
    point_m: Vec,
    way: Vec,
    share: float,
    most: float,
) -> tuple[float, float, Vec]:
    """Take away a share of a's speed into b along `way`, with an impulse of at most `most`.

    Return that speed, the impulse, and a's velocity past b across `way`.
    """
    arm_a = to_body(a.body, add(point_m, get(a.body.position_m), -1.0))
    arm_b = to_body(b.body, add(point_m, get(b.body.position_m), -1.0))
    velocity_a = to_world(a.body, velocity_at(a.body, arm_a))
    relative_mps = add(velocity_a, to_world(b.body, velocity_at(b.body, arm_b)), -1.0)
    closing_mps = max(dot(relative_mps, way), 0.0)
    way_a, way_b = to_body(a.body, way), to_body(b.body, way)
    give = 1.0 / collision.effective_mass_kg(car_a, arm_a, way_a)
    give += 1.0 / collision.effective_mass_kg(car_b, arm_b, way_b)
    if closing_mps < collision.IMPACT_ABOVE_MPS:
        share = 1.0  # Cars that lean on each other must not chatter.
    impulse_n_s = min(share * closing_mps / give, most)
    collision.strike(car_a, a, arm_a, scale(way_a, -impulse_n_s))
    collision.strike(car_b, b, arm_b, scale(way_b, impulse_n_s))
    return closing_mps, impulse_n_s, add(relative_mps, way, -dot(relative_mps, way))


@kernel
def are_near(car_a: CarDesign, a: CarState, car_b: CarDesign, b: CarState) -> bool:
    apart = add(get(b.body.position_m), get(a.body.position_m), -1.0)
    reach_m = car_a.hull_radius_m + car_b.hull_radius_m
    if dot(apart, apart) > reach_m * reach_m:
        return False
    return -car_b.hull_m[4].z - car_a.height_m < apart[2] < car_a.hull_m[4].z + car_b.height_m


@kernel
def collide(car_a: CarDesign, a: CarState, car_b: CarDesign, b: CarState) -> float:
    """Return the closing speed if one ran into the back of the other: positive if it was a."""
    box_a, box_b = _box(car_a, a), _box(car_b, b)
    depth_m, normal = _overlap(box_a, box_b)
    if not depth_m > 0.0:
        return 0.0
    sum_a, count_a = _corners_inside(box_a, box_b)
    sum_b, count_b = _corners_inside(box_b, box_a)
    middle = scale(add(box_a[0], box_b[0], 1.0), 0.5)
    if count_a + count_b > 0.0:
        middle = scale(add(sum_a, sum_b, 1.0), 1.0 / (count_a + count_b))
    point_m = (middle[0], middle[1], 0.5 * (a.body.position_m.z + b.body.position_m.z))

    bounce = 1.0 + collision.RESTITUTION
    closing_mps, impulse_n_s, past = _resist(car_a, a, car_b, b, point_m, normal, bounce, math.inf)
    if length(past) > 1e-6:
        _resist(car_a, a, car_b, b, point_m, unit(past), 1.0, FRICTION * impulse_n_s)
    share_a = car_b.mass_kg / (car_a.mass_kg + car_b.mass_kg)
    parting_m = min(0.3 * depth_m, 0.05)
    push(a.body.position_m, normal, -parting_m * share_a)
    push(b.body.position_m, normal, parting_m * (1.0 - share_a))
    if closing_mps > collision.IMPACT_ABOVE_MPS:
        # Each is hurt as by the barrier that would change its speed as much.
        collision.suffer(car_a, a, closing_mps * share_a)
        collision.suffer(car_b, b, closing_mps * (1.0 - share_a))
    facing_a, facing_b = dot(box_a[1], normal), dot(box_b[1], normal)
    if facing_a * facing_b < 0.7:
        return 0.0
    return closing_mps if facing_a > 0.0 else -closing_mps
