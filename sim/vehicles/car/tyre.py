"""The Magic Formula tyre, with relaxation, one friction ellipse and pneumatic trail."""

import math

from sim.compiler.kernel import kernel
from sim.maths import atan, clamp, exp, sign, sin
from sim.physics.state import STEP_S
from sim.vehicles.car.settings import TyreDesign, WheelDesign
from sim.vehicles.car.state import Curve, Wheel

SLIDING_FLOOR_MPS = 1.0  # past the peak, slip is sliding speed over at least this
DAMPING_FADES_BY_MPS = 2.5


@kernel
def shape(curve: Curve, slip: float) -> float:
    """Return force over peak force in pure slip."""
    x = curve.stiffness_b * slip
    curvature = min(curve.curvature_e * (1.0 - curve.asymmetry * sign(slip)), 1.0)
    return sin(curve.shape_c * atan(x - curvature * (x - atan(x))))


@kernel
def fit_curves(tyre: TyreDesign, wheel: Wheel, grip: float, stiffness: float) -> None:
    """Set both curves for the wheel's load; `grip` and `stiffness` scale them for the ground."""
    # A fit means nothing far beyond the loads that it was measured at.
    loads = clamp(wheel.load_n / tyre.nominal_load_n, 0.02, 3.0)
    more = loads - 1.0

    along = wheel.along
    along.friction = grip * max(tyre.long_peak + tyre.long_peak_load * more, 0.4 * tyre.long_peak)
    slope = max(tyre.long_stiffness + tyre.long_stiffness_load * more, 0.2 * tyre.long_stiffness)
    slope *= exp(tyre.long_stiffness_exponent * more)
    along.shape_c = tyre.long_shape
    along.stiffness_b = stiffness * slope / (along.shape_c * along.friction)
    along.curvature_e = tyre.long_curvature + more * (
        tyre.long_curvature_load + more * tyre.long_curvature_load2
    )
    along.asymmetry = tyre.long_curvature_drive
    along.peak_slip = tyre.long_summit / along.stiffness_b

    across = wheel.across
    across.friction = grip * max(tyre.side_peak + tyre.side_peak_load * more, 0.4 * tyre.side_peak)
    swell = sin(min(tyre.side_stiffness_shape * atan(loads / tyre.side_stiffness_load), 2.8))
    across.shape_c = tyre.side_shape
    across.stiffness_b = (
        stiffness * tyre.side_stiffness * swell / (loads * across.shape_c * across.friction)
    )
    across.curvature_e = tyre.side_curvature + more * tyre.side_curvature_load
    across.asymmetry = tyre.side_curvature_sign
    across.peak_slip = tyre.side_summit / across.stiffness_b
    # The contact patch lengthens with the root of the load.
    wheel.rest_trail_m = tyre.trail_m * math.sqrt(loads)


@kernel
def fit_carcass(design: WheelDesign, wheel: Wheel) -> None:
    """Set the lag and damping of both forces, within what the step can integrate."""
    along, across = wheel.along, wheel.across
    slope_n = along.stiffness_b * along.shape_c * along.friction * wheel.load_n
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
def combine(wheel: Wheel, slip_ratio: float, side_slip: float) -> None:
    """Set the forces and the trail. Side slip is the slip angle's tangent, signed as its force."""
    along, across = wheel.along, wheel.across
    x, y = slip_ratio / along.peak_slip, side_slip / across.peak_slip
    squared = x * x + y * y
    combined = math.sqrt(squared + 1e-24)
    share_n = wheel.load_n / combined
    along.force_n = shape(along, sign(x) * combined * along.peak_slip) * along.friction
    along.force_n *= share_n * abs(x)
    across.force_n = shape(across, sign(y) * combined * across.peak_slip) * across.friction
    across.force_n *= share_n * abs(y)
    wheel.combined_slip = combined
    # The patch slides from its tail forwards, so trail is gone by the time that grip peaks.
    spread = 1.0 + 2.0 * squared
    wheel.trail_m = wheel.rest_trail_m * (1.0 - squared) / (spread * spread)


@kernel
def roll(wheel: Wheel, sliding_along_mps: float, sliding_across_mps: float) -> None:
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
    combine(wheel, _relax(along, x, held, rolled_m), _relax(across, y, held, rolled_m))
    power_w = along.force_n * sliding_along_mps + across.force_n * sliding_across_mps
    wheel.sliding_j += max(power_w, 0.0) * STEP_S


@kernel
def let_go(wheel: Wheel) -> None:
    for curve in (wheel.along, wheel.across):
        curve.deflection_m = curve.slip = curve.force_n = 0.0
    wheel.load_n = wheel.combined_slip = wheel.jacking_n = 0.0
