"""From the command line's options to a run, its files and an exit code."""

import difflib
import json
import sys
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from dataclasses import replace as changed
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

import platformdirs
from msgspec.structs import replace

from calibration.cert.baseline import load_baseline
from calibration.cert.checks import CHECKS
from calibration.cert.device_under_test import DeviceUnderTest, Operator
from calibration.cert.emulated import EmulatedOperator, EmulatedUnit
from calibration.cert.faults import FAULTS
from calibration.cert.outcome import Report
from calibration.cert.plan import GENERIC, MECHANISMS, CertPlan, load_plan, plan_names, plan_path
from calibration.cert.report import (
    PAGE_NAME,
    claim_folder,
    prepare_folder,
    report_json,
    write_files,
)
from calibration.cert.report.unmeasured import unmeasured
from calibration.cert.run import CertRequest, run
from calibration.hardware.open_motor import TorqueOptions
from calibration.profile.files import read_text
from calibration.profile.layering import own_profile
from calibration.profile.schema import Axes, Profile, ProfileError
from calibration.profile.store import read_profile
from drivers.device import DeviceError
from drivers.discovery import table, user_tables
from rig.cert.hardware import RealUnit
from rig.cert.terminal import CertTerminal
from rig.errors import FAILED, UsageError, plain_words
from rig.terminal.console import has_keyboard, printable
from rig.version import version

UNFINISHED = "The run is still going on, or it was killed, or its report could not be written"


@dataclass(frozen=True)
class CertOptions:
    plan: str | None
    only: list[str]
    soak: bool
    soak_minutes: float | None
    arm: bool
    unattended: bool
    out: Path | None
    baseline: Path | None
    profile: str | None
    mechanism: str | None
    torque: TorqueOptions
    emulate: str | None
    faults: list[str]
    seed: int
    as_json: bool


def certify(options: CertOptions) -> int:
    terminal, program = CertTerminal(), f"rig {version()}"
    plan = load_plan(GENERIC, "direct")
    with ExitStack() as stack:
        stack.enter_context(terminal.catching_signals())
        try:
            faults = _faults(options)
            request = _request(options, program)
            plan = request.plan
            unit, operator, notes = _set_up(stack, options, request, faults, terminal)
            notes += _profile_notes(unit.profile)
            request = changed(request, plan=_plan_for(unit, options, notes), notes=tuple(notes))
        except (DeviceError, OSError, ProfileError, UsageError) as error:
            _report_no_start(options, error, plan, program)
            raise
        folder = _begin_report(options, request, unit)
        with terminal.showing():
            terminal.say(f"Testing {unit.identity.name} to plan {request.plan.name}.")
            for note in notes:
                terminal.say(note)
            outcome = run(unit, request, operator, terminal)
        try:
            write_files(outcome, folder, request.baseline, keep_earlier=False)
        except ProfileError as error:
            _print_report(options, outcome.report, [], len(notes))
            raise ProfileError(f"{error} The report that is there has no result.") from None
    _print_report(options, outcome.report, [f"Report: {folder / PAGE_NAME}"], len(notes))
    return 0 if outcome.report.verdict == "pass" else FAILED


def _faults(options: CertOptions) -> tuple[str, ...]:
    faults = _known(options.faults, FAULTS, "fault")
    if (faults or options.seed) and not options.emulate:
        option = "--fault" if faults else "--seed"
        raise UsageError(f"{option} needs an emulated wheel. Add --emulate gear, belt or direct.")
    return faults


def _request(options: CertOptions, program: str) -> CertRequest:
    return CertRequest(
        load_plan(options.plan or GENERIC, "direct"),  # A bad plan is refused before any device.
        only=_known(options.only, CHECKS, "check"),
        soak=options.soak,
        armed=options.arm or options.emulate is not None,
        baseline=load_baseline(options.baseline) if options.baseline else None,
        program=program,
    )


def _report_no_start(options: CertOptions, error: Exception, plan: CertPlan, program: str) -> None:
    """A build server reads the folder, or the JSON, however the command ends."""
    outcome = unmeasured(plain_words(error), plan, program, emulated=bool(options.emulate))
    if options.as_json and (options.out or isinstance(error, DeviceError)):
        _print(report_json(outcome.report).rstrip())
    if options.out:
        try:
            prepare_folder(options.out)
            write_files(outcome, options.out)
        except ProfileError as trouble:
            print(f"rig: {trouble}", file=sys.stderr)


def _begin_report(options: CertOptions, request: CertRequest, unit: DeviceUnderTest) -> Path:
    """Write what is to stand if the run is killed, and return the folder."""
    without_result = partial(
        unmeasured,
        plan=request.plan,
        program=request.program,
        emulated=bool(options.emulate),
        device=unit.describe(),
    )
    try:
        folder = options.out or _new_folder()
        prepare_folder(folder)
        write_files(without_result(UNFINISHED), folder)
    except ProfileError as error:
        if options.as_json:
            _print(report_json(without_result(str(error)).report).rstrip())
        raise
    return folder


