"""The hull against barriers and the ground, and the damage that comes of it."""

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.physics.body import is_buried, mass_kg, to_body, to_world, velocity_at
from sim.physics.ground import locate
from sim.physics.state import HULL_POINTS, Body, BodyDesign
from sim.physics.vector import (
    Stored,
    Vec,
    add,
    cross,
    dot,
    each,
    get,
    length,
    push,
    put,
    scale,
    unit,
)
from sim.track.course import Course, Samples

RESTITUTION = 0.2
BARRIER_FRICTION = 0.3
HULL_FRICTION = 0.5
HULL_STIFFNESS_PER_S2 = 900.0  # per corner and per kg of the car
HULL_DAMPING_PER_S = 14.0
IMPACT_ABOVE_MPS = 1.0
ONE_IMPACT_S = 0.25  # contacts this close together are one impact
JOLT_NM_PER_MPS = 1.2
MOST_JOLT_NM = 15.0
JOLT_DECAY_S = 0.06
TOTALLED = 4


@kernel
def collide(course: Course, road: Samples, design: BodyDesign, body: Body, held_up: bool) -> None:
    """`held_up` says that the vehicle stands as it should, so its hull clears the ground."""
    body.damage.impact_age_s += TICK_S
    body.damage.jolt_nm *= 1.0 - TICK_S / JOLT_DECAY_S
    if held_up and body.ground.gap_m > 1.5 * design.hull_radius_m:
        for index in range(HULL_POINTS):
            put(body.hull_shear_n[index], (0.0, 0.0, 0.0))
        return

    # The corners in a barrier act as one, weighted by depth, so a square hit favours no side.
    closing_mps, depth_m, inward = 0.0, 0.0, (0.0, 0.0, 0.0)
    touching, middle_m, probe = 0.0, (0.0, 0.0, 0.0), body.probe
    for index in range(HULL_POINTS):
        corner_m = get(design.hull_m[index])
        point_m = add(get(body.position_m), to_world(body, corner_m), 1.0)
        probe.sample = body.ground.sample
        locate(course, road, probe, point_m[0], point_m[1])
        sunk_m = 0.0 if is_buried(body) else probe.plane_m - dot(get(probe.normal), point_m)
        landing_mps = _rest(design, body, corner_m, sunk_m, body.hull_shear_n[index])
        closing_mps = max(closing_mps, 0.5 * landing_mps)
        if probe.gap_m < 0.0:
            touching -= probe.gap_m
            middle_m = add(middle_m, corner_m, -probe.gap_m)
            if -probe.gap_m > depth_m:
                depth_m, inward = -probe.gap_m, unit((probe.inward_x, probe.inward_y, 0.0))
    if touching > 0.0:
        # A barrier is a wall, so it meets the body at about the height of its centre.
        arm_m = to_world(body, scale(middle_m, 1.0 / touching))
        arm_m = to_body(body, (arm_m[0], arm_m[1], 0.0))
        closing_mps = max(closing_mps, _rebound(design, body, arm_m, to_body(body, inward)))
        push(body.position_m, inward, min(0.3 * depth_m, 0.05))
    if closing_mps > IMPACT_ABOVE_MPS:
        suffer(design, body, closing_mps)


@kernel
def _rest(design: BodyDesign, body: Body, arm_m: Vec, sunk_m: float, shear_n: Stored) -> float:
    """Carry a corner that touches the ground, and return how fast it is sinking."""
    if sunk_m <= 0.0:
        put(shear_n, (0.0, 0.0, 0.0))
        return 0.0
    normal, velocity_mps = to_body(body, get(body.probe.normal)), velocity_at(body, arm_m)
    sinking_mps = -dot(velocity_mps, normal)
    stiffness_n_m = design.mass_kg * HULL_STIFFNESS_PER_S2
    damping_n_s_m = design.mass_kg * HULL_DAMPING_PER_S
    load_n = max(stiffness_n_m * sunk_m + damping_n_s_m * sinking_mps, 0.0)
    # Friction is a spring that slips, so that a car on its roof stays put on a slope.
    sliding_mps = add(velocity_mps, normal, sinking_mps)
    held_n = add(get(shear_n), sliding_mps, -stiffness_n_m * TICK_S)
    held_n = _at_most(add(held_n, normal, -dot(held_n, normal)), HULL_FRICTION * load_n)
    put(shear_n, held_n)
    friction_n = _at_most(add(held_n, sliding_mps, -damping_n_s_m), HULL_FRICTION * load_n)
    force_n = add(friction_n, normal, load_n)
    push(body.tick_force_n, force_n, 1.0)
    push(body.tick_torque_nm, cross(arm_m, force_n), 1.0)
    return sinking_mps


