"""A base's own stop, over a real pseudo-terminal, in each command that turns a motor."""

import time
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import pytest

from calibration.cert.bench import Bench
from calibration.cert.device_under_test import Watcher
from calibration.cert.plan import load_plan
from calibration.cert.results import CheckError
from calibration.hardware import connected
from calibration.hardware.base_thread import BaseThread
from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached
from calibration.hardware.live_rig import LiveRig
from calibration.hardware.open_motor import TorqueOptions, open_emulated_gate
from calibration.hardware.selection import HardwareOptions, choose
from calibration.profile.document import Document
from calibration.profile.store import load_profile
from drivers.base import settings as base_settings
from drivers.base.serial.bases import open_base
from drivers.clock import RealClock
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import EmulatedWheel
from rig.calibrate.hardware import RealHardware
from rig.cert.hardware import RealUnit
from rig.cli.driving import parse_hardware
from tests.drivers.base.serial.firmware import Cable, OpenFFBoardFirmware
from tests.drivers.fake_sysfs import FakeSysfs
from tests.rig.loop.virtual import VirtualDrive
from tests.waiting import wait_until

pytestmark = pytest.mark.usefixtures("each_driver")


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
def keep(board, rig, said, *settings):
    base = open_base(board.cable.identity(*board.usb_id))
    device = OpenDevice(rig.wheel, rig.gate, base_settings.SerialSettings(base))
    base_thread = BaseThread(device, said.append)
    base_thread.start(parse_hardware("evdev", None, settings, None), None)
    with closing(base), closing(base_thread):
        yield Attached("wheel", device, base_thread)


def test_a_runaway_engages_the_boards_stop_and_only_the_user_releases_it(board):
    rig, said = VirtualDrive(), []
    with keep(board, rig, said) as attached:
        rig.station._take(attached)
        rig.gate.arm()
        rig.run(3.0).gate.fault("something other than the rim")
        rig.run(0.1).gate.disarm()
        assert not attached.device.stop_after_runaway()
        assert board.registers["main.0.estop"] == 0

        rig.gate.arm()
        rig.wheel.rim.hands, rig.wheel.rim.speed_rad_s = None, 45.0
        assert "spun" in rig.run(0.1).gate.cause
        wait_until(lambda: any("--base-setting stop=0" in str(line) for line in said))
        rig.gate.disarm()
        rig.run(0.1)
    assert board.registers["main.0.estop"] == 1

    with keep(board, VirtualDrive(), said, "stop=0"):
        assert board.registers["main.0.estop"] == 0


@pytest.fixture
def plugged(board, tmp_path, monkeypatch):
    """The board as discovery finds it. An emulated wheel stands in for its event node alone."""
    sysfs = FakeSysfs(tmp_path, monkeypatch)
    sysfs.tty(sysfs.add_wheel("1209:ffb0").parents[1], board.cable.node)
    wheel = EmulatedWheel(wheel_models()["direct"], RealClock())
    stand_ins = {
        "open_input": lambda identity: setattr(wheel, "identity", identity) or wheel,
        "open_gate": lambda _, profile, torque, __: open_emulated_gate(
            wheel, profile, torque, None
        ),
    }
    for name in ("require_free", "running_guardian", "ask_for_real_time", "gc"):
        stand_ins[name] = MagicMock()
    for name, stand_in in stand_ins.items():
        monkeypatch.setattr(connected, name, stand_in)
    return board


def in_a_drive(stack, act, said):
    rig = stack.enter_context(
        closing(LiveRig(choose(None, HardwareOptions()), Mock(), said.append))
    )
    rig.open(RealClock())
    act(rig.gate)
    if rig.gate.runaways:
        wait_until(lambda: rig.poll(time.monotonic_ns()) or "stop=0" in "".join(said))


def in_cert(stack, act, said):
    unit = RealUnit(stack, None, TorqueOptions())
    bench = Bench(unit, load_plan("generic", "direct").limits, None, Watcher())
    bench.open_motor()
    act(bench.gate)
    with pytest.raises(CheckError) as stopped:
        bench.tick()
    said.append(str(stopped.value))


def in_calibration(stack, act, said):
    hardware = RealHardware(stack, Document.parse("empty", "version = 1"), [], [], said.append)
    with hardware.gate(hardware.present[0].identity, load_profile(None, hardware.present)) as gate:
        act(gate)


@pytest.mark.parametrize("command", [in_a_drive, in_cert, in_calibration])
@pytest.mark.parametrize(("how", "stops"), [("runaway", 1), ("fault", 0)])
def test_every_command_engages_the_stop_once_after_a_runaway_and_says_so(
    plugged, command, how, stops
):
    said = []
    with ExitStack() as stack:
        command(stack, lambda gate: getattr(gate, how)("it spun"), said)
        assert plugged.registers["main.0.estop"] == stops
    assert plugged.heard.count(b"estop=") == "".join(said).count("stop=0") == stops


def test_a_runaway_in_a_commands_last_moment_is_stopped_on_closing(plugged):
    with ExitStack() as stack:
        unit = RealUnit(stack, None, TorqueOptions())
        unit.open_motor().runaway("it spun")
    assert plugged.registers["main.0.estop"] == 1
    assert "stop=0" in unit.notes[-1]
