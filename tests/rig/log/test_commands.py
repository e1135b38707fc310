import json
import resource

import numpy as np
import pytest

from rig.log.arrays import open_log
from tests.command import run_rig, running_rig
from tests.rig.log.drives import make_frames, make_setup, record
from tests.rig.log.test_recorder import decode_independently


def test_a_cut_off_log_is_repaired_to_a_new_file_and_both_are_listed(tmp_path):
    path, new = tmp_path / "cut.mcap", tmp_path / "cut-repaired.mcap"
    record(make_setup(path), make_frames(range(1, 421)), close=False)
    cut = path.read_bytes()[:-5000]
    path.write_bytes(cut)
    (tmp_path / "notes.mcap").write_text("no log")

    assert json.loads(run_rig("logs", "repair", path, "--json").stdout)["frames"] == 360
    assert run_rig("logs", "repair", new, path).returncode == 2

    assert path.read_bytes() == cut
    assert open_log(new).keyframes == open_log(path).keyframes
    speeds = [each.speed_mps for _, each in decode_independently(new, topics=["/car/0"])]
    assert np.array_equal(speeds, open_log(path)["speed_mps"])
    listing = json.loads(run_rig("logs", "--folder", tmp_path, "--json").stdout)
    found = {each["path"]: (each["duration_s"], each["closed"]) for each in listing["logs"]}
    assert found == {str(path): (6.0, False), str(new): (6.0, True)}
    assert "not an MCAP file" in listing["unreadable"][0]["problem"]


@pytest.mark.realtime
def test_a_full_disk_warns_and_the_drive_goes_on(tmp_path):
    words = ("drive", "--autopilot", "--no-view", "--no-audio", "--log", tmp_path / "a.mcap")
    with running_rig(tmp_path, *words) as drive:
        drive.wait_for("The autopilot drives")
        recorder = drive.children()["rig.log.recorder"]
        resource.prlimit(recorder, resource.RLIMIT_FSIZE, (1, 1))
        drive.wait_for("Cannot write the log")
        assert drive.process.poll() is None
        drive.process.terminate()

        assert drive.finish()["log_frames_lost"] > 0
