"""A vehicle as a ForceSource, with the figures that the log and the view show."""

from collections import deque

from calibration.profile.schema import FeelSettings, Wheel
from drivers.safety.force_loop import Force, RimState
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
        self,
        feel: FeelSettings,
        wheel: Wheel,
        reference_nm: float,
        lock_rad: float,
        heaviest_nm: float = 0.0,
    ) -> None:
        """The tyres give `reference_nm` on the level, and `heaviest_nm` in the track's corners."""
        self.tuner, self.headroom = Tuner(feel), Headroom()
        self._car, self._made_ns, self._asked_ns = Parts(), 0, 0
        self._is_slack = False
        self.rest()
        self.armed_ticks = self.clipped_ticks = 0
        self._reference_nm, self._lock_rad = reference_nm, lock_rad
        self._heaviest_nm = heaviest_nm
        self._gate: Gate | None = None
        self._base: Base | None = None
        self._wheel = wheel
        self._chain, self._deadband = self._fit(feel)
        self._lately_clipped, self._lately_count = deque([False] * TICK_HZ), 0

    @property
    def lately_clipped_share(self) -> float:
        return self._lately_count / TICK_HZ

    @property
    def parts(self) -> Parts:
        """As of the force loop's last tick."""
        spring_nm, damping_nm = self._rim_parts_nm()
        return self._last[0]._replace(soft_lock=spring_nm, damping=damping_nm)

    @property
    def sent_nm(self) -> float:
        return self._gate.sent_nm if self._gate else 0.0

    def fit_to(self, gate: Gate | None) -> None:
        if gate is not self._gate or (gate and gate.base is not self._base):
            self._gate, self._base = gate, gate.base if gate else None
            self._chain, self._deadband = self._fit(self.tuner.feel)

    def follow(self, now_ns: int, car: CarFeedback) -> None:
        """Take a tick of the world."""
        gate, self._chain.feel = self._gate, self.tuner.feel
        parts = self._chain.follow(car, 1.0 / TICK_HZ)
        detail_nm = parts.road + parts.slip
        # Damping is left out of it: amplified about zero, it would ring.
        if gate and (extra_nm := self._deadband.follow(parts.car_nm, detail_nm, 1.0 / TICK_HZ)):
            parts = parts._replace(deadband=extra_nm)
        self._car, self._made_ns, self._resting = parts, now_ns, False
        self._is_slack = car.slack > 0.0
        clipped = gate is not None and gate.clipped
        if gate and gate.armed:
            self.armed_ticks += 1
            self.clipped_ticks += clipped
            self._note_headroom(gate, car)
        self._lately_count += clipped - self._lately_clipped.popleft()
        self._lately_clipped.append(clipped)

    def force(self, now_ns: int, rim: RimState) -> Force:
        dt_s, self._asked_ns = (now_ns - self._asked_ns) / 1e9, now_ns
        if self._resting:
            return Force(now_ns)
        car, chain = self._car, self._chain
        damping = chain.damping_nm_s_per_rad(rim, dt_s)
        torque_nm = car.car_nm + car.deadband
        centre_rad, stiffness = chain.soft_lock(rim)
        force = Force(self._made_ns, torque_nm, centre_rad, stiffness, damping, car.impact)
        self._last, self.asked_nm = (car, force, rim), force.steady_nm(rim) + force.impact_nm
        # In a fall or a crash the gate's limit for impacts holds the damping and soft lock too.
        return Force(self._made_ns, impact_nm=self.asked_nm) if self._is_slack else force

    def adjust(self, how: str) -> str:
        """Turn the chosen setting `up` or `down`, or choose the `next`. Return a line to show."""
        if how == "next":
            self.tuner.choose_next()
        else:
            self.tuner.step(1 if how == "up" else -1)
        return self.tuner.describe(self.headroom.suggested_strength())

    def rest(self) -> None:
        self._resting, self._last = True, (Parts(), Force(0), RimState())
        self.asked_nm = 0.0  # Where there is a force loop, that of all its sources takes its place.

    def _rim_parts_nm(self) -> tuple[float, float]:
        """Return the soft lock and the damping."""
        _, force, rim = self._last
        spring_nm = force.stiffness_nm_per_rad * (force.centre_rad - rim.angle_rad)
        return spring_nm, -force.damping_nm_s_per_rad * rim.speed_rad_s

    def _note_headroom(self, gate: Gate, car: CarFeedback) -> None:
        parts, strength = self._last[0], self.tuner.feel.strength
        spring_nm, damping_nm = self._rim_parts_nm()
        if strength and car.speed_mps > DRIVING_MPS and not spring_nm:
            scaled_nm = (parts.car_nm + parts.impact) / strength
            self.headroom.note(scaled_nm, damping_nm + parts.deadband, gate.cap_nm)

    def _fit(self, feel: FeelSettings) -> tuple[ForceChain, Deadband]:
        base, cap_nm = (self._gate.base, self._gate.cap_nm) if self._gate else (Base(), SAFE_CAP_NM)
        stability = Stability.of(base, HANDS_ON_DAMPING_LIMIT)
        chain = ForceChain(
            feel, stability, cap_nm, self._reference_nm, self._lock_rad, self._heaviest_nm
        )
        return chain, Deadband(self._wheel, base, feel.deadband_compensation)
