"""Joins the force chain to a gate, and keeps the figures that the log and the view show."""

from collections import deque

from calibration.profile.schema import FeelSettings, Wheel
from drivers.safety.gate import SAFE_CAP_NM, Base, Gate
from rig.ffb.chain import HANDS_ON_DAMPING_LIMIT, CarFeedback, ForceChain, Parts
from rig.ffb.deadband import Deadband
from rig.ffb.headroom import Headroom
from rig.ffb.stability import Stability
from rig.ffb.tuning import Tuner
from sim.channels import TICK_HZ

DRIVING_MPS = 3.0  # time spent parked would hide the clipping


class Feedback:
    """Without a gate the torque is still worked out, so that every log has it."""

    def __init__(
        self, feel: FeelSettings, wheel: Wheel, reference_nm: float, lock_rad: float
    ) -> None:
        self.tuner, self.headroom = Tuner(feel), Headroom()
        self.parts = Parts()
        self.asked_nm = self.sent_nm = 0.0
        self.armed_ticks = self.clipped_ticks = 0
        self._reference_nm, self._lock_rad = reference_nm, lock_rad
        self._gate: Gate | None = None
        self._base: Base | None = None
        self._wheel = wheel
        self._chain, self._deadband = self._fit(feel)
        self._lately_clipped, self._lately_count = deque([False] * TICK_HZ), 0

    @property
    def lately_clipped_share(self) -> float:
        return self._lately_count / TICK_HZ

    def tick(self, gate: Gate | None, car: CarFeedback) -> None:
        if gate is not self._gate or (gate and gate.base is not self._base):
            self._gate, self._base = gate, gate.base if gate else None
            self._chain, self._deadband = self._fit(self.tuner.feel)
        self._chain.feel = self.tuner.feel
        if gate is None:
            self.parts, self.sent_nm = self._chain.parts(car, 0.0, 0.0, False), 0.0
        else:
            rim = gate.rim
            parts = self._chain.parts(car, rim.angle_rad, rim.speed_rad_s, gate.hands.hands_off)
            # Damping is left out of it: amplified about zero, it would ring.
            if extra_nm := self._deadband.extra_nm(parts.car_nm):
                parts = Parts._make((*parts[:-1], extra_nm))
            self.parts, self.sent_nm = parts, gate.request(parts.steady_nm, parts.impact)
            self.armed_ticks += gate.armed
            self.clipped_ticks += gate.clipped
            self._note_headroom(gate, car)
        self.asked_nm = sum(self.parts)
        clipped = gate is not None and gate.clipped
        self._lately_count += clipped - self._lately_clipped.popleft()
        self._lately_clipped.append(clipped)

    def adjust(self, how: str) -> str:
        """Turn the chosen setting `up` or `down`, or choose the `next`. Return a line to show."""
        if how == "next":
            self.tuner.choose_next()
        else:
            self.tuner.step(1 if how == "up" else -1)
        return self.tuner.describe(self.headroom.suggested_strength())

    def rest(self) -> None:
        self.parts = Parts()
        self.asked_nm = self.sent_nm = 0.0

    def _note_headroom(self, gate: Gate, car: CarFeedback) -> None:
        parts, strength = self.parts, self.tuner.feel.strength
        if gate.armed and strength and car.speed_mps > DRIVING_MPS and not parts.soft_lock:
            scaled_nm = (parts.car_nm + parts.impact) / strength
            self.headroom.note(scaled_nm, parts.damping + parts.deadband, gate.cap_nm)

    def _fit(self, feel: FeelSettings) -> tuple[ForceChain, Deadband]:
        base, cap_nm = (self._gate.base, self._gate.cap_nm) if self._gate else (Base(), SAFE_CAP_NM)
        stability = Stability.of(base, HANDS_ON_DAMPING_LIMIT)
        chain = ForceChain(feel, stability, cap_nm, self._reference_nm, self._lock_rad)
        return chain, Deadband(self._wheel, base, feel.deadband_compensation)
