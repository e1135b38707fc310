import itertools
import os
import pty
import select
import socket
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lfs_insim.packets import OutGaugePack

from calibration.profile.schema import Device
from drivers.discovery.transports import at_node, scan_serial
from rig.log.arrays import open_log
from rig.protocol.settings import OutputSettings, Target, parse_target
from rig.telemetry.dash import Dash
from rig.telemetry.sample import Sampler
from rig.telemetry.template import Template
from tests.command import run_rig
from tests.drivers.fake_sysfs import FakeSysfs
from tests.rig.export.recorded import two_laps
from tests.rig.log.drives import make_frames, make_world


def moving():
    (frame,) = make_frames([1])
    frame.cars["speed_mps"], frame.cars["gear"], frame.cars["engine_rpm"] = 25.0, -1, 4321.4
    frame.cars["slip"] = (0.0, 0.26, 0.0, 0.0)
    return Sampler(make_world(1)).take(frame)


def received(receiver):
    gauges = []
    while select.select([receiver], [], [], 0)[0]:
        gauges.append(OutGaugePack.unpack(receiver.recv(999)))
    return gauges


@contextmanager
def plugged_in(link):
    master, slave = pty.openpty()
    link.symlink_to(os.ttyname(slave))
    yield lambda wait_s: os.read(master, 999) if select.select([master], [], [], wait_s)[0] else b""
    link.unlink()
    os.close(master)
    os.close(slave)


def test_addresses_are_loopback_unless_told_otherwise():
    assert parse_target("Forza") == Target("forza-324", "127.0.0.1", 8000)
    assert parse_target("outgauge=4444") == Target("outgauge", "127.0.0.1", 4444)
    assert parse_target("outsim=192.0.2.7") == Target("outsim", "192.0.2.7", 4123)
    assert parse_target("forza-331=[2001:db8::1]:9") == Target("forza-331", "2001:db8::1", 9)
    for bad in ("dirt", "forza=0", "forza=70000", "forza=1.2.3", "forza=a b", "forza=::1"):
        with pytest.raises(ValueError, match="--output"):
            parse_target(bad)


def test_a_template_fills_in_its_fields():
    template = Template(r"\x02{{{speed_kmh:03d} {GEAR_NAME} {rpm} {slip_fr:.1f}}}\r")

    assert template.fill(moving()) == b"\x02{090 R 4321 0.3}\r"


