"""Personal records: for each car, track, mode and class, a small file and its replay."""

import fcntl
import re
import time
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import platformdirs

from rig.log.compact_log import encode, open_recording
from rig.log.files import replacing
from rig.log.reader import LogError
from rig.racing import record_checks
from rig.racing.record_class import RecordClass, class_of
from rig.text.standings import format_score
from rig.text.times import format_time
from sim.formats.schema import content_hash
from sim.formats.text import FileError, read_text
from sim.race.rules.table import RULES, SOLO, Scoring
from sim.spec import PHYSICS_VERSION, WorldSpec

FORMAT_VERSION = 2


class Record(msgspec.Struct, frozen=True, kw_only=True):
    version: Annotated[int, msgspec.Meta(ge=1, le=FORMAT_VERSION)]
    mode: str
    scoring: Scoring
    car: str
    track: str
    reverse: bool
    time_s: float
    score_per_lap: float | None
    handling: str
    weather: str
    date: str
    replay_hash: str
    driver: Literal["you", "autopilot"] = "you"
    physics_version: int = 1
    tune: str | None = None  # its upgrades. Version 1 has them only in its replay.

    @property
    def id(self) -> str:
        return self.replay_hash[:8]

    def describe(self) -> str:
        if self.score_per_lap is None:
            return format_time(self.time_s)
        per = " a lap" * (not RULES[self.scoring].ends_before_line)
        return f"{format_score(self.scoring, self.score_per_lap)}{per}"


class Ruling(NamedTuple):
    written: bool
    reason: str  # a line for the user, either way
    replay_hash: str | None = None


def folder() -> Path:
    return platformdirs.user_data_path("rig") / "records"


def record_path(world: WorldSpec, by_autopilot: bool, within: RecordClass | None = None) -> Path:
    """The autopilot, new physics, and an edited car, track or mode have records of their own."""
    car, mode = world.entries[0].car, world.race.mode if world.race else None
    words = f"{mode.id if mode else 'free'} {world.track.name} {car.name}".lower()
    event = (car.content_hashes()["base"], world.track, mode, within or class_of(world))
    key = content_hash((*event, PHYSICS_VERSION))
    stem = re.sub(r"[^a-z0-9]+", "-", words)[:80].strip("-")
    return folder() / f"{stem}-{key}{'-autopilot' * by_autopilot}.json"


def ghost_for(world: WorldSpec, *, by_autopilot: bool) -> Path | None:
    """Return the replay of the record, if the mode runs against a ghost and there is one."""
    if not (world.race and world.race.mode.network == "ghost"):
        return None
    path = record_path(world, by_autopilot).with_suffix(".replay")
    if path.is_file():
        return path
    # Until there is one, the newest set under earlier physics will do.
    pattern = re.sub(r"-[0-9a-f]{16}(?=(-autopilot)?\.replay$)", "-" + "?" * 16, path.name)
    found = sorted(folder().glob(pattern), key=lambda each: -each.stat().st_mtime)
    return next((each for each in found if _is_earlier_attempt(each, world)), None)


def _is_earlier_attempt(replay: Path, world: WorldSpec) -> bool:
    def event(of: WorldSpec) -> tuple[object, ...]:
        return of.entries[0].car.name, of.track, of.race and of.race.mode.id, class_of(of)

    try:
        recording = open_recording(replay)
    except LogError:
        return False
    return recording.physics_version < PHYSICS_VERSION and event(recording.world) == event(world)


def read_record(path: Path) -> Record:
    try:
        record = msgspec.json.decode(read_text(path), type=Record)
    except msgspec.DecodeError as error:
        raise FileError(
            f"{path}: not a record that this rig can read ({error}). Upgrade rig, or delete it."
        ) from None
    if record.tune is not None:
        return record
    try:
        within = class_of(open_recording(path.with_suffix(".replay")).world)
    except LogError:
        return msgspec.structs.replace(record, tune="unknown")
    return msgspec.structs.replace(record, handling=within.handling, tune=within.tune)


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
        path.with_suffix(".replay").unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} cannot be deleted: {error.strerror}.") from None


def submit(log: Path) -> Ruling:
    """Keep a log's best as the record, if it is one and passes the checks."""
    try:
        recording = record_checks.open_entry(log)
        world, claim = recording.world, record_checks.claim_of(recording)
        within = record_checks.class_of_claim(recording, claim)
        path = record_path(world, claim.by_autopilot, within)
        _must_beat(path, claim)
        replay_hash = record_checks.check(recording, claim)
        record = Record(
            version=FORMAT_VERSION,
            mode=world.race.mode.id if world.race else "free",
            scoring=world.race.mode.scoring if world.race else SOLO,
            car=world.entries[0].car.name,
            track=world.track.name,
            reverse=world.track.reverse,
            time_s=claim.lap_s,
            score_per_lap=claim.score_per_lap,
            handling=within.handling,
            tune=within.tune,
            weather=within.weather,
            date=time.strftime("%Y-%m-%d"),
            replay_hash=replay_hash,
            driver="autopilot" if claim.by_autopilot else "you",
            physics_version=recording.physics_version,
        )
        folder().mkdir(parents=True, exist_ok=True)
        with (folder() / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            _must_beat(path, claim)  # Another drive may have ended during the checks.
            # Both are written before either takes its place, so that they stay a pair.
            with replacing(path) as summary:
                summary.write_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n")
                with replacing(path.with_suffix(".replay")) as replay:
                    replay.write_bytes(encode(recording))
    except record_checks.NoRecord as refusal:
        return Ruling(False, f"No record: {str(refusal).rstrip('.')}.")
    except OSError as error:
        return Ruling(
            False,
            f"No record: it cannot be kept in {folder()} ({error.strerror}). "
            f"Make that a writable folder, then run `rig records --add {log}`.",
        )
    whose = " for the autopilot, kept apart from yours" * claim.by_autopilot
    return Ruling(True, f"New record{whose}: {record.describe()}.", replay_hash)


def _must_beat(path: Path, claim: record_checks.Claim) -> None:
    if path.exists():
        best = read_record(path)
        if (claim.score_per_lap or 0.0, -claim.lap_s) <= (best.score_per_lap or 0.0, -best.time_s):
            whose = "the autopilot's" if claim.by_autopilot else "the"
            raise record_checks.NoRecord(f"{whose} best is still {best.describe()}")
