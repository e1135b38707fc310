"""A race's records: first what is fixed at the start, then the state that a snapshot holds."""

from collections.abc import Sequence
from typing import Annotated

from sim.channels import INCIDENTS, PHASES, STATUSES
from sim.compiler.kernel import kernel
from sim.race.mode import MAX_CARS, SCORINGS
from sim.vehicles.car.settings import CarDesign, Course
from sim.vehicles.car.state import CarState, SolverInputs

LOBBY, STAGING, COUNTDOWN, RACING, FINAL_LAP, FINISHED, OFFICIATING, RESULTS, ABORTED = range(
    len(PHASES)
)
RUNNING, HOME, RETIRED, ELIMINATED = range(len(STATUSES))
JUMP_START, TRACK_LIMITS, CUT, WRONG_WAY, COLLISION = range(len(INCIDENTS))
FINISH_ORDER, BEST_TIME, DRIFT, SPEED_TRAP, ELIMINATOR, TOURNAMENT, DUEL = range(len(SCORINGS))
TIMING_MARKS = 256
SPEED_STEPS = 171


class RaceSettings:
    scoring: int
    laps: int
    rounds: int
    has_lights: int
    keeps_lanes: int
    perfect_launch: int
    nitrous: int
    tow: int
    warnings: int
    penalty_s: Annotated[list[float], len(INCIDENTS)]
    points: Annotated[list[float], MAX_CARS]
    winning_lead_m: float
    slot_station_m: Annotated[list[float], MAX_CARS]
    slot_offset_m: Annotated[list[float], MAX_CARS]


class Skill:
    """Who drives a car, and what the AI knows of it: the fields of its `Limits`, and more."""

    human: int
    most_throttle: float
    reaction_s: float
    lap_s: float  # about what it would take alone, which tells who is worth passing
    cornering_friction: float
    braking_friction: float
    brakes_mps2: float
    downforce_per_m: float
    drag_per_m: float
    understeer_rad_per_mps2: float
    front_peak_slip: float
    traction_friction: float
    drive_mps2: Annotated[list[float], SPEED_STEPS]


class Waypoint:
    offset_m: float
    ahead_x: float
    ahead_y: float
    curvature_per_m: float
    speed_mps: float


class Lanes:
    """At one sample: the best line on the right half of the road, on all of it, and on the left."""

    points: Annotated[list[Waypoint], 3]
    climb: float


class Race:
    phase: int
    phase_frames: int
    round_number: int
    lights: int
    green_s: float
    time_s: float
    eliminations: int  # laps at whose end the last cars have been taken out
    marks: int
    mark_s: Annotated[list[float], TIMING_MARKS]  # a ring: when the first car passed each mark


class Mind:
    """The AI's memory, and what it will do in the next frame."""

    wish: SolverInputs
    lane: float  # from -1, the right lane, through the racing line to 1
    side: float
    side_s: float
    trim_rad: float
    sideslip_rad: float
    stuck_s: float
    backing_s: float
    blocked_s: float
    since_shift_s: float


class Racer:
    status: int
    slot: int
    position: int
    place: int  # in this round; only a tournament's position differs
    laps_before: int  # in earlier rounds
    laps: int
    time_s: float
    since_done_s: float
    parked: int
    score: float
    gap_s: float
    penalty_s: float
    incidents: Annotated[list[int], len(INCIDENTS)]
    last_incident: int
    jumped: int
    launched: int
    perfect_launch: int
    reaction_s: float
    off_track: int
    back_on_s: float
    gained_m: float
    last_progress_m: float
    furthest_m: float
    wrong_way_s: float
    excused_s: float  # until another collision counts as a new one
    impacts: int
    resets: int
    resets_seen: int  # by the marshals, who look at every tick
    chain: float
    chain_s: float
    straight_s: float
    traps: int
    trap_mps: float
    tow_s: float
    tow_from: int
    mind: Mind


Designs = Sequence[CarDesign]
States = Sequence[CarState]
Racers = Sequence[Racer]


@kernel
def gap_m(course: Course, own: CarState, other: CarState) -> float:
    """Return how far along the road the other car is ahead, whatever lap it is on."""
    ahead_m = other.body.ground.station_m - own.body.ground.station_m
    if course.closed and abs(ahead_m) > 0.5 * course.length_m:
        ahead_m += course.length_m if ahead_m < 0.0 else -course.length_m
    return ahead_m


@kernel
def is_green(race: Race) -> bool:
    return RACING <= race.phase <= FINISHED


@kernel
def record_incident(rules: RaceSettings, racer: Racer, kind: int) -> None:
    racer.incidents[kind] += 1
    racer.last_incident = kind
    if kind != TRACK_LIMITS or racer.incidents[kind] > rules.warnings:
        racer.penalty_s += rules.penalty_s[kind]
