"""Every saved format in the manual has a sample of each of its versions, which a test opens."""

import re
from pathlib import PurePath

import pytest

from tests.command import ROOT

TESTS = ROOT / "tests"
# By the manual's name for it: a sample of each version, from the first in which it was saved.
SAMPLES = {
    "Profile": ["profile-1.toml", "profile-2.toml"],
    "Device table": ["devices-1.toml"],
    "Device report": ["device-report-1.json"],
    "Remembered menu choices": ["format-1.toml", "format-2.toml"],
    "Seat and screens": ["seat-1.toml"],
    "A game's settings": ["settings-1.toml"],
    "Tune, or named set-up": ["tune.toml", "tune-2.toml"],
    "A vehicle's look": ["look-1.toml"],
    "Car": ["car.toml", "car-2.toml"],
    "Bike, hover craft or pod": ["bike-2.toml", "hover-2.toml", "pod-2.toml"],
    "Track": ["track.toml", "track-2.toml"],
    "Arena": ["arena-2.toml"],
    "Mode": ["mode.toml", "mode-2.toml"],
    "An FMU's map": ["fmu-map-v1.toml"],
    "Sweep results": ["sweep-v1.jsonl"],
    "Cert plan": ["plan-1.toml", "plan-2.toml"],
    "A maker's emulated wheel": ["wheel-1.toml"],
    "Log": ["drive-1.mcap", "drive-2.mcap"],
    "Bridge log": ["bridge-1.mcap"],
    "A script's wheel log": ["wheel-v1.mcap"],
    "Replay-only copy": ["format-1.replay", "format-2.replay"],
    "Record": ["format-1.json", "format-2.json"],
    "Invite": ["format-1.invite"],
    "Rotation of races": ["rotation-1.toml"],
    "Receipt": ["race-1.receipt.json"],
    "Ladder": ["ladder-1.sqlite"],
    "A server's key": ["server-key-1.json"],
    "A driver's key": ["driver-key-1.json"],
    "Cert report": ["report-1.json", "report-2.json"],
    "Lot summary": ["summary-1.json"],
    "Wheels that passed the fail-safe check": ["fail-safe-1.json"],
    "Home-made controls' lines": ["serial_lines-1.txt"],
}


def test_every_format_in_the_manual_has_samples():
    table = (ROOT / "docs/formats.md").read_text().partition("\n## ")[0]
    assert re.findall(r"^\| (.+?) \|", table, re.MULTILINE)[1:] == list(SAMPLES)


@pytest.mark.parametrize("name", [name for names in SAMPLES.values() for name in names])
def test_a_sample_is_kept_and_a_test_names_it(name):
    assert len(list(TESTS.rglob(name))) == 1
    others = (path for path in TESTS.rglob("test_*.py") if path.parent != PurePath(__file__).parent)
    assert any(re.search(rf"[\"/]{re.escape(name)}\"", path.read_text()) for path in others)
