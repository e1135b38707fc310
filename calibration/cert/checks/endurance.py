"""Checks that take time: a long run of reversals, and replugging."""

import math
from statistics import fmean
from typing import Annotated

import numpy as np
from msgspec import Meta

from calibration.cert import uncertainty
from calibration.cert.checks.encoder import GapLimits, gap_measure
from calibration.cert.context import BenchContext, BuiltInContext
from calibration.cert.limits import CheckLimits, Count, Milliseconds, Percent
from calibration.cert.results import CheckError, Curve, Finding, Measure, Skip, tallied
from calibration.cert.run_state import NO_SAMPLES
from drivers.device import DeviceGone, Identity

REFERENCE_EVERY_S = 60.0
PARKED_AT_LEAST_RAD = math.radians(45.0)
PARKED_WITHIN_RAD = math.radians(2.0)
LOOK_EVERY_S = 0.25


class SoakLimits(GapLimits, frozen=True):
    soak_minutes: Annotated[float, Meta(ge=0.1, le=240.0)]
    fade_percent: Percent
    dropout_ms: Milliseconds


def soak(context: BenchContext[SoakLimits]) -> Finding:
    rim, limits = context.rim, context.limits
    start_s, seconds, doubts = context.time_s, 60.0 * limits.soak_minutes, []
    references = max(math.ceil(seconds / REFERENCE_EVERY_S), 2)
    gaps_s, minutes, strengths = [], [0.0], [100.0]
    for number in range(1, references + 1):
        gaps_s.append(rim.sweep())
        while context.time_s < start_s + seconds * number / references:
            gaps_s.append(rim.sweep())
        strength, doubt = rim.strength_percent()
        minutes.append((context.time_s - start_s) / 60.0)
        strengths.append(strength)
        doubts.append(doubt)
    all_gaps_s, fade = np.concatenate(gaps_s), 100.0 - min(strengths)
    longest_ms, jitter_ms = 1e3 * float(all_gaps_s.max()), 1e3 * uncertainty.of_one(all_gaps_s)
    return Finding(
        [
            Measure("fade", fade, "%", most=limits.fade_percent, uncertainty=fmean(doubts)),
            gap_measure(all_gaps_s, limits),
            Measure("longest gap", longest_ms, "ms", most=limits.dropout_ms, uncertainty=jitter_ms),
        ],
        [Curve("strength", "min", "%", minutes, strengths)],
        f"{len(gaps_s)} reversals in {minutes[-1]:.3g} minutes",
    )


class ReplugLimits(CheckLimits, frozen=True):
    replugs: Count


def hot_plug(context: BuiltInContext[ReplugLimits]) -> Finding:
    replugs = context.limits.replugs
    first = _lasting(context.identity)
    strangers = pulls = 0
    context.close_motor()
    for number in range(1, replugs + 1):
        _replug(context, f"Unplug the wheel's USB cable ({number} of {replugs}).")
        strangers += _lasting(context.identity) != first
        pulls += _is_pulled(context, "left" if number % 2 else "right")
    measures = [
        Measure("returns with force", pulls, "count", most=0),
        Measure("returns as another device", strangers, "count", most=0),
    ]
    return Finding(tallied("figures out of limits", measures), detail=f"{replugs} replugs")


def _lasting(identity: Identity) -> tuple[str, ...]:
    return identity.name, identity.usb_id, identity.serial, identity.driver


def _replug(context: BuiltInContext[ReplugLimits], text: str) -> None:
    try:
        context.ask(text, "unplug", until=lambda: False)
    except DeviceGone:
        context.disconnect()
    else:
        raise Skip("the operator passed over it")

    look_s = context.time_s

    def is_back() -> bool:
        nonlocal look_s
        if context.time_s < look_s:
            return False
        look_s = context.time_s + LOOK_EVERY_S
        return context.reconnect()

    text = "Plug it in again. Keep clear: it may turn as it starts up."
    if not context.ask(text, "replug", until=is_back):
        raise CheckError("the wheel did not come back")


def _is_pulled(context: BenchContext[ReplugLimits], side: str) -> bool:
    """A spring does nothing at the centre, so the rim is left off it."""
    text = f"Once it has started up, set the rim a quarter turn {side}, let go and press Enter."
    asked_s = context.time_s
    if not context.ask(text, "park", side):
        raise Skip("the operator passed over it")
    parked_rad = context.angle_rad
    _, turned_rad = context.trace.angles_rad.between(asked_s, math.inf)
    if not context.has_angle:
        raise CheckError(NO_SAMPLES)
    if np.abs(turned_rad).max(initial=abs(parked_rad)) < PARKED_AT_LEAST_RAD:
        raise CheckError("the rim was not turned a quarter turn")
    context.wait(1.0)
    now_rad = context.angle_rad
    return abs(now_rad) < PARKED_AT_LEAST_RAD or abs(now_rad - parked_rad) > PARKED_WITHIN_RAD
