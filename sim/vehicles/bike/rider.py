"""The rider: balancing the bike by its handlebar, or passing the rim's angle on to the bar."""

from typing import Any

from sim.channels import TICK_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, RAD_PER_DEG, atan, blend, clamp, sin, tan
from sim.vehicles.bike.falling import lean_from
from sim.vehicles.bike.settings import BikeDesign
from sim.vehicles.bike.spec import MOST_LEAN_DEG
from sim.vehicles.bike.state import BikeState
from sim.vehicles.parts.frame import centring

FULL_LEAN_RAD = MOST_LEAN_DEG * RAD_PER_DEG
FULL_LEAN_MPS = 120.0 / 3.6
GRIP_USED = 0.86  # the most of it that the rider leans on
PEG_MARGIN_RAD = 0.03
EASES_PER_S, MOST_ROLL_RAD_S = 3.0, 1.1
MENDS_PER_S = 5.0  # an error in the rate of roll
LEARNS_PER_S = 1.2
MOST_BAR_NM = 160.0
SOAKS_PER_S, SWAYS_S = 7.0, 0.15  # A rider's loose body damps a weave, as a tuned mass does.
ARMS_DAMPING_S = 0.03  # times their stiffness
WALKING_RAD_S = 25.0  # how briskly the bar is turned at a walking pace
FEET_RAD_S = 7.0
BODY_SHARE, WHEELIE_SHARE = 0.4, 0.6  # of the bike's weight times its height
STEADY_AFTER_S, BUMP_SHARE_PER_NM = 0.04, 0.002
UP = (0.0, 0.0, 1.0)


@kernel
def on_feet(bike: BikeDesign, state: BikeState) -> float:
    """Return how far the rider's feet and weight hold the bike up, from 0 to 1."""
    return clamp(
        2.0 * (bike.feet_down_mps - state.speed_mps) / (bike.feet_down_mps + 1e-9), 0.0, 1.0
    )


@kernel
def lean_for(bike: BikeDesign, side_mps2: float) -> float:
    """Return the lean that balances a turn. Wide tyres need more, as their contact moves in."""
    lean_rad = atan(side_mps2 / GRAVITY_MPS2)
    crown_m = 0.5 * (bike.wheels[0].crown_radius_m + bike.wheels[1].crown_radius_m)
    return lean_rad + sin(lean_rad) * crown_m / (bike.height_m - crown_m)


@kernel
def lean_at_full_lock_rad(speed_mps: float) -> float:
    return FULL_LEAN_RAD * clamp(speed_mps / FULL_LEAN_MPS, 0.0, 1.0)


@kernel
def within_grip(bike: BikeDesign, state: BikeState, lean_rad: float) -> float:
    """Limit a lean from the vertical to what the tyres and the foot pegs allow on this road."""
    front, rear = state.wheels[0], state.wheels[1]
    grip_mps2 = GRIP_USED * GRAVITY_MPS2 * min(front.friction, rear.friction)
    most_rad = min(lean_for(bike, grip_mps2), bike.most_lean_rad - PEG_MARGIN_RAD)
    bank_rad = lean_from(state, UP) - state.lean_rad
    return clamp(lean_rad, bank_rad - most_rad, bank_rad + most_rad)


@kernel
def balancing_nm(
    bike: BikeDesign, state: BikeState, aim_rad: float, briskness: float
) -> tuple[float, float]:
    """Return the bar torque that rolls the bike towards a lean, and how fast its trim should grow.

    It is against the turn at first: steering right is what makes a bike fall to the left.
    """
    front = bike.wheels[0]
    short_rad = aim_rad - lean_from(state, UP)
    wanted_rad_s = clamp(briskness * EASES_PER_S * short_rad, -MOST_ROLL_RAD_S, MOST_ROLL_RAD_S)
    gyro = front.inertia_kg_m2 * state.speed_mps / front.radius_m
    swing_m = bike.height_m + bike.inertia_kg_m2.x / (bike.mass_kg * bike.height_m)
    inertia = front.static_load_n / GRAVITY_MPS2 * bike.trail_m * swing_m
    lagging_rad_s = wanted_rad_s + state.spin_rad_s.x
    mending = briskness * MENDS_PER_S * inertia
    learning_nm_s = -briskness * LEARNS_PER_S * (gyro + mending) * lagging_rad_s
    return -gyro * wanted_rad_s - mending * lagging_rad_s, learning_nm_s


@kernel
def walking_steer_rad(bike: BikeDesign, state: BikeState, share: float) -> float:
    """Return the bar's angle for the turn that a share of full lock asks for at low speed."""
    pace_mps = max(state.speed_mps, 0.5)
    bend_per_m = GRAVITY_MPS2 * share * lean_at_full_lock_rad(pace_mps) / (pace_mps * pace_mps)
    crowned = lean_for(bike, 0.1 * GRAVITY_MPS2) * 10.0
    angle_rad = atan(bend_per_m * bike.wheelbase_m / (crowned * bike.wheels[0].strut.z))
    return clamp(angle_rad, -bike.lock_rad, bike.lock_rad)