@kernel
def _at_most(vector: Vec, most: float) -> Vec:
    return scale(vector, min(1.0, most / (length(vector) + 1e-12)))


@kernel
def effective_mass_kg(design: BodyDesign, body: Body, arm_m: Vec, way: Vec) -> float:
    lever_m = cross(arm_m, way)
    turning = dot(lever_m, each(get(design.inverse_inertia), lever_m))
    return 1.0 / (1.0 / mass_kg(design, body) + turning)


@kernel
def strike(design: BodyDesign, body: Body, arm_m: Vec, impulse_n_s: Vec) -> None:
    """Apply an impulse at a point, both in body axes, and send its jolt up the column."""
    per_kg = 1.0 / mass_kg(design, body)
    push(body.local_mps, impulse_n_s, per_kg)
    push(body.velocity_mps, to_world(body, impulse_n_s), per_kg)
    push(body.spin_rad_s, each(get(design.inverse_inertia), cross(arm_m, impulse_n_s)), 1.0)
    push(body.frame_change_mps, impulse_n_s, per_kg)
    # A blow from the side, or on one front corner, knocks the wheels round.
    knock_mps = (impulse_n_s[1] - 0.5 * arm_m[1] * impulse_n_s[0]) * per_kg
    jolt(body, knock_mps)


@kernel
def jolt(body: Body, knock_mps: float) -> None:
    """Send a blow up the column, to the left if it is positive."""
    jolt_nm = body.damage.jolt_nm + JOLT_NM_PER_MPS * knock_mps
    body.damage.jolt_nm = clamp(jolt_nm, -MOST_JOLT_NM, MOST_JOLT_NM)


@kernel
def _rebound(design: BodyDesign, body: Body, arm_m: Vec, normal: Vec) -> float:
    """Bounce off a barrier, and return the closing speed."""
    closing_mps = -dot(velocity_at(body, arm_m), normal)
    if closing_mps <= 0.0:
        return 0.0
    bounce = RESTITUTION if closing_mps > IMPACT_ABOVE_MPS else 0.0
    impulse_n_s = (1.0 + bounce) * closing_mps * effective_mass_kg(design, body, arm_m, normal)
    strike(design, body, arm_m, scale(normal, impulse_n_s))
    velocity_mps = velocity_at(body, arm_m)
    sliding_mps = add(velocity_mps, normal, -dot(velocity_mps, normal))
    way = unit(sliding_mps)
    stopping_n_s = length(sliding_mps) * effective_mass_kg(design, body, arm_m, way)
    strike(design, body, arm_m, scale(way, -min(stopping_n_s, BARRIER_FRICTION * impulse_n_s)))
    return closing_mps


@kernel
def _harm_of(design: BodyDesign, closing_mps: float) -> float:
    table = design.damage
    share = max(closing_mps - table.harmless_mps, 0.0) / (table.totalling_mps - table.harmless_mps)
    return share * share


@kernel
def suffer(design: BodyDesign, body: Body, closing_mps: float) -> None:
    """Count an impact and take its damage, which grows with its energy."""
    damage, more = body.damage, 0.0
    if damage.impacts == 0 or damage.impact_age_s > ONE_IMPACT_S:
        damage.impacts += 1
        damage.impact_mps = damage.impact_age_s = 0.0
    if closing_mps > damage.impact_mps:
        more = _harm_of(design, closing_mps) - _harm_of(design, damage.impact_mps)
        damage.impact_mps = closing_mps
    harm(design, body, more)


@kernel
def harm(design: BodyDesign, body: Body, amount: float) -> None:
    """Add a share of the damage that totals a vehicle."""
    damage = body.damage
    damage.amount = min(damage.amount + amount, 1.0)
    while damage.tier < TOTALLED and damage.amount >= design.damage.thresholds[damage.tier]:
        damage.tier += 1
    damage.retired = int(damage.tier == TOTALLED and not design.damage.cosmetic)
