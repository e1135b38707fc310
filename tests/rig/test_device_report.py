"""`rig doctor --report`: enough to support a wheel that we do not own, and nothing personal."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import evdev
import pytest
import tomlkit
from typer.testing import CliRunner

from calibration.hardware.selection import HardwareOptions, choose
from calibration.profile.schema import ProfileError
from calibration.profile.store import profile_path
from drivers.device import AXIS, BUTTON
from drivers.discovery import user_tables
from rig import doctor as checkup
from rig.cli.main import app
from rig.errors import UsageError
from tests.drivers.fake_sysfs import FakeSysfs
from tests.drivers.input.hid.samples import WHEEL, changes, decoder_for, wheel_report

USB_ID, SERIAL, ADDRESS = "1209:00ab", "SN4711X", "a4:c1:38:0b:7e:01"
USB_DESCRIPTORS = "12 01 00 02 00 00 00 40 09 12 ab 00 07 01 01 02 03 01"
AXES = {0: (8200, 0, 16383, 63, 1023, 0)} | dict.fromkeys((1, 2, 5), (255, 0, 255, 0, 15, 0))
BUTTONS = [*range(288, 304), *range(704, 710)]
PROFILE = f"""version = 1
devices.wheel = {{ usb_id = "{USB_ID}", serial = "{SERIAL}" }}
wheel = {{ usb_id = "{USB_ID}", serial = "{SERIAL}", peak_torque_nm = 6.5, polarity = -1 }}
axes.steering = {{ code = 0 }}
axes.throttle = {{ code = 1, released = 255, pressed = 3 }}
axes.brake = {{ code = 2, released = 255, pressed = 40 }}
buttons.shift_up = {{ code = 705 }}
"""


class Node:
    """An open event node, with an event waiting."""

    ff_effects_count = 16

    def __init__(self, path):
        self._file = Path(path).open()  # noqa: SIM115
        self.fileno, self.close = self._file.fileno, self._file.close

    def read(self):
        return [SimpleNamespace(type=AXIS)]

    def capabilities(self, absinfo):
        return {AXIS: list(AXES), BUTTON: BUTTONS, 21: [0x50, 0x52, 0x53, 0x58, 0x5B, 0x60]}

    def absinfo(self, code):
        return evdev.AbsInfo(*AXES[code])

    def active_keys(self):
        return []


def plug_wheel(machine):
    usb = machine.usb(USB_ID)
    files = {"range": 1080, "wheel_serial": SERIAL, "profile_names": "Annika's GT3"}
    hid = machine.hid(usb, "acme", files=files)
    name = f"Acme One{SERIAL}"
    machine.event(hid, USB_ID, name, uniq=SERIAL, abs=[*AXES, 16, 17], key=BUTTONS, ff=[0x52])
    machine.hidraw(hid, WHEEL)
    for key, text in {"serial": SERIAL, "product": name, "bcdDevice": "0107"}.items():
        (usb / key).write_text(text)
    (usb / "descriptors").write_bytes(bytes.fromhex(USB_DESCRIPTORS))
    return hid


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = FakeSysfs(tmp_path / "owner", monkeypatch)
    monkeypatch.setattr(evdev, "InputDevice", Node)
    monkeypatch.setattr(checkup, "AUDIO_PROBE", "print('Buds of Miss Larsen')")
    plug_wheel(machine)
    options = {"parameters/timer_msecs": 2, "parameters/owner": "Miss Larsen"}
    machine.module("acme", "hid_acme", {"version": "0.3", "taint": "OE"} | options)
    profile_path(None).parent.mkdir(parents=True)
    profile_path(None).write_text(PROFILE)
    return machine


def report_text(tmp_path, *options):
    path = tmp_path / "report.json"
    command = ["doctor", "--json", "--report", str(path), *options]
    assert "findings" in json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    return path.read_text()


def test_a_report_holds_what_the_kernel_knows_of_a_wheel(machine, tmp_path):
    report = json.loads(report_text(tmp_path))
    [wheel] = report["devices"]
    [hid] = wheel["hid"]
    assert (report["version"], report["kernel"]) == (1, os.uname().release)
    assert (wheel["usb"]["descriptors"], wheel["usb"]["bcdDevice"]) == (USB_DESCRIPTORS, "0107")
    assert (hid["driver"], hid["module"]["name"], hid["module"]["version"]) == (
        "acme",
        "hid_acme",
        "0.3",
    )
    assert hid["module"]["parameters"] == {"owner": None, "timer_msecs": "2"}
    assert hid["settings"] == {"range": "1080", "wheel_serial": None, "profile_names": None}
    steering = {"code": 0, "minimum": 0, "maximum": 16383, "fuzz": 63, "flat": 1023}
    assert wheel["axes"][0] == steering | {"resting": 8200}
    assert wheel["effects"] == ["rumble", "constant", "spring", "square", "saw-up", "gain"]
    assert (wheel["effect_slots"], wheel["has_reported"], wheel["buttons"]) == (16, True, BUTTONS)
    assert {"devices", "dead-zones", "real-time"} <= {one["check"] for one in report["findings"]}


def test_a_table_entry_and_a_decoder_can_be_made_from_a_report_alone(
    machine, tmp_path, monkeypatch
):
    [wheel] = json.loads(report_text(tmp_path))["devices"]

    decoder = decoder_for(wheel["hid"][0]["report_descriptor"], wheel["hid"][0]["driver"])
    layout = wheel["calibration"]
    read = changes(decoder, wheel_report(held=[18], pedals=(40, 255, 3)))
    for pedal in (layout["axes"]["throttle"], layout["axes"]["brake"]):
        assert read[AXIS, pedal["code"]] == pedal["pressed"]
    assert read[BUTTON, layout["buttons"]["shift_up"]["code"]] == 1
    assert sorted(decoder.buttons) == wheel["buttons"]

    # On another machine, with the same model of wheel and no profile:
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "other"))
    plug_wheel(FakeSysfs(tmp_path / "other", monkeypatch))
    entry = {"name": "One", "ids": [wheel["usb_id"]], "kind": wheel["kind"], "layout": "one"}
    entry |= {"mechanism": "direct", "torque_source": "its owner"}
    entry["peak_torques_nm"] = [layout.pop("wheel")["peak_torque_nm"]]
    user_tables.folder().mkdir(parents=True)
    table = {"version": 1, "maker": "Acme", "models": [entry], "layouts": {"one": layout}}
    (user_tables.folder() / "acme.toml").write_text(tomlkit.dumps(table))

    choice = choose(None, HardwareOptions())
    axes = choice.profile.axes
    assert (axes.throttle.code, axes.brake.code, choice.profile.notes) == (1, 2, ())
    assert choice.devices["wheel"].model.peak_torque_nm == 6.5


def test_a_report_holds_nothing_personal(machine, tmp_path, monkeypatch):
    machine.add("1209:7777", name="Clicky keyboard", key=range(1, 128))
    adapter = machine.usb("8087:0029")
    (adapter / "product").write_text("Radio")
    pad = machine.hid(adapter)
    buttons = range(304, 319)
    machine.event(pad, "054c:09cc", "Pad of Sofie", 5, ADDRESS, key=buttons, abs=range(6))
    user_tables.folder().mkdir(parents=True)
    (user_tables.folder() / "broken.toml").write_text("version =")
    monkeypatch.setenv("DISPLAY", "larsen-pc:0")
    monkeypatch.setattr("pwd.getpwuid", lambda uid: SimpleNamespace(pw_name="annika"))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(checkup, "ask_for_real_time", lambda priority: False)
    uname = ("Linux", "larsen-pc.example", "6.15.0-larsen-pc", "", "x86_64")
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(uname))

    text = report_text(tmp_path)

    personal = [SERIAL, ADDRESS, "annika", "larsen", "Sofie", os.environ["XDG_CONFIG_HOME"]]
    unrelated = ["Clicky", "1209:7777", "8087", "Radio"]
    assert [word for word in personal + unrelated if word.lower() in text.lower()] == []
    for kept in ("<user> - rtprio", "~/.config/rig/devices/broken.toml", "054c:09cc", "6.15.0-"):
        assert kept in text


def test_a_wheel_that_shows_no_controls_can_be_named(machine, tmp_path):
    hid = machine.hid(machine.usb("1209:00cd"))
    (hid / "report_descriptor").write_bytes(bytes.fromhex("06 00 ff"))
    assert "1209:00cd" not in report_text(tmp_path)
    *_, named = json.loads(report_text(tmp_path, "--device", "1209:00CD"))["devices"]
    assert (named["usb_id"], named["hid"][0]["report_descriptor"]) == ("1209:00cd", "06 00 ff")
    with pytest.raises(UsageError, match="no 1209:00ef is plugged in"):
        report_text(tmp_path, "--device", "1209:00ef")


def test_a_node_that_cannot_be_opened_and_a_broken_profile_leave_the_rest(machine, tmp_path):
    next(machine.nodes.glob("input/*")).unlink()
    profile_path(None).write_text("version =")
    [wheel] = json.loads(report_text(tmp_path))["devices"]
    assert (wheel["axes"][0], wheel["effects"], wheel["calibration"]) == ({"code": 0}, None, None)
    assert wheel["hid"][0]["report_descriptor"] == bytes.fromhex(WHEEL).hex(" ")


def test_a_report_that_cannot_be_written_says_so(machine, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ProfileError, match="not a writable folder"):
        report_text(tmp_path / "file")


def test_a_report_keeps_every_key_of_the_first_version(machine, tmp_path):
    def keys(value):
        if isinstance(value, list):
            return {key for item in value for key in keys(item)}
        items = value.items() if isinstance(value, dict) else ()
        return {(name, *rest) for name, item in items for rest in {(), *keys(item)}}

    sample = json.loads(Path(__file__).with_name("device-report-1.json").read_text())
    assert keys(sample) <= keys(json.loads(report_text(tmp_path)))
