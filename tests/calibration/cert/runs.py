"""Runs of the bench on an emulated wheel, without the command line."""

import functools
from pathlib import Path

from msgspec.structs import replace

from calibration.cert.device_under_test import Watcher
from calibration.cert.emulated import EmulatedOperator, EmulatedSpecimen
from calibration.cert.faults import emulated_model
from calibration.cert.plan import load_plan
from calibration.cert.run import Order, run

MECHANISMS = ["gear", "belt", "direct"]
SAMPLES = Path(__file__).parents[1] / "samples"


def specimen_of(mechanism, faults=(), seed=0, **truth):
    model = replace(emulated_model(mechanism, faults, seed), **truth)
    if "honours_length" in truth or not model.honours_length:  # The test is about the firmware.
        model = replace(model, driver=replace(model.driver, length_kept_by="firmware"))
    return EmulatedSpecimen(mechanism, faults, seed, model=model)


def certify(specimen, *only, attended=True, watcher=None, baseline=None, **limits):
    """Return the run's outcome. Other keywords change the generic plan's limits."""
    model = specimen.rig.wheel.model
    plan = load_plan("generic", model.mechanism)
    plan = replace(plan, limits=replace(plan.limits, **limits))
    operator = EmulatedOperator(specimen, model.seed) if attended else None
    order = Order(plan, only, armed=True, baseline=baseline)
    return run(specimen, order, operator, watcher or Watcher())


def check_of(specimen, name, **options):
    return named(certify(specimen, name, **options).report, name)


def named(report, name):
    return next(check for check in report.checks if check.name == name)


def measures(check):
    return {measure.name: measure for measure in check.measures}


@functools.cache
def healthy(mechanism, seed=0):
    """Return a healthy wheel's true figures, and its whole report."""
    specimen = specimen_of(mechanism, seed=seed)
    return specimen.rig.wheel.model, certify(specimen).report
