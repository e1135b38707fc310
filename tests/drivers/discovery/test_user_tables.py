"""Users' own device tables, from the file to the commands that use them."""

import json
import os
import pwd
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from calibration.hardware.open_motor import nameplate, peak_torque_nm
from calibration.hardware.selection import HardwareOptions, choose
from drivers.device import Identity
from drivers.discovery import table, user_tables
from drivers.permissions import rules as udev
from rig.cert.unit import plan_for
from rig.cli.main import app
from tests.command import run_rig
from tests.drivers.fake_sysfs import FakeSysfs

SHIPPED = sorted((table.TABLES / "vendors").glob("*.toml"))
SAMPLE = (Path(__file__).with_name("samples") / "devices-1.toml").read_text()
WHEELS = sorted(key for key, one in table.models_by_id().items() if one.kind == "wheel")
DANGER = [None, "gear", "belt", "direct"]


def install(text=SAMPLE, name="acme.toml", encoding="utf-8"):
    path = user_tables.folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def verdict(path):
    return json.loads(invoke("devices", "validate", path, "--json").stdout)


def identity(usb_id, driver=""):
    return Identity("", *(int(part, 16) for part in usb_id.split(":")), "evdev", driver=driver)


def test_a_new_wheel_is_listed_driven_and_judged_from_a_users_table_alone(tmp_path, monkeypatch):
    install()
    FakeSysfs(tmp_path, monkeypatch).add_wheel("1209:00ab")
    [listed] = json.loads(invoke("devices", "--json").stdout)["devices"]
    assert (listed["model"], listed["peak_torque_nm"]) == ("Acme One", 8.5)

    choice = choose(None, HardwareOptions())
    axes = choice.profile.axes
    assert (axes.throttle.code, axes.throttle.released, axes.brake.code) == (1, "max", 3)
    assert (choice.profile.buttons["shift_up"].code, choice.profile.notes) == (292, ())
    assert peak_torque_nm(nameplate(choice.motor), None) == 8.5

    request = SimpleNamespace(mechanism=None, plan=None, soak_minutes=None, endurance_hours=None)
    plan = plan_for(choice.motor, None, request, [])
    assert (plan.name, plan.mechanism) == ("generic", "direct")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SAMPLE.replace("\n", "\r\n"), "utf-8-sig"),
        (SAMPLE.replace("\n", "\r\n"), "utf-16"),
        (SAMPLE.upper().replace("ACME", "Acme").replace('NAME = "ONE"', 'NAME = "One"'), "utf-8"),
        (SAMPLE.replace("Switch it on", "\U0001f9d1\u200d\U0001f527 Switch it on"), "utf-8"),
    ],
    ids=["bom", "utf-16", "capitals", "emoji"],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, text, encoding):
    install(text, "ACME.TOML", encoding)
    FakeSysfs(tmp_path, monkeypatch).add_wheel("1209:00ab")
    choice = choose(None, HardwareOptions())
    model = user_tables.lookup(choice.motor)
    assert (model.title, model.mechanism, model.peak_torque_nm) == ("Acme One", "direct", 8.5)
    assert choice.profile.axes.throttle.released == "max"


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_a_shipped_table_is_a_valid_users_table(path):
    said = verdict(path)
    assert (said["error"], said["notes"]) == (None, [])


@given(
    usb_id=st.sampled_from(WHEELS),
    kind=st.sampled_from(["wheel", "wheel", "wheel", "pedals"]),
    mechanism=st.sampled_from(DANGER[1:]),
    torques=st.lists(st.floats(0.1, 100) | st.sampled_from([0.5, "unknown"]), min_size=1),
    polarity=st.sampled_from([-1, 1]),
    shared=st.booleans(),
)
def test_no_table_makes_any_listed_base_less_dangerous(
    usb_id, kind, mechanism, torques, polarity, shared
):
    text = f'version = 1\nmaker = "A"\n[[models]]\nname = "B"\nids = ["{usb_id}", "1209:0001"]\n'
    text += f'kind = "{kind}"\nshared_id = {json.dumps(shared)}\n'
    if kind == "wheel":
        text += f'mechanism = "{mechanism}"\npeak_torques_nm = {json.dumps(torques)}\n'
        text += f'torque_source = "a guess"\npolarity = {polarity}\n'
        text += 'drivers = ["hid-universal-pidff"]\n'
    before = {key: nameplate(identity(key, "logitech")) for key in WHEELS}
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", home)
        install(text)
        model = user_tables.lookup(identity(usb_id))
        after = {key: nameplate(identity(key, "logitech")) for key in WHEELS}
    assert (model.title, model.kind, model.shared_id) == ("A B", "wheel", False)
    for key, old in before.items():
        new = after[key]
        for stated_nm in (None, 0.1):
            assert peak_torque_nm(new, stated_nm) >= peak_torque_nm(old, stated_nm)
        assert DANGER.index(new.mechanism) >= DANGER.index(old.mechanism)
        assert new.polarity in (old.polarity, None) and new.policy == old.policy
    if kind == "wheel":
        most_nm = max((nm for nm in torques if nm != "unknown"), default=0)
        assert peak_torque_nm(after[usb_id], None) >= most_nm


def test_a_boot_mode_cannot_be_made_a_weak_wheel():
    install(SAMPLE.replace("1209:00ab", "1234:bead"))
    assert user_tables.lookup(identity("1234:bead")).kind == "boot-mode"


