"""The ball: a hollow sphere that flies, bounces, slides into a roll, and is struck by vehicles."""

import math

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2
from sim.objects.state import Pitch, Thing, survey
from sim.physics import collision, contact
from sim.physics.body import to_body, to_world, velocity_at
from sim.physics.state import Body, BodyDesign, Ground
from sim.physics.vector import Vec, add, cross, dot, get, length, push, put, scale, unit
from sim.track.course import Course, Samples

RADIUS_M, MASS_KG = 1.5, 45.0
INERTIA_SHARE = 2.0 / 3.0  # of mass times radius squared, for a thin shell
RESTITUTION, FRICTION = 0.6, 0.4
STRUCK_RESTITUTION, STRUCK_FRICTION = 0.45, 0.1  # against bodywork
ROLLING_MPS2 = 1.6  # what rolling resistance takes from its speed
SETTLES_UNDER_MPS = 0.6
GOAL_DEPTH_M = 7.0


@kernel
def _rub(ball: Thing, normal: Vec, surface_mps: Vec, most_mps: float) -> Vec:
    """Let friction act where the ball touches a surface. Return its change in velocity."""
    arm_m = scale(normal, -RADIUS_M)
    slip_mps = add(get(ball.velocity_mps), cross(get(ball.spin_rad_s), arm_m), 1.0)
    slip_mps = add(slip_mps, surface_mps, -1.0)
    slip_mps = add(slip_mps, normal, -dot(slip_mps, normal))
    gripping_mps = length(slip_mps) * INERTIA_SHARE / (1.0 + INERTIA_SHARE)
    change_mps = scale(unit(slip_mps), -min(gripping_mps, most_mps))
    push(ball.velocity_mps, change_mps, 1.0)
    push(ball.spin_rad_s, cross(arm_m, change_mps), 1.0 / (INERTIA_SHARE * RADIUS_M * RADIUS_M))
    return change_mps


@kernel
def _bounce(ball: Thing, normal: Vec, depth_m: float) -> None:
    """Meet a surface that does not move."""
    if depth_m <= 0.0:
        return
    push(ball.position_m, normal, depth_m)
    closing_mps = -dot(get(ball.velocity_mps), normal)
    if closing_mps > 0.0:
        change_mps = closing_mps * (1.0 + RESTITUTION * (closing_mps > SETTLES_UNDER_MPS))
        push(ball.velocity_mps, normal, change_mps)
        _rub(ball, normal, (0.0, 0.0, 0.0), FRICTION * change_mps)


@kernel
def _meet_walls(pitch: Pitch, probe: Ground, ball: Thing) -> None:
    x_m, y_m, z_m = get(ball.position_m)
    fits = abs(y_m) < pitch.goal_half_width_m and z_m < pitch.goal_height_m
    if not (fits and abs(x_m) > pitch.end_m - RADIUS_M):
        inward = (probe.inward_x, probe.inward_y, 0.0)
        _bounce(ball, unit(inward), RADIUS_M - probe.gap_m / length(inward))
        return
    # The nearest of post, bar, side netting and roof; then the back of the net.
    mouth_m = math.copysign(max(abs(x_m), pitch.end_m), x_m)
    post_m = (mouth_m, math.copysign(pitch.goal_half_width_m, y_m), z_m)
    for edge_m in (post_m, (mouth_m, y_m, pitch.goal_height_m)):
        away_m = add(get(ball.position_m), edge_m, -1.0)
        _bounce(ball, unit(away_m), RADIUS_M - length(away_m))
    depth_m = abs(x_m) + RADIUS_M - pitch.end_m - GOAL_DEPTH_M
    _bounce(ball, (-math.copysign(1.0, x_m), 0.0, 0.0), depth_m)


@kernel
def fly(course: Course, road: Samples, pitch: Pitch, probe: Ground, ball: Thing) -> None:
    """Advance by a tick."""
    push(ball.position_m, get(ball.velocity_mps), TICK_S)
    ball.position_m.z -= 0.5 * GRAVITY_MPS2 * TICK_S * TICK_S
    ball.velocity_mps.z -= GRAVITY_MPS2 * TICK_S
    survey(course, road, probe, ball)
    sunk_m = probe.plane_m + RADIUS_M - dot(get(probe.normal), get(ball.position_m))
    _bounce(ball, get(probe.normal), sunk_m)
    if sunk_m > 0.0:
        kept = max(1.0 - ROLLING_MPS2 * TICK_S / (length(get(ball.velocity_mps)) + 1e-9), 0.0)
        put(ball.velocity_mps, scale(get(ball.velocity_mps), kept))
        put(ball.spin_rad_s, scale(get(ball.spin_rad_s), kept))
    _meet_walls(pitch, probe, ball)
    _turn(ball)


@kernel
def _turn(ball: Thing) -> None:
    half_rad, turn = scale(get(ball.spin_rad_s), 0.5 * TICK_S), ball.attitude
    axis = (turn[1], turn[2], turn[3])
    w = turn[0] - dot(half_rad, axis)
    axis = add(add(axis, half_rad, turn[0]), cross(half_rad, axis), 1.0)
    shrink = 1.0 / math.sqrt(w * w + dot(axis, axis))
    turn[0] = w * shrink
    turn[1], turn[2], turn[3] = scale(axis, shrink)


@kernel
def meet(design: BodyDesign, body: Body, ball: Thing) -> float:
    """Part the ball from a vehicle by equal and opposite impulses. Return the closing speed."""
    centre_m = get(ball.position_m)
    point_m = contact.nearest_point_m(design, body, centre_m)
    away_m = add(centre_m, point_m, -1.0)
    depth_m = RADIUS_M - length(away_m)
    if depth_m <= 0.0:
        return 0.0
    # Pinched so hard that its centre is inside the body, it leaves upwards.
    normal = unit(away_m) if depth_m < RADIUS_M - 1e-6 else (0.0, 0.0, 1.0)
    push(ball.position_m, normal, depth_m)
    arm_m = to_body(body, add(point_m, get(body.position_m), -1.0))
    surface_mps = to_world(body, velocity_at(body, arm_m))
    closing_mps = dot(add(surface_mps, get(ball.velocity_mps), -1.0), normal)
    if closing_mps <= 0.0:
        return 0.0
    body_kg = collision.effective_mass_kg(design, body, arm_m, to_body(body, normal))
    change_mps = (1.0 + STRUCK_RESTITUTION) * closing_mps * body_kg / (body_kg + MASS_KG)
    push(ball.velocity_mps, normal, change_mps)
    rubbed_mps = _rub(ball, normal, surface_mps, STRUCK_FRICTION * change_mps)
    impulse_n_s = scale(add(rubbed_mps, normal, change_mps), -MASS_KG)
    collision.strike(design, body, arm_m, to_body(body, impulse_n_s))
    return closing_mps
