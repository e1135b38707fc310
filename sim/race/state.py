"""A race's records: first what is fixed at the start, then the state that a snapshot holds."""

from collections.abc import Sequence
from typing import Annotated

from sim.channels import INCIDENTS, MAX_CARS, PHASES, STATUSES
from sim.compiler.kernel import kernel
from sim.vehicles.driving import Mind

LOBBY, STAGING, COUNTDOWN, RACING, FINAL_LAP, FINISHED, OFFICIATING, RESULTS, ABORTED = range(
    len(PHASES)
)
RUNNING, HOME, RETIRED, ELIMINATED = range(len(STATUSES))
JUMP_START, TRACK_LIMITS, CUT, WRONG_WAY, COLLISION = range(len(INCIDENTS))
TIMING_MARKS = 256


class RaceSettings:
    laps: int
    rounds: int
    has_lights: int
    keeps_lanes: int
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
    round_number: int
    lights: int
    green_s: float
    time_s: float
    eliminations: int  # laps at whose end the last cars have been taken out
    marks: int
    mark_s: Annotated[list[float], TIMING_MARKS]  # a ring: when the first car passed each mark


class Racer:
    """A rule that remembers more of each racer extends this record."""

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
    wrong_way_s: float
    excused_s: float  # until another collision counts as a new one
    impacts: int
    resets: int
    resets_seen: int  # by placement, which looks at every tick
    tow_s: float
    tow_from: int
    mind: Mind


Racers = Sequence[Racer]


@kernel
def is_green(race: Race) -> bool:
    return RACING <= race.phase <= FINISHED


@kernel
def record_incident(settings: RaceSettings, racer: Racer, kind: int) -> None:
    racer.incidents[kind] += 1
    racer.last_incident = kind
    if kind != TRACK_LIMITS or racer.incidents[kind] > settings.warnings:
        racer.penalty_s += settings.penalty_s[kind]
