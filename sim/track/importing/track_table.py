"""From a survey to the table of a track file: whatever the survey omits is assumed, and noted."""

from dataclasses import replace
from typing import Any

import numpy as np

from sim.formats.text import FileError
from sim.track import curve
from sim.track.importing import gps
from sim.track.importing.bridges import bridge_heights
from sim.track.importing.first_lap import first_lap
from sim.track.importing.survey import Survey
from sim.track.spec import LEAST_SIDE_M, MOST_BANK_DEG

FAR_FROM_ORIGIN_M = 2e4  # map coordinates are moved to start at the origin
SAME_PLACE_M = 0.01
GPS_CLOSING_GAP_M = 30.0
DEFAULT_WIDTH_M, SMALL_WIDTH_M = 12.0, 4.0
SMALL_TRACK_M = 150.0  # corner to corner, as on a car park
END_M = (20.0, 240.0)  # of an open road, for the grid and for stopping: the most holds 32 cars
SHORT_ROAD_M, SHORT_END_M = 60.0, 10.0


def track_table(survey: Survey, name: str) -> dict[str, Any]:
    notes, is_bare_line = survey.notes, survey.left_m is None
    survey = _with_widths(_near_origin(survey))
    whole_m = survey.along_m[-1]
    survey = _distinct(survey)
    is_recorded = survey.from_gps or (is_bare_line and gps.is_scattered(survey))
    if is_recorded:
        survey = _distinct(gps.without_standstills(survey))
    if survey.closed is None:
        survey = _closed_or_open(first_lap(survey))
    curve.require_length(survey.along_m[-1], 1.0)
    _note_gap(survey)
    if is_recorded:
        survey, whole_m = gps.smoothed(survey), survey.along_m[-1]
    survey = _with_heights(survey)
    _check_banking(survey)
    table: dict[str, Any] = {}
    if not survey.closed:
        end_m = float(np.clip(round(0.05 * whole_m), *END_M))
        end_m = SHORT_END_M if whole_m < SHORT_ROAD_M else end_m
        table = {"lead_in_m": end_m, "run_out_m": end_m}
        notes.append(
            f"Of its {survey.along_m[-1]:.1f} m, the first {end_m:g} hold the grid and the last "
            f"{end_m:g} are for stopping. The rest is timed."
        )
    notes.append("It gets asphalt, grass run-off, barriers, and kerbs in its tighter corners.")
    arrays = survey.arrays
    rows = np.stack(list(arrays.values()), axis=1).tolist()
    return table | {
        "version": 1,
        "name": "".join(filter(str.isprintable, name))[:60] or "Imported",
        "closed": survey.closed,
        "shape": "spline",
        "points": [dict(zip(arrays, row, strict=True)) for row in rows],
    }


def _near_origin(survey: Survey) -> Survey:
    x_m, y_m = survey.x_m[0], survey.y_m[0]
    if max(abs(x_m), abs(y_m)) <= FAR_FROM_ORIGIN_M:
        return survey
    survey.notes.append(f"Its first point, x = {x_m:.3f}, y = {y_m:.3f}, is moved to the origin.")
    return replace(survey, x_m=survey.x_m - x_m, y_m=survey.y_m - y_m)


def _distinct(survey: Survey) -> Survey:
    moves = np.concatenate(([True], np.diff(survey.along_m) > SAME_PLACE_M))
    if moves.sum() < 3:
        raise FileError("it has fewer than 3 points that lie apart. Are its figures in metres?")
    if not moves.all():
        survey.notes.append(f"Points that repeat the one before are dropped: {(~moves).sum()}.")
    return survey.only(moves)


def _with_widths(survey: Survey) -> Survey:
    left_m, right_m = survey.left_m, survey.right_m
    if left_m is None or right_m is None:
        is_small = np.hypot(np.ptp(survey.x_m), np.ptp(survey.y_m)) < SMALL_TRACK_M
        width_m = SMALL_WIDTH_M if is_small else DEFAULT_WIDTH_M
        survey.notes.append(f"It gives no widths, so it gets a default width of {width_m:g} m.")
        left_m = right_m = np.full(len(survey.x_m), 0.5 * width_m)
    narrowest_m = np.minimum(left_m, right_m)
    at = int(narrowest_m.argmin())
    if narrowest_m[at] < LEAST_SIDE_M:
        survey.notes.append(
            f"An edge comes within {narrowest_m[at]:z.2f} m of the line, "
            f"{survey.along_m[at]:.0f} m along it. "
            f"Edges nearer than {LEAST_SIDE_M:g} m are moved out to that."
        )
    return replace(
        survey, left_m=np.maximum(left_m, LEAST_SIDE_M), right_m=np.maximum(right_m, LEAST_SIDE_M)
    )


def _closed_or_open(survey: Survey) -> Survey:
    if survey.closed:
        survey.notes.append("It comes back to its start, so it is taken as a circuit.")
        return survey
    along_m = survey.along_m
    gap_m = float(curve.norm(survey.x_m[-1:] - survey.x_m[0], survey.y_m[-1:] - survey.y_m[0])[0])
    widest_m = max(3.0 * np.diff(along_m).max(), GPS_CLOSING_GAP_M * survey.from_gps)
    closed = bool(gap_m <= min(widest_m, 0.35 * along_m[-1]))
    kind = "is taken as a circuit" if closed else "runs from point to point"
    survey.notes.append(f"Its ends are {gap_m:.1f} m apart, so it {kind}.")
    return replace(survey.only(slice(None if gap_m > SAME_PLACE_M else -1)), closed=closed)


def _note_gap(survey: Survey) -> None:
    steps_m = np.diff(survey.along_m)
    at = int(steps_m.argmax())
    if steps_m[at] > max(10.0 * np.median(steps_m), 100.0):
        survey.notes.append(
            f"It has no point for {steps_m[at]:.0f} m, from {survey.along_m[at]:.0f} m along it. "
            "The road is drawn through that gap."
        )


def _with_heights(survey: Survey) -> Survey:
    given = (("heights", survey.z_m), ("banking", survey.bank_deg))
    if missing := [name for name, values in given if values is None]:
        survey.notes.append(f"It gives no {' and no '.join(missing)}, so zero is assumed.")
    if survey.z_m is not None:
        return survey
    assert survey.left_m is not None and survey.right_m is not None
    width_m = float(np.median(survey.left_m + survey.right_m))
    z_m = bridge_heights(survey.x_m, survey.y_m, width_m, bool(survey.closed), survey.notes)
    return replace(survey, z_m=z_m)


def _check_banking(survey: Survey) -> None:
    if (bank_deg := survey.bank_deg) is None:
        return
    at = int(np.abs(bank_deg).argmax())
    if abs(bank_deg[at]) > MOST_BANK_DEG:
        raise FileError(
            f"it is banked at {abs(bank_deg[at]):.1f} degrees, {survey.along_m[at]:.0f} m along "
            f"it, over the limit of {MOST_BANK_DEG} degrees. Reduce the banking, or check its unit."
        )
    outward = bank_deg * curve.curvature(survey.x_m, survey.y_m, bool(survey.closed))
    if outward.sum() > 0.5 * np.abs(outward).sum() + 1e-6:
        survey.notes.append(
            "Its banking tilts most corners outwards. If that is not meant, change its sign."
        )
