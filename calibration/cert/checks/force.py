"""Checks of the motor's steady force: its sign, its threshold and its shape."""

import math
from statistics import fmean
from typing import Literal

import numpy as np

from calibration.cert.context import BuiltInContext, CheckContext
from calibration.cert.limits import CheckLimits, Percent
from calibration.cert.moves import LEFT, RIGHT, SIDES, Rim
from calibration.cert.results import CheckError, Curve, Finding, Measure, Unsafe
from calibration.force.free_rim import LIGHTEST_RIM_KG_M2, too_light

POSITIONS_DEG = (-40.0, 0.0, 40.0)
LEVELS, REPEATS = 8, 2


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
    figures.cold_rad_s2 = rim.reference_rad_s2()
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


class MinimumForceLimits(CheckLimits, frozen=True):
    minimum_force_percent: Percent


def minimum_force(context: CheckContext[MinimumForceLimits]) -> Finding:
    rim = context.rim
    found: dict[int, list[float]] = {LEFT: [], RIGHT: []}
    for position_deg in POSITIONS_DEG:
        rim.move_to(math.radians(position_deg))
        for side, rough_nm in rim.figures.breakaway_nm.items():
            ramp = rim.ramp(side, 0.5 * rough_nm, max(0.5 * rough_nm, 0.1))
            found[side].append(rim.percent(ramp.torque_nm))
    means = {SIDES[side]: fmean(percents) for side, percents in found.items()}
    most_percent = context.limits.minimum_force_percent
    return Finding(
        [
            Measure("minimum force", max(means.values()), "%", most=most_percent),
            *(Measure(f"to the {side}", percent, "%") for side, percent in means.items()),
            Measure("at the stiffest place", max(found[LEFT] + found[RIGHT]), "%"),
        ]
    )


class LinearityLimits(CheckLimits, frozen=True):
    linearity_percent: Percent


def linearity(context: BuiltInContext[LinearityLimits]) -> Finding:
    """Judged by early acceleration: travel would only show the motor's speed limit."""
    curves = _response(context)
    worst = 0.0
    for curve in curves:
        levels, found = np.array(curve.x), np.array(curve.y)
        chord = np.interp(levels, levels[[0, -1]], found[[0, -1]])
        worst = max(worst, float(np.abs(found - chord).max() / np.ptp(found)))
    measure = Measure("departure", 100.0 * worst, "%", most=context.limits.linearity_percent)
    span = f"Tested from {curves[0].x[0]:.1f} to {curves[0].x[-1]:.1f} % of full scale"
    return Finding([measure], curves, span)


class SymmetryLimits(CheckLimits, frozen=True):
    symmetry_percent: Percent


def symmetry(context: BuiltInContext[SymmetryLimits]) -> Finding:
    left, right = (float(np.polyfit(curve.x, curve.y, 1)[0]) for curve in _response(context))
    if max(left, right) <= 0.0:
        raise CheckError("the rim's acceleration did not rise with the force")
    percent = 100.0 * abs(left - right) / max(left, right)
    return Finding(
        [
            Measure("difference of slopes", percent, "%", most=context.limits.symmetry_percent),
            Measure("right over left", right / left, ""),
        ]
    )


def _response(context: BuiltInContext[CheckLimits]) -> list[Curve]:
    """Return acceleration against force, to the left and to the right. It is measured once."""
    rim = context.rim
    if not context.response:
        lowest_nm = rim.figures.drag_nm + 0.08 * (rim.span_nm - rim.figures.drag_nm)
        torques_nm = np.linspace(lowest_nm, rim.span_nm, LEVELS).tolist()
        for side, pulses in rim.pulses(torques_nm * REPEATS).items():
            points = [(rim.percent(one.torque_nm), one.start.acceleration_rad_s2) for one in pulses]
            levels, found = np.reshape(points, (REPEATS, LEVELS, 2)).mean(axis=0).T
            context.response.append(
                Curve(SIDES[side], "%", "rad/s²", levels.tolist(), found.tolist())
            )
    return context.response
