"""A game's effects as a ForceSource: summed, scaled to the cap, and given the profile's feel."""

import math

from calibration.profile.schema import Profile
from drivers.safety.force_loop import LONGEST_WAIT_NS, Force, RimState
from drivers.safety.gate import RAMP_NS, SAFE_CAP_NM, Base, Gate
from drivers.safety.output import clamp
from drivers.virtual import effects
from drivers.virtual.effects import CONDITIONS, WAVES, GameEffect
from drivers.virtual.playback import Playback
from rig.bridge.settings import GameSettings
from rig.ffb.chain import HANDS_ON_DAMPING_LIMIT, ForceChain
from rig.ffb.deadband import Deadband
from rig.ffb.stability import Stability
from rig.protocol.bridge_frame import EFFECT_GROUPS

# A frozen game says nothing, and its endless effects would pull for ever.
# The fade is short of 0.2 s, since a slow base takes its last step an update later.
SILENCE_BORNE_NS, SILENCE_FADE_NS = 1_000_000_000, 185_000_000
# What counts as a full measure is up to a wheel's firmware. These are our own figures.
FULL_SPEED_RAD_S = math.tau
FULL_FRICTION_RAD_S = 0.5
FULL_ACCELERATION_RAD_S2, ACCELERATION_SMOOTHING_S = 200.0, 0.03
AT_FULL_FORCE = 0.99
DIRECTED = ("constant", "ramp", "periodic", "rumble")


