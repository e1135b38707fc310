"""`rig cert summary` and `rig cert compare`."""

import sys
from pathlib import Path

import msgspec
from rich.console import Console

from calibration.cert.lot.reading import SUMMARY_NAME, read_lot
from calibration.cert.lot.summary import summarise
from calibration.cert.lot.tables import comparison_tables, headline, summary_csv, summary_tables
from calibration.cert.report import prepare_folder
from calibration.profile.files import replace_text
from rig.cert.output import say, say_object
from rig.cert.terminal import show_tables
from rig.errors import FAILED, UsageError


def print_summary(
    folder: Path, out: Path | None, subgroup: int, as_json: bool, as_csv: bool
) -> int:
    if as_json and as_csv:
        raise UsageError("Give --json or --csv, not both. --out writes each to a file.")
    summary, series = summarise(read_lot(folder), subgroup)
    if out:
        from calibration.cert.lot.page import summary_page  # matplotlib is slow to import

        prepare_folder(out)
        as_text = msgspec.json.format(msgspec.json.encode(summary), indent=1).decode()
        replace_text(out / SUMMARY_NAME, f"{as_text}\n")
        replace_text(out / "summary.csv", summary_csv(summary))
        replace_text(out / "summary.html", summary_page(summary, series))
    if as_json:
        say_object(summary)
    elif as_csv:
        sys.stdout.write(summary_csv(summary))
    else:
        say([headline(summary), *summary.notes])
        show_tables(Console(), summary_tables(summary, brief=True))
        say([f"\nPage: {out / 'summary.html'}" if out else "\nFor control charts, add --out DIR."])
    return 0


def print_comparison(before: Path, after: Path, as_json: bool) -> int:
    from calibration.cert.lot.compare import compare  # scipy.stats is slow to import

    found = compare(read_lot(before), read_lot(after))
    if as_json:
        say_object(found)
    else:
        say([found.statement, *found.notes])
        show_tables(Console(), comparison_tables(found))
    return FAILED if found.regressed else 0
