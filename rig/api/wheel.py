"""A wheel for scripts: calibrated inputs in, and force out through the gate and the guardian."""

import logging
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, Self, cast

import msgspec
import numpy as np

from calibration.hardware.open_motor import TorqueOptions, about_rating, limits
from calibration.hardware.selection import HardwareOptions, RigConfig, choose
from calibration.profile.schema import ProfileError
from calibration.profile.store import load_profile
from drivers.device import DeviceError
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import emulated_identity
from drivers.safety.guardian_link import start_guardian
from rig.api.arguments import new_log, text
from rig.log.meta import meta_text
from rig.protocol.assist import check_marker, finite
from rig.protocol.drive_config import Failed
from rig.protocol.frame import GATE_STATES, plain
from rig.protocol.messages import Notice
from rig.protocol.sockets import drain, offer, setup_file, socket_pair
from rig.protocol.wheel_frame import (
    WHEEL_DTYPE,
    FromScript,
    FromWheel,
    SetForce,
    WheelConfig,
    WheelOrder,
    WheelTick,
)
from rig.supervisor.child import cause_of_death, spawn, wait_or_kill
from rig.version import version

STARTS_WITHIN_S, ANSWERS_WITHIN_S, ENDS_WITHIN_S = 60.0, 5.0, 8.0
TICK_BYTES = 4096
STILL_NEEDS = {
    "guardian": "Its guardian did not answer.",
    "angle": "Turn the rim a little, so that it reports its angle.",
    "polarity": "Hold the rim lightly or let go, so that the force's direction can be found.",
}
Motor = Literal["disarmed", "ramping", "live", "faulted"]
_logger = logging.getLogger("rig")


@dataclass(frozen=True)
class WheelState:
    """The rig at one tick of the force loop. Angles and torques are positive to the left."""

    time_s: float  # since the wheel was opened
    unix_ns: int
    steer_rad: float
    steer_rad_s: float
    throttle: float
    brake: float
    clutch: float
    handbrake: float
    gear: int | None  # of an H-shifter: -1, 0, 1 and so on; None while none is in use
    buttons: frozenset[str]  # those of the profile that are down, such as "shift_up"
    torque_sent_nm: float
    cap_nm: float
    motor: Motor
    fault: str  # its cause, while the motor is faulted


