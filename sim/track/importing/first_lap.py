"""One lap of a line that runs on past its start, as a recording does."""

from dataclasses import replace

import numpy as np

from sim.track import curve
from sim.track.curve import MIN_LENGTH_M, Floats
from sim.track.importing.survey import Survey

GPS_APART_M = 10.0  # two laps differ by the driver's line and by the receiver's drift
MOST_APART_M = 5.0
STARTS_TRIED = 12  # A recording may begin in the pits, to which no lap returns.
LEAST_SHARE_REPEATED = 0.8
JOIN_M = 150.0


def first_lap(survey: Survey) -> Survey:
    """Return the first lap, closed, if the rest of the line repeats it; otherwise the line."""
    along_m, apart_m = survey.along_m, _apart_m(survey)
    starts = np.searchsorted(along_m, np.arange(STARTS_TRIED) / STARTS_TRIED * 0.5 * along_m[-1])
    for start in np.unique(np.minimum(starts, len(along_m) - 2)).tolist():
        end = _return_to(survey, start, apart_m)
        if end is None:
            continue
        lap_m = along_m[end] - along_m[start]
        if (start and along_m[-1] - along_m[end] < 0.25 * lap_m) or not _repeats(
            survey, start, end, apart_m
        ):
            continue
        if start or along_m[end] < along_m[-1]:
            survey.notes.append(
                f"It passes the same way again after {lap_m:.0f} m, so one lap is kept, from "
                f"{along_m[start]:.0f} m along it. {along_m[-1] - lap_m:.0f} m are left unused."
            )
        return _joined(survey, start, end)
    return survey


def _apart_m(survey: Survey) -> float:
    if survey.from_gps:  # On a small track, the next straight may be nearer than that.
        return min(GPS_APART_M, 0.05 * float(max(np.ptp(survey.x_m), np.ptp(survey.y_m))))
    assert survey.left_m is not None and survey.right_m is not None
    return min(0.5 * float(np.median(survey.left_m + survey.right_m)), MOST_APART_M)


def _seen_from(survey: Survey, start: int) -> tuple[Floats, Floats]:
    """Return how far each point is ahead of a point, and to its left."""
    ahead = min(
        int(np.searchsorted(survey.along_m, survey.along_m[start] + 5.0)), len(survey.x_m) - 1
    )
    x_m, y_m = survey.x_m - survey.x_m[start], survey.y_m - survey.y_m[start]
    step_m = max(float(curve.norm(x_m, y_m)[ahead]), 1e-9)
    way_x, way_y = x_m[ahead] / step_m, y_m[ahead] / step_m
    return x_m * way_x + y_m * way_y, y_m * way_x - x_m * way_y


def _return_to(survey: Survey, start: int, apart_m: float) -> int | None:
    """Return the first point at or past `start` on a later pass in the same direction."""
    (ahead_m, left_m), along_m = _seen_from(survey, start), survey.along_m
    crosses = (ahead_m[:-1] < -0.01) & (ahead_m[1:] >= -0.01)
    crosses &= np.diff(ahead_m) > 0.7 * np.diff(along_m)
    for end in np.flatnonzero(crosses & (along_m[1:] > along_m[start] + MIN_LENGTH_M)) + 1:
        pair = slice(end - 1, end + 1)
        is_above = (
            survey.z_m is not None
            and not survey.from_gps
            and abs(np.interp(0.0, ahead_m[pair], survey.z_m[pair]) - survey.z_m[start]) > 3.0
        )
        if abs(np.interp(0.0, ahead_m[pair], left_m[pair])) <= apart_m and not is_above:
            return int(end)
    return None


def _repeats(survey: Survey, start: int, end: int, apart_m: float) -> bool:
    along_m = survey.along_m
    lap_m = np.linspace(along_m[start], along_m[end], 20_000)
    lap_x, lap_y = (curve.interpolate(lap_m, along_m, axis) for axis in (survey.x_m, survey.y_m))
    later_m = np.linspace(along_m[end], along_m[-1], 50)
    later = (curve.interpolate(later_m, along_m, axis) for axis in (survey.x_m, survey.y_m))
    near = [curve.norm(lap_x - x, lap_y - y).min() <= apart_m for x, y in zip(*later, strict=True)]
    return sum(near) >= LEAST_SHARE_REPEATED * len(near)


def _joined(survey: Survey, start: int, end: int) -> Survey:
    """Bend the lap's last stretch, so that it meets the start without a step."""
    along_m, pair = survey.along_m, slice(end - 1, end + 1)
    ahead_m = _seen_from(survey, start)[0][pair]
    finish_m = float(np.interp(0.0, ahead_m, along_m[pair]))
    arrays = {}
    for name in ("x_m", "y_m", "z_m"):
        if (values := survey.arrays.get(name)) is None:
            continue
        miss_m = values[start] - np.interp(0.0, ahead_m, values[pair])
        # Heights drift all the way round.
        over_m = min(np.inf if name == "z_m" else JOIN_M, finish_m - along_m[start])
        share = np.clip(1.0 - (finish_m - along_m) / over_m, 0.0, 1.0)
        if abs(miss_m) > 0.05:
            arrays[name] = values + miss_m * share * share * (3.0 - 2.0 * share)
    if arrays:
        most_m = max(np.abs(arrays[name] - survey.arrays[name]).max() for name in arrays)
        survey.notes.append(f"The lap's end is moved by about {most_m:.1f} m to meet its start.")
    # A point just short of the start would make a kink.
    last = end - 1 if 0.0 < finish_m - along_m[end - 1] < 0.1 * np.diff(along_m[pair])[0] else end
    return replace(survey.with_arrays(arrays).only(slice(start, last)), closed=True)
