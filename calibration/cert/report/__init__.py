"""The files that a run leaves: JSON, JUnit XML, raw traces and one HTML page."""

import csv
import heapq
import math
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from calibration.cert.baseline import REPORT_NAME
from calibration.cert.outcome import Outcome, Report
from calibration.cert.report.junit import junit_xml
from calibration.cert.report.page import html_page
from calibration.cert.report.table import measures_csv
from calibration.cert.results import Baseline
from calibration.cert.trace import RawTrace, Series
from calibration.profile.schema import ProfileError
from drivers.atomic_file import draft_in
from drivers.device import AXIS

PAGE_NAME, JUNIT_NAME, TRACES_NAME = "report.html", "junit.xml", "traces"
TABLE_NAME = "measures.csv"
NAMES = (TRACES_NAME, PAGE_NAME, TABLE_NAME, REPORT_NAME, JUNIT_NAME)


def prepare_folder(folder: Path) -> None:
    """Find out before the run, rather than after it, whether its report can be kept."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ProfileError(
            f"{folder} cannot hold the report: {error.strerror}. Give another folder with --out."
        ) from error


def report_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(report), indent=1).decode() + "\n"


def write_files(
    outcome: Outcome,
    folder: Path,
    baseline: Baseline | None = None,
    *,
    keep_earlier: bool = True,
    logo_uri: str = "",
) -> None:
    """Write them all or none. An earlier report goes first, lest it be taken for this run's."""
    aside = _set_aside(folder) if keep_earlier else None
    try:
        with draft_in(folder) as draft:
            draft.mkdir()
            _write(outcome, draft, baseline, logo_uri)
            for name in NAMES:
                (draft / name).replace(folder / name)
        _keep_through_a_power_cut(folder)
    except OSError as error:
        moved = f" The earlier report is now in {aside}." if aside else ""
        raise ProfileError(
            f"The report cannot be written in {folder}: {error.strerror}.{moved} "
            "Make room, or give another folder with --out."
        ) from error


def _keep_through_a_power_cut(folder: Path) -> None:
    """A file's new name is on the disk only once its folder is."""
    descriptor = os.open(folder, os.O_RDONLY)
    with suppress(OSError):  # Some network file systems cannot.
        os.fsync(descriptor)
    os.close(descriptor)


def _write(outcome: Outcome, folder: Path, baseline: Baseline | None, logo_uri: str) -> None:
    texts = {
        REPORT_NAME: report_json(outcome.report),
        JUNIT_NAME: junit_xml(outcome.report),
        PAGE_NAME: html_page(outcome.report, baseline, logo_uri),
        TABLE_NAME: measures_csv(outcome.report),
    }
    for name, text in texts.items():
        with (folder / name).open("w", encoding="utf-8", errors="replace") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
    (folder / TRACES_NAME).mkdir()
    for name, trace in outcome.traces.items():
        if trace.angles_rad.values or trace.events or len(trace.torques_nm.values) > 1:
            path = folder / TRACES_NAME / f"{name}.csv"
            with path.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, lineterminator="\n")
                writer.writerow(["time_s", "signal", "value"])
                writer.writerows((f"{time_s:.6f}", *rest) for time_s, *rest in _rows(trace))


def _set_aside(folder: Path) -> Path | None:
    """Keep what an earlier run left in the same folder, and return where."""
    if not (earlier := [folder / name for name in NAMES if (folder / name).exists()]):
        return None
    try:
        aside = claim_folder(folder / f"earlier-{number}" for number in count(1))
        for path in earlier:
            path.rename(aside / path.name)
    except OSError as error:
        raise ProfileError(
            f"The earlier report in {folder} cannot be moved aside: {error.strerror}. "
            "What is there is not of this run. Make room, or give another folder with --out."
        ) from error
    return aside


def claim_folder(candidates: Iterator[Path]) -> Path:
    """Make the first that is free. Two runs at the same moment never get the same one."""
    while True:
        with suppress(FileExistsError):
            (folder := next(candidates)).mkdir()
            return folder


def _rows(trace: RawTrace) -> Iterator[tuple[float, str, str]]:
    angles = zip(trace.angles_rad.times_s, trace.angles_rad.values, strict=True)
    torques = zip(trace.torques_nm.times_s, trace.torques_nm.values, strict=True)
    return heapq.merge(
        ((time_s, "angle_deg", f"{math.degrees(rad):.4f}") for time_s, rad in angles),
        ((time_s, "torque_nm", f"{torque_nm:.4f}") for time_s, torque_nm in torques),
        *(_readings(name, series) for name, series in trace.sensors.items()),
        # The device's key comes last, so that a spreadsheet cannot take it for a formula.
        (
            (time_s, f"{'axis' if one.kind == AXIS else 'button'}_{one.code}_{key}", str(one.value))
            for time_s, key, one in trace.events
        ),
    )


def _readings(name: str, series: Series) -> Iterator[tuple[float, str, str]]:
    for time_s, value in zip(series.times_s, series.values, strict=True):
        yield time_s, f"sensor_{name}", f"{value:.6g}"
