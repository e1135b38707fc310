"""Twenty-four hours on the virtual clock; in CI, each part with each of its faults once."""

import json
import subprocess
import sys

import pytest

from drivers.emulated.model import wheel_models
from tests.command import PATIENCE_S, environment
from tests.soak.figures import (
    check_flat,
    check_force,
    check_log,
    check_rows,
    examine_log,
    examine_rows,
    show,
)
from tests.soak.lengths import SCALE, SIMULATED_RUNS
from tests.soak.script import SEED

# A tick and the emulated wheel's time step. Its delay comes on top.
GRACE_S = 0.0021 + 0.001


def runs_of(part):
    return pytest.mark.parametrize("run", range(len(SIMULATED_RUNS[part]) if SCALE else 1))


@pytest.fixture
def soak(tmp_path, run):
    """Run a part, and check what holds for all."""

    def run_part(part, examine=dict):
        model, hours = SIMULATED_RUNS[part][run]
        seconds, seed = SCALE * 3600 * hours, SEED + 1000 * run
        arguments = map(str, (part, tmp_path, model, seconds, seed))
        result = subprocess.run(
            [sys.executable, "-m", "tests.soak.simulated", *arguments],
            env=environment(), capture_output=True, text=True, timeout=PATIENCE_S + seconds,
        )  # fmt: skip
        assert result.returncode == 0, result.stderr
        figures = json.loads(result.stdout) | examine()
        figures["seconds_per_cpu_s"] = figures["seconds"] / figures["cpu_s"]
        (tmp_path / "figures.json").write_text(json.dumps(figures))
        show(f"{part}, simulated, on the {model} wheel with seed {seed}", figures)

        assert figures["seconds"] >= seconds
        check_force(figures, GRACE_S + wheel_models()[model].delay_s)
        check_flat("the process", figures["vitals"]["process"])
        assert figures["forced_share"] > (0.6 if SCALE or part == "drive" else 0.0)
        return figures

    return run_part


@runs_of("drive")
def test_a_drive(soak, tmp_path):
    figures = soak("drive", lambda: examine_log(tmp_path / "drive.mcap"))
    check_log(figures)
    assert not figures["false_readings"]["handbrake"]
    (tmp_path / "drive.mcap").unlink()  # An hour takes 100 MB.


@runs_of("bridge")
def test_the_bridge(soak, tmp_path):
    figures = soak("bridge", lambda: examine_rows(tmp_path / "bridge.mcap", "tick_torque_asked_nm"))
    check_rows(figures)
    assert figures["reports"] > figures["seconds"], "the game heard little of the wheel"


@runs_of("wheel_script")
def test_a_wheel_script(soak):
    soak("wheel_script")


@runs_of("split_screen")
def test_split_screen(soak, tmp_path):
    check_log(soak("split_screen", lambda: examine_log(tmp_path / "drive.mcap")))
    (tmp_path / "drive.mcap").unlink()


@runs_of("server")
def test_a_server(soak):
    races = soak("server")["races"]
    assert races["out of time"] and (races["finished"] if SCALE else races["stopped"])
