"""Checks of the angle sensor."""

import math

import numpy as np

from calibration.cert.device_under_test import OperatorPrompt
from calibration.cert.fits import smallest_step
from calibration.cert.moves import SWEEP_END_RAD
from calibration.cert.plan import CertLimits
from calibration.cert.results import CheckError, Finding, Measure, Skip
from calibration.cert.run_state import NO_SAMPLES, RunState
from calibration.force.fit import Array, NoFit

SWEEPS = 4
LEAST_SAFE_SCALE = 0.75  # below this the rim would turn a third farther and faster than it seems
MARKS = (
    (90, "Turn the rim exactly a quarter turn to the left"),
    (-90, "Turn it exactly a quarter turn to the right of centre"),
    (0, "Set it exactly straight"),
)


def report_rate(session: RunState) -> Finding:
    rim, limits = session.rim, session.limits
    rim.move_to(math.copysign(SWEEP_END_RAD, rim.angle_rad))
    gaps_s = np.concatenate([rim.sweep() for _ in range(SWEEPS)])
    usual_gap = gap_measure(gaps_s, limits)
    least_hz = limits.report_rate_hz * (1.0 - limits.report_rate_shortfall_percent / 100.0)
    return Finding([Measure("report rate", 1.0 / float(gaps_s.mean()), "Hz", least_hz), usual_gap])


def gap_measure(gaps_s: Array, limits: CertLimits) -> Measure:
    if len(gaps_s) < 20:
        raise NoFit
    most_ms = 1e3 * limits.report_gap_periods / limits.report_rate_hz
    gap_ms = 1e3 * float(np.percentile(gaps_s, 99.0))
    return Measure("99th percentile gap", gap_ms, "ms", most=most_ms)


def resolution(session: RunState) -> Finding:
    """A rim that is just breaking away moves slowly enough to show every count."""
    rim = session.rim
    inward = rim.inward
    drag_nm = rim.figures.breakaway_nm[inward]
    for _ in range(4):
        rim.ramp(inward, 0.6 * drag_nm, drag_nm)
    step_deg = math.degrees(smallest_step(np.array(session.bench.trace.angles_rad.values)))
    return Finding([Measure("smallest step", step_deg, "deg", most=session.limits.resolution_deg)])


def noise(session: RunState) -> Finding:
    bench = session.bench
    session.require_angle()
    session.hands_off(to_arm=False)
    bench.wait(0.5)
    start_s, first_rad = bench.time_s, bench.angle_rad
    bench.wait(session.limits.noise_seconds)
    angles_rad = np.append(bench.trace.angles_rad.between(start_s, math.inf)[1], first_rad)
    spread_deg = math.degrees(float(np.ptp(angles_rad)))
    return Finding([Measure("peak to peak", spread_deg, "deg", most=session.limits.noise_deg)])


def range_and_centre(session: RunState) -> Finding:
    """An encoder cannot check its own scale, so the operator supplies true angles."""
    limits, range_deg = session.limits, session.bench.unit.range_deg
    left_deg, right_deg = (
        _reading_deg(session, OperatorPrompt("stop", side, f"Turn the rim to its {side} stop"))
        for side in ("left", "right")
    )
    plus_deg, minus_deg, centre_deg = (
        _reading_deg(session, OperatorPrompt("mark", str(mark), text)) for mark, text in MARKS
    )
    scale = (plus_deg - minus_deg) / 180.0
    if scale <= 0.0:
        raise CheckError("the rim's readings did not rise to the left. Run `rig calibrate`")
    if scale < LEAST_SAFE_SCALE:
        session.no_force = "the rim turns much farther than it reads. Run `rig calibrate`"
    most_percent = limits.range_error_percent
    shortfall = 1.0 - (left_deg - right_deg) / range_deg
    return Finding(
        [
            Measure("scale error", 100.0 * abs(scale - 1.0), "%", most=most_percent),
            Measure("range not reached", 100.0 * max(shortfall, 0.0), "%", most=most_percent),
            Measure("centre error", abs(centre_deg), "deg", most=limits.centre_error_deg),
            Measure("true range", (left_deg - right_deg) / scale, "deg"),
        ]
    )


def _reading_deg(session: RunState, prompt: OperatorPrompt) -> float:
    bench = session.bench
    if not bench.ask(prompt._replace(text=f"{prompt.text}, hold it there and press Enter.")):
        raise Skip("the operator passed over it")
    if not bench.has_angle:
        raise CheckError(NO_SAMPLES)
    return math.degrees(bench.angle_rad)
