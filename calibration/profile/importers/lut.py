"""Assetto Corsa's force look-up tables: a `demand|command` pair on each line."""

import re
from collections.abc import Sequence

from calibration.profile.curves import deadband_curve, interpolate
from calibration.profile.importers.result import Imported, number
from calibration.profile.schema import Profile, ProfileError

MOST_POINTS = 101
SMALL_DEMAND, MOST_FOR_SMALL_DEMAND = 0.05, 0.5
EXPORT_STEPS = 200


def recognises(text: str) -> bool:
    return bool(re.search(r"(?m)^\s*[\d.,]+\s*\|\s*[-\d.,]+", text))


def read(name: str, text: str) -> Imported:
    points: list[tuple[float, float]] = []
    for line_number, line in enumerate(text.split("\n"), 1):
        place, pair = f"{name}, line {line_number}", re.split(";|#|//", line)[0].strip()
        if not pair or ("|" not in pair and not points and not pair[0].isdigit()):
            continue
        demand, _, command = pair.partition("|")
        point = number(demand, place, "the demand"), number(command, place, "the command")
        _check(point, points[-1] if points else None, place)
        points.append(point)
    if len(points) < 2 or points[-1][0] != 1.0 or points[-1][1] == 0.0:
        raise ProfileError(
            f"{name}: the table must run from a demand of 0 to a demand of 1, and give some "
            "force there. Is it cut short, or a table of something other than force?"
        )
    if danger := snatch(points):
        raise ProfileError(
            f"{name}: {danger}. Measure the wheel with `rig calibrate --only force` instead."
        )
    result = Imported("Assetto Corsa force table")
    curve = _thinned(points)
    result.changes["wheel", "force_curve"] = [list(point) for point in curve]
    result.taken.append(
        f"a force curve of {len(curve)} points: 5% becomes {interpolate(curve, 0.05):.0%} "
        f"and 50% becomes {interpolate(curve, 0.5):.0%}"
    )
    if len(curve) < len(points):
        result.left_out.append(f"{len(points) - len(curve)} points that add nothing to its shape")
    return result


def snatch(curve: Sequence[tuple[float, float]]) -> str:
    """Say why a force curve is too steep to be safe, or return nothing."""
    if (command := interpolate(curve, SMALL_DEMAND)) <= MOST_FOR_SMALL_DEMAND:
        return ""
    return (
        f"it turns {SMALL_DEMAND:.0%} of full force into {command:.0%}, which would make any "
        "wheel slam from side to side"
    )


def write(profile: Profile) -> str:
    """Return the wheel's own curve, or else one that makes up for its measured deadband."""
    wheel = profile.wheel
    peak_nm = wheel.measured_at_peak_nm or wheel.peak_torque_nm
    if wheel.force_curve:
        curve = wheel.force_curve
    elif wheel.minimum_force_nm is not None and peak_nm and wheel.minimum_force_nm < peak_nm:
        curve = deadband_curve(wheel.minimum_force_nm / peak_nm)
    else:
        raise ProfileError(
            f"{profile.source or 'The profile'} has no force measurement to make a table of. "
            "Run `rig calibrate --only force`."
        )
    demands = (step / EXPORT_STEPS for step in range(EXPORT_STEPS + 1))
    return "".join(f"{demand:.3f}|{interpolate(curve, demand):.4f}\n" for demand in demands)


def _check(point: tuple[float, float], before: tuple[float, float] | None, place: str) -> None:
    demand, command = point
    if not (0.0 <= demand <= 1.0 and 0.0 <= command <= 1.0):
        cause = "both figures must be from 0 to 1"
    elif before is None:
        cause = "" if point == (0.0, 0.0) else "it must start at 0|0, or the wheel never lets go"
    elif demand <= before[0]:
        cause = f"the demand must rise, and {before[0]:g} came before"
    else:
        cause = f"the force falls from {before[1]:g} as the demand rises" * (command < before[1])
    if cause:
        raise ProfileError(
            f"{place}: {demand:g}|{command:g} will not do: {cause}. Mend the table, or measure "
            "the wheel with `rig calibrate --only force`."
        )


def _thinned(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Keep the points that the curve would miss most, until it misses none by 0.1 %."""
    kept = [points[0], points[-1]]
    while len(kept) < MOST_POINTS:
        worst = max(points, key=lambda point: abs(interpolate(kept, point[0]) - point[1]))
        if abs(interpolate(kept, worst[0]) - worst[1]) < 0.001:
            break
        kept = sorted([*kept, worst])
    return kept
