"""A grid of tunes, each driven for a lap and put through `rig car test`, on Dask or in-process."""

import json
import logging
import math
import os
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import platformdirs

from rig.cars import trial
from rig.errors import UsageError, import_extra
from sim.autopilot import Autopilot
from sim.channels import FRAME_HZ
from sim.formats.schema import content_hash
from sim.formats.text import FileError
from sim.spec import PHYSICS_VERSION, WorldSpec
from sim.vehicles.parts.tuning import retuned
from sim.world import World

MOST_RUNS = 10_000
SLOWEST_MPS, CONNECTS_WITHIN_S = 3.0, 15.0
Figures = dict[str, float | None]


class SweepRun(NamedTuple):
    tune: dict[str, float]  # the keys that vary
    spec: bytes  # its whole world, so that a worker needs none of this computer's files

    @property
    def key(self) -> str:
        return content_hash((PHYSICS_VERSION, self.spec))


def parse_ranges(texts: Sequence[str]) -> dict[str, list[float]]:
    ranges: dict[str, list[float]] = {}
    for text in texts:
        key, _, span = text.partition("=")
        key = key.strip().lower().replace("-", "_")
        try:
            first, last, count = (float(part.replace(",", ".")) for part in span.split(":"))
            if not (key and math.isfinite(first + last) and count.is_integer() and count >= 1):
                raise ValueError
        except ValueError:
            raise UsageError(
                f"--vary {text}: give KEY=FROM:TO:COUNT, such as brake_bias=0.55:0.7:4."
            ) from None
        if key in ranges:
            raise UsageError(f"--vary gives {key} twice. Keep one.")
        if count * math.prod(map(len, ranges.values())) > MOST_RUNS:
            raise UsageError(
                f"--vary {text}: that makes over {MOST_RUNS:,} runs. Give a lower COUNT."
            )
        step = (last - first) / max(count - 1, 1)
        values = (float(f"{round(first + step * index, 10):.6g}") for index in range(int(count)))
        ranges[key] = list(dict.fromkeys(int(v) if v.is_integer() else v for v in values))
    return ranges


def plan_runs(base: WorldSpec, ranges: dict[str, list[float]]) -> list[SweepRun]:
    """Every tune is checked here, so that a bad one is refused before any is driven."""
    (entry,), runs = base.entries, []
    for values in product(*ranges.values()):
        tune = dict(zip(ranges, values, strict=True))
        changes = [f"{key}={value}" for key, value in tune.items()]
        try:
            tuned = msgspec.structs.replace(entry, car=retuned(entry.car, changes))
        except FileError as error:
            raise FileError(f"--vary reaches {', '.join(changes)}: {error}") from None
        spec = msgspec.structs.replace(base, entries=(tuned,))
        runs.append(SweepRun(tune, msgspec.msgpack.encode(spec)))
    return runs


def measure(packed: bytes, physics_version: int) -> Figures:
    """Run on a worker. `lap_s` is a flying lap's, or None if the autopilot's was not valid."""
    if physics_version != PHYSICS_VERSION:
        raise UsageError("A worker has another version of rig's physics. Install this rig on it.")
    spec = msgspec.msgpack.decode(packed, type=WorldSpec)
    world = World(spec)
    pilot, row, laps = Autopilot(world, 0), world.channels(0), 1 + spec.track.closed
    last_frame = FRAME_HZ * (60.0 + laps * world.road.length_m / SLOWEST_MPS)
    while row["laps_done"][0] < laps and row["resets"][0] < 10 and world.frame < last_frame:
        world.set_controls(0, pilot.controls())
        world.step()
    is_valid = row["laps_done"][0] == laps and row["last_lap_valid"][0]
    figures, _ = trial.run(spec.entries[0].car, spec.weather)
    return {"lap_s": row["last_lap_s"][0] if is_valid else None} | {
        each.key: None if each.value is None else float(each.value) for each in figures
    }


class Results:
    """A file with a line of JSON for each finished run, from which a sweep is resumed."""

    def __init__(self, runs: Sequence[SweepRun], path: Path | None) -> None:
        name = f"{content_hash([run.key for run in runs])}.jsonl"
        self.path = path or platformdirs.user_data_path("rig") / "sweeps" / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.figures: dict[str, Figures] = {}
        lines = self.path.read_bytes().split(b"\n") if self.path.exists() else [b""]
        for number, line in enumerate(lines, 1):
            try:
                saved = msgspec.json.decode(line, type=_Saved)
                self.figures[saved.key] = saved.figures
            except msgspec.DecodeError:
                # A line that was cut off by a kill is run again. Any other is not ours.
                if line.strip() and not _LINE_START.startswith(line[: len(_LINE_START)]):
                    raise UsageError(
                        f"{self.path}, line {number}: this is not a run that this rig can read. "
                        "Name another file with --results."
                    ) from None
        self._lead = "\n" * bool(lines[-1])

    def add(self, run: SweepRun, figures: Figures) -> None:
        self.figures[run.key] = figures
        line = json.dumps({"version": 1, "key": run.key, "tune": run.tune, "figures": figures})
        with self.path.open("a") as file:
            file.write(f"{self._lead}{line}\n")
        self._lead = ""


class _Saved(msgspec.Struct):
    version: Literal[1]
    key: str
    figures: Figures


_LINE_START = b'{"version": 1, "key": "'


def finished(
    runs: Sequence[SweepRun], workers: int | None, scheduler: str | None
) -> Generator[tuple[SweepRun, Figures], None, None]:
    """Yield each run as it ends. With 0 workers they run in this process, in order."""
    if workers == 0 or not runs:
        yield from ((run, measure(run.spec, PHYSICS_VERSION)) for run in runs)
        return
    dask = import_extra("distributed", "sweep", "A sweep on more than --workers 0")
    with ExitStack() as stack:
        client = stack.enter_context(_client(dask, stack, len(runs), workers, scheduler))
        futures = {
            client.submit(measure, run.spec, PHYSICS_VERSION, pure=False): run for run in runs
        }
        for future in dask.as_completed(futures):
            try:
                yield futures[future], future.result()
            except (dask.KilledWorker, CancelledError, OSError) as error:
                raise SweepFailed(f"The cluster lost a run ({error!s:.200}).") from None


class SweepFailed(Exception):
    """The cluster, and not the tune, was at fault."""


def _client(
    dask: Any, stack: ExitStack, runs: int, workers: int | None, address: str | None
) -> Any:
    if address is None:
        cluster = dask.LocalCluster(
            n_workers=workers or min(len(os.sched_getaffinity(0)), runs),
            threads_per_worker=1,  # The solver holds the interpreter's lock.
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs=logging.CRITICAL,
        )
        return dask.Client(stack.enter_context(cluster))
    try:
        return dask.Client(address, timeout=CONNECTS_WITHIN_S)
    except ValueError as error:
        raise UsageError(
            f"--scheduler {address}: {error}. Give one such as tcp://HOST:8786."
        ) from None
    except OSError:
        raise SweepFailed(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from None
