"""Sector times, kept from the frames as they pass, and how each compares with those before."""

from typing import Any, Literal, NamedTuple

from rig.protocol.frame import Frame

Merit = Literal["fastest", "own-best", "slower", "invalid"]
JUMP_BACK_M = 30.0  # between two looks: a flashback, a seek, or the grid of the next session


class Split(NamedTuple):
    sector: int
    time_s: float
    delta_s: float | None  # to this driver's best before it
    merit: Merit
    progress_m: float


class Splits:
    def __init__(self, vehicle_count: int, sector_count: int) -> None:
        self.sector_count = sector_count
        self._splits: list[list[Split]] = [[] for _ in range(vehicle_count)]
        self._seen: list[tuple[Any, ...]] = []

    def follow(self, frame: Frame) -> None:
        """It may miss frames, but needs one in every sector."""
        now = frame.values("sector", "last_sector_s", "progress_m", "lap_valid")
        for number, (before, after) in enumerate(zip(self._seen, now, strict=False)):
            sector, time_s, progress_m, is_valid = after
            splits = self._splits[number]
            if progress_m < before[2] - JUMP_BACK_M:
                splits[:] = [each for each in splits if each.progress_m <= progress_m]
            elif time_s and time_s != before[1] and progress_m > before[2]:
                ended = (sector - 1) % self.sector_count
                counts = is_valid if sector else frame.rows["last_lap_valid"][number]
                splits.append(self._judged(splits, ended, time_s, progress_m, bool(counts)))
        self._seen = now

    def latest(self, number: int) -> list[Split]:
        """Return this lap's splits. The last lap's stay until the first of this one is set."""
        recent = self._splits[number][-self.sector_count :]
        firsts = [index for index, each in enumerate(recent) if each.sector == 0]
        return recent[firsts[-1] :] if firsts else recent

    def _judged(
        self, own: list[Split], sector: int, time_s: float, progress_m: float, counts: bool
    ) -> Split:
        def best_s(splits: list[Split]) -> float | None:
            same = (s.time_s for s in splits if s.sector == sector and s.merit != "invalid")
            return min(same, default=None)

        own_s = best_s(own)
        merit: Merit = "invalid"
        if counts and own_s is not None and time_s >= own_s:
            merit = "slower"
        elif counts:
            others_s = [best for each in self._splits if each is not own and (best := best_s(each))]
            merit = "fastest" if others_s and time_s < min(others_s) else "own-best"
        return Split(sector, time_s, None if own_s is None else time_s - own_s, merit, progress_m)
