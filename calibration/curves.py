"""Curves given as rising points, joined by straight lines."""

from bisect import bisect_right
from collections.abc import Sequence


def interpolate(points: Sequence[tuple[float, float]], x: float) -> float:
    after = bisect_right(points, x, key=lambda point: point[0])
    if after == 0:
        return points[0][1]
    if after == len(points):
        return points[-1][1]
    (x0, y0), (x1, y1) = points[after - 1], points[after]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)
