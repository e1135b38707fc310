"""Cert's two trials of a motor: the device's own effects, and a force that is left to expire.

They take the place of the gate's last stage. Torque still comes only from the gate, through the
same lease, so an effect is capped, paced, leased and guarded as the constant force is.
"""

from drivers.device import DeviceError
from drivers.motor.protocol import CONDITIONS, Motor
from drivers.safety.gate import Gate, GateState
from drivers.safety.output import MotorOutput

ABANDONED_NS = 500_000_000


class EffectTrials:
    """What cert may do beyond asking for a torque. It gives no way to the gate or the motor."""

    def __init__(self, gate: Gate) -> None:
        self._gate, self._output = gate, gate.replace_output(_TrialOutput)

    @property
    def abandoned(self) -> bool:
        return self._output.abandoned_ns is not None

    def load_effect(self, kind: str | None) -> None:
        """Upload one of the device's own effects in place of the last. Torque ramps in again.

        This waits on USB transfers. Raises DeviceError if the device refuses.
        """
        gate, output = self._gate, self._output
        gate.ramp_again()
        output.close_effect()
        if kind in CONDITIONS and not gate.base.limits_conditions:
            raise DeviceError(f"the wheel's driver cannot hold its {kind} to the cap")
        if kind and not gate.closed:
            output.open_effect(kind)

    def use_effect(self) -> None:
        """Make requests set the loaded effect's strength, until `use_constant` or a let-go."""
        output = self._output
        if output.effect and not output.on_effect and self._is_live():
            self._switch_to(output.effect)

    def use_constant(self) -> None:
        if self._output.on_effect:
            self._switch_to(self._output.motor)

    def abandon(self, to_guardian: bool = False) -> None:
        """Leave the force as a program that froze would, or on a loaded effect, one that died.

        That shows whether the wheel ends it unaided. Heartbeats go on unless it is `to_guardian`,
        and the gate lets go after half a second or at any stall or fault.
        """
        if self._is_live() and abs(self._gate.sent_nm) <= self._gate.safe_nm:
            self._output.abandon(self._gate.now_ns, to_guardian)

    def end(self) -> None:
        """Let go of the force, abandoned or not. Torque ramps in again."""
        self._gate.ramp_again()

    def _is_live(self) -> bool:
        return self._gate.state is GateState.LIVE and not self.abandoned

    def _switch_to(self, motor: Motor) -> None:
        try:
            self._output.switch_to(motor, self._gate.now_ns)
        except DeviceError as error:
            self._gate.fault(str(error))


class _TrialOutput(MotorOutput):
    effect: Motor | None = None  # on a handle of its own
    on_effect = False
    abandoned_ns: int | None = None
    _guardian_on_trial = False

    def open_effect(self, kind: str) -> None:
        self.effect = self.motor.open_effect(kind)
        self.guard.cover(self.effect.effect_id)

    def close_effect(self) -> None:
        effect, self.effect, self.on_effect = self.effect, None, False
        if effect:
            effect.close()
            self.lease.forget(effect, self.motor)

    def switch_to(self, motor: Motor, now_ns: int) -> None:
        self.on_effect, self.sent_nm, self.shaped_nm = motor is not self.motor, 0.0, 0.0
        self.lease.move_to(motor, now_ns)

    def abandon(self, now_ns: int, to_guardian: bool) -> None:
        self.abandoned_ns, self._guardian_on_trial = now_ns, to_guardian
        if self.on_effect:
            self.close_effect()

    def takes_torque(self) -> bool:
        return self.abandoned_ns is None

    def takes_high_torque(self) -> bool:
        return not self.on_effect

    def beat(self, now_ns: int) -> str | None:
        return None if self._guardian_on_trial else super().beat(now_ns)

    def must_let_go(self, now_ns: int) -> bool:
        return self.abandoned_ns is not None and now_ns - self.abandoned_ns >= ABANDONED_NS

    def let_go(self, now_ns: int) -> None:
        was_abandoned = self.abandoned_ns is not None
        self.abandoned_ns, self._guardian_on_trial = None, False
        if self.on_effect:
            self.switch_to(self.motor, now_ns)
        super().let_go(now_ns)
        if was_abandoned:
            self.lease.clear(now_ns)

    def close(self, now_ns: int) -> None:
        self.close_effect()
        super().close(now_ns)
