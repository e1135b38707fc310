"""A locked shaft at full torque: the figures are the true ones, and every mishap ends slack."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.cert.lock_watch import LockWatch
from tests.calibration.cert.runs import (
    certify,
    check_of,
    is_slack,
    measures,
    named,
    unit_of,
    watch_torque,
)
from tests.sweeps import thorough

FULL = {"sensors": ["torque"], "fixture_nm": 25.0}


def assert_true(measure, truth):
    assert abs(measure.value - truth) <= measure.uncertainty < max(0.35 * abs(truth), 0.02), measure


def most_nm(seen):
    return max(abs(torque_nm) for _, torque_nm, _ in seen)


def assert_cut_short(unit, report, words):
    assert (report.verdict, report.complete) == ("error", False)
    assert words in report.statement
    assert named(report, "fail-safe").verdict == "pass"
    assert is_slack(unit)


def test_a_flawed_motors_true_figures_are_found_up_to_full_torque():
    bow = ((-1.0, -1.0), (0.0, 0.0), (0.5, 0.56), (1.0, 1.0))
    unit = unit_of("direct", strength=0.85, hysteresis_nm=0.85, ripple=0.06, force_curve=bow)
    report = certify(
        unit, "rated-torque", "torque-linearity", "hysteresis", "ripple", **FULL
    ).report

    top_nm = 0.85 * 25.0 - 0.85 / 2.0
    assert report.tested_torque_percent > 99.0
    assert_true(measures(named(report, "rated-torque"))["true torque to the left"], top_nm)
    for name, verdict, truth in (
        ("rated-torque", "fail", 100.0 * (top_nm / 25.0 - 1.0)),
        ("torque-linearity", "fail", 100.0 * (0.56 - 0.14 - 0.86 * 3 / 7) / 0.86),
        ("hysteresis", "pass", 100.0 * 0.85 / top_nm),
        ("ripple", "fail", 6.0),
    ):
        assert_true(named(report, name).measures[0], truth)
        assert named(report, name).verdict == verdict


def test_thermal_fade_follows_the_motors_heat_and_too_much_heat_stops_the_run():
    def warm(**limits):
        unit = unit_of("belt", heating_k=400.0, cooling_s=10.0, fade_per_k=0.002)
        options = {"sensors": ["torque", "temperature"], "fixture_nm": 25.0, "thermal_seconds": 6}
        return unit, certify(unit, "thermal-fade", **options, **limits).report

    found = measures(named(warm(abort_temperature_c=200)[1], "thermal-fade"))
    assert found["fade"].value == pytest.approx(0.2 * found["temperature rise"].value, rel=0.4)
    unit, report = warm(abort_temperature_c=60)
    assert not report.complete and "over the plan's 60" in report.statement
    assert unit.rig.wheel.warmed_k < 60 - 23 + 1 and is_slack(unit)


def test_a_fixture_that_slips_at_20_nm_ends_the_run_before_the_shaft_gains_speed():
    unit = unit_of("direct", ["slipping-fixture"])
    seen = watch_torque(unit)
    report = certify(unit, "rated-torque", **FULL).report
    assert_cut_short(unit, report, "the shaft moved")
    slip = [each for each in seen if abs(each[1]) > 20.0]
    print("slip:", most_nm(seen), "Nm", slip[-1][0] - slip[0][0], "s", slip[-1][2], "rad/s")
    assert 20.0 < most_nm(seen) < 22.0
    assert slip[-1][0] - slip[0][0] < 0.12 and abs(slip[-1][2]) < 1.5


def test_a_sensor_that_goes_silent_ends_the_run():
    unit = unit_of("direct", ["silent-sensor"])
    seen = watch_torque(unit)
    assert_cut_short(unit, certify(unit, "rated-torque", **FULL).report, "gives no reading")
    blind_s = [time_s for time_s, torque_nm, _ in seen if abs(torque_nm) > 12.5]
    print("silent:", blind_s[-1] - blind_s[0], "s")
    assert blind_s[-1] - blind_s[0] < 0.11


@thorough
@pytest.mark.usefixtures("each_usable_driver")
@pytest.mark.parametrize("mishap", ["snaps", "snaps unseen"])
def test_a_fixture_that_breaks_outright_loses_its_torque(mishap, monkeypatch):
    unit = unit_of("direct", honours_length=True)
    wheel, seen, broke_s = unit.rig.wheel, watch_torque(unit), []
    poll = wheel.poll

    def snap(now_ns):
        if wheel.rim.clamp_nm and abs(wheel.torque_nm) > 14.0:
            wheel.rim.clamp_nm = 0.0
            broke_s.append(now_ns / 1e9)
            if mishap == "snaps unseen":  # The encoder dies at that moment.
                monkeypatch.setattr(type(wheel), "poll", lambda _, now_ns: poll(now_ns) and [])

    wheel.timers.append(snap)
    report = certify(unit, "rated-torque", **FULL).report
    assert not report.complete and is_slack(unit)
    driven_s = max(time_s for time_s, torque_nm, _ in seen if torque_nm) - broke_s[0]
    print(mishap, driven_s, "s", max(abs(speed) for t, _, speed in seen if t > broke_s[0]), "rad/s")
    assert driven_s < 0.03


@pytest.mark.parametrize(
    ("faults", "truth", "words"),
    [
        (["open-fixture"], {}, "the shaft moved"),
        ([], {"hysteresis_nm": 20.0}, "Check its coupling"),
        (["ignores-duration"], {}, "has not passed the fail-safe check"),
    ],
    ids=["not-locked", "sensor-feels-nothing", "fail-safe-failed"],
)
def test_without_each_proof_there_is_no_high_torque(faults, truth, words):
    unit = unit_of("belt", faults, peak_torque_nm=8.0, **truth)
    seen = watch_torque(unit)
    report = certify(unit, "rated-torque", **FULL).report
    assert report.verdict != "pass" and words in named(report, "fixture-lock").detail
    assert most_nm(seen) <= 3.0 and is_slack(unit)


def test_a_plan_cannot_stand_in_for_the_acknowledgement(tmp_path):
    plan = tmp_path / "plan.toml"
    plan.write_text('version = 2\nname = "a"\nplan_version = "1"\nrequire = ["rated-torque"]')
    unit = unit_of("belt", peak_torque_nm=8.0)
    report = certify(unit, "rated-torque", plan=plan, sensors=["torque"]).report
    assert "needs --fixture" in named(report, "rated-torque").detail
    assert (report.verdict, report.tested_torque_nm <= 3.0) == ("error", True)


def test_a_base_that_is_stronger_than_rated_is_held_to_the_fixtures_rating():
    unit = unit_of("belt", peak_torque_nm=12.0, strength=1.2)
    seen = watch_torque(unit)
    report = certify(
        unit, "rated-torque", "hot-plug", sensors=["torque"], fixture_nm=8.0, replugs=1
    ).report
    assert named(report, "rated-torque").value == pytest.approx(20.0, abs=1.0)
    assert 7.8 < most_nm(seen) < 8.1
    assert named(report, "hot-plug").verdict == "pass", "the shaft is released for what follows"


@given(
    moved_deg=st.floats(),
    speed_rad_s=st.sampled_from([0.0, 0.0, 0.9, -1.1, math.nan]),
    sent_nm=st.floats(-25.0, 25.0),
    share=st.one_of(st.floats(0.7, 1.3), st.floats()),
)
def test_torque_goes_on_only_with_a_still_shaft_and_a_sensor_that_agrees(
    moved_deg, speed_rad_s, sent_nm, share
):
    watch, read_nm = LockWatch(0.0, math.radians(1.0), 20.0), share * sent_nm
    watch.gain = 1.0
    cause = watch.check(0.0, math.radians(moved_deg), speed_rad_s, sent_nm, read_nm)
    is_still = abs(moved_deg) <= 1.0 and abs(speed_rad_s) <= 1.0
    if not cause:
        assert is_still and abs(read_nm) <= 23.0
        assert abs(read_nm - sent_nm) <= 0.51 + max(0.5, 0.35 * abs(sent_nm))
    elif is_still and abs(read_nm) < 22.9:
        assert not 0.7 <= share <= 1.3


@pytest.mark.parametrize(("cogging_nm", "verdict"), [(0.0, "pass"), (0.3, "fail")])
def test_cogging_is_found_by_turning_the_shaft_with_the_motor_off(cogging_nm, verdict):
    unit = unit_of("belt", cogging_nm=cogging_nm, cogging_per_turn=42)
    report = certify(unit, "cogging", sensors=["torque"]).report
    assert (report.verdict, report.tested_torque_nm) == (verdict, 0.0)
    assert_true(report.checks[0].measures[0], cogging_nm)
    assert report.checks[0].detail.count("42 cogs") == bool(cogging_nm)


def test_a_brakes_force_is_set_against_its_reading():
    unit = unit_of("gear", brake_force_n=600.0, brake_bow=0.08)
    check = check_of(unit, "pedal-force", sensors=["pedal"])
    assert_true(measures(check)["force at full reading"], 600.0)
    assert_true(measures(check)["departure"], 8.0)
    assert [one.verdict for one in check.measures] == ["fail", "pass", None]
