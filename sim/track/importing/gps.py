"""Positions on the globe as metres, and a recorded line without its scatter."""

from dataclasses import replace

import numpy as np

from sim.formats.text import FileError
from sim.track import curve
from sim.track.curve import Floats
from sim.track.importing.survey import Survey
from sim.track.spec import MAX_POINTS

# These were chosen on made-up recordings, from 1 Hz with 1.5 m of scatter to 25 Hz with 5 cm.
LEAST_STEP_M = 2.0
WANDER_M = 15.0  # how far a receiver that stands still seems to move
LEAST_SCATTER_M = 0.05
PLAN_SMOOTHING = (0.002, 10.0)  # the curvature per metre that scatter may leave; the longest reach
HEIGHT_SMOOTHING = (0.0002, 60.0)
SMOOTH_STEP_M = 4.0


def projected(degrees: Survey) -> Survey:
    """Turn longitudes in `x_m` and latitudes in `y_m` into metres east and north of the first."""
    from pyproj import Proj

    has_fix = (degrees.x_m != 0.0) | (degrees.y_m != 0.0)
    if has_fix.sum() < 3:
        raise FileError("it has fewer than 3 positions. Record with a satellite fix.")
    if not has_fix.all():
        degrees.notes.append(f"Points at 0, 0 have no fix, and are dropped: {(~has_fix).sum()}.")
    degrees = degrees.only(has_fix)
    lon, lat = float(degrees.x_m[0]), float(degrees.y_m[0])
    x_m, y_m = Proj(proj="aeqd", lon_0=lon, lat_0=lat, ellps="WGS84")(degrees.x_m, degrees.y_m)
    degrees.notes.append(
        f"Latitude and longitude are taken as WGS 84: x is east and y is north of {lat:.6f}, "
        f"{lon:.6f}."
    )
    # Rounded, so that a track is the same whichever mathematics library projected it.
    return replace(degrees, x_m=x_m.round(3), y_m=y_m.round(3), from_gps=True)


def is_scattered(survey: Survey) -> bool:
    along_m = survey.along_m
    return max(_scatter_m(along_m, axis) for axis in (survey.x_m, survey.y_m)) > LEAST_SCATTER_M


def without_standstills(survey: Survey) -> Survey:
    """Drop the points that barely move, and those that double back within a few metres."""
    points = (survey.x_m + 1j * survey.y_m).tolist()
    kept = [0]
    for at, point in enumerate(points):
        while len(kept) > 1:
            before, step = points[kept[-1]] - points[kept[-2]], point - points[kept[-1]]
            doubles_back = abs(step) >= LEAST_STEP_M and (step / before).real < 0.0
            if not (doubles_back and min(abs(before), abs(step)) < WANDER_M):
                break
            kept.pop()
        if abs(point - points[kept[-1]]) >= LEAST_STEP_M:
            kept.append(at)
    if dropped := len(points) - len(kept):
        survey.notes.append(
            f"Points that move under {LEAST_STEP_M:g} m or double back are dropped: {dropped}."
        )
    return survey.only(np.array(kept))


def smoothed(survey: Survey) -> Survey:
    """Fit smoothing splines, each just stiff enough for the scatter that its figures show."""
    along_m, count = survey.along_m, len(survey.x_m)
    plan_m = max(_scatter_m(along_m, survey.x_m), _scatter_m(along_m, survey.y_m))
    height_m = 0.0 if survey.z_m is None else _scatter_m(along_m, survey.z_m)
    if max(plan_m, height_m) <= LEAST_SCATTER_M:
        return survey
    from scipy.interpolate import make_smoothing_spline

    index, total_m = np.arange(count), float(along_m[-1])
    if survey.closed:  # Go on round the loop at each end.
        total_m += float(np.hypot(survey.x_m[0] - survey.x_m[-1], survey.y_m[0] - survey.y_m[-1]))
        index = np.arange(-min(count, 200), count + min(count, 200))
    known_m = along_m[index % count] + index // count * total_m
    steps = min(max(round(total_m / SMOOTH_STEP_M), count), MAX_POINTS - 1)
    at_m = np.linspace(0.0, total_m, steps, endpoint=not survey.closed)
    arrays, moved_m = {}, {}
    for name, values in survey.arrays.items():
        if name not in ("x_m", "y_m", "z_m"):
            arrays[name] = curve.interpolate(at_m, known_m, values[index % count])
            continue
        scatter_m = height_m if name == "z_m" else plan_m
        bend, longest_m = HEIGHT_SMOOTHING if name == "z_m" else PLAN_SMOOTHING
        # White scatter s, h apart, leaves a curvature of variance 0.088 s² h / reach⁵.
        reach_m = min((0.088 * scatter_m**2 * total_m / count / bend**2) ** 0.2, longest_m)
        fit = make_smoothing_spline(
            known_m, values[index % count], np.gradient(known_m), lam=reach_m**4
        )
        arrays[name], moved_m[name] = fit(at_m).round(3), np.abs(fit(along_m) - values)
    heights = f", and up to {moved_m['z_m'].max():.1f} m in height" if "z_m" in moved_m else ""
    survey.notes.append(
        "Its points scatter, so it is smoothed. That moves them up to "
        f"{curve.norm(moved_m['x_m'], moved_m['y_m']).max():.1f} m{heights}."
    )
    return survey.with_arrays(arrays)


def _scatter_m(along_m: Floats, values: Floats) -> float:
    """Estimate noise from fourth divided differences, in which a smooth line leaves little."""
    if len(values) < 20:
        return 0.0
    at_m, near = (np.lib.stride_tricks.sliding_window_view(each, 5) for each in (along_m, values))
    weights = 1.0 / (at_m[:, :, None] - at_m[:, None, :] + np.eye(5)).prod(axis=2)
    misses_m = np.abs((weights * near).sum(axis=1)) / np.sqrt((weights * weights).sum(axis=1))
    # Whole metres of height make most misses zero, so the median would not do.
    return float(np.quantile(misses_m, 0.8)) / 1.28
