"""Fills in the rig's part of each frame."""

import time
from array import array

import numpy as np

from rig.ffb.chain import Parts
from rig.ffb.feedback import Feedback
from rig.loop.ghost import GhostPose
from rig.loop.markers import NO_MARKER, Markers
from rig.loop.player import Player
from rig.loop.rewind import Timeline
from rig.protocol.frame import (
    DRIVER_AXES,
    DRIVER_BUTTONS,
    GATE_STATES,
    MARKER_TEXT,
    RAW_AXES,
    RIG_DTYPE,
    state_checksum,
)
from sim.channels import FRAME_HZ, TICK_HZ
from sim.compiler.views import bytes_of, fields_of
from sim.controls import NO_LEVER


class FrameWriter:
    def __init__(self, start_ns: int, autopilot: bool, started_unix_ns: int, fast: bool) -> None:
        row = np.zeros(1, RIG_DTYPE)
        self.bytes, self._fields = bytes_of(row), fields_of(row)
        self._fields["autopilot"][0] = autopilot
        self._raw = [(axis, self._fields[f"raw_{axis}"]) for axis in RAW_AXES]
        self._parts = [self._fields[f"torque_{part}_nm"] for part in Parts._fields]
        self._driver = [(name, self._fields[f"driver_{name}"]) for name in DRIVER_AXES]
        # An unpaced drive has only its simulated time.
        self._fast, self._started_unix_ns = fast, started_unix_ns or time.time_ns()
        self._start_ns = start_ns - (0 if fast else time.time_ns() - self._started_unix_ns)
        self.pauses = 0

    def note_tick(
        self,
        tick: int,
        steer_rad: float,
        feedback: Feedback,
        late_ns: int,
        work_ns: int,
        response_ns: int,
    ) -> None:
        row = self._fields
        row["tick_steer_rad"][tick] = steer_rad
        row["tick_torque_asked_nm"][tick] = feedback.asked_nm
        row["tick_torque_sent_nm"][tick] = feedback.sent_nm
        # In whole microseconds, which pack better.
        row["tick_late_s"][tick] = late_ns // 1000 / 1e6
        row["tick_work_s"][tick] = work_ns // 1000 / 1e6
        row["tick_response_s"][tick] = response_ns // 1000 / 1e6

    def note_server(self, correction_m: float, ahead_s: float) -> None:
        self._fields["correction_m"][0], self._fields["ahead_s"][0] = correction_m, ahead_s

    def finish(
        self,
        now_ns: int,
        timeline: Timeline,
        paused: bool,
        player: Player,
        markers: Markers,
        ghost: GhostPose | None,
        lost_ticks: int,
    ) -> None:
        rig, feedback = player.rig, player.feedback
        row, gate = self._fields, rig.gate
        self.pauses += paused and not row["paused"][0]
        row["time_s"][0] = timeline.frame / FRAME_HZ
        row["wall_time_s"][0] = (now_ns - self._start_ns) / 1e9
        simulated_ns = self._started_unix_ns + now_ns - self._start_ns
        row["unix_ns"][0] = simulated_ns if self._fast else time.time_ns()
        row["frame"][0] = timeline.frame
        row["paused"][0] = paused
        row["pauses"][0] = self.pauses
        row["gate"][0] = GATE_STATES.index(gate.state) if gate else 0
        row["devices_missing"][0] = rig.missing
        row["hands_off"][0] = gate is not None and gate.hands.hands_off
        row["cap_nm"][0] = gate.cap_nm if gate else 0.0
        row["torque_asked_nm"][0] = feedback.asked_nm
        row["torque_sent_nm"][0] = feedback.sent_nm
        row["clipped_share"][0] = feedback.lately_clipped_share
        row["state_checksum"][0] = state_checksum(timeline.state)
        row["restored_from"][0] = timeline.restored_from
        row["countdown_s"][0] = timeline.countdown_frames / FRAME_HZ
        row["worst_late_s"][0] = max(row["tick_late_s"])
        row["lost_time_s"][0] = lost_ticks / TICK_HZ
        for axis, field in self._raw:
            field[0] = rig.raw(axis)
        for field, torque_nm in zip(self._parts, feedback.parts, strict=True):
            field[0] = torque_nm
        self._note_driver(player)
        text = NO_MARKER if paused else markers.take()  # A paused frame is not logged.
        row["markers"][0], row[MARKER_TEXT][:] = markers.count, text
        if ghost:
            row["ghost"][0], row["ghost_delta_s"][0] = ghost.shown, ghost.delta_s
            row["ghost_position_m"][:] = array("f", ghost.position_m)
            row["ghost_attitude"][:] = array("f", ghost.attitude)

    def _note_driver(self, player: Player) -> None:
        row, controls, controller = self._fields, player.drivers_controls, player.controller
        row["column_torque_nm"][0] = player.column_torque_nm
        for name, field in self._driver:
            field[0] = getattr(controls, name)
        row["driver_steer_rad"][0] = player.input.steer_rad
        row["driver_gear_lever"][0] = NO_LEVER if controls.gear is None else controls.gear
        row["driver_buttons"][0] = sum(
            getattr(controls, name) << bit for bit, name in enumerate(DRIVER_BUTTONS)
        )
        if controller:
            row["torque_assist_nm"][0], row["scripted"][0] = (
                controller.torque_nm,
                controller.has_controls,
            )
