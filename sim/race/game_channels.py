"""The games' names and channels. Reading this loads none of their code."""

from sim.channels import EVENTS, HELD_ITEMS, ITEMS, Channel, numbered

OBJECTS, COMBAT, POWER_PLAY, PURSUIT, BALL_GAME, STUNTS, JUNCTION = (
    "objects", "combat", "power_play", "pursuit", "ball_game", "stunts", "junction",
)  # fmt: skip

# In the order in which they are played. Each is also the name of its file.
GAME_CHANNELS: dict[str, tuple[Channel, ...]] = {
    OBJECTS: (
        Channel("events", "i4", "", "count of things that a game has told this driver"),
        Channel("event", "i4", "", f"the last of them: {numbered(EVENTS)}"),
        Channel("team", "i4", "", "0 blue, or the racers; 1 orange, or the police"),
        Channel("held_s", "f4", "s", "until a game lets the vehicle go again"),
        Channel("health", "f4", "", "the share of the vehicle that is still undamaged"),
        Channel("shield_s", "f4", "s", "for which its shield still holds"),
        Channel("boost_s", "f4", "s", "for which an item or a pad still pushes it"),
        Channel("puncture_s", "f4", "s", "for which a spike strip still slows it"),
    ),
    COMBAT: (
        Channel("items", "i4", "", f"held, the next to fire first: {numbered(ITEMS)}", HELD_ITEMS),
        Channel("ammo", "i4", "", "rounds left in its guns"),
        Channel("shots", "i4", "", "count of rounds, bolts, shunts and mines that it has let off"),
        Channel("takedowns", "i4", "", "count of vehicles that it has wrecked"),
    ),
    POWER_PLAY: (
        Channel("charge", "f4", "", "power plays in hand, and the share of the next one"),
        Channel("hazard_m", "f4", "m", "to the hazard that fire would set off; 0 without one"),
        Channel("hazard_victims", "i4", "", "rivals who would reach that hazard as it acts"),
    ),
    PURSUIT: (
        Channel("heat", "f4", "", "from 1 to 5; for the police, that of their suspect"),
        Channel("escape", "f4", "", "from 0 to 1, at which the suspect has got away"),
        Channel("arrest", "f4", "", "from 0 to 1, at which the suspect is busted"),
        Channel("chase_gap_m", "f4", "m", "to the nearest of the other side; negative behind"),
    ),
    BALL_GAME: (
        Channel("goals_for", "i4", "", "scored by its team"),
        Channel("goals_against", "i4", "", "scored by the other team"),
    ),
    STUNTS: (
        Channel("ramp_m", "f4", "m", "to the next ramp's lip; 0 without one in sight"),
        Channel("ramp_speed_mps", "f4", "m/s", "the least that clears its ditch; 0 without one"),
    ),
    JUNCTION: (
        Channel("wrecks", "i4", "", "count of traffic that its crash has wrecked"),
        Channel("blast_ready", "i4", "", "1 while fire would blow its wreck up"),
    ),
}
