"""The guardian as a real process, holding an emulated wheel on which no effect ends by itself."""

import os
import signal
import time
from contextlib import suppress

import pytest
from msgspec.structs import replace

from drivers.clock import RealClock
from drivers.device import DeviceError
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import EmulatedWheel
from drivers.safety.guardian_link import GuardianLink, start_guardian
from tests.waiting import wait_until

pytestmark = pytest.mark.realtime


def push(motor, level):
    """The guardian may have zeroed a shared slot meanwhile, and a write may fail."""
    with suppress(DeviceError):
        motor.update(level)
        motor.play()


@pytest.fixture
def guardian():
    process, line = start_guardian()
    link = GuardianLink(line)
    yield process, link
    link.close()
    process.kill()
    process.wait()


@pytest.fixture
def wheel(guardian, each_driver):
    _, link = guardian
    driver = replace(each_driver, length_kept_by="nobody")
    wheel = EmulatedWheel(replace(wheel_models()["direct"], driver=driver), RealClock())
    motor = wheel.open_motor()
    with wheel.open_remote_motor() as handle:
        link.watch("", motor.effect_id, [handle.fileno()])
    wait_until(lambda: link.beat(time.monotonic_ns()) is None and link.ready)
    wait_until(lambda: push(motor, 1000) or link.beat(time.monotonic_ns()) or wheel.torque_nm)
    yield wheel
    wheel.close()


def test_it_clears_the_wheel_when_heartbeats_stop(guardian, wheel):
    wait_until(lambda: wheel.torque_nm == 0.0)
    assert guardian[0].poll() is None


def test_it_clears_a_second_effect_that_it_was_told_of(guardian, wheel):
    _, link = guardian
    second = wheel.open_motor()
    link.cover(second.effect_id)
    assert not link.ready
    wait_until(lambda: link.beat(time.monotonic_ns()) is None and link.ready)
    wait_until(
        lambda: push(second, -5000) or link.beat(time.monotonic_ns()) or wheel.torque_nm < 0.0
    )
    wait_until(lambda: wheel.torque_nm == 0.0)


def test_it_clears_the_wheel_and_exits_when_its_owner_goes(guardian, wheel):
    process, link = guardian
    link.close()
    assert process.wait(30) == 0
    assert wheel.torque_nm == 0.0


def test_it_is_out_of_reach_of_the_commands_signals(guardian, wheel):
    process, _ = guardian
    assert os.getpgid(process.pid) != os.getpgid(0)
    process.terminate()
    process.send_signal(signal.SIGINT)
    wait_until(lambda: wheel.torque_nm == 0.0)
    assert process.poll() is None


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGKILL, "died"), (signal.SIGSTOP, "stopped answering")]
)
def test_its_owner_notices_when_it_dies_or_hangs(guardian, wheel, number, cause):
    process, link = guardian
    process.send_signal(number)
    wait_until(lambda: cause in (link.beat(time.monotonic_ns()) or ""))


def test_a_wheel_that_it_cannot_open_is_reported(guardian, tmp_path):
    _, link = guardian
    link.watch(str(tmp_path / "event0"), 0)
    assert "has no hold" in wait_until(lambda: link.beat(time.monotonic_ns()))
    assert not link.ready
