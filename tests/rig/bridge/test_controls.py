"""What a game sees of the rig, and what the rig's own buttons do."""

import pytest

from calibration.profile.schema import Button, Gears, Profile
from drivers.device import AXIS, BUTTON, Event
from drivers.emulated.wheel import BRAKE, SHIFT_UP, THROTTLE
from drivers.virtual.wheel import BUTTON_CODES
from rig.bridge.controls import lay_out_buttons
from tests.rig.bridge.virtual import VirtualBridge, constant

ARM, PLUS, MINUS, DIAL, THIRD, CIRCLE = 711, 707, 708, 709, 302, 290


def down(bridge):
    return {code for (kind, code), value in bridge.shown.items() if kind == BUTTON and value}


def test_a_game_reads_calibrated_axes_gears_and_buttons_and_none_of_a_device_that_went():
    bridge = VirtualBridge(arm=False, range_deg=360.0, buttons={"wheel": {288: 720}}).run(0.1)
    bridge.hold(90.0)
    bridge.wheel.set_pedal(THROTTLE, 1.0)
    bridge.wheel.set_pedal(BRAKE, 0.4)
    for code in (SHIFT_UP, THIRD, CIRCLE, 288, DIAL):
        bridge.wheel.set_button(code, True)
    bridge.run(1.0)
    axes = [bridge.shown[AXIS, code] / 65535 for code in (0, 1, 2, 5, 6)]
    assert axes == pytest.approx([0.25, 1.0, 0.0, 0.6, 0.0], abs=0.01)
    assert down(bridge) == {292, 302, 720}
    assert bridge.channel("buttons")[-1].tolist() == [1 << 4 | 1 << 14, 0, 1, 0, 0]
    assert (bridge.channel("raw_brake")[-1], bridge.channel("gear")[-1]) == (153, 3)

    bridge.wheel.unplug()
    bridge.run(0.1)
    assert [bridge.shown[AXIS, code] for code in (0, 2, 5, 6)] == [32768, 65535, 65535, 65535]
    assert not down(bridge)


def test_a_hat_is_passed_on_and_another_devices_idle_hat_does_not_undo_it():
    bridge = VirtualBridge(arm=False)
    bridge.relay.rig.listener("wheel", [Event(0, AXIS, 16, -1)])
    bridge.relay.rig.listener("box", [Event(0, AXIS, 16, 0)])
    assert bridge.run(0.01).shown[AXIS, 16] == -1


def test_past_the_games_range_its_axis_stays_at_the_end_and_the_rim_meets_a_stop():
    bridge = VirtualBridge(range_deg=180.0)
    bridge.hold(-100.0)
    assert bridge.run(1.0).shown[AXIS, 0] == 65535 and bridge.wheel.torque_nm > 1.0


def test_no_two_buttons_share_a_code_and_a_big_base_leaves_room_for_a_button_box():
    profile = Profile(
        buttons={"arm": Button(289), "shift_up": Button(290), "pause": Button(291)},
        gears=Gears("shifter", {"1": 288}),
    )
    devices = {
        "wheel": [*range(288, 304), *range(656, 768)],
        "shifter": [288, 289],
        "box": range(256, 276),
    }
    layout, left_out = lay_out_buttons(profile, devices, "wheel")
    codes = [code for each in layout.values() for code in each.values()]
    assert len(set(codes)) == len(codes) == 79 - 11 and set(codes) <= set(BUTTON_CODES)
    assert (len(layout["box"]), list(layout["shifter"])) == (20, [289])
    assert layout["wheel"][291] == 291 and not {289, 290} & set(layout["wheel"])
    assert left_out == 128 + 22 - 3 - len(codes)


def test_the_wheels_buttons_arm_tune_and_disarm():
    bridge = VirtualBridge(arm=False).play(constant(0.5)).talk(0.1)
    bridge.press(ARM)
    bridge.until_live().press(MINUS)
    assert bridge.wheel.torque_nm == pytest.approx(0.95, abs=0.01)
    for code in (DIAL, MINUS, DIAL):
        bridge.press(code)
    bridge.talk(0.6).press(PLUS)
    assert -0.2 < bridge.wheel.torque_nm < 0.0  # A force that is turned round ramps in.
    assert bridge.talk(0.5).wheel.torque_nm == pytest.approx(-0.95, abs=0.01)
    settings = bridge.statuses[-1].settings
    assert (settings.strength, settings.range_deg, settings.invert) == (0.95, 870.0, True)
    bridge.press(ARM)
    assert bridge.wheel.torque_nm == 0.0 and not down(bridge)
