"""What `rig drive` prints at the end, for a person or as JSON."""

import json
import sys
from pathlib import Path

import msgspec

from rig.cli.errors import FAILED
from rig.loop.dashboard import format_time
from rig.loop.supervisor import Outcome
from sim.channels import FRAME_HZ


def print_summary(outcome: Outcome, log: Path | None, *, as_json: bool) -> int:
    """Return the exit code."""
    if outcome.failure:
        print(f"rig: {outcome.failure}.", file=sys.stderr)
    if as_json:
        print(json.dumps(_as_object(outcome, log)))
    elif log:
        print("\n".join(_as_lines(outcome, log)))
    return FAILED if outcome.failure or outcome.progress.fault else 0


def _as_object(outcome: Outcome, log: Path | None) -> dict[str, object]:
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
        "clipped_share": progress.clipped_share,
        "suggested_strength": progress.suggested_strength,
        "lost_time_s": progress.lost_time_s,
        "log_frames_lost": _frames_lost(outcome),
    }


def _as_lines(outcome: Outcome, log: Path) -> list[str]:
    progress = outcome.progress
    lines = [
        f"Drove {progress.distance_m / 1000:.2f} km in {format_time(progress.frames / FRAME_HZ)}."
    ]
    if progress.laps:
        valid = [lap.time_s for lap in progress.laps if lap.valid]
        best = f", best {format_time(min(valid))}" if valid else ""
        lines.append(f"Laps: {len(progress.laps)}, {len(valid)} valid{best}.")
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
    if progress.lost_time_s:
        lines.append(f"The loop fell behind and gave up {progress.lost_time_s:.2f} s.")
    if underruns := outcome.tally.get("underruns"):
        lines.append(f"Sound dropouts: {underruns}.")
    if lost := _frames_lost(outcome):
        lines.append(f"The log lacks {lost} frames ({lost / FRAME_HZ:.1f} s).")
    return [*lines, f"Log: {log}"]


def _frames_lost(outcome: Outcome) -> int | None:
    """None if the recorder did not live to tell."""
    written = outcome.tally.get("frames_written")
    return None if written is None else max(outcome.progress.frames - written, 0)
