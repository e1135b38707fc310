"""An emulated wheel behind a gate, ticking on the virtual clock."""

import math

from msgspec.structs import replace

from drivers.clock import VirtualClock
from drivers.device import AXIS
from drivers.emulated.guardian import EmulatedGuardian
from drivers.emulated.model import wheel_models
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import STEER, EmulatedWheel
from drivers.safety.gate import Base, Gate, GateState, TorqueLimits
from drivers.safety.rim_motion import Mechanics

TICK_NS = 2_083_333
MS = 1_000_000
MODELS = ["gear", "belt", "direct"]


class AbsentGuardian:
    ready = True

    def cover(self, effect_id):
        pass

    def dismiss(self):
        pass

    def beat(self, now_ns):
        return None


class Bench:
    """`believed` overrides what the gate is told; other keywords change the wheel itself.

    The torques that `run` takes and gives are as at full gain, so one test serves every driver.
    """

    def __init__(self, kind="direct", limits=None, believed=None, guard=None, **truth):
        self.clock = VirtualClock()
        self.model = replace(wheel_models()[kind], **truth)
        if "honours_length" in truth:  # The test is about the firmware, so the firmware decides.
            driver = replace(self.model.driver, length_kept_by="firmware")
            self.model = replace(self.model, driver=driver)
        self.wheel = EmulatedWheel(self.model, self.clock)
        self.rim = self.wheel.rim
        self.motor, self.gain = self.wheel.open_motor(), self.model.driver.gain
        base = {
            "peak_torque_nm": self.model.peak_torque_nm * self.gain,
            "gain": self.gain,
            "limits_conditions": self.model.driver.limits_conditions,
            "direct_drive": kind == "direct",
            "policy": self.model.policy,
            "mechanics": Mechanics.estimate(kind),
        }
        guard = guard or EmulatedGuardian
        self.guard = guard(self.wheel, self.motor.effect_id) if callable(guard) else guard
        self.gate = Gate(
            self.motor, self.guard, Base(**base | (believed or {})), limits or TorqueLimits()
        )
        self.angle_rad, self.reported_ns = None, 0

    @property
    def torque_nm(self):
        return self.wheel.torque_nm / self.gain

    def set_range_deg(self, range_deg):
        if self.angle_rad is not None:
            self.angle_rad *= range_deg / self.wheel.range_deg
        self.rim.stop_rad = math.radians(range_deg) / 2.0
        self.gate.set_range(math.radians(range_deg))

    def observe(self):
        self.clock.advance(TICK_NS)
        events = self.read()
        self.gate.observe(self.clock.now_ns(), self.angle_rad, self.reported_ns)
        return events

    def read(self):
        events = self.wheel.poll(self.clock.now_ns())
        for event in events:
            if (event.kind, event.code) == (AXIS, STEER):
                self.angle_rad = (0.5 - event.value / 65535) * 2.0 * self.rim.stop_rad
                self.reported_ns = event.time_ns
        return events

    def run(self, seconds, torque=0.0, impact_nm=0.0):
        """Tick with a torque, or a function of the time, and return the motor's true torques."""
        torques_nm = []
        for tick in range(round(seconds * 480)):
            self.observe()
            asked_nm = torque(tick / 480) if callable(torque) else torque
            self.gate.request(asked_nm * self.gain, impact_nm * self.gain)
            torques_nm.append(self.torque_nm)
        return torques_nm

    def hold(self, **figures):
        self.rim.hands = Hands(target_rad=self.rim.angle_rad, **figures)
        return self.rim.hands

    def go_live(self):
        self.gate.arm()
        for _ in range(200):
            self.run(0.05)
            if self.gate.state is not GateState.RAMPING:
                break
        assert self.gate.state is GateState.LIVE, self.gate.cause
        return self

    def spring(self, stiffness_nm_per_rad, damping_nm_s_per_rad=0.0):
        rim = self.gate.rim
        return lambda _: (
            -stiffness_nm_per_rad * rim.angle_rad - damping_nm_s_per_rad * rim.speed_rad_s
        )
