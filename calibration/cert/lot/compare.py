"""Whether one report or lot is worse than another by more than chance explains.

The fields are the keys of the command's JSON, and so are public.
"""

import math
from collections import Counter
from typing import Literal, NamedTuple

import msgspec
from msgspec.structs import replace
from scipy.special import ndtr, stdtr, stdtrit
from scipy.stats import fisher_exact

from calibration.cert.lot.reading import (
    Damaged,
    Figure,
    Key,
    Lot,
    Run,
    Sample,
    by_unit,
    first_figures,
)
from calibration.force.fit import Array
from calibration.profile.schema import ProfileError

FALSE_ALARM = 0.02  # the chance that equal lots are flagged, over all their measures together
# Two healthy units differ by far more than the bench's uncertainty, so that alone means nothing.
OTHER_UNIT_SHARE_OF_LIMIT = 0.2
FEWEST_PAIRS = 3

Test = Literal["welch", "paired", "uncertainty", "prediction", "fisher", "verdict", "limit"]


class Change(msgspec.Struct, frozen=True):
    check: str
    name: str
    unit: str
    before: float
    after: float
    test: Test
    p: float | None  # of so large a change for the worse by chance, taken on its own
    detectable: float | None = None  # the change that would be flagged four times in five
    regressed: bool = False


class Comparison(msgspec.Struct, frozen=True):
    version: Literal[1]
    regressed: bool
    statement: str
    units_before: int
    units_after: int
    regressions: list[Change]
    changes: list[Change]
    damaged: list[Damaged]
    notes: list[str]


class _Difference(NamedTuple):
    test: Test
    error: float  # standard, of the difference of the means
    freedom: float = math.inf


def compare(before: Lot, after: Lot) -> Comparison:
    olds, news = _latest(before), _latest(after)
    then, now = first_figures(olds), first_figures(news)
    keys = [key for key in now if key in then and now[key].figures[-1].is_graded]
    changes = [_change(key, then[key], now[key], len(keys)) for key in keys]
    changes = _holm(changes + _failures(olds, news))
    regressions = [change for change in changes if change.regressed]
    sizes = len(by_unit(olds)), len(by_unit(news))
    checks = ", ".join(dict.fromkeys(change.check for change in regressions))
    lost = sorted({key.check for key in then} - {key.check for key in now})
    clear = "No regression in the checks that both ran" if lost else "No regression"
    opening = f"REGRESSION in {checks}" if regressions else clear
    statement = f"{opening}. Units before: {sizes[0]}, after: {sizes[1]}; {len(keys)} measures."
    if not (keys or regressions or then.keys() & now.keys()):
        raise ProfileError("These have no measure in common, so they cannot be compared.")
    damaged = before.damaged + after.damaged
    notes = [f"{one.path} is damaged, and is left out: {one.cause}." for one in damaged]
    if lost:
        notes.append(f"Measured before, but not after: {', '.join(lost)}.")
    for what, of in (("plans", lambda run: run.plan), ("models", lambda run: run.device.name)):
        if set(map(of, olds)) != set(map(of, news)):
            notes.append(f"The two are of different {what}.")
    return Comparison(1, bool(regressions), statement, *sizes, regressions, changes, damaged, notes)


def _latest(lot: Lot) -> list[Run]:
    """A folder of one unit's runs stands for its latest, as it does for --baseline."""
    return lot.runs[-1:] if len(by_unit(lot.runs)) == 1 else lot.runs


