"""Body against body: two boxes, side by side or one on the other, parted by opposite impulses."""

import math

from sim.compiler.kernel import kernel
from sim.maths import clamp, sign
from sim.physics import collision
from sim.physics.body import to_body, to_world, velocity_at
from sim.physics.state import Body, BodyDesign
from sim.physics.vector import Vec, add, dot, get, length, push, scale, unit

FRICTION = 0.2
SKIN_M = 0.05
UPRIGHT = 0.45  # the vertical part of its up axis, which a leaning bike keeps above this

Box = tuple[Vec, Vec, Vec, float, float]  # centre, level axes, half length, half width


@kernel
def half_size_m(design: BodyDesign) -> Vec:
    """Of the box that a body fills, from the ground that it stands on to its roof."""
    nose, tail = design.hull_m[0], design.hull_m[2]
    return 0.5 * (nose.x - tail.x), nose.y, 0.5 * (design.hull_m[4].z + design.height_m)


@kernel
def centre_m(design: BodyDesign, body: Body) -> Vec:
    ahead_m = 0.5 * (design.hull_m[0].x + design.hull_m[2].x)
    local_m = (ahead_m, 0.0, 0.5 * (design.hull_m[4].z - design.height_m))
    return add(get(body.position_m), to_world(body, local_m), 1.0)


@kernel
def extent_m(design: BodyDesign, body: Body, way: Vec) -> float:
    half_m, local = half_size_m(design), to_body(body, way)
    return abs(local[0]) * half_m[0] + abs(local[1]) * half_m[1] + abs(local[2]) * half_m[2]


@kernel
def nearest_point_m(design: BodyDesign, body: Body, place_m: Vec) -> Vec:
    """Return the point of a body's box that is nearest to a place, which may be inside it."""
    middle_m, half_m = centre_m(design, body), half_size_m(design)
    x, y, z = to_body(body, add(place_m, middle_m, -1.0))
    x, y = clamp(x, -half_m[0], half_m[0]), clamp(y, -half_m[1], half_m[1])
    return add(middle_m, to_world(body, (x, y, clamp(z, -half_m[2], half_m[2]))), 1.0)


@kernel
def _box(design: BodyDesign, body: Body) -> Box:
    nose, tail = design.hull_m[0], design.hull_m[2]
    ahead = unit((body.forward.x + 1e-9, body.forward.y, 0.0))
    left = (-ahead[1], ahead[0], 0.0)
    if body.up.z < UPRIGHT:
        middle = centre_m(design, body)
        long_m, wide_m = extent_m(design, body, ahead), extent_m(design, body, left)
        return (middle[0], middle[1], 0.0), ahead, left, long_m, wide_m
    centre = add((body.position_m.x, body.position_m.y, 0.0), ahead, 0.5 * (nose.x + tail.x))
    return centre, ahead, left, 0.5 * (nose.x - tail.x), nose.y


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
    design_a: BodyDesign,
    a: Body,
    design_b: BodyDesign,
    b: Body,
    point_m: Vec,
    way: Vec,
    share: float,
    most: float,
) -> tuple[float, float, Vec]:
    """Take away a share of a's speed into b along `way`, with an impulse of at most `most`.

    Return that speed, the impulse, and a's velocity past b across `way`.
    """
    arm_a = to_body(a, add(point_m, get(a.position_m), -1.0))
    arm_b = to_body(b, add(point_m, get(b.position_m), -1.0))
    velocity_a = to_world(a, velocity_at(a, arm_a))
    relative_mps = add(velocity_a, to_world(b, velocity_at(b, arm_b)), -1.0)
    closing_mps = max(dot(relative_mps, way), 0.0)
    way_a, way_b = to_body(a, way), to_body(b, way)
    give = 1.0 / collision.effective_mass_kg(design_a, a, arm_a, way_a)
    give += 1.0 / collision.effective_mass_kg(design_b, b, arm_b, way_b)
    if closing_mps < collision.IMPACT_ABOVE_MPS:
        share = 1.0  # Cars that lean on each other must not chatter.
    impulse_n_s = min(share * closing_mps / give, most)
    collision.strike(design_a, a, arm_a, scale(way_a, -impulse_n_s))
    collision.strike(design_b, b, arm_b, scale(way_b, impulse_n_s))
    return closing_mps, impulse_n_s, add(relative_mps, way, -dot(relative_mps, way))


