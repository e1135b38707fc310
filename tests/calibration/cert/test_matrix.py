"""Healthy wheels pass, each fault is caught by its own check, and the figures are the true ones."""

import pytest
from msgspec.structs import replace

from calibration.cert.checks import CHECKS
from calibration.cert.faults import FAULTS
from calibration.profile.schema import Axes
from drivers.device import Identity
from drivers.motor.protocol import EFFECTS
from tests.calibration.cert.runs import (
    MECHANISMS,
    certify,
    check_of,
    healthy,
    measures,
    named,
    unit_of,
)
from tests.sweeps import ACCEPTANCE, seeds

SEEDS = seeds(20)
USUAL = [name for name, check in CHECKS.items() if not check.needs]
SHORTER = {"soak_minutes": 0.5} | ({} if ACCEPTANCE else {"update_rate_seconds": 1.5})
WITHOUT_SIZE = {"inverted", "ignores-duration", "wrong-effect", "pulls-on-return", "ignores-range"}
WITHOUT_SIZE |= {"dead-gate", "bouncing-gate", "two-gears", "dead-leds", "drops-settings"}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_healthy_wheel_passes_and_its_true_figures_are_found(mechanism, seed):
    truth, report = healthy(mechanism, seed)

    verdicts = {check.name: check.verdict for check in report.checks}
    assert verdicts == dict.fromkeys(USUAL, "pass") | {"soak": "skip"}
    assert report.verdict == "pass"
    assert report.seconds < 300
    assert report.tested_torque_nm <= 3.0
    # An 8-bit motor cannot be given less than a step more than its friction.
    within_percent = 0.8 if truth.force_bits == 8 else 0.2
    deadband_percent = 100 * truth.friction_nm / truth.peak_torque_nm
    assert named(report, "minimum-force").value == pytest.approx(
        deadband_percent, abs=within_percent
    )
    assert named(report, "step-latency").value == pytest.approx(1e3 * truth.delay_s, abs=0.7)
    assert named(report, "report-rate").value == pytest.approx(truth.report_hz, rel=0.002)
    assert named(report, "frequency-response").value == pytest.approx(3600 * truth.delay_s, abs=3)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mechanism", MECHANISMS)
@pytest.mark.parametrize(
    "fault", [name for name in FAULTS if name != "silent" and FAULTS[name].check in USUAL]
)
def test_a_fault_is_caught_by_its_own_check(fault, mechanism, seed):
    unit = unit_of(mechanism, [fault], seed)
    check = check_of(unit, FAULTS[fault].check, **SHORTER)

    assert check.verdict == "fail", check.detail
    if fault not in WITHOUT_SIZE:
        failed = [one for one in check.measures if one.verdict == "fail" and one.unit != "count"]
        nominal_hz = unit.limits.report_rate_hz
        sizes = [
            one.value / one.most
            if one.most
            else (nominal_hz - one.value) / (nominal_hz - one.least)
            for one in failed
        ]
        assert any(size == pytest.approx(1.5, abs=0.3) for size in sizes), check.detail


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_silent_wheel_is_an_error_and_gets_no_force(mechanism, seed):
    """Field case: a wheel test gets no samples."""
    report = certify(unit_of(mechanism, ["silent"], seed), attended=False).report
    assert report.verdict == "error"
    assert "no report" in named(report, "direction").detail
    assert named(report, "noise").verdict == "error"
    assert named(report, "linearity").verdict == "skip"
    assert report.tested_torque_nm == 0.0


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_a_healthy_wheel_passes_a_short_soak(mechanism):
    check = check_of(unit_of(mechanism), "soak", soak_minutes=0.3)
    assert check.verdict == "pass"
    assert check.value < 2.0


def test_the_soak_catches_dropouts_too():
    check = check_of(unit_of("gear", ["dropouts"]), "soak", soak_minutes=0.1)
    assert measures(check)["99th percentile gap"].verdict == "fail"


def test_a_mirrored_wheel_is_still_measured_safely():
    report = certify(unit_of("belt", ["inverted"]), "linearity", "effects").report
    assert [check.verdict for check in report.checks] == ["fail", "pass", "pass"]


