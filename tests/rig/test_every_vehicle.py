"""Every shipped vehicle, on every track that suits it, through every emulated wheel."""

import subprocess
import sys

import pytest

import rig
from tests.command import environment, run_rig
from tests.lab.machine.warm import GENERIC_BUILD
from tests.sim.driving import VEHICLES, suited_tracks
from tests.sweeps import thorough

LIVE = 3  # in the `gate` channel, where only a fault is higher
VERIFY = """
import pathlib, sys
from rig.log.verify import verify
print(*(path for path in sys.argv[1:] if not verify(pathlib.Path(path)).ok))
"""


@thorough
@pytest.mark.parametrize("name", VEHICLES)
def test_it_laps_with_no_fault_and_its_replay_verifies_on_a_generic_cpu(tmp_path, name):
    troubles = []
    for track in suited_tracks(name):
        for wheel in ("gear", "belt", "direct"):
            path = tmp_path / f"{track}-{wheel}.mcap"
            options = f"--car {name} --track {track} --emulate {wheel} --arm --fast --laps 1"
            done = run_rig("drive", *options.split(), "--log", path)
            log = rig.open_log(path)
            valid, gate = [lap.valid for lap in log.laps], log["gate"].max()
            outcome = (done.returncode, valid, log["resets"][-1], gate)
            troubles += [(path.stem, outcome)] * (outcome != (0, [True], 0, LIVE))

    verifier = [sys.executable, "-c", VERIFY, *tmp_path.glob("*.mcap")]
    troubles += subprocess.check_output(verifier, env=environment(**GENERIC_BUILD)).split()
    assert not troubles
