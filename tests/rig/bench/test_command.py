"""`rig bench`, cut short. How fast this machine is plays no part."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.command import run_rig
from tests.pulse import null_sink
from tests.sweeps import thorough
from tests.xvfb import private_screen


def bench(*words, **environment):
    done = run_rig("bench", *words, "--json", **environment)
    figures = json.loads(done.stdout or "{}").get("figures")
    assert figures, done.stderr
    assert done.returncode == any(figure["passed"] is False for figure in figures)
    assert all(len(figure["method"]) > 20 for figure in figures)
    assert not list(Path(os.environ["XDG_DATA_HOME"]).glob("rig/*"))
    return {figure["name"]: figure["value"] for figure in figures}


def test_the_solver_is_measured_against_commonroad_in_the_same_run():
    figures = bench("solver", "sound", "--minutes", 0.3, "--seconds", 1)

    for name in ("solver", "verify"):
        ratio = figures[f"{name}_speed"] / figures["commonroad_speed"]
        assert figures[f"{name}_against_commonroad"] == pytest.approx(ratio)
    assert figures["synthesis"] > 0


def test_the_log_is_weighed():
    figures = bench("log", "--hours", 0.02, "--seconds", 2)

    assert figures["log_size"] > figures["replay_size"] / 5 > 0
    assert figures["recorder_memory"] > 10


def test_the_view_is_measured_only_on_a_screen():
    assert bench("view") == {"view_work_12_cars": None}
    with private_screen() as screen:
        assert bench("view", "--seconds", 1, **screen.environment)["view_work_32_cars"] > 0


@thorough
@pytest.mark.realtime
def test_the_loop_is_measured_beside_cyclictest():
    with null_sink() as sink:
        figures = bench("loop", "--seconds", 4, **sink.environment)

    ratio = figures["report_to_torque_p99"] / figures["echo_p99"]
    assert figures["response_against_echo"] == pytest.approx(ratio) and ratio > 0
    assert all(figures[f"tick_work_p99_{cars}"] > 0 for cars in ("1_car", "12_cars", "32_cars"))
    assert figures["late_ticks"] is None  # There is no screen.
    if os.geteuid() == 0 and shutil.which("cyclictest") and os.system("chrt -f 1 true") == 0:
        assert figures["lateness_against_cyclictest"] > 0


@thorough
@pytest.mark.realtime
def test_a_first_start_takes_longer_than_a_warm_one():
    with private_screen() as screen, null_sink() as sink:
        figures = bench("start", "compile", **screen.environment | sink.environment)

    assert figures["first_compile"] > figures["first_frame_race"] > figures["help_time"] > 0
