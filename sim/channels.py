"""What the world tells of every vehicle after each frame. A kind and a rule add their own.

Axes follow ISO 8855: x forward, y left, z up; positive steering and yaw are to the left.
One-off events are counters, because a reader may miss frames.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

import numpy as np

FRAME_HZ = 60
TICKS_PER_FRAME = 8
TICK_HZ = FRAME_HZ * TICKS_PER_FRAME
FRAME_S = 1.0 / FRAME_HZ
TICK_S = 1.0 / TICK_HZ
MAX_CARS = 32
SurfaceName = Literal[
    "asphalt", "wet-asphalt", "dirt", "mud", "snow", "sand", "metal", "hover-rail", "kerb", "grass"
]
SURFACES: tuple[str, ...] = get_args(SurfaceName)  # A log holds each by its number here.
ASSISTS = (
    "abs", "traction", "stability", "steering", "auto-brake", "racing-line", "corner-suggestion",
    "anti-spin", "counter-steer",
)  # fmt: skip
PHASES = (
    "lobby", "staging", "countdown", "racing", "final-lap", "finished", "officiating", "results",
    "aborted",
)  # fmt: skip
STATUSES = ("running", "finished", "retired", "eliminated", "busted", "off-duty")
INCIDENTS = ("jump-start", "track-limits", "cut", "wrong-way", "collision", "pit-speeding")
FLAGS = ("none", "green", "yellow", "blue", "white", "chequered")
SESSIONS = ("race", "practice", "qualifying")
PIT_TASKS = ("none", "jack", "wheels", "fuel", "repair")
PIT_PRESSES = ("none", "perfect", "good", "fumbled")
ITEMS = ("none", "bolt", "mine", "shield", "shunt", "boost", "repair")
HELD_ITEMS = 3
EVENTS = (
    "none", "pick-up", "shield", "boost", "repair", "hit", "blocked", "takedown", "wrecked", "oil",
    "spikes", "charge", "power-play", "no-target", "heat", "road-block", "spike-strip", "escaped",
    "busted", "arrest", "kick-off", "goal", "conceded", "golden-goal", "restart", "too-slow",
)  # fmt: skip
TRICKS = ("none", "jump", "barrel-roll", "flat-spin", "near-miss", "banked", "crashed")
MAX_OBJECTS = 160
OBJECT_KINDS = (
    "none", "ball", "pick-up", "bolt", "shunt", "bullet", "mine", "blast", "spike-strip",
    "road-block", "traffic", "oil", "load", "barrier", "barrels", "boost-pad",
)  # fmt: skip


def numbered(names: Iterable[str]) -> str:
    return ", ".join(f"{number} {name}" for number, name in enumerate(names))


class Channel(NamedTuple):
    name: str
    kind: str  # a numpy type: f8, f4 or i4
    unit: str
    meaning: str
    width: int = 1


def record_dtype(channels: Iterable[Channel]) -> np.dtype[np.void]:
    """Lay channels out widest type first, so that no padding arises between them."""
    ordered = sorted(channels, key=lambda channel: -int(channel.kind[1:]))
    return np.dtype([(c.name, f"<{c.kind}", (c.width,) if c.width > 1 else ()) for c in ordered])


BODY_CHANNELS = (
    Channel("x_m", "f8", "m", "centre of mass, world x"),
    Channel("y_m", "f8", "m", "centre of mass, world y"),
    Channel("z_m", "f8", "m", "centre of mass, height"),
    Channel("distance_m", "f8", "m", "distance driven"),
    Channel("lap_time_s", "f8", "s", "running time of this lap; 0 before the first one starts"),
    Channel("last_lap_s", "f8", "s", "time of the last lap; 0 if there is none"),
    Channel("best_lap_s", "f8", "s", "time of the best valid lap; 0 if there is none"),
    Channel("attitude", "f4", "", "body to world, as a quaternion w, x, y, z", 4),
    Channel("yaw_rad", "f4", "rad", "heading from world x"),
    Channel("velocity_mps", "f4", "m/s", "velocity along the body's x, y, z", 3),
    Channel("acceleration_mps2", "f4", "m/s²", "along the body's x, y, z, without gravity", 3),
    Channel("speed_mps", "f4", "m/s", "speed, never negative"),
    Channel("yaw_rate_rad_s", "f4", "rad/s", "yaw rate"),
    Channel("steer_rad", "f4", "rad", "steering angle at the rim"),
    Channel("throttle", "f4", "", "pedal, 0 to 1"),
    Channel("brake", "f4", "", "pedal, 0 to 1"),
    Channel("clutch", "f4", "", "pedal, 0 to 1 (pressed)"),
    Channel("handbrake", "f4", "", "lever, 0 to 1"),
    Channel("shift_up", "i4", "", "1 while held"),
    Channel("shift_down", "i4", "", "1 while held"),
    Channel("gear_lever", "i4", "", "gear that an H-pattern lever asks for; -2 without one"),
    Channel("nitrous", "i4", "", "1 while the button is held"),
    Channel("starter", "i4", "", "1 while the button is held"),
    Channel("reset", "i4", "", "1 while the button is held"),
    Channel("fire", "i4", "", "1 while the button is held"),
    Channel("next_item", "i4", "", "1 while the button is held"),
    Channel("station_m", "f4", "m", "distance along the centre line from the start line"),
    Channel("offset_m", "f4", "m", "distance to the left of the centre line"),
    Channel("laps_done", "i4", "", "laps completed"),
    Channel("lap_valid", "i4", "", "1 while this lap is within track limits"),
    Channel("last_lap_valid", "i4", "", "1 if the last lap counted"),
    Channel("impacts", "i4", "", "count of impacts"),
    Channel("impact_mps", "f4", "m/s", "closing speed of the last impact"),
    Channel("resets", "i4", "", "count of resets and recoveries"),
    Channel("progress_m", "f8", "m", "distance along the centre line since the start, all laps"),
    Channel("sector", "i4", "", "sector of the lap, from 0"),
    Channel("last_sector_s", "f4", "s", "time of the sector last completed"),
    Channel("checkpoints", "i4", "", "gates passed forwards and in order; the start is the first"),
    Channel("wrong_way", "i4", "", "1 while driving against the track's direction"),
    Channel("nitrous_left", "f4", "", "share of the charge that is left"),
    Channel("power_bonus", "f4", "", "share of extra power granted by nitrous and tow together"),
    Channel("damage", "i4", "", "0 clean, 1 scuffed, 2 damaged, 3 wrecked, 4 totalled"),
    Channel("visible_damage", "i4", "", "the damage tier to draw"),
    Channel("retired", "i4", "", "1 once the car is totalled and out"),
    Channel("pit_left_s", "f4", "s", "time until a pit stop's work is done; 0 without one"),
    Channel("pit_stops", "i4", "", "count of finished pit stops"),
    Channel("pit_task", "i4", "", f"the crew's next task: {numbered(PIT_TASKS)}"),
    Channel("pit_cue_s", "f4", "s", "until the moment to press for that task"),
    Channel("pit_presses", "i4", "", "count of presses for the crew"),
    Channel("pit_press", "i4", "", f"how the last one was timed: {numbered(PIT_PRESSES)}"),
    Channel("tunes", "i4", "", "count of tuning changes"),
    Channel("time_of_day_h", "f4", "h", "on the track's clock, from 0 to 24"),
    Channel("wetness", "f4", "", "of the road, from 0 (dry) to 1"),
    Channel("rain", "f4", "", "how hard it rains or snows, from 0 to 1"),
)
# Under every rule. They stay 0 in a drive without a mode.
RACE_CHANNELS = (
    Channel("phase", "i4", "", f"of the race: {numbered(PHASES)}"),
    Channel("start_lights", "i4", "", "red lights lit, up to 3; they all go out for the start"),
    Channel("race_round", "i4", "", "round of a tournament, from 1"),
    Channel("race_lap", "i4", "", "lap of this round, from 1"),
    Channel("race_status", "i4", "", numbered(STATUSES)),
    Channel("race_time_s", "f8", "s", "since the start; it stops at this car's finish"),
    Channel("position", "i4", "", "by the mode's scoring rule, from 1"),
    Channel("gap_leader_s", "f4", "s", "behind the first car on the road"),
    Channel("gap_ahead_s", "f4", "s", "behind the car one place ahead"),
    Channel("score", "f8", "", "by the scoring rule: s, points, m/s, laps, m, goals or dollars"),
    Channel("score_to_beat", "f4", "", "the objective: the best score among the other cars"),
    Channel("reaction_s", "f4", "s", "from the lights going out to the launch"),
    Channel("perfect_launch", "i4", "", "1 after a perfect launch"),
    Channel("penalty_s", "f4", "s", "penalties in this round"),
    Channel("incidents", "i4", "", "count of incidents"),
    Channel("incident", "i4", "", f"the last incident: {numbered(INCIDENTS)}"),
    Channel("wake", "f4", "", "share of drag that a car ahead takes away"),
    Channel("tow_bonus", "f4", "", "the part of power_bonus that the arcade tow was granted"),
    Channel("flag", "i4", "", f"shown to this car: {numbered(FLAGS)}"),
    Channel("session", "i4", "", f"of the weekend: {numbered(SESSIONS)}"),
    Channel("session_left_s", "f4", "s", "of practice, qualifying or a mode's time limit"),
    Channel("sessions_skipped", "i4", "", "count of sessions that a driver ended early"),
    Channel("class_position", "i4", "", "among the vehicles of its class, from 1"),
    Channel("laps_down", "i4", "", "laps short of the distance when it took the flag"),
    Channel("in_pit_lane", "i4", "", "1 where the speed limit holds"),
    Channel("pit_limit_mps", "f4", "m/s", "the pit lane's speed limit; 0 without a lane"),
    Channel("pit_advised", "i4", "", "1 if fuel, tyres or damage call for a stop on this lap"),
    Channel("mistakes", "i4", "", "count of bends that a rival has misjudged"),
)
# A row for each of the world's objects, in the modes that have any. A log does not keep them.
OBJECT_CHANNELS = (
    Channel("kind", "i4", "", numbered(OBJECT_KINDS)),
    Channel("variety", "i4", "", "which item a pick-up holds, or which model traffic is"),
    Channel("serial", "i4", "", "changes when the row is given to another object, or it jumps"),
    Channel("owner", "i4", "", "the vehicle that it counts for; -1 for none"),
    Channel("position_m", "f4", "m", "of its middle, as world x, y, z", 3),
    Channel("attitude", "f4", "", "object to world, as a quaternion w, x, y, z", 4),
    Channel("half_size_m", "f4", "m", "along its x, y, z", 3),
    Channel(
        "stage", "f4", "", "to 1: a hazard's action, a wreck's harm, a blast's or a kick's age"
    ),
)
