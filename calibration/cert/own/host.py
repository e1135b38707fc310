"""The bench's side of an own check. It goes on ticking whatever the check's process does."""

import math
import os
import select
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

import msgspec

from calibration.cert.context import BuiltInContext, Check
from calibration.cert.limits import CheckLimits
from calibration.cert.own import messages
from calibration.cert.own.messages import OwnCheck
from calibration.cert.results import CheckError, Interrupted

PUSH_LASTS_S = 0.05  # unless the check renews it
START_PATIENCE_S, SILENCE_PATIENCE_S = 30.0, 10.0
PROMPT_S = 0.001  # The bench waits so long for a call, and then ticks without it.
# On the virtual clock time stands still for so long instead, which makes a run repeatable.
UNPACED_PATIENCE_S = 1.0
MOST_MEASURES = 200


def as_check(own: OwnCheck) -> Check:
    return Check(own.name, CheckLimits, own.needs_force, partial(_run, own))


def _run(own: OwnCheck, context: BuiltInContext[CheckLimits]) -> None:
    with _started(own, context.unit_serial) as line:
        try:
            _Host(own, context, line).serve()
            context.brake()
        finally:
            context.let_go()  # before the wait for the process's end


@contextmanager
def _started(own: OwnCheck, unit: str) -> Iterator[socket.socket]:
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with ours:
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-PBum", "calibration.cert.own.process", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=2,  # What it prints must not spoil --json.
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        try:
            ours.send(msgspec.json.encode(messages.Order(own, unit)))
            ours.setblocking(False)
            yield ours
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class _Host:
    def __init__(
        self, own: OwnCheck, context: BuiltInContext[CheckLimits], line: socket.socket
    ) -> None:
        self._own, self._context, self._line = own, context, line
        self._end_s = context.time_s + START_PATIENCE_S
        self._torque_nm, self._pushed_s, self._measures = 0.0, -math.inf, 0
        self._is_ready = False

    def serve(self) -> None:
        context = self._context
        while not isinstance(call := self._next_call(), messages.Finished):
            value = self._obey(call)
            answer = messages.Answer(context.time_s, context.angle_rad, context.speed_rad_s, value)
            with suppress(OSError):  # Its end is noticed at the next call.
                self._line.send(msgspec.json.encode(answer))
        if call.error:
            raise CheckError(call.error)

    def _next_call(self) -> messages.Call:
        context = self._context
        patience_s = SILENCE_PATIENCE_S if self._is_ready else START_PATIENCE_S
        frozen_s = UNPACED_PATIENCE_S if self._is_ready else START_PATIENCE_S / 3.0
        since_s, ticks_from_s = context.time_s, time.monotonic() + frozen_s * context.is_unpaced
        while not select.select([self._line], [], [], PROMPT_S)[0]:
            if time.monotonic() >= ticks_from_s:
                self._tick()
            if context.time_s - since_s > patience_s:
                raise Interrupted(f"the check {self._own.name} hung for {patience_s:g} s")
        try:
            packet = self._line.recv(messages.LONGEST_MESSAGE_BYTES)
            call: messages.Call = msgspec.json.decode(packet, type=messages.Call)
        except (OSError, msgspec.DecodeError):
            raise CheckError("the check's process ended before its function returned") from None
        return call

    def _obey(self, call: messages.Call) -> float:
        """Every call spends a tick, so that no flood of them can starve the gate."""
        context, start_s = self._context, self._context.time_s
        seconds = value = 0.0
        match call:
            case messages.Ready() if not self._is_ready:
                self._is_ready, self._end_s = True, start_s + self._own.timeout_s
            case messages.Push(torque_nm, seconds):
                if not self._own.needs_force:
                    table = f"[checks.{self._own.name}]"
                    raise CheckError(f"it calls push. Add `needs_force = true` to {table}")
                context.prepare_to_push()
                self._torque_nm, self._pushed_s = torque_nm, math.inf
            case messages.Wait(seconds):
                self._pushed_s = -math.inf
            case messages.Ask(text):
                self._pushed_s = -math.inf
                value = float(context.ask(f"{text} Press Enter for yes, n for no."))
            case messages.ReadSensor(name):
                value = context.sensor(name)
            case messages.Record(name, figure, unit, least, most, uncertainty):
                self._measures += 1
                if self._measures > MOST_MEASURES:
                    raise CheckError(f"a check may record {MOST_MEASURES} measures at most")
                context.measure(name, figure, unit, least, most, uncertainty=uncertainty)
        self._end_s += context.time_s - start_s  # The operator's time is not the check's.
        until_s = context.time_s + seconds
        self._tick()
        while context.time_s < until_s:
            self._tick()
        self._pushed_s = min(self._pushed_s, context.time_s)
        return value

    def _tick(self) -> None:
        context, own = self._context, self._own
        if context.time_s > self._end_s:
            raise Interrupted(
                f"the check {own.name} hung, or needs more than its timeout_s of {own.timeout_s:g}"
            )
        if context.time_s - self._pushed_s < PUSH_LASTS_S:
            context.push(self._torque_nm)
        else:
            context.rest()
