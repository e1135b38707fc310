"""Curves given as rising points, joined by straight lines."""

from bisect import bisect_right
from collections.abc import Sequence

STEEPEST = 4.0


def interpolate(points: Sequence[tuple[float, float]], x: float) -> float:
    after = bisect_right(points, x, key=lambda point: point[0])
    if after == 0:
        return points[0][1]
    if after == len(points):
        return points[-1][1]
    (x0, y0), (x1, y1) = points[after - 1], points[after]
    return y0 + (y1 - y0) * (x - x0) / (x1 - x0)


def deadband_curve(share: float) -> tuple[tuple[float, float], ...]:
    """Return a straight line from a motor's deadband, as a share of its peak, to its peak.

    It starts with a ramp rather than a step, which would rattle whenever the force changes sign.
    """
    knee = max(round(share / STEEPEST, 4), 0.001)
    return (0.0, 0.0), (knee, round(share + knee * (1.0 - share), 4)), (1.0, 1.0)
