"""The tick's machine code does what its source does, and never hides an edit."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

import rig
from drivers import compiled
from tests.command import ROOT, run_rig

pytestmark = pytest.mark.skipif(
    not (compiled.is_in_use() or os.environ.get("CI")), reason="`make install` compiles it"
)


def test_an_edited_source_runs_instead_of_the_machine_code(tmp_path):
    for package in ("drivers", "calibration", "rig"):
        shutil.copytree(ROOT / package, tmp_path / package)
    script = "from drivers.safety import gate; print(gate.__file__[-2:], gate.SAFE_CAP_NM)"

    def loaded():
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, text=True).split()

    assert loaded() == ["so", "3.0"]
    source = tmp_path / "drivers/safety/gate.py"
    source.write_text(source.read_text().replace("SAFE_CAP_NM = 3.0", "SAFE_CAP_NM = 2.0"))
    assert loaded() == ["py", "2.0"]


def test_compiled_and_interpreted_send_the_same_torque_at_every_tick(tmp_path):
    sent_nm = []
    for interpret in ("", "1"):
        path = tmp_path / f"drive{interpret}.mcap"
        options = ["--emulate", "belt", "--arm", "--fast", "--seconds", 12, "--log", path]
        assert run_rig("drive", *options, RIG_INTERPRET=interpret).returncode == 0
        sent_nm.append(rig.open_log(path)["tick_torque_sent_nm"])
    assert np.abs(sent_nm[0]).max() > 1.0
    np.testing.assert_array_equal(*sent_nm)
