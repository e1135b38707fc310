from dataclasses import replace

from calibration.profile.binding import bind_devices
from calibration.profile.schema import Device
from drivers.device import Identity

FIRST = Identity("Board", 0x2341, 0x8036, "evdev", "/dev/input/event5", port="1-1")
SECOND = replace(FIRST, node="/dev/input/event6", port="1-2")
KEYS = {"pedals": Device.of(FIRST), "handbrake": Device.of(SECOND)}


def test_swapped_event_nodes_keep_their_roles():
    first, second = replace(FIRST, node=SECOND.node), replace(SECOND, node=FIRST.node)
    assert bind_devices(KEYS, [second, first]).devices == {"pedals": first, "handbrake": second}


def test_one_of_two_identical_boards_may_move():
    moved = replace(SECOND, port="2-4")
    assert bind_devices(KEYS, [moved, FIRST]).devices == {"pedals": FIRST, "handbrake": moved}


def test_if_both_move_the_user_is_asked():
    binding = bind_devices(KEYS, [replace(FIRST, port="2-1"), replace(SECOND, port="2-2")])
    assert binding.devices == {}
    assert "pedals" in binding.question and "--only ports" in binding.question


def test_a_lone_board_in_a_new_port_is_not_guessed():
    assert set(bind_devices(KEYS, [replace(FIRST, port="2-1")]).undecided) == set(KEYS)


def test_serial_numbers_outrank_ports():
    first, second = replace(FIRST, serial="A"), replace(SECOND, serial="B")
    keys = {"pedals": Device.of(first), "handbrake": Device.of(second)}
    first, second = replace(first, port="1-2"), replace(second, port="1-1")
    assert bind_devices(keys, [first, second]).devices == {"pedals": first, "handbrake": second}
    assert bind_devices(keys, [first]).missing == ("handbrake",)


def test_nodes_of_one_device_are_told_apart_by_name():
    buttons = replace(FIRST, name="Board Consumer Control")
    assert bind_devices({"pedals": KEYS["pedals"]}, [buttons, FIRST]).devices == {"pedals": FIRST}
