"""ABS, traction control and brake bias, from an emulated G29's own buttons."""

import pytest

from tests.rig.loop.virtual import VirtualDrive

SQUARE, R2, L2, R3, L3, DIAL_LEFT = 289, 294, 295, 298, 299, 710


def pressed(rig, *buttons):
    for button in buttons:
        for down in (True, False):
            rig.wheel.set_button(button, down)
            rig.run(0.1)
    return [rig.channel(name)[-1] for name in ("abs_level", "traction_level", "brake_bias")]


def test_each_button_turns_its_dial_one_step_and_says_where_it_stands():
    rig = VirtualDrive(assists="abs").run(2)
    abs_level, traction, bias = pressed(rig)
    assert (abs_level, traction) == (3, 0)
    assert pressed(rig, SQUARE, R3, R2, R2) == [4, 1, pytest.approx(bias + 0.01)]
    assert pressed(rig, DIAL_LEFT, L3, L2) == [3, 0, pytest.approx(bias + 0.005)]
    assert rig.drive.notices[-3:] == [
        "ABS: 3.",
        "Traction control: off.",
        f"Brake bias: {bias + 0.005:.1%} front.",
    ]


def test_a_press_in_a_menu_is_not_saved_up_for_later():
    rig = VirtualDrive(assists="abs", menu="open").run(1)
    pressed(rig, SQUARE)
    rig.drive.leave_menu()
    assert pressed(rig.run(3))[0] == 3
