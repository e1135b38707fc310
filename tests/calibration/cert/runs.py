"""Runs of the bench on an emulated wheel, without the command line."""

import functools
from pathlib import Path

from msgspec.structs import replace

from calibration.cert.device_under_test import Watcher
from calibration.cert.emulated import EmulatedOperator, EmulatedUnit
from calibration.cert.faults import emulated_model
from calibration.cert.plan import load_plan
from calibration.cert.run import CertRequest, run

MECHANISMS = ["gear", "belt", "direct"]
SAMPLES = Path(__file__).parents[1] / "samples"


def unit_of(mechanism, faults=(), seed=0, **truth):
    model = replace(emulated_model(mechanism, faults, seed), **truth)
    if "honours_length" in truth or not model.honours_length:  # The test is about the firmware.
        model = replace(model, driver=replace(model.driver, length_kept_by="firmware"))
    return EmulatedUnit(mechanism, faults, seed, model=model)


def certify(unit, *only, attended=True, watcher=None, baseline=None, **limits):
    """Return the run's outcome. Other keywords change the generic plan's limits."""
    model = unit.rig.wheel.model
    plan = load_plan("generic", model.mechanism)
    plan = replace(plan, limits=replace(plan.limits, **limits))
    operator = EmulatedOperator(unit, model.seed) if attended else None
    order = CertRequest(plan, only, armed=True, baseline=baseline)
    return run(unit, order, operator, watcher or Watcher())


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
