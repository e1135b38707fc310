"""Checks of the motor's steady force: its sign, its threshold and its shape."""

import math
from statistics import fmean, variance
from typing import Literal, NamedTuple

import numpy as np

from calibration.cert import uncertainty
from calibration.cert.context import BenchContext, BuiltInContext
from calibration.cert.fits import departure
from calibration.cert.limits import CheckLimits, Percent
from calibration.cert.moves import LEFT, RIGHT, SIDES, Rim
from calibration.cert.results import CheckError, Curve, Finding, Measure, Unsafe
from calibration.force.free_rim import LIGHTEST_RIM_KG_M2, too_light

POSITIONS_DEG = (-40.0, 0.0, 40.0)
LEVELS, REPEATS = 8, 2
USUAL_DELAY_S = 0.02  # at most
# Damping takes more from a slow pulse, which bows a straight motor's curve. This is an allowance
# for that, from the emulated wheels.
DAMPING_BOW = 0.007


class DirectionLimits(CheckLimits, frozen=True):
    polarity: Literal[-1, 1]


def direction(context: BuiltInContext[DirectionLimits]) -> Finding:
    """It runs before any closed loop, and learns what the other checks need to move the rim."""
    rim = context.arm()
    inward = rim.inward
    ramps = {side: rim.ramp(side, 0.0, rim.span_nm / 3.0) for side in (inward, -inward)}
    figures = rim.figures
    figures.breakaway_nm = {side: ramp.torque_nm for side, ramp in ramps.items()}
    if figures.drag_nm > 0.7 * rim.span_nm:
        raise CheckError(
            f"it took {figures.drag_nm:.2g} of the {rim.span_nm:.2g} Nm allowed to move the rim. "
            "Let go of it, or give the base's rated torque with --peak-torque-nm"
        )
    spare_nm = rim.step_nm - fmean(figures.breakaway_nm.values())
    context.expect_movement_above(1.5 * figures.drag_nm + 0.1 * rim.span_nm)
    # Before the first step, and again after it: the ramps' figure is rough, but costs no force.
    _require_a_rim(rim, max(ramp.inertia_kg_m2 for ramp in ramps.values()))
    figures.inertia_kg_m2 = min(ramp.inertia_kg_m2 for ramp in ramps.values()) / 2.0
    figures.inertia_kg_m2 = spare_nm / rim.pulse(inward, rim.step_nm).start.acceleration_rad_s2
    _require_a_rim(rim, figures.inertia_kg_m2)
    rim.move_to(0.0)
    figures.cold_rad_s2 = rim.reference_rad_s2()[0]
    figures.inertia_kg_m2 = spare_nm / figures.cold_rad_s2

    found, expected = context.polarity, rim.base.polarity or context.limits.polarity
    assert found is not None
    note = f"a positive level turns the rim {SIDES[found]}"
    note += "" if found == expected else f", but should turn it {SIDES[expected]}"
    return Finding([Measure("polarity", found, "", expected, expected, note)])


def _require_a_rim(rim: Rim, inertia_kg_m2: float) -> None:
    """Known gear and belt wheels are spared: none is that strong, and backlash seems light."""
    if rim.base.direct_drive and inertia_kg_m2 < LIGHTEST_RIM_KG_M2:
        raise Unsafe(too_light(rim.peak_nm))


class LevelLimits(CheckLimits, frozen=True):
    force_step_percent: Percent  # No wheel says how finely it takes force, so the plan does.


class MinimumForceLimits(LevelLimits, frozen=True):
    minimum_force_percent: Percent


