"""What `rig drive` prints at the end, for a person or as JSON."""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import msgspec

from rig.errors import FAILED, plain_words
from rig.log.reader import LogError
from rig.protocol.drive_config import Outcome
from rig.racing.records import Ruling, submit
from rig.text.standings import results_table
from rig.text.times import format_time
from sim.channels import FRAME_HZ
from sim.formats.text import FileError


class Ending(NamedTuple):
    exit_code: int
    ruling: Ruling | None  # on a record; None without a mode


def print_summary(outcome: Outcome, log: Path | None, *, as_json: bool) -> Ending:
    if outcome.failure:
        print(f"rig: {outcome.failure}.", file=sys.stderr)
    if log and not as_json:  # First, since a record's checks can take seconds.
        print("\n".join(summary_lines(outcome, log)), flush=True)
    ruling = _rule_on(log, outcome) if log and outcome.progress.mode else None
    if as_json:
        print(json.dumps(summary_object(outcome, log) | _race_keys(outcome, ruling)))
    elif ruling:
        print(ruling.reason)
    has_failed = outcome.failure or outcome.progress.fault or _second_fault(outcome)
    return Ending(FAILED if has_failed else 0, ruling)


def _second_fault(outcome: Outcome) -> str:
    return outcome.progress.second.fault if outcome.progress.second else ""


def _rule_on(log: Path, outcome: Outcome) -> Ruling:
    """The drive itself went well, so a record that cannot be kept is no failure of it."""
    try:
        ruling = submit(log)
    except (FileError, LogError, OSError) as error:
        ruling = Ruling(False, f"No record: {plain_words(error)}")
    if not ruling.written and (loss := _loss(outcome)):
        return Ruling(False, f"No record: the log {loss}.")
    return ruling


def _race_keys(outcome: Outcome, ruling: Ruling | None) -> dict[str, object]:
    mode, record = outcome.progress.mode, ruling._asdict() if ruling else None
    return {"mode": mode.id if mode else None, "phase": outcome.progress.phase, "record": record}


def summary_object(outcome: Outcome, log: Path | None) -> dict[str, object]:
    progress = outcome.progress
    return {
        "frames": progress.frames,
        "distance_m": progress.distance_m,
        "log": str(log) if log else None,
        "laps": msgspec.to_builtins(progress.laps),
        "resets": progress.resets,
        "results": msgspec.to_builtins(progress.results),
        "driver": outcome.driver,
        "fault": progress.fault or None,
        **({"second_fault": progress.second.fault or None} if progress.second else {}),
        "clipped_share": progress.clipped_share,
        "suggested_strength": progress.suggested_strength,
        "lost_time_s": progress.lost_time_s,
        "log_frames_lost": _frames_lost(outcome),
        "failure": outcome.failure or None,
        "controller_error": outcome.controller_error or None,
    }


def summary_lines(outcome: Outcome, log: Path) -> list[str]:
    progress = outcome.progress
    lines = [
        f"Drove {progress.distance_m / 1000:.2f} km in {format_time(progress.frames / FRAME_HZ)}."
    ]
    if progress.laps:
        valid = [lap.time_s for lap in progress.laps if lap.valid]
        best = f", best {format_time(min(valid))}" if valid else ""
        lines.append(f"Laps: {len(progress.laps)}, {len(valid)} valid{best}.")
    if progress.mode:
        is_cut_short = progress.phase == "aborted" and not progress.results[progress.own].finished
        lines.append("Standings when it was ended:" if is_cut_short else "Results:")
        lines += results_table(progress.mode.scoring, progress.results)
    if progress.retired:
        lines.append("The car was totalled.")
    if progress.resets:
        lines.append(f"Resets: {progress.resets}.")
    if progress.clipped_share is not None:
        lines.append(f"Force was clipped {progress.clipped_share:.1%} of the time.")
    if progress.suggested_strength not in (None, progress.strength):
        lines.append(
            f"Strength is {progress.strength:.0%}; {progress.suggested_strength:.0%} would use the "
            "motor best, clipping under 2%. The + and - keys change it."
        )
    if progress.fault:
        lines.append(f"The motor ended in a fault: {progress.fault}.")
    if fault := _second_fault(outcome):
        lines.append(f"Player 2's motor ended in a fault: {fault}.")
    if outcome.controller_error:
        lines.append("The controller stopped before the drive did.")
    if progress.lost_time_s:
        lines.append(f"The loop fell behind and gave up {progress.lost_time_s:.2f} s.")
    if underruns := outcome.tally.get("underruns"):
        lines.append(f"Sound dropouts: {underruns}.")
    if loss := _loss(outcome):
        lines.append(f"The log {loss}.")
    return [*lines, f"Log: {log}"]


def _loss(outcome: Outcome) -> str:
    """Say what is missing from the log, and why if that is known."""
    lost, why = _frames_lost(outcome), f": {outcome.log_trouble}" * bool(outcome.log_trouble)
    if lost is None and outcome.progress.frames:
        return f"was not finished by the recorder{why}"
    return f"lacks {lost} frames ({lost / FRAME_HZ:.1f} s){why}" if lost else ""


def _frames_lost(outcome: Outcome) -> int | None:
    """None if the recorder did not live to tell."""
    written = outcome.tally.get("frames_written")
    return None if written is None else max(outcome.progress.frames - written, 0)
