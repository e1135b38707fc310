"""Keeps a world's grip, advice and sky channels in step with its forecast."""

from typing import Any

import numpy as np

from sim import tables
from sim.channels import FRAME_HZ
from sim.maths import blend
from sim.sky import Conditions
from sim.spec import Entry, WorldSpec
from sim.vehicles.fleet import Fleet
from sim.vehicles.parts.advice import advise


class ChangingWeather:
    """It takes a step each second, which is far less than anyone can feel."""

    def __init__(self, spec: WorldSpec, fleet: Fleet, advice: Any, courses: Any, rows: Any) -> None:
        self._spec, self._fleet, self._advice, self._courses = spec, fleet, advice, courses
        self._clock_h, self._wetness, self._rain = (
            rows[name] for name in ("time_of_day_h", "wetness", "rain")
        )
        count, names = len(spec.entries), spec.weathers
        self._designs = {name: np.zeros_like(fleet.design_slots) for name in names}
        self._advices = {name: np.zeros_like(advice) for name in names if len(names) > 1}
        self._differing: Any = np.zeros(count, np.intp)[:0]
        self._now: Conditions | None = None

    def fit(self, index: int, entry: Entry) -> None:
        """Work out a vehicle's design in every weather to come. `follow` then blends them."""
        kind, slots = self._fleet.kinds[index], self._fleet.design_slots
        for name, versions in self._designs.items():
            self._fleet.designs_as(kind)[index] = design = kind.design_of(entry, name)
            versions[index] = slots[index]
            if design.needs_line:
                advise(
                    self._advices.get(name, self._advice)[index],
                    self._spec.track,
                    kind.abilities(entry, name),
                )
        first, *others = self._designs.values()
        self._differing = np.flatnonzero(sum((each != first for each in others), first != first))
        self._now = None

    def follow(self, frame: int) -> None:
        time_s, sky = frame // FRAME_HZ, self._spec.sky
        self._clock_h.fill(sky.clock_h(time_s))
        now = sky.conditions(self._spec.weather, time_s)
        if now == self._now:
            return
        before, after = tables.weather(now.before), tables.weather(now.after)
        self._wetness.fill(blend(before.wetness, after.wetness, now.share))
        self._rain.fill(blend(before.rain, after.rain, now.share))
        self._courses[0].air_c = blend(before.air_c, after.air_c, now.share)
        # Only figures differ between weathers, never a count or a choice.
        start, end = (self._designs[name].view(np.float64).ravel() for name in now[:2])
        at, live = self._differing, self._fleet.design_slots.view(np.float64).ravel()
        live[at] = start[at] + (end[at] - start[at]) * now.share
        if self._advices and (self._now is None or _nearer(now) != _nearer(self._now)):
            self._advice[:] = self._advices[_nearer(now)]
        self._now = now


def _nearer(now: Conditions) -> str:
    return now.after if now.share >= 0.5 else now.before
