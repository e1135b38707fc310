"""The Magic Formula's steady state, as in Pacejka's "Tire and Vehicle Dynamics", section 4.3.2.

A tyre's terms describe a left tyre on ISO axes, where a positive slip angle gives a force to the
right. A `Curve` is in the car's own terms: its slip has the sign of its force, on either side.
"""

import math

from sim.compiler.kernel import kernel
from sim.maths import HALF_PI, atan, clamp, cos, exp, sign, sin
from sim.vehicles.car.settings import TyreDesign
from sim.vehicles.car.state import Curve, Wheel

OFFSETS_BUILD_BY_MPS = 2.5  # A tyre that does not roll has none, or a parked car would creep.
LEAST_SCALE = 0.2  # that camber or pressure can leave of a peak or a stiffness


@kernel
def _angle(x: float, shape_c: float, curvature_e: float) -> float:
    return shape_c * atan(x - min(curvature_e, 1.0) * (x - atan(x)))


@kernel
def _cos_atan(x: float) -> float:
    return 1.0 / math.sqrt(1.0 + x * x)


@kernel
def _scale(first: float, second: float, by: float) -> float:
    return max(1.0 + by * (first + by * second), LEAST_SCALE)


@kernel
def shape(curve: Curve, slip: float) -> float:
    """Return force over peak force in pure slip, before the shifts."""
    curvature_e = curve.curvature_e - curve.curvature_skew * sign(slip)
    return sin(_angle(curve.stiffness_b * slip, curve.shape_c, curvature_e))


@kernel
def _pure(curve: Curve, slip: float) -> float:
    """Return force over load."""
    return curve.friction * shape(curve, slip + curve.slip_shift) + curve.force_shift


@kernel
def _camber(tyre: TyreDesign, wheel: Wheel) -> float:
    return clamp(tyre.mirror * wheel.lean, tyre.terms.cammin, tyre.terms.cammax)


@kernel
def _rolling(wheel: Wheel) -> float:
    return min(abs(wheel.ground_speed_mps) * (1.0 / OFFSETS_BUILD_BY_MPS), 1.0)


@kernel
def fit_curves(tyre: TyreDesign, wheel: Wheel, grip: float, stiffness: float) -> None:
    """Set both curves for the wheel's load, camber and pressure, and scale them for the ground."""
    # A fit means nothing far beyond the loads that it was measured at.
    wheel.more_load = more = clamp(wheel.load_n / tyre.nominal_load_n, 0.02, 3.0) - 1.0
    wheel.grip, wheel.sharpness = grip, stiffness / grip
    p, along, camber, rolling = tyre.terms, wheel.along, _camber(tyre, wheel), _rolling(wheel)

    peak = max(tyre.long_peak + tyre.long_peak_load * more, 0.4 * tyre.long_peak)
    peak *= _scale(p.ppx3, p.ppx4, wheel.more_pressure) * _scale(0.0, -p.pdx3, camber)
    rise = max(tyre.long_stiffness + tyre.long_stiffness_load * more, 0.2 * tyre.long_stiffness)
    rise *= exp(tyre.long_stiffness_exponent * more) * _scale(p.ppx1, p.ppx2, wheel.more_pressure)
    along.friction, along.shape_c = grip * peak, tyre.long_shape
    along.stiffness_b = wheel.sharpness * rise / (along.shape_c * peak)
    along.curvature_e = tyre.long_curvature + more * (
        tyre.long_curvature_load + more * tyre.long_curvature_load2
    )
    along.curvature_skew = along.curvature_e * tyre.long_curvature_drive
    along.slip_shift = rolling * clamp(p.phx1 + p.phx2 * more, -0.2, 0.2)
    along.force_shift = rolling * grip * clamp(p.pvx1 + p.pvx2 * more, -0.5, 0.5)
    along.peak_slip = tyre.long_summit / along.stiffness_b
    _fit_across(tyre, wheel, camber)


