"""A whole bridge on the virtual clock, in this process, with the test as its game."""

import msgspec
import numpy as np
from msgspec.structs import replace

from calibration.hardware.live_rig import LiveRig
from calibration.hardware.open_motor import TorqueOptions
from calibration.hardware.selection import RigConfig
from calibration.profile.schema import FeelSettings
from calibration.profile.store import load_profile
from drivers.clock import VirtualClock
from drivers.emulated.model import wheel_models
from drivers.emulated.wheel import emulated_identity
from drivers.input.evdev import RECORD
from drivers.virtual.effects import Condition, GameEffect
from drivers.virtual.playback import GameCommand
from drivers.virtual.receiver import Receiver
from drivers.virtual.socket_port import SocketPort
from rig.bridge.messages import BridgeConfig
from rig.bridge.relay import Relay
from rig.bridge.settings import GameSettings
from rig.log.carless_recorder import CarlessRecorder
from rig.protocol.bridge_frame import BRIDGE_DTYPE
from rig.protocol.sockets import drain, socket_pair

BARE = FeelSettings(damping=0.0, deadband_compensation=False)


def constant(share, **fields):
    return GameEffect("constant", round(32767 * share), **fields)


def resisting(kind, share=1.0, centre=0):
    coeff = round(32767 * share)
    return GameEffect(kind, condition=Condition(65535, 65535, coeff, coeff, 0, centre))


class VirtualBridge:
    def __init__(self, model="direct", cap_nm=2.0, arm=True, buttons=None, edits=None, **settings):
        profile = load_profile(None, [emulated_identity(wheel_models()[model])])
        profile = replace(profile, **{"feel": BARE} | (edits or {}))
        rig = RigConfig(profile, emulate=model, torque=TorqueOptions(cap_nm))
        config = BridgeConfig(rig, GameSettings(**settings), buttons or {})
        self.clock, self.notices, self.statuses, self.shown = VirtualClock(), [], [], {}
        self.clock.advance(10**9)
        live = LiveRig(rig, None, self.notices.append)
        live.open(self.clock)
        self.gate, self.wheel = live.gate, live.emulated
        (self._game, self._port), (self.line, self.receiver_line) = socket_pair(), socket_pair()
        self.receiver = Receiver(SocketPort(self._port), self.receiver_line)
        self.receiver_runs = self.loop_runs = True
        self.relay = Relay(
            config, live, self._port.fileno(), self.line, self.clock, self.notices.append
        )
        if arm:
            self.relay.obey("arm")
            self.until_live()

    def until_live(self):
        for _ in range(20):
            if self.talk(0.5).gate.state == "live":
                return self
        raise AssertionError(self.statuses[-1].motor)

    def send(self, what, slot=0, value=0, effect=None):
        self._game.send(
            msgspec.msgpack.encode(GameCommand(self.clock.now_ns(), what, slot, value, effect))
        )
        self.receiver.step(self.clock.now_ns())

    def play(self, *effects):
        for slot, effect in enumerate(effects):
            self.send("upload", slot, effect=effect)
            self.send("play", slot, 1)
        return self

    def run(self, seconds, each=None, per_s=20):
        """Call `each` at a steady rate, as a game does."""
        clock = self.clock
        end_ns, next_ns = clock.now_ns() + round(seconds * 1e9), clock.now_ns()
        while (now_ns := clock.now_ns()) < end_ns:
            if now_ns >= next_ns:
                next_ns += 10**9 // per_s
                if each:
                    each()
            if self.receiver_runs:
                self.receiver.step(now_ns)
            if self.loop_runs and (status := self.relay.tick(now_ns)):
                self.statuses.append(status)
            for report in drain(self._game, 4096):
                self.shown |= {tuple(each[2:4]): each[4] for each in RECORD.iter_unpack(report)}
            clock.sleep_until(
                min(self.relay.wake_ns if self.loop_runs else end_ns, next_ns, end_ns)
            )
        return self

    def talk(self, seconds):
        """Run with a game that is alive, and changes nothing."""
        return self.run(seconds, lambda: self.send("play", 63, 0))

    def press(self, code):
        for down in (True, False):
            self.wheel.set_button(code, down)
            self.talk(0.04)

    def hold(self, degrees):
        self.wheel.rim.hands.target_rad = np.radians(degrees)

    def channel(self, name, seconds=1e9):
        rows = b"".join(status.row for status in self.statuses[-round(60 * seconds) :])
        return np.frombuffer(rows, BRIDGE_DTYPE)[name]

    def save_log(self, path, game):
        recorder = CarlessRecorder(path, {"game": game, "devices": self.wheel.identity.name})
        for status in self.statuses:
            recorder.add(status.row)
        recorder.close()
        return path
