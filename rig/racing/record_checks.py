"""What a recording has to show before it counts as a record."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from rig.log.compact_log import open_recording
from rig.log.reader import LogError, Rows
from rig.log.recording import Recording
from rig.log.resimulation import Resimulation
from rig.log.tunes import tune_at
from rig.log.verify import verify
from rig.racing.record_class import RecordClass, class_of
from sim.ai.lap_bound import least_sector_times_s
from sim.channels import FRAME_S, INCIDENTS, STATUSES
from sim.spec import Entry, WorldSpec
from sim.vehicles.parts.tuning import with_tune

REVERSED_M = 30.0


class NoRecord(Exception):
    """The message says why."""


class Claim(NamedTuple):
    lap_s: float  # the best valid one; point to point, the whole run with its penalties
    score_per_lap: float | None  # in the modes whose record is a score
    rows: slice  # of that lap
    by_autopilot: bool


def open_entry(path: Path) -> Recording:
    try:
        return open_recording(path)
    except LogError as error:
        # The reader checks every range as it decodes, and names the key that is outside its own.
        if ".car.tune" in str(error):
            cause = str(error).partition(f"{path}: ")[2].partition(". Open")[0]
            raise NoRecord(f"the tune is out of range ({cause or error})") from None
        raise


def has_jumped(car: Rows) -> NDArray[np.bool_]:
    """Return, for each row, whether the start has been jumped by then."""
    jumps = (car["incident"] == INCIDENTS.index("jump-start")) & (car["incidents"] > 0)
    return np.logical_or.accumulate(jumps)


def claim_of(recording: Recording) -> Claim:
    """Return the best that the file says its driver did, unchecked."""
    car, race = recording.cars[0], recording.world.race
    if recording.joined_as is not None:
        raise NoRecord("it was driven on a server, which keeps the best laps there")
    if recording.is_copy:
        raise NoRecord("a replay-only copy holds no sector times; use the drive's own log")
    if race and not race.mode.rule.keeps_records:
        raise NoRecord(f"the {race.mode.id} mode keeps none, since its score depends on the rivals")
    ends = np.flatnonzero(np.diff(car["laps_done"], prepend=0) == 1)
    valid = ends[car["last_lap_valid"][ends] == 1]
    if race and race.mode.rule.ends_before_line:  # The whole run stands for its one lap.
        valid = ends = np.flatnonzero(car["race_status"] == STATUSES.index("finished"))[:1]
        if not len(ends):
            raise NoRecord("the run was not finished")
    if not len(valid):
        raise NoRecord(_why_no_lap(recording, len(ends)))
    rig = recording.rig
    if any(
        rig[name].any() for name in {"scripted", "torque_assist_nm"} & {*(rig.dtype.names or ())}
    ):
        raise NoRecord("a script or a controller had a hand in the driving")
    jumped = has_jumped(car)
    if jumped.any():
        valid = valid[valid < np.argmax(jumped)]  # Qualifying came before it.
        if not len(valid):
            raise NoRecord("the start was jumped")

    def rows_of(end: int) -> slice:
        return slice(int(ends[ends < end].max(initial=-1)) + 1, end + 1)

    def rank(end: int) -> tuple[bool, float]:
        """A quicker lap with a flashback must not cost a clean one its record."""
        return bool(rig["restored_from"][rows_of(end)].any()), float(car["last_lap_s"][end])

    end = min(valid.tolist(), key=rank)
    lap_s, rows = float(car["last_lap_s"][end]), rows_of(end)
    by_autopilot = "autopilot" in (rig.dtype.names or ()) and bool(rig["autopilot"].any())
    if race and race.mode.rule.adds_up:
        if car["race_status"][-1] != STATUSES.index("finished"):
            raise NoRecord("the run was not finished")
        if len(valid) < len(ends):
            raise NoRecord("a score counts only if every lap is valid")
        if not car["score"][-1] > 0.0:
            raise NoRecord("nothing was scored")
        lap_s = lap_s or float(car["race_time_s"][end])
        return Claim(lap_s, float(car["score"][-1]) / race.laps, rows, by_autopilot)
    if race and not recording.world.track.closed:
        lap_s = float(car["race_time_s"][end] + car["penalty_s"][end])
    return Claim(lap_s, None, rows, by_autopilot)


def class_of_claim(recording: Recording, claim: Claim) -> RecordClass:
    rows = slice(None) if claim.score_per_lap else claim.rows
    tunes, frames = recording.cars[0]["tunes"][rows], recording.frames[rows]
    moved = tunes[recording.cars[0]["lap_time_s"][rows] > 0.0]
    if len(moved) and moved[0] != tunes[-1]:
        raise NoRecord("the tune was changed during it")
    try:
        tune = tune_at(recording.world, recording.keyframes, frames[-1], 0) if tunes[-1] else None
    except ValueError as error:
        raise NoRecord(f"the tune is out of range ({error})") from None
    return class_of(recording.world, tune, frames[0] * FRAME_S, frames[-1] * FRAME_S)


def _why_no_lap(recording: Recording, laps: int) -> str:
    car = recording.cars[0]
    steps_m = np.diff(car["progress_m"])[car["wrong_way"][1:] == 1]
    if -steps_m.sum() > REVERSED_M:
        return "the car went the wrong way, and checkpoints count only forwards and in order"
    if recording.gaps or recording.cut_off:
        return "the log has a gap or is cut off, and what is left of it holds no valid lap"
    if not laps:
        is_lap = recording.world.track.closed
        return "no lap was completed" if is_lap else "the run ended before the finish line"
    if np.any(car["wheels_off"] == 4):
        return "the track was cut: no lap kept a wheel within its limits throughout"
    return "no lap was valid: the car was reset, or went the wrong way"


def impossible_sector(entries: list[Entry], world: WorldSpec, lap: Rows) -> str:
    """Say which of a lap's sectors is quicker than any of these vehicles could be, if one is."""
    bounds = [
        least_sector_times_s(each, world.track, weather)
        for each in entries
        for weather in world.weathers
    ]
    for sector, least_s in enumerate(np.min(bounds, axis=0).tolist(), 1):
        is_last = sector == world.track.sectors
        after = (
            lap["last_sector_s"][-1:] if is_last else lap["last_sector_s"][lap["sector"] == sector]
        )
        if len(after) and not after[-1] >= least_s:
            return (
                f"sector {sector} took {after[-1]:.3f} s, and this car cannot do it in under "
                f"{least_s:.3f} s"
            )
    return ""


