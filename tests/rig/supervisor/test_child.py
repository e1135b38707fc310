"""The supervisor's hold on a child. The time that has passed is given, so nothing here sleeps."""

import os
import signal
import subprocess

import pytest

from rig.protocol.consumers import CONSUMERS
from rig.protocol.sockets import setup_file
from rig.supervisor.child import Child
from tests.command import ROOT, is_gone
from tests.rig.log.drives import make_setup
from tests.waiting import wait_until


@pytest.fixture
def recorder(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    setup, said = setup_file(make_setup(tmp_path / "drive.mcap")), []
    child = Child(CONSUMERS[0], 0, setup, said.append)
    wait_until(lambda: child.look(0.0) or child.ready)
    yield child, child._process.pid, said
    child.finish(0.0)
    os.close(setup)


def stop(child, pid):
    os.kill(pid, signal.SIGSTOP)
    os.waitid(os.P_PID, pid, os.WSTOPPED)
    child.look(0.0)  # for its last heartbeat


def test_a_recorder_is_left_alone_while_the_loop_keeps_its_frames(recorder):
    child, pid, said = recorder
    stop(child, pid)
    child.look(29.0)
    os.kill(pid, signal.SIGCONT)
    assert os.waitid(os.P_PID, pid, os.WCONTINUED | os.WEXITED).si_code == os.CLD_CONTINUED

    stop(child, pid)
    child.look(31.0)
    wait_until(lambda: child.look(0.0))
    assert said == ["The recorder stopped (it hung) and is being restarted."]


def test_one_that_outlives_its_killing_is_neither_waited_for_nor_doubled(recorder, monkeypatch):
    child, pid, said = recorder
    stop(child, pid)
    with monkeypatch.context() as stalled_disk:
        stalled_disk.setattr(subprocess.Popen, "kill", lambda process: None)
        stalled_disk.setattr(subprocess.Popen, "wait", lambda *_: pytest.fail("it waited"))
        assert not any(child.look(10.0) for _ in range(9))
    assert [line.split(",")[0] for line in said] == ["The recorder is stuck"]

    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: child.look(0.0))
    assert child.restarts == 1


def test_one_that_ends_with_the_drive_is_not_restarted(recorder):
    child, pid, said = recorder
    child.loop_end.close()
    wait_until(lambda: is_gone(pid))
    assert not child.look(0.0)
    assert not said