@kernel
def are_near(design_a: BodyDesign, a: Body, design_b: BodyDesign, b: Body) -> bool:
    apart = add(get(b.position_m), get(a.position_m), -1.0)
    reach_m = design_a.hull_radius_m + design_b.hull_radius_m
    return dot(apart, apart) <= reach_m * reach_m


@kernel
def _note_ramming(victim: Body, rammer: Body, toward: Vec, closing_mps: float) -> None:
    """Only the rammer's own part of the closing speed counts, so a parked body rams nothing."""
    own_mps = min(dot(get(rammer.velocity_mps), toward), closing_mps)
    if own_mps > victim.damage.rammed_mps:
        victim.damage.rammed_mps, victim.damage.rammed_by = own_mps, rammer.number


@kernel
def collide(design_a: BodyDesign, a: Body, design_b: BodyDesign, b: Body) -> float:
    """Return the closing speed if one ran into the back of the other: positive if it was a."""
    box_a, box_b = _box(design_a, a), _box(design_b, b)
    depth_m, normal = _overlap(box_a, box_b)
    up = (0.0, 0.0, 1.0)
    a_z_m, b_z_m = centre_m(design_a, a)[2], centre_m(design_b, b)[2]
    a_tall_m, b_tall_m = extent_m(design_a, a, up), extent_m(design_b, b, up)
    low_m, high_m = max(a_z_m - a_tall_m, b_z_m - b_tall_m), min(a_z_m + a_tall_m, b_z_m + b_tall_m)
    if not (depth_m > 0.0 and high_m > low_m):
        return 0.0
    sum_a, count_a = _corners_inside(box_a, box_b)
    sum_b, count_b = _corners_inside(box_b, box_a)
    middle = scale(add(box_a[0], box_b[0], 1.0), 0.5)
    if count_a + count_b > 0.0:
        middle = scale(add(sum_a, sum_b, 1.0), 1.0 / (count_a + count_b))
    point_m = (middle[0], middle[1], clamp(0.5 * (a.position_m.z + b.position_m.z), low_m, high_m))
    if high_m - low_m < depth_m:  # One has come down on the other.
        depth_m, normal = high_m - low_m, (0.0, 0.0, sign(b_z_m - a_z_m))
    nearing_mps = dot(add(get(a.velocity_mps), get(b.velocity_mps), -1.0), normal)
    _note_ramming(b, a, normal, nearing_mps)
    _note_ramming(a, b, scale(normal, -1.0), nearing_mps)

    bounce = 1.0 + collision.RESTITUTION
    closing_mps, impulse_n_s, past = _resist(
        design_a, a, design_b, b, point_m, normal, bounce, math.inf
    )
    if length(past) > 1e-6:
        _resist(design_a, a, design_b, b, point_m, unit(past), 1.0, FRICTION * impulse_n_s)
    share_a = design_b.mass_kg / (design_a.mass_kg + design_b.mass_kg)
    parting_m = min(0.3 * depth_m, 0.05)
    moved_a = share_a if normal[2] == 0.0 else 0.5 - 0.5 * normal[2]  # never into the ground
    push(a.position_m, normal, -parting_m * moved_a)
    push(b.position_m, normal, parting_m * (1.0 - moved_a))
    if closing_mps > collision.IMPACT_ABOVE_MPS:
        # Each is hurt as by the barrier that would change its speed as much.
        collision.suffer(design_a, a, closing_mps * share_a)
        collision.suffer(design_b, b, closing_mps * (1.0 - share_a))
    facing_a, facing_b = dot(box_a[1], normal), dot(box_b[1], normal)
    if facing_a * facing_b < 0.7:
        return 0.0
    return closing_mps if facing_a > 0.0 else -closing_mps
