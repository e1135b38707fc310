"""Smooth motion from 60 Hz frames that arrive unevenly, on a screen of any refresh rate."""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rig.protocol.frame import Frame, Table
from rig.view.mesh import Array, unit
from sim.channels import FRAME_HZ

# Frames arrive one period apart, so on average the newest is half a period old. Staying one period
# behind it leaves half a period for jitter.
_DELAY_S = 1.0 / FRAME_HZ
_CATCH_UP_S = 0.25
_MOST_LAG_S = 4.0 / FRAME_HZ


class Moment(NamedTuple):
    """What one drawn frame shows. Poses are interpolated; all else is the newest known."""

    time_s: float
    step_s: float  # simulated time since the last drawn frame; 0 in a pause
    positions: Array  # (vehicles, 3), of the centres of mass
    rotations: Array  # (vehicles, 3, 3), body to world
    frame: Frame  # the newest
    ghost: tuple[Array, Array] | None = None  # its position and rotation
    object_positions: Array = np.zeros((0, 3))

    @property
    def own_position(self) -> Array:
        return np.asarray(self.positions[self.frame.own])

    @property
    def own_rotation(self) -> Array:
        return np.asarray(self.rotations[self.frame.own])


class Playback:
    def __init__(self) -> None:
        self._frames: deque[Frame] = deque(maxlen=8)
        self._time_s = 0.0

    def add(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            # A pause repeats its frame, and a replay may jump back.
            while self._frames and _time_s(self._frames[-1]) >= _time_s(frame):
                self._frames.pop()
            self._frames.append(frame)

    def advance(self, wall_step_s: float) -> Moment | None:
        """Move on by the time since the last drawn frame. Return None before the first frame."""
        if not self._frames:
            return None
        newest = self._frames[-1]
        newest_s = _time_s(newest)
        time_s = self._time_s + wall_step_s
        if not newest.rig["paused"]:
            time_s += (newest_s - _DELAY_S - time_s) * min(wall_step_s / _CATCH_UP_S, 1.0)
        time_s = min(max(time_s, self._time_s, newest_s - _MOST_LAG_S), newest_s)
        step_s, self._time_s = max(time_s - self._time_s, 0.0), time_s
        around = self._around(time_s)
        ghost = _ghost_pose(*around) if newest.rig["ghost"] else None
        return Moment(
            time_s, step_s, *self._poses(*around), newest, ghost, _object_positions(*around, newest)
        )

    def _around(self, time_s: float) -> tuple[Frame, Frame, float]:
        """Return the frames on each side of a time, and how far it is from one to the other."""
        before = after = self._frames[-1]
        for before in reversed(self._frames):
            if _time_s(before) <= time_s:
                break
            after = before
        span_s = _time_s(after) - _time_s(before)
        return before, after, (time_s - _time_s(before)) / span_s if span_s else 1.0

    def _poses(self, before: Frame, after: Frame, along: float) -> tuple[Array, Array]:
        first, last, newest = before.bodies, after.bodies, self._frames[-1].bodies
        share = np.full((len(last), 1), along)
        # A car that is put back on the road jumps there; it must not fly.
        jumped = first["resets"] != newest["resets"]
        share[jumped] = 1.0
        if jumped.any():
            last = np.where(jumped, newest, last)
        positions = _positions(first) * (1 - share) + _positions(last) * share
        same_way = np.copysign(1.0, (first["attitude"] * last["attitude"]).sum(1, keepdims=True))
        attitudes = first["attitude"] * same_way * (1 - share) + last["attitude"] * share
        return positions, rotation_matrices(unit(attitudes))


def _ghost_pose(before: Frame, after: Frame, share: float) -> tuple[Array, Array] | None:
    first, last = before.rig, after.rig
    if not last["ghost"]:
        return None
    # It starts again with each of the driver's laps, and must not fly there.
    before_s, after_s = (frame.bodies["lap_time_s"][frame.own] for frame in (before, after))
    if not first["ghost"] or after_s < before_s:
        first = last
    position = first["ghost_position_m"] * (1 - share) + last["ghost_position_m"] * share
    same_way = np.copysign(1.0, first["ghost_attitude"] @ last["ghost_attitude"])
    attitude = first["ghost_attitude"] * same_way * (1 - share) + last["ghost_attitude"] * share
    return position, rotation_matrices(unit(attitude[None]))[0]


def _object_positions(before: Frame, after: Frame, share: float, newest: Frame) -> Array:
    """An object that is new, or has jumped, is shown where it is now."""
    first, last, now = before.objects, after.objects, newest.objects
    if not len(now):
        return np.zeros((0, 3))
    between = first["position_m"] * (1 - share) + last["position_m"] * share
    is_same = (first["serial"] == now["serial"])[:, None]
    return np.where(is_same, between, now["position_m"]).astype(float)


def _time_s(frame: Frame) -> float:
    return float(frame.rig["time_s"])


def _positions(bodies: Table) -> Array:
    return np.array([bodies["x_m"], bodies["y_m"], bodies["z_m"]]).T


def _rotation_terms() -> Array:
    """Return what each product of two of a quaternion's parts adds to the identity matrix."""
    (w, x, y, z), o = np.eye(4), np.outer
    halves = [
        [-o(y, y) - o(z, z), o(x, y) - o(w, z), o(x, z) + o(w, y)],
        [o(x, y) + o(w, z), -o(x, x) - o(z, z), o(y, z) - o(w, x)],
        [o(x, z) - o(w, y), o(y, z) + o(w, x), -o(x, x) - o(y, y)],
    ]
    return np.asarray(2.0 * np.array(halves).reshape(9, 16).T)


_IDENTITY, _ROTATION_TERMS = np.eye(3), _rotation_terms()


def rotation_matrices(quaternions: Array) -> Array:
    products = quaternions[:, :, None] * quaternions[:, None, :]
    return np.asarray(_IDENTITY + (products.reshape(-1, 16) @ _ROTATION_TERMS).reshape(-1, 3, 3))