class GameForce:
    """The attributes that are not given tell of the last force, for the log."""

    def __init__(self, profile: Profile, settings: GameSettings) -> None:
        self.playback = Playback()
        self.settings = settings
        self.parts_nm = dict.fromkeys((*EFFECT_GROUPS, "soft_lock", "damping", "deadband"), 0.0)
        self.presence = 1.0  # what is left of the forces that a silent game may not keep
        self.at_full_force = False
        self._profile = profile
        self._now_ns, self._smooth_rad_s = 0, 0.0
        self._base: Base | None = None
        self._half_range_rad = 0.0
        self._unknown_base = Base()

    def fit_to(self, gate: Gate | None, range_deg: float) -> None:
        """Call it before `force`. `range_deg` is the rotation that fills the game's axis."""
        base, half_range_rad = (
            gate.base if gate else self._unknown_base,
            math.radians(range_deg) / 2,
        )
        if base is self._base and half_range_rad == self._half_range_rad:
            return
        self._base, self._half_range_rad = base, half_range_rad
        self._cap_nm = cap_nm = gate.cap_nm if gate else SAFE_CAP_NM
        feel = self._profile.feel
        self._stability = Stability.of(base, HANDS_ON_DAMPING_LIMIT)
        self._chain = ForceChain(feel, self._stability, cap_nm, cap_nm, half_range_rad)
        self._deadband = Deadband(self._profile.wheel, base, feel.deadband_compensation)
        self._shortest_period_ms = 2 * max(1e3 / base.policy.updates_per_s, LONGEST_WAIT_NS / 1e6)

    def force(self, now_ns: int, rim: RimState) -> Force:
        step_ns, self._now_ns = max(now_ns - self._now_ns, 0), now_ns
        full_nm = self._cap_nm * self._profile.feel.strength * self.settings.strength
        shares = dict.fromkeys(EFFECT_GROUPS, 0.0)
        conditions = self._add_directed(shares, now_ns, step_ns)
        damping = self._chain.damping_nm_s_per_rad(rim, step_ns / 1e9)
        damping = self._add_conditions(shares, conditions, rim, step_ns / 1e9, full_nm, damping)
        total = sum(shares.values())
        self.at_full_force |= abs(total) >= AT_FULL_FORCE
        torque_nm = full_nm * clamp(total, 1.0)
        # What resists movement is left out of it: amplified about zero, it would ring.
        resisting = shares["damper"] + shares["friction"] + shares["inertia"]
        extra_nm = self._deadband.extra_nm(full_nm * clamp(total - resisting, 1.0))
        centre_rad, stiffness = self._chain.soft_lock(rim)
        parts = self.parts_nm
        for group, share in shares.items():
            parts[group] = full_nm * share
        parts["soft_lock"] = stiffness * (centre_rad - rim.angle_rad)
        parts["damping"], parts["deadband"] = -damping * rim.speed_rad_s, extra_nm
        return Force(self.playback.made_ns, torque_nm + extra_nm, centre_rad, stiffness, damping)

    def _gain(self, group: str) -> float:
        gain: float = getattr(self.settings.gains, group)
        return gain * self.playback.gain

    def _add_directed(
        self, shares: dict[str, float], now_ns: int, step_ns: int
    ) -> list[GameEffect]:
        """Add the effects that push of their own accord. Return the conditions that are playing."""
        conditions, is_pushing = [], False
        for playing in self.playback.playing:
            effect = playing.effect
            if (elapsed_ms := playing.elapsed_ms(now_ns)) is None:
                continue
            if effect.kind in CONDITIONS:
                conditions.append(effect)
                is_pushing |= _pushes_outward(effect)
            else:
                group = "periodic" if effect.kind in WAVES else effect.kind
                shares[group] += effects.timed_force(playing, elapsed_ms, self._shortest_period_ms)
                is_pushing = True
        self._follow_silence(now_ns, step_ns, is_pushing)
        self.at_full_force = self.presence == 1.0 and abs(shares["constant"]) >= AT_FULL_FORCE
        for group in DIRECTED:
            shares[group] *= self._gain(group)
        scale = -1.0 if self.settings.invert else 1.0
        if self.presence < 1.0:  # From the cap down, so that it is felt however much was asked.
            overdrive = max(self._profile.feel.strength * self.settings.strength, 1.0)
            scale *= self.presence / max(overdrive * abs(sum(shares.values())), 1.0)
        for group in DIRECTED:
            shares[group] *= scale
        return conditions

    def _follow_silence(self, now_ns: int, step_ns: int, is_pushing: bool) -> None:
        """A force that has faded comes back as a ramp. A new one after a quiet time is whole."""
        most = 1.0 - (now_ns - self.playback.heard_ns - SILENCE_BORNE_NS) / SILENCE_FADE_NS
        rising = min(self.presence + step_ns / RAMP_NS, 1.0)
        self.presence = max(min(most, rising), 0.0) if is_pushing else 1.0

    def _add_conditions(
        self,
        shares: dict[str, float],
        conditions: list[GameEffect],
        rim: RimState,
        step_s: float,
        full_nm: float,
        damping: float,
    ) -> float:
        """Add as much of them as this wheel bears without ringing. Return the damping to add."""
        smoothing = min(step_s / ACCELERATION_SMOOTHING_S, 1.0)
        self._smooth_rad_s += smoothing * (rim.speed_rad_s - self._smooth_rad_s)
        autocenter = self.playback.autocenter * self._gain("autocenter")
        if not (conditions or autocenter):
            return damping
        slopes = dict.fromkeys(CONDITIONS, 0.0)
        for effect in conditions:
            slopes[effect.kind] += effects.steepest_slope(effect) * self._gain(effect.kind)
        stiffest, most_damping = self._stability
        stiffness = full_nm * (slopes["spring"] + autocenter) / self._half_range_rad
        stiff = _share_within(stiffness, stiffest)
        # A spring behind a delay feeds a swing, and is stable only with its share of damping.
        needed = stiff * stiffness / stiffest * min(HANDS_ON_DAMPING_LIMIT, most_damping)
        damping = max(damping, needed)
        viscosity = full_nm * (
            slopes["damper"] / FULL_SPEED_RAD_S
            + slopes["inertia"] / (FULL_ACCELERATION_RAD_S2 * ACCELERATION_SMOOTHING_S)
        )
        viscous = _share_within(viscosity, most_damping - damping)
        # Friction keeps its level, and takes more speed to reach it.
        spare = most_damping - damping - viscous * viscosity
        grip = _share_within(full_nm * slopes["friction"] / FULL_FRICTION_RAD_S, spare)

        position = clamp(-rim.angle_rad / self._half_range_rad, 1.0)
        acceleration_rad_s2 = (rim.speed_rad_s - self._smooth_rad_s) / ACCELERATION_SMOOTHING_S
        measures = {
            "spring": (position, stiff),
            "damper": (-rim.speed_rad_s / FULL_SPEED_RAD_S, viscous),
            "friction": (-grip * rim.speed_rad_s / FULL_FRICTION_RAD_S, 1.0),
            "inertia": (-acceleration_rad_s2 / FULL_ACCELERATION_RAD_S2, viscous),
        }
        for effect in conditions:
            measure, share = measures[effect.kind]
            share *= self._gain(effect.kind) * (self.presence if _pushes_outward(effect) else 1.0)
            shares[effect.kind] += share * effects.condition_force(effect, clamp(measure, 1.0))
        shares["autocenter"] = stiff * effects.autocenter_force(autocenter, position)
        return damping


def _pushes_outward(effect: GameEffect) -> bool:
    """Whether a condition can drive the rim, where the usual ones only resist or centre it."""
    condition = effect.condition
    if effect.kind == "spring":
        return min(condition.left_coeff, condition.right_coeff) < 0
    return condition.centre != 0  # It then pushes a rim that stands still.


def _share_within(wanted: float, most: float) -> float:
    return 1.0 if wanted <= max(most, 0.0) else max(most, 0.0) / wanted
