"""`rig doctor`: what is wrong with the devices or the machine, and the fix for each."""

import json
import os

import typer

from rig.cli.errors import FAILED
from rig.cli.options import Json


def doctor(as_json: Json = False) -> None:
    """Find what keeps the rig from working, and give the fix for each."""
    from dataclasses import asdict

    from rig.checkup import examine

    findings = examine()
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
