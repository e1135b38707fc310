"""The names that the shell offers for an option's value. With none, it offers files.

Each list is imported only when it is asked for, so that commands start quickly. Typer keeps the
names that begin with what was typed.
"""

from collections.abc import Callable
from typing import Literal


def shipped(kind: Literal["car", "track", "mode"]) -> Callable[[], list[str]]:
    def names() -> list[str]:
        from sim.formats.text import shipped_names

        return shipped_names(kind)

    return names


def weathers() -> list[str]:
    from sim.tables import WEATHER

    return list(WEATHER)


def gearboxes() -> list[str]:
    from sim.options import GEARBOXES

    return list(GEARBOXES)


def handlings() -> list[str]:
    from sim.vehicles.parts.handling import PROFILES

    return list(PROFILES)


def tunes() -> list[str]:
    from sim.vehicles.parts.tuning import PRESETS, STOCK

    return [STOCK, *PRESETS]


def profiles() -> list[str]:
    from calibration.profile.store import profile_names

    return profile_names()


def second_players() -> list[str]:
    return [*profiles(), "keys", "autopilot"]


def faults() -> list[str]:
    from calibration.cert.faults import FAULTS

    return list(FAULTS)
