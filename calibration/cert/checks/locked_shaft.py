"""Checks of true torque, up to the motor's full strength, with the shaft in a fixture."""

import math
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from calibration.cert.context import BuiltInContext
from calibration.cert.fits import departure
from calibration.cert.fixture import Held
from calibration.cert.limits import CheckLimits, Percent, Seconds
from calibration.cert.moves import SIDES
from calibration.cert.results import Curve, Finding, Measure
from calibration.cert.sensors import TEMPERATURE

LEVELS = 8
RIPPLE_S, WARMING_POINTS = 2.0, 30


def fixture_lock(context: BuiltInContext[CheckLimits]) -> Finding:
    fixture, count_deg = context.locked_shaft(), math.degrees(context.count_rad)
    moved_deg, most_deg = math.degrees(fixture.moved_rad), context.run_limits.fixture_movement_deg
    return Finding(
        [Measure("movement", moved_deg, "deg", most=most_deg, uncertainty=count_deg)],
        detail=f"Under {fixture.proof_nm:.3g} Nm each way",
    )


class _Stairs(NamedTuple):
    """The levels on one side, weakest first. The strongest is held once, and is in `rising`."""

    rising: list[Held]
    falling: list[Held]


def _stairs(context: BuiltInContext[CheckLimits]) -> dict[int, _Stairs]:
    fixture = context.locked_shaft()

    def climb(side: int) -> _Stairs:
        levels_nm = [side * fixture.top_nm * step / LEVELS for step in range(1, LEVELS + 1)]
        rising = [fixture.hold(torque_nm) for torque_nm in levels_nm]
        falling = [fixture.hold(torque_nm) for torque_nm in reversed(levels_nm[:-1])]
        fixture.unload()
        return _Stairs(rising, falling[::-1])

    return context.once("stairs", lambda: {side: climb(side) for side in SIDES})


def _stairs_doubt_percent(context: BuiltInContext[CheckLimits]) -> float:
    """Return the uncertainty of a difference between two levels, against the strongest."""
    held = [one for side in _stairs(context).values() for one in side.rising]
    scatter = math.sqrt(2.0) * max(one.scatter_nm for one in held) / abs(held[-1].true_nm)
    return 100.0 * math.hypot(scatter, context.locked_shaft().accuracy)


class RatedTorqueLimits(CheckLimits, frozen=True):
    rated_torque_error_percent: Percent


def rated_torque(context: BuiltInContext[RatedTorqueLimits]) -> Finding:
    stairs, fixture = _stairs(context), context.locked_shaft()
    tops = {side: one.rising[-1] for side, one in stairs.items()}
    worst = max(tops.values(), key=lambda held: abs(held.true_nm / held.sent_nm - 1.0))
    ratio, most = worst.true_nm / worst.sent_nm, context.limits.rated_torque_error_percent
    doubt_nm = math.hypot(worst.scatter_nm, fixture.accuracy * worst.true_nm)
    doubt_percent = 100.0 * doubt_nm / abs(worst.sent_nm)
    measures = [Measure("error", 100 * (ratio - 1), "%", -most, most, uncertainty=doubt_percent)]
    measures += [
        Measure(f"true torque to the {SIDES[side]}", abs(held.true_nm), "Nm", uncertainty=doubt_nm)
        for side, held in tops.items()
    ]
    path = [held for one in stairs.values() for held in (*one.rising, *one.falling[::-1])]
    curve = Curve("torque", "Nm", "Nm", [x.sent_nm for x in path], [x.true_nm for x in path])
    detail = f"At {abs(worst.sent_nm):.3g} of the rated {fixture.peak_nm:.3g} Nm"
    return Finding(measures, [curve], detail)


class TorqueLinearityLimits(CheckLimits, frozen=True):
    torque_linearity_percent: Percent


def linearity(context: BuiltInContext[TorqueLinearityLimits]) -> None:
    worst = max(
        departure(*np.abs([(held.sent_nm, held.true_nm) for held in side.rising]).T)
        for side in _stairs(context).values()
    )
    most, doubt = context.limits.torque_linearity_percent, _stairs_doubt_percent(context)
    context.measure("departure", 100.0 * worst, "%", most=most, uncertainty=doubt)


