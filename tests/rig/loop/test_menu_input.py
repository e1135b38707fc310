"""The loop with a menu open, on the virtual clock and an emulated wheel."""

import math
import random
from functools import partial
from typing import get_args

import pytest

from calibration.controls.mapper import RigInputs
from drivers.emulated import wheel as emulated
from rig.loop.menu_input import MenuInput
from rig.protocol.messages import Command
from tests.rig.loop.virtual import VirtualDrive


def hold(rig, action):
    rig.wheel.set_button(rig.station.mapper.profile.buttons[action].code, True)


def armed_drive(**request):
    rig = VirtualDrive(emulate="belt", menu="closed", **request).run(1.1)
    rig.drive.obey("arm")
    return rig.run(3)


@pytest.mark.usefixtures("each_driver")
def test_no_command_or_button_arms_the_motor_or_moves_the_car_in_a_menu():
    rig = VirtualDrive(emulate="belt", menu="open")
    commands = [command for command in get_args(Command) if command != "quit"] * 3
    random.Random(1).shuffle(commands)
    for command in commands:
        rig.drive.obey(command)
        assert not rig.run(0.05).gate.armed
    hold(rig.run(2), "arm")
    assert not rig.run(0.1).gate.armed
    assert not rig.channel("frame").any()


@pytest.mark.usefixtures("each_driver")
def test_the_wheels_pause_button_opens_the_menu_and_its_arm_button_disarms_there():
    rig = armed_drive()
    for action in ("pause", "arm"):
        assert rig.gate.armed
        hold(rig, action)
        rig.run(0.1)
    assert rig.drive.menu.events == ["open"] and not rig.gate.armed


@pytest.mark.usefixtures("each_driver")
def test_hammering_enter_through_the_end_of_a_menu_never_arms_but_one_later_press_does():
    rig = VirtualDrive(emulate="belt", menu="open").run(2)
    rig.drive.leave_menu()
    for _ in range(5):
        rig.run(0.8).drive.obey("arm")
        assert not rig.gate.armed
    rig.run(1.1).drive.obey("arm")
    assert rig.gate.armed


@pytest.mark.usefixtures("each_driver")
def test_a_live_motor_is_slack_in_the_menu_and_through_the_countdown_after_it():
    rig = armed_drive()
    assert rig.channel("tick_torque_sent_nm")[-30:].any()
    rig.drive.obey("menu")
    rig.run(0.05).frames.clear()
    rig.run(1).drive.leave_menu()
    assert not rig.run(1.9).channel("tick_torque_sent_nm").any()
    assert len(set(rig.channel("frame"))) == 1
    assert rig.run(1).channel("tick_torque_sent_nm").any()
    rig.drive.obey("menu")
    rig.drive.obey("disarm")
    assert not rig.gate.armed


@pytest.mark.usefixtures("each_driver")
def test_a_rim_that_is_turned_far_repeats_quickly_but_never_at_once():
    def steps(angle_deg, frames):
        menu = MenuInput("open")
        for turned_deg in [0] * 40 + [angle_deg] * frames:
            menu.next_frame(RigInputs(steer_rad=math.radians(turned_deg)), set())
        return menu.events.count("left")

    assert [steps(40, 120), steps(100, 30), steps(100, 120)] == [3, 1, 15]


def test_the_end_of_a_drive_disarms_and_waits_on_the_results():
    rig = armed_drive(track="drag-strip")
    while not rig.drive.menu.events:
        assert rig.gate.armed and rig.drive.timeline.frame < 3600
        rig.run(1)
    assert rig.drive.menu.events == ["results"]
    rig.drive.leave_menu()
    rig.run(3)
    assert rig.drive.paused and not rig.gate.armed and not rig.drive.over
    rig.drive.leave_menu(for_good=True)
    assert rig.run(0.1).drive.over


def test_an_emulated_wheels_own_paddles_rim_and_pedals_work_the_menu():
    rig = VirtualDrive(emulate="belt", menu="open")
    wheel, hands = rig.wheel, rig.wheel.rim.hands
    controls = [
        partial(wheel.set_button, emulated.SHIFT_UP),
        partial(wheel.set_button, emulated.SHIFT_DOWN),
        lambda used: setattr(hands, "target_rad", math.radians(40 * used)),
        lambda used: setattr(hands, "target_rad", math.radians(-40 * used)),
        partial(wheel.set_pedal, emulated.THROTTLE),
        partial(wheel.set_pedal, emulated.BRAKE),
    ]
    rig.run(1)
    for control in controls:
        for used in (True, False):
            control(used)
            rig.run(0.4)
    assert rig.drive.menu.events == ["open", "down", "up", "left", "right", "choose", "back"]


def events_of(*stretches):
    menu = MenuInput("open")
    for frames, inputs, actions in stretches:
        for _ in range(frames):
            menu.next_frame(inputs, actions)
    return menu.events[1:]


AT_REST = (40, RigInputs(steer_rad=0.0), set())


@pytest.mark.parametrize(
    ("inputs", "actions", "expected"),
    [
        (RigInputs(), {"shift_up"}, ["down", "down"]),
        (RigInputs(), {"shift_down"}, ["up", "up"]),
        (RigInputs(steer_rad=math.radians(31)), set(), ["left", "left"]),
        (RigInputs(steer_rad=math.radians(-31)), set(), ["right", "right"]),
        (RigInputs(steer_rad=math.radians(29)), set(), []),
        (RigInputs(throttle=0.6), set(), ["choose"]),
        (RigInputs(brake=0.6), set(), ["back"]),
    ],
)
def test_the_wheel_works_the_menu_but_not_with_what_was_held_as_it_opened(
    inputs, actions, expected
):
    assert events_of(AT_REST, (60, inputs, actions)) == expected
    assert events_of((200, inputs, actions)) == []
