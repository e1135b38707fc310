"""A client's copy of a race's tables, and the smooth motion that is shown of it.

Other vehicles are interpolated between their last two poses. A driver's own car is some frames
ahead of anything that the server can have said, so both poses are first carried on to its time:
otherwise a rival who is alongside would be drawn several lengths behind.
"""

from collections.abc import Sized
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.net.messages import BadMessage
from rig.net.pages import SNAPSHOT_EVERY_FRAMES, ReceivedPage, page_bytes, pages_of
from rig.protocol.standing import STANDING_CHANNELS, spans_of
from sim.channels import (
    EVENTS,
    FLAGS,
    FRAME_S,
    INCIDENTS,
    ITEMS,
    OBJECT_KINDS,
    PHASES,
    PIT_PRESSES,
    PIT_TASKS,
    SESSIONS,
    STATUSES,
    SURFACES,
    TRICKS,
)
from sim.frame_tables import ROW_DTYPE, blank_tables, object_rows
from sim.race.state import FINISHED, RACING, RUNNING
from sim.spec import WorldSpec
from sim.track.road import Road, build_road

Array = NDArray[np.float64]

# The order of the field comes for all vehicles at once, so that no two ever share a place.
OWN_SPANS = spans_of(name for name in STANDING_CHANNELS if name != "position")
MOST_CARRIED_S, MOST_MPS2 = 0.6, 15.0
JUMP_M = 3.0  # Further than this, it was put down elsewhere, and must not fly there.
CLOCK_PULL, MOST_CLOCK_ERROR_FRAMES = 0.05, 15
VEHICLE_PULL, OBJECT_PULL = 0.2, 0.35  # the share of an error in position that a frame takes out
_POSITION, _VELOCITY, _ATTITUDE = slice(0, 3), slice(3, 6), slice(6, 10)
MOST_FIGURE = 1e9
_CHOICES: dict[str, Sized] = {
    "phase": PHASES, "race_status": STATUSES, "session": SESSIONS, "incident": INCIDENTS,
    "flag": FLAGS, "surface": SURFACES, "event": EVENTS, "items": ITEMS, "trick": TRICKS,
    "pit_task": PIT_TASKS, "pit_press": PIT_PRESSES, "team": range(2), "kind": OBJECT_KINDS,
}  # fmt: skip


@cache
def _float_places(dtype: np.dtype[Any], size: int) -> NDArray[np.intp]:
    """Return where a row's floats of one size are, when all of it is seen as such."""
    places = [
        at // size
        for kind, start, *_ in (dtype.fields or {}).values()
        if kind.base == np.dtype(f"f{size}")
        for at in range(start, start + kind.itemsize, size)
    ]
    return np.array(places, np.intp)