def test_validating_says_what_counts_and_what_does_not():
    path = install(SAMPLE.replace("1209:00ab", "346e:0000").replace('"direct"', '"belt"'))
    said = verdict(path)
    assert [(one["mechanism"], one["peak_torque_nm"]) for one in said["models"]] == [
        ("direct", 25),
        (None, None),
    ]
    assert [note.split("`")[1] for note in said["notes"]] == ["mechanism", "peak_torques_nm"]
    assert "direct drive, up to 25 Nm" in invoke("devices", "validate", path).stdout
    assert json.loads(invoke("devices", "--json", "validate", path).stdout) == said


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("version = 1", "version = 2", "line 2: version: 2 is not known here. Update rig"),
        ('maker = "Acme"', "", "maker: give the maker's name"),
        ("peak_torques_nm", "peak_torque_nm", "line 10: peak_torque_nm: unknown key. Did you mean"),
        ("[8.5]", "8.5", "line 10: peak_torques_nm: 8.5 will not do. Give a list"),
        ("[8.5]", "[inf]", "from 0.1 to 100"),
        ("[8.5]", "[]", "line 10: peak_torques_nm: this model needs it"),
        ('torque_source = "its label"', "", "line 5: torque_source: this model needs it"),
        ("[90, 1080]", "[1080, 90]", "line 12: range_deg"),
        ('"1209:00ac"', '"1209:00ab"', "line 20: ids: 1209:00ab is in an earlier model"),
        ('"1209:00ac"', r'"1209:00ac\", MODE=\"0666"', "a list of USB ids"),
        ('"Feet"', r'"Feet\nRUN+=\"x\""', "line 19: name"),
        ('"pedals"', '"pedals"\nmechanism = "gear"', "only a wheel has this"),
        ('"hid-pidff"', '"mine"', "line 13: drivers: 'mine' is not known"),
        ('layout = "one"', 'layout = "two"', "Add [layouts.two.axes]"),
        ("brake = { code = 3 }", "brake = {}", "line 26: layouts.one.axes.brake.code is missing"),
        ("[layouts.one.buttons]", "[layouts.one.wheel]", "unknown key layouts.one.wheel"),
        ("[layouts.one.buttons]", "[drivers.hid-logitech]", "drivers: unknown key"),
        ('kind = "wheel"', "kind = wheel", "is not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_remedy(old, new, said):
    result = invoke("devices", "validate", install(SAMPLE.replace(old, new)), "--json")
    assert result.exit_code == 2
    assert said in json.loads(result.stdout)["error"]


def test_two_files_may_not_share_an_id(tmp_path):
    install()
    for name in ("acme.toml", "other.toml"):
        (tmp_path / name).write_text(SAMPLE)
    assert verdict(tmp_path / "acme.toml")["valid"]
    assert "1209:00ab is also in" in verdict(tmp_path / "other.toml")["error"]


@pytest.mark.parametrize(
    "command", ["devices", "udev", "monitor --seconds 0.1", "calibrate", "cert --unattended"]
)
def test_a_broken_table_stops_a_command_with_one_line(command):
    path = install(SAMPLE.replace("code = 3", "code = -3"))
    done = run_rig(*command.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert f"{path}, line 26" in done.stderr


def test_the_doctor_names_a_broken_table_and_goes_on(tmp_path, monkeypatch):
    install("version = ")
    FakeSysfs(tmp_path, monkeypatch).add_wheel("046d:c24f", driver="logitech")
    findings = json.loads(invoke("doctor", "--json").stdout)["findings"]
    said = [(one["check"], one["status"]) for one in findings]
    assert said[:2] == [("tables", "fault"), ("devices", "ok")]


def test_udev_covers_a_users_devices_and_keeps_their_names_as_comments():
    install(SAMPLE.replace('"Feet"', r"""'Füße", RUN+="/bin/x" \'"""))
    listing = json.loads(invoke("udev", "--json").stdout)["files"]
    files = {Path(one["path"]).name: one["text"] for one in listing}
    assert files["70-rig.rules"] == next(iter(udev.files().values()))
    lines = files["70-rig-1209-00ac.rules"].splitlines()
    assert 'ATTRS{idVendor}=="1209", ATTRS{idProduct}=="00ac", GOTO="rig_grant"' in lines
    [named] = [line for line in lines if "/bin/x" in line]
    assert named.startswith("# ") and not named.endswith("\\")
    assert "v1209p00AC*\n ID_INPUT_JOYSTICK=1" in files["70-rig-1209-00ac.hwdb"]
    assert "ID_INPUT_JOYSTICK" not in files["70-rig-1209-00ab.hwdb"]


def test_the_tables_are_still_the_users_after_sudo(monkeypatch, tmp_path):
    install()
    monkeypatch.setattr(sys, "argv", ["rig", "udev", "--install"])
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    monkeypatch.setattr("shutil.which", lambda name: "sudo")
    monkeypatch.setattr("os.execv", lambda program, words: sys.exit(words[-1]))
    option = invoke("udev", "--install").exception.code
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert '"00ab"' not in invoke("udev").stdout
    assert '"00ab"' in invoke("udev", option).stdout


def test_a_user_who_types_sudo_gets_the_same_tables(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    install()
    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.setenv("SUDO_USER", "ann")
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(pwd, "getpwnam", lambda name: SimpleNamespace(pw_dir=tmp_path))
    assert '"00ab"' in invoke("udev").stdout
