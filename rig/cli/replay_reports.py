"""What `rig replay` does besides taking over: verify, copy or watch, each with its report."""

import json
import os
from pathlib import Path

from rig.errors import FAILED, UsageError
from rig.log.compact_log import encode
from rig.log.files import replacing
from rig.log.inspection import IN_DOUBT, MENDED
from rig.log.recording import Recording
from rig.log.resimulation import Resimulation
from rig.log.verify import Verdict, verify
from rig.protocol.settings import Presentation
from rig.replay.seekable_frames import SeekableFrames
from rig.supervisor.watch_replay import watch
from sim.channels import FRAME_HZ
from sim.spec import WorldSpec


def report_verification(recording: Recording, *, as_json: bool) -> int:
    """Return the exit code."""
    verdict = verify(recording)
    if as_json:
        facts = verdict._asdict() | {"gaps": [gap._asdict() for gap in verdict.gaps]}
        print(json.dumps({"verified": verdict.ok, **facts}))
    else:
        print("\n".join(_describe(verdict)))
    return 0 if verdict.ok else FAILED


def write_copy(recording: Recording, path: Path, *, as_json: bool) -> None:
    if os.path.lexists(path):
        raise UsageError(f"{path}: cannot write the copy (File exists). Name a new file.")
    if IN_DOUBT in recording.damage:
        raise recording.damaged("its header fails its checksum, which a copy would hide")
    data = encode(recording)
    with replacing(path) as partial:
        partial.write_bytes(data)
    facts = {"copy": str(path.absolute()), "bytes": len(data), "frames": len(recording)}
    print(json.dumps(facts) if as_json else f"Wrote {path}, {len(data) / 1000:.0f} kB.")


def show(
    recording: Recording,
    from_s: float,
    speed: float,
    car_index: int | None,
    presentation: Presentation,
    *,
    as_json: bool,
) -> None:
    car_index = recording.own if car_index is None else car_index
    if car_index >= (count := len(recording.world.entries)):
        raise UsageError(f"{recording.path} has cars 0 to {count - 1}, and no car {car_index}.")
    frames = SeekableFrames(recording, _row(recording, from_s), speed, car_index)
    watch(frames, recording.world, presentation)
    if as_json:
        print(json.dumps({"stopped_at_s": frames.time_s}))
    elif not frames.at_end and not recording.same_physics:
        print(f"Stopped at {frames.time_s:.3f} s.")
    elif not frames.at_end:
        print(f"Stopped at {frames.time_s:.3f} s. To drive on from here, add:")
        print(f"  --from {frames.time_s:.3f} --take-over")


def state_at(recording: Recording, from_s: float) -> tuple[WorldSpec, bytes]:
    again = Resimulation(recording)
    again.seek(_row(recording, from_s))
    return recording.world, again.world.snapshot()


def _row(recording: Recording, from_s: float) -> int:
    length_s = recording.frames[-1] / FRAME_HZ
    if from_s > length_s + 0.5 / FRAME_HZ:
        raise UsageError(f"{recording.path} ends at {length_s:.3f} s. Give --from an earlier time.")
    return recording.row_at(from_s)


def _describe(verdict: Verdict) -> list[str]:
    if (frame := verdict.first_different_frame) is not None:
        lines = [f"Not verified: at frame {frame} ({frame / FRAME_HZ:.3f} s) {verdict.reason}."]
    elif not verdict.ok:
        lines = [f"Not verified: {verdict.reason}."]
    else:
        lines = [f"Verified: all {verdict.frames} frames come out the same, bit for bit."]
    lines += verdict.damage
    if MENDED in verdict.damage and IN_DOUBT not in verdict.damage:
        lines.append("`rig logs repair` makes a sound copy.")
    for first, last in verdict.gaps:
        lines.append(f"Frames {first} to {last} were not recorded; the next is taken on trust.")
    if verdict.cut_off:
        lines.append("The log was never closed or is cut off, so the drive may have gone on.")
    if verdict.taken_over:
        lines.append("The drive was taken over from another; its first frame is taken on trust.")
    if verdict.flashbacks:
        lines.append(f"Flashbacks: {verdict.flashbacks}.")
    return [*lines, f"Replay hash: {verdict.replay_hash}"]
