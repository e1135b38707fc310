"""Ten hours on the virtual clock; in CI, each kind of fault once."""

import json
import subprocess
import sys

from tests.command import environment
from tests.soak.figures import check_cap, check_flat, check_log, examine_log, show
from tests.soak.script import SEED
from tests.sweeps import ACCEPTANCE

SECONDS = 10 * 3600 if ACCEPTANCE else 0
# The lease, a tick, and the emulated wheel's delay and time step.
LONGEST_FORCE_S = 0.100 + 0.0021 + 0.003 + 0.001


def test_the_invariants_hold_through_simulated_hours_of_faults(tmp_path):
    command = [sys.executable, "-m", "tests.soak.simulated", tmp_path, str(SECONDS), str(SEED)]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    figures = json.loads(result.stdout) | examine_log(tmp_path / "drive.mcap")
    (tmp_path / "figures.json").write_text(json.dumps(figures))
    samples = figures["vitals"]
    show(figures | {"vitals": samples[:: len(samples) // 10] + samples[-1:]})

    check_cap(figures)
    assert figures["unrenewed_s"] <= LONGEST_FORCE_S
    check_flat("the process", samples)
    check_log(figures)
    assert not figures["false_readings"]["handbrake"]
    assert figures["forced_share"] > 0.6
    (tmp_path / "drive.mcap").unlink()  # Ten hours take a gigabyte.
