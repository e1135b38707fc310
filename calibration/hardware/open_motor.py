"""Puts a wheel's motor behind a gate, from what the tables, the profile and the user say of it."""

import math
from dataclasses import replace
from typing import NamedTuple

import msgspec

from calibration.hardware.high_torque_record import is_cleared
from calibration.profile.schema import DEFAULT_RANGE_DEG, Profile, ProfileError
from drivers.device import DeviceError, Identity
from drivers.discovery import sysfs, table, user_tables
from drivers.emulated.guardian import EmulatedGuardian
from drivers.emulated.wheel import EmulatedWheel
from drivers.motor.evdev import EvdevMotor
from drivers.motor.protocol import UpdatePolicy
from drivers.safety.gate import SAFE_CAP_NM, UNKNOWN_PEAK_NM, Base, Gate, TorqueLimits
from drivers.safety.guardian_link import GuardianLink
from drivers.safety.output import Guard
from drivers.safety.rim_motion import Mechanics

# Estimates. A rim that seems lighter has more torque behind it than was stated. A measurement is
# surer than the gate's probe, and so can let a lighter one pass.
LIGHTEST_RIM_KG_M2 = {"direct": 0.015, None: 0.015, "belt": 0.006, "gear": 0.0}
LIGHTEST_MEASURED_RIM_KG_M2 = 0.005
LEAST_GAIN = 0.01


class TorqueOptions(msgspec.Struct, frozen=True):
    """What the command line says; it goes before the profile."""

    max_torque_nm: float | None = None
    peak_torque_nm: float | None = None
    weighs_rim: bool = False  # the command measures the rim's inertia itself
    # Only for cert's fixture. A locked shaft cannot be probed, so this is as it was just found.
    locked_polarity: int | None = None


class Nameplate(NamedTuple):
    """What is known of a base without measuring it."""

    mechanism: str | None
    torques_nm: tuple[float, ...]  # of each base that it could be
    polarity: int | None
    policy: UpdatePolicy
    weakest_nm: float = 0.0  # of those whose torque is known, or else of its kind
    gain: float = 1.0  # of its kernel driver, just now
    limits_conditions: bool = True


def nameplate(identity: Identity) -> Nameplate:
    gain = sysfs.read_gain(identity)
    return _listed(identity)._replace(
        gain=1.0 if gain is None else usable_gain(gain),
        limits_conditions=sysfs.kernel_driver(identity).limits_conditions,
    )


def usable_gain(gain: float) -> float:
    return max(gain, LEAST_GAIN)


def about_gain(gain: float) -> str:
    advice = " For the whole cap, set it to 100%." if gain < 1.0 else ""
    return (
        f"The wheel's driver has its gain at {gain:.0%}, and the torque cap follows that.{advice} "
        "After changing it, run `rig calibrate --only force`."
    )


def about_rating(identity: Identity, profile: Profile, options: TorqueOptions) -> str:
    """Say so if a base may be counted as stronger than it is, since its force is then weak."""
    plate = nameplate(identity)
    if options.peak_torque_nm or profile.wheel.peak_torque_nm or len(set(plate.torques_nm)) == 1:
        return ""
    return (
        f"The id of {identity.name} does not give its torque, so it counts as the strongest base "
        f"it could be: {peak_torque_nm(plate, None):g} Nm. If it is weaker, so is all its force. "
        "Give its rated torque with --peak-torque-nm, or once and for all in `rig calibrate`."
    )


def _listed(identity: Identity) -> Nameplate:
    policy, model = table.update_policy(identity.driver), user_tables.lookup(identity)
    if model is None or model.kind != "wheel":
        return Nameplate(None, (), None, policy)
    torques_nm = tuple(nm for nm in model.peak_torques_nm if not isinstance(nm, str))
    known = model.peak_torque_nm is not None
    weakest_nm = min(torques_nm, default=table.weakest_direct_nm() * (model.mechanism == "direct"))
    return Nameplate(
        model.mechanism, torques_nm if known else (), model.polarity, policy, weakest_nm
    )


def peak_torque_nm(plate: Nameplate, stated_nm: float | None) -> float:
    """Return the torque that a full level counts as. Too low a figure would lift the cap."""
    if stated_nm is None:
        return max(plate.torques_nm, default=UNKNOWN_PEAK_NM)
    return max(stated_nm, min(plate.torques_nm, default=plate.weakest_nm))