def check(recording: Recording, claim: Claim) -> str:
    """Make the three checks, the quick ones first, and return the replay's hash."""
    entry, world = recording.world.entries[0], recording.world
    frame = recording.frames[claim.rows.stop - 1]
    try:
        reader = Resimulation(recording).world
        kept = [state for at, state in recording.keyframes.items() if at <= frame]
        tunes = {entry.car.tune, *(reader.tunes_in(state)[0] for state in kept)}
        entries = [msgspec.structs.replace(entry, car=with_tune(entry.car, tune)) for tune in tunes]
    except LogError as error:
        raise NoRecord(f"its replay does not verify: {error}") from None
    except ValueError as error:
        raise NoRecord(f"the tune is out of range ({error})") from None

    has_lap = not (world.race and world.race.mode.rule.ends_before_line)
    if has_lap and (trouble := impossible_sector(entries, world, recording.cars[0][claim.rows])):
        raise NoRecord(trouble)

    try:
        verdict = verify(recording)
    except LogError as error:
        raise NoRecord(f"its replay does not verify: {error}") from None
    if not verdict.ok:
        at = verdict.first_different_frame
        place = "" if at is None else f"at frame {at}, "
        raise NoRecord(f"its replay does not verify: {place}{verdict.reason}")
    if not verdict.unbroken:
        raise NoRecord("its replay does not verify from the grid: it has a gap or was taken over")
    if np.any(recording.rig["restored_from"][slice(None) if claim.score_per_lap else claim.rows]):
        raise NoRecord("a flashback was used in it")
    return verdict.replay_hash
