"""What a mode tells its driver: how to play before the start, and what has just happened."""

from typing import Literal

from sim.race.game_channels import JUNCTION, PURSUIT, STUNTS
from sim.race.mode import Mode

Tone = Literal["good", "bad", "plain"]

ITEM_EFFECTS = {
    "bolt": "flies straight ahead",
    "shunt": "chases the next car",
    "mine": "drops behind you",
    "shield": "blocks weapons for 6 s",
    "boost": "pushes you for 2 s",
    "repair": "mends most damage",
}
EVENT_CALLS: dict[str, tuple[str, Tone]] = {
    "hit": ("YOU WERE HIT", "bad"),
    "blocked": ("BLOCKED", "good"),
    "shield": ("SHIELD UP", "plain"),
    "repair": ("REPAIRED", "good"),
    "takedown": ("TAKEDOWN", "good"),
    "wrecked": ("WRECKED", "bad"),
    "oil": ("OIL", "bad"),
    "spikes": ("PUNCTURE", "bad"),
    "charge": ("POWER PLAY CHARGED", "good"),
    "power-play": ("POWER PLAY", "good"),
    "no-target": ("NO HAZARD IN RANGE", "plain"),
    "heat": ("HEAT RISING", "bad"),
    "road-block": ("ROAD BLOCK AHEAD", "bad"),
    "spike-strip": ("SPIKE STRIP AHEAD", "bad"),
    "escaped": ("ESCAPED", "good"),
    "busted": ("BUSTED", "bad"),
    "arrest": ("ARREST", "good"),
    "kick-off": ("KICK-OFF", "plain"),
    "goal": ("GOAL!", "good"),
    "conceded": ("THEY SCORE", "bad"),
    "golden-goal": ("NEXT GOAL WINS", "plain"),
    "restart": ("BACK TO THE CHECKPOINT", "plain"),
    "too-slow": ("TOO SLOW TO COUNT", "bad"),
}
TRICK_CALLS: dict[str, tuple[str, Tone]] = {
    "jump": ("JUMP", "good"),
    "barrel-roll": ("BARREL ROLL", "good"),
    "flat-spin": ("FLAT SPIN", "good"),
    "near-miss": ("NEAR MISS", "good"),
    "banked": ("COMBO BANKED", "good"),
    "crashed": ("COMBO LOST", "bad"),
}


def briefing(mode: Mode) -> list[str]:
    """Return the mode's own lines, after those for the controls that its games bring."""
    on = mode.toggles
    lines = {
        "Drive through the glowing items to hold up to three. Fire (Z) uses the first, and next "
        "item (V) brings another to the front.": on.pick_ups,
        "Hold fire (Z) to shoot what is ahead. Driving on loads the guns.": on.guns,
        "Drifting, slipstreaming and jumping charge up to three power plays. When the panel says "
        "that a rival is in range, fire (Z) sets off the hazard ahead of it.": on.power_plays,
        "The police chase everyone. If they hold you under 22 km/h for 3 s, you must stop for "
        "5 s.": on.pursuit and PURSUIT not in mode.rule.games,
        "In the air, steer to roll, or hold the handbrake and steer to spin. Centre the wheel to "
        "come level. Reset (R) restarts from the last checkpoint.": STUNTS in mode.games,
    }
    after = ["Within 3 s of the crash, fire (Z) blows your wreck up."] * (JUNCTION in mode.games)
    return [*(line for line, holds in lines.items() if holds), *mode.briefing, *after]