def describe(plate: Nameplate, profile: Profile, options: TorqueOptions) -> Base:
    peak_nm = peak_torque_nm(plate, options.peak_torque_nm or profile.wheel.peak_torque_nm)
    wheel = profile.wheel.at_peak(peak_nm * plate.gain)
    is_doubted = peak_nm < peak_torque_nm(plate, None)
    direction = profile.axes.steering.direction if profile.axes.steering else 0
    base = Base(
        peak_torque_nm=peak_nm * plate.gain,
        polarity=direction * (wheel.polarity or plate.polarity or 0) or None,
        direct_drive=plate.mechanism in ("direct", None),
        range_rad=math.radians(wheel.range_deg or DEFAULT_RANGE_DEG),
        policy=plate.policy,
        mechanics=Mechanics.estimate(
            plate.mechanism, wheel.inertia_kg_m2, wheel.friction_nm, wheel.delay_s
        ),
        gain=plate.gain,
        lightest_rim_kg_m2=_lightest_rim_kg_m2(plate, profile, options) if is_doubted else 0.0,
        limits_conditions=plate.limits_conditions,
    )
    if options.locked_polarity is None:
        return base
    return replace(base, polarity=options.locked_polarity, direct_drive=False, lightest_rim_kg_m2=0)


def _lightest_rim_kg_m2(plate: Nameplate, profile: Profile, options: TorqueOptions) -> float:
    """A gear wheel is spared: none is that strong, and its backlash seems light."""
    measured_kg_m2 = 0.0 if options.weighs_rim else profile.wheel.inertia_kg_m2
    lightest_kg_m2 = LIGHTEST_RIM_KG_M2[plate.mechanism]
    if measured_kg_m2 is None:
        return lightest_kg_m2
    return min(lightest_kg_m2, max(0.5 * measured_kg_m2, LIGHTEST_MEASURED_RIM_KG_M2))


def limits(
    profile: Profile, options: TorqueOptions, identity: Identity | None = None
) -> TorqueLimits:
    """`identity` is the real wheel's, if there is one: it may have passed the fail-safe check."""
    cap_nm = options.max_torque_nm or profile.wheel.max_torque_nm or SAFE_CAP_NM
    allowed = profile.wheel.high_torque_acknowledged
    if cap_nm > SAFE_CAP_NM and not allowed:
        allowed = identity is not None and is_cleared(identity)
    if cap_nm > SAFE_CAP_NM and not allowed:
        raise ProfileError(
            f"A cap of {cap_nm:g} Nm is above {SAFE_CAP_NM:g} Nm, and a wheel that strong can "
            "break a wrist. First let this wheel pass `rig cert --only fail-safe`, or accept the "
            "risk with `high_torque_acknowledged = true` under [wheel] "
            f"in {profile.source or 'a profile'}."
        )
    return TorqueLimits(cap_nm, allowed, stall_ns=profile.safety.stall_ms * 1_000_000)


def open_gate(
    identity: Identity, profile: Profile, options: TorqueOptions, guardian: GuardianLink
) -> Gate:
    """Open a real wheel's motor. This waits on USB transfers, so keep it out of a tick."""
    base = describe(nameplate(identity), profile, options)
    allowed = limits(profile, options, identity)
    motor = EvdevMotor(identity.node)
    try:
        gate = Gate(motor, guardian, base, allowed)
    except DeviceError:
        motor.close()
        raise
    guardian.watch(identity.node, motor.effect_id)
    return gate


def open_emulated_gate(
    wheel: EmulatedWheel, profile: Profile, options: TorqueOptions, guardian: GuardianLink | None
) -> Gate:
    """Without a guardian process, as on the virtual clock, the wheel's time drives one."""
    model, motor = wheel.model, wheel.open_motor()
    guard: Guard
    if guardian:
        with wheel.open_remote_motor() as handle:
            guardian.watch("", motor.effect_id, [handle.fileno()])
        guard = guardian
    else:
        guard = EmulatedGuardian(wheel, motor.effect_id, profile.safety.heartbeat_ms * 1_000_000)
    plate = Nameplate(model.mechanism, (model.peak_torque_nm,), None, model.policy)
    plate = plate._replace(gain=model.driver.gain, limits_conditions=model.driver.limits_conditions)
    return Gate(motor, guard, describe(plate, profile, options), limits(profile, options))
