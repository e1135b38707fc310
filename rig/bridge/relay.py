"""One tick of the bridge: the rig's controls to the game, and the game's force to the gate.

It never sleeps, so tests run it on a virtual clock. All that it takes from a game is a Playback,
which can only change what force is asked for.
"""

import math
import socket
from collections.abc import Callable

import msgspec

from calibration.hardware.live_rig import LiveRig
from drivers.clock import Clock
from drivers.device import DeviceError
from drivers.emulated.rim import Hands
from drivers.safety.force_loop import LONGEST_WAIT_NS, ForceLoop, RimState
from drivers.safety.gate import Gate, GateState
from drivers.virtual.playback import Playback
from drivers.virtual.receiver import LINE_BYTES
from rig.bridge.controls import VirtualControls
from rig.bridge.frame_writer import BridgeFrameWriter
from rig.bridge.game_force import GameForce
from rig.bridge.messages import BridgeConfig, BridgeStatus
from rig.bridge.tuning import GameTuner
from rig.loop.arming import TERMINAL_SILENT_STALLS, Arming
from rig.loop.motor_text import describe_motor

# A game that floods is listened to 4,000 times a second, so that it cannot make this loop spin.
LISTEN_EVERY_NS = 250_000
MOST_AT_ONCE = 64  # more than the receiver's socket holds
BUTTON_COMMANDS = {"feel_up": "feel-up", "feel_down": "feel-down", "feel_next": "feel-next"}


