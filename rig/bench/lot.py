"""How long the summary of a large lot takes."""

import json
import random
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from calibration.cert.baseline import REPORT_NAME
from rig.bench.command import RIG, tell
from rig.bench.figure import MB, Figure, Lengths

REPORTS, VARIANTS, TARGET_S = 10_000, 200, 10.0


def measure(_: Lengths) -> list[Figure]:
    tell(f"Summing up {REPORTS} cert reports.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report = json.loads(_rig("cert", "--emulate", "belt", "--json", "--out", folder / "one"))
        size_mb = _write_lot(report, folder / "lot") / MB
        figures = []
        for figure, what, options in (
            ("lot_summary", "as JSON", ()),
            ("lot_summary_page", "with its page and charts", ("--out", folder / "summary")),
        ):
            began_s = time.monotonic()
            units = json.loads(_rig("cert", "summary", folder / "lot", "--json", *options))["units"]
            method = (
                f"Wall time of `rig cert summary` {what}, over whole reports of {units} units from "
                f"four stations and two firmwares ({size_mb:.0f} MB, just written)."
            )
            figures.append(Figure(figure, time.monotonic() - began_s, "s", TARGET_S, method))
    return figures


def _write_lot(report: dict[str, Any], folder: Path) -> int:
    """Write copies of a report with their figures scattered. Return their size in bytes."""
    dice, texts, size = random.Random(0), [], 0
    graded = [
        (one, one["value"])
        for check in report["checks"]
        for one in check["measures"]
        if one["uncertainty"]
    ]
    for _ in range(VARIANTS):
        for one, value in graded:
            one["value"] = dice.gauss(value, one["uncertainty"])
        labels = {"station": f"{dice.randrange(4)}", "firmware": f"{dice.randrange(2)}"}
        texts.append(json.dumps(report | labels | {"unit": "SERIAL"}, indent=1))
    for number in range(REPORTS):
        (run := folder / f"U{number}" / "run-1").mkdir(parents=True)
        size += (run / REPORT_NAME).write_text(dice.choice(texts).replace("SERIAL", f"U{number}"))
    return size


def _rig(*words: object) -> str:
    done = subprocess.run([*RIG, *map(str, words)], capture_output=True, text=True)
    if done.returncode:
        raise OSError(f"`rig cert` failed: {done.stderr.strip()}")
    return done.stdout
