"""Hiding nodes, with this machine's own /dev/zero for the wheel. The lab hides real wheels."""

import subprocess
import sys
from pathlib import Path

import pytest

from drivers.discovery import scan as discovery
from drivers.discovery.device_nodes import nodes_of
from drivers.virtual.hiding import CANNOT_RUN, hiding_command, why_hiding_fails
from tests.drivers.fake_sysfs import FakeSysfs
from tests.drivers.input.hid.samples import WHEEL

ZERO = Path("/dev/zero")


def run_hidden(*command):
    if cause := why_hiding_fails():
        pytest.skip(cause)
    return subprocess.run(hiding_command([ZERO], command), capture_output=True, text=True)


def test_a_game_misses_the_hidden_node_alone_and_gets_its_words_as_typed():
    script = (
        "import os, sys; os.openpty(); open('/dev/urandom'); os.listdir('/dev/shm');"
        "print(os.path.exists('/dev/zero'), os.getuid(), sys.argv[1:])"
    )
    done = run_hidden(sys.executable, "-c", script, "--", "$HOME; a b")
    assert done.stdout == f"False {Path('/proc/self').stat().st_uid} ['--', '$HOME; a b']\n"
    assert ZERO.is_char_device()


def test_a_game_that_cannot_be_run_is_named():
    done = run_hidden("/no/such/game")
    assert done.returncode == CANNOT_RUN and done.stderr.startswith("/no/such/game cannot be run")


def test_every_node_of_a_wheel_is_found_and_none_of_its_neighbour(tmp_path, monkeypatch):
    machine = FakeSysfs(tmp_path, monkeypatch)
    hid, other = machine.add_wheel("346e:0004"), machine.add("1209:0001", abs=[0])
    machine.hidraw(other, WHEEL)
    before = set(machine.nodes.rglob("*"))
    usb = hid.parents[1]
    for each in (hid, machine.hid(usb, interface=1)):
        machine.hidraw(each, WHEEL)
    machine.tty(usb, "/dev/null")
    [wheel] = [each.identity for each in discovery.scan() if each.force_feedback]
    assert nodes_of([wheel]) == {Path(wheel.node)} | set(machine.nodes.rglob("*")) - before


def test_discovery_passes_over_our_own_wheel_whatever_its_id(tmp_path, monkeypatch):
    machine = FakeSysfs(tmp_path, monkeypatch)
    node = machine.event(None, "046d:c24f", abs=[0, 1], key=[288], ff=[0x52])
    assert len(discovery.scan()) == 1
    (machine.root / f"class/input/{node.name}/device/phys").write_text("rig/bridge\n")
    assert discovery.scan() == []
