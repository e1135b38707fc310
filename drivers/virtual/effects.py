"""The force of each effect that a game can send, as a share of full force, positive to the left.

The fields are those of the kernel's `struct ff_effect`, and any value that it can hold is taken.
Where drivers differ, this follows ff-memless for envelopes, new-lg4ff for ramps and waves, and
SDL and Wine for phase.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import msgspec

FULL, FULL_UNSIGNED, CYCLE = 0x7FFF, 0xFFFF, 0x10000
LEFT, RIGHT = 0x4000, 0xC000
RUMBLE_PERIOD_MS = 50  # as the kernel renders a rumble on a wheel
# A spring with a negative coefficient pushes the rim outward, and nothing but a stop ends that.
MOST_OUTWARD = 0.25
MOST_AUTOCENTER = 0.25  # Firmware decides this on a real wheel, so the figure is our own.

WAVES: dict[str, Callable[[float], float]] = {
    "sine": lambda cycle: math.sin(math.tau * cycle),
    "square": lambda cycle: 1.0 if cycle < 0.5 else -1.0,
    "triangle": lambda cycle: 4.0 * abs(cycle - 0.5) - 1.0,
    "saw_up": lambda cycle: 2.0 * cycle - 1.0,
    "saw_down": lambda cycle: 1.0 - 2.0 * cycle,
}
CONDITIONS = ("spring", "damper", "friction", "inertia")
KINDS = ("constant", "ramp", *WAVES, *CONDITIONS, "rumble")


class Envelope(NamedTuple):
    attack_ms: int = 0
    attack_level: int = 0
    fade_ms: int = 0
    fade_level: int = 0


class Condition(NamedTuple):
    right_saturation: int = 0
    left_saturation: int = 0
    right_coeff: int = 0
    left_coeff: int = 0
    deadband: int = 0
    centre: int = 0


class GameEffect(msgspec.Struct, frozen=True, array_like=True, gc=False):
    kind: str  # one of KINDS
    level: int = 0  # also a ramp's start, a wave's magnitude and a rumble's strong motor
    direction: int = LEFT
    length_ms: int = 0  # 0 is endless
    delay_ms: int = 0
    end_level: int = 0  # also a rumble's weak motor
    offset: int = 0
    period_ms: int = 0
    phase: int = 0
    envelope: Envelope = Envelope()
    condition: Condition = Condition()


class Playing(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The kernel keeps no time for a uinput device, so delays, lengths and counts are kept here."""

    effect: GameEffect
    started_ns: int
    count: int = 1
    cycles: float = 0.0  # how far a wave had come when an update restarted it

    def rounds_left(self, now_ns: int) -> int:
        effect = self.effect
        if not effect.length_ms:
            return self.count
        round_ns = (effect.delay_ms + effect.length_ms) * 1_000_000
        return max(self.count - max(now_ns - self.started_ns, 0) // round_ns, 0)

    def elapsed_ms(self, now_ns: int) -> float | None:
        """Return the time since this round's delay ended, or None while it gives no force."""
        effect, since_ms = self.effect, max(now_ns - self.started_ns, 0) / 1e6
        if effect.length_ms:
            done, since_ms = divmod(since_ms, effect.delay_ms + effect.length_ms)
            if done >= self.count:
                return None
        return since_ms - effect.delay_ms if since_ms >= effect.delay_ms else None

    def cycles_at(self, elapsed_ms: float) -> float:
        effect = self.effect
        period_ms = RUMBLE_PERIOD_MS if effect.kind == "rumble" else effect.period_ms
        return (self.cycles + elapsed_ms / period_ms) % 1.0 if period_ms else 0.0

    def updated(self, effect: GameEffect, now_ns: int) -> "Playing":
        """An update restarts the delay, the length and the envelope, and keeps a wave's phase."""
        cycles = self.cycles_at(self.elapsed_ms(now_ns) or 0.0)
        return Playing(effect, now_ns, self.rounds_left(now_ns), cycles)


def timed_force(playing: Playing, elapsed_ms: float, shortest_period_ms: float = 1.0) -> float:
    """Return the force of a constant, a ramp, a wave or a rumble.

    A wave that is too quick for the motor gives only its offset. Sampled, it would come out as a
    slow beat at full strength.
    """
    effect = playing.effect
    if effect.kind == "rumble":  # It has no direction, and SDL's 0 would silence it.
        size = effect.level / 3.0 + effect.end_level / 6.0
        return size / FULL * WAVES["sine"](playing.cycles_at(elapsed_ms))
    if effect.kind == "constant":
        level = _enveloped(effect, effect.level, elapsed_ms)
    elif effect.kind == "ramp":
        level = _enveloped(effect, _ramp_level(effect, elapsed_ms), elapsed_ms)
    else:
        level = float(effect.offset)
        if effect.period_ms >= shortest_period_ms:
            cycle = (playing.cycles_at(elapsed_ms) + effect.phase / CYCLE) % 1.0
            level += _enveloped(effect, effect.level, elapsed_ms) * WAVES[effect.kind](cycle)
    return level / FULL * math.sin(math.tau * effect.direction / CYCLE)


def condition_force(effect: GameEffect, measure: float) -> float:
    """`measure` runs from -1 (left) to 1 (right): position, speed, its sign, or acceleration."""
    condition = effect.condition
    off_centre, band = measure - condition.centre / FULL, condition.deadband / FULL_UNSIGNED
    if off_centre > band:
        beyond, coeff, limit = off_centre - band, condition.right_coeff, condition.right_saturation
    elif off_centre < -band:
        beyond, coeff, limit = off_centre + band, condition.left_coeff, condition.left_saturation
    else:
        return 0.0
    most = limit / FULL_UNSIGNED
    if coeff < 0:  # The other three would feed every movement of the rim.
        most = min(most, MOST_OUTWARD) if effect.kind == "spring" else 0.0
    return max(-most, min(most, coeff / FULL * beyond))


def steepest_slope(effect: GameEffect) -> float:
    """Return the most that a condition's resistance rises for each unit of its measure."""
    return max(effect.condition.right_coeff, effect.condition.left_coeff, 0) / FULL


def autocenter_force(strength: float, position: float) -> float:
    return strength * max(-MOST_AUTOCENTER, min(MOST_AUTOCENTER, position))


def _ramp_level(effect: GameEffect, elapsed_ms: float) -> float:
    envelope = effect.envelope
    if not effect.length_ms or elapsed_ms <= envelope.attack_ms:
        return effect.level
    span_ms = effect.length_ms - envelope.attack_ms - envelope.fade_ms
    done = min((elapsed_ms - envelope.attack_ms) / span_ms, 1.0) if span_ms > 0 else 1.0
    return effect.level + done * (effect.end_level - effect.level)


def _enveloped(effect: GameEffect, level: float, elapsed_ms: float) -> float:
    envelope, left_ms = effect.envelope, effect.length_ms - elapsed_ms
    if elapsed_ms < envelope.attack_ms:
        edge, share = envelope.attack_level, elapsed_ms / envelope.attack_ms
    elif effect.length_ms and left_ms < envelope.fade_ms:
        edge, share = envelope.fade_level, left_ms / envelope.fade_ms
    else:
        return level
    edge = min(edge, FULL)
    size = edge + (abs(level) - edge) * share
    return -size if level < 0 else size