def minimum_force(context: BenchContext[MinimumForceLimits]) -> Finding:
    rim = context.rim
    found: dict[int, list[float]] = {LEFT: [], RIGHT: []}
    for position_deg in POSITIONS_DEG:
        rim.move_to(math.radians(position_deg))
        for side, rough_nm in rim.figures.breakaway_nm.items():
            ramp = rim.ramp(side, 0.5 * rough_nm, max(0.5 * rough_nm, 0.1))
            found[side].append(rim.percent(ramp.torque_nm))
    means = {SIDES[side]: fmean(percents) for side, percents in found.items()}
    most_percent = context.limits.minimum_force_percent
    # The ramp goes on rising during the wheel's delay, which is not known yet.
    risen_percent = rim.percent(max(0.5 * rim.figures.drag_nm, 0.1) * USUAL_DELAY_S)
    unseen = math.hypot(context.limits.force_step_percent, risen_percent)
    deviation = math.sqrt(fmean(variance(percents) for percents in found.values()))
    each = uncertainty.expanded(deviation, 2 * (len(POSITIONS_DEG) - 1))
    doubt, stiffest = unseen + each / math.sqrt(len(POSITIONS_DEG)), max(found[LEFT] + found[RIGHT])
    return Finding(
        [
            Measure(
                "minimum force", max(means.values()), "%", most=most_percent, uncertainty=doubt
            ),
            *(Measure(f"to the {side}", x, "%", uncertainty=doubt) for side, x in means.items()),
            Measure("at the stiffest place", stiffest, "%", uncertainty=unseen + each),
        ]
    )


class LinearityLimits(LevelLimits, frozen=True):
    linearity_percent: Percent


def linearity(context: BuiltInContext[LinearityLimits]) -> Finding:
    """Judged by early acceleration: travel would only show the motor's speed limit."""
    curves, deviation_rad_s2 = _response(context)
    worst = max(departure(np.array(curve.x), np.array(curve.y)) for curve in curves)
    # Each departure has the noise of its own point, and of the two ends of the line.
    noise = math.sqrt(1.5) * deviation_rad_s2 / min(float(np.ptp(curve.y)) for curve in curves)
    scatter = uncertainty.expanded(noise, 2 * LEVELS * (REPEATS - 1), 2 * (LEVELS - 2))
    doubt = math.hypot(scatter, context.limits.force_step_percent / float(np.ptp(curves[0].x)))
    doubt += DAMPING_BOW
    most_percent = context.limits.linearity_percent
    measure = Measure("departure", 100.0 * worst, "%", most=most_percent, uncertainty=100.0 * doubt)
    span = f"Tested from {curves[0].x[0]:.1f} to {curves[0].x[-1]:.1f} % of full scale"
    return Finding([measure], curves, span)


class SymmetryLimits(CheckLimits, frozen=True):
    symmetry_percent: Percent


def symmetry(context: BuiltInContext[SymmetryLimits]) -> Finding:
    curves, deviation_rad_s2 = _response(context)
    left, right = (float(np.polyfit(curve.x, curve.y, 1)[0]) for curve in curves)
    if max(left, right) <= 0.0:
        raise CheckError("the rim's acceleration did not rise with the force")
    percent = 100.0 * abs(left - right) / max(left, right)
    of_slope = deviation_rad_s2 / (float(np.std(curves[0].x)) * math.sqrt(LEVELS))
    doubt = uncertainty.expanded(math.sqrt(2.0) * of_slope / max(left, right), 2 * LEVELS)
    most_percent = context.limits.symmetry_percent
    return Finding(
        [
            Measure(
                "difference of slopes", percent, "%", most=most_percent, uncertainty=100 * doubt
            ),
            Measure("right over left", right / left, "", uncertainty=doubt),
        ]
    )


class _Response(NamedTuple):
    curves: list[Curve]  # acceleration against force, to the left and to the right
    deviation_rad_s2: float  # of each point


def _response(context: BuiltInContext[CheckLimits]) -> _Response:
    rim = context.rim

    def measure() -> _Response:
        curves, variances = [], []
        lowest_nm = rim.figures.drag_nm + 0.08 * (rim.span_nm - rim.figures.drag_nm)
        torques_nm = np.linspace(lowest_nm, rim.span_nm, LEVELS).tolist()
        for side, pulses in rim.pulses(torques_nm * REPEATS).items():
            points = [(rim.percent(one.torque_nm), one.start.acceleration_rad_s2) for one in pulses]
            repeats = np.reshape(points, (REPEATS, LEVELS, 2))
            levels, found = repeats.mean(axis=0).T
            curves.append(Curve(SIDES[side], "%", "rad/s²", levels.tolist(), found.tolist()))
            variances.append(repeats[:, :, 1].var(axis=0, ddof=1).mean() / REPEATS)
        return _Response(curves, math.sqrt(fmean(variances)))

    return context.once("response", measure)