def _print_report(
    options: CertOptions, report: Report, last_lines: list[str], notes_said: int
) -> None:
    if options.as_json:
        _print(report_json(report).rstrip())
        return
    regressed = ", ".join(check.name for check in report.checks if check.regressions)
    lines = [f"{report.verdict.upper()}: {report.statement}", *report.notes[notes_said:]]
    lines += [f"Worse than the baseline: {regressed}."] if regressed else []
    lines += ["The wheel was emulated."] if report.emulated else []
    _print("\n".join(map(printable, [*lines, *last_lines])))


def print_lists(as_json: bool) -> None:
    if as_json:
        print(json.dumps({"checks": [*CHECKS], "plans": plan_names(), "faults": [*FAULTS]}))
        return
    print(f"Checks: {', '.join(CHECKS)}\n\nPlans: {', '.join(plan_names())}\n\nFaults:")
    for name, fault in FAULTS.items():
        print(f"  {name:18}{fault.what} ({fault.check})")


def print_plan(name: str | None, as_json: bool) -> None:
    plan, text = load_plan(name or GENERIC, "direct"), read_text(plan_path(name or GENERIC))
    listing = {"name": plan.name, "plan_version": plan.version, "text": text}
    print(json.dumps(listing) if as_json else text.rstrip("\n"))


def _set_up(
    stack: ExitStack,
    options: CertOptions,
    request: CertRequest,
    faults: Collection[str],
    terminal: CertTerminal,
) -> tuple[DeviceUnderTest, Operator | None, list[str]]:
    notes = ["Unattended: checks that need an operator are skipped."] if options.unattended else []
    if options.emulate:
        mechanism = _mechanism(options.emulate)
        emulated = EmulatedUnit(mechanism, faults, options.seed, options.profile, options.torque)
        if not emulated.inputs or emulated.profile.axes.steering is None:
            raise UsageError(f"{emulated.profile.source} binds no steering to the emulated wheel.")
        operator = None if options.unattended else EmulatedOperator(emulated, options.seed)
        return emulated, operator, notes
    real = RealUnit(stack, options.profile, options.torque)
    if not (options.unattended or has_keyboard()):
        raise UsageError("There is no keyboard for the operator here. Add --unattended and --arm.")
    if options.unattended and not options.arm and "direction" in request.names:
        raise UsageError(
            "These checks turn the rim, and nobody is there to agree to it. Clear the rim of "
            "hands and cables, and add --arm."
        )
    return real, None if options.unattended else terminal, notes + real.notes


def _profile_notes(profile: Profile) -> list[str]:
    path = Path(profile.source)
    own = own_profile(read_profile(path)) if profile.source else Profile()
    if own.axes == Axes() and own.wheel.polarity is None:
        return []
    return [
        f"Angles, pedal travel and polarity are judged against the profile {printable(path.stem)}, "
        "so a fault that it makes up for does not show."
    ]


def _plan_for(unit: DeviceUnderTest, options: CertOptions, notes: list[str]) -> CertPlan:
    model = None if options.emulate else user_tables.lookup(unit.identity)
    known = options.emulate or (model.mechanism if model else None)
    mechanism = options.mechanism or known
    if mechanism is None:
        notes.append("This wheel is in no table, so direct drive's limits apply. See --mechanism.")
    elif known not in (None, mechanism):
        notes.append(f"This wheel has {known} drive, but is judged by the limits for {mechanism}.")
    makers = model.vendor if model and model.vendor in plan_names() else GENERIC
    plan = load_plan(options.plan or makers, _mechanism(mechanism or "direct"))
    if options.soak_minutes not in (None, plan.limits.soak_minutes):
        notes.append(
            f"The soak was set to {options.soak_minutes:g} minutes, in place of the plan's "
            f"{plan.limits.soak_minutes:g}."
        )
        plan = replace(plan, limits=replace(plan.limits, soak_minutes=options.soak_minutes))
    return plan


def _mechanism(name: str) -> table.Mechanism:
    return next(each for each in MECHANISMS if each == name)


def _known(typed: Iterable[str], known: Collection[str], noun: str) -> tuple[str, ...]:
    names = [part.strip().lower().replace("_", "-") for one in typed for part in one.split(",")]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise UsageError(f"There is no {noun} {name!r}. {hint}Choose from: {', '.join(known)}.")
    return tuple(names)


def _new_folder() -> Path:
    first = platformdirs.user_data_path("rig") / "cert" / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    folders = (first.with_name(f"{first.name}-{n}") if n > 1 else first for n in count(1))
    prepare_folder(first.parent)
    return claim_folder(folders)


def _print(text: str) -> None:
    with suppress(OSError):  # The terminal may be gone, and the files are written.
        print(text, flush=True)
