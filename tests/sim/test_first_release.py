"""With the same controls, physics version 1 gives the first release's results, bit for bit."""

import json
from pathlib import Path

import pytest

from tests.sim.first_release import DRIVES, digests

RECORDED = json.loads((Path(__file__).parent / "samples" / "drives-1.json").read_text())


@pytest.mark.parametrize("name", RECORDED["drives"])
def test_a_drive_equals_the_first_releases(name):
    assert digests(DRIVES[name], RECORDED["channels"].split()) == RECORDED["drives"][name]
