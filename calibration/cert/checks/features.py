"""Checks of what only some makers' bases offer."""

import math

from calibration.cert.bench import UNATTENDED
from calibration.cert.context import BuiltInContext
from calibration.cert.limits import CheckLimits, Percent
from calibration.cert.results import Absent, CheckError, Finding, Measure, Skip, tallied
from drivers.base.setting_result import SettingResult
from drivers.base.settings import RANGE

# Only ever lowered, so that a run cut short cannot leave a base stronger than it was.
STRENGTHS = ("strength_percent", "power")
PARKED_RAD = math.radians(60.0)
TAKES_EFFECT_S = 0.7


class RangeSettingLimits(CheckLimits, frozen=True):
    range_setting_error_percent: Percent


def range_setting(context: BuiltInContext[RangeSettingLimits]) -> Finding:
    """A driver may read back a range that the wheel never took, so the encoder is the judge."""
    settings = context.settings
    original_deg = settings.range_deg()
    if original_deg is None:
        raise Absent(settings.why_not)
    rim, trial_deg = context.rim, _another_range_deg(original_deg)
    rim.move_to(math.copysign(PARKED_RAD, rim.angle_rad))
    before_rad = rim.angle_rad
    context.disarm()
    try:
        result = settings.set(RANGE, trial_deg)
        if result.outcome == "unsupported" and "permission" in result.detail:
            raise CheckError(result.detail)
        context.wait(TAKES_EFFECT_S)
        if abs(rim.angle_rad / before_rad - 1.0) < 0.02:
            context.arm()  # Some wheels report only when moved, and the gate's probe nudges it.
            context.disarm()
        seen_deg = original_deg * before_rad / rim.angle_rad
    finally:
        restored = settings.set(RANGE, round(original_deg))
    error_percent = 100.0 * abs(seen_deg / trial_deg - 1.0)
    most_percent = context.limits.range_setting_error_percent
    doubt_percent = 200.0 * context.count_rad / abs(before_rad)
    name = f"error when set to {trial_deg}"
    return Finding(
        [
            Measure(name, error_percent, "%", most=most_percent, uncertainty=doubt_percent),
            _read_back("read back", result),
            _read_back("put back", restored),
        ]
    )


def serial_settings(context: BuiltInContext[CheckLimits]) -> Finding:
    settings = context.settings
    settings.poll()
    held = {
        name: round(reading)
        for name, reading in settings.readings.items()
        if name in (RANGE, *STRENGTHS) and not isinstance(reading, str)
    }
    if not held:
        raise Absent("no settings could be read from this base over a serial port")
    measures = []
    for name, original in held.items():
        trial = _another_range_deg(original) if name == RANGE else original * 9 // 10
        measures.append(_read_back(f"{name} read back", settings.set(name, trial)))
        measures.append(_read_back(f"{name} put back", settings.set(name, original)))
    return Finding(tallied("settings not read back", measures))


def leds(context: BuiltInContext[CheckLimits]) -> None:
    settings = context.settings
    if not settings.has_leds:
        raise Absent("this base has no rev LEDs that can be reached")
    if not context.is_attended:
        raise Skip(UNATTENDED)
    wrong = []
    try:
        for state, fraction in (("all lit", 1.0), ("about half lit", 0.5), ("all dark", 0.0)):
            settings.set_rev_leds(fraction)
            for _ in range(5):
                settings.poll()
                context.wait(0.04)
            text = f"Are the rev LEDs {state}? Press Enter for yes, n for no."
            if not context.ask(text, "leds", str(fraction)):
                wrong.append(state)
    finally:
        settings.set_rev_leds(0.0)
    note = f"they were not {' or '.join(wrong)}" if wrong else ""
    context.measure("wrong patterns", len(wrong), "count", most=0, note=note)


def _another_range_deg(range_deg: float) -> int:
    """Return a range that every settable base takes, and that is clearly not this one."""
    return 540 if range_deg > 630.0 else 900


def _read_back(name: str, result: SettingResult) -> Measure:
    return Measure(name, int(result.outcome == "applied"), "", 1, note=str(result))
