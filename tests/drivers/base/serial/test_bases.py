"""Whole conversations with emulated bases, over real pseudo-terminals."""

import contextlib
import itertools
import os
import random
import termios
import time
from dataclasses import replace

import pytest

from drivers.base.serial.bases import open_base
from drivers.base.setting_result import SettingResult
from drivers.device import DeviceError, DeviceGone
from drivers.serial_port import MAX_READ_BYTES, Port
from tests.drivers.base.serial.firmware import MozaFirmware, OpenFFBoardFirmware
from tests.sweeps import seeds


@contextlib.contextmanager
def connect(cable, model):
    firmware = model(cable)
    base = open_base(cable.identity(*model.usb_id))
    yield base, firmware
    base.close(firmware)


@pytest.fixture(params=[MozaFirmware, OpenFFBoardFirmware])
def either(request, cable):
    with connect(cable, request.param) as pair:
        yield pair


@pytest.fixture
def moza(cable):
    with connect(cable, MozaFirmware) as pair:
        yield pair


@pytest.fixture
def board(cable):
    with connect(cable, OpenFFBoardFirmware) as pair:
        yield pair


def applied(name, value):
    return SettingResult(name, value, "applied", value)


@pytest.mark.parametrize("bytes_per_step", [1, 1000])
@pytest.mark.parametrize("range_deg", [900, 252])
def test_range_is_applied_and_put_back(either, bytes_per_step, range_deg):
    base, firmware = either
    firmware.bytes_per_step = bytes_per_step
    before = dict(firmware.registers)
    for value in (540, range_deg):
        base.request("range_deg", value)
        assert firmware.run(base, 0.8) == [applied("range_deg", value)]
    assert base.readings["range_deg"] == range_deg
    assert firmware.registers != before
    firmware.bytes_per_step = 1000
    assert base.close(firmware) == [applied("range_deg", 1080)]
    assert firmware.registers == before
    assert base.close(firmware) == []


def test_moza_bytes_on_the_wire_and_readings(moza):
    base, firmware = moza
    base.request("range_deg", 900)
    base.request("strength_percent", 50)
    assert firmware.run(base, 0.3) == [applied("range_deg", 900), applied("strength_percent", 50)]
    heard = firmware.heard.hex(" ")
    assert heard.startswith("7e 03 28 13 01 00 01 cb")
    assert "7e 03 29 13 01 01 c2 8e 7e 03 29 13 17 01 c2 a4" in heard
    assert "7e 03 29 13 02 01 f4 c1" in heard
    assert base.readings == {
        "range_deg": 900,
        "strength_percent": 50,
        "controller_temperature_c": 35.12,
        "mosfet_temperature_c": 323.82,
        "motor_temperature_c": 41.0,
    }


def test_leds_are_paced_and_put_out(moza):
    base, firmware = moza
    for step in range(480):
        base.set_rev_leds(step % 11 / 10)
        firmware.run(base, 1 / 480)
    assert 20 <= len(firmware.leds) <= 31
    base.set_rev_leds(1.0)
    firmware.run(base, 0.1)
    base.close(firmware)
    assert firmware.leds[-2:] == [0x3FF, 0]


def test_a_setting_that_is_accepted_and_ignored_is_unsupported(either):
    base, firmware = either
    firmware.ignored = {0x17, "axis.0.degrees"}
    base.request("range_deg", 900)
    (result,) = firmware.run(base, 0.3)
    assert (result.outcome, result.actual) == ("unsupported", 1080)


def test_a_setting_that_is_not_read_back_is_unverifiable(either):
    base, firmware = either
    before = dict(firmware.registers)
    firmware.damage = lambda reply: reply if firmware.registers == before else b""
    base.request("range_deg", 900)
    assert [result.outcome for result in firmware.run(base, 2)] == ["unverifiable"]
    base.close(firmware)
    assert firmware.registers == before


def test_a_setting_that_cannot_be_read_first_is_left_alone(either):
    base, firmware = either
    before = dict(firmware.registers)
    firmware.damage = lambda reply: b""
    base.request("range_deg", 900)
    (result,) = firmware.run(base, 1)
    assert result.outcome == "unsupported" and "left alone" in result.detail
    assert (firmware.registers, base.readings) == (before, {})


@pytest.mark.parametrize(
    ("name", "value"),
    [("range_deg", 901), ("range_deg", 88), ("strength_percent", 101), ("save", 1)],
)
def test_a_bad_request_is_refused_unsent(moza, name, value):
    base, firmware = moza
    base.request(name, value)
    assert [result.outcome for result in firmware.run(base, 0.1)] == ["unsupported"]
    assert b"\x7e\x03\x29" not in firmware.heard


def test_another_programs_change_is_seen_within_a_second(either):
    base, firmware = either
    firmware.run(base, 0.1)
    assert base.readings["range_deg"] == 1080
    firmware.registers |= {0x01: 45, "axis.0.degrees": 90}
    firmware.run(base, 1)
    assert base.readings["range_deg"] == 90
    firmware.damage = lambda reply: b""
    firmware.run(base, 2)
    assert "range_deg" not in base.readings


