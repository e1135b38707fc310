"""The motor gate: the only path to a motor, for driving, calibration and cert alike.

Torque is in Nm at the rim, positive to the left. Each tick of the force loop calls `observe`,
then `request`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TypeVar

from drivers.device import DeviceError
from drivers.motor.lease import Lease
from drivers.motor.protocol import Motor, UpdatePolicy
from drivers.safety.movement_watch import MovementWatch
from drivers.safety.output import Guard, MotorOutput, clamp
from drivers.safety.polarity_probe import PolarityProbe, ProbeFailed
from drivers.safety.rim_motion import HandSense, Mechanics, RimMotion

SAFE_CAP_NM = 3.0
UNKNOWN_PEAK_NM = 35.0
IMPACT_SHARE = 0.3
RAMP_NS = 500_000_000
STALL_NS = 50_000_000
HELD_RISE_NM_PER_S = 50.0
# Arms that hold back a high torque tremble, so an encoder that says nothing meanwhile may be dead.
SILENCE_BORNE_NS, SILENCE_FADE_NS = 100_000_000, 70_000_000

Output = TypeVar("Output", bound=MotorOutput)


class GateState(StrEnum):
    DISARMED = "disarmed"
    RAMPING = "ramping"
    LIVE = "live"
    FAULTED = "faulted"


_ARMED = (GateState.RAMPING, GateState.LIVE)  # Each look-up of a member costs as much as a call.


@dataclass(frozen=True)
class Base:
    """What is known of a wheel base. The defaults assume the worst."""

    peak_torque_nm: float = UNKNOWN_PEAK_NM  # what a full level gives, at the present gain
    polarity: int | None = None  # +1 if a positive level turns the rim left
    direct_drive: bool = True  # its own settings can invert force, so it is probed at each arming
    range_rad: float = math.radians(900.0)
    policy: UpdatePolicy = field(default_factory=UpdatePolicy)
    mechanics: Mechanics = field(default_factory=Mechanics)
    gain: float = 1.0  # the kernel driver's own setting
    # Set where the peak torque rests on the user's word: a rim that seems lighter refutes it.
    lightest_rim_kg_m2: float = 0.0
    limits_conditions: bool = True  # whether its own spring and the like obey a small saturation

    def __post_init__(self) -> None:
        _require_positive(
            peak_torque_nm=self.peak_torque_nm, range_rad=self.range_rad, gain=self.gain
        )
        if self.polarity not in (None, 1, -1):
            raise ValueError(f"polarity must be 1 or -1, not {self.polarity}")


@dataclass(frozen=True)
class TorqueLimits:
    cap_nm: float = SAFE_CAP_NM
    high_torque_allowed: bool = False  # by a passed fail-safe check, or an acknowledgement
    slew_nm_per_ms: float = 1.0
    stall_ns: int = STALL_NS

    def __post_init__(self) -> None:
        _require_positive(
            cap_nm=self.cap_nm, slew_nm_per_ms=self.slew_nm_per_ms, stall_ns=self.stall_ns
        )
        if self.cap_nm > SAFE_CAP_NM and not self.high_torque_allowed:
            raise ValueError(f"a cap above {SAFE_CAP_NM:g} Nm has not been allowed on this wheel")


def _require_positive(**values: float) -> None:
    for name, value in values.items():
        if not (math.isfinite(value) and value > 0):
            raise ValueError(f"{name} must be a positive number, not {value}")


class Gate:
    """Owns a motor from here on, and closes it."""

    def __init__(self, motor: Motor, guard: Guard, base: Base, limits: TorqueLimits) -> None:
        self._output = MotorOutput(motor, guard, Lease(motor, base.policy))
        self._limits = limits
        self._fit_to(base)
        self.state = GateState.DISARMED
        self.cause = ""  # of the latched fault
        self.runaways = 0  # faults that the rim's own movement caused
        self.polarity = None if base.direct_drive or base.lightest_rim_kg_m2 else base.polarity
        self.clipped = False
        self.withheld = False  # the last request waits for the driver's turn
        self.rim = RimMotion()
        self.closed = self._paused = self._angle_known = False
        self._now_ns: int | None = None
        self._step_ns = self._ramped_ns = 0
        self._limit_nm = self.safe_nm
        self._probe: PolarityProbe | None = None
        self._watch_afresh()
        self._output.lease.clear(0)

    @property
    def armed(self) -> bool:
        return self.state in _ARMED

    @property
    def waiting_for(self) -> str:
        """What an armed gate still lacks before it passes torque; empty if nothing."""
        if not self.armed:
            return ""
        if not self._output.guard.ready:
            return "guardian"
        if not self._angle_known:
            return "angle"
        return "polarity" if self.polarity is None else ""

    @property
    def sent_nm(self) -> float:
        return self._output.sent_nm

    @property
    def hands(self) -> HandSense:
        return self._watch.hands

    @property
    def now_ns(self) -> int:
        """The time of the last tick."""
        return self._now_ns or 0

    @property
    def next_turn_ns(self) -> int:
        """When the kernel driver may next be given a level."""
        return self._output.lease.updates.next_ns

    def arm(self) -> None:
        """The user's act. A fault must first be acknowledged with `disarm`."""
        if self.state is GateState.DISARMED and not self.closed:
            self.state = GateState.RAMPING
            if self.base.direct_drive:
                self.polarity = None

    def disarm(self) -> None:
        self.state, self.cause = GateState.DISARMED, ""
        self._let_go()

    def fault(self, cause: str) -> None:
        if self.state is not GateState.FAULTED:
            self.state, self.cause = GateState.FAULTED, cause
            self._let_go()

    def runaway(self, cause: str) -> None:
        """Fault on a movement that the torque does not explain."""
        self.forget_polarity()
        self.runaways += 1
        self.fault(cause)

    def forget_polarity(self) -> None:
        """Have it probed before any more torque passes."""
        self.polarity = None
        self.ramp_again()

    def set_range(self, range_rad: float) -> None:
        """Angles come on a new scale from here on."""
        if range_rad != self.base.range_rad:
            self.rim.rescale(range_rad / self.base.range_rad)
            self._refit(replace(self.base, range_rad=range_rad))

    def set_gain(self, gain: float) -> None:
        if gain != self.base.gain:
            peak_nm = self.base.peak_torque_nm * gain / self.base.gain
            self._refit(replace(self.base, peak_torque_nm=peak_nm, gain=gain))

    def pause(self, paused: bool) -> None:
        """Hold torque at zero while paused. It ramps in afterwards."""
        self._paused = paused
        if paused:
            self.ramp_again()

    def ramp_again(self) -> None:
        """Drop to zero and ramp in, as after a reset."""
        if self.armed:
            self.state = GateState.RAMPING
            self._let_go()

    def replace_output(self, kind: Callable[[Motor, Guard, Lease], Output]) -> Output:
        """Give the last stage to cert's trials, once. Every limit of the gate comes before it."""
        plain = self._output
        if type(plain) is not MotorOutput:
            raise ValueError("this gate's output has been replaced already")
        self.ramp_again()
        self._output = output = kind(plain.motor, plain.guard, plain.lease)
        return output

    def observe(self, now_ns: int, angle_rad: float | None, reported_ns: int) -> None:
        """Begin a tick with the rim's newest angle, or None if it has not reported yet."""
        self._keep_time(now_ns)
        self._mind_the_motor(now_ns)
        self._angle_known = angle_rad is not None and math.isfinite(angle_rad)
        if angle_rad is None:
            self.ramp_again()
        elif not self._angle_known:
            self.fault("the rim's angle was not a number")
        else:
            self.rim.update(now_ns, angle_rad, reported_ns)
            if self.armed and not self._paused:
                cause = self._watch.check(now_ns, self.sent_nm, self.polarity is not None)
                if cause:
                    self.runaway(cause)

    def request(self, torque_nm: float, impact_nm: float = 0.0, share: float = 1.0) -> float:
        """End a tick by offering a torque. Return the torque that the motor has now.

        `share` scales it after the cap, so that a fade is felt however much was asked.
        """
        step_ns, self._step_ns = self._step_ns, 0
        self.clipped = self.withheld = False
        if not self.armed:
            return 0.0
        if not (math.isfinite(torque_nm) and math.isfinite(impact_nm) and 0.0 <= share <= 1.0):
            self.fault("the torque asked for was not a number")
        elif self._paused or self.waiting_for in ("guardian", "angle"):
            self.ramp_again()
        elif step_ns and self._output.takes_torque():
            # No tick, no renewal: a request without `observe` is blind.
            try:
                self._pass(torque_nm, impact_nm, share, step_ns)
            except (ProbeFailed, DeviceError) as error:
                self.fault(str(error))
        return self.sent_nm

    def close(self) -> None:
        if not self.closed:
            self.disarm()
            self.closed = True
            self._output.close(self.now_ns)

    def _fit_to(self, base: Base) -> None:
        """The caps fall with the gain: it is anyone's to raise, and they must hold when it is."""
        self.base = base
        self.cap_nm = min(self._limits.cap_nm * base.gain, base.peak_torque_nm)
        self.safe_nm = min(self.cap_nm, SAFE_CAP_NM * base.gain)

    def _refit(self, base: Base) -> None:
        self._fit_to(base)
        self.ramp_again()
        self._watch_afresh()

    def _mind_the_motor(self, now_ns: int) -> None:
        try:
            self._output.lease.finish_letting_go(now_ns)
        except DeviceError as error:
            self.fault(str(error))
        if (trouble := self._output.beat(now_ns)) and self.armed:
            self.fault(trouble)

    def _keep_time(self, now_ns: int) -> None:
        gap_ns = 0 if self._now_ns is None else now_ns - self._now_ns
        self._now_ns = now_ns
        self._step_ns = max(gap_ns, 0)
        if gap_ns >= 20 * self._limits.stall_ns and self.armed:
            # Long enough for hands to have left the rim, so force must not simply come back.
            self.fault(f"the program stood still for {gap_ns / 1e9:.1f} s")
        elif not 0 <= gap_ns < self._stall_ns():
            probe = self._probe
            self.ramp_again()
            self._step_ns = 0
            if probe and self.armed:
                probe.interrupt(now_ns)
                self._probe = probe
        elif self._output.must_let_go(now_ns):
            self.ramp_again()

    def _stall_ns(self) -> int:
        """High torque may have lapsed in a long gap, and must not come back as a step."""
        stall_ns = self._limits.stall_ns
        return min(stall_ns, STALL_NS) if abs(self.sent_nm) > self.safe_nm else stall_ns

    def _pass(self, torque_nm: float, impact_nm: float, share: float, step_ns: int) -> None:
        if self.polarity is None:
            self._send(self._probe_torque_nm(self.now_ns), 1, step_ns)
            return
        limit_nm = self._follow_hands(self.now_ns, step_ns)
        wanted_nm = torque_nm + clamp(impact_nm, IMPACT_SHARE * self.cap_nm)
        self.clipped = abs(wanted_nm) > limit_nm
        ramp = min(self._ramped_ns / RAMP_NS, 1.0)
        self._ramped_ns += step_ns
        if ramp == 1.0:
            self.state = GateState.LIVE
        self._send(min(ramp, share) * clamp(wanted_nm, limit_nm), self.polarity, step_ns)

    def _probe_torque_nm(self, now_ns: int) -> float:
        if self._probe is None:
            self._probe = PolarityProbe(
                now_ns, self.rim, self.safe_nm, self.base.lightest_rim_kg_m2
            )
        torque_nm = self._probe.torque_nm(now_ns)
        if self._probe.polarity is not None:
            self.polarity = self._probe.polarity
            self._let_go()
        return torque_nm

    def _follow_hands(self, now_ns: int, step_ns: int) -> float:
        """Torque above the safe cap is passed only while something is seen to resist it."""
        if self.hands.held and self._output.takes_high_torque():
            self._limit_nm = min(self._limit_nm + HELD_RISE_NM_PER_S * step_ns / 1e9, self.cap_nm)
        else:
            self._limit_nm = self.safe_nm
        if (overdue_ns := now_ns - self.rim.reported_ns - SILENCE_BORNE_NS) > 0:
            # It sags from what is being sent. Hands give to that at once, which ends the silence.
            left = max(1.0 - step_ns / max(SILENCE_FADE_NS - overdue_ns, 1), 0.0)
            above_nm = min(self._limit_nm, abs(self._output.shaped_nm)) - self.safe_nm
            self._limit_nm = self.safe_nm + left * max(above_nm, 0.0)
        return self._limit_nm

    def _send(self, torque_nm: float, polarity: int, step_ns: int) -> None:
        # A late tick earns no larger step than the driver's own period would.
        step_ms = min(step_ns, self._output.lease.updates.period_ns) / 1e6
        most_change_nm = self._limits.slew_nm_per_ms * self.base.gain * step_ms  # as the caps fall
        peak_nm = self.base.peak_torque_nm
        taken = self._output.send(self.now_ns, torque_nm, most_change_nm, peak_nm, polarity)
        self.withheld = not taken

    def _let_go(self) -> None:
        self._ramped_ns, self._probe = 0, None
        self._watch_afresh()
        try:
            self._output.let_go(self.now_ns)
        except DeviceError as error:
            self.fault(str(error))

    def _watch_afresh(self) -> None:
        self._watch = MovementWatch(self.now_ns, self.rim, self.base.mechanics, self.base.range_rad)
