"""The view's real process on a private screen. The tests play the loop and the supervisor."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import msgspec
import numpy as np
import pytest

from rig.bench.fake_frames import procession
from rig.protocol.frame import GATE_STATES
from rig.protocol.messages import Banner, Keys, Listener, Ready, Report, Setup, Unavailable
from rig.protocol.settings import ViewSettings
from rig.protocol.sockets import HEARTBEAT, drain, offer, setup_file, socket_pair
from rig.view.canvas import AMBER, BLUE, GREEN, RED
from sim.channels import FLAGS, PHASES
from sim.race.mode import load_mode
from sim.race_setup import start_race
from tests.rig.view.worlds import MAGENTA, world
from tests.waiting import wait_until
from tests.xvfb import PATIENCE_S, private_screen

pytestmark = pytest.mark.realtime
SETUP = Setup(
    world(2, paint=MAGENTA), "", 0, {}, view=ViewSettings(width=480, height=270, detail="low")
)


class Child:
    def __init__(self, process, loop, supervisor):
        self.process, self.loop, self.supervisor = process, loop, supervisor
        self.frame = procession(SETUP.world, 0.5)
        self.keys, self.reports = [], []

    def exchange(self):
        offer(self.loop, self.frame.rig.tobytes() + self.frame.rows.tobytes())
        decode = msgspec.msgpack.decode
        self.keys += [decode(message, type=Keys) for message in drain(self.loop) if message]
        news = [message for message in drain(self.supervisor) if message not in (b"", HEARTBEAT)]
        self.reports += [decode(message, type=Report) for message in news]

    def until(self, condition):
        wait_until(lambda: self.exchange() or condition(), timeout_s=PATIENCE_S)

    @property
    def commands(self):
        return [command for keys in self.keys for command in keys.commands]


@contextmanager
def started(environment, setup=SETUP, program=("-m", "rig.view.window")):
    (loop, far_loop), (supervisor, far_supervisor) = socket_pair(), socket_pair()
    passed = [setup_file(setup), far_loop.detach(), far_supervisor.detach()]
    command = [sys.executable, *program, *map(str, passed), "0", "0"]
    with loop, supervisor, subprocess.Popen(command, pass_fds=passed, env=environment) as process:
        for descriptor in passed:
            os.close(descriptor)
        try:
            yield Child(process, loop, supervisor)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def screen():
    with private_screen() as screen:
        yield screen


@pytest.fixture(scope="module")
def running(screen):
    with started(screen.environment) as child:
        child.until(lambda: child.reports)
        assert child.reports == [Ready()]
        screen.focus()
        child.until(lambda: own_paint(screen.screenshot()).any())
        yield child
        child.supervisor.close()
        assert child.process.wait(PATIENCE_S) == 0


@pytest.fixture
def view(running):
    running.keys.clear()
    running.frame = procession(SETUP.world, 0.5)
    return running


def own_paint(pixels):
    red, green, blue = np.moveaxis(pixels.astype(int), -1, 0)
    return (red > green + 60) & (blue > green + 60)


def test_the_screen_is_framed_in_the_colour_of_the_gate(view, screen):
    def framed_in():
        border = screen.screenshot()[[0, -1], 100:400]
        return [ink for ink in (AMBER, GREEN, RED) if (border == ink[:3]).all()]

    for state, ink in (
        ("live", [GREEN]),
        ("faulted", [RED]),
        ("ramping", [AMBER]),
        ("disarmed", []),
    ):
        view.frame.rig["gate"] = GATE_STATES.index(state)
        view.until(lambda ink=ink: framed_in() == ink)
    # Once the loop falls silent, "disarmed" is no longer known to be true.
    screen.wait_for(lambda _: framed_in() == [AMBER], "a warning")


def test_keys_drive_and_command(view, screen):
    with screen.holding("w", "Left"):
        view.until(lambda: view.keys and view.keys[-1].held == {"throttle", "left"})
    view.until(lambda: not view.keys[-1].held)
    screen.press("alt+Return", "Return", "space", "p", "r", "b", "t", "Escape")
    view.until(lambda: "quit" in view.commands)
    assert view.commands == ["arm", "disarm", "pause", "reset", "flashback", "tune", "quit"]


def test_closing_the_window_quits(view, screen):
    screen.close_window()
    view.until(lambda: view.commands == ["quit"])


def test_space_among_many_keys_in_one_frozen_frame_is_not_lost(view, screen):
    view.process.send_signal(signal.SIGSTOP)
    screen.press(*["a"] * 40, "space", "Escape")
    view.process.send_signal(signal.SIGCONT)
    view.until(lambda: "quit" in view.commands)
    assert view.commands == ["disarm", "quit"]


def test_losing_focus_pauses_and_lets_go_of_the_keys(view, screen):
    with screen.holding("Up"):
        view.until(lambda: view.keys and view.keys[-1].held)
        screen.unfocus()
        view.until(lambda: view.commands and not view.keys[-1].held)
    screen.focus()
    assert view.commands == ["suspend"]


def test_a_banner_comes_and_goes(view, screen):
    def shown():
        return (screen.screenshot()[41:54, 200:280] == AMBER[:3]).all(axis=-1).any()

    for text in ("The wheel was unplugged: {0} %s ☃", ""):
        offer(view.supervisor, msgspec.msgpack.encode(Banner(text)))
        view.until(lambda text=text: shown() == bool(text))


def test_c_goes_from_the_cockpit_to_the_chase_camera_and_round(view, screen):
    def roof_in_view():
        return own_paint(screen.screenshot()[135:170, 220:260]).any()

    assert not roof_in_view()
    screen.press("c", "c")
    view.until(roof_in_view)
    screen.press("c")
    view.until(lambda: isinstance(view.reports[-1], Listener))
    assert view.reports[-1].position_m is not None
    screen.press("c")
    view.until(lambda: view.reports[-1] == Listener(None) and not roof_in_view())


def test_the_mirror_shows_a_car_behind_on_the_left_there_until_it_is_put_away(view, screen):
    def sides():
        mirror = own_paint(screen.screenshot()[6:35, 180:300])
        return mirror[:, :60].any(), mirror[:, 60:].any()

    view.until(lambda: sides() == (True, False))
    screen.press("m")
    view.until(lambda: sides() == (False, False))
    screen.press("m")


def test_the_ghost_tints_the_road_ahead_and_its_delta_is_red_when_behind(view, screen):
    def ahead():
        return screen.screenshot()[135:150, 230:250].astype(int)

    def delta_inks():
        bar = screen.screenshot()[222:226, 200:280]
        return [ink for ink in (GREEN, RED) if (bar == ink[:3]).all(axis=-1).any()]

    rig, car = view.frame.rig, view.frame.rows[0]
    rig["ghost"], rig["ghost_attitude"], rig["ghost_delta_s"] = 1, car["attitude"], -1.5
    rig["ghost_position_m"] = car["x_m"] + 1, car["y_m"], car["z_m"]
    view.until(lambda: delta_inks() == [GREEN])
    too_close = ahead()
    rig["ghost_position_m"][0] += 9
    rig["ghost_delta_s"] = 1.5
    view.until(lambda: delta_inks() == [RED])
    assert np.abs(ahead() - too_close).mean() > 8


def test_at_night_the_sky_is_dark_and_headlights_light_the_road_ahead(view, screen):
    def brightness():
        pixels = screen.screenshot()
        return pixels[50:60, 150:330].mean(), pixels[168:176, 220:260].mean()

    view.until(lambda: brightness()[0] > 100)
    view.frame.rows["time_of_day_h"] = 23.0
    view.until(lambda: brightness()[0] < 50)
    assert brightness()[1] > 70


def test_the_lap_clock_stops_when_the_car_is_out(view, screen):
    def clock_after(lap_time_s, state):
        """The border's colour shows that the frame has been drawn."""
        view.frame.rows["lap_time_s"], view.frame.rig["gate"] = lap_time_s, GATE_STATES.index(state)
        ink = GREEN if state == "live" else RED
        view.until(lambda: (screen.screenshot()[0, 100:400] == ink[:3]).all())
        return screen.screenshot()[10:22, 40:86].min(axis=-1) > 150

    assert (clock_after(11.111, "live") != clock_after(38.888, "faulted")).any()
    view.frame.rows["retired"] = 1
    assert (clock_after(11.111, "live") == clock_after(38.888, "faulted")).all()


