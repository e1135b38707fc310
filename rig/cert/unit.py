"""Opening one unit and its instruments, and noting all that could flatter it."""

import zlib
from contextlib import ExitStack
from dataclasses import replace as changed
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from calibration.cert.device_under_test import DeviceUnderTest, Operator
from calibration.cert.emulated import EmulatedOperator, EmulatedUnit
from calibration.cert.faults import emulated_model, with_faults
from calibration.cert.labels import Labels
from calibration.cert.plan import GENERIC, MECHANISMS, CertPlan, load_plan, plan_names
from calibration.cert.request import CertRequest
from calibration.cert.sensors import open_sensors
from calibration.profile.layering import own_profile
from calibration.profile.schema import DEFAULT_RANGE_DEG, Axes, Profile
from calibration.profile.store import read_profile
from drivers.device import Identity
from drivers.discovery import user_tables
from drivers.safety.gate import SAFE_CAP_NM
from rig.cert.hardware import RealUnit
from rig.cert.options import CertOptions, Emulation, Job
from rig.errors import UsageError
from rig.terminal.console import has_keyboard, printable


class ReadyUnit(NamedTuple):
    unit: DeviceUnderTest
    operator: Operator | None
    request: CertRequest


def open_unit(stack: ExitStack, job: Job, labels: Labels, person: Operator) -> ReadyUnit:
    """Everything that it opens is closed with `stack`."""
    options, emulation = job.options, job.emulation
    notes = ["Unattended: checks that need an operator are skipped."] if options.unattended else []
    unit: DeviceUnderTest
    if emulation:
        unit = emulated = _emulated_unit(options, emulation, labels)
        person = EmulatedOperator(emulated, emulated.rig.wheel.model.seed)
    else:
        unit = real = RealUnit(stack, options.profile, options.torque)
        require_consent(job)
        notes += real.notes
    notes += _profile_notes(unit.profile) + _unused_figures(unit, options)
    plan = plan_for(unit.identity, emulation.mechanism if emulation else None, options, notes)
    if plan.own_checks != job.request.plan.own_checks:
        raise UsageError("The plan's own checks have changed since this began. Start again.")
    sensors = open_sensors(stack, job.sensors, unit.open_instrument, unit.clock)
    request = changed(job.request, plan=plan, notes=tuple(notes), labels=labels, sensors=sensors)
    return ReadyUnit(unit, None if options.unattended else person, request)


def require_consent(job: Job) -> None:
    """To force on a real wheel."""
    options = job.options
    if not (options.unattended or has_keyboard()):
        raise UsageError("There is no keyboard for the operator here. Add --unattended and --arm.")
    if options.unattended and not options.arm and "direction" in job.request.names:
        raise UsageError(
            "These checks turn the rim, and nobody is there to agree to it. Clear the rim of "
            "hands and cables, and add --arm."
        )


def _emulated_unit(options: CertOptions, emulation: Emulation, labels: Labels) -> EmulatedUnit:
    """A serial always gives the same wheel. Another trial or operator gives other noise."""
    seed, file = options.seed + zlib.crc32(labels.unit.encode()), emulation.file
    model = file.unit(seed) if file else emulated_model(emulation.mechanism, seed=seed)
    model = with_faults(model, emulation.mechanism, emulation.faults)
    if labels.trial:
        model = replace(model, seed=zlib.crc32(f"{seed} {labels.trial} {labels.operator}".encode()))
    range_deg = file.range_deg if file else DEFAULT_RANGE_DEG
    unit = EmulatedUnit(
        emulation.mechanism,
        emulation.faults,
        seed,
        options.profile,
        options.torque,
        model,
        range_deg,
    )
    if not unit.inputs or unit.profile.axes.steering is None:
        raise UsageError(f"{unit.profile.source} binds no steering to the emulated wheel.")
    return unit


def _profile_notes(profile: Profile) -> list[str]:
    path = Path(profile.source)
    own = own_profile(read_profile(path)) if profile.source else Profile()
    if own.axes == Axes() and own.wheel.polarity is None:
        return []
    return [
        f"Angles, pedal travel and polarity are judged against the profile {printable(path.stem)}, "
        "so a fault that it makes up for does not show."
    ]


def _unused_figures(unit: DeviceUnderTest, options: CertOptions) -> list[str]:
    notes, wheel, peak_nm = [], unit.profile.wheel, unit.describe().peak_torque_nm
    source = unit.profile.source
    range_deg = own_profile(read_profile(Path(source))).wheel.range_deg if source else None
    if range_deg not in (None, unit.range_deg):
        notes.append(
            f"The profile's range of {range_deg:g} degrees is not used: the wheel is tested "
            f"at its own {unit.range_deg:g}."
        )
    stated_nm = options.torque.peak_torque_nm or wheel.peak_torque_nm
    if stated_nm and stated_nm < peak_nm:
        notes.append(
            f"The stated peak torque of {stated_nm:g} Nm is not used: this wheel is known to have "
            f"{peak_nm:g}, and a lower figure would lift the cap."
        )
    cap_nm = options.torque.max_torque_nm or wheel.max_torque_nm
    if cap_nm and cap_nm < SAFE_CAP_NM:
        notes.append(f"The free rim gets {cap_nm:g} Nm at most, in place of {SAFE_CAP_NM:g}.")
    return notes


def plan_for(
    identity: Identity, emulated: str | None, options: CertOptions, notes: list[str]
) -> CertPlan:
    model = None if emulated else user_tables.lookup(identity)
    known = emulated or (model.mechanism if model else None)
    mechanism = options.mechanism or known
    if mechanism is None:
        notes.append("This wheel is in no table, so direct drive's limits apply. See --mechanism.")
    elif known not in (None, mechanism):
        notes.append(f"This wheel has {known} drive, but is judged by the limits for {mechanism}.")
    makers = model.vendor if model and model.vendor in plan_names() else GENERIC
    judged_as = next(each for each in MECHANISMS if each == (mechanism or "direct"))
    plan = load_plan(options.plan or makers, judged_as)
    for what, unit, key in (
        ("soak", "minutes", "soak_minutes"),
        ("endurance run", "hours", "endurance_hours"),
    ):
        asked, planned = getattr(options, key), getattr(plan.limits, key)
        if asked not in (None, planned):
            notes.append(
                f"The {what} was set to {asked:g} {unit}, in place of the plan's {planned:g}."
            )
            plan = replace(plan, limits=replace(plan.limits, **{key: asked}))
    return plan
