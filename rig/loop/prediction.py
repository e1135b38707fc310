"""The driver's own vehicle in a joined race, simulated here so that the wheel feels as offline.

The server gives each frame the controls that it had here, so the two agree until something
intrudes: another car, a late packet. Nothing is ever simulated again. The server's state of a past
frame is compared with what was predicted for that frame, and the difference is eased in.
"""

import math
from collections import deque
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from rig.loop.vehicle_words import Motion, StateSample, VehicleWords
from sim.channels import FRAME_HZ, FRAME_S, TICK_HZ, TICKS_PER_FRAME
from sim.maths import clamp
from sim.spec import WorldSpec
from sim.world import ColumnForces, World

KEPT_FRAMES = 2 * FRAME_HZ
SHARE_A_FRAME = 0.12
# A change of speed is a change of slip, which the rim feels. These keep a frame's within about
# 2 % of the tyres' peak.
MOST_A_FRAME = Motion(math.inf, math.inf, math.inf, 0.15, 0.03, 0.01)
# Past any of these, easing would take too long, and the vehicle is put where the server has it.
TOO_FAR = Motion(3.0, 3.0, 0.35, 6.0, 3.0, 1.0, 0.6, 0.35)
SLIDES_FOR_S = 0.1  # Tyres soon take away a difference in sideways speed or in yaw rate.
DIFFERENT_COUNTS_BORNE = 5  # comparisons in a row; a shift that is a frame late is no matter
PUT_GLIDE_TICKS, EASED_GLIDE_TICKS = TICK_HZ // 2, TICK_HZ // 6
GLIDE_LAG = 0.25  # as a share of the time that is left
FELT_SHARE = 0.2  # of the most that a frame may change a speed; less needs no glide
NO_TUNES = msgspec.msgpack.encode([])


class PredictedWorld(World):
    """One vehicle alone, whose force glides for a while after it has been moved."""

    _last_feel = ColumnForces(*[0.0] * 7)
    _gliding_ticks = 0

    def glide(self, ticks: int) -> None:
        self._gliding_ticks = max(self._gliding_ticks, ticks)

    def tick(self) -> None:
        super().tick()
        self._gliding_ticks = max(self._gliding_ticks - 1, 0)

    def feel(self, car_index: int) -> ColumnForces:
        """The more of the glide is left, the more slowly the force follows the tyres."""
        column = super().feel(car_index)
        if self._gliding_ticks:
            share = 1.0 / (1.0 + GLIDE_LAG * self._gliding_ticks)
            pairs = zip(self._last_feel, column, strict=True)
            column = ColumnForces._make(old + share * (new - old) for old, new in pairs)
            # The blow that moved it came some time ago, and is no longer news.
            column = column._replace(impact_nm=0.0, slack=0.0)
        self._last_feel = column
        return column


class _PastFrame(NamedTuple):
    frame: int
    predicted: bytes
    added_before: tuple[float, ...]  # to each level, in all
    motion: Motion
    shift: Motion | None  # that it was then given


