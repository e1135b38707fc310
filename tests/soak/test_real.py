"""Twenty minutes on the real clock, one part after another; in CI, the drive's faults once each."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.drivers.fake_sysfs import FakeSysfs
from tests.pulse import null_sink
from tests.soak.figures import (
    check_flat,
    check_force,
    check_log,
    check_rows,
    examine_log,
    examine_rows,
    show,
)
from tests.soak.lengths import REAL_MINUTES, SCALE
from tests.soak.real.bridge import Bridge
from tests.soak.real.disks import disk_in
from tests.soak.real.drive import Drive
from tests.soak.real.server import Server
from tests.soak.real.split_screen import SplitScreen
from tests.soak.real.wheel_script import WheelScript
from tests.soak.script import SEED
from tests.sweeps import ACCEPTANCE, thorough
from tests.xvfb import private_screen

pytestmark = pytest.mark.realtime

SECONDS = {part: SCALE * 60 * minutes for part, minutes in REAL_MINUTES.items()}
GRACE_S = 0.1  # So force ends within 200 ms of a frozen loop, as in the kernel lab.


@pytest.fixture
def sysfs(monkeypatch):
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="rig-soak-") as devices:
        yield FakeSysfs(Path(devices), monkeypatch)


@pytest.fixture
def on_screen():
    with private_screen(320, 180) as screen:
        yield {"DISPLAY": screen.display, "XDG_SESSION_TYPE": "x11"}


def check(part, figures, folder, least_forced_share):
    (folder / "figures.json").write_text(json.dumps(figures))
    show(f"{part}, on the real clock", figures)
    assert figures["seconds"] >= SECONDS[part]
    check_force(figures, GRACE_S)
    for name, samples in figures["vitals"].items():
        check_flat(f"the {name}", samples)
    assert figures["forced_share"] > (least_forced_share if SCALE >= 1 else 0.0)


def test_a_drive(tmp_path, sysfs, on_screen):
    with null_sink() as sink, disk_in(tmp_path, may_mount=ACCEPTANCE) as disk:
        soak = Drive(tmp_path, sysfs, disk, SECONDS["drive"], SEED)
        figures = soak.run(**on_screen, **sink.environment) | examine_log(disk.log)
    check("drive", figures, tmp_path, 0.6)
    check_log(figures)
    assert not any(figures["false_readings"].values())


@thorough
def test_the_bridge(tmp_path, sysfs):
    soak = Bridge(tmp_path, sysfs, SECONDS["bridge"], SEED)
    figures = soak.run() | examine_rows(soak.log, "tick_torque_asked_nm")
    check("bridge", figures, tmp_path, 0.4)
    check_rows(figures)


@thorough
def test_a_wheel_script(tmp_path, sysfs):
    figures = WheelScript(tmp_path, sysfs, SECONDS["wheel_script"], SEED).run()
    logs = [examine_rows(log, "torque_asked_nm") for log in sorted(tmp_path.glob("*.mcap"))]
    check("wheel_script", figures | logs[-1], tmp_path, 0.4)
    assert len(logs) == figures["injected"]["script_raises"] + 1
    for log in logs:
        check_rows(log)


@thorough
def test_split_screen(tmp_path, sysfs, on_screen):
    soak = SplitScreen(tmp_path, sysfs, SECONDS["split_screen"], SEED)
    figures = soak.run(**on_screen) | examine_log(soak.log)
    check("split_screen", figures, tmp_path, 0.4)
    check_log(figures)


@thorough
def test_a_server(tmp_path, sysfs):
    soak = Server(tmp_path, sysfs, SECONDS["server"], SEED)
    figures = soak.run() | examine_rows(soak.log, "tick_torque_asked_nm")
    check("server", figures, tmp_path, 0.4)
    assert figures["complete"]
    assert figures["verified"] == figures["races"] == figures["injected"]["next_race"] + 1
