"""The live dashboard and its keys, on a real pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios

import pytest

from tests.command import PATIENCE_S, RIG, environment
from tests.waiting import wait_until

pytestmark = pytest.mark.realtime


def test_keys_arm_disarm_pause_and_quit_but_one_typed_ahead_does_not_arm():
    ours, theirs = pty.openpty()
    settings, shown = termios.tcgetattr(theirs), bytearray()

    def shows(text):
        while select.select([ours], [], [], 0)[0]:
            shown.extend(os.read(ours, 65536))
        return text.encode() in shown

    os.write(ours, b"\n")
    with subprocess.Popen(
        ["setsid", "--ctty", *RIG, "drive", "--emulate", "belt", "--no-view", "--no-audio"],
        env=environment(TERM="xterm", TTY_INTERACTIVE="1"),
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    ) as process:
        try:
            wait_until(lambda: shows("DISARMED") and shows("km/h"), PATIENCE_S)
            assert not shows("Arming")
            steps = [b"p", "PAUSED"], [b"\n", "Arming"], [b" ", "Motor disarmed"], [b"q", "Log: "]
            for key, answer in steps:
                shown.clear()
                os.write(ours, key)
                wait_until(lambda answer=answer: shows(answer))
            assert process.wait(PATIENCE_S) == 0
        finally:
            process.kill()
    assert termios.tcgetattr(theirs) == settings
    os.close(ours), os.close(theirs)
