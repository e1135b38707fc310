"""The order of a plan's checks, within what is safe."""

from collections.abc import Sequence

from calibration.cert.checks import CHECKS
from calibration.cert.context import FIXTURE, Check
from calibration.cert.own.host import as_check
from calibration.cert.own.messages import OwnCheck

# `range` may forbid force, and `serial-settings` changes the range. After a replug there is none.
_STAGES = {"range": 1, "serial-settings": 1, "direction": 2, "fixture-lock": 4, "hot-plug": 6}
OWN_CHECKS_PRECEDE = "soak"


class UnsafeOrder(ValueError):
    pass


def ordered_checks(own: Sequence[OwnCheck], order: Sequence[str]) -> dict[str, Check]:
    """Those in `order` come first, each after whatever must precede it. The rest follow."""
    table = list(CHECKS.values())
    place = list(CHECKS).index(OWN_CHECKS_PRECEDE)
    checks = {one.name: one for one in (*table[:place], *map(as_check, own), *table[place:])}
    found: dict[str, Check] = {}

    def add(check: Check) -> None:
        for other in checks.values():
            if other.name not in found and 0 < _stage(other) < _stage(check):
                if other.name in order:
                    raise UnsafeOrder(f"{other.name} must come before {check.name}, for safety")
                add(other)
        found[check.name] = check

    for name in (*order, *checks):
        add(checks[name])
    # The shaft is locked once, so the fixture's checks stay together.
    names = list(found)
    first = names.index("fixture-lock")
    names[first:] = sorted(names[first:], key=lambda name: found[name].needs != FIXTURE)
    return {name: found[name] for name in names}


def _stage(check: Check) -> int:
    """A lower stage runs before a higher one. Stage 0 may run at any time."""
    return _STAGES.get(check.name, 5 if check.needs == FIXTURE else 3 * check.needs_force)
