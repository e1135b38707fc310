"""The loop's end of a controller: the newest thing that it asked for, and how old that is."""

import socket
from collections.abc import Callable
from dataclasses import replace

import msgspec

from drivers.safety.force_loop import STALE_AFTER_NS, Force, RimState
from rig.loop.markers import Markers
from rig.protocol.assist import Assist
from rig.protocol.sockets import await_message, drain
from sim.controls import Controls

REPLY_BYTES = 4096
FLICKER_NS = 1_000_000_000  # A message that is back within this time has never been away.
# Longer than the supervisor bears a silent child, so that it is the one to end a hung controller.
LOCK_STEP_PATIENCE_S = 30.0


class AssistReply(msgspec.Struct, frozen=True):
    assist: Assist
    steers: bool  # whether its steering differs from the driver's, which otherwise stays live


class ControllerLink:
    """It is also the ForceSource of the torque that the controller adds."""

    def __init__(self, line: socket.socket, lock_step: bool) -> None:
        self._line, self._lock_step = line, lock_step
        self._decoder = msgspec.msgpack.Decoder(AssistReply)
        self._reply, self._heard_ns = AssistReply(Assist(), False), 0
        self._message, self._message_ns = "", 0
        self._is_awaited = False
        self.has_controls = False  # in this frame
        self.steer_rad: float | None = None  # in place of the rim's, in this frame

    @property
    def torque_nm(self) -> float:
        return self._reply.assist.torque_nm

    @property
    def message(self) -> str:
        return self._reply.assist.message

    def note_frame_sent(self) -> None:
        self._is_awaited = self._lock_step

    def listen(self, now_ns: int, markers: Markers, tell: Callable[[str], None]) -> None:
        if self._is_awaited:
            self._is_awaited = False
            await_message(self._line, LOCK_STEP_PATIENCE_S)
        for message in filter(None, drain(self._line, REPLY_BYTES)):
            before, self._reply = self._reply.assist, self._decoder.decode(message)
            self._heard_ns, assist = now_ns, self._reply.assist
            if assist.message:
                is_back = not before.message and now_ns - self._message_ns > FLICKER_NS
                if is_back or assist.message != self._message:
                    tell(assist.message)
                self._message, self._message_ns = assist.message, now_ns
            if assist.marker and assist.marker != before.marker:
                markers.add(assist.marker)
        if now_ns - self._heard_ns > 2 * STALE_AFTER_NS:  # Its torque has faded out by now.
            self._reply = AssistReply(replace(self._reply.assist, torque_nm=0.0), False)

    def controls(self, now_ns: int, drivers: Controls) -> Controls:
        """Return a frame's controls. The driver's reset works whatever the controller says."""
        taken = self._reply.assist.controls if now_ns - self._heard_ns <= STALE_AFTER_NS else None
        self.has_controls = taken is not None
        self.steer_rad = taken.steer_rad if taken and self._reply.steers else None
        return replace(taken, reset=taken.reset or drivers.reset) if taken else drivers

    def force(self, now_ns: int, rim: RimState) -> Force:
        return Force(self._heard_ns, self.torque_nm)
