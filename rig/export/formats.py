"""Chooses the format by the file's ending, and checks that the options suit it."""

from pathlib import Path
from typing import NamedTuple

from rig.errors import UsageError
from rig.export.laps import find_lap
from rig.log.arrays import Log, LogError, open_log
from rig.log.files import replacing
from rig.log.layout import BRIDGE_KIND, WRITTEN_BY
from sim.channels import FRAME_HZ


class ExportOptions(NamedTuple):
    lap: int | None = None
    channels: str | None = None
    car_index: int = 0
    against: Path | None = None
    against_lap: int | None = None
    against_car: int | None = None


_CHOICES_BY_ENDING = {
    ".csv": ("lap", "channels", "car_index"),
    ".parquet": ("lap", "channels", "car_index"),
    ".ld": ("lap", "car_index"),
    ".wav": (),
    ".html": ("lap", "car_index", "against", "against_lap", "against_car"),
}


def export(log_path: Path, out: Path, choices: ExportOptions) -> tuple[list[Path], list[str]]:
    """Return the files that were written, and what the user should know about them."""
    ending = _ending(out, choices)
    log = _open(log_path, choices.car_index)
    if not log.car_count:
        _require_no_car(log, ending, choices)
    rows = find_lap(log, choices.lap).rows if choices.lap else slice(0, len(log))
    files = [out]
    with replacing(out) as partial:
        try:
            if ending == ".ld":
                from rig.export.motec import write_motec

                files.append(out.with_suffix(".LDX" if out.suffix.isupper() else ".ldx"))
                with replacing(files[1]) as markers:
                    write_motec(log, rows, choices.car_index, partial, markers)
            else:
                _write(ending, log, rows, choices, partial)
        except KeyError as error:  # A log from another version may lack what a format needs.
            cause = str(error.args[0]).partition(";")[0]
            raise LogError(f"{log.path} cannot be made into {ending}: {cause}.") from None
    return files, _notes(log)


def _write(ending: str, log: Log, rows: slice, choices: ExportOptions, path: Path) -> None:
    if ending == ".wav":
        from rig.audio.render import render_wav

        render_wav(log, path)
    elif ending == ".html" and log.kind == BRIDGE_KIND:
        from rig.export.bridge.page import bridge_page

        path.write_text(bridge_page(log), "utf-8", "replace")
    elif ending == ".html":
        from rig.export.analysis.page import html_page
        from rig.export.analysis.traces import choose_traces

        other = None
        if choices.against or choices.against_car not in (None, choices.car_index):
            other = _open(choices.against or log.path, choices.against_car or 0)
        traces = choose_traces(log, choices.lap, other, choices.against_lap)
        path.write_text(html_page(log, traces), "utf-8", "replace")
    else:
        from rig.export import tables

        write = tables.write_csv if ending == ".csv" else tables.write_parquet
        write(log, tables.choose_columns(log, rows, choices.channels), path)


def _require_no_car(log: Log, ending: str, choices: ExportOptions) -> None:
    endings = [*[".html"] * (log.kind == BRIDGE_KIND), ".csv", ".parquet"]
    if ending not in endings or choices._replace(channels=None) != ExportOptions():
        raise UsageError(
            f"{log.path} is a log of {WRITTEN_BY[log.kind]}, so it has no car and no laps. It "
            f"makes {', '.join(endings[:-1])} and .parquet, and takes no option but --channels."
        )


def _ending(out: Path, choices: ExportOptions) -> str:
    ending = out.suffix.lower()
    if ending not in _CHOICES_BY_ENDING:
        raise UsageError(
            f"{out}: the ending chooses the format. Use one of {', '.join(_CHOICES_BY_ENDING)}."
        )
    for name, value in choices._asdict().items():
        if value and name not in _CHOICES_BY_ENDING[ending]:
            takers = ", ".join(each for each, names in _CHOICES_BY_ENDING.items() if name in names)
            raise UsageError(f"--{name.replace('_', '-')} is for {takers}, not for {ending}.")
    return ending


def _open(path: Path, car_index: int) -> Log:
    try:
        log = open_log(path)
    except LogError:
        if path.suffix.lower() == ".replay" and path.is_file():
            raise LogError(
                f"{path} is a replay-only copy, which holds no telemetry. Use the drive's own log."
            ) from None
        raise
    if not len(log):
        raise LogError(f"{log.path} holds no frames, so there is nothing to export.")
    if car_index >= log.car_count > 0:
        raise UsageError(f"{log.path} has cars 0 to {log.car_count - 1}, and no car {car_index}.")
    return log.car(car_index) if car_index and log.car_count else log


def _notes(log: Log) -> list[str]:
    notes = [] if log.complete else ["The log is cut off or damaged; all that is whole was used."]
    notes += log.damage
    if missing := sum(gap.last_frame - gap.first_frame + 1 for gap in log.gaps):
        notes.append(f"The log lacks {missing} frames ({missing / FRAME_HZ:.1f} s).")
    return notes