@cache
def _choice_places(dtype: np.dtype[Any]) -> NDArray[np.intp]:
    """Return the places of a row's words that choose from a list, and each one's last choice."""
    pairs = [
        (at // 4, len(_CHOICES[name]) - 1)
        for name, (kind, start, *_) in (dtype.fields or {}).items()
        if name in _CHOICES
        for at in range(start, start + kind.itemsize, 4)
    ]
    return np.array(pairs, np.intp).T


def make_sound(table: NDArray[np.void]) -> None:
    """Whatever a server sent, leave only finite figures, and choices that exist."""
    if not len(table):
        return
    rows = table.view(np.uint8).reshape(len(table), -1)
    for size in (4, 8):
        places = _float_places(table.dtype, size)
        floats = rows[:, : rows.shape[1] // size * size].view(f"f{size}")
        with np.errstate(invalid="ignore"):
            floats[:, places] = np.where(
                np.abs(floats[:, places]) < MOST_FIGURE, floats[:, places], 0
            )
    words, (places, most) = rows.view(np.uint32), _choice_places(table.dtype)
    words[:, places] = np.minimum(words[:, places], most)


class Mirror:
    def __init__(self, world: WorldSpec, tables: bytes, own: int | None) -> None:
        counts = len(world.entries), object_rows(world)
        self._pages, self._own, self._road = pages_of(*counts), own, build_road(world.track)
        self._known, self._rows, self._objects = blank_tables(*counts)
        self._shown, self._shown_rows, self._shown_objects = blank_tables(*counts)
        self._bytes = np.frombuffer(self._known, np.uint8)
        self.replace_all(tables)
        self._page_frames = [-1] * len(self._pages)
        # Each row's last two states, the older first, and their frames.
        self._poses, self._pose_frames = np.stack([self._rows] * 2), np.zeros((2, counts[0]))
        self._places, self._place_frames = np.stack([self._objects] * 2), np.zeros((2, counts[1]))
        self._positions_m = np.array([self._rows[axis] for axis in ("x_m", "y_m", "z_m")])
        self._standing, self._standing_frame = b"", 0
        self._newest_frame, self._clock_frame = 0, 0.0

    def replace_all(self, tables: bytes) -> bytes:
        """Take whole tables, and return them made sound."""
        if len(tables) != len(self._known):
            raise BadMessage("the tables are not those of this race")
        self._known[:] = tables
        make_sound(self._rows)
        make_sound(self._objects)
        return bytes(self._known)

    def take_page(self, received: ReceivedPage) -> None:
        data = page_bytes(self._pages, received)
        if received.frame <= self._page_frames[received.number]:
            return
        page, self._page_frames[received.number] = self._pages[received.number], received.frame
        self._bytes[page.places] = data
        self._newest_frame = max(self._newest_frame, received.frame)
        if page.kind in ("motion", "objects"):
            table, states, frames = (
                (self._rows, self._poses, self._pose_frames)
                if page.kind == "motion"
                else (self._objects, self._places, self._place_frames)
            )
            make_sound(table[page.rows])
            states[0, page.rows], frames[0, page.rows] = states[1, page.rows], frames[1, page.rows]
            states[1, page.rows], frames[1, page.rows] = table[page.rows], received.frame

    def take_standing(self, frame: int, standing: bytes) -> None:
        if len(standing) != sum(span.stop - span.start for span in OWN_SPANS):
            raise BadMessage("a driver's standing has the wrong size")
        if frame >= self._standing_frame:
            self._standing, self._standing_frame = standing, frame

    def next_tables(self, frame: int | None) -> bytes:
        """Return the tables for a driver's frame, or a spectator's. Call it once a frame."""
        error = self._newest_frame - SNAPSHOT_EVERY_FRAMES / 2 - self._clock_frame
        self._clock_frame += (
            error if error > MOST_CLOCK_ERROR_FRAMES else 1 + CLOCK_PULL * (error - 1)
        )
        shown_frame = self._clock_frame if frame is None else frame
        objects_before = self._shown_objects.copy()
        self._shown[:] = self._known
        self._show_standing(shown_frame)
        make_sound(self._shown_rows)
        self._move_vehicles(shown_frame)
        if len(objects_before):
            self._move_objects(shown_frame, objects_before)
        return bytes(self._shown)

    def _show_standing(self, frame: float) -> None:
        if self._own is None or not self._standing:
            return
        row, at = self._shown[self._own * ROW_DTYPE.itemsize :], 0
        for span in OWN_SPANS:
            row[span] = self._standing[at : at + span.stop - span.start]
            at += span.stop - span.start
        own = self._shown_rows[self._own]
        since_s = min(max(frame - self._standing_frame, 0) * FRAME_S, MOST_CARRIED_S)
        if RACING <= own["phase"] <= FINISHED and own["race_status"] == RUNNING:
            own["race_time_s"] += since_s
            own["lap_time_s"] += since_s * (own["lap_time_s"] > 0)
            for name in ("boost_s", "puncture_s", "session_left_s"):
                own[name] = max(own[name] - since_s, 0.0)

    def _move_vehicles(self, frame: float) -> None:
        frames, rows = self._pose_frames, self._shown_rows
        ahead_s = np.clip((frame - frames) * FRAME_S, -MOST_CARRIED_S, MOST_CARRIED_S)
        older, newer = _carried(self._poses, ahead_s, self._road)
        share = np.clip(
            (self._clock_frame - frames[0]) / np.maximum(frames[1] - frames[0], 1), 0, 1
        )
        older[_ATTITUDE] *= np.copysign(1.0, (older[_ATTITUDE] * newer[_ATTITUDE]).sum(axis=0))
        share[self._poses["resets"][0] != self._poses["resets"][1]] = 1.0
        pose = older + share * (newer - older)
        # Each new pose moves the forecast a little, which would show as a twitch.
        step_m = pose[_VELOCITY] * FRAME_S * (ahead_s[1] < MOST_CARRIED_S)
        behind_m = self._positions_m + step_m - pose[_POSITION]
        is_near = np.abs(behind_m).max(axis=0) < JUMP_M
        self._positions_m = pose[_POSITION] + behind_m * (1.0 - VEHICLE_PULL) * is_near
        rows["x_m"], rows["y_m"], rows["z_m"] = self._positions_m
        attitude = pose[_ATTITUDE]
        attitude[0] += ~attitude.any(axis=0)
        w, x, y, z = attitude = attitude / np.sqrt((attitude * attitude).sum(axis=0))
        rows["attitude"] = attitude.T
        rows["yaw_rad"] = np.arctan2(2 * (x * y + w * z), 1 - 2 * (y * y + z * z))

    def _move_objects(self, frame: float, before: NDArray[np.void]) -> None:
        """An object has no speed of its own, so that comes from its last two places."""
        (older, newer), frames, shown = self._places, self._place_frames, self._shown_objects
        is_same = (older["serial"] == newer["serial"]) & (older["kind"] == newer["kind"])
        per_frame_m = (newer["position_m"] - older["position_m"]) * (
            is_same / np.maximum(frames[1] - frames[0], 1)
        )[:, None]
        ahead = np.clip(frame - frames[1], -SNAPSHOT_EVERY_FRAMES * 2, MOST_CARRIED_S / FRAME_S)
        # Not downwards, or a falling ball would be shown under the ground.
        per_frame_m[:, 2] *= (per_frame_m[:, 2] > 0) | (ahead < 0)
        wanted_m = newer["position_m"] + per_frame_m * ahead[:, None]
        error_m = wanted_m - before["position_m"] - per_frame_m
        is_new = (before["serial"] != newer["serial"]) | (np.abs(error_m).max(axis=1) > JUMP_M)
        shown["position_m"] = wanted_m - error_m * ((1 - OBJECT_PULL) * ~is_new)[:, None]


def _carried(poses: NDArray[np.void], ahead_s: Array, road: Road) -> Array:
    """Return each pose some time on, as a position, a velocity and an attitude in one column."""
    w, x, y, z = poses["attitude"].transpose(2, 0, 1).astype(np.float64)
    ahead, left, up = poses["velocity_mps"].transpose(2, 0, 1)
    # A blow is over too soon to count, and braking ends at rest.
    gain_mps2 = np.clip(poses["acceleration_mps2"][..., 0], -MOST_MPS2, MOST_MPS2)
    gain_mps = np.maximum(gain_mps2 * ahead_s, -np.abs(ahead))
    nose = (1 - 2 * (y * y + z * z)) + 2j * (x * y + w * z)  # on the ground, as x + iy
    side = 2 * (x * y - w * z) + 1j * (1 - 2 * (x * x + z * z))
    velocity = nose * ahead + side * left + 2 * ((x * z + w * y) + 1j * (y * z - w * x)) * up
    half_turn = np.exp(0.5j * poses["yaw_rate_rad_s"] * ahead_s)
    moved = (velocity + 0.5 * gain_mps * nose) * half_turn * ahead_s
    velocity = (velocity + gain_mps * nose) * half_turn * half_turn
    # It follows the road's rise. Its own vertical speed is mostly the springs', and would bob.
    along_m = poses["station_m"] + np.multiply.outer([0, 1, 1], ahead * ahead_s)
    along_m[2] += ahead * FRAME_S
    along_m = along_m % road.length_m if road.closed else along_m
    from_m, to_m, next_m = np.interp(along_m, road.station_m, road.z_m)
    cos, sin = half_turn.real, half_turn.imag
    columns = (
        poses["x_m"] + moved.real, poses["y_m"] + moved.imag, poses["z_m"] + to_m - from_m,
        velocity.real, velocity.imag, (next_m - to_m) / FRAME_S,
        cos * w - sin * z, cos * x - sin * y, cos * y + sin * x, cos * z + sin * w,
    )  # fmt: skip
    return np.stack(columns, axis=1)
