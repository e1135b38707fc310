"""A driver's controls on their way to the server: the last few frames' in every datagram."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from rig.net.messages import BadMessage
from rig.protocol.joined import DrivenFrame
from sim.channels import FRAME_HZ, TICKS_PER_FRAME
from sim.controls import (
    INPUT_CHANNELS,
    MAX_GEARS,
    MAX_STEER_RAD,
    NO_LEVER,
    PEDAL_STEPS,
    STEER_STEPS_PER_RAD,
    Controls,
    quantise_pedal,
    quantise_steer,
)

REPEATS = 6  # so five datagrams in a row can be lost
MOST_AHEAD_FRAMES = 2 * FRAME_HZ
_PEDALS = INPUT_CHANNELS[1:5]
_BUTTONS = tuple(name for name in INPUT_CHANNELS[5:] if name != "gear_lever")
_HEAD = struct.Struct("<III")  # the race, the number of this datagram, the newest frame
# The first angle and each later one's change from it; pedals; the lever; a bit for each button.
_FRAME = struct.Struct(f"<i{TICKS_PER_FRAME - 1}h{len(_PEDALS)}HbH")


class SentControls(NamedTuple):
    race: int
    number: int
    newest_frame: int
    frames: list[bytes]  # from the newest back


def pack_frame(driven: DrivenFrame) -> bytes:
    controls = driven.controls
    first, *later = (
        round(quantise_steer(rad) * STEER_STEPS_PER_RAD) for rad in driven.tick_steer_rad
    )
    gear = controls.gear
    return _FRAME.pack(
        first,
        *(min(max(steps - first, -0x8000), 0x7FFF) for steps in later),
        *(round(quantise_pedal(getattr(controls, name)) * PEDAL_STEPS) for name in _PEDALS),
        NO_LEVER if gear is None else gear if -1 <= gear <= MAX_GEARS else 0,
        sum(bool(getattr(controls, name)) << bit for bit, name in enumerate(_BUTTONS)),
    )


def unpack_frame(data: bytes) -> DrivenFrame:
    first, *figures, lever, buttons = _FRAME.unpack(data)
    changes, pedals = figures[: TICKS_PER_FRAME - 1], figures[TICKS_PER_FRAME - 1 :]
    angles_rad = tuple((first + change) / STEER_STEPS_PER_RAD for change in (0, *changes))
    if (
        max(map(abs, angles_rad)) > MAX_STEER_RAD
        or max(pedals) > PEDAL_STEPS
        or not NO_LEVER <= lever <= MAX_GEARS
        or buttons >> len(_BUTTONS)
    ):
        raise BadMessage("a control is out of range")
    fields = {name: steps / PEDAL_STEPS for name, steps in zip(_PEDALS, pedals, strict=True)}
    fields |= {name: bool(buttons >> bit & 1) for bit, name in enumerate(_BUTTONS)}
    gear = None if lever == NO_LEVER else lever
    return DrivenFrame(Controls(angles_rad[0], gear=gear, **fields), angles_rad)


def pack_controls(race: int, number: int, newest_frame: int, frames: Sequence[bytes]) -> bytes:
    return _HEAD.pack(race, number, newest_frame) + b"".join(frames)


def unpack_controls(datagram: bytes) -> SentControls:
    count, rest = divmod(len(datagram) - _HEAD.size, _FRAME.size)
    if rest or not 1 <= count <= REPEATS:
        raise BadMessage(f"a datagram of {len(datagram)} bytes is malformed")
    starts = range(_HEAD.size, len(datagram), _FRAME.size)
    race, number, newest_frame = _HEAD.unpack_from(datagram)
    return SentControls(
        race, number, newest_frame, [datagram[at : at + _FRAME.size] for at in starts]
    )


class ControlQueue:
    """One driver's controls at the server, by the frame that they are for."""

    def __init__(self) -> None:
        self.idle_frames = 1 << 30  # since any came
        self._waiting: dict[int, tuple[bytes, DrivenFrame]] = {}
        self._held = DrivenFrame(Controls(), (0.0,) * TICKS_PER_FRAME)
        self._newest_number, self._newest_frame, self._least_spare = -1, 0, MOST_AHEAD_FRAMES

    def add(self, sent: SentControls, next_frame: int) -> bool:
        """Return False for one that is older than the last, or the same one again."""
        if sent.number <= self._newest_number:
            return False
        self._newest_number, self._newest_frame, self.idle_frames = (
            sent.number,
            sent.newest_frame,
            0,
        )
        if not next_frame <= sent.newest_frame <= next_frame + MOST_AHEAD_FRAMES:
            self._hold(unpack_frame(sent.frames[0]))  # A driver who is out of step still drives.
            return True
        for frame, data in zip(
            range(sent.newest_frame, next_frame - 1, -1), sent.frames, strict=False
        ):
            if frame not in self._waiting or self._waiting[frame][0] != data:
                self._waiting[frame] = data, unpack_frame(data)
        return True

    def take(self, frame: int) -> DrivenFrame:
        """Return that frame's, or else the last that is known."""
        self.idle_frames += 1
        self._least_spare = min(self._least_spare, self._newest_frame - frame)
        if frame not in self._waiting:
            return self._held
        driven = self._waiting.pop(frame)[1]
        self._hold(driven)
        return driven

    def take_spare_frames(self) -> int:
        """Return how early the controls have been at the least, since the last call."""
        spare, self._least_spare = self._least_spare, MOST_AHEAD_FRAMES
        return spare

    def _hold(self, driven: DrivenFrame) -> None:
        self._held = DrivenFrame(driven.controls, driven.tick_steer_rad[-1:] * TICKS_PER_FRAME)
