"""The rigid body: its axes, and integration."""

import math

from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2
from sim.physics.state import STEP_S, Body, BodyDesign
from sim.physics.vector import Vec, add, cross, dot, each, get, push, put, scale


@kernel
def to_body(body: Body, world: Vec) -> Vec:
    return dot(get(body.forward), world), dot(get(body.left), world), dot(get(body.up), world)


@kernel
def to_world(body: Body, local: Vec) -> Vec:
    level = add(scale(get(body.forward), local[0]), get(body.left), local[1])
    return add(level, get(body.up), local[2])


@kernel
def velocity_at(body: Body, arm_m: Vec) -> Vec:
    return add(get(body.local_mps), cross(get(body.spin_rad_s), arm_m), 1.0)


@kernel
def mass_kg(design: BodyDesign, body: Body) -> float:
    return design.mass_kg - body.lighter_kg


@kernel
def is_buried(body: Body) -> bool:
    """Nothing holds a car whose centre is under the ground: it falls until it is recovered."""
    return body.position_m.z < body.ground.height_m - 0.1


@kernel
def set_attitude(body: Body, w: float, x: float, y: float, z: float) -> None:
    shrink = 1.0 / math.sqrt(w * w + x * x + y * y + z * z)
    w, x, y, z = w * shrink, x * shrink, y * shrink, z * shrink
    attitude = body.attitude
    attitude[0], attitude[1], attitude[2], attitude[3] = w, x, y, z
    put(body.forward, (1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)))
    put(body.left, (2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)))
    put(body.up, (2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)))
    put(body.local_mps, to_body(body, get(body.velocity_mps)))


@kernel
def translate(design: BodyDesign, body: Body) -> None:
    s_per_kg = STEP_S / mass_kg(design, body)
    push(body.frame_change_mps, get(body.force_n), s_per_kg)
    push(body.velocity_mps, to_world(body, get(body.force_n)), s_per_kg)
    body.velocity_mps.z -= GRAVITY_MPS2 * STEP_S
    push(body.frame_change_mps, (body.forward.z, body.left.z, body.up.z), -GRAVITY_MPS2 * STEP_S)
    push(body.position_m, get(body.velocity_mps), STEP_S)


@kernel
def integrate(design: BodyDesign, body: Body) -> None:
    """Take a semi-implicit Euler step under the gathered force and torque."""
    translate(design, body)
    inertia, inverse = get(design.inertia_kg_m2), get(design.inverse_inertia)
    spin = get(body.spin_rad_s)
    momentum = each(inertia, spin)
    turned = add(spin, each(inverse, cross(spin, momentum)), -STEP_S)
    # The gyroscopic term does no work, but taken explicitly it would: give the energy back.
    kept = math.sqrt((dot(spin, momentum) + 1e-30) / (dot(turned, each(inertia, turned)) + 1e-30))
    spin = add(scale(turned, kept), each(inverse, get(body.torque_nm)), STEP_S)
    put(body.spin_rad_s, spin)
    rotate(body, scale(spin, STEP_S))


@kernel
def rotate(body: Body, turn_rad: Vec) -> None:
    """Turn the body by a small angle about its own axes."""
    p, q, r = scale(turn_rad, 0.5)
    w, x, y, z = body.attitude[0], body.attitude[1], body.attitude[2], body.attitude[3]
    set_attitude(
        body,
        w - x * p - y * q - z * r,
        x + w * p + y * r - z * q,
        y + w * q + z * p - x * r,
        z + w * r + x * q - y * p,
    )
