"""The real-time process behind `rig.open_wheel`. All that it takes from the script is numbers."""

import gc
import signal
import socket
import sys
import time
from contextlib import closing
from itertools import islice

import msgspec
import numpy as np

from calibration.hardware.live_rig import LiveRig
from calibration.profile.schema import PEDALS
from drivers.clock import RealClock
from drivers.device import DeviceError
from drivers.priority import OWNER_PRIORITY, ask_for_real_time, give_up_real_time
from drivers.safety.force_loop import LONGEST_WAIT_NS, Force, ForceLoop, RimState
from drivers.safety.guardian_link import GuardianLink
from rig.loop.arming import Arming
from rig.loop.markers import Markers
from rig.protocol.drive_config import Failed
from rig.protocol.frame import GATE_STATES, MARKER_TEXT
from rig.protocol.messages import Notice
from rig.protocol.outbox import Outbox
from rig.protocol.sockets import drain, offer, read_setup_file
from rig.protocol.wheel_frame import WHEEL_DTYPE, FromScript, SetForce, WheelConfig, WheelTick
from sim.channels import FRAME_HZ
from sim.compiler.views import bytes_of, fields_of

FRAME_NS = 10**9 // FRAME_HZ
ORDER_BYTES, MOST_ORDERS_AT_ONCE = 1024, 64  # A script that floods must not make this loop spin.
BACKLOG_ROWS = 30_000