@kernel
def _fit_across(tyre: TyreDesign, wheel: Wheel, camber: float) -> None:
    p, curve, more, pressure = tyre.terms, wheel.across, wheel.more_load, wheel.more_pressure
    peak = max(tyre.side_peak + tyre.side_peak_load * more, 0.4 * tyre.side_peak)
    peak *= _scale(p.ppy3, p.ppy4, pressure) * _scale(0.0, -p.pdy3, camber)
    knee = max(tyre.side_stiffness_load + p.pky5 * camber * camber, 0.1)
    knee *= _scale(p.ppy2, 0.0, pressure)
    rise = sin(min(tyre.side_stiffness_shape * atan((1.0 + more) / knee), 2.8)) / (1.0 + more)
    rise *= tyre.side_stiffness * _scale(p.ppy1, 0.0, pressure) * _scale(-p.pky3, 0.0, abs(camber))
    curve.friction, curve.shape_c = wheel.grip * peak, tyre.side_shape
    curve.stiffness_b = wheel.sharpness * rise / (curve.shape_c * peak)
    curvature_e = tyre.side_curvature + more * tyre.side_curvature_load
    curve.curvature_e = curvature_e * (1.0 + p.pey5 * camber * camber)
    curve.curvature_skew = tyre.mirror * curvature_e * (tyre.side_curvature_sign - p.pey4 * camber)
    curve.peak_slip = tyre.side_summit / curve.stiffness_b

    lifted = (p.pvy3 + p.pvy4 * more) * camber
    shifted = p.phy1 + p.phy2 * more + p.phy3 * camber
    if tyre.is_formula_6:  # The shift makes up whatever of the camber thrust the lift does not.
        thrust = (p.pky6 + p.pky7 * more) * (1.0 + p.ppy5 * pressure) * camber
        shifted -= (thrust - lifted) / rise
    way = tyre.mirror * _rolling(wheel)
    curve.slip_shift = -way * clamp(shifted, -0.2, 0.2)
    curve.force_shift = way * wheel.grip * clamp(p.pvy1 + p.pvy2 * more + lifted, -0.5, 0.5)


@kernel
def _weight(slip: float, shift: float, stiffness_b: float, shape_c: float, e: float) -> float:
    """Return the share of one direction's pure force that slip in the other leaves."""
    at_rest = max(cos(_angle(stiffness_b * shift, shape_c, e)), 0.5)
    return max(cos(_angle(stiffness_b * (slip + shift), shape_c, e)), 0.0) / at_rest


@kernel
def _side_weight(tyre: TyreDesign, wheel: Wheel, kappa: float, alpha: float) -> tuple[float, float]:
    """Return the weight on the side force, and the side force per load that slip along induces."""
    p, more, camber = tyre.terms, wheel.more_load, _camber(tyre, wheel)
    stiffness_b = (p.rby1 + p.rby4 * camber * camber) * _cos_atan(p.rby2 * (alpha - p.rby3))
    weight = _weight(kappa, p.rhy1 + p.rhy2 * more, stiffness_b, p.rcy1, p.rey1 + p.rey2 * more)
    induced = clamp(p.rvy1 + p.rvy2 * more + p.rvy3 * camber, -0.5, 0.5) * _cos_atan(p.rvy4 * alpha)
    induced *= wheel.across.friction * sin(p.rvy5 * atan(p.rvy6 * kappa))
    return weight, tyre.mirror * _rolling(wheel) * induced


@kernel
def weigh(tyre: TyreDesign, wheel: Wheel, slip_ratio: float, side_slip: float) -> None:
    """Set both forces in combined slip, by the fit's own weighting functions."""
    p, camber = tyre.terms, _camber(tyre, wheel)
    kappa, alpha = wheel.sharpness * slip_ratio, -tyre.mirror * wheel.sharpness * side_slip
    stiffness_b = (p.rbx1 + p.rbx3 * camber * camber) * _cos_atan(p.rbx2 * kappa)
    weight = _weight(alpha, p.rhx1, stiffness_b, p.rcx1, p.rex1 + p.rex2 * wheel.more_load)
    wheel.along.force_n = wheel.load_n * weight * _pure(wheel.along, slip_ratio)
    weight, induced = _side_weight(tyre, wheel, kappa, alpha)
    wheel.across.force_n = wheel.load_n * (weight * _pure(wheel.across, side_slip) + induced)


