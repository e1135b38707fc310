"""Twenty minutes on the real clock; in CI, each kind of fault once."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.drivers.fake_sysfs import FakeSysfs
from tests.pulse import null_sink
from tests.soak.disks import disk_in
from tests.soak.figures import check_cap, check_flat, check_log, examine_log, show
from tests.soak.real import Real
from tests.soak.script import SEED
from tests.sweeps import ACCEPTANCE
from tests.xvfb import private_screen

pytestmark = pytest.mark.realtime

SECONDS = 20 * 60 if ACCEPTANCE else 0
LONGEST_FORCE_S = 0.2  # as in the kernel lab


def test_the_invariants_hold_through_real_minutes_of_faults(tmp_path, monkeypatch):
    with (
        # Not pytest's folder, whose path can be too long for a socket.
        tempfile.TemporaryDirectory(prefix="rig-soak-") as devices,
        private_screen(320, 180) as screen,
        null_sink() as sink,
        disk_in(tmp_path, may_mount=ACCEPTANCE) as disk,
    ):
        soak = Real(tmp_path, FakeSysfs(Path(devices), monkeypatch), disk, SECONDS, SEED)
        figures = soak.run(DISPLAY=screen.display, XDG_SESSION_TYPE="x11", **sink.environment)
        figures |= examine_log(disk.log)
    (tmp_path / "figures.json").write_text(json.dumps(figures))
    ends = {name: [samples[0], samples[-1]] for name, samples in figures["vitals"].items()}
    show(figures | {"vitals": ends})

    check_cap(figures)
    assert figures["unrenewed_s"] <= LONGEST_FORCE_S
    assert max(map(max, figures["after_freeze_s"].values())) <= LONGEST_FORCE_S
    for name, samples in figures["vitals"].items():
        check_flat(f"the {name}", samples)
    check_log(figures)
    assert not any(figures["false_readings"].values())
    assert figures["forced_share"] > (0.6 if ACCEPTANCE else 0.0)
