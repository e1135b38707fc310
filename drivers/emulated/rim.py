"""The mechanics of an emulated rim, and of a pair of hands on it. Positive is to the left."""

import math
from dataclasses import dataclass

from drivers.emulated.model import WheelModel


@dataclass
class Hands:
    """Arms as a mass on a spring and damper, anchored at where the driver wants the rim.

    The figures are guesses for a firm grip. Like a driver, the hands learn to lean against a
    steady torque once it has moved them far enough to notice, and tremble under strain.
    """

    target_rad: float = 0.0
    stiffness_nm_per_rad: float = 60.0
    damping_nm_s_per_rad: float = 2.5
    inertia_kg_m2: float = 0.08
    strength_nm: float = 30.0
    fastest_rad_s: float = math.radians(1000.0)
    learning_s: float = 0.5
    unnoticed_rad: float = math.radians(1.5)
    strain_nm: float = 3.0
    tremor_nm: float = 0.4
    tremor_hz: float = 9.0
    _tremor_rad: float = 0.0
    _anchor_rad: float | None = None
    _lean_nm: float = 0.0

    def torque_nm(self, angle_rad: float, speed_rad_s: float, step_s: float) -> float:
        anchor_rad = angle_rad if self._anchor_rad is None else self._anchor_rad
        # Closing the gap over 20 ms smooths a target that moves once a frame.
        pace_rad_s = (self.target_rad - anchor_rad) / 0.02
        if not -self.fastest_rad_s <= pace_rad_s <= self.fastest_rad_s:
            pace_rad_s = math.copysign(self.fastest_rad_s, pace_rad_s)
        self._anchor_rad = anchor_rad + pace_rad_s * step_s
        stretch_rad = self._anchor_rad - angle_rad
        spring_nm = self.stiffness_nm_per_rad * stretch_rad
        torque_nm = spring_nm + self.damping_nm_s_per_rad * (pace_rad_s - speed_rad_s)
        torque_nm += self._lean_nm
        if not -self.strain_nm < torque_nm < self.strain_nm:
            self._tremor_rad += math.tau * self.tremor_hz * step_s
            torque_nm += self.tremor_nm * math.sin(self._tremor_rad)
        if not -self.strength_nm < torque_nm < self.strength_nm:
            return math.copysign(self.strength_nm, torque_nm)
        if not -self.unnoticed_rad <= stretch_rad <= self.unnoticed_rad:
            self._lean_nm += spring_nm * step_s / self.learning_s
        return torque_nm


class Rim:
    def __init__(self, model: WheelModel) -> None:
        self.angle_rad = 0.0
        self.speed_rad_s = 0.0
        self.hands: Hands | None = None
        self.stop_rad: float = math.radians(model.range_deg) / 2.0
        self.clamp_nm = 0.0  # the torque at which a fixture on the shaft slips
        self._model = model

    @property
    def cogging_nm(self) -> float:
        model = self._model
        return model.cogging_nm / 2.0 * math.sin(model.cogging_per_turn * self.angle_rad)

    def step(self, motor_nm: float, step_s: float) -> None:
        model, speed_rad_s = self._model, self.speed_rad_s
        friction_nm: float = model.friction_nm + self.clamp_nm
        if model.cogging_nm:
            motor_nm += self.cogging_nm
        if not (speed_rad_s or self.hands) and abs(motor_nm) <= friction_nm:
            return
        if motor_nm * speed_rad_s > 0.0:  # Back EMF leaves less torque as the speed rises.
            left_nm: float = model.peak_torque_nm
            left_nm *= 1.0 - abs(speed_rad_s) / model.speed_limit_rad_s
            if not -left_nm <= motor_nm <= left_nm:
                motor_nm = math.copysign(max(left_nm, 0.0), motor_nm)
        torque_nm: float = motor_nm - model.damping_nm_s_per_rad * speed_rad_s
        inertia_kg_m2: float = model.inertia_kg_m2
        if self.hands:
            torque_nm += self.hands.torque_nm(self.angle_rad, speed_rad_s, step_s)
            inertia_kg_m2 += self.hands.inertia_kg_m2
        free_rad_s = speed_rad_s + torque_nm * step_s / inertia_kg_m2
        # Friction takes speed away but never reverses it, which also gives sticking.
        lost_rad_s = friction_nm * step_s / inertia_kg_m2
        if free_rad_s > lost_rad_s:
            self.speed_rad_s = free_rad_s - lost_rad_s
        else:
            self.speed_rad_s = free_rad_s + lost_rad_s if free_rad_s < -lost_rad_s else 0.0
        self.angle_rad += 0.5 * (speed_rad_s + self.speed_rad_s) * step_s
        if not -self.stop_rad <= self.angle_rad <= self.stop_rad:
            self.angle_rad, self.speed_rad_s = math.copysign(self.stop_rad, self.angle_rad), 0.0
