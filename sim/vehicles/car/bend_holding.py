"""The steering that holds a car on a bend."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import GRAVITY_MPS2, clamp
from sim.vehicles.driving import Mind, Skill

PREVIEW_S = 0.17  # covers the lag of hands, rim and tyres
EXPECTED_SLIP = 1.3  # times what gentle cornering would need
SLIP_MENDS_PER_S = 4.0
SLIDES_AT_MOST_RAD = 0.2  # however soft the tyres are


@kernel
def previews_m(known: Skill, speed_mps: float) -> tuple[float, float, float]:
    """Return how far ahead to look for the yaw rate and the lock, and to aim to rejoin the line.

    A car's path lags its nose while the rear tyres take up slip: the longer, the softer they are.
    """
    pace_mps = max(speed_mps, 5.0)
    lag_s = known.rear_slip_per_mps2 * pace_mps
    return (
        (0.06 + 0.2 * lag_s) * speed_mps,
        (PREVIEW_S + 0.2 * lag_s) * speed_mps,
        3.0 + (0.55 + 0.5 * lag_s) * pace_mps,
    )


@kernel
def slide(known: Skill, rear_slip_rad: float) -> float:
    """Return the rear tyres' slip, where 1 is the most that is worth having."""
    return abs(rear_slip_rad) / min(known.front_peak_slip, SLIDES_AT_MOST_RAD)


@kernel
def lock_rad(
    known: Skill,
    mind: Mind,
    wheelbase_m: float,
    bends_per_m: tuple[float, float],
    ground: tuple[float, float],
    motion: tuple[float, float, float, float],
) -> float:
    """Return the road wheels' angle for the bends at the first two previews.

    `ground` is its cross slope, and how many times as much slip it needs as asphalt.
    `motion` is speed, yaw rate, and the front and rear axles' travel from the car's heading.
    """
    speed_mps, yaw_rate_rad_s, front_rad, rear_rad = motion
    cross_slope, softness = ground
    side_mps2 = bends_per_m[1] * speed_mps * speed_mps + GRAVITY_MPS2 * cross_slope
    # Tyres stiffen under downforce, though by less than their load.
    softness /= 1.0 + 0.6 * max(known.downforce_per_m, 0.0) * speed_mps * speed_mps / GRAVITY_MPS2
    # With its tail further out than the bend needs, the car should turn less.
    excess_rad = rear_rad + EXPECTED_SLIP * softness * known.rear_slip_per_mps2 * side_mps2
    short_rad_s = bends_per_m[0] * speed_mps + SLIP_MENDS_PER_S * excess_rad - yaw_rate_rad_s
    mind.trim_rad += (0.25 * short_rad_s - mind.trim_rad) * FRAME_S
    angle_rad = wheelbase_m * bends_per_m[1] + known.understeer_rad_per_mps2 * side_mps2
    angle_rad += mind.trim_rad + known.yaw_gain_s * short_rad_s
    # Lock beyond the front tyres' peak slip only scrubs them. In a slide this counter-steers.
    peak_rad = 1.1 * known.front_peak_slip + 0.5 * max(1.0 - speed_mps / 8.0, 0.0)
    return clamp(angle_rad, front_rad - peak_rad, front_rad + peak_rad)
