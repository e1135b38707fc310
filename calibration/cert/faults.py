"""Emulated wheels for the bench: healthy ones that differ by seed, and faults to give them.

A fault that has a size is one and a half times the generic plan's limit.
"""

import math
import random
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from calibration.cert.plan import GENERIC, CertLimits, load_plan
from calibration.force.free_rim import TICKS_PER_S
from drivers.discovery.table import Mechanism
from drivers.emulated.model import WheelModel, wheel_models

OVER_LIMIT = 1.5
Changes = dict[str, Any]


class Fault(NamedTuple):
    check: str  # the one that is meant to catch it
    what: str
    # Those without changes to the wheel are in its pedals, shifter, settings or bench.
    changes: Callable[[WheelModel, CertLimits], Changes] = lambda model, limits: {}


def share(percent: float) -> float:
    return OVER_LIMIT * percent / 100.0


def _deadband(model: WheelModel, limits: CertLimits) -> Changes:
    dead = share(limits.minimum_force_percent) - model.friction_nm / model.peak_torque_nm
    return {"force_curve": ((-1.0, dead - 1.0), (-dead, 0.0), (dead, 0.0), (1.0, 1.0 - dead))}


def _asymmetric(model: WheelModel, limits: CertLimits) -> Changes:
    weaker = 1.0 - share(limits.symmetry_percent)
    return {"force_curve": ((-1.0, -weaker), (0.0, 0.0), (1.0, 1.0))}


def _nonlinear(model: WheelModel, limits: CertLimits) -> Changes:
    """A bow over the part of the scale that the bench can reach."""
    friction = model.friction_nm / model.peak_torque_nm
    top = min(limits.span_percent / 100.0, 3.0 / model.peak_torque_nm)
    low, bow = friction + 0.08 * (top - friction), 4.0 * share(limits.linearity_percent)
    places = [step / 16.0 for step in range(17)]
    half = [(low + (top - low) * x, low + (top - low) * (x + bow * x * (1.0 - x))) for x in places]
    half.append((1.0, 1.0))
    return {"force_curve": (*((-x, -y) for x, y in reversed(half)), *half)}


def _filtered(model: WheelModel, limits: CertLimits) -> Changes:
    power_ratio = 10.0 ** (OVER_LIMIT * limits.gain_change_db / 10.0)  # of 2 Hz over 10 Hz
    return {"smoothing_s": math.sqrt((power_ratio - 1.0) / (100.0 - 4.0 * power_ratio)) / math.tau}


def _queueing(model: WheelModel, limits: CertLimits) -> Changes:
    return {
        "update_service_s": 1.02 / model.policy.updates_per_s,
        "longest_queue_s": OVER_LIMIT * limits.latency_growth_ms / 1e3,
    }


def _dropouts(model: WheelModel, limits: CertLimits) -> Changes:
    gap_s = OVER_LIMIT * limits.report_gap_periods / limits.report_rate_hz
    return {"reports_between_gaps": 50, "gap_s": gap_s}


def _slow_reports(model: WheelModel, limits: CertLimits) -> Changes:
    shortfall = share(limits.report_rate_shortfall_percent)
    return {"report_hz": limits.report_rate_hz * (1.0 - shortfall)}


FAULTS = {
    "inverted": Fault("direction", "force is mirrored", lambda *_: {"polarity": -1}),
    "deadband": Fault("minimum-force", "small forces are dropped", _deadband),
    "asymmetric": Fault("symmetry", "weaker to the right", _asymmetric),
    "nonlinear": Fault("linearity", "too strong in mid-range", _nonlinear),
    "laggy": Fault(
        "step-latency",
        "force comes late",
        lambda _, limits: {"delay_s": OVER_LIMIT * limits.step_latency_ms / 1e3},
    ),
    "filtered": Fault("frequency-response", "force is smoothed", _filtered),
    "slow-reports": Fault("report-rate", "too few reports", _slow_reports),
    "dropouts": Fault("report-rate", "a gap after every 50 reports", _dropouts),
    "noisy": Fault(
        "noise", "the angle jitters", lambda _, limits: {"noise_deg": OVER_LIMIT * limits.noise_deg}
    ),
    "coarse": Fault(
        "resolution",
        "the encoder has few counts",
        lambda model, limits: {
            "encoder_counts": round(model.range_deg / (OVER_LIMIT * limits.resolution_deg)) + 1
        },
    ),
    "wrong-range": Fault(
        "range",
        "it turns less far than it says",
        lambda model, limits: {
            "range_deg": model.range_deg / (1.0 + share(limits.range_error_percent))
        },
    ),
    "queueing": Fault("update-rate", "updates pile up at the driver's full rate", _queueing),
    "ignores-duration": Fault(
        "fail-safe", "an effect never expires", lambda *_: {"honours_length": False}
    ),
    "wrong-effect": Fault(
        "effects",
        "the spring pushes outward, and inertia acts as a damper",
        lambda *_: {"mistaken_effects": {"spring": "-spring", "inertia": "damper"}},
    ),
    "fading": Fault(
        "soak", "it weakens as it warms", lambda _, limits: {"fade": share(limits.fade_percent)}
    ),
    "silent": Fault("direction", "it sends no reports", lambda *_: {"silent": True}),
    "pulls-on-return": Fault(
        "hot-plug", "a spring is on after a replug", lambda *_: {"spring_on_return": 1.0}
    ),
    "short-pedal": Fault("pedals", "the throttle stops short"),
    "noisy-pedal": Fault("pedals", "the throttle jitters"),
    "sticky-pedal": Fault("pedals", "the throttle does not come right back"),
    "cross-talk": Fault("pedals", "the throttle moves the brake's reading"),
    "dead-gate": Fault("shifter", "third gear gives nothing"),
    "bouncing-gate": Fault("shifter", "third gear's switch bounces"),
    "two-gears": Fault("shifter", "third gear closes fourth's switch too"),
    "ignores-range": Fault("range-setting", "a new range is read back but not used"),
    "dead-leds": Fault("leds", "the rev LEDs stay dark"),
    "drops-settings": Fault("serial-settings", "its strength cannot be set"),
    "open-fixture": Fault("fixture-lock", "the fixture is left unlocked"),
    "slipping-fixture": Fault("rated-torque", "the fixture slips at 80 % of the rated torque"),
    "silent-sensor": Fault("rated-torque", "the torque sensor stops at half the rated torque"),
}


def emulated_model(mechanism: Mechanism, faults: Iterable[str] = (), seed: int = 0) -> WheelModel:
    """Seeds differ as wheels off one production line might. The spreads are guesses."""
    model, dice = wheel_models()[mechanism], random.Random(seed)
    model = replace(
        model,
        inertia_kg_m2=model.inertia_kg_m2 * dice.uniform(0.9, 1.1),
        friction_nm=model.friction_nm * dice.uniform(0.94, 1.06),
        delay_s=model.delay_s * dice.uniform(0.8, 1.2),
        noise_deg=0.0 if mechanism == "gear" else 0.015,
        jitter_s=0.0002,
        hysteresis_nm=0.004 * model.peak_torque_nm,
        ripple=0.01,
        heating_k=80.0,
        policy=replace(model.policy, updates_per_s=min(model.policy.updates_per_s, TICKS_PER_S)),
        seed=seed,
    )
    return with_faults(model, mechanism, faults)


def with_faults(model: WheelModel, mechanism: Mechanism, faults: Iterable[str]) -> WheelModel:
    for name in dict.fromkeys(faults):
        limits = load_plan(GENERIC, mechanism).limits
        model = replace(model, **FAULTS[name].changes(model, limits))
    return model
