"""A rolling tyre: its carcass's lag, and its forces and aligning torque in any slip."""

import math

from sim.compiler.kernel import kernel
from sim.maths import sign
from sim.physics.state import STEP_S
from sim.physics.vector import put
from sim.vehicles.car import magic_formula
from sim.vehicles.car.magic_formula import shape
from sim.vehicles.car.settings import TyreDesign, WheelDesign
from sim.vehicles.car.state import Curve, Wheel

SLIDING_FLOOR_MPS = 1.0  # past the peak, slip is sliding speed over at least this
DAMPING_FADES_BY_MPS = 2.5


@kernel
def fit_carcass(design: WheelDesign, wheel: Wheel) -> None:
    """Set the lag and damping of both forces, within what the step can integrate."""
    along, across = wheel.along, wheel.across
    slope_n = magic_formula.slope(along) * wheel.load_n
    stable_m = slope_n * design.radius_m * design.radius_m * STEP_S * STEP_S / design.inertia_kg_m2
    along.relaxation_m = max(design.tyre.long_relaxation_m, 2.0 * stable_m)
    across.relaxation_m = design.tyre.side_relaxation_m
    # Rolling damps the carcass; at rest it is a bare spring, on which the car would rock.
    resting = max(1.0 - abs(wheel.ground_speed_mps) / DAMPING_FADES_BY_MPS, 0.0)
    stable_s = 0.7 * STEP_S * along.relaxation_m / max(stable_m, 1e-9)
    along.damping_s = min(0.003 + 0.017 * resting, stable_s)
    across.damping_s = 0.03 * resting


@kernel
def _relax(curve: Curve, trial: float, held: float, rolled_m: float) -> float:
    """Keep the share `held` of a trial deflection, let the rest slide, and return the slip."""
    deflection_m = curve.relaxation_m * trial * held
    slid_m = (curve.relaxation_m + rolled_m) * trial * (1.0 - held)
    curve.slip = trial * held + slid_m / max(rolled_m, SLIDING_FLOOR_MPS * STEP_S)
    rate = (deflection_m - curve.deflection_m) / (curve.relaxation_m * STEP_S)
    curve.deflection_m = deflection_m
    return curve.slip + curve.damping_s * rate


@kernel
def combine(tyre: TyreDesign, wheel: Wheel, slip_ratio: float, side_slip: float) -> None:
    """Set the forces. Side slip is the slip angle's tangent, signed as its force."""
    along, across = wheel.along, wheel.across
    x = (slip_ratio + along.slip_shift) / along.peak_slip
    y = (side_slip + across.slip_shift) / across.peak_slip
    wheel.combined_slip = combined = math.sqrt(x * x + y * y + 1e-24)
    if tyre.has_combined_fit:
        magic_formula.weigh(tyre, wheel, slip_ratio, side_slip)
        return
    # One friction ellipse: each curve is read at the combined slip, and gets its slip's share.
    along_share = shape(along, sign(x) * combined * along.peak_slip) * abs(x) / combined
    across_share = shape(across, sign(y) * combined * across.peak_slip) * abs(y) / combined
    along.force_n = wheel.load_n * (
        along.friction * along_share + along.force_shift / (1.0 + y * y)
    )
    across.force_n = across.friction * across_share + across.force_shift / (1.0 + x * x)
    across.force_n *= wheel.load_n


@kernel
def align(tyre: TyreDesign, wheel: Wheel, slip_ratio: float, side_slip: float) -> None:
    """Set the aligning torque for the forces just found. It needs a way of travel."""
    if tyre.has_aligning_fit:
        torque_nm = magic_formula.aligning_nm(tyre, wheel, slip_ratio, side_slip)
    else:
        # The patch lengthens with the root of the load. It slides from its tail forwards, so
        # trail is gone by the time that grip peaks.
        trail_m = tyre.trail_m * math.sqrt(1.0 + wheel.more_load)
        trail_m *= 1.0 - tyre.terms.ppz1 * wheel.more_pressure
        squared = wheel.combined_slip * wheel.combined_slip
        spread = 1.0 + 2.0 * squared
        torque_nm = -wheel.across.force_n * trail_m * (1.0 - squared) / (spread * spread)
    wheel.aligning_nm = torque_nm * wheel.ground_speed_mps / max(abs(wheel.ground_speed_mps), 1.0)


@kernel
def roll(
    tyre: TyreDesign, wheel: Wheel, sliding_along_mps: float, sliding_across_mps: float
) -> None:
    """Advance the carcass by a step and set the forces.

    The state is a deflection, updated implicitly and never divided by speed: a lag when rolling,
    a spring at rest. It stops growing at the peak, so a slide winds nothing up.
    """
    along, across = wheel.along, wheel.across
    rolled_m = abs(wheel.ground_speed_mps) * STEP_S
    x = (along.deflection_m + sliding_along_mps * STEP_S) / (along.relaxation_m + rolled_m)
    y = (across.deflection_m + sliding_across_mps * STEP_S) / (across.relaxation_m + rolled_m)
    x_share, y_share = x / along.peak_slip, y / across.peak_slip
    squared = x_share * x_share + y_share * y_share
    held = 1.0 if squared <= 1.0 else 1.0 / math.sqrt(squared)
    combine(tyre, wheel, _relax(along, x, held, rolled_m), _relax(across, y, held, rolled_m))
    power_w = along.force_n * sliding_along_mps + across.force_n * sliding_across_mps
    wheel.sliding_j += max(power_w, 0.0) * STEP_S


@kernel
def let_go(wheel: Wheel) -> None:
    for curve in (wheel.along, wheel.across):
        curve.deflection_m = curve.slip = curve.force_n = 0.0
    wheel.load_n = wheel.combined_slip = wheel.jacking_n = wheel.aligning_nm = 0.0
    put(wheel.force_n, (0.0, 0.0, 0.0))
