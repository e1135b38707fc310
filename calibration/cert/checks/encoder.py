"""Checks of the angle sensor."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from calibration.cert import uncertainty
from calibration.cert.context import BenchContext, BuiltInContext
from calibration.cert.fits import smallest_step
from calibration.cert.limits import CheckLimits, Degrees, Percent, Seconds
from calibration.cert.moves import SWEEP_END_RAD
from calibration.cert.results import CheckError, Finding, Measure, Skip
from calibration.cert.run_state import NO_SAMPLES
from calibration.force.fit import Array, NoFit

SWEEPS = 4
LEAST_SAFE_SCALE = 0.75  # below this the rim would turn a third farther and faster than it seems
MARK_WITHIN_DEG = 0.4  # an estimate of how well a rim can be set against a square
MARKS = (
    (90, "Turn the rim exactly a quarter turn to the left"),
    (-90, "Turn it exactly a quarter turn to the right of centre"),
    (0, "Set it exactly straight"),
)


class GapLimits(CheckLimits, frozen=True):
    report_rate_hz: Annotated[float, Meta(ge=10.0, le=8000.0)]
    report_gap_periods: Annotated[float, Meta(ge=1.0, le=100.0)]


class ReportRateLimits(GapLimits, frozen=True):
    report_rate_shortfall_percent: Percent


def report_rate(context: BenchContext[ReportRateLimits]) -> Finding:
    rim, limits = context.rim, context.limits
    rim.move_to(math.copysign(SWEEP_END_RAD, rim.angle_rad))
    gaps_s = np.concatenate([rim.sweep() for _ in range(SWEEPS)])
    usual_gap = gap_measure(gaps_s, limits)
    least_hz = limits.report_rate_hz * (1.0 - limits.report_rate_shortfall_percent / 100.0)
    rate_hz = 1.0 / float(gaps_s.mean())
    doubt_hz = rate_hz**2 * uncertainty.of_mean(gaps_s)
    return Finding(
        [Measure("report rate", rate_hz, "Hz", least_hz, uncertainty=doubt_hz), usual_gap]
    )


def gap_measure(gaps_s: Array, limits: GapLimits) -> Measure:
    if len(gaps_s) < 20:
        raise NoFit
    most_ms = 1e3 * limits.report_gap_periods / limits.report_rate_hz
    gap_ms = 1e3 * float(np.percentile(gaps_s, 99.0))
    doubt_ms = 1e3 * uncertainty.of_percentile(gaps_s, 99.0)
    return Measure("99th percentile gap", gap_ms, "ms", most=most_ms, uncertainty=doubt_ms)


class ResolutionLimits(CheckLimits, frozen=True):
    resolution_deg: Degrees


def resolution(context: BenchContext[ResolutionLimits]) -> None:
    """A rim that is just breaking away moves slowly enough to show every count."""
    rim = context.rim
    inward = rim.inward
    drag_nm = rim.figures.breakaway_nm[inward]
    for _ in range(4):
        rim.ramp(inward, 0.6 * drag_nm, drag_nm)
    step_deg = math.degrees(smallest_step(np.array(context.trace.angles_rad.values)))
    most_deg, doubt_deg = context.limits.resolution_deg, math.degrees(context.count_rad) / 2.0
    context.measure("smallest step", step_deg, "deg", most=most_deg, uncertainty=doubt_deg)


class NoiseLimits(CheckLimits, frozen=True):
    noise_deg: Degrees
    noise_seconds: Seconds


def noise(context: BuiltInContext[NoiseLimits]) -> None:
    context.require_free_rim()
    context.wait(0.5)
    start_s, first_rad = context.time_s, context.angle_rad
    context.wait(context.limits.noise_seconds)
    angles_rad = np.append(context.trace.angles_rad.between(start_s, math.inf)[1], first_rad)
    spread_deg = math.degrees(float(np.ptp(angles_rad)))
    most_deg, doubt_deg = context.limits.noise_deg, math.degrees(context.count_rad)
    context.measure("peak to peak", spread_deg, "deg", most=most_deg, uncertainty=doubt_deg)


class RangeLimits(CheckLimits, frozen=True):
    range_error_percent: Percent
    centre_error_deg: Degrees


def range_and_centre(context: BuiltInContext[RangeLimits]) -> None:
    """An encoder cannot check its own scale, so the operator supplies true angles."""
    limits, range_deg = context.limits, context.range_deg
    left_deg, right_deg = (
        _reading_deg(context, f"Turn the rim to its {side} stop", "stop", side)
        for side in ("left", "right")
    )
    plus_deg, minus_deg, centre_deg = (
        _reading_deg(context, text, "mark", str(mark)) for mark, text in MARKS
    )
    scale = (plus_deg - minus_deg) / 180.0
    if scale <= 0.0:
        raise CheckError("the rim's readings did not rise to the left. Run `rig calibrate`")
    if scale < LEAST_SAFE_SCALE:
        context.forbid_force("the rim turns much farther than it reads. Run `rig calibrate`")
    most_percent = limits.range_error_percent
    shortfall = 1.0 - (left_deg - right_deg) / range_deg
    count_deg, true_deg = math.degrees(context.count_rad), (left_deg - right_deg) / scale
    mark_deg = math.hypot(MARK_WITHIN_DEG, count_deg)
    of_scale = math.sqrt(2.0) * mark_deg / 180.0
    for name, share, doubt in (
        ("scale error", abs(scale - 1.0), of_scale),
        ("range not reached", max(shortfall, 0.0), 2.0 * count_deg / range_deg),
    ):
        context.measure(name, 100.0 * share, "%", most=most_percent, uncertainty=100.0 * doubt)
    most_deg = limits.centre_error_deg
    context.measure("centre error", abs(centre_deg), "deg", most=most_deg, uncertainty=mark_deg)
    context.measure("true range", true_deg, "deg", uncertainty=of_scale * abs(true_deg))


def _reading_deg(context: BenchContext[RangeLimits], text: str, verb: str, subject: str) -> float:
    if not context.ask(f"{text}, hold it there and press Enter.", verb, subject):
        raise Skip("the operator passed over it")
    if not context.has_angle:
        raise CheckError(NO_SAMPLES)
    return math.degrees(context.angle_rad)