class HysteresisLimits(CheckLimits, frozen=True):
    hysteresis_percent: Percent


def hysteresis(context: BuiltInContext[HysteresisLimits]) -> None:
    widest = max(
        abs((down.true_nm - up.true_nm) / side.rising[-1].true_nm)
        for side in _stairs(context).values()
        for up, down in zip(side.rising, side.falling, strict=False)
    )
    most, doubt = context.limits.hysteresis_percent, _stairs_doubt_percent(context)
    context.measure("widest gap", 100.0 * widest, "%", most=most, uncertainty=doubt)


class RippleLimits(CheckLimits, frozen=True):
    ripple_percent: Percent


def ripple(context: BuiltInContext[RippleLimits]) -> Finding:
    """Given as the peak-to-peak of a sine of the same power, less the sensor's own noise."""
    fixture = context.locked_shaft()
    held = fixture.hold(fixture.top_nm / 2.0, RIPPLE_S)
    fixture.unload()
    trend_nm = np.polyval(np.polyfit(held.times_s, held.readings_nm, 1), held.times_s)
    seen_nm, noise_nm = float(np.std(held.readings_nm - trend_nm)), fixture.noise_nm
    each = 100.0 * 2.0 * math.sqrt(2.0) / abs(held.true_nm)
    percent = each * math.sqrt(max(seen_nm**2 - noise_nm**2, 0.0))
    doubt = each * math.hypot(noise_nm, seen_nm * math.sqrt(2.0 / len(trend_nm)))
    most_percent = context.limits.ripple_percent
    return Finding(
        [Measure("peak to peak", percent, "%", most=most_percent, uncertainty=doubt)],
        detail=f"At {held.sent_nm:.3g} Nm, from {len(trend_nm) / RIPPLE_S:.0f} readings a second",
    )


class ThermalLimits(CheckLimits, frozen=True):
    thermal_fade_percent: Percent
    thermal_load_percent: Annotated[float, Meta(ge=10.0, le=100.0)]
    thermal_seconds: Seconds


def thermal_fade(context: BuiltInContext[ThermalLimits]) -> Finding:
    fixture, limits = context.locked_shaft(), context.limits
    torque_nm = fixture.top_nm * limits.thermal_load_percent / 100.0
    each_s = max(limits.thermal_seconds / WARMING_POINTS, 0.5)
    points = [fixture.hold(torque_nm)]
    start_s, cold = context.time_s, points[0]
    cold_c = context.sensor(TEMPERATURE) if TEMPERATURE in context.sensors else None
    while context.time_s < start_s + limits.thermal_seconds:
        points.append(fixture.hold(torque_nm, each_s, settle_s=0.0))
    rise_k = None if cold_c is None else context.sensor(TEMPERATURE) - cold_c
    fixture.unload()
    weakest = min(points, key=lambda held: held.true_nm)
    fade = 100.0 * (1.0 - weakest.true_nm / cold.true_nm)
    doubt = 100.0 * math.hypot(cold.scatter_nm, weakest.scatter_nm) / cold.true_nm
    measures = [Measure("fade", fade, "%", most=limits.thermal_fade_percent, uncertainty=doubt)]
    if cold_c is not None and rise_k is not None:
        doubt_k = math.sqrt(2.0) * context.sensor_uncertainty(TEMPERATURE, cold_c + rise_k)
        measures.append(Measure("temperature rise", rise_k, "K", uncertainty=doubt_k))
    minutes = [max(float(held.times_s.mean()) - start_s, 0.0) / 60.0 for held in points]
    strengths = [100.0 * held.true_nm / cold.true_nm for held in points]
    detail = f"Under {cold.sent_nm:.3g} Nm for {limits.thermal_seconds:g} s"
    return Finding(measures, [Curve("strength", "min", "%", minutes, strengths)], detail)
