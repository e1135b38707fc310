"""Fills in the rig's part of each frame."""

import numpy as np

from rig.ffb.feedback import Feedback
from rig.loop.frame import FORCE_PARTS, GATE_STATES, RAW_AXES, RIG_DTYPE
from rig.loop.ghost import GhostPose
from rig.loop.station import Station
from rig.loop.timeline import Timeline, state_checksum
from sim.channels import FRAME_HZ, TICK_HZ, TICKS_PER_FRAME


class RigRecord:
    def __init__(self, start_ns: int, autopilot: bool) -> None:
        self._start_ns, self._autopilot = start_ns, autopilot
        self._row = np.zeros(1, RIG_DTYPE)
        self._steer_rad = [0.0] * TICKS_PER_FRAME
        self._asked_nm = [0.0] * TICKS_PER_FRAME
        self._sent_nm = [0.0] * TICKS_PER_FRAME
        self._late_s = [0.0] * TICKS_PER_FRAME
        self._work_s = [0.0] * TICKS_PER_FRAME
        self._response_s = [0.0] * TICKS_PER_FRAME
        self.pauses = 0
        self._paused = False

    def note_tick(
        self,
        tick: int,
        steer_rad: float,
        feedback: Feedback,
        late_ns: int,
        work_ns: int,
        response_ns: int,
    ) -> None:
        self._steer_rad[tick] = steer_rad
        self._asked_nm[tick] = feedback.asked_nm
        self._sent_nm[tick] = feedback.sent_nm
        # In whole microseconds, which pack better.
        self._late_s[tick] = late_ns // 1000 / 1e6
        self._work_s[tick] = work_ns // 1000 / 1e6
        self._response_s[tick] = response_ns // 1000 / 1e6

    def finish(
        self,
        now_ns: int,
        timeline: Timeline,
        paused: bool,
        station: Station,
        feedback: Feedback,
        ghost: GhostPose,
        lost_ticks: int,
    ) -> bytes:
        gate = station.gate
        self.pauses += paused and not self._paused
        self._paused = paused
        values = {
            "time_s": timeline.frame / FRAME_HZ,
            "wall_time_s": (now_ns - self._start_ns) / 1e9,
            "frame": timeline.frame,
            "paused": paused,
            "pauses": self.pauses,
            "autopilot": self._autopilot,
            "gate": GATE_STATES.index(gate.state) if gate else 0,
            "devices_missing": station.missing,
            "hands_off": gate is not None and gate.hands.hands_off,
            "cap_nm": gate.cap_nm if gate else 0.0,
            "torque_asked_nm": feedback.asked_nm,
            "torque_sent_nm": feedback.sent_nm,
            "clipped_share": feedback.lately_clipped_share,
            "tick_steer_rad": self._steer_rad,
            "tick_torque_asked_nm": self._asked_nm,
            "tick_torque_sent_nm": self._sent_nm,
            "state_checksum": state_checksum(timeline.state),
            "restored_from": timeline.restored_from,
            "countdown_s": timeline.countdown_frames / FRAME_HZ,
            "ghost": ghost.shown,
            "ghost_delta_s": ghost.delta_s,
            "ghost_position_m": ghost.position_m,
            "ghost_attitude": ghost.attitude,
            "worst_late_s": max(self._late_s),
            "tick_late_s": self._late_s,
            "tick_work_s": self._work_s,
            "tick_response_s": self._response_s,
            "lost_time_s": lost_ticks / TICK_HZ,
        }
        for axis in RAW_AXES:
            values[f"raw_{axis}"] = station.raw(axis)
        for part in FORCE_PARTS:
            values[f"torque_{part}_nm"] = getattr(feedback.parts, part)
        self._row[0] = tuple(values[name] for name in RIG_DTYPE.names or ())
        return self._row.tobytes()
