"""`rig bridge` as a user runs it, with an emulated wheel and a socket for uinput."""

import json
import os
import shlex
import signal
import subprocess
import sys

import pytest

from drivers.permissions import uinput
from drivers.virtual.hiding import why_hiding_fails
from rig import doctor, open_log
from rig.bridge.settings import load_settings, settings_path
from tests.command import environment, run_rig
from tests.waiting import wait_until

BRIDGE = [sys.executable, "-m", "tests.rig.bridge.socket_game"]


@pytest.fixture
def can_hide():
    if cause := why_hiding_fails():
        pytest.skip(cause)


def run_bridge(*words):
    done = subprocess.run(
        [*BRIDGE, "--json", *map(str, words)], env=environment(), stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=60,
    )  # fmt: skip
    assert "Traceback" not in done.stderr
    return done.returncode, json.loads(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--seconds", "soon"], "--seconds"),
        (["--usb-id", "G29"], "not a USB id"),
        (["--emulate", "direct", "--max-torque-nm", "8"], "can break a wrist"),
        (["--emulate", "gear", "--", "no-such-game", "--help"], "no such program"),
    ],
)
def test_bad_usage_is_one_object_and_one_plain_message(words, cause):
    done = run_rig("bridge", "--json", *words)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert cause in json.loads(done.stdout)["error"] and cause in done.stderr


def test_the_doctor_warns_of_a_missing_uinput(monkeypatch, tmp_path):
    monkeypatch.setattr(uinput, "UINPUT_NODE", tmp_path / "uinput")
    finding = doctor.check_bridge()
    assert finding.status == "warning" and "modprobe uinput" in finding.fix


def test_the_rule_for_uinput_can_be_left_out():
    assert "/70-rig-uinput.rules" in run_rig("udev").stdout
    assert "uinput" not in run_rig("udev", "--no-uinput").stdout


@pytest.mark.realtime
def test_with_no_game_it_says_what_is_not_protected_and_starts_disarmed():
    code, summary, said = run_bridge("--seconds", 0.3)
    assert code == 0 and "NOT PROTECTED" in said
    log = open_log(summary["log"])
    assert log.complete and len(log) == summary["frames"] and summary["updates"]
    assert log["torque_constant_nm"].max() > 2.0 and not log["tick_torque_sent_nm"].any()


@pytest.mark.realtime
def test_it_ends_with_its_game_whose_output_stays_out_of_the_object(can_hide):
    script = 'echo "$SDL_JOYSTICK_WHEEL_DEVICES $1"; exit 3'
    code, summary, said = run_bridge("--usb-id", "1209:FFB0", "sh", "-c", script, "sh", "--arm")
    assert (code, summary["game"], summary["game_exit_code"]) == (1, "sh", 3)
    assert (
        "0x1209/0xffb0 --arm" in said and "NOT PROTECTED" not in said and "Motor armed" not in said
    )


@pytest.mark.realtime
def test_ctrl_c_ends_the_bridge_and_its_game_in_good_order(can_hide):
    command = [*BRIDGE, "--json", "sh", "-c", "echo started; exec sleep 60"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(), start_new_session=True, **pipes) as bridge:
        assert b"started\n" in bridge.stderr
        os.killpg(bridge.pid, signal.SIGINT)
        summary = json.loads(bridge.communicate(timeout=60)[0])
    assert (bridge.returncode, summary["game_exit_code"]) == (0, -signal.SIGINT)
    assert open_log(summary["log"]).complete


@pytest.mark.realtime
def test_keys_arm_tune_and_disarm_under_live_meters_and_the_settings_are_kept(tmp_path, can_hide):
    def tmux(*words):
        command = ["tmux", "-u", "-S", tmp_path / "tmux", *words]
        return subprocess.run(command, env=environment(), capture_output=True, text=True).stdout

    def press(keys, then):
        if keys:
            tmux("send-keys", keys)
        wait_until(lambda: then in tmux("capture-pane", "-pJ"), 30)

    name = "[red]a/b"
    command = shlex.join([*BRIDGE, "--game", name, "--", "sleep", "60"])
    tmux("new-session", "-d", "-x", "100", "-y", "50", f"{command}; echo code $?; sleep 60")
    try:
        press("", f"rig bridge: {name}")
        press("Enter", "100% lower its gain")
        press("+", "100% lower strength")
        press("Space", " DISARMED ")
        press("q", "code 0")
    finally:
        tmux("kill-server")
    assert load_settings(settings_path(name)).strength == 1.05


@pytest.mark.realtime
def test_the_benchmark_gives_a_delay_each_way():
    figures = json.loads(run_rig("bench", "bridge", "--seconds", 1, "--json").stdout)["figures"]
    assert [(one["name"], one["limit"]) for one in figures[:2] if one["value"] > 0] == [
        ("bridge_wheel_to_game_p99", 1.0),
        ("bridge_game_to_gate_p99", 1.0),
    ]
