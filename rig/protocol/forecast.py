"""Which of a drive's weathers a frame lies between, for the view and the sound.

A frame's own time will not do, since a flashback or a replay parts it from the world's.
"""

from itertools import pairwise

from sim import tables
from sim.sky import Conditions
from sim.spec import WorldSpec

_AS_GOOD = 0.01  # as a perfect match, since the view rounds the channels


class Forecast:
    def __init__(self, world: WorldSpec) -> None:
        names = [name.lower() for name in (world.weather, *(c.weather for c in world.sky.changes))]
        self._first, self._changes = names[0], [(a, b) for a, b in pairwise(names) if a != b]
        self._reached = 0  # the change that is under way, or else the next

    def conditions(self, wetness: float, rain: float) -> Conditions:
        """Return the point on any of the changes that comes nearest to these two channels.

        Two changes can pass through one point. Then it is the one nearer to the last answer.
        """
        here, found = complex(wetness, rain), []
        for number, (before, after) in enumerate(self._changes):
            start, end = (complex(w.wetness, w.rain) for w in map(tables.weather, (before, after)))
            share = min(max(((here - start) / (end - start)).real, 0.0), 1.0)
            miss = max(abs(start + share * (end - start) - here), _AS_GOOD)
            found.append((miss, abs(number - self._reached), number, share))
        if not found:
            return Conditions(self._first, self._first, 0.0)
        *_, number, share = min(found)
        self._reached = number + (share > 1 - _AS_GOOD)
        return Conditions(*self._changes[number], share)
