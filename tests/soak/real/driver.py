"""Drives the real-time soak: the autopilot, with hands, feet and a serial dash to see by."""

import math

from rig.log.columns import column_names
from sim.autopilot import Autopilot
from sim.frame_tables import ROW_CHANNELS
from sim.world import World
from tests.drivers.base.serial.firmware import Cable

SKILL = 0.0
REACH_RAD = math.radians(200.0)  # Winding the rim into its stop is a fault of the gate's.
BLIND_AFTER_S = 0.3
LET_PASS_RAD = math.radians(10.0)  # Correcting less than this would fight the polarity probe.
SEEN = (
    "station_m", "offset_m", "yaw_rad", "yaw_rate_rad_s", "velocity_mps", "gear", "engine_running",
    "slip_ratio",
)  # fmt: skip
COLUMNS = {
    channel.name: column_names(channel.name, channel.meaning, channel.width)
    for channel in ROW_CHANNELS
    if channel.name in SEEN
}
DASH_LINE = "{frame}" + "".join(f";{{{name}}}" for names in COLUMNS.values() for name in names)


class Driver:
    def __init__(self, spec, hands, travel):
        self.dash, self.frame = Cable(), 0
        self.wants_reset = False
        self.weave_deg = 8.0  # so that there is force on the straights too
        self._world = World(spec)
        self._autopilot = Autopilot(self._world, 0, SKILL)
        self._hands, self._travel = hands, travel
        self._unfinished, self._seen_s, self._lifted_until_s = b"", -math.inf, 0.0

    def lift_off(self, now_s):
        """A pedal counts only once it has been seen released."""
        self._lifted_until_s = now_s + 0.3

    def step(self, now_s, motor):
        *lines, self._unfinished = (self._unfinished + self.dash.receive()).split(b"\n")
        if lines:
            self._seen_s = now_s
            self._drive(lines[-1], motor.startswith("Arming: finding"), now_s)
        elif now_s - self._seen_s > BLIND_AFTER_S:
            self._travel.update(throttle=0.0, brake=0.5 * bool(self.frame))
        if motor.startswith("Arming: turn"):
            self._hands.target_rad = 0.05 * math.sin(10 * now_s)
        if now_s < self._lifted_until_s:
            self._travel.update(dict.fromkeys(self._travel, 0.0))

    def _drive(self, line, is_probed, now_s):
        frame, *values = map(float, line.split(b";"))
        self.frame = int(frame)
        for name, columns in COLUMNS.items():
            self._world.cars[name][0:1], values = values[: len(columns)], values[len(columns) :]
        wanted = self._autopilot.controls()
        self.wants_reset |= wanted.reset
        self._travel.update(throttle=wanted.throttle, brake=wanted.brake)
        if is_probed:
            self._travel.update(throttle=0.0, brake=max(wanted.brake, 0.5))
            is_rolling = self._world.cars["velocity_mps"][0, 0] > 3.0
            if not is_rolling or abs(wanted.steer_rad - self._hands.target_rad) < LET_PASS_RAD:
                return
        weave_rad = 0.0 if is_probed else math.radians(self.weave_deg) * math.sin(4.0 * now_s)
        steer_rad = wanted.steer_rad + weave_rad
        self._hands.target_rad = min(max(steer_rad, -REACH_RAD), REACH_RAD)
