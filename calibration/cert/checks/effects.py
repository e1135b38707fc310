"""The wheel's own effects: whether each is advertised, is accepted, and acts as it should."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from calibration.cert.context import BuiltInContext
from calibration.cert.fits import phasor
from calibration.cert.limits import CheckLimits
from calibration.cert.moves import LEFT, RIGHT, Rim, unstalled
from calibration.cert.results import Finding, Measure, tallied
from drivers.device import DeviceError, DeviceGone
from drivers.motor.protocol import CONDITIONS, EFFECTS, WAVE_PERIOD_NS, WAVES
from drivers.safety.effect_trials import EffectTrials

ACTS = "accepted, acts"
WRONG = "accepted, wrong behaviour"
IDLE = "accepted, no action seen"
UNCAPPED = "not played: this driver cannot hold it to the cap"
SPRING_AT_RAD = math.radians(90.0)
CLEAR_TRAVEL_RAD = math.radians(4.0)
WAVE_DRIFT_RAD = math.radians(30.0)
TAKES_HOLD_S = 0.05
WATCH_S = 0.4
CLEAR_CHANGE = 0.08  # of the rate at which the rim slows


def effects(context: BuiltInContext[CheckLimits]) -> Finding:
    rim, trials, advertised = context.rim, context.trials, context.advertised_effects
    measures = []
    try:
        for kind in EFFECTS:
            if kind in advertised and kind in CONDITIONS and not rim.base.limits_conditions:
                measures.append(Measure(kind, None, "", note=UNCAPPED))
            elif kind in advertised:
                outcome = _try(rim, trials, kind)
                measures.append(Measure(kind, int(outcome == ACTS), "", 1, note=outcome))
            else:
                measures.append(Measure(kind, None, "", note="not advertised"))
    finally:
        trials.load_effect(None)
    return Finding(tallied("effects that do not act", measures))


def _try(rim: Rim, trials: EffectTrials, kind: str) -> str:
    try:
        trials.load_effect(kind)
    except DeviceGone:
        raise
    except DeviceError:
        return "advertised, refused"
    if kind == "constant":
        outcomes = [_pull(rim, trials, side, 0.0, side) for side in (LEFT, RIGHT)]
    elif kind == "spring":
        outcomes = [_pull(rim, trials, LEFT, side * SPRING_AT_RAD, -side) for side in (LEFT, RIGHT)]
    elif kind in WAVES:
        outcomes = [_shake(rim, trials)]
    else:
        plain, under_effect = (_slowing_rad_s2(rim, trials, used) for used in (False, True))
        outcomes = [_judge_slowing(kind, under_effect / plain)]
    return next((outcome for outcome in (WRONG, IDLE) if outcome in outcomes), ACTS)


@contextmanager
def _effect_in_use(rim: Rim, trials: EffectTrials) -> Iterator[float]:
    """Yield the strength to ask for."""
    trials.use_effect()
    try:
        with rim.silence_allowed():
            yield min(rim.span_nm, max(0.6 * rim.span_nm, 4.0 * rim.figures.drag_nm))
    finally:
        trials.use_constant()


@unstalled
def _pull(rim: Rim, trials: EffectTrials, sign: int, from_rad: float, should_go: int) -> str:
    rim.move_to(from_rad)
    origin_rad, end_s = rim.angle_rad, rim.time_s + WATCH_S
    with _effect_in_use(rim, trials) as strength_nm:
        while abs(rim.angle_rad - origin_rad) < CLEAR_TRAVEL_RAD and rim.time_s < end_s:
            rim.push(sign * strength_nm)
    moved_rad = should_go * (rim.angle_rad - origin_rad)
    return IDLE if abs(moved_rad) < CLEAR_TRAVEL_RAD else ACTS if moved_rad > 0.0 else WRONG


@unstalled
def _shake(rim: Rim, trials: EffectTrials) -> str:
    """A wave should shake the rim at its own frequency, and not carry it away."""
    rim.move_to(0.0)
    origin_rad, start_s = rim.angle_rad, rim.time_s
    with _effect_in_use(rim, trials):
        while rim.time_s < start_s + WATCH_S:
            rim.push(rim.span_nm)
            if abs(rim.angle_rad - origin_rad) > WAVE_DRIFT_RAD or abs(rim.speed_rad_s) > 4.0:
                return WRONG
    times_s, angles_rad = rim.trace.angles_rad.between(start_s + 2.0 * TAKES_HOLD_S, math.inf)
    if len(times_s) < 20:
        return IDLE
    wave_hz = 1e9 / WAVE_PERIOD_NS
    # Renewals come a little early or late, and each starts the wave afresh.
    shaken_rad = max(abs(phasor(times_s, angles_rad, wave_hz + step)) for step in range(-3, 2))
    free_rad = rim.span_nm / rim.figures.inertia_kg_m2 / (math.tau * wave_hz) ** 2
    if shaken_rad > max(0.2 * free_rad, rim.count_rad):
        return ACTS
    return WRONG if abs(rim.angle_rad - origin_rad) > CLEAR_TRAVEL_RAD else IDLE


@unstalled
def _slowing_rad_s2(rim: Rim, trials: EffectTrials, under_effect: bool) -> float:
    """Spin the rim up, let it coast, and return how fast it slows."""
    figures = rim.figures
    if abs(rim.angle_rad) < math.radians(30.0):
        rim.move_to(math.copysign(math.radians(40.0), rim.angle_rad))
    side = rim.inward
    spun_rad_s = min(max(0.25 * figures.drag_nm / figures.inertia_kg_m2, 2.0), 5.0)
    end_s = rim.time_s + 1.0
    while side * rim.speed_rad_s < spun_rad_s and rim.time_s < end_s:
        rim.push(side * min(rim.step_nm, figures.drag_nm + 40.0 * figures.inertia_kg_m2))
    if not under_effect:
        return _coast(rim, 0.0)
    with _effect_in_use(rim, trials) as strength_nm:
        return _coast(rim, strength_nm)


def _coast(rim: Rim, strength_nm: float) -> float:
    start_s, released_rad_s = rim.time_s, abs(rim.speed_rad_s)
    first: tuple[float, float] | None = None
    while rim.time_s < start_s + WATCH_S:
        rim.push(strength_nm)
        speed_rad_s = abs(rim.speed_rad_s)
        if speed_rad_s > 1.4 * released_rad_s + 1.0:
            return -math.inf
        if speed_rad_s < 0.3 * released_rad_s:
            break
        if first is None and rim.time_s >= start_s + TAKES_HOLD_S:
            first = rim.time_s, speed_rad_s
    first_s, first_rad_s = first or (start_s, released_rad_s)
    return (first_rad_s - abs(rim.speed_rad_s)) / (rim.time_s - first_s)


def _judge_slowing(kind: str, ratio: float) -> str:
    """A damper or friction stops a coasting rim sooner. Inertia keeps it going, but not faster."""
    if abs(ratio - 1.0) < CLEAR_CHANGE:
        return IDLE
    return ACTS if (0.0 < ratio < 1.0 if kind == "inertia" else ratio > 1.0) else WRONG
