"""Runs of the bench on an emulated wheel, without the command line."""

import functools
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from calibration.cert.device_under_test import Watcher
from calibration.cert.emulated import EmulatedOperator, EmulatedUnit
from calibration.cert.faults import emulated_model
from calibration.cert.plan import load_plan
from calibration.cert.request import CertRequest
from calibration.cert.run import run
from calibration.cert.sensors import choose_sensors, open_sensors

MECHANISMS = ["gear", "belt", "direct"]
SAMPLES = Path(__file__).parents[1] / "samples"


def unit_of(mechanism, faults=(), seed=0, **truth):
    model = replace(emulated_model(mechanism, faults, seed), **truth)
    if "honours_length" in truth or not model.honours_length:  # The test is about the firmware.
        model = replace(model, driver=replace(model.driver, length_kept_by="firmware"))
    return EmulatedUnit(mechanism, faults, seed, model=model)


def certify(
    unit,
    *only,
    attended=True,
    watcher=None,
    baseline=None,
    plan="generic",
    sensors=(),
    fixture_nm=None,
    save=lambda outcome: None,
    **limits,
):
    """Return the run's outcome. Other keywords change the plan's limits."""
    model = unit.rig.wheel.model
    plan = load_plan(str(plan), model.mechanism)
    plan = replace(plan, limits=replace(plan.limits, **limits))
    operator = EmulatedOperator(unit, model.seed) if attended else None
    chosen = choose_sensors([f"{name}=emulated" for name in sensors], plan.sensors, True)
    with ExitStack() as stack:
        opened = open_sensors(stack, chosen, unit.open_instrument, unit.clock)
        order = CertRequest(
            plan, only, armed=True, baseline=baseline, sensors=opened, fixture_nm=fixture_nm
        )
        return run(unit, order, operator, watcher or Watcher(), save)


def watch_torque(unit):
    """Return a list that gets each step's time, true torque and speed."""
    wheel, seen = unit.rig.wheel, []
    wheel.timers.append(lambda ns: seen.append((ns / 1e9, wheel.torque_nm, wheel.rim.speed_rad_s)))
    return seen


def is_slack(unit):
    """Whether the motor makes no torque once its own delay has passed."""
    unit.clock.advance(round(1e9 * unit.rig.wheel.model.delay_s) + 1_000_000)
    return unit.rig.wheel.torque_nm == 0.0


def check_of(unit, name, **options):
    return named(certify(unit, name, **options).report, name)


def named(report, name):
    return next(check for check in report.checks if check.name == name)


def measures(check):
    return {measure.name: measure for measure in check.measures}


@functools.cache
def healthy(mechanism, seed=0):
    """Return a healthy wheel's true figures, and its whole report."""
    unit = unit_of(mechanism, seed=seed)
    return unit.rig.wheel.model, certify(unit).report
