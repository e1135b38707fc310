"""Checks that take time: a long run of reversals, and replugging."""

import math

import numpy as np

from calibration.cert.bench import Bench
from calibration.cert.checks.encoder import gap_measure
from calibration.cert.device_under_test import OperatorPrompt
from calibration.cert.results import CheckError, Curve, Finding, Measure, Skip, tallied
from calibration.cert.run_state import NO_SAMPLES, RunState
from drivers.device import DeviceGone, Identity

REFERENCE_EVERY_S = 60.0
PARKED_AT_LEAST_RAD = math.radians(45.0)
PARKED_WITHIN_RAD = math.radians(2.0)
LOOK_EVERY_S = 0.25


def soak(session: RunState) -> Finding:
    rim, bench, limits = session.rim, session.bench, session.limits
    figures, start_s, seconds = rim.figures, bench.time_s, 60.0 * limits.soak_minutes
    friction_rad_s2 = figures.drag_nm / figures.inertia_kg_m2
    references = max(math.ceil(seconds / REFERENCE_EVERY_S), 2)
    gaps_s, minutes, strengths = [], [0.0], [100.0]
    for number in range(1, references + 1):
        gaps_s.append(rim.sweep())
        while bench.time_s < start_s + seconds * number / references:
            gaps_s.append(rim.sweep())
        now_rad_s2 = rim.reference_rad_s2() + friction_rad_s2
        minutes.append((bench.time_s - start_s) / 60.0)
        strengths.append(100.0 * now_rad_s2 / (figures.cold_rad_s2 + friction_rad_s2))
    all_gaps_s = np.concatenate(gaps_s)
    return Finding(
        [
            Measure("fade", 100.0 - min(strengths), "%", most=limits.fade_percent),
            gap_measure(all_gaps_s, limits),
            Measure("longest gap", 1e3 * float(all_gaps_s.max()), "ms", most=limits.dropout_ms),
        ],
        [Curve("strength", "min", "%", minutes, strengths)],
        f"{len(gaps_s)} reversals in {minutes[-1]:.3g} minutes",
    )


def hot_plug(session: RunState) -> Finding:
    bench, replugs = session.bench, session.limits.replugs
    first = _lasting(bench.unit.identity)
    strangers = pulls = 0
    bench.close_motor()
    for number in range(1, replugs + 1):
        _replug(session, f"Unplug the wheel's USB cable ({number} of {replugs}).")
        strangers += _lasting(bench.unit.identity) != first
        pulls += _is_pulled(bench, "left" if number % 2 else "right")
    measures = [
        Measure("returns with force", pulls, "count", most=0),
        Measure("returns as another device", strangers, "count", most=0),
    ]
    return Finding(tallied("figures out of limits", measures), detail=f"{replugs} replugs")


def _lasting(identity: Identity) -> tuple[str, ...]:
    return identity.name, identity.usb_id, identity.serial, identity.driver


def _replug(session: RunState, text: str) -> None:
    bench, unit = session.bench, session.bench.unit
    try:
        bench.ask(OperatorPrompt("unplug", "", text), until=lambda: False)
    except DeviceGone:
        session.notes += unit.disconnect()
    else:
        raise Skip("the operator passed over it")

    look_s = bench.time_s

    def is_back() -> bool:
        nonlocal look_s
        if bench.time_s < look_s:
            return False
        look_s = bench.time_s + LOOK_EVERY_S
        return unit.reconnect()

    prompt = OperatorPrompt(
        "replug", "", "Plug it in again. Keep clear: it may turn as it starts up."
    )
    if not bench.ask(prompt, until=is_back):
        raise CheckError("the wheel did not come back")
    bench.attach()


def _is_pulled(bench: Bench, side: str) -> bool:
    """A spring does nothing at the centre, so the rim is left off it."""
    text = f"Once it has started up, set the rim a quarter turn {side}, let go and press Enter."
    asked_s = bench.time_s
    if not bench.ask(OperatorPrompt("park", side, text)):
        raise Skip("the operator passed over it")
    parked_rad = bench.angle_rad
    _, turned_rad = bench.trace.angles_rad.between(asked_s, math.inf)
    if not bench.has_angle:
        raise CheckError(NO_SAMPLES)
    if np.abs(turned_rad).max(initial=abs(parked_rad)) < PARKED_AT_LEAST_RAD:
        raise CheckError("the rim was not turned a quarter turn")
    bench.wait(1.0)
    now_rad = bench.angle_rad
    return abs(now_rad) < PARKED_AT_LEAST_RAD or abs(now_rad - parked_rad) > PARKED_WITHIN_RAD
