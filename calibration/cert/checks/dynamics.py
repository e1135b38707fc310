"""Checks of how promptly the motor follows. Every delay includes the computer's own."""

import math
from statistics import median

import numpy as np

from calibration.cert import uncertainty
from calibration.cert.context import BenchContext, BuiltInContext
from calibration.cert.fits import phasor, phasor_deviation
from calibration.cert.latency_fit import fit_latencies
from calibration.cert.limits import CheckLimits, Count, Decibels, Degrees, Milliseconds, Seconds
from calibration.cert.moves import LEFT, PULSE_TRAVEL_RAD, RIGHT, SERVO_PER_S, Pulse, Rim, unstalled
from calibration.cert.results import CheckError, Curve, Finding, Measure

FREQUENCIES_HZ = (2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 30.0, 40.0)
JUDGED_HZ = 10.0
DRIFT_RAD_S, RIPPLE_RAD_S = 1.5, 0.9
RUN_UP_S = 0.3
DRIFT_END_RAD = math.radians(75.0)
LEAST_COUNTS = 5.0  # peak to peak
COARSEST_RAD = PULSE_TRAVEL_RAD / 10.0
UPDATE_RATES_PER_S = (60, 120, 240, 480)


class StepLimits(CheckLimits, frozen=True):
    step_latency_ms: Milliseconds
    steps: Count


def step_latency(context: BenchContext[StepLimits]) -> Finding:
    rim, steps = context.rim, context.limits.steps
    sides = rim.pulses([rim.step_nm] * math.ceil(steps / 2))
    pulses = sides[LEFT] + sides[RIGHT]
    fit = fit_latencies([sides[LEFT], sides[RIGHT]])
    latencies_ms = [1e3 * latency_s for latency_s in fit.each_s]
    median_ms, doubt_ms = median(latencies_ms), 1e3 * fit.uncertainty_s
    if fit.count_rad > COARSEST_RAD or median_ms < 0.0:
        raise CheckError(
            f"the encoder cannot show the delay: its step is {math.degrees(fit.count_rad):.2g} "
            f"degrees, and the steps gave {median_ms:.2g} ± {doubt_ms:.2g} ms"
        )
    most_ms, each_ms = context.limits.step_latency_ms, uncertainty.of_one(latencies_ms)
    return Finding(
        [
            Measure("median", median_ms, "ms", most=most_ms, uncertainty=doubt_ms),
            Measure("longest", max(latencies_ms), "ms", uncertainty=max(each_ms, doubt_ms)),
        ],
        [_step_curve(number, pulse) for number, pulse in enumerate(pulses, 1)],
        f"{len(pulses)} steps to {rim.percent(rim.step_nm):.0f} % of full scale",
    )


def _step_curve(number: int, pulse: Pulse) -> Curve:
    since_ms = np.round(1e3 * (pulse.times_s - pulse.sent_s), 2).tolist()
    travel_deg = np.round(np.degrees(pulse.travel_rad), 3).tolist()
    return Curve(f"step {number}", "ms", "deg", since_ms, travel_deg)


class ResponseLimits(CheckLimits, frozen=True):
    lag_at_10_hz_deg: Degrees
    gain_change_db: Decibels
    baseline_gain_change_db: Decibels


def frequency_response(context: BuiltInContext[ResponseLimits]) -> Finding:
    rim, limits = context.rim, context.limits
    rim.move_to(math.copysign(0.8 * DRIFT_END_RAD, rim.angle_rad))
    side = rim.inward
    found, doubts = {}, {}
    for frequency_hz in FREQUENCIES_HZ:
        seconds = RUN_UP_S + max(2.0 / frequency_hz, 0.3)
        if side * rim.angle_rad + DRIFT_RAD_S * seconds > DRIFT_END_RAD:
            side = rim.inward
        if (response := _shake(rim, side, frequency_hz, seconds)) is not None:
            found[frequency_hz], doubts[frequency_hz] = response
    if FREQUENCIES_HZ[0] not in found or JUDGED_HZ not in found:
        raise CheckError(f"the rim moved by under {LEAST_COUNTS:g} counts at {JUDGED_HZ:g} Hz")
    hertz, responses = list(found), np.array(list(found.values()))
    gains_db = (20.0 * np.log10(np.abs(responses / responses[0]))).tolist()
    phases_deg = np.degrees(np.unwrap(np.angle(responses))).tolist()
    judged = hertz.index(JUDGED_HZ)
    change_db = max(map(abs, gains_db[: judged + 1]))
    gain = Curve("gain", "Hz", "dB", hertz, gains_db)
    lag_deg, doubt_deg = -phases_deg[judged], math.degrees(doubts[JUDGED_HZ])
    doubts_db = [20.0 * math.log10(1.0 + math.hypot(doubts[hertz[0]], doubts[hz])) for hz in hertz]
    most_db, doubt_db = limits.gain_change_db, max(doubts_db[: judged + 1])
    measures = [
        Measure(
            "lag at 10 Hz", lag_deg, "deg", most=limits.lag_at_10_hz_deg, uncertainty=doubt_deg
        ),
        Measure("gain change up to 10 Hz", change_db, "dB", most=most_db, uncertainty=doubt_db),
        *_against_baseline(context, gain, math.sqrt(2.0) * max(doubts_db)),
    ]
    dropped = ", ".join(f"{each:g}" for each in FREQUENCIES_HZ if each not in found)
    detail = f"Too little movement to measure at {dropped} Hz" if dropped else ""
    return Finding(measures, [gain, Curve("phase", "Hz", "deg", hertz, phases_deg)], detail)


