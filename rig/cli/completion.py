"""The names that the shell offers for an option's value. With none, it offers files.

Each list is imported only when it is asked for, so that commands start quickly.
"""

from collections.abc import Callable, Iterable
from typing import Literal


def _starting(incomplete: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(incomplete)]


def shipped(kind: Literal["car", "track", "mode"]) -> Callable[[str], list[str]]:
    def names(incomplete: str) -> list[str]:
        from sim.formats.text import shipped_names

        return _starting(incomplete, shipped_names(kind))

    return names


def weathers(incomplete: str) -> list[str]:
    from sim.tables import WEATHER

    return _starting(incomplete, WEATHER)


def gearboxes(incomplete: str) -> list[str]:
    from sim.options import GEARBOXES

    return _starting(incomplete, GEARBOXES)


def profiles(incomplete: str) -> list[str]:
    from calibration.profile.store import profile_names

    return _starting(incomplete, profile_names())


def second_players(incomplete: str) -> list[str]:
    return profiles(incomplete) + _starting(incomplete, ("keys", "autopilot"))


def faults(incomplete: str) -> list[str]:
    from calibration.cert.faults import FAULTS

    return _starting(incomplete, FAULTS)
