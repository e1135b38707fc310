"""Real devices' descriptors and captures, against the controls that their sources list."""

import pytest

from drivers.device import AXIS, BUTTON
from drivers.input.hid.codes import KEY_MAX
from drivers.input.hid.descriptor import parse_descriptor
from tests.drivers.input.hid.samples import changes, decoder_for

pytestmark = pytest.mark.reference

X, Y, Z, RX, RY, RZ, SLIDER, DIAL, MISC, SPARE = 0, 1, 2, 3, 4, 5, 6, 7, 40, 64
HAT = {16: (-1, 1), 17: (-1, 1)}


def axes(maximum, *codes, minimum=0):
    return dict.fromkeys(codes, (minimum, maximum))


G25 = axes(16383, X) | axes(255, Z, RZ, Y) | HAT
G29 = G25 | axes(65535, X)
T150 = axes(65535, X) | axes(1023, Y, RZ, SLIDER) | HAT
# The input report's id, its length with the id, its buttons, and its axes.
LISTED = {
    "asetek-la-prima": (4, 33, 128, axes(65535, *range(8))),
    "openffboard-wheel": (1, 25, 64, axes(32767, *range(8), minimum=-32767)),
    "logitech-dfgt": (0, 8, 21, axes(16383, X) | axes(255, Y, Z) | HAT),
    "logitech-g25": (0, 11, 19, G25),
    "logitech-g27": (0, 11, 23, G25),
    "logitech-g29": (0, 12, 25, G29),
    "logitech-g923-ps": (0, 12, 25, G29),
    "logitech-g29-ps4-mode": (1, 64, 14, axes(255, *range(6)) | HAT),
    "logitech-g920": (1, 10, 19, G29),
    "thrustmaster-t150": (7, 15, 13, T150),
    "thrustmaster-t300rs-driver": (7, 15, 13, axes(65535, X) | axes(1023, RZ, Z, Y) | HAT),
    "thrustmaster-t248-driver": (7, 20, 26, T150 | axes(255, MISC, SPARE, RX, RY, Z, DIAL)),
    "thrustmaster-th8a": (1, 12, 10, axes(255, X, Y)),
    "generic-gx100-shifter": (0, 16, 16, {}),
    "heusinkveld-ultimate-pedals": (1, 19, 0, axes(4095, RX, RY, RZ)),
    "vrs-directforce-pro-pedals": (1, 64, 0, axes(65535, X, Y, Z)),
    "fanatec-clubsport-handbrake": (0, 4, 0, axes(255, X)),
}
# The least and greatest value that each axis takes; no button is ever pressed.
CAPTURED = {
    "thrustmaster-t150-input": {X: (24823, 32352)}
    | axes(1023, Y, RZ, SLIDER, minimum=1023)
    | axes(0, *HAT)
}


@pytest.fixture
def descriptors(reference_data):
    found = {path.stem: path.read_text() for path in reference_data.glob("descriptors/*.hex")}
    assert found
    return found


def test_every_descriptor_has_the_listed_controls(descriptors):
    for name, text in descriptors.items():
        decoder, parsed = decoder_for(text), parse_descriptor(bytes.fromhex(text))
        assert decoder.ranges or decoder.buttons, name
        if name in LISTED:
            report_id = parsed.fields[0].report_id
            length = bool(report_id) + parsed.input_bits[report_id] / 8
            assert (report_id, length, len(decoder.buttons), decoder.ranges) == LISTED[name], name


def test_every_control_of_every_descriptor_can_be_moved(descriptors):
    for name, text in descriptors.items():
        decoder, moved = decoder_for(text), set()
        for report_id, size_bits in parse_descriptor(bytes.fromhex(text)).input_bits.items():
            prefix, length = bytes([report_id] if report_id else []), (size_bits + 7) // 8
            changes(decoder, prefix + bytes(length))
            for bit in range(size_bits):
                moved |= changes(decoder, prefix + (1 << bit).to_bytes(length, "little")).keys()
        declared = {(AXIS, code) for code in decoder.ranges}
        assert moved == declared | {(BUTTON, code) for code in decoder.buttons}, name


@pytest.mark.parametrize(
    ("name", "report", "expected"),
    [
        ("logitech-g29", "08 01 40 00 34 12 01 02 03 00 00 00", {X: 0x1234, 292: 1, 706: 1}),
        ("logitech-g27", "08 02 00 04 80 01 02 03 00 00 01", {X: 0x2001, 293: 1, 710: 1}),
    ],
)
def test_logitech_reports_have_their_published_layout(descriptors, name, report, expected):
    state = changes(decoder_for(descriptors[name]), bytes.fromhex(report))
    rest = {Z: 1, RZ: 2, Y: 3, 16: 0, 17: 0}
    assert {code: value for (_, code), value in state.items()} == expected | rest


def test_buttons_that_evdev_drops_are_reached(descriptors):
    buttons = decoder_for(descriptors["asetek-la-prima"], "hid-generic").buttons
    assert sum(code > KEY_MAX for code in buttons) == 128 - 80


def test_every_capture_decodes(reference_data):
    paths = list(reference_data.glob("captures/*.hid"))
    assert paths
    for path in paths:
        seen = {}
        for line in path.read_text().splitlines():
            if line.startswith("R:"):
                decoder = decoder_for(line.split(maxsplit=2)[2])
            elif line.startswith("E:"):
                report = bytes.fromhex(line.split(maxsplit=3)[3])
                for (_, code), value in changes(decoder, report).items():
                    seen.setdefault(code, []).append(value)
        assert seen and not decoder.short_reports, path.name
        if path.stem in CAPTURED:
            spans = {code: (min(values), max(values)) for code, values in seen.items()}
            assert spans == CAPTURED[path.stem]
