import numpy as np
import pytest

from calibration.profile.schema import Button
from rig.protocol.frame import FrameLayout, layout_of
from rig.protocol.settings import ViewSettings
from rig.text.briefing import button_advice
from rig.text.standings import tower_order
from rig.view.game_hud import Audience
from rig.view.hud import Hud
from rig.view.playback import Moment
from rig.view.race_hud import RaceHud, readings
from rig.view.splits import Splits
from sim.frame_tables import ALL_TABLES
from sim.race.mode import Driver, RaceSpec, load_mode
from sim.track.road import build_road
from tests.sim.race.games.contests import shipped


def field(count, own_position):
    """The driver's vehicle is the second, and there is no table of cars."""
    tables = {name: ALL_TABLES[name] for name in ("bodies", "rule")}
    frame = FrameLayout(tables, count, players=(1,)).blank()
    frame.rule["position"] = np.roll(np.arange(1, count + 1), 2 - own_position)
    return frame


@pytest.mark.parametrize(
    ("mode", "channels", "expected"),
    [
        (
            "circuit",
            {"race_lap": 2},
            {"AHEAD Ada": "1.50 s", "BEHIND Cy": "0.25 s", "LAP": "2 / 3"},
        ),
        ("time-trial", {"score": 61.5, "penalty_s": 2}, {"BEST": "1:01.500", "PENALTY": "+2 s"}),
        ("drift", {"score": 1234}, {"SCORE": "1234 points"}),
        ("speed-trap", {"trap_speed_mps": 44.704}, {"LAST TRAP": "100 mph"}),
        ("eliminator", {"at_risk": 1}, {"CARS LEFT": "3", "YOU ARE": "AT RISK"}),
        ("tournament", {"score": 18}, {"SCORE": "18 points"}),
        ("canyon-duel", {"score": -40}, {"LEAD": "-40 of 150 m"}),
        ("drag", {"reaction_s": 0.125, "perfect_launch": 1}, {"PERFECT": "0.125 s"}),
    ],
)
def test_each_scoring_rule_shows_its_own_items(mode, channels, expected):
    frame = field(3, own_position=2)
    frame.rule["gap_ahead_s"] = 0, 1.5, 0.25
    for name, value in channels.items():
        frame.rule[name][1] = value
    drivers = tuple(Driver(name=name, slot=0, skill=0) for name in ("Ada", "You", "Cy"))
    race = RaceSpec(mode=load_mode(mode), laps=3, drivers=drivers)
    shown = {
        f"{line.label} {line.name}".strip(): line.figure for line in readings(race, frame, "mph")
    }
    assert expected.items() <= shown.items()


@pytest.mark.parametrize("count", [2, 8, 9, 32])
def test_the_tower_holds_the_leader_the_driver_and_their_neighbours_in_order(count):
    for own in range(1, count + 1):
        frame = field(count, own)
        places = frame.rule["position"][tower_order(frame, 8)].tolist()
        assert places == sorted(set(places)) and len(places) == min(count, 8)
        assert {1, max(own - 1, 1), own, min(own + 1, count)} <= set(places)


class Paper:
    """A canvas that keeps only the words."""

    width, height = 1280, 720

    def __init__(self):
        self.words = ""

    def text(self, text, *_):
        self.words += f"{text}\n"

    def __getattr__(self, name):
        calls = {"wrap": lambda text, *_: [text], "fit": lambda text, *_: text}
        return (calls | {"kept": lambda _, __, draw: draw()}).get(name, lambda *_, **__: 0)


def words_on(spec, *frames, audience=None):
    """Return what the mode's instruments say in the last of these frames, given by channels."""
    hud = RaceHud(spec, spec.race, Paper(), audience or Audience())
    for channels in frames:
        frame, paper = layout_of(spec).blank(), Paper()
        for name, value in channels.items():
            frame.rows[name] = value
        hud.draw(paper, frame, "kmh")
    return paper.words


@pytest.mark.parametrize("mode", ["circuit", "combat"])
def test_only_a_driver_is_asked_to_press_the_throttle(mode):
    spec = shipped(mode, rivals=1)
    assert "Press the throttle" in words_on(spec, {})
    assert "throttle" not in words_on(spec, {}, audience=Audience(is_driving=False))


def test_the_explanation_names_each_player_s_own_keys_and_says_how_to_bind_a_button():
    spec = shipped("combat", rivals=1)
    advice = button_advice(spec.race.mode, {"fire": Button(300)})
    first, second = (words_on(spec, {}, audience=Audience(True, n, advice)) for n in (False, True))
    assert "no button for next item (V). Use the keys, or run: rig calibrate --only next_" in first
    assert "Fire (')" in second and "(V)" not in second


def test_a_wheel_s_pad_is_named_only_for_the_actions_that_the_mode_has():
    pad = {"fire": Button(17, released=0, pressed=-1), "next_item": Button(16, "wheel", 0, 1)}
    assert button_advice(load_mode("combat"), pad).endswith("fire is up and next item is right.")
    assert button_advice(load_mode("crash"), pad).endswith("fire is up.")
    assert button_advice(load_mode("soccer"), {}) == ""


@pytest.mark.parametrize(("mode", "shown"), [("circuit", True), ("anti-grav", False)])
def test_a_craft_s_boost_is_not_shown_again_as_nitrous(mode, shown):
    assert ("NITROUS" in words_on(shipped(mode, rivals=1), {"nitrous_left": 0.5})) == shown


def test_a_pile_up_is_counted_down_unless_a_replay_jumped_past_its_start():
    spec = shipped("crash")
    frames = [{"race_time_s": 4.75 + n / 2, "wrecks": n > 0} for n in range(6)]
    assert "count for 6.8 s" in words_on(spec, *frames)
    assert "count for" not in words_on(spec, frames[0], frames[-1])


def test_the_lap_count_leaves_out_qualifying_and_a_tow_s_power_is_named():
    spec, paper = shipped("circuit", rivals=1), Paper()
    frame = layout_of(spec).blank()
    for name, value in {"laps_done": 4, "race_lap": 2, "engine_running": 1}.items():
        frame.rows[name] = value
    frame.rows["power_bonus"] = frame.rows["tow_bonus"] = 0.05
    hud = Hud(spec, build_road(spec.track), 0, Splits(2, 3), True)
    hud.draw(paper, Moment(0, 0, np.zeros((2, 3)), np.zeros((2, 3, 3)), frame), ViewSettings())
    assert {"LAP 2", "SLIPSTREAM POWER +5%"} <= {*paper.words.splitlines()}
