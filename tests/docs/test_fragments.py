"""The manual's examples that are parts of rig's own source, each in the place that it is for."""

import math
from types import SimpleNamespace

import pytest

import rig
from calibration.cert import limits
from calibration.cert.checks import CHECKS
from calibration.cert.context import BenchContext, Check
from rig.menu.pages import Item, Section
from sim.compiler import kernel
from tests.calibration.cert.runs import check_of, unit_of
from tests.docs.manual import example
from tests.rig.supervisor.test_new_consumer import drive_with_consumer
from tests.sweeps import thorough


def test_a_new_check(monkeypatch):
    names = vars(limits) | {"BenchContext": BenchContext, "math": math}
    exec(example("cert.md", "class CoastLimits"), names)
    check = Check("coast", names["CoastLimits"], True, names["coast"], 3.0)
    monkeypatch.setitem(CHECKS, "coast", check)
    assert check_of(unit_of("belt"), "coast").verdict == "pass"


@thorough
def test_a_new_consumer(tmp_path):
    drive_with_consumer(tmp_path, example("channels.md", "from rig.protocol"), lossless=True)
    frame, distance_m = (tmp_path / "distance.txt").read_text().split()[-2:]
    log = rig.open_log(tmp_path / "drive.mcap")
    assert (int(frame), float(distance_m)) == (600, pytest.approx(log["distance_m"][-1]))


def test_a_new_menu_page():
    horn = SimpleNamespace(hz=440, step=print)
    row = eval(example("menus.md", "Item("), {"Item": Item, "Section": Section, "horn": horn})
    assert row.opens.items() == [Item("Pitch", "440 Hz", step=print)]


def test_a_new_rule(monkeypatch):
    """Uncompiled. tests/sim/race/test_new_rule.py races under such a rule."""
    monkeypatch.setattr(kernel, "KERNEL_FUNCTIONS", [])
    exec(example("racing.md", "from sim.compiler"), names := {})
    racer = SimpleNamespace(score=0.0)
    for speed_mps in (20.0, 50.0, 30.0):
        names["RULE"].keep_score(None, SimpleNamespace(speed_mps=speed_mps), racer)
    assert racer.score == 50.0
