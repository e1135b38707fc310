import numpy as np
import pytest
from msgspec.structs import replace

from rig.log import ghost_lap
from rig.protocol.drive_config import SAMPLE_COLUMNS
from sim.race.mode import load_mode
from tests.rig.log.logged import LoggedDrive
from tests.sim.race.fields import race_spec


def test_a_ghost_from_a_later_round_runs_from_the_line_to_the_line(tmp_path, monkeypatch):
    spec = race_spec(replace(load_mode("tournament"), rounds=2), laps=1, rivals=1)
    run = LoggedDrive(tmp_path / "a.mcap", emulate=None, world=spec).run(99)
    laps = ghost_lap.whole_valid_laps
    monkeypatch.setattr(ghost_lap, "whole_valid_laps", lambda *whose: laps(*whose)[1:])

    ghost = ghost_lap.load_ghost(run.close(), spec.track)

    along_m = np.frombuffer(ghost.samples).reshape(-1, SAMPLE_COLUMNS)[:, 1]
    assert along_m[-1] == pytest.approx(run.world.road.length_m, abs=2.0)
