"""Every report below a folder, with as little of each as statistics need."""

import os
import stat
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta

from calibration.cert.results import PlanName, Verdict
from calibration.force.fit import Array
from calibration.profile.schema import ProfileError
from sim.formats.text import decode

SUMMARY_NAME = "summary.json"
MOST_BYTES = 8 << 20

Number = Annotated[float, Meta(ge=-1e30, le=1e30)]


class Key(NamedTuple):
    check: str
    name: str
    unit: str

    def __str__(self) -> str:
        return f"{self.check}: {self.name}"


# A lot has a million of these, which the garbage collector need not visit.
class Figure(msgspec.Struct, frozen=True, gc=False):
    name: str
    value: Number | None
    unit: str
    least: Number | None = None
    most: Number | None = None
    uncertainty: Number | None = None

    @property
    def is_graded(self) -> bool:
        """Whether it is a quantity with a limit, rather than a count or a yes or no."""
        is_yes_or_no = not self.unit and self.least == 1 and self.value in (0, 1)
        return self.least != self.most and self.unit != "count" and not is_yes_or_no


class CheckEntry(msgspec.Struct, frozen=True, gc=False):
    name: str
    verdict: Verdict
    measures: tuple[Figure, ...] = ()


class _Device(msgspec.Struct, frozen=True):
    name: str
    serial: str
    firmware: str


class _Plan(PlanName, frozen=True):
    maker: str = ""


class Run(msgspec.Struct):
    version: Literal[1, 2]
    verdict: Verdict
    emulated: bool
    started: datetime
    device: _Device
    plan: _Plan
    checks: tuple[CheckEntry, ...]
    unit: str = ""
    operator: str = ""
    firmware: str = ""
    station: str = ""
    trial: int = 0

    def figures(self) -> Iterator[tuple[Key, Figure]]:
        for check in self.checks:
            for one in check.measures:
                if one.value is not None:
                    yield Key(check.name, one.name, one.unit), one


class Damaged(msgspec.Struct, frozen=True):
    path: str
    cause: str


class Lot(NamedTuple):
    runs: list[Run]  # oldest first
    damaged: list[Damaged]


def by_unit(runs: list[Run]) -> list[list[Run]]:
    """A run without a serial counts as a unit of its own."""
    units: dict[str | int, list[Run]] = {}
    for number, run in enumerate(runs):
        units.setdefault(run.unit or number, []).append(run)
    return list(units.values())


class Sample(NamedTuple):
    """One measure of many units."""

    units: list[str]
    figures: list[Figure]

    def values(self) -> Array:
        return np.array([one.value for one in self.figures], dtype=float)

    def of(self, units: list[str]) -> "Sample":
        figures = dict(zip(self.units, self.figures, strict=True))
        return Sample(units, [figures[unit] for unit in units])


def first_figures(runs: list[Run]) -> dict[Key, Sample]:
    """Return each unit's first value of each measure. Retests would flatter a lot."""
    found: dict[tuple[str, str, str], Sample] = defaultdict(lambda: Sample([], []))
    for unit in by_unit(runs):
        firsts = {  # The earliest comes last, and so wins.
            (check.name, one.name, one.unit): one
            for run in reversed(unit)
            for check in run.checks
            for one in check.measures
            if one.value is not None
        }
        serial = unit[0].unit
        for key, figure in firsts.items():
            sample = found[key]
            sample.units.append(serial)
            sample.figures.append(figure)
    return {Key(*key): sample for key, sample in found.items()}


def read_lot(place: Path) -> Lot:
    """Take a folder, or one report's JSON or HTML."""
    if not os.path.lexists(place):
        raise ProfileError(f"{place} does not exist. Name a report, or a folder of reports.")
    damaged: list[Damaged] = []
    one_file = place.with_suffix(".json") if place.suffix.lower() == ".html" else place
    found, decoder = [], msgspec.json.Decoder(Run)
    for path in _reports(place, damaged) if place.is_dir() else [one_file]:
        try:
            found.append(_read(path, decoder))
        except OSError as error:
            damaged.append(_damaged(path, error.strerror))
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            damaged.append(_damaged(path, error))
    if not found:
        causes = "".join(f" {one.path}: {one.cause}." for one in damaged[:5])
        raise ProfileError(
            f"{place} holds no cert report that can be read.{causes} "
            "Name the folder that `rig cert --out` wrote."
        )
    found.sort(key=lambda each: (each[0].started, each[1]))
    return Lot([run for run, _ in found], damaged)


def _damaged(path: object, cause: object) -> Damaged:
    return Damaged(str(path).encode(errors="replace").decode(), str(cause)[:200])


def _reports(folder: Path, damaged: list[Damaged]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        damaged.append(_damaged(error.filename, error.strerror))

    for parent, folders, names in os.walk(folder, onerror=note):
        is_a_run = "report.json" in names
        folders[:] = sorted(
            name for name in folders if name[0] != "." and not (is_a_run and name == "traces")
        )
        for name in sorted(names):
            if name.lower().endswith(".json") and name != SUMMARY_NAME and name[0] != ".":
                yield Path(parent, name)


def _read(path: Path, decoder: msgspec.json.Decoder[Run]) -> tuple[Run, int]:
    """Return the run, and the file's time, which orders runs that began in one second."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode) or status.st_size > MOST_BYTES:
        raise ValueError(f"it is not an ordinary file of up to {MOST_BYTES >> 20} MiB")
    data = path.read_bytes()
    run = decoder.decode(data if data[:2] in (b"{\n", b'{"') else decode(data) or "")
    run.started = run.started.replace(tzinfo=run.started.tzinfo or UTC)
    run.firmware = run.firmware or run.device.firmware
    if not (run.version == 1 and run.emulated):  # Those all bore one serial.
        run.unit = run.unit or run.device.serial
    return run, status.st_mtime_ns