class Relay:
    def __init__(
        self,
        config: BridgeConfig,
        rig: LiveRig,
        virtual_wheel: int,
        receiver: socket.socket,
        clock: Clock,
        tell: Callable[[str], None],
    ) -> None:
        self.rig, self.arming = rig, Arming(rig, False, tell)
        self.tuner = GameTuner(config.settings)
        self.game = GameForce(config.rig.profile, config.settings)
        self._controls = VirtualControls(virtual_wheel, config.rig.profile, config.buttons)
        rig.listener = self._controls.hear
        self._is_held, self._report_ns = False, 0  # of an emulated wheel
        self._receiver, self._clock, self._tell = receiver, clock, tell
        self._decoder = msgspec.msgpack.Decoder(Playback)
        self._now_ns = self._listen_ns = self._heard_ns = clock.now_ns()
        self._frames = BridgeFrameWriter(self._now_ns)
        self._loop: ForceLoop | None = None
        self._actions: set[str] = set()
        self._presses: set[str] = set()
        self._unsent_ns = 0  # of the game's oldest command that the wheel's driver has not had

    @property
    def range_deg(self) -> float:
        return self.tuner.settings.range_deg or self.rig.range_deg

    @property
    def wake_ns(self) -> int:
        """When the next tick is needed, unless one of the `descriptors` wakes it sooner."""
        loop = self._loop
        times_ns = [loop.deadline_ns if loop else self._now_ns + LONGEST_WAIT_NS]
        if self._report_ns:
            times_ns.append(self._report_ns)
        if self._listen_ns > self._now_ns:
            times_ns.append(self._listen_ns)
        if loop and self._unsent_ns and loop.gate.next_turn_ns > self._now_ns:
            times_ns.append(loop.gate.next_turn_ns)
        return min(times_ns)

    @property
    def descriptors(self) -> list[int]:
        is_listening = self._listen_ns <= self._now_ns
        return self.rig.input_descriptors() + [self._receiver.fileno()] * is_listening

    def tick(self, now_ns: int) -> BridgeStatus | None:
        """Return a status 60 times a second. Raises DeviceError once the receiver has gone."""
        self._now_ns = now_ns
        self._forward_controls(now_ns)
        self._tick_force(now_ns, self._take_playback(now_ns) if now_ns >= self._listen_ns else 0)
        return self._end_frame(now_ns) if now_ns >= self._frames.due_ns else None

    def obey(self, command: str) -> None:
        if command == "arm":
            self.arming.arm()
        elif command == "disarm":
            self.arming.disarm()
        elif command == "pedals-released":
            self.rig.mapper.confirm_pedals_released()
        elif command in BUTTON_COMMANDS.values():
            self._adjust(command)

    def _forward_controls(self, now_ns: int) -> None:
        rig = self.rig
        rig.poll(now_ns)
        # Noted now: a write to the motor may bring the report about, and no descriptor tells of it.
        self._report_ns = wheel.next_report_ns if (wheel := rig.emulated) and wheel.plugged else 0
        actions: set[str] = set(rig.mapper.take_actions())
        self._presses |= actions - self._actions
        self._actions = actions
        self._controls.show(rig.mapper.inputs, actions, math.radians(self.range_deg) / 2.0)
        if (reported_ns := rig.take_unanswered_ns()) is not None:
            self._frames.note_delay("input", reported_ns, self._clock.now_ns())

    def _take_playback(self, now_ns: int) -> int:
        """Return the time of the game's oldest new command, or 0 if there is none."""
        untold_ns = 0
        for _ in range(MOST_AT_ONCE):
            try:
                message = self._receiver.recv(2 * LINE_BYTES, socket.MSG_DONTWAIT)
            except BlockingIOError:
                break
            if not message:
                raise DeviceError("the process that answers the game has stopped")
            playback = self._decoder.decode(message)
            if playback.losses > self.game.playback.losses:
                self._tell(
                    "The game sent more commands at once than the kernel keeps. One may have been "
                    "a stop, so its effects are stopped until it plays them again."
                )
            self._frames.note_playback(playback)
            self.game.playback, untold_ns = playback, untold_ns or playback.untold_ns
            self._heard_ns, self._listen_ns = now_ns, now_ns + LISTEN_EVERY_NS
        return untold_ns

    def _tick_force(self, now_ns: int, untold_ns: int) -> None:
        gate, inputs = self.rig.gate, self.rig.mapper.inputs
        self.game.fit_to(gate, self.range_deg)
        if gate is None:  # The force is still worked out, for the meters and the log.
            self._loop, self._unsent_ns, rim = None, 0, RimState(inputs.steer_rad or 0.0)
            asked_nm = self.game.force(now_ns, rim).steady_nm(rim)
            self._frames.note_tick(now_ns, rim.angle_rad, asked_nm, None, self.game)
            return
        if self._loop is None or self._loop.gate is not gate:
            self._loop = ForceLoop(gate, self.game)
        is_owed = self._unsent_ns and now_ns >= gate.next_turn_ns
        if untold_ns or is_owed or self._loop.is_due(now_ns, inputs.steer_time_ns):
            self._enforce(gate, now_ns)
            self._loop.tick(now_ns, inputs.steer_rad, inputs.steer_time_ns)
            self._note_delays(gate, untold_ns)
            steer_rad = inputs.steer_rad or 0.0
            self._frames.note_tick(now_ns, steer_rad, self._loop.asked_nm, gate, self.game)

    def _enforce(self, gate: Gate, now_ns: int) -> None:
        self.arming.enforce()
        # Its force faded long ago, so hands may have left the rim.
        patience_ms = TERMINAL_SILENT_STALLS * self.rig.config.profile.safety.stall_ms
        if gate.armed and now_ns - self._heard_ns > patience_ms * 1_000_000:
            gate.fault("the process that answers the game stood still")

    def _note_delays(self, gate: Gate, untold_ns: int) -> None:
        if gate.state is not GateState.LIVE:
            self._unsent_ns = 0
            return
        self._unsent_ns, done_ns = self._unsent_ns or untold_ns, self._clock.now_ns()
        if untold_ns:
            self._frames.note_delay("force", untold_ns, done_ns)
        if self._unsent_ns and not gate.withheld:
            self._frames.note_delay("motor", self._unsent_ns, done_ns)
            self._unsent_ns = 0

    def _end_frame(self, now_ns: int) -> BridgeStatus:
        presses, self._presses = self._presses, set()
        self.arming.next_frame("arm" in presses)
        for action, command in BUTTON_COMMANDS.items():
            if action in presses:
                self._adjust(command)
        for warning in self.rig.mapper.take_warnings():
            self._tell(warning)
        row = self._frames.finish(now_ns, self.rig, self.game, self._controls.pressed)
        gate, tuner = self.rig.gate, self.tuner
        if gate and self.rig.emulated and self._is_held == (gate.waiting_for == "polarity"):
            self._is_held = not self._is_held  # As a driver does, it lets go for the gate's probe.
            self.rig.emulated.rim.hands = Hands() if self._is_held else None
        motor, fault = (describe_motor(gate, False), gate.cause) if gate else ("", "")
        return BridgeStatus(row, tuner.settings, self.range_deg, tuner.chosen, motor, fault)

    def _adjust(self, command: str) -> None:
        tuner, before = self.tuner, self.tuner.settings
        if command == "feel-next":
            tuner.choose_next()
        else:
            tuner.step(1 if command == "feel-up" else -1, self.rig.range_deg)
        self.game.settings = after = tuner.settings
        # Either can turn a force round at a stroke.
        if self.rig.gate and (after.invert, after.range_deg) != (before.invert, before.range_deg):
            self.rig.gate.ramp_again()
