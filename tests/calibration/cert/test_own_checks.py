"""A maker's own check runs apart from the gate, and nothing that it does leaves the motor on."""

import os
import textwrap

import pytest

from calibration.cert.own import host
from tests.calibration.cert.runs import certify, is_slack, measures, named, unit_of, watch_torque
from tests.command import is_gone


@pytest.fixture
def run_own(tmp_path):
    def run(body, unit=None, settings="needs_force = true", **options):
        source = (
            f"import os, time\ndef mine(context):\n{textwrap.indent(textwrap.dedent(body), ' ')}"
        )
        (tmp_path / "own.py").write_text(source)
        (tmp_path / "plan.toml").write_text(
            'version = 2\nname = "a"\nplan_version = "1"\norder = ["mine"]\n'
            f'[checks.mine]\nfile = "own.py"\n{settings}'
        )
        unit = unit or unit_of("belt")
        return certify(unit, "mine", "leds", plan=tmp_path / "plan.toml", **options).report

    return run


def test_it_runs_in_another_process_and_can_ask_and_read_a_sensor(run_own, capfd):
    body = """
        print("chatter")
        context.measure("process", os.getpid())
        context.measure("label", context.ask("Is the label on?"), least=1)
        context.measure("room", context.sensor("temperature"), "°C", 20, 26, uncertainty=0.5)
    """
    report = run_own(body, settings="", sensors=["temperature"])
    found = measures(named(report, "mine"))
    assert report.verdict == "pass"
    assert found["process"].value != os.getpid() and is_gone(int(found["process"].value))
    assert (found["room"].value, found["room"].uncertainty) == (pytest.approx(23, abs=0.3), 0.5)
    assert capfd.readouterr() == ("", "chatter\n")


def test_one_that_hangs_under_force_ends_the_run_with_a_slack_motor(run_own, monkeypatch):
    monkeypatch.setattr(host, "SILENCE_PATIENCE_S", 1.0)
    body = """
        context.measure("process", os.getpid())
        context.push(0.6, 0.1)
        context.measure("hung at", context.time_s)
        time.sleep(1000)
    """
    unit = unit_of("belt")
    seen = watch_torque(unit)
    report = run_own(body, unit)
    check, found = named(report, "mine"), measures(named(report, "mine"))
    assert (report.verdict, report.complete) == ("error", False)
    assert [one.verdict for one in report.checks] == ["pass", "error", "skip"]
    assert "hung" in check.detail and is_gone(int(found["process"].value))
    driven_s = max(time_s for time_s, torque_nm, _ in seen if torque_nm)
    assert 0.0 < driven_s - found["hung at"].value < 0.07
    assert is_slack(unit)


def test_one_that_never_returns_is_ended_by_its_timeout(run_own):
    report = run_own("while True: context.wait(0.1)", settings="timeout_s = 2")
    assert not report.complete and "timeout_s of 2" in named(report, "mine").detail


def test_it_gets_no_high_torque_and_is_held_to_the_abort_limits_even_with_a_fixture(run_own):
    unit = unit_of("direct")
    seen = watch_torque(unit)
    report = run_own("context.push(25.0, 30.0)", unit, sensors=["torque"], fixture_nm=25.0)
    assert "went over 700 degrees a second" in named(report, "mine").detail
    assert 2.9 < max(abs(torque_nm) for _, torque_nm, _ in seen) <= 3.0
    assert is_slack(unit)


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        ("1 / 0", "error", "own.py, line 3: ZeroDivisionError"),
        ("context.push(float('nan'))", "error", "line 3: ValueError: torque_nm must be a finite"),
        ("context.push(1.0)", "error", "Add `needs_force = true` to [checks."),
        ("os._exit(0)", "error", "ended before its function returned"),
        ("context.measure('x', 1)", "error", "no measure has a limit"),
        ("context.measure('x', 2, most=1); 1 / 0", "fail", "It did not end"),
        ("context.sensor('torque')", "skip", "needs --sensor torque"),
    ],
)
def test_a_mistake_in_one_is_named_and_the_run_goes_on(run_own, body, verdict, words):
    mine, leds = run_own(body, settings="").checks
    assert (mine.verdict, leds.verdict) == (verdict, "pass")
    assert words in mine.detail
