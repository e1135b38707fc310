"""Effects with any field that the kernel lets through, and their forces worked out another way.

The waves are scipy's, and every line is drawn through its corners by `np.interp`.
"""

import numpy as np
from hypothesis import strategies as st
from scipy import signal

from drivers.virtual.effects import Condition, Envelope, GameEffect

SHAPES = {
    "sine": np.sin,
    "square": signal.square,
    "triangle": lambda angle: -signal.sawtooth(angle, 0.5),
    "saw_up": signal.sawtooth,
    "saw_down": lambda angle: signal.sawtooth(angle, 0.0),
}
TIMED = ["constant", "ramp", "rumble", *SHAPES]
RESISTING = ["spring", "damper", "friction", "inertia"]

signed = st.sampled_from([-32768, 0, 32767]) | st.integers(-32768, 32767)
unsigned = st.sampled_from([0, 32768, 65535]) | st.integers(0, 65535)
times_ms = st.integers(0, 900) | unsigned
directions = st.sampled_from([0x4000, 0xC000]) | unsigned


def timed_effects(kind):
    levels = unsigned if kind == "rumble" else signed
    envelopes = st.builds(Envelope, times_ms, unsigned, times_ms, unsigned)
    return st.builds(
        GameEffect, st.just(kind), levels, directions, times_ms, times_ms, levels, signed,
        times_ms, unsigned, envelopes, st.just(Condition()),
    )  # fmt: skip


conditions = st.builds(
    Condition, unsigned, unsigned, signed, signed, st.integers(0, 9000) | unsigned, signed
)


def timed_share(effect, count, since_ms, shortest_period_ms=1):
    """Return the force this long after a play."""
    length_ms = effect.length_ms or np.inf
    starts_ms = [effect.delay_ms + n * (effect.delay_ms + effect.length_ms) for n in range(count)]
    begun_ms = [
        start for start in starts_ms[: count if effect.length_ms else 1] if start <= since_ms
    ]
    if not begun_ms or (t := since_ms - begun_ms[-1]) >= length_ms:
        return 0.0
    if effect.kind == "rumble":
        return (2 * effect.level + effect.end_level) / 6 * np.sin(2 * np.pi * t / 50) / 32767
    attack_ms, attack_level, fade_ms, fade_level = effect.envelope
    level = effect.level
    if effect.kind == "ramp" and effect.length_ms:
        corners_ms = [attack_ms, max(length_ms - fade_ms, attack_ms + 1e-9)]
        level = np.interp(t, corners_ms, [level, effect.end_level])
    size = abs(level)
    if t < attack_ms:
        size = np.interp(t, [0, attack_ms], [min(attack_level, 32767), size])
    elif effect.length_ms and fade_ms:
        size = np.interp(t, [length_ms - fade_ms, length_ms], [size, min(fade_level, 32767)])
    level = -size if level < 0 else size
    if effect.kind in SHAPES and effect.period_ms < shortest_period_ms:
        level = effect.offset
    elif effect.kind in SHAPES:
        angle = 2 * np.pi * (t / effect.period_ms + effect.phase / 65536)
        level = effect.offset + level * SHAPES[effect.kind](angle)
    return level * np.sin(np.radians(effect.direction * 360 / 65536)) / 32767


def condition_share(kind, condition, measure):
    """In the kernel's own units, in which an axis runs from -32767 to 32767."""
    place, half_band = 32767 * measure - condition.centre, condition.deadband / 2
    force = 0.0
    for beyond, coeff, saturation in (
        (max(place - half_band, 0), condition.right_coeff, condition.right_saturation),
        (min(place + half_band, 0), condition.left_coeff, condition.left_saturation),
    ):
        most = saturation / 2 if coeff >= 0 else min(saturation / 2, 8192 * (kind == "spring"))
        force += np.clip(coeff * beyond / 32767, -most, most)
    return force / 32767
