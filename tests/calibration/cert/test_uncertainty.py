"""The emulator's true figures lie within the uncertainty that a report states."""

from statistics import fmean

import numpy as np
import pytest

from calibration.cert.results import Finding, Measure, judge
from tests.calibration.cert.runs import MECHANISMS, certify, check_of, healthy, named, unit_of
from tests.sweeps import ACCEPTANCE, seeds

CHECKED = ("step-latency", "minimum-force", "linearity")


def true_departure_percent(model, levels_percent):
    """Of the torque that the model's motor makes at the levels that the check used."""
    steps = (1 << model.force_bits - 1) - 1
    shares = np.floor(np.array(levels_percent) / 100 * steps) / steps
    if model.force_curve:
        shares = np.interp(shares, *zip(*model.force_curve, strict=True))
    line = np.interp(levels_percent, levels_percent[::7], shares[::7])
    return 100 * np.abs(shares - line).max() / np.ptp(shares)


def errors(model, report):
    """Return each figure's error, and its stated uncertainty."""
    truths = (
        1e3 * model.delay_s,
        100 * model.friction_nm / model.peak_torque_nm,
        true_departure_percent(model, named(report, "linearity").curves[0].x),
    )
    found = [named(report, name).measures[0] for name in CHECKED]
    return [(one.value - truth, one.uncertainty) for one, truth in zip(found, truths, strict=True)]


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_the_truth_lies_within_the_stated_uncertainty(mechanism):
    units = [unit_of(mechanism, seed=seed) for seed in seeds(50)]
    found = np.array([errors(u.rig.wheel.model, certify(u, *CHECKED).report) for u in units])
    error, stated = found[..., 0], found[..., 1]
    covered = (np.abs(error) <= stated).mean(axis=0)
    print(mechanism, "covered", covered, "stated", stated.mean(axis=0), "bias", error.mean(axis=0))
    assert min(covered) >= 0.9
    assert abs(error[:, 0].mean()) < (0.1 if ACCEPTANCE else 0.3)
    assert (stated.mean(axis=0) < (0.35, 1.0, 3.0)).all(), "so wide a claim says nothing"


def test_a_bowed_motors_true_departure_lies_within_the_uncertainty():
    inside = []
    for seed in seeds(20):
        unit = unit_of("belt", ["nonlinear"], seed)
        check = check_of(unit, "linearity")
        truth = true_departure_percent(unit.rig.wheel.model, check.curves[0].x)
        inside.append(abs(check.value - truth) <= check.measures[0].uncertainty)
    assert fmean(inside) >= 0.9


def test_a_coarse_encoder_widens_the_latencys_uncertainty_to_hold_the_truth():
    unit = unit_of("direct", ["coarse"], seed=2)
    found = check_of(unit, "step-latency").measures[0]
    assert abs(found.value - 1e3 * unit.rig.wheel.model.delay_s) < found.uncertainty < 1.5


def test_an_encoder_that_cannot_show_the_latency_is_an_error():
    check = check_of(unit_of("direct", encoder_counts=2600, noise_deg=0.0), "step-latency")
    assert (check.verdict, check.value) == ("error", None)
    assert "the encoder cannot show" in check.detail


def test_every_figure_of_a_whole_run_has_an_uncertainty():
    found = [one for check in healthy("belt")[1].checks for one in check.measures]
    assert [one.name for one in found if one.value is not None and one.uncertainty is None] == []


@pytest.mark.parametrize(
    ("value", "factor", "verdict"),
    [(9.7, 0, "pass"), (9.7, 1, "fail"), (9.4, 1, "pass"), (9.4, 2, "fail"), (2.4, 1, "fail")],
)
def test_a_guard_band_narrows_both_limits(value, factor, verdict):
    finding = Finding([Measure("x", value, "ms", 2.0, 10.0, uncertainty=0.5)])
    assert judge("check", finding, 0.0, factor).verdict == verdict
