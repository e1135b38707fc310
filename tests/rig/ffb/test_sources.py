"""A new source of force is one file and one line of the table."""

import importlib

import pytest

from rig.ffb.sources import SOURCES
from tests.rig.loop.virtual import VirtualDrive

NEW_FILE = """
from drivers.safety.force_loop import Force


class Crosswind:
    def force(self, now_ns, rim):
        return Force(now_ns, torque_nm=0.7)
"""


def test_a_source_in_the_table_reaches_the_motor_through_the_gate(tmp_path, monkeypatch):
    def torque_beyond_the_cars_nm():
        rig = VirtualDrive(driver="keyboard")
        assert not rig.run(0.5).wheel.torque_nm
        rig.drive.obey("arm")
        asked_nm = rig.run(5.0).channel("torque_asked_nm")[-1]
        assert rig.wheel.torque_nm == pytest.approx(asked_nm, abs=0.01)
        return asked_nm - sum(rig.drive.host.feedback.parts)

    assert torque_beyond_the_cars_nm() == pytest.approx(0.0, abs=0.01)
    (tmp_path / "crosswind.py").write_text(NEW_FILE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(SOURCES, "wind", lambda _: importlib.import_module("crosswind").Crosswind())
    assert torque_beyond_the_cars_nm() == pytest.approx(0.7, abs=0.01)
