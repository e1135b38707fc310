"""Both bases' protocols against worked examples and arbitrary bytes."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.base.serial.dialect import Reply
from drivers.base.serial.moza import Frame, FrameParser, Moza, encode_frame
from drivers.base.serial.openffboard import OpenFFBoard

CAPTURED_OUT = Frame(0x3F, 0x17, bytes.fromhex("1a 01 3d 3f 00 00"))
CAPTURED_IN = Frame(0x8E, 0x21, bytes.fromhex("00 00 0b 00 00 00 32"))
often_7e = st.lists(st.just(0x7E) | st.integers(0, 8) | st.integers(0, 255), max_size=60).map(bytes)


def feed_in_pieces(parser, data, size):
    return [
        found for at in range(0, len(data), size) for found in parser.feed(data[at : at + size])
    ]


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (Moza().write("rotation_limit", 450), "7e 03 29 13 01 01 c2 8e"),
        (Moza().write("rotation_maximum", 450), "7e 03 29 13 17 01 c2 a4"),
        (Moza().read("rotation_limit"), "7e 03 28 13 01 00 01 cb"),
        (Moza().write("strength", 500), "7e 03 29 13 02 01 f4 c1"),
        (Moza().rev_leds(0.5), "7e 04 3f 17 1a 00 1f 00 1e"),
        (Moza().write("rotation_limit", 126), "7e 03 29 13 01 00 7e 7e c7"),
        (encode_frame(CAPTURED_OUT), "7e 06 3f 17 1a 01 3d 3f 00 00 7e 7e"),
        (Moza("dash").rev_leds(1.0), "7e 06 41 14 fd de 00 00 03 ff c3"),
    ],
)
def test_moza_sends_the_worked_examples(frame, expected):
    assert frame.hex(" ") == expected


def test_moza_reads_the_worked_examples():
    reply = bytes.fromhex("7e 03 a8 31 01 01 c2 2b")
    assert Moza().feed(reply) == [Reply("rotation_limit", "read", 450)]
    captured = bytes.fromhex("7e 07 8e 21 00 00 0b 00 00 00 32 7e 7e")
    assert FrameParser().feed(captured * 2) == [CAPTURED_IN] * 2
    assert Moza().feed(captured + reply[:5] + reply) == [Reply("rotation_limit", "read", 450)]


def test_moza_refuses_every_single_damaged_byte():
    reply = bytes.fromhex("7e 03 a8 31 01 01 c2 2b")
    for at in range(len(reply)):
        for byte in set(range(256)) - {reply[at]}:
            assert Moza().feed(reply[:at] + bytes([byte]) + reply[at + 1 :]) == []


@pytest.mark.parametrize(("fraction", "like"), [(math.nan, 0), (-1, 0), (0.09, 0), (math.inf, 1)])
def test_odd_led_fractions(fraction, like):
    assert Moza().rev_leds(fraction) == Moza().rev_leds(like)


@given(st.lists(often_7e, max_size=5), st.integers(1, 20))
def test_moza_frames_survive_any_split(payloads, size):
    frames = [Frame(0xA8, 0x31, payload) for payload in payloads]
    assert feed_in_pieces(FrameParser(), b"".join(map(encode_frame, frames)), size) == frames


@given(often_7e | st.binary(), st.integers(1, 20))
def test_moza_finds_its_place_after_arbitrary_bytes(noise, size):
    reply = bytes.fromhex("7e 03 a8 31 01 01 c2 2b")
    assert feed_in_pieces(Moza(), noise + reply * 2, size)[-1] == ("rotation_limit", "read", 450)


def test_openffboard_matches_the_worked_examples():
    board = OpenFFBoard()
    assert board.write("axis.0.degrees", 900) == b"axis.0.degrees=900;"
    assert board.read("axis.0.degrees") == b"axis.0.degrees?;"
    assert board.write("axis.0.power", 5000) == b"axis.0.power=5000;"
    assert board.feed(
        b"[axis.0.degrees=900|OK]\n[sys.0.errors?|one\ntwo]\n[axis.0.degrees?|900]\n"
        b"[sys.swver?|1.16.4]\n[axis.0.power=5000|ERR]\n"
    ) == [
        ("axis.0.degrees", "write", "OK"),
        ("axis.0.degrees", "read", 900),
        ("sys.0.swver", "read", "1.16.4"),
        ("axis.0.power", "write", None),
    ]


@pytest.mark.parametrize("name", ["save", "sys.0.reboot", "sys.dfu", "axis.0.power=1;sys.format"])
def test_openffboard_cannot_be_sent_other_commands(name):
    with pytest.raises(ValueError, match="not a command"):
        OpenFFBoard().write(name, 1)
    with pytest.raises(ValueError, match="not a command"):
        OpenFFBoard().read(name)


@given(st.binary() | st.text("[]|?=.0a\n").map(str.encode), st.integers(1, 40))
def test_openffboard_finds_its_place_after_arbitrary_bytes(noise, size):
    replies = feed_in_pieces(OpenFFBoard(), noise + b"[axis.0.degrees?|900]\n", size)
    assert replies[-1] == ("axis.0.degrees", "read", 900)


@pytest.mark.parametrize("parser", [FrameParser(), OpenFFBoard()])
@pytest.mark.parametrize("filler", [b"~", b"[", b"a", b"~@"])
def test_an_endless_frame_is_not_hoarded(parser, filler):
    assert feed_in_pieces(parser, b"[~@" + filler * 5000, 1000) == []
    assert len(parser._buffer) < 200
