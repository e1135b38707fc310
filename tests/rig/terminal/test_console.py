"""The keys that start and stop a motor in calibration and cert, on a pseudo-terminal."""

import io
import os
import pty
import select
import signal
import termios

import pytest

from calibration.cert.device_under_test import OperatorPrompt
from rig.calibrate.screen import Screen
from rig.cert.terminal import CertTerminal


@pytest.fixture
def press(monkeypatch):
    """Put a terminal on standard input. Return a function that types at it."""
    ours, theirs = pty.openpty()
    before = os.dup(0)
    os.dup2(theirs, 0)
    monkeypatch.setattr("rig.terminal.console.has_keyboard", lambda: True)

    def press(keys):
        os.write(ours, keys.encode())
        assert select.select([0], [], [], 10)[0], "the terminal holds keys back until Enter"

    yield press
    os.dup2(before, 0)
    for descriptor in (ours, theirs, before):
        os.close(descriptor)


@pytest.mark.parametrize(("keys", "arms"), [("A", True), ("\x1b[A", False), ("a paste", False)])
def test_only_the_key_itself_arms_a_calibration(press, keys, arms):
    with Screen(io.StringIO()) as screen:
        press(keys)
        read = list(iter(screen.read_key, None))
    assert read, "whatever it is, it must stop a motor that runs"
    assert ("a" in read) == arms


def test_one_enter_too_many_does_not_arm_the_bench(press):
    terminal = CertTerminal()
    with terminal.showing():
        terminal.ask(OperatorPrompt("hands_off", "", "Arm?", arms=True))
        for key, answer in (("\n", None), ("a", True)):
            press(key)
            assert (terminal.stop_cause(), terminal.answer(0)) == ("", answer)
        press(" ")
        assert terminal.stop_cause() == "the operator stopped it"


def test_keys_still_stop_the_motor_after_ctrl_z_and_fg(press):
    shells = termios.tcgetattr(0)
    with Screen(io.StringIO()) as screen:
        termios.tcsetattr(0, termios.TCSANOW, shells)
        signal.raise_signal(signal.SIGCONT)
        assert screen.read_key(), "the return itself stops it"
        press("x")
        assert screen.read_key() == "x"
    assert termios.tcgetattr(0) == shells
