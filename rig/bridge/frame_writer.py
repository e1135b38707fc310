"""Gathers what happens between two frames of the bridge into a row."""

import numpy as np

from calibration.hardware.live_rig import LiveRig
from calibration.profile.schema import PEDALS
from drivers.safety.gate import Gate
from drivers.virtual.playback import Playback
from drivers.virtual.wheel import BUTTON_CODES
from rig.bridge.game_force import GameForce
from rig.protocol.bridge_frame import BRIDGE_DTYPE
from rig.protocol.frame import GATE_STATES, RAW_AXES
from sim.channels import FRAME_HZ, TICKS_PER_FRAME
from sim.compiler.views import bytes_of, fields_of

FRAME_NS = 10**9 // FRAME_HZ
BUTTON_BITS = {code: divmod(number, 16) for number, code in enumerate(BUTTON_CODES)}


class BridgeFrameWriter:
    """The loop ticks at the wheel's pace, so each `tick_` value is the newest in its eighth."""

    def __init__(self, start_ns: int) -> None:
        row = np.zeros(1, BRIDGE_DTYPE)
        self._bytes, self._row = bytes_of(row), fields_of(row)
        self._start_ns, self.due_ns = start_ns, start_ns + FRAME_NS
        self.frame = self._eighth = self._ticks = self._rig_clipped = self._game_clipped = 0
        self._newest = (0.0, 0.0, 0.0)  # the angle, and the torque asked and sent
        self._updates = self._updated_ns = 0

    def note_tick(
        self, now_ns: int, steer_rad: float, asked_nm: float, gate: Gate | None, game: GameForce
    ) -> None:
        sent_nm = gate.sent_nm if gate else 0.0
        self._hold_until(self._eighth_at(now_ns))
        self._row["motor_updates"][0] += sent_nm != self._newest[2]
        self._newest = (steer_rad, asked_nm, sent_nm)
        self._ticks += 1
        self._rig_clipped += gate is not None and gate.clipped
        self._game_clipped += game.at_full_force

    def note_delay(self, name: str, since_ns: int, until_ns: int) -> None:
        delays_s, eighth = self._row[f"tick_{name}_delay_s"], self._eighth_at(until_ns)
        # In whole microseconds, which pack better.
        delays_s[eighth] = max(delays_s[eighth], max((until_ns - since_ns) // 1000, 1) / 1e6)

    def note_playback(self, playback: Playback) -> None:
        if count := playback.updates - self._updates:
            row = self._row
            row["game_updates"][0] += count
            if self._updates:
                gap_s = (playback.updated_ns - self._updated_ns) // count // 1000 / 1e6
                row["game_update_gap_s"][0] = max(row["game_update_gap_s"][0], gap_s)
            self._updates, self._updated_ns = playback.updates, playback.updated_ns

    def finish(self, now_ns: int, rig: LiveRig, game: GameForce, pressed: set[int]) -> bytes:
        row, gate, inputs = self._row, rig.gate, rig.mapper.inputs
        self._hold_until(TICKS_PER_FRAME)
        self.frame += 1
        row["time_s"][0], row["frame"][0] = (now_ns - self._start_ns) / 1e9, self.frame
        row["gate"][0] = GATE_STATES.index(gate.state) if gate else 0
        row["devices_missing"][0] = rig.missing
        row["hands_off"][0] = gate is not None and gate.hands.hands_off
        row["cap_nm"][0] = gate.cap_nm if gate else 0.0
        row["steer_rad"][0], row["torque_asked_nm"][0], row["torque_sent_nm"][0] = self._newest
        for axis in RAW_AXES:
            row[f"raw_{axis}"][0] = rig.raw(axis)
        for pedal in PEDALS:
            row[pedal][0] = getattr(inputs, pedal)
        row["gear"][0] = inputs.gear or 0
        for code in pressed:
            word, bit = BUTTON_BITS[code]
            row["buttons"][word] |= 1 << bit
        for part, torque_nm in game.parts_nm.items():
            row[f"torque_{part}_nm"][0] = torque_nm
        row["strength"][0], row["game_gain"][0] = game.settings.strength, game.playback.gain
        row["game_presence"][0] = game.presence
        row["rig_clipped"][0] = self._rig_clipped / max(self._ticks, 1)
        row["game_clipped"][0] = self._game_clipped / max(self._ticks, 1)
        finished = bytes(self._bytes)
        self._bytes[:] = bytes(len(finished))
        self._eighth = self._ticks = self._rig_clipped = self._game_clipped = 0
        self.due_ns += FRAME_NS * ((now_ns - self.due_ns) // FRAME_NS + 1)  # never a burst
        return finished

    def _eighth_at(self, time_ns: int) -> int:
        eighth = (time_ns - self.due_ns + FRAME_NS) * TICKS_PER_FRAME // FRAME_NS
        return min(max(eighth, 0), TICKS_PER_FRAME - 1)

    def _hold_until(self, end: int) -> None:
        row, (steer_rad, asked_nm, sent_nm) = self._row, self._newest
        for eighth in range(self._eighth, end):
            row["tick_steer_rad"][eighth] = steer_rad
            row["tick_torque_asked_nm"][eighth] = asked_nm
            row["tick_torque_sent_nm"][eighth] = sent_nm
        self._eighth = max(self._eighth, end)
