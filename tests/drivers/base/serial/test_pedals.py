import contextlib
import re
import shutil
import subprocess
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.device import AXIS, BUTTON, DeviceError, DeviceGone
from drivers.input.serial_lines import MAX_LINE_BYTES, LineError, LineSplitter, parse_line
from drivers.input.serial_pedals import SerialPedals
from tests.drivers.base.serial.firmware import TICK_NS

DOCS = Path(__file__).parents[4] / "docs"
THROTTLE, BRAKE, CLUTCH, HANDBRAKE = 2, 5, 1, 7


def line(text):
    return f"{text}*{zlib.crc32(text.encode()):08X}\n".encode()


RESTING = line("RIG1 T=0/1023 B=0/1023 K=000")
PRESSED = line("RIG1 T=818/1023 B=0/1023 K=010")


@pytest.fixture
def pedals(cable):
    pedals = SerialPedals(cable.identity())
    yield pedals
    pedals.close()


def changes(pedals, now_ns=0):
    return {(event.kind, event.code): event.value for event in pedals.poll(now_ns)}


def test_lines_become_events_however_they_are_split(pedals, cable):
    assert (changes(pedals), pedals.ranges) == ({}, {})
    cable.send(RESTING[9:] + RESTING)
    assert changes(pedals) == {(AXIS, THROTTLE): 0, (AXIS, BRAKE): 0}
    assert pedals.ranges == {THROTTLE: (0, 1023), BRAKE: (0, 1023)}
    assert pedals.buttons == {288, 289, 290}
    for byte in PRESSED[:-1]:
        cable.send(bytes([byte]))
        assert changes(pedals) == {}
    cable.send(b"\r\n")
    assert changes(pedals) == {(AXIS, THROTTLE): 818, (BUTTON, 289): 1}
    assert cable.receive() == b""


@pytest.mark.parametrize("step_ns", [TICK_NS, 8 * TICK_NS])
@pytest.mark.parametrize("babble", [b"", b"noise\n", PRESSED.replace(b"818", b"819")])
def test_a_board_without_good_lines_is_gone_within_100_ms(pedals, cable, babble, step_ns):
    for now_ns in range(0, 1_000_000_000, 50_000_000):  # the slowest rate allowed
        pedals.poll(now_ns)
        cable.send(PRESSED)
    with pytest.raises(DeviceGone, match="stopped sending"):
        for waited_ns in range(step_ns, 100_000_000, step_ns):
            pedals.poll(now_ns + waited_ns)
            cable.send(babble)


def test_a_stall_of_ours_is_not_the_boards_silence(pedals, cable):
    cable.send(RESTING)
    pedals.poll(0)
    cable.send(PRESSED)
    assert changes(pedals, 500_000_000)[AXIS, THROTTLE] == 818


def test_unplugging(pedals, cable):
    cable.unplug()
    with pytest.raises(DeviceGone, match="unplugged"):
        pedals.poll(0)


def test_ranges_cannot_change_under_a_calibration(pedals, cable):
    cable.send(RESTING)
    pedals.poll(0)
    cable.send(line("RIG1 T=900/4095 B=0/1023 K=000"))
    assert (changes(pedals), pedals.bad_lines) == ({}, 1)


def boot(pedals, cable, output):
    """Return the first changes of a board that is silent for two seconds."""
    for now_ns in range(0, 5_000_000_000, 5_000_000):
        if now_ns > 2_000_000_000:
            cable.send(output)
        if changed := changes(pedals, now_ns):
            return changed
    return {}


def test_opening_waits_out_the_boot_loader(pedals, cable):
    assert boot(pedals, cable, PRESSED)[AXIS, THROTTLE] == 818
    assert THROTTLE in pedals.ranges


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (b"", "115200 baud"),
        (b"512,100,3\n", "does not have the form"),
        (b"RIG1 T=1/9*00000000\n", f"checksum should be {zlib.crc32(b'RIG1 T=1/9'):08X}"),
        (line("RIG2 T=1/9"), "version 2"),
        (line("RIG1 T=10/9"), "a value within it"),
        (line("RIG1 T=0/0"), "maximum above 0"),
        (line("RIG1 T=1/9 T=2/9"), "none twice"),
        (line("RIG1 Q=1/9"), "Q=1/9 is neither"),
    ],
)
def test_a_wrong_sketch_is_told_why(pedals, cable, output, cause):
    with pytest.raises(DeviceError, match=cause):
        boot(pedals, cable, output)


def samples_in(data):
    samples = []
    for text in LineSplitter().feed(data):
        with contextlib.suppress(LineError):
            samples.append(parse_line(text))
    return samples


def test_no_changed_added_or_lost_byte_presses_a_pedal():
    (resting,) = samples_in(RESTING)
    for at in range(len(RESTING)):
        for patch in (b"", *(bytes([byte]) for byte in range(256))):
            for damaged in (RESTING[:at] + patch + RESTING[at + skip :] for skip in (0, 1)):
                assert all(sample == resting for sample in samples_in(damaged))


@given(st.binary(max_size=600), st.integers(0, len(RESTING)), st.integers(0, len(RESTING)))
def test_arbitrary_bytes_press_nothing_and_cost_one_line(noise, start, end):
    samples = samples_in(RESTING[:start] + noise + RESTING[end:] + PRESSED)
    assert samples[-1].values[THROTTLE] == 818
    assert not any(any(sample.values.values()) for sample in samples[:-1])


@given(st.text("TBKQ=/019 -", max_size=30))
def test_arbitrary_fields_under_a_good_checksum_stay_in_range(fields):
    for sample in samples_in(line(f"RIG1 {fields}")):
        assert all(0 <= value <= sample.maxima[code] for code, value in sample.values.items())


def test_an_endless_line_is_not_hoarded():
    splitter = LineSplitter()
    assert splitter.feed(b"9" * 10_000) == []
    assert len(splitter.unfinished) == MAX_LINE_BYTES


def test_the_first_releases_lines_parse():
    pedals, lever = Path(__file__).with_name("serial_lines-1.txt").read_bytes().splitlines()
    assert parse_line(pedals).values == {THROTTLE: 512, BRAKE: 0, CLUTCH: 1023}
    assert parse_line(lever).values == {HANDBRAKE: 81234}


def test_the_manuals_lines_parse():
    examples = re.findall(rb"(?m)^RIG1 .*", (DOCS / "serial.md").read_bytes())
    assert parse_line(examples[0]).values == {THROTTLE: 512, BRAKE: 0, CLUTCH: 1023}
    assert all(map(parse_line, examples))


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
def test_the_example_sketch_drives_the_parser(pedals, cable, tmp_path):
    mock, program = Path(__file__).with_name("arduino_mock.cpp"), tmp_path / "sketch"
    flags = ["-std=gnu++11", "-Wall", "-Wextra", "-Werror", "-I", DOCS / "serial_pedals"]
    subprocess.run(["g++", *flags, mock, "-o", program], check=True)
    output = subprocess.check_output([program, "512", "0", "1023", "5000", "4"])
    assert output.count(b"\n") == 12
    cable.send(output)
    assert changes(pedals) == {
        (AXIS, THROTTLE): 512,
        (AXIS, BRAKE): 0,
        (AXIS, CLUTCH): 1023,
        (AXIS, HANDBRAKE): 1023,
        (BUTTON, 290): 1,
    }
    assert pedals.bad_lines == 0
