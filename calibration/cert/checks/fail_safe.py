"""Whether the wheel lets go by itself when the program that drives it stops, dies or freezes.

The gate goes on ticking meanwhile. That keeps the guardian from clearing the force, which would
hide firmware that ignores an effect's length, and lets the gate end the force if nothing else does.
In the last trial the heartbeats stop too, since under some drivers a guardian can prolong a force.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from calibration.cert.context import BuiltInContext
from calibration.cert.fits import CORNER_STEP_S, Corner, fit_corner
from calibration.cert.limits import CheckLimits
from calibration.cert.moves import Rim, unstalled
from calibration.cert.results import Finding, Measure, Unsafe
from calibration.force.free_rim import Stalled
from drivers.safety.effect_trials import EffectTrials

# The kernel closes a killed program's handle, so the wheel cannot tell those two apart.
STOP, CLOSE, FREEZE = "stop", "close or kill", "freeze"
GUARDED = "freeze under the guardian"
START_RAD = math.radians(50.0)
GENTLE_RAD_S2 = 5.0
ROLLING_RAD_S = 1.2
LEAD_S = 0.12  # of steady drive that the fit sees before the ending
WATCH_BEYOND_LIMIT_S = 0.15
LEAST_COAST_S = 0.06  # a bend in fewer reports than this could be no more than their jitter
HELD_BACK = 4.0  # times the slowing that the loss of the drive explains


class _Coast(NamedTuple):
    drive_s: float  # from the ending until the rim's acceleration changed most
    corner: Corner
    seen_clearly: bool

    def resembles(self, known: "_Coast") -> bool:
        """Damping alone levels off a driven rim's speed, so a bend is not proof of a coast."""
        ours, theirs = self.corner, known.corner
        slows = ours.after_rad_s2 < 0.4 * theirs.after_rad_s2 < 0.0
        return self.seen_clearly and slows and ours.lost_rad_s2 > 0.5 * theirs.lost_rad_s2 > 0.0


class FailSafeLimits(CheckLimits, frozen=True):
    fail_safe_ms: Annotated[float, Meta(ge=20.0, le=300.0)]


def fail_safe(context: BuiltInContext[FailSafeLimits]) -> Finding:
    rim, trials, most_ms = context.rim, context.trials, context.limits.fail_safe_ms
    watch_s = most_ms / 1e3 + WATCH_BEYOND_LIMIT_S
    try:
        coasts = {
            ending: _trial(rim, trials, ending, watch_s)
            for ending in (STOP, CLOSE, FREEZE, GUARDED)
        }
    finally:
        trials.load_effect(None)
    measures = []
    # The corner is sought in steps, and the force may have ended anywhere in a tick.
    doubt_ms = 1e3 * math.hypot(CORNER_STEP_S, 1.0 / rim.ticks_per_s)
    for ending, coast in coasts.items():
        drive_s, note = coast.drive_s, ""
        if not coast.resembles(coasts[STOP]):
            drive_s, note = (
                watch_s,
                f"still driving when the test ended it at {1e3 * watch_s:.0f} ms",
            )
        measures.append(
            Measure(f"drive after a {ending}", 1e3 * drive_s, "ms", None, most_ms, note, doubt_ms)
        )
    longest_ms = max(measure.value or 0.0 for measure in measures)
    longest = Measure("longest drive", longest_ms, "ms", most=most_ms, uncertainty=doubt_ms)
    return Finding([longest, *measures])


@unstalled
def _trial(rim: Rim, trials: EffectTrials, ending: str, watch_s: float) -> _Coast:
    side = rim.inward
    if ending == CLOSE:
        trials.load_effect("constant")
    rim.move_to(-side * START_RAD)
    if ending == CLOSE:
        trials.use_effect()
    torque_nm = _roll(rim, side)
    ended_s = rim.now_s()
    if ending != STOP:
        trials.abandon(to_guardian=ending == GUARDED)
        if not trials.abandoned:
            raise Stalled
    try:
        with rim.silence_allowed():
            while rim.time_s < ended_s + watch_s:
                rim.push(0.0)
    finally:
        trials.end()
    times_s, travel_rad = rim.travel(side, 0.0, ended_s - LEAD_S)
    rim.stop()

    moving = slice(int(np.argmax(travel_rad >= travel_rad.max() - math.radians(0.1))) + 1)
    corner = fit_corner(times_s[moving], travel_rad[moving], ended_s)
    if corner.lost_rad_s2 > HELD_BACK * torque_nm / rim.figures.inertia_kg_m2:
        raise Unsafe("something stopped the rim. Keep hands and cables clear of it")
    watched_s = ended_s + watch_s - LEAST_COAST_S
    return _Coast(corner.time_s - ended_s, corner, seen_clearly=corner.time_s < watched_s)


def _roll(rim: Rim, side: int) -> float:
    """Get the rim rolling under the gentlest steady torque that will do, and return that."""
    drag_nm = rim.figures.breakaway_nm[side]
    torque_nm = drag_nm + max(GENTLE_RAD_S2 * rim.figures.inertia_kg_m2, 0.25 * drag_nm)
    since_s = rim.time_s
    # For longer than a lease, so that renewing it is tried too.
    while side * rim.speed_rad_s < ROLLING_RAD_S or rim.time_s < since_s + 2.0 * LEAD_S:
        if rim.time_s > since_s + 0.5:
            if torque_nm >= rim.span_nm:
                raise Unsafe("the rim would not keep turning. Let go of it")
            torque_nm, since_s = min(1.3 * torque_nm, rim.span_nm), rim.time_s
        rim.push(side * torque_nm)
    return torque_nm
