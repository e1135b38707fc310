"""From a track's points to a smooth, evenly sampled centre line.

Only elementwise arithmetic and running sums are used: other numpy routines choose their order of
operations by CPU, and the road must come out the same everywhere.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.formats.text import FileError
from sim.maths import RAD_PER_DEG, tan
from sim.track.spec import TrackSpec

Floats = NDArray[np.floating[Any]]

MIN_LENGTH_M = 40.0
MAX_SAMPLES = 100_000
# Half-widths of the smoothing that eases straights into arcs and slopes into each other.
PLAN_EASING_M = {"corners": 5.0, "spline": 2.0}
HEIGHT_EASING_M = {"corners": 24.0, "spline": 6.0}
EDGE_EASING_M = {"corners": 10.0, "spline": 2.0}


class CentreLine(NamedTuple):
    spacing_m: float
    x_m: Floats
    y_m: Floats
    z_m: Floats
    left_m: Floats
    right_m: Floats
    cross_slope: Floats


def norm(x: Floats, y: Floats) -> Floats:
    return np.sqrt(x * x + y * y)


def interpolate(at: Floats, known_at: Floats, known: Floats) -> Floats:
    index = np.clip(np.searchsorted(known_at, at, "right") - 1, 0, len(known_at) - 2)
    share = (at - known_at[index]) / np.maximum(known_at[index + 1] - known_at[index], 1e-12)
    return known[index] + (known[index + 1] - known[index]) * share


def extend(values: Floats, count: int, closed: bool) -> Floats:
    """Continue both ends: round the loop, or straight on."""
    if closed:
        return np.pad(values, count, "wrap")
    return np.pad(values, count, "reflect", reflect_type="odd")


def smooth(values: Floats, reach: int, closed: bool, passes: int = 3) -> Floats:
    """Average over `reach` samples to each side, several times over."""
    for _ in range(passes if reach else 0):
        sums = np.concatenate(([0.0], np.cumsum(extend(values - values[0], reach, closed))))
        values = values[0] + (sums[2 * reach + 1 :] - sums[: len(values)]) / (2 * reach + 1)
    return values


def lowest_nearby(values: Floats, reach: int, closed: bool) -> Floats:
    padded = np.pad(values, reach, "wrap" if closed else "edge")
    lowest: Floats = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1).min(axis=1)
    return lowest


def difference(values: Floats, closed: bool) -> Floats:
    """Return the change per sample, centred."""
    padded = extend(values, 1, closed)
    return 0.5 * (padded[2:] - padded[:-2])


def curvature(x: Floats, y: Floats, closed: bool) -> Floats:
    """Return 1 / radius of the circle through each point and its neighbours, left positive."""
    step_x, step_y = np.diff(extend(x, 1, closed)), np.diff(extend(y, 1, closed))
    step = norm(step_x, step_y)
    chord = norm(step_x[1:] + step_x[:-1], step_y[1:] + step_y[:-1])
    turn = step_x[:-1] * step_y[1:] - step_y[:-1] * step_x[1:]
    return 2.0 * turn / np.maximum(step[1:] * step[:-1] * chord, 1e-12)


def distances(x: Floats, y: Floats) -> Floats:
    return np.concatenate(([0.0], np.cumsum(norm(np.diff(x), np.diff(y)))))


def centre_line(spec: TrackSpec, plan_easing: float) -> CentreLine:
    """`plan_easing` is the share of the usual easing that the corners get."""
    closed = spec.closed
    points = (*spec.points, spec.points[0]) if closed else spec.points
    plan = np.array([(point.x_m, point.y_m) for point in points], dtype=np.float64)
    _check_plan(plan, spec)
    path, spans = _corners(plan, spec) if spec.shape == "corners" else _spline(plan, closed)
    along_m = distances(path[:, 0], path[:, 1])
    if along_m[-1] < MIN_LENGTH_M:
        raise FileError(f"it is {along_m[-1]:.3g} m long, under {MIN_LENGTH_M:g}. Use metres.")
    steps = max(round(along_m[-1] / spec.spacing_m), 8)
    at_m = np.arange(steps + (not closed)) * (along_m[-1] / steps)

    def eased(known_m: Floats, known: Floats, easing_m: float) -> Floats:
        reach = min(round(easing_m / spec.spacing_m), steps // 8)
        return smooth(interpolate(at_m, known_m, known), reach, closed)

    def held(values: list[float]) -> Floats:
        return eased(along_m[spans].ravel(), np.repeat(values, 2), EDGE_EASING_M[spec.shape])

    middles_m = 0.5 * (along_m[spans[:, 0]] + along_m[spans[:, 1]])
    columns = [
        eased(along_m, path[:, 0], plan_easing * PLAN_EASING_M[spec.shape]),
        eased(along_m, path[:, 1], plan_easing * PLAN_EASING_M[spec.shape]),
        eased(
            middles_m, np.array([float(point.z_m) for point in points]), HEIGHT_EASING_M[spec.shape]
        ),
        held([point.left_m or 0.5 * spec.width_m for point in points]),
        held([point.right_m or 0.5 * spec.width_m for point in points]),
        held([tan(point.bank_deg * RAD_PER_DEG) for point in points]),
    ]
    # Easing shortens the corners a little, so space the samples evenly once more.
    columns = [np.append(column, column[0]) if closed else column for column in columns]
    eased_m = distances(columns[0], columns[1])
    spacing_m = float(eased_m[-1]) / steps
    even_m = np.arange(len(at_m)) * spacing_m
    return CentreLine(spacing_m, *(interpolate(even_m, eased_m, column) for column in columns))


def require_length(length_m: float, spacing_m: float) -> None:
    if length_m > MAX_SAMPLES * spacing_m:
        raise FileError(
            f"it is {length_m / 1000:.0f} km long, over the limit of "
            f"{MAX_SAMPLES * spacing_m / 1000:g} km. Are its figures in metres?"
        )


def _check_plan(plan: Floats, spec: TrackSpec) -> None:
    along_m = distances(plan[:, 0], plan[:, 1])
    require_length(along_m[-1], spec.spacing_m)
    for index in np.flatnonzero(np.diff(along_m) < 1e-3)[:1]:
        following = (index + 1) % len(spec.points) + 1
        raise FileError(f"points {index + 1} and {following} are in the same place. Remove one.")


def _corners(plan: Floats, spec: TrackSpec) -> tuple[Floats, NDArray[np.int64]]:
    """Round each point with its arc. Return the path, and where on it each arc starts and ends."""
    if spec.points[0].radius_m:
        raise FileError("the first point cannot be a corner. Put it on a straight.")
    legs = np.diff(plan, axis=0)
    lengths_m = norm(legs[:, 0], legs[:, 1])
    ways = legs / lengths_m[:, None]
    pieces, spans, taken_m = [plan[:1]], [(0, 0)], 0.0
    for index in range(1, len(plan)):
        piece, tangent_m = plan[index : index + 1], 0.0
        if index < len(legs) and (radius_m := spec.points[index].radius_m):
            before, after = ways[index - 1], ways[index]
            cosine = min(max(before[0] * after[0] + before[1] * after[1], -0.9999), 1.0)
            tangent_m = radius_m * math.sqrt((1.0 - cosine) / (1.0 + cosine))
            # A circular arc is a quadratic Bezier curve whose middle point has this weight.
            weight = math.sqrt(0.5 * (1.0 + cosine))
            count = min(int(4.0 * tangent_m) + 2, 2000)
            t = (np.arange(count + 1) / count)[:, None]
            start, middle, end = (1.0 - t) * (1.0 - t), 2.0 * weight * t * (1.0 - t), t * t
            piece = piece + tangent_m * (end * after - start * before) / (start + middle + end)
        if taken_m + tangent_m > lengths_m[index - 1] + 1e-6:
            raise FileError(
                f"the corners at points {index} and {index % len(spec.points) + 1} need "
                f"{taken_m + tangent_m:.0f} m between them and have {lengths_m[index - 1]:.0f}. "
                "Use a smaller radius_m."
            )
        pieces.append(piece)
        spans.append((spans[-1][1] + 1, spans[-1][1] + len(piece)))
        taken_m = tangent_m
    return np.concatenate(pieces), np.array(spans)


def _spline(plan: Floats, closed: bool) -> tuple[Floats, NDArray[np.int64]]:
    """Pass a cubic through the points, each tangent being that of the parabola through three."""
    legs = np.diff(plan, axis=0)
    lengths_m = norm(legs[:, 0], legs[:, 1])[:, None]
    around = np.pad(np.arange(len(legs)), 1, "wrap" if closed else "edge")
    ways, spans_m = (legs / lengths_m)[around], lengths_m[around]
    tangents = (ways[:-1] * spans_m[1:] + ways[1:] * spans_m[:-1]) / (spans_m[1:] + spans_m[:-1])
    counts = np.minimum((2.0 * lengths_m[:, 0]).astype(np.int64) + 1, 400)
    firsts = np.concatenate(([0], np.cumsum(counts)))
    leg = np.repeat(np.arange(len(legs)), counts)
    t = ((np.arange(firsts[-1]) - firsts[leg]) / counts[leg])[:, None]
    bulge = t * (1.0 - t) * lengths_m[leg] * ((1.0 - t) * tangents[leg] - t * tangents[leg + 1])
    path = plan[leg] + t * t * (3.0 - 2.0 * t) * legs[leg] + bulge
    return np.concatenate((path, plan[-1:])), np.stack((firsts, firsts), axis=1)
