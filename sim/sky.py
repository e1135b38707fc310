"""The time of day, and weather that changes during a drive. Both follow from the frame alone."""

import re
from typing import Annotated, NamedTuple

from sim import tables
from sim.formats.schema import Spec, about, within
from sim.formats.text import FileError

USUAL_TIME_H = 13.0
USUAL_SPELL_MINUTES = 5.0
CHANGE_S = 90.0  # from one weather to the next, unless a spell is shorter
MOST_CHANGES, MOST_MINUTES, MOST_TIME_SCALE = 12, 1440.0, 600.0


class Change(Spec, frozen=True):
    at_s: Annotated[float, within(1, 60 * MOST_CHANGES * MOST_MINUTES, "s", "when it begins")]
    weather: str


class Conditions(NamedTuple):
    before: str
    after: str
    share: float  # of the way from one to the other


class Sky(Spec, frozen=True, kw_only=True):
    time_of_day_h: Annotated[float, within(0, 24, "h", "at the start")] = USUAL_TIME_H
    time_scale: Annotated[float, within(0, MOST_TIME_SCALE, "", "of the track's clock")] = 1.0
    changes: Annotated[tuple[Change, ...], about("of weather, in order", 0, MOST_CHANGES)] = ()

    def clock_h(self, time_s: float) -> float:
        return (self.time_of_day_h + self.time_scale * time_s / 3600.0) % 24.0

    def conditions(self, first: str, time_s: float) -> Conditions:
        now = Conditions(first, first, 0.0)
        ends_s = [*(change.at_s for change in self.changes[1:]), float("inf")]
        for change, end_s in zip(self.changes, ends_s, strict=False):
            if time_s > change.at_s:
                share = (time_s - change.at_s) / min(CHANGE_S, max(end_s - change.at_s, 1.0))
                now = Conditions(now.after, change.weather, min(share, 1.0))
        return now

    def weathers_between(self, first: str, from_s: float, to_s: float) -> set[str]:
        before, after, share = self.conditions(first, from_s)
        begun = {change.weather for change in self.changes if from_s <= change.at_s < to_s}
        return {after, before if share < 1.0 else after} | begun


def read_forecast(text: str) -> tuple[str, tuple[Change, ...]]:
    """Return the first weather and its changes from a list such as `clear:10,rain,damp`."""
    spells = [each.strip().lower().partition(":") for each in re.split(r",(?!\d)", text)]
    if len(spells) > MOST_CHANGES + 1:
        raise FileError(f"The weather can change at most {MOST_CHANGES} times in a drive.")
    changes, at_s = [], 0.0
    for name, _, figure in spells:
        tables.weather(name.strip())
        changes.append(Change(at_s, name.strip()))
        minutes = USUAL_SPELL_MINUTES
        if figure:
            is_number = re.fullmatch(r"\s*\d+([.,]\d+)?", figure)
            minutes = float(figure.replace(",", ".")) if is_number else 0.0
        if not 0.1 <= minutes <= MOST_MINUTES:
            raise FileError(
                f"The weather {name} lasts {figure!r}. Give 0.1 to {MOST_MINUTES:g} minutes, "
                "as in clear:10,rain."
            )
        at_s += 60.0 * minutes
    return changes[0].weather, tuple(changes[1:])


def read_time_of_day(text: str) -> float:
    found = re.fullmatch(r"([01]?\d|2[0-3])(?::([0-5]\d))?", text.strip())
    if not found:
        raise FileError(f"The time of day is {text!r}. Give 00:00 to 23:59, as in 21:30.")
    return int(found[1]) + int(found[2] or 0) / 60.0