@unstalled
def _shake(
    rim: Rim, side: int, frequency_hz: float, seconds: float
) -> tuple[complex, float] | None:
    """Return acceleration over torque, and its uncertainty as a share.

    The sine rides on a drift, so friction never turns round.
    """
    turn_rad_s = math.tau * frequency_hz
    spare_nm = 0.95 * (rim.span_nm - rim.figures.drag_nm)
    amplitude_nm = min(rim.figures.inertia_kg_m2 * turn_rad_s * RIPPLE_RAD_S, spare_nm)
    start_s = rim.time_s
    while (elapsed_s := rim.time_s - start_s) < seconds:
        swell = min(elapsed_s / (0.7 * RUN_UP_S), 1.0)
        wave_nm = swell * amplitude_nm * math.sin(turn_rad_s * elapsed_s)
        rim.push(rim.servo_nm(side * DRIFT_RAD_S, SERVO_PER_S * (1.0 - swell / 2.0)) + wave_nm)
    times_s, angles_rad = rim.trace.angles_rad.between(start_s + RUN_UP_S, math.inf)
    grid_s = np.arange(start_s + RUN_UP_S, rim.time_s, 0.00037)
    sent_nm = rim.trace.torques_nm.held_at(grid_s)
    rim.stop()
    angle_rad = phasor(times_s, angles_rad, frequency_hz)
    if 2.0 * abs(angle_rad) < LEAST_COUNTS * rim.count_rad:
        return None
    doubt = 2.0 * phasor_deviation(times_s, angles_rad, frequency_hz) / abs(angle_rad)
    return -(turn_rad_s**2) * angle_rad / phasor(grid_s, sent_nm, frequency_hz), doubt


def _against_baseline(
    context: BuiltInContext[ResponseLimits], gain: Curve, doubt_db: float
) -> list[Measure]:
    earlier = context.baseline and context.baseline.check("frequency-response")
    before = earlier.curve("gain") if earlier else None
    then = dict(zip(before.x, before.y, strict=False)) if before else {}
    changes_db = [abs(db - then[hz]) for hz, db in zip(gain.x, gain.y, strict=True) if hz in then]
    if not changes_db:
        return []
    most_db = context.limits.baseline_gain_change_db
    return [
        Measure(
            "gain against the baseline", max(changes_db), "dB", most=most_db, uncertainty=doubt_db
        )
    ]


class UpdateRateLimits(CheckLimits, frozen=True):
    latency_growth_ms: Milliseconds
    update_rate_seconds: Seconds


def update_rate(context: BenchContext[UpdateRateLimits]) -> Finding:
    """A queue in the driver or the firmware shows as a step that arrives late after a flood."""
    rim, limits = context.rim, context.limits
    most_per_s = rim.ticks_per_s
    rates = [*(rate for rate in UPDATE_RATES_PER_S if rate < most_per_s), most_per_s]
    rim.move_to(0.0)
    sides = rim.pulses([rim.step_nm] * 2).values()
    rested = [1e3 * pulse.latency_s for side in sides for pulse in side]
    rested_ms, each_ms = median(rested), uncertainty.of_one(rested)
    latencies_ms = [1e3 * _flood(rim, rate, limits.update_rate_seconds) for rate in rates]
    growth_ms, doubt_ms = (
        max(latencies_ms) - rested_ms,
        math.hypot(each_ms, uncertainty.of_mean(rested)),
    )
    return Finding(
        [
            Measure("growth", growth_ms, "ms", most=limits.latency_growth_ms, uncertainty=doubt_ms),
            Measure("latency at rest", rested_ms, "ms", uncertainty=each_ms),
            *(
                Measure(f"latency after {rate} a second", latency_ms, "ms", uncertainty=each_ms)
                for rate, latency_ms in zip(rates, latencies_ms, strict=True)
            ),
        ],
        detail=f"Tested up to {most_per_s} updates a second, the most for this driver",
    )


@unstalled
def _flood(rim: Rim, rate_per_s: int, seconds: float) -> float:
    """Keep changing a force that is too weak to move the rim, then reverse it with a step."""
    side = rim.inward
    ticks_each = round(rim.ticks_per_s / rate_per_s)
    weak_nm = -side * min(rim.figures.breakaway_nm.values())
    start_s = rim.time_s
    while rim.time_s - start_s < seconds:
        for share in (0.15, 0.4):
            for _ in range(ticks_each):
                rim.push(share * weak_nm)
    achieved_per_s = len(rim.trace.torques_nm.between(start_s, math.inf)[0]) / seconds
    if achieved_per_s < 0.85 * rate_per_s:
        raise CheckError(
            f"this computer managed only {achieved_per_s:.0f} of {rate_per_s} updates a second"
        )
    return rim.step(side, rim.step_nm, rim.resting_rad()).latency_s
