"""A consumer of frames is one new file and one line of the table."""

import json
import shutil
import subprocess
import sys

import pytest

import rig
from tests.command import ROOT, environment

ODOMETER = """
import json
from pathlib import Path

from rig.protocol.messages import Ready
from rig.protocol.sockets import Link

link, seen = Link.from_arguments(), {}
link.report(Ready())
while not link.ended:
    for frame in link.frames(0.1):
        seen[int(frame.rig["frame"])] = float(frame.bodies["distance_m"][frame.own])
Path("odometer.json").write_text(json.dumps(seen))
"""


def drive_with_consumer(tmp_path, text, lossless):
    source = tmp_path / "source"
    shutil.copytree(ROOT / "rig", source / "rig")
    (source / "rig" / "odometer.py").write_text(text)
    table = source / "rig" / "protocol" / "consumers.py"
    line = f'    Consumer("odometer", "rig.odometer", lossless={lossless}),\n'
    table.write_text(table.read_text().replace("CONSUMERS = (\n", f"CONSUMERS = (\n{line}"))

    options = "--autopilot --fast --seconds 10 --no-view --no-audio --log drive.mcap"
    done = subprocess.run(
        [sys.executable, "-m", "rig", "drive", *options.split()],
        cwd=tmp_path,
        env=environment(PYTHONPATH=f"{source}:{ROOT}"),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("lossless", [True, False])
def test_a_consumer_added_to_a_copy_of_the_source_gets_a_drives_frames(tmp_path, lossless):
    drive_with_consumer(tmp_path, ODOMETER, lossless)
    seen = json.loads((tmp_path / "odometer.json").read_text())
    log = rig.open_log(tmp_path / "drive.mcap")
    logged = dict(zip(map(str, log["frame"]), log["distance_m"], strict=True))
    assert len(logged) == 600 and logged["600"] > 50
    assert seen == logged if lossless else seen and seen.items() <= logged.items()