@pytest.mark.parametrize("seed", seeds(200))
def test_lost_and_corrupt_replies_never_change_what_is_put_back(either, seed):
    base, firmware = either
    before, generator = dict(firmware.registers), random.Random(seed)

    def damage(reply):
        if generator.random() < 0.7:
            return reply
        at = generator.randrange(len(reply))
        return generator.choice(
            [b"", reply[:at], reply[:at] + generator.randbytes(1) + reply[at + 1 :]]
        )

    firmware.damage = damage
    for range_deg in (900, 540, 360):
        base.request("range_deg", range_deg)
        (result,) = firmware.run(base, 3)
        held_deg = firmware.registers.get("axis.0.degrees") or firmware.registers[0x01] * 2
        assert result.outcome != "applied" or held_deg == range_deg
    base.close(firmware)
    assert firmware.registers == before


def test_one_corrupt_digit_is_not_taken_for_the_original_power(board):
    base, firmware = board
    count = itertools.count()
    firmware.damage = lambda reply: reply if next(count) else reply.replace(b"8000", b"9000")
    base.request("power", 5000)
    assert firmware.run(base, 0.1) == [applied("power", 5000)]
    assert base.readings["version"] == "1.16.4"
    assert base.close(firmware) == [applied("power", 8000)]


def test_power_is_never_raised(board):
    base, firmware = board
    base.request("power", 8001)
    assert [result.outcome for result in firmware.run(base, 0.1)] == ["unsupported"]
    assert b"=" not in firmware.heard


def test_stop_overtakes_a_waiting_question_and_outlasts_close(board):
    base, firmware = board
    firmware.damage = lambda reply: b""
    firmware.run(base, 0.01)
    firmware.damage = lambda reply: reply
    base.request("stop", 1)
    firmware.run(base, 1 / 480)
    assert firmware.registers["main.0.estop"] == 1
    assert base.close(firmware) == [applied("stop", 1)]
    assert firmware.registers["main.0.estop"] == 1


@pytest.mark.parametrize("ticks_between", range(6))
def test_a_release_never_undoes_a_later_stop(board, ticks_between):
    base, firmware = board
    base.request("stop", 0)
    firmware.run(base, ticks_between / 480)
    base.request("stop", 1)
    assert firmware.run(base, 0.1)[-1] == applied("stop", 1)
    assert b"estop=0" not in firmware.heard.partition(b"estop=1")[2]


def test_moza_has_no_stop(moza):
    base, firmware = moza
    base.request("stop", 1)
    assert [result.outcome for result in firmware.run(base, 0.01)] == ["unsupported"]


def test_a_full_output_buffer_neither_blocks_nor_tears_a_frame(either, cable, monkeypatch):
    base, firmware = either
    monkeypatch.setattr(time, "sleep", lambda seconds: pytest.fail("slept"))
    termios.tcflow(cable.near_end, termios.TCOOFF)  # the port takes no byte: a blocking write hangs
    base.request("range_deg", 900)
    base.set_rev_leds(1.0)
    assert [result.outcome for result in firmware.run(base, 2)] == ["unsupported"]
    assert firmware.heard == b""
    termios.tcflow(cable.near_end, termios.TCOON)
    base.request("range_deg", 900)
    assert firmware.run(base, 1) == [applied("range_deg", 900)]


def test_a_port_that_nobody_drains_keeps_frames_whole(cable):
    port, frame = Port(cable.node), b"<" + b"x" * 995 + b">"
    sent = sum(port.send(frame) for _ in range(1000))
    assert 0 < sent < 1000
    heard = cable.receive()
    port.read()
    assert heard + cable.receive() == frame * sent
    port.close()


def test_a_flood_is_read_a_bounded_piece_at_a_time(cable):
    port = Port(cable.node)
    cable.send(b"x" * 4000)
    assert 0 < len(port.read()) <= MAX_READ_BYTES
    port.close()


def test_closing_a_hung_base_ends_and_says_so(either):
    base, firmware = either
    base.request("range_deg", 900)
    firmware.run(base, 0.1)
    firmware.is_hung = True
    assert [result.outcome for result in base.close(firmware)] == ["unverifiable"]
    assert firmware.now_ns() < 2e9


def test_unplugging(either, cable):
    base, firmware = either
    base.request("range_deg", 900)
    firmware.run(base, 0.1)
    cable.unplug()
    with pytest.raises(DeviceGone, match="unplugged"):
        base.poll(firmware.now_ns())
    (result,) = base.close(firmware)
    assert (result.asked, result.outcome) == (1080, "unsupported")


@pytest.mark.parametrize("usb_id", [(0x2341, 0x0043), (0x346E, 0x0003), (0, 0)])
def test_an_unidentified_port_is_written_to_only_when_named(cable, usb_id):
    with pytest.raises(DeviceError, match="nothing was sent"):
        open_base(cable.identity(*usb_id))
    with pytest.raises(DeviceError, match="Choose from"):
        open_base(cable.identity(*usb_id), "mozza")
    assert cable.receive() == b""
    base = open_base(cable.identity(*usb_id), "openffboard")
    base.poll(0)
    assert cable.receive() == b"axis.0.degrees?;"
    base.close()


def test_ports_that_cannot_be_opened_are_explained(moza, tmp_path):
    identity = moza[0].identity
    with pytest.raises(DeviceError, match="Another program holds"):
        open_base(identity)
    elsewhere = replace(identity, node=os.fspath(tmp_path / "tty"))
    with pytest.raises(DeviceGone, match="does not exist"):
        open_base(elsewhere)
    (tmp_path / "tty").touch()
    with pytest.raises(DeviceError, match="not a serial port"):
        open_base(elsewhere)
