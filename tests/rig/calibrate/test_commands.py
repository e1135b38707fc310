"""`rig calibrate` and `rig profile`, as a user runs them."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import termios

import pytest
from msgspec.structs import replace

from calibration.guided.flow import STEPS
from calibration.profile.store import load_profile, profile_path
from drivers.device import Identity
from drivers.discovery.scan import Found
from drivers.emulated.rigs import standard_rig
from rig.calibrate import command, screen
from rig.cli.calibrate import ONLY_HELP
from rig.cli.main import main
from rig.terminal.console import printable
from tests.calibration.profile.test_editing import SAMPLE
from tests.calibration.profile.test_importers import OVERSTEER
from tests.sweeps import ACCEPTANCE

OLD = "# my notes\nversion = 1\n[feel]\nroad = 0.5 # too busy otherwise\n"
PROMPTS_IN_ALL = 37


@pytest.fixture
def rig(monkeypatch, capsys):
    def rig(*arguments):
        monkeypatch.setattr(sys, "argv", ["rig", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code, *capsys.readouterr()

    monkeypatch.setattr("calibration.hardware.selection.scan_all", list)
    monkeypatch.setattr("drivers.discovery.scan.scan_without_input", lambda _: [])
    return rig


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(OLD)
    return path


def test_an_emulated_calibration_is_saved_apart_and_exported(rig, tmp_path):
    code, out, _ = rig("calibrate", "--emulate", "gear", "--json")
    report = json.loads(out)
    assert (code, report["saved"], report["emulated"]) == (0, True, True)
    assert report["profile"]["wheel"]["inertia_kg_m2"] == pytest.approx(0.02, rel=0.15)
    assert not profile_path(None).exists()
    shown = json.loads(rig("profile", "show", "--emulate", "gear", "--json")[1])
    assert shown["profile"] == report["profile"]
    assert "emulated-gear" in rig("profile", "list")[1]

    table = tmp_path / "gear.lut"
    assert rig("profile", "export", table, "--profile", "emulated-gear")[0] == 0
    assert rig("profile", "export", table, "--profile", "emulated-gear")[0] == 2
    assert rig("profile", "import", table)[0] == 0
    assert 0.12 < load_profile(None, []).wheel.force_curve[2][1] < 0.17


def test_recalibrating_and_importing_keep_the_users_comments(rig, old, tmp_path):
    assert rig("calibrate", "--emulate", "belt", "--profile", old, "--only", "Brake")[0] == 0
    (tmp_path / "a.ini").write_text(OVERSTEER)
    assert "Left out:" in rig("profile", "import", tmp_path / "a.ini", "--profile", old)[1]
    assert old.read_text().startswith(OLD) and "[axes.brake]" in old.read_text()
    assert rig("profile", "validate", old)[0] == 0


def test_an_emulated_calibration_does_not_replace_a_real_rigs(rig, old):
    old.write_text(SAMPLE)
    code, _, error = rig("calibrate", "--emulate", "belt", "--profile", old)
    assert (code, old.read_text()) == (2, SAMPLE) and "real rig's" in error


@pytest.mark.parametrize("prompt", range(PROMPTS_IN_ALL) if ACCEPTANCE else [3, 5])
def test_an_interrupt_leaves_the_old_profile_whole_and_the_motor_slack(
    rig, old, monkeypatch, prompt
):
    rigs, asked = [], []

    def stubborn_rig(model, clock):
        rigs.append((standard_rig(replace(model, honours_length=False), clock), clock))
        return rigs[0][0]

    def read_key(_):
        moving = asked[-1].verb == "keep_clear" and asked[-1].subject != "starting"
        if len(asked) > prompt and (rigs[0][0].wheel.torque_nm or not moving):
            raise KeyboardInterrupt

    monkeypatch.setattr(command, "standard_rig", stubborn_rig)
    monkeypatch.setattr(screen.Screen, "ask", lambda _, title, one: asked.append(one))
    monkeypatch.setattr(screen.Screen, "read_key", read_key)
    only = [] if ACCEPTANCE else ["--only", "brake,force"]
    code, _, error = rig("calibrate", "--emulate", "direct", "--profile", old, *only)
    assert (code, old.read_text(), list(old.parent.iterdir())) == (1, OLD, [old])
    assert "Nothing was saved" in error
    emulated, clock = rigs[0]
    clock.advance(10_000_000)
    assert emulated.wheel.torque_nm == 0.0


@pytest.mark.parametrize("how", [b"q", signal.SIGTERM])
def test_leaving_puts_the_terminal_back(old, how):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    process = subprocess.Popen(
        [
            "setsid",
            "--ctty",
            sys.executable,
            "-m",
            "rig",
            "calibrate",
            "--emulate",
            "gear",
            "--profile",
            old,
        ],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    seen = b""
    while process.poll() is None:
        seen += os.read(ours, 65536) if select.select([ours], [], [], 0.05)[0] else b""
        if b"LEFT" in seen and how:
            os.write(ours, how) if how == b"q" else process.send_signal(how)
            how = how if how == b"q" else None  # A key that comes with a new prompt is dropped.
    assert (process.returncode, old.read_text()) == (1, OLD)
    assert termios.tcgetattr(theirs) == before
    os.close(ours), os.close(theirs)


def test_a_wheel_in_a_boot_mode_is_named_and_nothing_is_saved(rig, monkeypatch):
    identity = Identity("Thrustmaster FFB Wheel", 0x044F, 0xB65D, "evdev")
    found = Found(identity, False, True, True, frozenset([0]), frozenset([288]))
    monkeypatch.setattr("calibration.hardware.selection.scan_all", lambda: [found])
    code, _, error = rig("calibrate")
    assert code == 1 and found.model.title in error and found.model.remedy in error
    assert not profile_path(None).exists()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["calibrate"], 1, "--emulate"),
        (["calibrate", "--only", "horn"], 2, "no step `horn`"),
        (["calibrate", "--raw-hid", "1234:5678"], 2, "no raw HID device"),
        (["calibrate", "--emulate", "gear", "--profile", "/dev/null/a"], 2, "cannot be written"),
        (["profile", "validate", "nope"], 2, "no profile named nope"),
        (["profile", "export", "a.csv"], 2, ".toml or .lut"),
        (["profile", "import", "nope.lut"], 2, "cannot be read"),
        (["profile", "import", "a", "--device", "g29"], 2, "USB id"),
    ],
)
def test_mistakes_get_one_plain_line(rig, arguments, code, message):
    outcome = rig(*arguments)
    assert outcome[0] == code and message in outcome[2] and outcome[2].count("\n") == 1


def test_the_help_names_every_step():
    assert all(name in ONLY_HELP for name in STEPS)


def test_a_devices_name_cannot_steer_the_terminal():
    assert printable("[red]\x1b[2Jwheel") == "[red]?[2Jwheel"