@kernel
def slope(curve: Curve) -> float:
    """Return force over load, per slip, at the middle of the curve."""
    return curve.stiffness_b * curve.shape_c * curve.friction


@kernel
def _trailed_n(tyre: TyreDesign, wheel: Wheel, slip_ratio: float, side_slip: float) -> float:
    """Return the part of the side force that acts at the pneumatic trail."""
    across = wheel.across
    if tyre.has_combined_fit:
        alpha = -tyre.mirror * wheel.sharpness * side_slip
        weight, induced = _side_weight(tyre, wheel, wheel.sharpness * slip_ratio, alpha)
    else:  # the share that the ellipse has left
        pure_n = wheel.load_n * _pure(across, side_slip)
        weight, induced = clamp(across.force_n * pure_n / (pure_n * pure_n + 1.0), 0.0, 1.0), 0.0
    if not tyre.is_formula_6:
        return across.force_n - wheel.load_n * induced
    _fit_across(tyre, wheel, 0.0)  # Camber thrust has no trail.
    upright = _pure(across, side_slip)
    _fit_across(tyre, wheel, _camber(tyre, wheel))
    return wheel.load_n * weight * upright


@kernel
def aligning_nm(tyre: TyreDesign, wheel: Wheel, slip_ratio: float, side_slip: float) -> float:
    """Return the trail's torque, the residual torque and that of the force along, together."""
    p, across, mirror = tyre.terms, wheel.across, tyre.mirror
    more, pressure, camber = wheel.more_load, wheel.more_pressure, _camber(tyre, wheel)
    alpha, along_as_angle = -mirror * side_slip, slip_ratio * slope(wheel.along) / slope(across)

    angle = alpha + p.qhz1 + p.qhz2 * more + (p.qhz3 + p.qhz4 * more) * camber
    stiffness_b = wheel.sharpness * (p.qbz1 + more * (p.qbz2 + more * p.qbz3))
    stiffness_b *= 1.0 + p.qbz4 * camber + p.qbz5 * abs(camber)
    skew = (p.qez4 + p.qez5 * camber) * atan(stiffness_b * p.qcz1 * angle) * (1.0 / HALF_PI)
    curvature_e = (p.qez1 + more * (p.qez2 + more * p.qez3)) * (1.0 + skew)
    trail_m = (1.0 + more) * (tyre.trail_m + p.unloaded_radius * p.qdz2 * more)
    trail_m *= (1.0 - p.ppz1 * pressure) * (1.0 + camber * (p.qdz3 + camber * p.qdz4))
    angle = math.sqrt(angle * angle + along_as_angle * along_as_angle)
    trail_m *= cos(_angle(stiffness_b * angle, p.qcz1, curvature_e))

    angle = side_slip + across.slip_shift + across.force_shift / slope(across)
    angle = math.sqrt(angle * angle + along_as_angle * along_as_angle)
    stiffness_b = wheel.sharpness * p.qbz9 - p.qbz10 * across.stiffness_b * across.shape_c
    twisting = (p.qdz8 + p.qdz9 * more) * (1.0 + p.ppz2 * pressure)
    twisting += (p.qdz10 + p.qdz11 * more) * abs(camber)
    residual = wheel.grip * (p.qdz6 + p.qdz7 * more + twisting * camber)
    residual_n = wheel.load_n * residual * _cos_atan(stiffness_b * angle) * _cos_atan(alpha)

    arm = p.ssz1 + p.ssz2 * mirror * across.force_n / tyre.nominal_load_n
    arm += (p.ssz3 + p.ssz4 * more) * camber
    offset_nm = mirror * p.unloaded_radius * (residual_n + arm * wheel.along.force_n)
    return offset_nm - trail_m * _cos_atan(alpha) * _trailed_n(tyre, wheel, slip_ratio, side_slip)
