"""An endurance run keeps to a fixed amount of memory, and its results outlast the program."""

import json
import subprocess
import sys

from calibration.cert.checks.long_run import MOST_POINTS, History
from calibration.cert.device_under_test import Watcher
from tests.calibration.cert.runs import certify, is_slack, measures, named, unit_of
from tests.command import environment
from tests.waiting import wait_until


def test_a_curve_of_six_weeks_stays_small_and_keeps_its_one_bad_minute():
    history = History("strength", "%", -1)
    for minute in range(60_000):
        history.add(minute / 60, 70.0 if minute == 12_345 else 100.0)
    curve = history.curve()
    assert MOST_POINTS / 2 <= len(curve.x) <= MOST_POINTS
    assert curve.x == sorted(curve.x) and curve.x[-1] > 999
    assert (history.worst, curve.x[curve.y.index(70.0)]) == (70.0, 12_345 / 60)


def test_it_saves_with_the_motor_off_and_keeps_its_results_when_stopped():
    unit, saved, watcher = unit_of("gear", ["fading"]), [], Watcher()
    watcher.stop_cause = lambda: "the operator stopped it" * (len(saved) == 5)

    def save(outcome):
        assert is_slack(unit) and not unit.wheel.gate.armed
        saved.append(outcome.report)

    outcome = certify(unit, "endurance", watcher=watcher, save=save, endurance_save_seconds=5)
    hours = [measures(named(report, "endurance"))["time run"].value for report in saved]
    assert hours == sorted(set(hours))
    assert [report.verdict for report in saved[::4]] == ["error", "fail"]
    check = named(outcome.report, "endurance")
    assert abs(check.value - 15.0) < 3.0 and not outcome.report.complete
    assert len(check.curves[0].x) == 6
    assert len(outcome.traces["endurance"].angles_rad.values) < 500, "the raw trace is let go"


def test_a_killed_run_leaves_what_it_had_measured(tmp_path):
    def last_check():
        path = tmp_path / "report.json"
        return json.loads(path.read_text())["checks"][-1] if path.exists() else {}

    line = f"-m rig cert --emulate gear --only endurance --endurance-hours 72 --out {tmp_path}"
    with subprocess.Popen([sys.executable, *line.split()], env=environment()) as run:
        try:
            wait_until(lambda: last_check().get("measures"), 120)
        finally:
            run.kill()
    check = last_check()
    assert (check["name"], check["verdict"]) == ("endurance", "error")
    assert check["measures"][2]["value"] > 30 and "power was cut" in check["detail"]
