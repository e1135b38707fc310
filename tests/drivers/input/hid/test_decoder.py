import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.device import AXIS, BUTTON
from drivers.input.hid.descriptor import DescriptorError, parse_descriptor
from tests.drivers.input.hid import samples
from tests.drivers.input.hid.samples import JOYSTICK, changes, decoder_for, wheel_report


def base_report(x=0, slider=0, held=()):
    pressed = sum(1 << number - 1 for number in held).to_bytes(25, "little")
    return b"\x01" + x.to_bytes(2, "little", signed=True) + slider.to_bytes(2, "little") + pressed


def test_first_report_gives_every_axis_and_later_ones_only_changes():
    decoder = decoder_for(samples.WHEEL)
    assert changes(decoder, wheel_report(held=[5], x=12345, pedals=(1, 2, 0))) == {
        (AXIS, 0): 12345,
        (AXIS, 2): 1,
        (AXIS, 5): 2,
        (AXIS, 1): 0,
        (AXIS, 16): 0,
        (AXIS, 17): 0,
        (BUTTON, 292): 1,
    }
    second = wheel_report(held=[19], x=12346, pedals=(1, 2, 0))
    assert changes(decoder, second) == {(AXIS, 0): 12346, (BUTTON, 292): 0, (BUTTON, 706): 1}
    assert changes(decoder, second) == {}


@pytest.mark.parametrize(
    ("hat", "x", "y"), [(0, 0, -1), (1, 1, -1), (2, 1, 0), (4, 0, 1), (7, -1, -1), (15, 0, 0)]
)
def test_hat_becomes_two_axes(hat, x, y):
    state = changes(decoder_for(samples.WHEEL), wheel_report(hat=hat))
    assert (state[AXIS, 16], state[AXIS, 17]) == (x, y)


@pytest.mark.parametrize(
    ("driver", "number", "code"),
    [
        ("hid-generic", 16, 303),
        ("hid-generic", 17, 704),
        ("hid-generic", 80, 767),
        ("hid-generic", 81, 768),
        ("hid-generic", 200, 887),
        ("hid-universal-pidff", 113, 720),
        ("hid-universal-pidff", 161, 768),
        ("fanatec", 17, 657),
    ],
)
def test_buttons_follow_the_driver_and_run_on_past_its_limit(driver, number, code):
    decoder = decoder_for(samples.BASE, driver)
    changes(decoder, base_report())
    assert changes(decoder, base_report(held=[number])) == {(BUTTON, code): 1}
    assert len(decoder.buttons) == 200


def test_game_pad_buttons_start_elsewhere():
    assert decoder_for(samples.PAD).buttons == {*range(304, 320), *range(704, 712)}


def test_signed_values_and_values_out_of_range():
    state = changes(decoder_for(samples.BASE), base_report(x=-1234, slider=5000))
    assert state == {(AXIS, 0): -1234, (AXIS, 6): 1000}


def test_null_state_is_no_reading():
    decoder = decoder_for(JOYSTICK.format("09 30 15 00 25 64 75 08 95 01 81 42"))
    assert changes(decoder, b"\xff") == {}
    assert changes(decoder, b"\x10") == {(AXIS, 0): 16}


def test_second_hat_and_clutch_get_spare_codes():
    decoder = decoder_for(samples.BOX)
    assert changes(decoder, bytes([0x28, 10, 20, 255])) == {
        (AXIS, 16): 0,
        (AXIS, 17): 0,
        (AXIS, 64): 1,
        (AXIS, 65): 0,
        (AXIS, 9): 10,
        (AXIS, 10): 20,
        (AXIS, 66): 255,
    }
    assert decoder.ranges[66] == (0, 255)


def test_array_holds_one_gear_at_a_time():
    decoder = decoder_for(samples.ARRAY_SHIFTER)
    assert changes(decoder, b"\x03") == {(BUTTON, 290): 1}
    assert changes(decoder, b"\x04") == {(BUTTON, 290): 0, (BUTTON, 291): 1}
    assert changes(decoder, b"\x00") == {(BUTTON, 291): 0}


def test_short_and_foreign_reports_press_nothing():
    wheel = decoder_for(samples.WHEEL)
    assert changes(wheel, wheel_report()[:-1]) == {}
    assert wheel.short_reports == 1
    base = decoder_for(samples.BASE)
    assert changes(base, b"\x02" + b"\xff" * 40) == changes(base, b"\x09" + b"\xff" * 40) == {}


@pytest.mark.parametrize(
    "items",
    [
        "05 09 0b 33 00 01 00",  # a usage that names its own page
        "05 09 09 33 05 01",  # the page after the usage
        "a4 05 09 75 01 b4 09 33",  # Push and Pop
        "a9 01 09 33 09 30 a9 00",  # aliases
        "fe 02 00 09 30 09 33",  # a long item
    ],
)
def test_other_spellings_of_one_axis(items):
    decoder = decoder_for(JOYSTICK.format(f"15 00 26 ff 00 75 08 95 02 {items} 81 02"))
    assert changes(decoder, b"\x2a\x00") == {(AXIS, 3): 42}


@pytest.mark.parametrize(
    ("descriptor", "cause"),
    [
        ("05 01 26 ff", "byte 2: the last item is cut short"),
        ("a1 01", "never closed"),
        ("c0", "never began"),
        ("b4", "no Push"),
        ("85 00", "report id 0"),
        ("75 20 97 ff ff ff ff 81 02", "too many"),
        ("00" * 4097, "limit is 4096"),
        ("05 09 19 01 2a ff 2f 75 01 96 ff 2f 81 02", "more than 2048 controls"),
    ],
    ids=lambda text: text[:24],
)
def test_broken_descriptor_is_refused_with_its_cause(descriptor, cause):
    with pytest.raises(DescriptorError, match=cause):
        decoder_for(descriptor)


@given(st.binary(max_size=200))
def test_arbitrary_bytes_parse_or_are_refused(data):
    with contextlib.suppress(DescriptorError):
        parsed = parse_descriptor(data)
        for field in parsed.fields:
            end_bits = field.offset_bits + field.size_bits * field.count
            assert end_bits <= parsed.input_bits[field.report_id]


@given(
    st.sampled_from(list(samples.SAMPLES.values())),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 255)), max_size=3),
    st.lists(st.binary(max_size=40) | st.binary(min_size=29, max_size=29).map(b"\x01".__add__)),
)
def test_damaged_descriptors_and_arbitrary_reports_stay_in_range(sample, damage, reports):
    descriptor = bytearray.fromhex(sample)
    for position, byte in damage:
        descriptor[position % len(descriptor)] = byte
    with contextlib.suppress(DescriptorError):
        decoder = decoder_for(descriptor.hex())
        for report in reports:
            for _, kind, code, value in decoder.decode(report, 0):
                low, high = decoder.ranges[code] if kind == AXIS else (0, 1)
                assert low <= value <= high
                assert kind == AXIS or code in decoder.buttons


@given(st.lists(st.binary(min_size=8, max_size=8), min_size=1))
def test_the_sum_of_changes_is_the_last_report(reports):
    decoder, state = decoder_for(samples.WHEEL), {}
    for report in reports:
        state |= changes(decoder, report)
    held = {key: value for key, value in state.items() if key[0] == AXIS or value}
    assert held == changes(decoder_for(samples.WHEEL), reports[-1])
