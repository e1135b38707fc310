"""A race's records: first what is fixed at the start, then the state that a snapshot holds."""

from collections.abc import Sequence
from typing import Annotated

from sim.channels import INCIDENTS, MAX_CARS, PHASES, SESSIONS, STATUSES
from sim.compiler.kernel import kernel
from sim.vehicles.driving import Mind

LOBBY, STAGING, COUNTDOWN, RACING, FINAL_LAP, FINISHED, OFFICIATING, RESULTS, ABORTED = range(
    len(PHASES)
)
RUNNING, HOME, RETIRED, ELIMINATED, BUSTED, OFF_DUTY = range(len(STATUSES))
JUMP_START, TRACK_LIMITS, CUT, WRONG_WAY, COLLISION, PIT_SPEEDING = range(len(INCIDENTS))
RACE, PRACTICE, QUALIFYING = range(len(SESSIONS))
TIMING_MARKS = 256


class RaceSettings:
    laps: int
    time_limit_s: float  # 0 without one
    rounds: int
    has_lights: int
    rolling: int
    holds_grid: int  # where seconds of penalty would cost nothing, nobody can jump the start
    keeps_lanes: int
    fights: int  # 1 if the order on the road matters
    flags_lapped: int  # 1 if all finish at the line once the winner has
    session_s: Annotated[list[float], len(SESSIONS)]  # 0 for the race, and for one that is left out
    vehicle_class: Annotated[list[int], MAX_CARS]
    perfect_launch: int
    nitrous: int
    tow: int
    is_rough: int  # 1 where contact is part of the game: nobody is blamed, and no flag is shown
    has_limits: int  # 1 if leaving the road or going the wrong way is an offence
    pick_ups: int
    guns: int
    respawns: int
    scores_tricks: int
    warnings: int
    awaited: Annotated[list[int], MAX_CARS]  # 1 for each driver whom the race waits for
    penalty_s: Annotated[list[float], len(INCIDENTS)]
    points: Annotated[list[float], MAX_CARS]
    winning_lead_m: float
    slot_station_m: Annotated[list[float], MAX_CARS]
    slot_offset_m: Annotated[list[float], MAX_CARS]
    slot_heading_rad: Annotated[list[float], MAX_CARS]


class Race:
    phase: int
    phase_frames: int
    session: int
    sessions_skipped: int
    round_number: int
    lights: int
    green_s: float
    time_s: float
    extra_s: float  # that a game has added to the time limit
    eliminations: int  # laps at whose end the last cars have been taken out
    marks: int
    mark_s: Annotated[list[float], TIMING_MARKS]  # a ring: when the first car passed each mark


class Tally:
    """What a mode's games have seen a racer do, for its rule to score."""

    team: int
    is_police: int
    fresh_m: float  # of ground in the last frame that it had not covered before
    air_s: float  # since it left the ground
    has_room: int  # for another item
    dealt: float  # in shares of the damage that totals a vehicle
    takedowns: int
    in_chase: int  # 1 within sight of the other side
    heat: int
    arrests: int
    goals_for: int
    goals_against: int
    scored: int  # its own share of its team's goals
    touches: int
    near_misses: int
    wreckage: float  # in dollars
    struck_at_mps: float


class Racer:
    """A rule that remembers more of each racer extends this record."""

    number: int  # of its entry
    status: int
    slot: int
    position: int
    place: int  # in this round; only a tournament's position differs
    laps_before: int  # in earlier rounds
    laps: int
    laps_down: int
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
    wrong_way_s: float
    excused_s: float  # until another collision counts as a new one
    impacts: int
    resets: int
    resets_seen: int  # by placement, which looks at every tick
    in_pit_lane: int  # 2 once it has been caught speeding there
    flag: int
    green_s: float  # for which the green flag is still shown
    is_danger: int
    tow_s: float
    tow_from: int
    held_s: float  # for which a game keeps the vehicle at a standstill
    tally: Tally
    mind: Mind


Racers = Sequence[Racer]


@kernel
def is_green(race: Race) -> bool:
    return RACING <= race.phase <= FINISHED


@kernel
def is_time_up(settings: RaceSettings, race: Race) -> bool:
    return settings.time_limit_s > 0.0 and race.time_s >= settings.time_limit_s + race.extra_s


@kernel
def has_lights(settings: RaceSettings, race: Race) -> bool:
    return settings.has_lights > 0 and race.session == RACE


@kernel
def is_rolling_up(settings: RaceSettings, race: Race) -> bool:
    return settings.rolling > 0 and race.session == RACE and race.phase == COUNTDOWN


@kernel
def record_incident(settings: RaceSettings, racer: Racer, kind: int) -> None:
    racer.incidents[kind] += 1
    racer.last_incident = kind
    if kind != TRACK_LIMITS or racer.incidents[kind] > settings.warnings:
        racer.penalty_s += settings.penalty_s[kind]
