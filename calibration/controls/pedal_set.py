"""Which of one device's pedals may be believed.

A flipped pedal at rest reads as a floored one does, and a wrong guess is full throttle. So the
throttle gives 0 until something shows which way it runs: how it and its neighbours were first seen,
the driver's settings, or the user's word.
"""

from collections.abc import Callable, Mapping
from typing import Literal

from calibration.controls.axes import NEAR_END, PedalAxis
from drivers.device import PedalSettings

# A pad's triggers never do, a driver flips a set together, and a set's own software may flip one.
Flips = Literal["never", "together", "singly"]
REST_TO_TRUST_NS = 500_000_000
FOOT_MOVES = 0.1  # the most of its travel that a foot is taken to add to a driver's change
FLIP_JUMP, MERGE_JUMP = 0.7, 0.05  # in one report
SAME = 0.012
MERGED = (
    "The pedals are ignored: they read as when a driver merges two on one axis (combine_pedals). "
    "Turn that off, or run `rig calibrate`."
)
ASK = (
    "The throttle is ignored, since a foot on a pedal and a flipped pedal read alike. "
    "Take your feet off the pedals, then press Y."
)


class PedalSet:
    """Call `take` with each reading, and `judge` after the last of them."""

    def __init__(
        self, pedals: Mapping[str, PedalAxis], flips: Flips, warn: Callable[[str], None]
    ) -> None:
        self._pedals, self._flips, self._warn = dict(pedals), flips, warn
        feet = [name for name in ("clutch", "brake", "throttle") if name in pedals]
        by_code = {pedals[name].code: name for name in feet}
        # Those that can speak for each other. A lever, or half of a shared axis, cannot.
        self._row = [
            pedals[name] for name in feet if len(by_code) == len(feet) and flips != "never"
        ]
        self._throttle = pedals.get("throttle")
        self._settings = PedalSettings()
        self._first: dict[PedalAxis, int] = {}  # each one's first reading since the last doubt
        self._trusted: set[PedalAxis] = set()
        self._before: dict[PedalAxis, float] = {}  # travel, as of the last report
        self._doubted: dict[PedalAxis, tuple[int, int]] = {}  # for how long it was down, and up
        self._merged: PedalAxis | None = None  # seems merged into the throttle
        self._refusal = self._said = ""
        self._time_ns = self._judged_ns = 0
        self._unjudged = False

    def values(self) -> dict[str, float]:
        trusted = self._trusted - {self._throttle, self._merged} if self._merged else self._trusted
        return {name: one.value if one in trusted else 0.0 for name, one in self._pedals.items()}

    def take(self, pedal: PedalAxis, raw: int, time_ns: int) -> None:
        if time_ns != self._time_ns and self._before:  # The last report is complete.
            self.judge()
        pedal.read(raw, time_ns, pedal in self._trusted)
        self._first.setdefault(pedal, raw)
        self._time_ns, self._unjudged = time_ns, True

    def judge(self) -> bool:
        """Return whether there was anything new."""
        if not self._unjudged:
            return False
        if self._driver_has_acted():
            self._doubt_all()
        self._follow_merging()
        if len(self._trusted) < len(self._pedals):
            self._weigh()
        self._before = {pedal: pedal.travel for pedal in self._first}
        self._judged_ns, self._unjudged = self._time_ns, False
        return True

    def set_driver_settings(self, settings: PedalSettings) -> None:
        if settings != self._settings:
            self._settings = settings
            self._doubt_all()
            self.judge()

    def confirm_released(self) -> None:
        """Take the user's word that no foot is on a pedal now."""
        self._doubt_all()
        for name, pedal in self._pedals.items():
            if pedal.raw is None or self._merged_by_driver():
                continue
            if _is_released(pedal):
                self._trusted.add(pedal)
            else:
                self._refusal = self._said = (
                    f"The {name} reads {_percent(pedal)} with no foot on it, and is ignored. "
                    f"{self._blame()}Run `rig calibrate --only {name}`."
                )
                self._warn(self._refusal)
        self.judge()

    def _doubt_all(self) -> None:
        self._trusted.clear()
        self._doubted.clear()
        self._before.clear()
        self._merged = None
        self._refusal = self._said = ""
        self._first = {one: one.raw for one in self._pedals.values() if one.raw is not None}
        for pedal in self._first:
            pedal.start_afresh()
        self._unjudged = bool(self._first)

    def _driver_has_acted(self) -> bool:
        """Whether one report moved the pedals as a changed setting does, and as feet do not."""
        moves = [(self._before[one], one.travel) for one in self._row if one in self._before]
        if len(moves) < 2:
            return False
        jump = max(abs(after - before) for before, after in moves)
        if jump > FLIP_JUMP and all(
            abs(1.0 - before - after) < FOOT_MOVES for before, after in moves
        ):
            return True
        shift = self._common_shift(moves)
        if 0.0 < shift <= NEAR_END:
            for pedal in self._row:
                pedal.rest_at(shift)
        return shift > NEAR_END

    def _follow_merging(self) -> None:
        """Logitech's drivers put two pedals' difference on the throttle, and centre the other.

        Feet can match that for one report, so the doubt lasts only while that other stays centred.
        """
        throttle, before = self._throttle, self._before
        if self._merged and self._merged.is_centred:
            self._say(MERGED)
            return
        self._merged = None
        for one in self._row:
            if (
                throttle
                and one is not throttle
                and one.is_centred
                and {one, throttle} <= before.keys()
            ):
                jump = max(abs(each.travel - before[each]) for each in (one, throttle))
                miss = abs(0.5 + (before[throttle] - before[one]) / 2.0 - throttle.travel)
                if jump > MERGE_JUMP and miss < min(jump / 4.0, FOOT_MOVES):
                    self._merged = one

    def _common_shift(self, moves: list[tuple[float, float]]) -> float:
        """Return the travel that rest has been rescaled to, or 0 if it has not been."""
        lowest = min(before for before, _ in moves)
        rests = [after for before, after in moves if before - lowest < SAME]
        if lowest > NEAR_END or len(rests) < 2 or not lowest < min(rests) > max(rests) - SAME:
            return 0.0
        scale = (1.0 - rests[0]) / (1.0 - lowest)
        alike = all(
            abs((1.0 - before) * scale - (1.0 - after)) < FOOT_MOVES for before, after in moves
        )
        moved = all(after != before for before, after in moves if before < 0.5)
        return max(rests) if alike and moved else 0.0

    def _weigh(self) -> None:
        self._refusal = self._refusal or self._why_refused()
        if self._refusal:
            return self._say(self._refusal)
        vouched = self._row_rests()
        for name, pedal in self._pedals.items():
            if pedal in self._trusted or pedal not in self._first:
                continue
            if self._flips == "never":
                self._trusted.add(pedal)
            elif pedal is self._throttle:
                self._weigh_throttle(pedal, vouched)
            elif (vouched and pedal in self._row) or self._has_rested(name, pedal):
                self._trusted.add(pedal)
        return None

    def _why_refused(self) -> str:
        if self._merged_by_driver():
            return (
                f"The pedals are ignored: their driver merges two on one axis "
                f"({self._settings.combined}). Set that to 0, or run `rig calibrate`."
            )
        row = [one for one in self._row if one in self._first]
        centred = [one for one in row if one.is_centred]
        if len(centred) > 1 and self._throttle in centred and not self._before:
            return MERGED
        if len(row) > 1 and all(one.travel_at(self._first[one]) >= 1.0 - NEAR_END for one in row):
            return (
                f"The pedals are ignored: all read as floored, so they have been flipped. "
                f"{self._blame()}Run `rig calibrate`. If feet were on them, "
                "lift those and press Y."
            )
        return ""

    def _row_rests(self) -> bool:
        """Three pedals that all read released are not flipped, unless one can be by itself."""
        row = self._row
        if len(row) < 3 or self._settings.inverted or any(one.raw is None for one in row):
            return False
        if self._flips == "together" and all(one.finds_its_ends for one in row):
            if len({one.nearest_end for one in row}) > 1 or row[0].nearest_end is None:
                return False
            for pedal in row:
                if not _is_released(pedal):
                    pedal.start_afresh()
        return all(map(_is_released, row))

    def _weigh_throttle(self, throttle: PedalAxis, vouched: bool) -> None:
        began_released = throttle.travel_at(self._first[throttle]) <= NEAR_END
        brake = self._pedals.get("brake")
        brake = brake if brake in self._row and brake in self._first else None
        if throttle.finds_its_ends:  # It takes any end for released, so that proves nothing.
            alike = all(throttle.runs_like(one) for one in self._row if one in self._first)
            began_released = self._all_began_released() and alike and brake is not None
        clean = began_released and not (brake and brake.travel_at(self._first[brake]) > NEAR_END)
        clean = clean and (not self._settings.inverted or self._all_began_released())
        if clean or (vouched and (began_released or self._flips == "together")):
            self._trusted.add(throttle)
            if not clean:
                throttle.rest_at(throttle.travel)
        elif len(self._row) > 2 and self._flips == "together" and not self._settings.inverted:
            self._say(
                "The throttle is ignored until every pedal has been released. If they are, press "
                "Y, or run `rig calibrate --only throttle`."
            )
        else:
            self._say(
                f"{ASK} {self._blame()}If it stays dead, run `rig calibrate --only throttle`."
            )

    def _all_began_released(self) -> bool:
        seen = [one for one in self._row if one in self._first]
        return all(one.travel_at(self._first[one]) <= NEAR_END for one in seen)

    def _has_rested(self, name: str, pedal: PedalAxis) -> bool:
        """A flipped pedal visits the released end too. It gives itself away by where it stays."""
        first = pedal.travel_at(self._first[pedal])
        if first > NEAR_END and pedal not in self._before and pedal.has_ends:
            self._warn(
                f"The {name} reads {_percent(pedal)} and is ignored until it has been released. "
                f"If you are not pressing it, run `rig calibrate --only {name}`."
            )
        if first < 1.0 - NEAR_END:
            return _is_released(pedal)
        down_ns, up_ns = self._doubted.get(pedal, (0, 0))
        if pedal in self._before:
            elapsed_ns, was_up = self._time_ns - self._judged_ns, self._before[pedal] <= NEAR_END
            down_ns, up_ns = (down_ns, up_ns + elapsed_ns) if was_up else (down_ns + elapsed_ns, 0)
        self._doubted[pedal] = down_ns, up_ns
        return up_ns >= REST_TO_TRUST_NS + 2 * down_ns

    def _merged_by_driver(self) -> bool:
        return bool(self._settings.combined) and len(self._row) > 1

    def _blame(self) -> str:
        return f"Their driver has {self._settings.inverted}. " if self._settings.inverted else ""

    def _say(self, text: str) -> None:
        if text != self._said:
            self._said = text
            self._warn(text)


def _is_released(pedal: PedalAxis) -> bool:
    return pedal.travel <= NEAR_END


def _percent(pedal: PedalAxis) -> str:
    return f"{min(pedal.travel, 1.0):.0%}"
