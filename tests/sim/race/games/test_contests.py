"""Every mode is a game: skill tells, doing nothing loses, and all that it offers gets used."""

from collections import Counter

import pytest

from sim.formats.text import shipped_names
from tests.sim.race.games.contests import contest, play, shipped
from tests.sweeps import thorough

SEEDS, SKILL_WINS = range(20), 16
ITEM_USES = ["bolt acts", "mine acts", "shunt acts", "shield", "boost", "repair"]
HAZARD_USES = ["load acts", "barrier acts", "barrels acts", "oil", "boost"]
# What must happen in a quarter of a mode's contests at least.
EXPECTED = {
    "pursuit": ["driver finished", "driver busted", "road-block", "spike-strip", "spikes"],
    "cops-vs-racers": ["driver finished", "driver busted"],
    "soccer": ["blue scores", "orange scores"],
    "combat": ITEM_USES,
}
pytestmark = thorough


def happenings(game):
    blue, orange = game.world.cars[["goals_for", "goals_against"]][0].tolist()
    goals = ["blue scores"] * bool(blue) + ["orange scores"] * bool(orange)
    return {*game.events, f"driver {game.status()}", *goals}


@pytest.mark.parametrize("mode", shipped_names("mode"))
def test_skill_90_beats_skill_20_and_doing_nothing_never_wins(mode):
    skill_wins, idling_wins, seen = 0, 0, Counter()
    for seed in SEEDS:
        skill_won, idling_won, games = contest(mode, seed)
        skill_wins, idling_wins = skill_wins + skill_won, idling_wins + idling_won
        seen.update(set().union(*map(happenings, games)))
    counts = {name: seen[name] for name in EXPECTED.get(mode, ())}
    print(f"\n{mode}: skill won {skill_wins}, and doing nothing {idling_wins}; {counts}")
    assert skill_wins >= SKILL_WINS and idling_wins == 0
    assert all(count >= len(SEEDS) / 4 for count in counts.values())


def test_a_full_field_uses_every_hazard():
    games = (play(shipped("power-play", seed, laps=1)) for seed in SEEDS)
    seen = Counter(name for game in games for name in game.events)
    print(f"\nraces with each: { {name: seen[name] for name in HAZARD_USES} }")
    assert min(seen[name] for name in HAZARD_USES) >= len(SEEDS) / 4
