"""Drives logged through the real recorder, shared by the tests of logs and replays."""

from types import SimpleNamespace

import pytest

from tests.rig.log.logged import LoggedDrive
from tests.sweeps import ACCEPTANCE


@pytest.fixture(scope="session")
def eventful(tmp_path_factory):
    """Has changes of tune, pauses, a reset and flashbacks, one of them back across the line."""
    rig = LoggedDrive(tmp_path_factory.mktemp("replay") / "eventful.mcap")
    for command, then_s in (
        ("tune", 0.1),
        ("tune", 0.1),
        ("arm", 12.0),
        ("pause", 1.0),
        ("pause", 8.0),
        ("flashback", 9.0),
    ):
        rig.drive.obey(command)
        rig.run(then_s)
    while not rig.score.laps:
        rig.run(1.0)
    for command, then_s in (
        ("flashback", 12.0),
        ("reset", 0.1),
        ("tune", 5.0),
        ("pause", 0.5),
        ("pause", 1.0),
    ):
        rig.drive.obey(command)
        rig.run(then_s)
    while ACCEPTANCE and rig.drive.timeline.frame < 36_000:
        rig.run(10.0)
    return SimpleNamespace(path=rig.close(), frames=rig.frames, laps=rig.score.laps)


@pytest.fixture(scope="session")
def one_lap(tmp_path_factory):
    rig = LoggedDrive(tmp_path_factory.mktemp("replay") / "lap.mcap", emulate=None, laps=1)
    return rig.run(200.0).close()
