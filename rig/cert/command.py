"""From the command line's options to a run, its files and an exit code."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import platformdirs
from msgspec.structs import replace

from calibration.cert.faults import FAULTS
from calibration.cert.labels import Labels, folder_name
from calibration.cert.outcome import Report
from calibration.cert.plan import GENERIC, CertPlan, load_plan, plan_names, plan_path
from calibration.cert.report import (
    PAGE_NAME,
    claim_folder,
    prepare_folder,
    write_files,
)
from calibration.cert.report.unmeasured import unmeasured
from calibration.cert.results import Verdict
from calibration.cert.run import run
from calibration.profile.files import read_text
from calibration.profile.schema import ProfileError
from rig.cert.options import CertOptions, Job, read_job, read_labels
from rig.cert.output import REFUSALS, json_on_failure, say, say_object
from rig.cert.terminal import CertTerminal
from rig.cert.unit import ReadyUnit, open_unit
from rig.errors import FAILED, UsageError, plain_words
from rig.terminal.console import has_keyboard, printable
from rig.version import version

UNFINISHED = "The run is still going on, or it was killed, or its report could not be written"


class Tested(NamedTuple):
    report: Report
    folder: Path
    notes_said: int

    def passes(self, options: CertOptions) -> bool:
        regressed = any(check.regressions for check in self.report.checks)
        return self.report.verdict == "pass" and not (options.fail_on_regression and regressed)

    def lines(self) -> list[str]:
        return [*_report_lines(self.report, self.notes_said), f"Report: {self.folder / PAGE_NAME}"]


def certify(options: CertOptions, unit: str) -> int:
    terminal, labels, plan = CertTerminal(), Labels(), load_plan(GENERIC, "direct")
    tested: list[Tested] = []
    with json_on_failure(options.as_json) as say_json:
        try:
            labels = read_labels(options, unit)
            job = read_job(options, labels)
            plan = job.request.plan
            agree_to_code(job)
        except REFUSALS as error:
            _report_no_start(options, error, plan, labels, say_json)
            raise
        lot = None if options.repeat is None else options.out or _new_folder()
        for trial in trials(job, labels, tested):
            with ExitStack() as stack:
                stack.enter_context(terminal.catching_signals())
                try:
                    ready = open_unit(stack, job, trial, terminal)
                except REFUSALS as error:
                    _report_no_start(options, error, plan, trial, say_json)
                    raise
                tested.append(run_unit(job, ready, terminal, lot, say_json))
            if not options.as_json:
                say(tested[-1].lines())
    reports = [each.report for each in tested]
    if options.as_json and lot:
        say_object({"verdict": worst_verdict(reports), "folder": str(lot), "runs": reports})
    elif options.as_json:
        say_object(reports[0])
    return 0 if all(each.passes(options) for each in tested) else FAILED


def trials(job: Job, labels: Labels, tested: list[Tested]) -> Iterator[Labels]:
    """Yield the labels of each run of one unit. After an error nothing arms again."""
    repeat = job.options.repeat
    for trial in [0] if repeat is None else range(1, repeat + 1):
        if tested and any(check.verdict == "error" for check in tested[-1].report.checks):
            return
        if tested and not tested[-1].report.complete:
            return
        yield replace(labels, trial=trial)


def worst_verdict(reports: list[Report]) -> Verdict:
    order: list[Verdict] = ["fail", "error", "skip", "pass"]
    return min((report.verdict for report in reports), key=order.index, default="skip")


def agree_to_code(job: Job) -> None:
    """A plan is a file that people pass around, and nobody expects one to be a program."""
    if not (own := job.request.plan.own_checks):
        return
    lines = ["This plan runs Python code, which can do all that you can do on this computer:"]
    lines += [
        f"  {one.name}: {one.function} in {one.file} (SHA-256 {one.sha256[:12]})" for one in own
    ]
    print(printable("\n".join(lines)), file=sys.stderr, flush=True)
    if job.options.allow_code:
        return
    if has_keyboard():
        print("Run it? Type yes or no: ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise UsageError("The plan's code was not run. Read it, and then add --allow-code.")


def run_unit(
    job: Job,
    ready: ReadyUnit,
    terminal: CertTerminal,
    lot: Path | None,
    say_json: Callable[[Report], None],
) -> Tested:
    """With a `lot`, the run gets a folder of its own below its unit's."""
    unit, operator, request = ready
    folder = _begin_report(job, ready, lot, say_json)
    save = partial(
        write_files,
        folder=folder,
        baseline=request.baseline,
        keep_earlier=False,
        logo_uri=job.logo_uri,
    )
    with terminal.showing():
        serial = f", unit {request.labels.unit}," if request.labels.unit else ""
        terminal.say(f"Testing {unit.identity.name}{serial} to plan {request.plan.name}.")
        for note in request.notes:
            terminal.say(note)
        outcome = run(unit, request, operator, terminal, save)
    try:
        save(outcome)
    except ProfileError as error:
        say_json(outcome.report)
        if not job.options.as_json:
            say(_report_lines(outcome.report, len(request.notes)))
        raise ProfileError(f"{error} The report that is there has no result.") from None
    return Tested(outcome.report, folder, len(request.notes))


