"""A race's records: first what is fixed at the start, then the state that a snapshot holds."""

from collections.abc import Sequence
from typing import Annotated

from sim.channels import INCIDENTS, MAX_CARS, PHASES, SESSIONS, STATUSES
from sim.compiler.kernel import kernel
from sim.vehicles.driving import Mind

LOBBY, STAGING, COUNTDOWN, RACING, FINAL_LAP, FINISHED, OFFICIATING, RESULTS, ABORTED = range(
    len(PHASES)
)
RUNNING, HOME, RETIRED, ELIMINATED = range(len(STATUSES))
JUMP_START, TRACK_LIMITS, CUT, WRONG_WAY, COLLISION, PIT_SPEEDING = range(len(INCIDENTS))
RACE, PRACTICE, QUALIFYING = range(len(SESSIONS))
TIMING_MARKS = 256


class RaceSettings:
    laps: int
    rounds: int
    has_lights: int
    rolling: int
    keeps_lanes: int
    fights: int  # 1 if the order on the road matters
    flags_lapped: int  # 1 if all finish at the line once the winner has
    session_s: Annotated[list[float], len(SESSIONS)]  # 0 for the race, and for one that is left out
    vehicle_class: Annotated[list[int], MAX_CARS]
    perfect_launch: int
    nitrous: int
    tow: int
    warnings: int
    awaited: Annotated[list[int], MAX_CARS]  # 1 for each driver whom the race waits for
    penalty_s: Annotated[list[float], len(INCIDENTS)]
    points: Annotated[list[float], MAX_CARS]
    winning_lead_m: float
    slot_station_m: Annotated[list[float], MAX_CARS]
    slot_offset_m: Annotated[list[float], MAX_CARS]


class Race:
    phase: int
    phase_frames: int
    session: int
    sessions_skipped: int
    round_number: int
    lights: int
    green_s: float
    time_s: float
    eliminations: int  # laps at whose end the last cars have been taken out
    marks: int
    mark_s: Annotated[list[float], TIMING_MARKS]  # a ring: when the first car passed each mark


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
    mind: Mind


Racers = Sequence[Racer]


@kernel
def is_green(race: Race) -> bool:
    return RACING <= race.phase <= FINISHED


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
