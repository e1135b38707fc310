"""What the loop's process adds to the gate's own faults, run here on the virtual clock."""

import gc
import signal
import time

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from calibration.hardware.live_rig import LiveRig
from drivers.clock import RealClock, VirtualClock
from drivers.device import DeviceError
from rig.loop.main import Lines, Loop
from rig.protocol.drive_config import FromLoop, Progress, Start
from rig.protocol.frame import RIG_DTYPE
from rig.protocol.messages import Keys
from rig.protocol.sockets import drain, socket_pair
from rig.racing.drive_request import DriveRequest
from rig.supervisor.launch import make_plan
from tests.calibration.rigs import G29


@pytest.fixture
def last_progress(monkeypatch):
    for module, name in ((gc, "disable"), (gc, "freeze"), (signal, "signal")):
        monkeypatch.setattr(module, name, lambda *_: None)

    def run(seconds, has_motor=False):
        request = DriveRequest(emulate="belt", autopilot=True, fast=True, arm=True, seconds=seconds)
        plan = make_plan(request)[0]
        plan = replace(plan, rigs=(replace(plan.rigs[0], motor=G29 if has_motor else None),))
        (supervisor, ours), (recorder, unread), (view, window) = (socket_pair() for _ in range(3))
        unread.close()
        ours.send(msgspec.msgpack.encode(Start("autopilot", None)))
        publish = Loop._publish

        def speak_once(loop, message):
            if not loop._published:
                window.send(msgspec.msgpack.encode(Keys()))
            publish(loop, message)

        with supervisor, ours, recorder, view, window, monkeypatch.context() as patch:
            patch.setattr(Loop, "_publish", speak_once)
            Loop(plan, Lines(supervisor, None, {"recorder": recorder, "view": view})).run()
            reports = [msgspec.msgpack.decode(each, type=FromLoop) for each in drain(ours)]
        return [report for report in reports if isinstance(report, Progress)][-1]

    return run


@pytest.mark.usefixtures("each_driver")
def test_a_real_motor_is_not_left_armed_behind_a_silent_window(last_progress):
    assert not last_progress(1.9, has_motor=True).fault
    assert "window stopped answering" in last_progress(2.2, has_motor=True).fault
    assert not last_progress(2.2).fault


@pytest.mark.usefixtures("each_driver")
def test_a_real_motor_cannot_be_armed_again_behind_a_silent_window(last_progress, monkeypatch):
    take_keys = Loop._take_keys

    def arm_again(loop):
        take_keys(loop)
        if loop._published == 140:
            loop._drive.obey("disarm")
            loop._drive.obey("arm")

    monkeypatch.setattr(Loop, "_take_keys", arm_again)
    assert "window stopped answering" in last_progress(2.5, has_motor=True).fault


def test_real_devices_are_not_opened_for_a_drive_that_is_not_paced():
    plan = make_plan(DriveRequest(fast=True))[0].rigs[0]
    with pytest.raises(DeviceError, match="faster than real time"):
        LiveRig(plan, None, print).open(VirtualClock())


@pytest.mark.usefixtures("each_driver")
def test_waking_from_sleep_faults_the_gate_and_causes_no_burst(last_progress, monkeypatch):
    monkeypatch.setattr(VirtualClock, "was_suspended", lambda clock: clock.now_ns() > 1e9)
    progress = last_progress(1.5)
    assert (progress.fault, progress.frames) == ("the computer was asleep", 90)


def test_a_ticks_work_is_logged_with_the_next_and_includes_the_chores(last_progress, monkeypatch):
    monkeypatch.setattr(Loop, "_take_keys", lambda loop: loop._clock.advance(300_000))
    work_s = np.frombuffer(last_progress(0.5).frame, RIG_DTYPE, 1)[0]["tick_work_s"]
    assert work_s == pytest.approx([0, 0, 0, 0, 0, 0, 300e-6, 0])


def test_sleep_is_seen_as_the_boot_clock_running_ahead(monkeypatch):
    clock, read = RealClock(), time.clock_gettime_ns
    assert not clock.was_suspended()
    monkeypatch.setattr(time, "clock_gettime_ns", lambda which: read(which) + 8 * 3600 * 10**9)
    assert [clock.was_suspended(), clock.was_suspended()] == [True, False]