@pytest.mark.parametrize(
    "text", ["{rpm.__class__}", "{slip[0]}", "{rpm!r}", "{rpm:999999}", "{rpm:{gear}}", "{", r"\q"]
)
def test_a_template_is_only_data(text):
    with pytest.raises(ValueError, match="--dash-line, character"):
        Template(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{{a{rpm:} }", "11: this } has no partner"),
        (r"\x02{gear};{rpm", "12: this { has no partner"),
        (r"}}{rpm:03d}\n\q", r"14: \\q is no escape"),
        ("{gear} {rmp}", "8: there is no field 'rmp'"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, expected):
    with pytest.raises(ValueError, match=f"character {expected}"):
        Template(text)


@given(st.lists(st.sampled_from([*"{}:.\\x0fd9é", "rpm", "{gear}"])).map("".join))
def test_any_template_is_refused_or_gives_a_line(text):
    try:
        template = Template(text)
    except ValueError as error:
        assert "--dash-line" in str(error)
    else:
        assert template.fill(moving()).endswith(b"\n")


def test_a_dash_is_left_to_boot_and_is_found_again_after_an_unplug(tmp_path):
    said, port = [], tmp_path / "dash"
    dash = Dash(OutputSettings(dash_port=str(port)), said.append)
    for start_s in (0.0, 10.0):
        with plugged_in(port) as read:
            dash.send(moving(), start_s)
            dash.send(moving(), start_s + 1.9)
            assert read(0.05) == b""
            dash.send(moving(), start_s + 2.1)
            assert read(60) == b"90;R;4321\n"
        for later_s in (3, 5, 7):
            dash.send(moving(), start_s + later_s)

    assert ["No dash" in line for line in said] == [True, False, True]


@pytest.fixture
def usb_port(tmp_path, monkeypatch):
    """Return a way to plug in a USB serial port, which gives its node and a way to read it."""
    machine, names = FakeSysfs(tmp_path, monkeypatch), itertools.count()
    with ExitStack() as stack:

        def plug(usb_id, force=False):
            terminal = tmp_path / f"terminal{next(names)}"
            read = stack.enter_context(plugged_in(terminal))
            usb = machine.add_wheel(usb_id).parents[1] if force else machine.usb(usb_id)
            return machine.tty(usb, terminal), read

        yield plug


def complaints_of(port, **settings):
    said = []
    dash = Dash(OutputSettings(dash_port=str(port), **settings), said.append)
    for now_s in (0.0, 2.1):
        dash.send(moving(), now_s)
    return dash, said


@pytest.mark.parametrize("usb_id", ["2341:0043", "2341:8036", "2341:0042", "1a86:7523"])
def test_a_listed_board_may_be_a_dash(usb_port, monkeypatch, usb_id):
    port, read = usb_port(usb_id)
    # Under /dev, a node is no link.
    found = [at_node(replace(one.identity, node=str(port.resolve()))) for one in scan_serial()]
    monkeypatch.setattr("rig.telemetry.dash.scan_all", lambda: found)
    dash, said = complaints_of(port)
    assert (said, read(5)) == ([], b"90;R;4321\n")
    dash.close(None, 3.0)


@pytest.mark.parametrize(("usb_id", "force"), [("346e:0003", False), ("1209:0001", True)])
def test_listed_pedals_and_any_base_are_never_a_dash(usb_port, usb_id, force):
    port, read = usb_port(usb_id, force)
    assert "Name the dash's own port" in complaints_of(port)[1][0]
    assert read(0.05) == b""


def test_of_two_alike_boards_the_one_that_the_profile_binds_is_refused(usb_port):
    (pedals, _), (free, read) = usb_port("2341:0043"), usb_port("2341:0043")
    identity = next(one.identity for one in scan_serial() if one.identity.node == str(pedals))
    controls = {"pedals": Device.of(identity)}
    assert "is the profile's pedals" in complaints_of(pedals, controls=controls)[1][0]
    dash, said = complaints_of(free, controls=controls)
    assert (said, read(5)) == ([], b"90;R;4321\n")
    dash.close(None, 3.0)


@pytest.mark.realtime
def test_a_drive_keeps_the_dash_off_the_port_of_its_own_pedals(tmp_path):
    port, profile = tmp_path / "board", tmp_path / "rig.toml"
    profile.write_text(
        'version = 1\n[devices.feet]\nusb_id = "0000:0000"\n'
        f'transport = "serial"\nnode = "{port}"\n'
    )
    with plugged_in(port):
        done = run_rig(
            *("drive", "--autopilot", "--no-view", "--no-audio", "--seconds", 1),
            *("--profile", profile, "--dash", port),
        )
    assert "is the profile's feet" in done.stdout + done.stderr


@pytest.mark.realtime
def test_a_drive_sends_what_it_logs_and_ends_with_the_car_at_rest(tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        done = run_rig(
            *("drive", "--autopilot", "--no-view", "--no-audio", "--seconds", 1),
            *("--output", f"outgauge={receiver.getsockname()[1]}", "--log", tmp_path / "a.mcap"),
        )
        gauges = received(receiver)

    assert done.returncode == 0, done.stderr
    speeds_mps = open_log(tmp_path / "a.mcap")["speed_mps"]
    sent = [gauge for gauge in gauges if gauge.RPM]
    assert sent
    assert all(gauge.Speed == speeds_mps[round(gauge.Time * 0.06) - 1] for gauge in sent)
    assert (gauges[-1].Speed, gauges[-1].RPM) == (0, 0)


@pytest.mark.realtime
def test_a_replay_sends_its_log_too():
    log = two_laps()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        done = run_rig(
            *("replay", log.path, "--from", log["time_s"][-1] - 1, "--no-view", "--no-audio"),
            *("--output", f"outgauge={receiver.getsockname()[1]}"),
        )
        gauges = received(receiver)

    assert done.returncode == 0, done.stderr
    sent = {gauge.Speed for gauge in gauges if gauge.RPM}
    assert sent and sent <= set(log["speed_mps"][-61:].tolist())
    assert (gauges[-1].Speed, gauges[-1].RPM) == (0, 0)
