from itertools import pairwise

import raylib as rl
from hypothesis import given
from hypothesis import strategies as st

from rig.view.keyboard import Keyboard
from tests.rig.loop.virtual import VirtualDrive


class Loop:
    def __init__(self):
        self.full, self.received, self.menu_events = False, [], []
        self.keyboard = Keyboard(self.take, self.menu_events.append)
        self.keyboard.in_touch = True

    def take(self, keys):
        if not self.full:
            self.received.append(keys)
        return not self.full

    def tap(self, code):
        self.keyboard.press(code)
        self.keyboard.release(code)

    @property
    def commands(self):
        return [command for keys in self.received for command in keys.commands]


@given(st.lists(st.sampled_from([rl.KEY_SPACE, rl.KEY_ENTER, rl.KEY_E, "sent", "refused"])))
def test_every_disarm_and_every_shift_arrives_however_frames_and_sends_fall(events):
    loop = Loop()
    for event in ["sent", *events] + ["sent"] * (2 * len(events) + 1):
        if isinstance(event, str):
            loop.full = event == "refused"
            loop.keyboard.flush()
        else:
            loop.tap(event)
    assert loop.commands.count("disarm") == events.count(rl.KEY_SPACE)
    held = ["shift-up" in keys.held for keys in loop.received]
    assert sum(now and not before for before, now in pairwise(held)) == events.count(rl.KEY_E)
    motor_keys = [event for event in events if event in (rl.KEY_SPACE, rl.KEY_ENTER)]
    if motor_keys[-1:] == [rl.KEY_SPACE]:
        assert loop.commands[-1] == "disarm"


def test_an_arm_that_cannot_be_acted_on_now_is_dropped():
    loop = Loop()
    loop.full = True
    loop.tap(rl.KEY_ENTER)
    loop.keyboard.flush()
    loop.full = loop.keyboard.in_touch = False
    loop.tap(rl.KEY_ENTER)
    loop.tap(rl.KEY_SPACE)
    loop.keyboard.flush()
    assert loop.commands == ["disarm"]


def test_in_a_menu_enter_chooses_and_space_still_disarms():
    loop = Loop()
    loop.keyboard.has_menus = loop.keyboard.in_menu = True
    for code in (rl.KEY_UP, rl.KEY_ENTER, rl.KEY_KP_ENTER, rl.KEY_SPACE, rl.KEY_ESCAPE):
        loop.tap(code)
    loop.keyboard.flush()
    assert loop.menu_events == ["up", "choose", "choose", "back"]
    assert loop.commands == ["disarm"]
    assert not loop.received[0].held


def test_the_loop_itself_hears_the_key_that_opens_a_menu():
    loop = Loop()
    loop.keyboard.has_menus = True
    loop.tap(rl.KEY_ESCAPE)
    loop.keyboard.flush()
    assert (loop.commands, loop.menu_events) == (["menu"], [])


def test_the_nitrous_key_reaches_the_car():
    loop, rig = Loop(), VirtualDrive(driver="keyboard")
    loop.keyboard.press(rl.KEY_N)
    loop.keyboard.flush()
    rig.run(0.05).drive.press(loop.received[0])
    assert rig.run(0.05).channel("nitrous")[[0, -1]].tolist() == [0, 1]


def test_a_tap_between_frames_is_held_for_one_frame():
    loop = Loop()
    loop.tap(rl.KEY_X)
    loop.keyboard.flush()
    loop.keyboard.flush()
    assert [keys.held for keys in loop.received] == [{"handbrake"}, set()]


def test_in_split_screen_the_arrows_are_a_set_of_their_own_and_no_key_arms_by_surprise():
    sent = []
    keyboard = Keyboard(lambda keys: not sent.append(keys), print)
    keyboard.is_split = True
    for code in (rl.KEY_W, rl.KEY_LEFT, rl.KEY_RIGHT_BRACKET):
        keyboard.press(code)
    keyboard.flush()
    keyboard.in_touch = True
    keyboard.press(rl.KEY_RIGHT_BRACKET)
    keyboard.flush()
    assert (sent[0].held, sent[0].right_hand) == ({"throttle"}, {"left"})
    assert [keys.commands for keys in sent] == [(), ("arm-second",)]
