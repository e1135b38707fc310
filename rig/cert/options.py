"""The options of `rig cert`, and all that can be checked of them before a device is opened."""

import difflib
import os
import platform
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from calibration.cert.baseline import load_baseline
from calibration.cert.faults import FAULTS
from calibration.cert.labels import Labels, one_line, parse_meta
from calibration.cert.model_file import WheelFile, load_wheel_file
from calibration.cert.plan import GENERIC, MECHANISMS, check_name, load_plan
from calibration.cert.request import CertRequest
from calibration.cert.sensors import TORQUE, SensorChoice, choose_sensors
from calibration.hardware.open_motor import TorqueOptions
from calibration.profile.files import at_home
from drivers.discovery.table import Mechanism
from rig.errors import UsageError
from rig.version import version
from sim.formats.text import choices


@dataclass(frozen=True)
class CertOptions:
    """As they were typed."""

    plan: str | None
    only: list[str]
    soak: bool
    soak_minutes: float | None
    endurance_hours: float | None
    arm: bool
    unattended: bool
    allow_code: bool
    out: Path | None
    baseline: Path | None
    fail_on_regression: bool
    profile: str | None
    mechanism: str | None
    torque: TorqueOptions
    fixture_nm: float | None
    sensors: list[str]
    operator: str
    firmware: str
    station: str | None
    meta: list[str]
    repeat: int | None
    emulate: str | None
    faults: list[str]
    seed: int
    as_json: bool


@dataclass(frozen=True)
class Emulation:
    mechanism: Mechanism
    file: WheelFile | None
    faults: tuple[str, ...]


@dataclass(frozen=True)
class Job:
    """What every unit of one command gets. The plan's limits wait for the unit's mechanism."""

    options: CertOptions
    request: CertRequest
    emulation: Emulation | None
    sensors: list[SensorChoice]
    logo_uri: str


def read_labels(options: CertOptions, unit: str) -> Labels:
    meta = parse_meta(options.meta)
    station = meta.get("station", platform.node()) if options.station is None else options.station
    return Labels(
        unit=one_line(unit, "--unit"),
        operator=one_line(options.operator, "--operator"),
        firmware=one_line(options.firmware, "--firmware"),
        station=one_line(station, "--station"),
        meta=meta,
    )


def read_job(options: CertOptions, labels: Labels) -> Job:
    emulation = _emulation(options)
    plan = load_plan(options.plan or GENERIC, "direct")
    sensors = choose_sensors(options.sensors, plan.sensors, emulation is not None)
    if options.fail_on_regression and not options.baseline:
        raise UsageError("--fail-on-regression needs something to compare with. Add --baseline.")
    if options.fixture_nm and TORQUE not in (one.name for one in sensors):
        raise UsageError("--fixture needs a torque sensor. Add --sensor torque=PORT.")
    if options.fixture_nm and options.unattended:
        raise UsageError("--fixture needs an operator to lock the shaft. Leave out --unattended.")
    if options.fixture_nm and options.torque.max_torque_nm:
        raise UsageError("--fixture would go past --max-torque-nm. Give only one of them.")
    request = CertRequest(
        plan,
        only=_known(options.only, plan.checks(), "check"),
        soak=options.soak,
        armed=options.arm or emulation is not None,
        baseline=load_baseline(options.baseline) if options.baseline else None,
        program=f"rig {version()}",
        labels=labels,
        fixture_nm=options.fixture_nm,
        endurance=options.endurance_hours is not None,
    )
    return Job(options, request, emulation, sensors, plan.logo_uri())


def _emulation(options: CertOptions) -> Emulation | None:
    faults, typed = _known(options.faults, FAULTS, "fault"), options.emulate
    if typed is None:
        if faults or options.seed:
            option = "--fault" if faults else "--seed"
            raise UsageError(
                f"{option} needs an emulated wheel. Add --emulate gear, belt or direct."
            )
        return None
    if mechanism := next((each for each in MECHANISMS if each == typed.lower()), None):
        return Emulation(mechanism, None, faults)
    if not (os.sep in typed or "." in typed or os.path.lexists(typed)):
        raise UsageError(
            f"There is no emulated wheel {typed!r}. {choices(typed, MECHANISMS)} "
            "A .toml file will do too."
        )
    file = load_wheel_file(at_home(typed))
    return Emulation(file.mechanism, file, faults)


def _known(typed: Iterable[str], known: Collection[str], noun: str) -> tuple[str, ...]:
    names = [check_name(part) for one in typed for part in one.split(",")]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise UsageError(f"There is no {noun} {name!r}. {hint}Choose from: {', '.join(known)}.")
    return tuple(names)
