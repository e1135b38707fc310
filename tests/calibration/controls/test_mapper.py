import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.device import AXIS, BUTTON, AxisRange, Event
from tests.calibration.rigs import G29_RANGES, Bench

TEN_BITS = {5: AxisRange(0, 1023)}
LOAD_CELL = "[axes.brake]\ncode = 5\nreleased = 0\npressed = 1000\ndeadzone_released = 0.01"
LEVER = """
[gears]
column_code = 3
row_code = 4
neutral_row = 500
positions = { 1 = [330, 900], 2 = [330, 100], 3 = [560, 900], 4 = [560, 100], 5 = [760, 900] }
"""


def test_nothing_is_pressed_or_steered_before_the_first_report():
    inputs = Bench().inputs
    assert (inputs.steer_rad, inputs.throttle, inputs.brake, inputs.gear) == (None, 0, 0, None)


def test_a_pedal_that_rests_at_its_maximum():
    bench = Bench()
    assert [bench.axis(2, raw).throttle for raw in (255, 0)] == [0.0, 1.0]
    assert bench.mapper.take_warnings() == []


def test_a_pedal_flipped_by_a_driver_stays_released_however_it_is_used():
    bench = Bench()
    seen = [bench.axis(2, 0).throttle]
    for _ in range(5):
        seen.append(bench.axis(2, 128, after_s=4.0).throttle)
        seen.append(bench.axis(2, 255).throttle)
        seen.append(bench.axis(2, 128, after_s=3.0).throttle)
        seen.append(bench.axis(2, 0).throttle)
    assert set(seen) == {0.0}
    assert "rig calibrate --only throttle" in bench.mapper.take_warnings()[0]


def test_a_brake_held_down_at_the_start_works_once_it_has_rested():
    bench = Bench()
    bench.axis(5, 0)
    bench.axis(5, 255, after_s=1.0)
    assert bench.axis(5, 0, after_s=3.0).brake == 1.0


def test_throttle_and_brake_share_an_axis():
    bench = Bench(
        "[axes]\nthrottle = { code = 1, released = 128, pressed = 0 }\n"
        "brake = { code = 1, released = 128, pressed = 255 }"
    )
    for raw, expected in ((128, (0, 0, 0)), (0, (1, 0, 0)), (255, (0, 1, 0))):
        inputs = bench.axis(1, raw)
        assert (inputs.throttle, inputs.brake, inputs.clutch) == expected


def test_travel_shorter_than_declared():
    bench = Bench("[axes.throttle]\nreleased = 30\npressed = 210")
    assert [bench.axis(2, raw).throttle for raw in (30, 120, 210, 220)] == [0, 0.5, 1, 1]


def test_one_degree_from_centre_is_not_hidden():
    assert math.degrees(Bench().axis(0, 32768 + 73).steer_rad) == pytest.approx(-1.0, abs=0.02)


def test_the_base_may_correct_the_range():
    bench = Bench()
    bench.axis(0, 0)
    bench.mapper.set_range_deg(540)
    assert math.degrees(bench.inputs.steer_rad) == pytest.approx(270)


def test_a_creeping_load_cell_stays_released_and_is_reported():
    bench, noise = Bench(LOAD_CELL, TEN_BITS), random.Random(1)
    creep = (round(40 * step / 6000) + noise.randint(0, 2) for step in range(6000))
    assert {bench.axis(5, raw, after_s=0.1).brake for raw in creep} == {0.0}
    assert "drifted" in bench.mapper.take_warnings()[0]
    assert bench.axis(5, 1000).brake == 1.0


def test_a_held_light_press_is_never_tared_away():
    bench, noise = Bench(LOAD_CELL, TEN_BITS), random.Random(1)
    bench.axis(5, *range(100))
    held = [bench.axis(5, 100 + noise.randint(-1, 1), after_s=0.1).brake for _ in range(6000)]
    assert min(held) > 0.085


def test_curves_and_bite_point():
    bench = Bench(
        "[axes]\nthrottle = { gamma = 2.0 }\nbrake = { curve = [[0, 0], [0.8, 0.4], [1, 1]] }\n"
        "clutch = { bite_point = 0.2 }"
    )
    assert bench.axis(2, 255, 153).throttle == pytest.approx(0.16)
    assert bench.axis(5, 255, 153).brake == pytest.approx(0.2)
    assert bench.axis(1, 255, 204).clutch == pytest.approx(0.5)


@pytest.mark.parametrize("column", range(520, 601, 10))
def test_an_analogue_lever_near_its_taught_column_is_in_that_gear(column):
    bench = Bench(LEVER)
    bench.axis(3, column)
    assert bench.axis(4, 500, 890).gear == 3
    assert bench.axis(4, 510).gear == 0


def test_gear_buttons():
    bench = Bench()
    assert bench.button(705, 1).gear == 6
    assert bench.button(706, 1).gear == 6
    assert bench.button(705, 0).gear == -1
    assert bench.button(300, 1).gear == 0
    bench.button(706, 0)
    assert bench.button(300, 0).gear == 0
    assert bench.button(292, 1).gear is None


def test_any_key_code_binds_and_a_short_tap_is_not_lost():
    bench = Bench("[buttons]\nnitrous = { code = 900 }")
    bench.button(900, 1, 0)
    bench.button(292, 1)
    assert bench.mapper.take_actions() == {"nitrous", "shift_up"}
    assert bench.mapper.take_actions() == {"shift_up"}


def test_a_hat_and_a_button_stand_in_for_other_controls():
    bench = Bench("[buttons]\npause = { code = 17, released = 0, pressed = -1 }")
    bench.axis(17, 1, 0)
    assert bench.mapper.take_actions() == set()
    bench.axis(17, -1)
    assert bench.button(290, 1).handbrake == 1.0
    assert bench.mapper.take_actions() == {"pause"}


def test_a_switch_that_is_on_when_plugged_in_does_not_arm():
    bench = Bench()
    bench.mapper.attach("wheel", G29_RANGES)
    bench.button(711, 1)
    assert bench.mapper.take_actions() == set()
    bench.button(711, 0, 1)
    assert bench.mapper.take_actions() == {"arm"}


@given(
    st.lists(
        st.builds(
            Event,
            st.integers(0, 10**10),
            st.sampled_from([AXIS, BUTTON, 4]),
            st.sampled_from([0, 1, 2, 5, 9, 290, 292, 300, 706, 9999]),
            st.integers(-70000, 70000),
        )
    )
)
def test_any_events_give_bounded_pedals_and_unplugging_rests_them(events):
    bench = Bench()
    inputs = bench.inputs
    for event in events:
        bench.mapper.feed("wheel", [event])
        assert all(0 <= value <= 1 for value in (inputs.throttle, inputs.brake, inputs.clutch))
    bench.mapper.take_actions()
    bench.mapper.detach("wheel")
    assert (inputs.steer_rad, inputs.throttle, inputs.handbrake) == (None, 0, 0)
    assert not inputs.gear and not bench.mapper.take_actions()
