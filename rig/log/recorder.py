"""The process that writes a drive's log."""

import time
from collections.abc import Callable

from rig.log.writer import LogWriter
from rig.protocol.frame import Frame
from rig.protocol.messages import Notice, Ready, Report, Setup, Tally, Unavailable
from rig.protocol.sockets import Link
from sim.channels import FRAME_HZ

WAIT_S = 0.1
MAX_HOLD_S = 1.0 - WAIT_S  # so that a kill loses at most a second, in a pause or a slow drive too


class Recorder:
    """Gathers frames into chunks, and outlasts a failing disk."""

    def __init__(self, setup: Setup, report: Callable[[Report], None]) -> None:
        self._path, self._report = setup.log_path, report
        self._writer = LogWriter(setup)
        self._pending: list[Frame] = []
        self._last_frame = self._writer.last_frame
        self._needs_keyframe = True  # Every stretch starts with one, so that it can be replayed.
        self._warned = False
        self._attempt(self._writer.begin)

    def add(self, frame: Frame) -> None:
        self._last_frame = max(self._last_frame, int(frame.rig["frame"]))
        if self._needs_keyframe and not frame.keyframe:
            return
        self._needs_keyframe = False
        self._pending.append(frame)
        if len(self._pending) >= FRAME_HZ:
            self.flush()

    @property
    def first_pending(self) -> Frame | None:
        return self._pending[0] if self._pending else None

    def flush(self) -> None:
        frames, self._pending = self._pending, []
        if frames and not self._attempt(lambda: self._writer.write(frames)):
            self._needs_keyframe = True

    def close(self) -> None:
        self.flush()
        written = self._writer.frames_written
        # Counted first: indexing a very long log takes a while, and the count matters more.
        self._report(Tally({"frames_lost": self._last_frame - written, "frames_written": written}))
        self._attempt(self._writer.close)

    def _attempt(self, write: Callable[[], None]) -> bool:
        try:
            write()
        except OSError as error:
            if not self._warned:
                self._warned = True
                self._report(
                    Notice(
                        f"Cannot write the log {self._path}: {error.strerror}. The drive goes on, "
                        "and recording resumes when there is room.",
                        cause=error.strerror or "",
                    )
                )
            return False
        self._warned = False
        return True


def record(link: Link) -> None:
    try:
        recorder = Recorder(link.setup, link.report)
    except OSError as error:
        cause = f"Cannot record to {link.setup.log_path}: {error.strerror}."
        link.report(Unavailable(f"{cause} Name another file with --log."))
        return
    link.report(Ready())
    oldest, held_since_s = None, 0.0
    while not link.ended:
        for frame in link.frames(WAIT_S):
            recorder.add(frame)
        if recorder.first_pending is not oldest:
            oldest, held_since_s = recorder.first_pending, time.monotonic()
        elif time.monotonic() - held_since_s > MAX_HOLD_S:
            recorder.flush()
    recorder.close()


if __name__ == "__main__":
    record(Link.from_arguments())
