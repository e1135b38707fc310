"""`rig doctor`: what is wrong with the devices or the machine, and the fix for each."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rig.cli.options import Json
from rig.errors import FAILED, UsageError

if TYPE_CHECKING:
    from drivers.permissions.diagnosis import Finding


def doctor(
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write all that is needed to add or mend a device."),
    ] = None,
    device: Annotated[
        list[str] | None,
        typer.Option(metavar="USB_ID", help="Report this device, though it is not found."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Find what keeps the rig from working, and give the fix for each."""
    from dataclasses import asdict

    from rig.doctor import examine

    if device and not report:
        raise UsageError("--device adds a device to a report. Name its file with --report.")
    findings = examine()
    if report:
        _write_report(report, findings, device or [])
    healthy = all(finding.status != "fault" for finding in findings)
    if as_json:
        listing = [asdict(finding) for finding in findings]
        print(json.dumps({"ok": healthy, "kernel": os.uname().release, "findings": listing}))
    else:
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        grid = Table.grid(padding=(0, 2))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for finding in findings:
            colour = {"ok": "green", "warning": "yellow", "fault": "bold red"}[finding.status]
            subject = finding.device or finding.check.capitalize()
            text = Text.assemble((f"{subject}: ", "bold"), finding.detail)
            text.append(f"\nFix: {finding.fix}" if finding.fix else "", "cyan")
            grid.add_row(Text(finding.status, colour), text)
        Console().print(grid)
    raise typer.Exit(0 if healthy else FAILED)


def _write_report(file: Path, findings: "list[Finding]", devices: list[str]) -> None:
    from calibration.profile.files import at_home, replace_text, require_writable
    from drivers.permissions.rules import parse_usb_id
    from rig.device_report import make_report

    try:
        usb_ids = [parse_usb_id(text) for text in devices]
    except ValueError as error:
        raise UsageError(f"--device: {error}.") from None
    path = at_home(file)
    require_writable(path)
    print("Keep your feet off the pedals, and turn the rim a little.", file=sys.stderr, flush=True)
    replace_text(path, json.dumps(make_report(findings, usb_ids), indent=2) + "\n")
    print(
        f"Wrote {path}. It is plain text, so you can read it before you send it.", file=sys.stderr
    )