def test_the_flag_the_radar_and_the_side_mirrors_show_a_car_alongside_on_its_side():
    race = start_race(world(paint=MAGENTA), load_mode("circuit"), rivals=1)
    race = msgspec.structs.replace(race, entries=race.entries[:1] * 2)
    setup = Setup(race, "", 0, {}, view=ViewSettings(width=480, height=270, detail="medium"))
    with private_screen() as screen, started(screen.environment, setup) as view:

        def has(ink, top, bottom, left, right):
            return (screen.screenshot()[top:bottom, left:right] == ink[:3]).all(axis=-1).any()

        def sides():
            mirrors = own_paint(screen.screenshot()[8:33])
            radar = has(RED, 228, 242, 294, 299), has(RED, 228, 242, 349, 354)
            return (mirrors[:, 124:160].any(), mirrors[:, 320:356].any()), radar

        view.frame = procession(race, 0.5)
        own, other = view.frame.rows
        view.frame.rows["position"], view.frame.rows["phase"] = (1, 2), PHASES.index("racing")
        for left_m, expected in ((2.5, (True, False)), (-2.5, (False, True))):
            other["x_m"], other["y_m"] = own["x_m"] - 4, own["y_m"] + left_m
            view.until(lambda expected=expected: sides() == (expected, expected))
        assert not has(BLUE, 42, 62, 344, 376)
        own["flag"] = FLAGS.index("blue")
        view.until(lambda: has(BLUE, 42, 62, 344, 376))