class WheelLoop:
    """It is also the ForceSource of the script's newest force."""

    def __init__(self, rig: LiveRig, script: socket.socket, recorder: socket.socket | None) -> None:
        self.stopping = False
        self._rig, self._script, self._clock = rig, script, RealClock()
        self._recorder = Outbox(recorder, BACKLOG_ROWS) if recorder else None
        self._arming, self._markers = Arming(rig, False, self._tell), Markers()
        self._decoder: msgspec.msgpack.Decoder[FromScript] = msgspec.msgpack.Decoder(FromScript)
        self._force, self._orders = Force(0), 0
        self._loop: ForceLoop | None = None
        row = np.zeros(1, WHEEL_DTYPE)
        self._bytes, self._row = bytes_of(row), fields_of(row)
        self._start_ns = self._frame_ns = self._shown_ns = 0
        self._held: set[str] = set()
        self._pressed: set[str] = set()  # since the last frame

    def force(self, now_ns: int, rim: RimState) -> Force:
        return self._force

    def run(self) -> None:
        clock, rig = self._clock, self._rig
        rig.open(clock)
        gc.collect()
        gc.disable()  # A collection would outlast the lease, and a tick makes no cycles.
        ask_for_real_time(OWNER_PRIORITY)
        self._start_ns = self._frame_ns = clock.now_ns()
        try:
            while not self.stopping:
                woke_ns = clock.now_ns()
                if clock.was_suspended():
                    self._arming.note_sleep()
                self._tick(woke_ns)
                done_ns = clock.now_ns()
                wake_ns = self._loop.deadline_ns if self._loop else woke_ns + LONGEST_WAIT_NS
                if rig.emulated:
                    wake_ns = min(wake_ns, rig.emulated.next_report_ns)
                # Even when behind it rests a little, or real-time priority would starve the script.
                clock.sleep_until(max(wake_ns, done_ns + (done_ns - woke_ns) // 4), rig.descriptors)
        finally:
            self._arming.disarm()
            self._show(clock.now_ns())
            give_up_real_time()

    def finish_log(self) -> None:
        if self._recorder is not None:
            self._recorder.wait_until_sent(5.0)

    def _tick(self, now_ns: int) -> None:
        rig = self._rig
        rig.poll(now_ns)
        self._take_orders()
        held = set[str](rig.mapper.take_actions())
        self._pressed, self._held = self._pressed | (held - self._held), held
        if now_ns >= self._frame_ns:
            self._end_frame(now_ns)
        gate, inputs = rig.gate, rig.mapper.inputs
        if gate is None or self._loop is None or self._loop.gate is not gate:
            self._loop = ForceLoop(gate, self) if gate else None
        if self._loop and self._loop.is_due(now_ns, inputs.steer_time_ns):
            self._arming.enforce()
            self._loop.tick(now_ns, inputs.steer_rad, inputs.steer_time_ns)
            self._show(now_ns)
        elif self._loop is None and now_ns >= self._shown_ns + LONGEST_WAIT_NS // 2:
            self._show(now_ns)

    def _take_orders(self) -> None:
        for message in islice(drain(self._script, ORDER_BYTES), MOST_ORDERS_AT_ONCE):
            order = self._decoder.decode(message) if message else None
            if order is None:
                self.stopping = True
            elif isinstance(order, SetForce):
                self._force = Force(*msgspec.structs.astuple(order))
            elif order.command == "marker":
                self._markers.add(order.text)
            else:
                self._orders += 1
                (self._arming.arm if order.command == "arm" else self._arming.disarm)()

    def _end_frame(self, now_ns: int) -> None:
        """The wheel's arm button is the person's stop, so it only ever disarms here."""
        self._frame_ns, gate = now_ns + FRAME_NS, self._rig.gate
        if "arm" in self._pressed and gate and gate.armed:
            gate.fault("the wheel's arm button was pressed")
        if "marker" in self._pressed:
            self._markers.add()
        self._pressed = set()
        for warning in self._rig.mapper.take_warnings():
            self._tell(warning)

    def _show(self, now_ns: int) -> None:
        row, rig, self._shown_ns = self._row, self._rig, now_ns
        gate, inputs = rig.gate, rig.mapper.inputs
        row["time_s"][0], row["unix_ns"][0] = (now_ns - self._start_ns) / 1e9, time.time_ns()
        row["frame"][0] += 1
        row["gate"][0] = GATE_STATES.index(gate.state) if gate else 0
        row["devices_missing"][0], row["cap_nm"][0] = rig.missing, gate.cap_nm if gate else 0.0
        row["hands_off"][0] = gate is not None and gate.hands.hands_off
        row["steer_rad"][0], row["gear"][0] = inputs.steer_rad or 0.0, inputs.gear or 0
        row["steer_rad_s"][0] = gate.rim.speed_rad_s if gate else 0.0
        for pedal in PEDALS:
            row[pedal][0] = getattr(inputs, pedal)
        row["torque_asked_nm"][0] = self._loop.asked_nm if self._loop else 0.0
        row["torque_sent_nm"][0] = gate.sent_nm if gate else 0.0
        row[MARKER_TEXT][:] = self._markers.take()
        row["markers"][0] = self._markers.count
        fault, waiting_for = (gate.cause, gate.waiting_for) if gate else ("", "")
        packed, buttons = bytes(self._bytes), frozenset(self._held)
        tick = WheelTick(packed, buttons, inputs.gear is not None, fault, waiting_for, self._orders)
        offer(self._script, msgspec.msgpack.encode(tick))
        if self._recorder is not None:
            self._recorder.put(packed)
            self._recorder.flush()

    def _tell(self, text: str) -> None:
        _tell(self._script, text)


def _tell(script: socket.socket, text: str) -> None:
    offer(script, msgspec.msgpack.encode(Notice(text)))


def main() -> None:
    config_file, *lines = map(int, sys.argv[1:])
    config = msgspec.msgpack.decode(read_setup_file(config_file), type=WheelConfig).rig
    script = socket.socket(fileno=lines[0])
    guardian, recorder = (socket.socket(fileno=n) if n >= 0 else None for n in lines[1:])
    timeout_ns = config.profile.safety.heartbeat_ms * 1_000_000
    link = GuardianLink(guardian, timeout_ns) if guardian else None
    rig = LiveRig(config, link, lambda text: _tell(script, text))
    loop = WheelLoop(rig, script, recorder)
    signal.signal(signal.SIGTERM, lambda *_: setattr(loop, "stopping", True))
    try:
        with closing(rig):
            loop.run()
    except DeviceError as error:
        offer(script, msgspec.msgpack.encode(Failed(str(error))))
    loop.finish_log()


if __name__ == "__main__":
    main()