def test_a_linear_motor_with_a_speed_limit_passes_linearity():
    """Field case: travel, which such a motor bends, is not torque."""
    truth, report = healthy("belt")
    assert truth.speed_limit_rad_s == 17.0
    assert named(report, "linearity").value < 3.0
    curve = named(report, "linearity").curves[0]
    for percent, found_rad_s2 in zip(curve.x, curve.y, strict=True):
        spare_nm = percent / 100 * truth.peak_torque_nm - truth.friction_nm
        assert found_rad_s2 == pytest.approx(spare_nm / truth.inertia_kg_m2, rel=0.08)


def test_the_bode_plot_follows_a_first_order_filter():
    check = check_of(unit_of("belt", smoothing_s=0.01), "frequency-response")
    gain = check.curve("gain")
    true = [abs(1 / (1 + 2j * 3.14159 * hertz * 0.01)) for hertz in gain.x]
    assert len(true) >= 7
    assert [10 ** (db / 20) for db in gain.y] == pytest.approx(
        [x / true[0] for x in true], rel=0.06
    )


def test_wrong_effects_are_named_as_accepted_but_wrong():
    """Field case: a spring pushes outward, and inertia acts as a damper."""
    notes = {
        name: one.note
        for name, one in measures(check_of(unit_of("belt", ["wrong-effect"]), "effects")).items()
    }
    assert notes["spring"] == notes["inertia"] == "accepted, wrong behaviour"
    assert notes["damper"] == notes["sine"] == "accepted, acts"
    assert notes["square"] == "not advertised"


@pytest.mark.parametrize(
    ("plays", "outcome"),
    [
        ({}, "accepted, acts"),
        (dict.fromkeys(EFFECTS[1:], "nothing"), "accepted, no action seen"),
        (
            {"damper": "-damper", "friction": "-friction", "saw-up": "constant"},
            "accepted, wrong behaviour",
        ),
    ],
)
def test_every_effect_is_judged_by_what_the_rim_does(plays, outcome):
    check = check_of(unit_of("belt", effects=EFFECTS, mistaken_effects=plays), "effects")
    assert {measures(check)[kind].note for kind in plays or EFFECTS} == {outcome}


def test_an_effect_that_is_advertised_and_refused_fails():
    unit = unit_of("gear", effects=("constant",))
    unit.effects = ("constant", "spring")
    assert measures(check_of(unit, "effects"))["spring"].note == "advertised, refused"


@pytest.mark.parametrize("honours_length", [True, False])
@pytest.mark.parametrize(
    "truth",
    [
        {"damping_nm_s_per_rad": 0.6},
        {"friction_nm": 0.04, "inertia_kg_m2": 0.1, "damping_nm_s_per_rad": 0.0},
        {"force_curve": ((-1.0, -0.96), (-0.04, 0.0), (0.04, 0.0), (1.0, 0.96))},
    ],
    ids=["levels-off-while-driven", "barely-slows-when-free", "dead-band"],
)
def test_fail_safe_tells_a_coast_from_a_drive_on_awkward_rims(truth, honours_length):
    check = check_of(unit_of("direct", honours_length=honours_length, **truth), "fail-safe")
    assert check.verdict == ("pass" if honours_length else "fail"), check.detail


def test_pedals_on_a_serial_board_are_waited_for_while_it_restarts():
    unit = unit_of("gear")
    base, steering = unit.inputs["wheel"], {0: unit.rig.wheel.ranges[0]}

    class Board:
        identity = Identity("Uno", 0x2341, 0x0043, "serial")
        ranges = property(lambda _: base.ranges if unit.clock.now_ns() > 2e9 else {})
        poll = staticmethod(base.poll)

    class Rim:
        grabbed = False
        identity, ranges, poll = base.identity, steering, staticmethod(lambda _: [])

    axes = unit.profile.axes
    axes = Axes(axes.steering, replace(axes.throttle, device="board"))
    unit.profile = replace(unit.profile, axes=axes)
    unit.inputs = {"wheel": Rim, "board": Board()}
    assert check_of(unit, "pedals").verdict == "pass"
