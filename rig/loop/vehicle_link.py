"""The loop's end of an outside vehicle: controls go to its process, and states come back."""

import socket

import msgspec

from rig.protocol.sockets import await_message, drain, offer
from sim.channels import TICK_HZ
from sim.controls import Controls
from sim.outside_world import VehicleReport

REPORT_BYTES = 1024
LATEST_S = 2.0
# Longer than the supervisor bears a silent child, so that it is the one to end a hung vehicle.
LOCK_STEP_PATIENCE_S = 30.0


class VehicleStep(msgspec.Struct, frozen=True, array_like=True):
    tick: int
    controls: Controls


class VehicleLink:
    def __init__(self, line: socket.socket, lock_step: bool) -> None:
        self.failure = ""
        self._line, self._lock_step = line, lock_step
        self._encoder, self._decoder = (
            msgspec.msgpack.Encoder(),
            msgspec.msgpack.Decoder(VehicleReport),
        )
        self._answered = 0

    def exchange(self, tick: int, controls: Controls) -> VehicleReport | None:
        """Return the newest report since the last call. Only in lock step does it wait for one."""
        if self.failure:
            return None
        # A step that does not fit is not lost: the next one asks for all the time up to it.
        offer(self._line, self._encoder.encode(VehicleStep(tick, controls)))
        if self._lock_step:
            await_message(self._line, LOCK_STEP_PATIENCE_S)
        messages = list(drain(self._line, REPORT_BYTES))
        if b"" in messages:
            self.failure = "the vehicle stopped, so the drive ends here"
        elif messages:
            report = self._decoder.decode(messages[-1])
            self._answered = report.tick
            if tick - report.tick <= LATEST_S * TICK_HZ:
                return report
        if not self.failure and (self._lock_step or tick - self._answered > LATEST_S * TICK_HZ):
            self.failure = (
                f"the vehicle hung, or fell {LATEST_S:g} s behind, so the drive ends here. "
                "If it is only slow, give it a longer step_s, or drive it with --fast"
            )
        return None