def _change(key: Key, then: Sample, now: Sample, tests: int) -> Change:
    shared = sorted(set(then.units) & set(now.units) - {""})
    is_paired = len(shared) >= max(FEWEST_PAIRS, 0.8 * max(len(then.units), len(now.units)))
    if is_paired:
        then, now = then.of(shared), now.of(shared)
    old, new = then.values(), now.values()
    limits, means = now.figures[-1], (float(old.mean()), float(new.mean()))
    worse, sides = _worse_by(limits, *means)
    difference = _difference(old, new, is_paired, _stated_error(then), _stated_error(now))
    if len(old) == len(new) == 1:
        limit = max(abs(limits.least or 0.0), abs(limits.most or 0.0))
        is_large = worse > OTHER_UNIT_SHARE_OF_LIMIT * limit
        if not (difference.error and (shared or is_large)):
            return Change(*key, *means, "limit", None, OTHER_UNIT_SHARE_OF_LIMIT * limit, is_large)
    test, error, freedom = difference
    if not error:  # Each lot holds one value throughout, and states no uncertainty.
        return Change(*key, *means, test, 0.0 if worse > 1e-9 * abs(means[0]) else 1.0)
    tail = ndtr(-worse / error) if freedom == math.inf else stdtr(freedom, -worse / error)
    reach = stdtrit(min(freedom, 1e6), [1.0 - FALSE_ALARM / tests / sides, 0.8]).sum()
    return Change(*key, *means, test, min(sides * float(tail), 1.0), float(reach) * error)


def _worse_by(limits: Figure, before: float, after: float) -> tuple[float, int]:
    """Return the move towards a limit, and in how many directions one could lie."""
    if limits.least is None:
        return after - before, 1
    if limits.most is None:
        return before - after, 1
    middle = (limits.least + limits.most) / 2.0
    is_farther = abs(after - middle) > abs(before - middle)
    return abs(after - before) * (1 if is_farther else -1), 2


def _stated_error(found: Sample) -> float:
    """Return the standard error of the mean that the reports' own uncertainties give."""
    return math.hypot(*((one.uncertainty or 0.0) / 2.0 for one in found.figures)) / len(
        found.figures
    )


def _difference(
    old: Array, new: Array, is_paired: bool, old_stated: float, new_stated: float
) -> _Difference:
    """Scatter is never taken as under the uncertainty, or a reading's last step would count."""
    stated = math.hypot(old_stated, new_stated)
    if is_paired:
        error = float((new - old).std(ddof=1)) / math.sqrt(len(new))
        return _Difference("paired", max(error, stated), len(new) - 1)
    many = max(old, new, key=len)
    if len(many) == 1:
        return _Difference("uncertainty", stated)
    if min(len(old), len(new)) == 1:
        error = float(many.std(ddof=1)) * math.sqrt(1.0 + 1.0 / len(many))
        return _Difference("prediction", max(error, stated), len(many) - 1)
    a, b = (float(side.var(ddof=1)) / len(side) for side in (old, new))
    spread = a**2 / (len(old) - 1) + b**2 / (len(new) - 1)
    freedom = (a + b) ** 2 / spread if spread else len(old) + len(new) - 2
    return _Difference("welch", max(math.sqrt(a + b), stated), freedom)


def _failures(olds: list[Run], news: list[Run]) -> list[Change]:
    """Compare, for each check, the share of units that did not pass it at their first run."""
    (old_ran, old_bad), (new_ran, new_bad) = _tally(olds), _tally(news)
    changes = []
    for name in (name for name in new_bad if name in old_ran):
        ran, bad = (old_ran[name], new_ran[name]), (old_bad[name], new_bad[name])
        key, percents = Key(name, "not passed", "%"), (100 * bad[0] / ran[0], 100 * bad[1] / ran[1])
        if min(ran) == 1:
            changes.append(Change(*key, *percents, "verdict", None, regressed=not bad[0]))
            continue
        table = [[bad[1], ran[1] - bad[1]], [bad[0], ran[0] - bad[0]]]
        changes.append(Change(*key, *percents, "fisher", float(fisher_exact(table, "greater")[1])))
    return changes


def _tally(runs: list[Run]) -> tuple[Counter[str], Counter[str]]:
    checks = [one for unit in by_unit(runs) for one in unit[0].checks if one.verdict != "skip"]
    bad = Counter(check.name for check in checks if check.verdict != "pass")
    return Counter(check.name for check in checks), bad


def _holm(changes: list[Change]) -> list[Change]:
    """Flag by Holm's method, which keeps the chance of any false alarm within FALSE_ALARM."""
    tested = sorted((one.p, place) for place, one in enumerate(changes) if one.p is not None)
    for rank, (p, place) in enumerate(tested):
        if p > FALSE_ALARM / (len(tested) - rank):
            break
        changes[place] = replace(changes[place], regressed=True)
    return changes
