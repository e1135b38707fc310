"""Every check, in the order of a run.

Those that need hands come first and last, so that the operator is free in between. The soak
precedes what ends the use of the motor.
"""

from collections.abc import Callable
from typing import NamedTuple

from calibration.cert.checks import (
    controls,
    dynamics,
    effects,
    encoder,
    endurance,
    fail_safe,
    features,
    force,
)
from calibration.cert.plan import CertLimits
from calibration.cert.results import Finding
from calibration.cert.run_state import RunState


class Entry(NamedTuple):
    run: Callable[[RunState], Finding]
    seconds: float  # about; for the progress bar
    needs_force: bool = False


CHECKS = {
    "range": Entry(encoder.range_and_centre, 15.0),
    "pedals": Entry(controls.pedals, 15.0),
    "shifter": Entry(controls.shifter, 12.0),
    "leds": Entry(features.leds, 4.0),
    "serial-settings": Entry(features.serial_settings, 1.0),
    "direction": Entry(force.direction, 7.0, True),
    "fail-safe": Entry(fail_safe.fail_safe, 8.0, True),
    "noise": Entry(encoder.noise, 5.0),
    "report-rate": Entry(encoder.report_rate, 5.0, True),
    "resolution": Entry(encoder.resolution, 3.0, True),
    "minimum-force": Entry(force.minimum_force, 10.0, True),
    "linearity": Entry(force.linearity, 11.0, True),
    "symmetry": Entry(force.symmetry, 1.0, True),
    "step-latency": Entry(dynamics.step_latency, 8.0, True),
    "frequency-response": Entry(dynamics.frequency_response, 9.0, True),
    "effects": Entry(effects.effects, 16.0, True),
    "update-rate": Entry(dynamics.update_rate, 30.0, True),
    "soak": Entry(endurance.soak, 0.0, True),
    "range-setting": Entry(features.range_setting, 3.0, True),
    "hot-plug": Entry(endurance.hot_plug, 25.0),
}


def expected_seconds(name: str, limits: CertLimits) -> float:
    return 60.0 * limits.soak_minutes if name == "soak" else CHECKS[name].seconds
