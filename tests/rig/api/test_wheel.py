"""`rig.open_wheel`, as a script uses it, and as a broken script does."""

import math
import subprocess
import sys
import time

import numpy as np
import pytest

import rig
from tests.command import PATIENCE_S, ROOT, environment, run_rig
from tests.sweeps import ACCEPTANCE
from tests.waiting import wait_until

PULLS_AND_THEN = """
import math, os, sys, time, rig
wheel = rig.open_wheel(emulate="direct", max_torque_nm=2.0, log=sys.argv[1])
wheel.arm()
while (state := wheel.read()).motor != "live" or abs(state.torque_sent_nm) < 0.5:
    wheel.set_torque(math.copysign(500.0, -state.steer_rad_s))
print(time.time_ns(), flush=True)
until_s = time.monotonic() + 0.6
{failing}
"""
FAILINGS = {
    "sleeps": "time.sleep(0.6)",
    "spins": "while time.monotonic() < until_s: pass",
    "only reads": "while time.monotonic() < until_s: wheel.read()",
    "raises": "1 / 0",
    "sends NaN": "wheel.set_torque(math.nan)",
    "is killed": "os.kill(os.getpid(), 9)",
}


def run_python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(), capture_output=True, text=True, timeout=PATIENCE_S
    )


@pytest.mark.realtime
@pytest.mark.parametrize("kind", ["gear", "belt", "direct"] if ACCEPTANCE else ["direct"])
def test_the_example_spring_brings_the_rim_to_its_centre(kind):
    ran = run_python(ROOT / "docs/examples/spring.py", kind)

    assert ran.stdout.endswith("the motor was live.\n"), ran.stderr
    # Friction stops a rim wherever the spring's 4 Nm/rad no longer beats it.
    assert float(ran.stdout.split()[4]) == pytest.approx(0.3, abs=0.07)


@pytest.mark.realtime
@pytest.mark.parametrize("failing", FAILINGS if ACCEPTANCE else ["spins", "is killed"])
def test_a_failing_script_leaves_no_force_and_never_passes_the_cap(tmp_path, failing):
    path = tmp_path / "wheel.mcap"
    ran = run_python("-c", PULLS_AND_THEN.format(failing=FAILINGS[failing]), path)
    wait_until(lambda: rig.open_log(path).complete)
    log, failed_ns = rig.open_log(path), int(ran.stdout)
    torque_nm = log["torque_sent_nm"]

    assert log["torque_asked_nm"].max() == 500.0 or log["torque_asked_nm"].min() == -500.0
    assert 0.5 <= np.abs(torque_nm).max() <= 2.0
    assert not torque_nm[log["unix_ns"] > failed_ns + 200_000_000].any()
    assert torque_nm[-1] == 0.0


@pytest.mark.realtime
def test_a_wheels_log_holds_its_states_markers_and_meta_and_exports(tmp_path):
    path, before_ns = tmp_path / "wheel.mcap", time.time_ns()
    with rig.open_wheel(emulate="belt", log=path, meta={"participant": "P07"}) as wheel:
        assert wheel.read().motor == "disarmed"
        wheel.mark("cue")
        states = [wheel.read() for _ in range(50)]
        with pytest.raises(ValueError, match="stiffness and a damping of 0 or more"):
            wheel.set_torque(0.0, stiffness_nm_per_rad=-1.0)
        with pytest.raises(TypeError, match=r"torque_nm is '1'. Give a number"):
            wheel.set_torque("1")
    log = rig.open_log(path)

    assert log.complete and log.metadata["meta"] == {"participant": "P07"}
    assert [marker.text for marker in log.markers] == ["cue"]
    assert {state.unix_ns for state in states} <= set(log["unix_ns"].tolist())
    assert before_ns < states[0].unix_ns < states[-1].unix_ns < time.time_ns()
    assert run_rig("export", path, tmp_path / "wheel.csv").returncode == 0
    with pytest.raises(ValueError, match="This wheel is closed"):
        wheel.read()


@pytest.mark.parametrize(
    ("arguments", "error", "said"),
    [
        ({"emulate": "G29"}, ValueError, "Choose from"),
        ({"emulate": True}, TypeError, "emulate is True"),
        ({"emulate": "gear", "max_torque_nm": math.nan}, ValueError, "Give a finite number"),
        ({"emulate": "gear", "max_torque_nm": -1}, ValueError, "Give a torque above 0"),
        ({"emulate": "gear", "profile": "no such"}, ValueError, "no such"),
        ({"emulate": "gear", "meta": {"trial": [1]}}, (TypeError, ValueError), "trial"),
    ],
)
def test_a_wrong_argument_is_refused_with_the_remedy(arguments, error, said):
    with pytest.raises(error, match=said):
        rig.open_wheel(**arguments)


def test_a_version_1_log_opens_whole():
    log = rig.open_log(ROOT / "tests/rig/api/samples/wheel-v1.mcap")
    assert log.complete and len(log) == 22 and log.markers[0].text == "cue"
    assert log.metadata["meta"] == {"participant": "P07"}
