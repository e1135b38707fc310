"""Joins the force chain to a gate, and keeps the figures that the log and the view show."""

from collections import deque

from calibration.profile import Feel
from drivers.gate import SAFE_CAP_NM, Base, Gate
from rig.ffb.chain import HANDS_ON_DAMPING_LIMIT, CarFeedback, ForceChain, Parts
from rig.ffb.stability import Stability
from sim.channels import TICK_HZ


class Feedback:
    """Without a gate the torque is still worked out, so that every log has it."""

    def __init__(self, feel: Feel, reference_nm: float, lock_rad: float) -> None:
        self.parts = Parts()
        self.asked_nm = self.sent_nm = 0.0
        self.armed_ticks = self.clipped_ticks = 0
        self._reference_nm, self._lock_rad = reference_nm, lock_rad
        self._gate: Gate | None = None
        self._chain = self._fit_chain(feel)
        self._lately_clipped: deque[bool] = deque(maxlen=TICK_HZ)

    @property
    def lately_clipped_share(self) -> float:
        return self._lately_clipped.count(True) / TICK_HZ

    def tick(self, gate: Gate | None, car: CarFeedback) -> None:
        if gate is not self._gate:
            self._gate = gate
            self._chain = self._fit_chain(self._chain.feel)
        if gate is None:
            self.parts, self.sent_nm = self._chain.parts(car, 0.0, 0.0, False), 0.0
        else:
            rim = gate.rim
            self.parts = self._chain.parts(
                car, rim.angle_rad, rim.speed_rad_s, gate.hands.hands_off
            )
            self.sent_nm = gate.request(self.parts.steady_nm, self.parts.impact)
            self.armed_ticks += gate.armed
            self.clipped_ticks += gate.clipped
        self.asked_nm = sum(self.parts)
        self._lately_clipped.append(gate is not None and gate.clipped)

    def rest(self) -> None:
        self.parts = Parts()
        self.asked_nm = self.sent_nm = 0.0

    def _fit_chain(self, feel: Feel) -> ForceChain:
        base, cap_nm = (self._gate.base, self._gate.cap_nm) if self._gate else (Base(), SAFE_CAP_NM)
        stability = Stability.of(base, HANDS_ON_DAMPING_LIMIT)
        return ForceChain(feel, stability, cap_nm, self._reference_nm, self._lock_rad)