class Prediction:
    def __init__(self, race: WorldSpec, vehicle: int) -> None:
        self.world = PredictedWorld(replace(race, entries=(race.entries[vehicle],), race=None))
        self.error_m = 0.0  # at the last comparison
        self.is_lost = False  # only a whole state can mend it
        self._words = VehicleWords(self.world, 0)
        self._past: deque[_PastFrame] = deque(maxlen=KEPT_FRAMES)
        self._added = (0.0,) * self._words.level_count
        self._owed: Motion | None = None
        self._different_counts = 0

    def adopt(self, state: bytes, of_frame: int, as_frame: int) -> None:
        """Take the server's state, carried on at its speed. Raise ValueError if it is unsound."""
        whole = self._words.checked_whole(state, as_frame * TICKS_PER_FRAME)
        self.world.glide(PUT_GLIDE_TICKS)
        self.world.restore(whole + NO_TUNES)
        now, ahead_s = self._words.motion(), clamp((as_frame - of_frame) * FRAME_S, 0.0, 1.0)
        turn_rad = now.yaw_rate_rad_s * ahead_s
        east_mps, north_mps = _along_world(now, now.yaw_rad + turn_rad / 2)
        self._words.shift(Motion(east_mps * ahead_s, north_mps * ahead_s, turn_rad))
        self._past.clear()
        self._owed, self._different_counts, self.is_lost = None, 0, False

    def end_frame(self) -> None:
        """Remember this frame, and ease in a share of what is owed."""
        packed, motion, shift = self._words.packed(), self._words.motion(), None
        if owed := self._owed:
            limits = zip(owed, MOST_A_FRAME, strict=True)
            shift = Motion._make(clamp(SHARE_A_FRAME * part, -most, most) for part, most in limits)
            self._words.shift(shift)
            self._owed = _less(owed, shift)
            # At their limit, tyres answer even a small change of slip sharply.
            if any(
                abs(part) > FELT_SHARE * most
                for part, most in zip(shift, MOST_A_FRAME, strict=True)
                if most
            ):
                self.world.glide(EASED_GLIDE_TICKS)
        self._past.append(_PastFrame(self.world.frame, packed, self._added, motion, shift))

    def compare(self, frame: int, packed: bytes) -> None:
        """Take the server's word on a past frame. Raise ValueError if it is unsound."""
        theirs, age = self._words.unpacked(packed), self.world.frame - frame
        if not 0 <= age < len(self._past):
            return
        then = self._past[-1 - age]
        ours = self._words.unpacked(then.predicted)
        error = _less(theirs.motion, ours.motion)
        error = error._replace(yaw_rad=math.remainder(error.yaw_rad, math.tau))
        self.error_m = math.hypot(error.x_m, error.y_m, error.z_m)
        owed = self._still_owed(error, then, age)
        self._different_counts = (self._different_counts + 1) * (theirs.counts != ours.counts)
        self.is_lost |= self._different_counts > DIFFERENT_COUNTS_BORNE or any(
            abs(part) > most for part, most in zip(owed, TOO_FAR, strict=True)
        )
        self._owed = owed if any(owed) and not self.is_lost else None
        self._follow_levels(theirs, ours, then)

    def _still_owed(self, error: Motion, then: _PastFrame, age: int) -> Motion:
        """Return what an old error has grown to, less what has been corrected since."""
        now = self._words.motion()
        owed = _carried(error, then.motion, now, age * FRAME_S)
        for frames_ago in range(age + 1):
            past = self._past[-1 - frames_ago]
            if past.shift:
                owed = _less(owed, _carried(past.shift, past.motion, now, frames_ago * FRAME_S))
        return owed

    def _follow_levels(self, theirs: StateSample, ours: StateSample, then: _PastFrame) -> None:
        added = list(self._added)
        for n, (level, own) in enumerate(zip(theirs.levels, ours.levels, strict=True)):
            if change := level - own - (added[n] - then.added_before[n]):
                added[n] += self._words.add_to_level(n, change)
        self._added = tuple(added)


def _less(first: Motion, second: Motion) -> Motion:
    return Motion._make(a - b for a, b in zip(first, second, strict=True))


def _along_world(motion: Motion, yaw_rad: float) -> tuple[float, float]:
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    return (
        cos * motion.forward_mps - sin * motion.left_mps,
        sin * motion.forward_mps + cos * motion.left_mps,
    )


def _carried(difference: Motion, then: Motion, now: Motion, since_s: float) -> Motion:
    """Return what a difference between two vehicles comes to while one goes from then to now."""
    left = math.exp(-since_s / SLIDES_FOR_S)
    slid_s = SLIDES_FOR_S * (1.0 - left)
    moved = Motion(
        forward_mps=difference.forward_mps * since_s, left_mps=difference.left_mps * slid_s
    )
    east_m, north_m = _along_world(moved, now.yaw_rad)
    return difference._replace(
        x_m=difference.x_m + east_m - difference.yaw_rad * (now.y_m - then.y_m),
        y_m=difference.y_m + north_m + difference.yaw_rad * (now.x_m - then.x_m),
        yaw_rad=difference.yaw_rad + difference.yaw_rate_rad_s * slid_s,
        left_mps=difference.left_mps * left,
        yaw_rate_rad_s=difference.yaw_rate_rad_s * left,
    )
