"""What a mode tells its driver: how to play before the start, and what has just happened."""

import re
from collections.abc import Mapping
from typing import Literal

from calibration.profile.schema import Action, Button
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
        "The police chase everyone. Held under 22 km/h, you are BUSTED in 3 s, and must stop for "
        "5 s. Stay over 110 m clear until ESCAPE is full, and your HEAT and their road blocks "
        "end.": on.pursuit and PURSUIT not in mode.rule.games,
        "In the air, steer to roll, or hold the handbrake and steer to spin. Centre the wheel to "
        "come level. Reset (R) restarts from the last checkpoint.": STUNTS in mode.games,
    }
    after = ["Within 3 s of the crash, fire (Z) blows your wreck up."] * (JUNCTION in mode.games)
    return [*(line for line, holds in lines.items() if holds), *mode.briefing, *after]


_KEYS: dict[Action, str] = {"fire": "Z", "next_item": "V"}
_SECOND_PLAYER_KEYS = {"Z": "'", "V": ";", "R": "[", "N": "Shift", "C": "\\"}
_PAD_WAYS = {(17, -1): "up", (17, 1): "down", (16, -1): "left", (16, 1): "right"}


def button_advice(mode: Mode, buttons: Mapping[Action, Button], has_keys: bool = True) -> str:
    """Tell a driver with a wheel where the mode's actions are on it, or how to put them there."""
    on = mode.toggles
    fires = on.pick_ups or on.guns or on.power_plays or JUNCTION in mode.games
    needed = [*_KEYS][: fires + on.pick_ups]
    if unbound := [action for action in needed if action not in buttons]:
        names = " or ".join(
            each.replace("_", " ") + f" ({_KEYS[each]})" * has_keys for each in unbound
        )
        options = " ".join(f"--only {each}" for each in unbound)
        remedy = "Use the keys, or run" if has_keys else "Run"
        return f"Your wheel has no button for {names}. {remedy}: rig calibrate {options}"
    places = [
        f"{action.replace('_', ' ')} is {way}"
        for action in needed
        if (way := _PAD_WAYS.get((buttons[action].code, buttons[action].pressed or 0)))
    ]
    return f"On the wheel's direction pad, {' and '.join(places)}." if places else ""


def for_second_player(text: str) -> str:
    """Name the right-hand set's keys in place of the usual ones."""
    return re.sub(r"(?<=\()[A-Z](?=\))", lambda key: _SECOND_PLAYER_KEYS.get(key[0], key[0]), text)
