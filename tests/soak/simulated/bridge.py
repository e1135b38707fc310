"""The bridge: its loop, the receiver that answers a game, and its log."""

from contextlib import contextmanager

import msgspec

from drivers.virtual.receiver import Receiver
from drivers.virtual.socket_port import SocketPort
from rig.bridge import loop as process
from rig.bridge.messages import BridgeConfig, BridgeStatus, FromBridge
from rig.log.carless_recorder import CarlessRecorder
from rig.protocol.drive_config import LoopCommand
from rig.protocol.sockets import drain, socket_pair
from tests.soak.game import Game, GameFaults
from tests.soak.script import BARE_FEEL
from tests.soak.simulated.course import Simulated


class Bridge(GameFaults, Simulated):
    def __init__(self, folder, model, seconds, seed):
        super().__init__(folder, model, seconds, seed, BARE_FEEL)
        self.game, self.motors = Game(self.now_ns), [""]
        self._recorder = CarlessRecorder(folder / "bridge.mcap", {"game": "soak"})
        self._reports, self._receiver_runs = msgspec.msgpack.Decoder(FromBridge), True

    @property
    def faults(self):
        return [
            *self.game_faults, self.wheel_replug, self.loop_frozen,
            self.loop_frozen_with_endless_effects, self.loop_frozen_for_long,
        ]  # fmt: skip

    def run(self):
        (self._line, supervisor), (ours, theirs) = socket_pair(), socket_pair()
        self._receiver = Receiver(SocketPort(self.game.bridge_end), ours)
        self.game.start()
        self._receiver.step(self.now_ns())
        with self.clock_of(process):
            loop = process.BridgeLoop(BridgeConfig(self.rig_config()), supervisor)
            loop.run(self.game.bridge_end.fileno(), theirs, None)
        self._recorder.close()
        return self.figures() | {"uploads": self.game.uploads, "reports": self.game.reports}

    def serve(self):
        self.press(None)
        for message in drain(self._line, 1 << 14):
            if isinstance(report := self._reports.decode(message), BridgeStatus):
                self.motors = [report.motor]
                self._recorder.add(report.row)
            else:
                self.said.append(report.text)
        self.game.step()

    def answer(self):
        if self._receiver_runs:
            self._receiver.step(self.now_ns())

    def press(self, command):
        self._line.send(msgspec.msgpack.encode(LoopCommand(command)))

    @contextmanager
    def receiver_stopped(self):
        self._receiver_runs = False
        yield
        self._receiver_runs = True
