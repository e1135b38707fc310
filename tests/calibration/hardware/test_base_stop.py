"""A base's own stop, over a real pseudo-terminal, beside a drive on the virtual clock."""

import time
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from calibration.hardware.base_thread import BaseThread
from calibration.hardware.hotplug_thread import Attached
from drivers.base import settings as base_settings
from drivers.base.serial.bases import open_base
from rig.cli.driving import parse_hardware
from tests.drivers.base.serial.firmware import Cable, OpenFFBoardFirmware
from tests.rig.loop.virtual import VirtualDrive
from tests.waiting import wait_until


@pytest.fixture
def board(monkeypatch):
    """The firmware runs whenever its host waits for it."""
    with closing(Cable()) as cable:
        firmware = OpenFFBoardFirmware(cable)
        waiting = SimpleNamespace(
            sleep=lambda _: firmware.sleep_until(firmware.now_ns() + 1),
            monotonic=time.monotonic,
            monotonic_ns=time.monotonic_ns,
        )
        monkeypatch.setattr(base_settings, "time", waiting)
        yield firmware


@contextmanager
def keep(board, said, *settings):
    base = open_base(board.cable.identity(*board.usb_id))
    base_thread = BaseThread(base_settings.SerialSettings(base), said.append)
    base_thread.start(parse_hardware("evdev", None, settings, None), None)
    with closing(base), closing(base_thread):
        yield base_thread


def test_a_runaway_engages_the_boards_stop_and_only_the_user_releases_it(board):
    rig, said = VirtualDrive(), []
    with keep(board, said) as base_thread:
        rig.station._take(Attached("wheel", rig.wheel, rig.gate, base_thread))
        rig.gate.arm()
        rig.run(3.0).gate.fault("something other than the rim")
        rig.run(0.1).gate.disarm()
        assert base_thread.runaways == 0

        rig.gate.arm()
        rig.wheel.rim.hands, rig.wheel.rim.speed_rad_s = None, 45.0
        assert "spun" in rig.run(0.1).gate.cause
        wait_until(lambda: any("--base-setting stop=0" in str(line) for line in said))
        rig.gate.disarm()
        rig.run(0.1)
    assert board.registers["main.0.estop"] == 1

    with keep(board, said, "stop=0"):
        assert board.registers["main.0.estop"] == 0
