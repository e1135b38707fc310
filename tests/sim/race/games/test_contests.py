"""Every mode is a game: skill tells, doing nothing loses, and all that it offers gets used."""

from collections import Counter

import pytest

from sim.formats.text import shipped_names
from tests.sim.race.games.contests import contest, driver_is_done, play, shipped
from tests.sweeps import thorough

SEEDS, SKILL_WINS = range(20), 16
pytestmark = thorough


@pytest.mark.parametrize("mode", shipped_names("mode"))
def test_skill_90_beats_skill_20_and_doing_nothing_never_wins(mode):
    outcomes = [contest(mode, seed)[:2] for seed in SEEDS]
    skill_wins, idling_wins = map(sum, zip(*outcomes, strict=True))
    print(f"\n{mode}: skill won {skill_wins} of {len(SEEDS)}, and doing nothing {idling_wins}")
    assert skill_wins >= SKILL_WINS and idling_wins == 0


@pytest.mark.parametrize("mode", ["pursuit", "cops-vs-racers"])
def test_pursuits_end_both_ways(mode):
    games = (play(shipped(mode, seed), is_over=driver_is_done) for seed in SEEDS)
    ends = Counter(game.status() for game in games)
    print(f"\n{mode}: {dict(ends)}")
    assert min(ends["finished"], ends["busted"]) >= 3


def test_goals_are_scored_at_both_ends():
    games = (play(shipped("soccer", seed)) for seed in SEEDS)
    blue, orange = (
        sum(each)
        for each in zip(
            *(g.world.cars[["goals_for", "goals_against"]][0].tolist() for g in games), strict=True
        )
    )
    print(f"\nsoccer: blue {blue}, orange {orange}")
    assert min(blue, orange) >= len(SEEDS)


@pytest.mark.parametrize(
    ("mode", "used"),
    [
        ("combat", ["bolt acts", "mine acts", "shunt acts", "shield", "boost", "repair"]),
        ("power-play", ["load acts", "barrier acts", "barrels acts", "oil", "boost"]),
    ],
)
def test_every_pick_up_and_hazard_is_used(mode, used):
    games = Counter(name for seed in SEEDS for name in play(shipped(mode, seed)).events)
    print(f"\n{mode}, games with each: { {name: games[name] for name in used} }")
    assert min(games[name] for name in used) >= len(SEEDS) // 2
