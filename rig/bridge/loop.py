"""The bridge's real-time process: it holds the devices and the gate, and is the one that sleeps."""

import gc
import os
import select
import signal
import socket
import sys
from contextlib import closing, suppress

import msgspec

from calibration.hardware.live_rig import LiveRig
from drivers.clock import RealClock
from drivers.device import DeviceError
from drivers.priority import OWNER_PRIORITY, ask_for_real_time, give_up_real_time
from drivers.safety.guardian_link import GuardianLink
from rig.bridge.messages import BridgeConfig, FromBridge
from rig.bridge.relay import Relay
from rig.protocol.drive_config import Failed, LoopCommand
from rig.protocol.messages import STOP_SIGNALS, Notice
from rig.protocol.outbox import Outbox
from rig.protocol.sockets import drain, read_setup_file
from sim.channels import FRAME_HZ

BACKLOG_FRAMES = 30 * FRAME_HZ
ORDER_BYTES = 4096
SLOW_TICK_NS = 1_000_000


class BridgeLoop:
    def __init__(self, config: BridgeConfig, supervisor: socket.socket) -> None:
        self._config, self._supervisor = config, supervisor
        self._outbox = Outbox(supervisor, BACKLOG_FRAMES)
        self._orders = msgspec.msgpack.Decoder(LoopCommand)
        self._clock = RealClock()
        self._stopping = False
        self._silent_frames = 0
        self._supervisor_state = -1
        with suppress(OSError):
            self._supervisor_state = os.open(f"/proc/{os.getppid()}/stat", os.O_RDONLY)

    def run(
        self, virtual_wheel: int, receiver: socket.socket, guardian: socket.socket | None
    ) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self._stop)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        config = self._config
        timeout_ns = config.rig.profile.safety.heartbeat_ms * 1_000_000
        link = GuardianLink(guardian, timeout_ns) if guardian else None
        rig = LiveRig(config.rig, link, self._tell)
        try:
            self._wait_for(receiver)
            with closing(rig):
                if not self._stopping:
                    rig.open(self._clock)
                    self._relay(
                        Relay(config, rig, virtual_wheel, receiver, self._clock, self._tell)
                    )
        except DeviceError as error:
            self._send(Failed(str(error)), even_if_full=True)
        self._outbox.wait_until_sent(1.0)

    def _wait_for(self, receiver: socket.socket) -> None:
        while not self._stopping:
            is_ready = bool(select.select([receiver], [], [], 0.1)[0])
            self._stopping |= "quit" in self._take_orders()
            if is_ready:
                return

    def _relay(self, relay: Relay) -> None:
        clock, seconds = self._clock, self._config.seconds
        gc.collect()
        gc.disable()  # A collection would outlast the lease, and a tick makes no cycles.
        if self._config.arm:
            relay.obey("arm")
        end_ns = clock.now_ns() + round(seconds * 1e9) if seconds else None
        ask_for_real_time(OWNER_PRIORITY)
        try:
            while not self._stopping:
                woke_ns = clock.now_ns()
                if clock.was_suspended():
                    relay.arming.note_sleep()
                if status := relay.tick(woke_ns):
                    self._send(status)
                    self._outbox.flush()
                    self._mind_the_supervisor(relay)
                    self._stopping |= end_ns is not None and woke_ns >= end_ns
                done_ns = clock.now_ns()
                if done_ns - woke_ns > SLOW_TICK_NS:
                    # It rests a little, or real-time priority would starve the game.
                    clock.sleep_until(done_ns + (done_ns - woke_ns) // 4)
                clock.sleep_until(relay.wake_ns, relay.descriptors)
        finally:
            relay.obey("disarm")
            give_up_real_time()

    def _mind_the_supervisor(self, relay: Relay) -> None:
        self._silent_frames += 1  # in frames, so that a freeze of everything is not blamed on it
        for command in self._take_orders():
            self._stopping |= command == "quit"
            relay.obey(command)
        relay.arming.note_terminal(self._silent_frames * 1000 / FRAME_HZ)
        if gate := relay.rig.gate:
            gate.pause(self._supervisor_is_stopped())

    def _take_orders(self) -> list[str]:
        commands = []
        for message in drain(self._supervisor, ORDER_BYTES):
            self._silent_frames = 0
            if command := (self._orders.decode(message).command if message else "quit"):
                commands.append(str(command))
        return commands

    def _supervisor_is_stopped(self) -> bool:
        """Space cannot disarm then, and silence takes a second to tell from a busy machine."""
        try:
            return os.pread(self._supervisor_state, 128, 0).rpartition(b") ")[2].startswith(b"T")
        except OSError:
            return False

    def _stop(self, number: int, frame: object) -> None:
        self._stopping = True

    def _tell(self, text: str) -> None:
        self._send(Notice(text))

    def _send(self, message: FromBridge, even_if_full: bool = False) -> None:
        self._outbox.put(msgspec.msgpack.encode(message), even_if_full)


def main() -> None:
    config_file, supervisor, virtual_wheel, receiver, guardian = map(int, sys.argv[1:])
    config = msgspec.msgpack.decode(read_setup_file(config_file), type=BridgeConfig)
    BridgeLoop(config, socket.socket(fileno=supervisor)).run(
        virtual_wheel,
        socket.socket(fileno=receiver),
        socket.socket(fileno=guardian) if guardian >= 0 else None,
    )


if __name__ == "__main__":
    main()