def test_triple_screens_with_shadows_go_full_screen_and_draw_all_three():
    settings = ViewSettings(width=160, height=90, triple=True, fullscreen=True, detail="medium")
    setup = msgspec.structs.replace(SETUP, view=settings)
    with private_screen(330, 110) as screen, started(screen.environment, setup) as view:

        def skies():
            red, _, blue = np.moveaxis(screen.screenshot().astype(int), -1, 0)
            return [third.any() for third in np.hsplit(blue > red + 60, 3)]

        view.until(lambda: all(skies()) and own_paint(screen.screenshot()[90:]).any())


HELD_UP = """
import os, time
from rig.view import window
def prepare(*arguments, real=window.prepare):
    while not os.path.exists(os.environ["GO"]):
        time.sleep(0.01)
    return real(*arguments)
window.prepare = prepare
window.main()
"""


def test_it_is_ready_only_with_a_road_to_show_and_keeps_to_the_tier_of_the_line(tmp_path):
    replace = msgspec.structs.replace
    pro = replace(SETUP.world, entries=(replace(SETUP.world.entries[0], dial=96.0),) * 2)
    setup = replace(SETUP, world=pro, view=replace(SETUP.view, racing_line=True))
    with private_screen() as screen:
        environment = screen.environment | {"GO": str(tmp_path / "go")}
        with started(environment, setup, ("-c", HELD_UP)) as view:
            screen.focus()
            screen.press("space")
            view.until(lambda: "disarm" in view.commands)
            assert not view.reports
            (tmp_path / "go").touch()
            view.until(lambda: len(view.reports) == 2)
            screen.press("l")  # Had the line come on, this would put it away without a word.
            view.until(lambda: len(view.reports) == 3)
    assert view.reports[0] == Ready()
    assert all("up to handling dial 95" in report.text for report in view.reports[1:])


def refusal(environment):
    with started(environment) as child:
        assert child.process.wait(PATIENCE_S) == 0
        child.exchange()
    (report,) = child.reports
    assert isinstance(report, Unavailable)
    assert "--no-view" in report.text
    return report.text


def test_without_a_screen_it_says_so(screen):
    assert "DISPLAY" in refusal(screen.environment | {"DISPLAY": ""})


def test_a_screen_that_is_not_there_is_named(screen):
    absent = f"{screen.display}.7"  # our own server, which has one screen only
    assert absent in refusal(screen.environment | {"DISPLAY": absent})


def test_without_opengl_it_names_the_packages():
    with private_screen(options=("-extension", "GLX")) as screen:
        assert "libgl1" in refusal(screen.environment)