class Wheel:
    """What `open_wheel` returns. Close it, or use it in a `with` block."""

    def __init__(self, config: WheelConfig) -> None:
        self._decoder: msgspec.msgpack.Decoder[FromWheel] = msgspec.msgpack.Decoder(FromWheel)
        self._orders, self._failure = 0, ""
        with ExitStack() as stack:
            self._errors = stack.enter_context(tempfile.TemporaryFile())
            self._start(config, stack)
            self._tick = self._next_tick(STARTS_WITHIN_S)
            self._finish = weakref.finalize(self, stack.pop_all().close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def read(self) -> WheelState:
        """Wait for the next state: one comes with each report, and at least every 2 ms."""
        self._tick = tick = self._next_tick(ANSWERS_WITHIN_S)
        row = plain(np.frombuffer(tick.row, WHEEL_DTYPE)[0])
        same = {name: row[name] for name in WheelState.__dataclass_fields__ if name in row}
        motor = cast(Motor, GATE_STATES[row["gate"]] if row["gate"] else "disarmed")
        same["gear"] = row["gear"] if tick.has_lever else None
        return WheelState(**same, buttons=tick.buttons, motor=motor, fault=tick.fault)

    def arm(self, timeout_s: float = 15.0) -> None:
        """Arm the motor, and wait until force is ramping in. Raise RuntimeError if it cannot.

        A direct-drive base is first nudged, to find the direction of its force.
        """
        deadline_s = time.monotonic() + finite("timeout_s", timeout_s)
        state = self._order("arm")
        while self._tick.waiting_for and time.monotonic() < deadline_s:
            state = self.read()
        if needs := self._tick.waiting_for:
            self.disarm()
            raise RuntimeError(f"The motor was not armed in {timeout_s:g} s. {STILL_NEEDS[needs]}")
        if state.fault:
            raise RuntimeError(f"The motor is faulted: {state.fault}. disarm() clears the fault.")
        if state.motor == "disarmed":
            raise RuntimeError("There is no motor to arm. `rig doctor` says why.")

    def disarm(self) -> None:
        """Let the motor go slack, and clear any fault."""
        self._order("disarm")

    def set_torque(
        self,
        torque_nm: float,
        *,
        centre_rad: float = 0.0,
        stiffness_nm_per_rad: float = 0.0,
        damping_nm_s_per_rad: float = 0.0,
    ) -> None:
        """Ask for a torque, plus a spring about `centre_rad` and a damper.

        The loop works those two out at each new angle. Call it again within 100 ms, or the force
        fades away. A figure that is refused also takes the last force off.
        """
        given = {
            "torque_nm": torque_nm,
            "centre_rad": centre_rad,
            "stiffness_nm_per_rad": stiffness_nm_per_rad,
            "damping_nm_s_per_rad": damping_nm_s_per_rad,
        }
        force = SetForce(0)
        try:
            figures = [finite(name, value) for name, value in given.items()]
            if min(figures[2:]) < 0.0 or max(map(abs, figures)) > 1e6:
                raise ValueError(
                    "Give a stiffness and a damping of 0 or more, and no figure over a million."
                )
            force = SetForce(time.monotonic_ns(), *figures)
        finally:
            self._send(force)

    def mark(self, text: str = "") -> None:
        """Set a marker in the log. Without a text it gets its number."""
        check_marker(text)
        self._send(WheelOrder("marker", text))

    def close(self) -> None:
        """Let the motor go, put the devices back as they were, and finish the log."""
        self._finish()

    def _start(self, config: WheelConfig, stack: ExitStack) -> None:
        """Only the loop keeps its sockets, so its end is that of the guardian and the recorder."""
        with ExitStack() as handed_over:
            config_file = setup_file(config)
            handed_over.callback(os.close, config_file)
            self._line, loop_end = socket_pair()
            descriptors = [config_file, handed_over.enter_context(loop_end).fileno(), -1, -1]
            if config.rig.motor or config.rig.emulate:
                guardian, line = start_guardian()
                stack.callback(wait_or_kill, guardian, ENDS_WITHIN_S)
                descriptors[2] = handed_over.enter_context(line).fileno()
            if config.log_path:
                ours, theirs = (handed_over.enter_context(end) for end in socket_pair())
                files = [config_file, theirs.fileno()]
                recorder = spawn(
                    "rig.scripting.wheel_recorder", files, [], self._errors, [signal.SIGTERM]
                )
                stack.callback(_end_recorder, recorder, self._errors, config.log_path)
                descriptors[3] = ours.fileno()
            self._loop = spawn("rig.scripting.wheel_loop", descriptors, [], self._errors)
            stack.callback(wait_or_kill, self._loop, ENDS_WITHIN_S)
            stack.callback(_hang_up, self._line)

    def _order(self, command: Literal["arm", "disarm"]) -> WheelState:
        self._send(WheelOrder(command))
        self._orders += 1
        state = self.read()
        while self._tick.orders < self._orders:
            state = self.read()
        return state

    def _send(self, message: FromScript) -> None:
        self._require_open()
        packed = msgspec.msgpack.encode(message)
        while not offer(self._line, packed):
            if not select.select([], [self._line], [], ANSWERS_WITHIN_S)[1] or self._has_ended():
                raise self._stopped()

    def _next_tick(self, patience_s: float) -> WheelTick:
        """What lies waiting is old, and only its notices are wanted."""
        self._require_open()
        self._take_messages()
        while select.select([self._line], [], [], patience_s)[0]:
            if tick := self._take_messages():
                return tick
        raise self._stopped()

    def _take_messages(self) -> WheelTick | None:
        newest = None
        for message in drain(self._line, TICK_BYTES):
            match self._decoder.decode(message) if message else None:
                case WheelTick() as tick:
                    newest = tick
                case Notice(line):
                    _logger.warning("%s", line)
                case Failed(line):
                    self._failure = line
                case None:
                    raise self._stopped()
        return newest

    def _require_open(self) -> None:
        if self._line.fileno() < 0:
            raise ValueError("This wheel is closed. Open another with rig.open_wheel.")

    def _has_ended(self) -> bool:
        return self._loop.poll() is not None

    def _stopped(self) -> RuntimeError:
        with suppress(subprocess.TimeoutExpired):
            self._loop.wait(1.0)
        code = self._loop.returncode
        cause = "it does not answer" if code is None else cause_of_death(code, self._errors)
        return RuntimeError(
            self._failure or f"The wheel's loop has stopped ({cause}), and its force with it."
        )


def _hang_up(line: socket.socket) -> None:
    """A process that the script has forked may hold the socket too, so closing is not enough."""
    with suppress(OSError), line:
        line.shutdown(socket.SHUT_RDWR)


def _end_recorder(recorder: "subprocess.Popen[bytes]", errors: IO[bytes], path: str) -> None:
    wait_or_kill(recorder, 4 * ENDS_WITHIN_S)
    if recorder.returncode:
        _logger.warning(
            "The log %s is not whole: %s.", path, cause_of_death(recorder.returncode, errors)
        )


def open_wheel(
    *,
    emulate: str | None = None,
    profile: str | os.PathLike[str] | None = None,
    max_torque_nm: float | None = None,
    peak_torque_nm: float | None = None,
    log: str | os.PathLike[str] | None = None,
    meta: Mapping[str, str] | None = None,
) -> Wheel:
    """Open the rig that is plugged in, or with `emulate`, a `gear`, `belt` or `direct` wheel.

    The arguments are those of `rig drive`, and the same cap applies. The motor starts disarmed.
    Its force loop runs in a process of its own, so force fades within 200 ms if the script stalls
    or dies. Raises ValueError for a bad argument, and RuntimeError if no wheel can be opened.
    """
    torques = {"max_torque_nm": max_torque_nm, "peak_torque_nm": peak_torque_nm}
    for name, value in torques.items():
        if value is not None and not finite(name, value) > 0.0:
            raise ValueError(f"{name} is {value}. Give a torque above 0.")
    torque = TorqueOptions(*(None if value is None else float(value) for value in torques.values()))  # type: ignore[arg-type]
    metadata = {
        "rig_version": version(),
        "script": Path(sys.argv[0]).name.encode(errors="replace").decode(),
        "meta": meta_text(meta or {}),
    }
    try:
        rig = _choose_rig(emulate, None if profile is None else text("profile", profile), torque)
    except ProfileError as error:
        raise ValueError(str(error)) from None
    except DeviceError as error:
        raise RuntimeError(str(error)) from None
    metadata["profile"] = msgspec.json.encode(rig.profile).decode()
    return Wheel(WheelConfig(rig, str(new_log(log)) if log is not None else "", metadata))


def _choose_rig(emulate: str | None, profile: str | None, torque: TorqueOptions) -> RigConfig:
    if emulate is None:
        rig = choose(profile, HardwareOptions())
    elif text("emulate", emulate) in wheel_models():
        wheel = emulated_identity(wheel_models()[emulate])
        rig = RigConfig(load_profile(profile, [wheel]), emulate=emulate)
    else:
        raise ValueError(f"emulate is {emulate!r}. Choose from {', '.join(wheel_models())}.")
    limits(rig.profile, torque, rig.motor)  # A cap that is not allowed is refused now.
    if not (rig.has_wheel or rig.emulate):
        remedy = 'Plug it in, or run `rig doctor`. emulate="direct" tries a script without one.'
        raise DeviceError(" ".join(["No wheel was found.", *rig.complaints, remedy]))
    rating = about_rating(rig.motor, rig.profile, torque) if rig.motor else ""
    for line in filter(None, (*rig.profile.notes, *rig.complaints, rating)):
        _logger.warning("%s", line)
    return msgspec.structs.replace(rig, torque=torque)
