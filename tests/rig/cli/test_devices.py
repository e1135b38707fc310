"""The device commands without hardware. The lab runs them on real drivers."""

import errno
import fcntl
import itertools
import json
import subprocess
import sys
import zlib

import pytest
from rich.console import Console
from typer.testing import CliRunner

from calibration.hardware.selection import HardwareOptions, choose
from drivers.device import AXIS, BUTTON, AxisRange, Event
from drivers.discovery.scan import scan
from rig import doctor as checkup
from rig.cli.main import app
from rig.errors import UsageError
from rig.monitor.screen import draw
from rig.monitor.watch import AxisTrace, Watch
from tests.drivers.base.serial.firmware import Cable
from tests.drivers.fake_sysfs import FakeSysfs
from tests.waiting import wait_until


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return FakeSysfs(tmp_path, monkeypatch)


def invoke(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_no_devices_is_no_error(machine):
    assert json.loads(invoke("devices", "--json").stdout) == {"devices": []}
    assert "No wheel" in invoke("devices").stdout


def test_a_name_that_looks_like_markup_stays_text(machine):
    machine.add_wheel("046d:c260", name="[/red] wheel")
    for command in (["devices"], ["doctor"], ["monitor", "--seconds", "0.1"]):
        assert "[/red] wheel" in invoke(*command).stdout


def test_the_doctor_fails_on_a_fault_and_not_on_a_warning(machine, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    result = invoke("doctor", "--json")
    warnings = [one for one in json.loads(result.stdout)["findings"] if one["status"] == "warning"]
    assert result.exit_code == 0
    assert {"devices", "display"} <= {one["check"] for one in warnings if one["fix"]}

    machine.usb("046d:c261")
    assert invoke("doctor", "--json").exit_code == 1


@pytest.mark.parametrize(
    ("probe", "status", "said"),
    [
        ("print('Speakers')", "ok", "Speakers"),
        ("raise OSError('PortAudio library not found')", "warning", "libportaudio2"),
        ("raise ValueError", "warning", "no sound output"),
    ],
)
def test_the_doctor_tells_sound_faults_apart(monkeypatch, probe, status, said):
    monkeypatch.setattr(checkup, "AUDIO_PROBE", probe)
    finding = checkup.check_audio()
    assert finding.status == status
    assert said in finding.detail + finding.fix


def test_udev_writes_the_files_that_it_prints(tmp_path):
    printed = json.loads(invoke("udev", "--device", "1209:00AB", "--json").stdout)["files"]
    invoke("udev", "--device", "1209:00AB", "--out", str(tmp_path))
    assert [(tmp_path / one["path"][1:]).read_text() for one in printed] == [
        one["text"] for one in printed
    ]
    assert 'ATTRS{idProduct}=="00ab"' in printed[-1]["text"]


def test_installing_without_root_or_sudo_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="Run this command as root"):
        invoke("udev", "--install")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["udev", "--device", '1209:0001", MODE="0666'], "is not a USB id"),
        (["udev", "--device", "1209:0001\n"], "is not a USB id"),
        (["udev", "--out", "/dev/null"], "Give another folder"),
        (["drive", "--base-setting", "strength=half"], "power, stop, strength_percent"),
        (["drive", "--base-protocol", "morse"], "choose from moza"),
    ],
)
def test_a_bad_option_gets_one_line(arguments, said):
    done = subprocess.run([sys.executable, "-m", "rig", *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_the_monitor_reads_a_serial_board(machine):
    cable, text = Cable(), b"RIG1 T=512/1023 K=01"
    watch = Watch("", "evdev", [cable.node])

    def heard():
        cable.send(b"%s*%08X\n" % (text, zlib.crc32(text)))
        watch.step(0.0)
        return next(iter(watch.traces.values())).pressed

    assert wait_until(heard) == {289}
    assert [axis["value"] for axis in next(iter(watch.traces.values())).as_object()["axes"]] == [
        512
    ]
    watch.close()
    cable.close()


def test_the_monitor_draws_a_bar_and_marks_what_is_held(machine):
    machine.add_wheel("1209:0001")
    watch = Watch("", "evdev", [])
    [trace] = watch.traces.values()
    trace.problem, trace.axes = "", {code: AxisTrace(AxisRange(0, 255)) for code in (0, 2, 5)}
    for kind, code, value in ((AXIS, 0, 255), (AXIS, 2, 9), (AXIS, 2, 128), (BUTTON, 290, 1)):
        trace.note(Event(0, kind, code, value))

    console = Console(width=100, no_color=True)
    with console.capture() as screen:
        console.print(draw(watch))

    # The title holds a path, and may wrap.
    lines = itertools.dropwhile(lambda line: "█" not in line, screen.get().splitlines())
    full, half, silent, buttons, *_ = lines
    assert half.count("█") == full.count("█") // 2 > 10
    assert "seen 9..128 of 0..255" in half
    assert "no report yet" in silent
    assert " 289 [290] 291 " in buttons


def test_a_gamepad_steers_without_a_motor_and_yields_to_a_wheel(machine):
    machine.add("045e:028e", name="Pad", key=range(304, 319), abs=range(6), ff=[0x50])
    choice = choose(None, HardwareOptions())
    assert (choice.has_wheel, choice.profile.axes.steering.stick, choice.motor) == (
        True,
        True,
        None,
    )

    machine.add_wheel("1209:0001", name="Unknown wheel")
    choice = choose(None, HardwareOptions())
    assert choice.motor == next(one.identity for one in scan() if one.force_feedback)
    assert [one.name for one in choice.unused] == ["Pad"]


@pytest.fixture
def boxflat(machine, monkeypatch, tmp_path):
    """Pedals that a script holds open and has copied. Only the grab itself is faked."""
    pedals = machine.hid(machine.usb("346e:0003"))
    node = machine.event(pedals, "346e:0003", "SR-P", abs=[3, 4, 5])
    machine.event(None, "346e:0003", "SR-P", abs=[3, 4, 5], key=[288])
    ioctl = fcntl.ioctl

    def refuse_grabs(file, request, *rest):
        if request == 0x40044590 and file.name == str(node):
            raise OSError(errno.EBUSY, "Device or resource busy")
        return ioctl(file, request, *rest)

    monkeypatch.setattr(fcntl, "ioctl", refuse_grabs)
    script = tmp_path / "boxflat"
    script.write_text("import sys\nnode = open(sys.argv[1])\nprint(flush=True)\nsys.stdin.read()")
    command = [sys.executable, script, node]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield node


def findings(check):
    return [
        f"{one['device']}: {one['detail']}"
        for one in json.loads(invoke("doctor", "--json").stdout)["findings"]
        if one["check"] == check
    ]


def test_a_grab_is_named_with_its_program(machine, boxflat):
    machine.add_wheel("346e:0004", name="R5", driver="hid-universal-pidff")
    [said] = findings("grab")
    assert said.startswith("SR-P: Another program has grabbed it") and "open in boxflat." in said
    assert invoke("devices").stdout.count("open in boxflat.") == 1


def test_a_programs_copy_of_the_pedals_is_neither_listed_nor_bound(boxflat):
    [listed] = json.loads(invoke("devices", "--json").stdout)["devices"]
    choice = choose(None, HardwareOptions())
    assert listed["nodes"] == {"evdev": str(boxflat)}
    assert [each.identity.node for each in choice.devices.values()] == [str(boxflat)]
    assert (choice.unused, choice.complaints) == ((), ())


def test_a_virtual_device_with_no_original_is_listed(machine):
    machine.add_wheel("046d:c24f", driver="logitech")
    machine.event(None, "346e:0003", "Pedals from afar", abs=[3, 4, 5])
    assert [each.kind for each in scan()] == ["wheel", "pedals"]


def test_the_doctor_names_a_low_gain_and_merged_or_flipped_pedals(machine):
    machine.add_wheel("044f:b66e", name="T300", driver="tmff2", files={"gain": 40000})
    machine.add_wheel("044f:b669", name="TX", driver="tmff2", files={"gain": 65535})
    files = {"combine_pedals": 1, "invert_pedals": 7}
    machine.add_wheel("046d:c24f", name="G29", driver="logitech", files=files)
    assert findings("gain") == ["T300: The driver's gain scales all force to 61%."]
    merged, flipped = findings("pedals")
    assert "combine_pedals=1" in merged and "invert_pedals=7" in flipped