def _report_no_start(
    options: CertOptions,
    error: Exception,
    plan: CertPlan,
    labels: Labels,
    say_json: Callable[[Report], None],
) -> None:
    """A build server reads the folder, or the JSON, however the command ends."""
    cause, program = printable(plain_words(error)), f"rig {version()}"
    outcome = unmeasured(cause, plan, program, emulated=bool(options.emulate), labels=labels)
    say_json(outcome.report)
    if options.out:
        try:
            prepare_folder(options.out)
            write_files(outcome, options.out)
        except ProfileError as trouble:
            print(f"rig: {trouble}", file=sys.stderr)


def _begin_report(
    job: Job, ready: ReadyUnit, lot: Path | None, say_json: Callable[[Report], None]
) -> Path:
    """Write what is to stand if the run is killed, and return the folder."""
    request, device = ready.request, ready.unit.describe()
    without_result = partial(
        unmeasured,
        plan=request.plan,
        program=request.program,
        emulated=job.emulation is not None,
        device=device,
        labels=request.labels,
    )
    try:
        if lot:
            home = lot / folder_name(request.labels.unit or device.serial)
            prepare_folder(home)
            folder = claim_folder(home / f"run-{number}" for number in count(1))
        else:
            folder = job.options.out or _new_folder()
        prepare_folder(folder)
        write_files(without_result(UNFINISHED), folder, logo_uri=job.logo_uri)
    except ProfileError as error:
        say_json(without_result(str(error)).report)
        raise
    return folder


def _report_lines(report: Report, notes_said: int) -> list[str]:
    regressed = ", ".join(check.name for check in report.checks if check.regressions)
    lines = [f"{report.verdict.upper()}: {report.statement}", *report.notes[notes_said:]]
    lines += [f"Worse than the baseline: {regressed}."] if regressed else []
    return lines + (["The wheel was emulated."] if report.emulated else [])


def print_lists(plan: str | None, as_json: bool) -> None:
    checks = list(load_plan(plan or GENERIC, "direct").checks())
    if as_json:
        print(json.dumps({"checks": checks, "plans": plan_names(), "faults": [*FAULTS]}))
        return
    print(f"Checks: {', '.join(checks)}\n\nPlans: {', '.join(plan_names())}\n\nFaults:")
    for name, fault in FAULTS.items():
        print(f"  {name:18}{fault.what} ({fault.check})")


def print_plan(name: str | None, as_json: bool) -> None:
    plan, text = load_plan(name or GENERIC, "direct"), read_text(plan_path(name or GENERIC))
    listing = {"name": plan.name, "plan_version": plan.version, "text": text}
    print(json.dumps(listing) if as_json else text.rstrip("\n"))


def reports_home() -> Path:
    return platformdirs.user_data_path("rig") / "cert"


def _new_folder() -> Path:
    first = reports_home() / f"{datetime.now():%Y-%m-%d_%H-%M-%S}"
    folders = (first.with_name(f"{first.name}-{n}") if n > 1 else first for n in count(1))
    prepare_folder(first.parent)
    return claim_folder(folders)