@kernel
def ride(bike: BikeDesign, state: BikeState) -> None:
    """Set the tick's torque on the handlebar, and what the rider's feet add."""
    asked_rad = clamp(state.inputs.steer_rad / bike.steering_ratio, -bike.lock_rad, bike.lock_rad)
    feet, front = on_feet(bike, state), state.wheels[0]
    if bike.has_rider:
        share = asked_rad / bike.lock_rad
        state.aim_rad = within_grip(bike, state, share * lean_at_full_lock_rad(state.speed_mps))
        torque_nm, learning_nm_s = balancing_nm(bike, state, state.aim_rad, 1.0)
        # With its wheel in the air, the bar is only held straight.
        held = max(feet, 1.0 - min(8.0 * front.load_n / bike.wheels[0].static_load_n, 1.0))
        state.trim_nm += (learning_nm_s * (1.0 - held) - 2.0 * held * state.trim_nm) * TICK_S
        state.trim_nm = clamp(state.trim_nm, -0.5 * MOST_BAR_NM, 0.5 * MOST_BAR_NM)
        short_rad = feet * walking_steer_rad(bike, state, share) - state.steer_rad
        turning = WALKING_RAD_S * (2.0 * WALKING_RAD_S * short_rad - state.steer_rad_s)
        torque_nm = blend(torque_nm + state.trim_nm, turning / bike.yields[2].z, held)
        state.bar_nm = clamp(torque_nm, -MOST_BAR_NM, MOST_BAR_NM)
        weave_rad_s = state.spin_rad_s.z - state.sway_rad_s
        state.sway_rad_s += weave_rad_s * TICK_S / SWAYS_S
        state.tick_torque_nm.z -= bike.inertia_kg_m2.z * SOAKS_PER_S * weave_rad_s
    else:
        stretch_rad = asked_rad - state.steer_rad - ARMS_DAMPING_S * state.steer_rad_s
        state.bar_nm = bike.arm_nm_per_rad * stretch_rad
        bend_per_m = tan(asked_rad) * bike.wheels[0].strut.z / bike.wheelbase_m
        level_rad = lean_for(bike, bend_per_m * state.speed_mps * state.speed_mps)
        state.aim_rad = within_grip(bike, state, level_rad)
    _shift_weight(bike, state, feet)


@kernel
def _shift_weight(bike: BikeDesign, state: BikeState, feet: float) -> None:
    """Lean the bike directly: by the feet, and below dial 88 by the body, most in a wheelie."""
    short_rad = state.aim_rad - lean_from(state, UP)
    inertia = bike.inertia_kg_m2.x + bike.mass_kg * bike.height_m * bike.height_m
    damping = min(1.5 * FEET_RAD_S * inertia, 0.5 * bike.inertia_kg_m2.x / TICK_S)
    wanted_rad_s = clamp(EASES_PER_S * short_rad, -MOST_ROLL_RAD_S, MOST_ROLL_RAD_S)
    light = max(1.0 - 3.0 * state.wheels[0].load_n / bike.wheels[0].static_load_n, 0.0)
    most_nm = bike.mass_kg * GRAVITY_MPS2 * bike.height_m * bike.has_rider
    most_nm *= BODY_SHARE * bike.handling.helper_share + WHEELIE_SHARE * light
    body_nm = clamp(damping * (wanted_rad_s + state.spin_rad_s.x), -most_nm, most_nm)
    feet_nm = inertia * FEET_RAD_S * FEET_RAD_S * short_rad + damping * state.spin_rad_s.x
    state.tick_torque_nm.x -= blend(body_nm, feet_nm, feet)


@kernel
def column_forces(bike: BikeDesign, state: BikeState, out: Any) -> None:
    """Write the fields of a `ColumnForces`, in order. All but the jolt end with a fall."""
    design, front = bike.wheels[0], state.wheels[0]
    if bike.has_rider:
        # The tyre's side force weighs on the rim, and so does the lean that is still to come.
        share = 0.5 * front.across_n / design.static_load_n
        share += 0.7 * (state.aim_rad - lean_from(state, UP))
        share += centring(state.inputs.steer_rad / (bike.steering_ratio * bike.lock_rad))
    else:
        share = state.bar_nm / max(bike.arm_nm_per_rad * bike.lock_rad, 1.0)
    most_nm = bike.rim_torque_nm * state.grasp
    locking = spinning = 0.0
    for index in range(2):
        wheel = state.wheels[index]
        sliding = clamp(wheel.combined_slip - 1.0, 0.0, 1.0) * min(0.25 * state.speed_mps, 1.0)
        if wheel.along_m < 0.0:
            locking = max(locking, sliding * state.grasp)
        else:
            spinning = max(spinning, sliding * state.grasp)
    out[0], out[1] = -most_nm * clamp(share, -1.0, 1.0), 0.0
    out[2] = most_nm * clamp(
        BUMP_SHARE_PER_NM * (state.bump_nm - state.steady_bump_nm), -0.03, 0.03
    )
    out[3], out[4], out[5], out[6] = state.damage.jolt_nm, 0.0, 0.0, state.speed_mps
    out[7], out[8], out[9] = locking, spinning, front.withheld * state.grasp
    out[10] = 1.0 * (state.grasp == 0.0)


@kernel
def feel_bumps(state: BikeState) -> None:
    state.steady_bump_nm += (
        (state.bump_nm - state.steady_bump_nm) * TICK_S / (TICK_S + STEADY_AFTER_S)
    )
