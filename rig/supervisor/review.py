"""What the menus show between two drives: a replay in the same window, or the analysis."""

import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import platformdirs

from calibration.hardware.selection import RigConfig
from rig.log.compact_log import open_recording
from rig.protocol.settings import Presentation
from rig.replay.seekable_frames import SeekableFrames
from rig.replay.wheel_remote import WheelRemote
from rig.supervisor.kept_window import KeptWindow
from rig.supervisor.watch_replay import watch


def watch_from_menu(
    log: Path, presentation: Presentation, rig: RigConfig, window: KeptWindow
) -> bool:
    """Return whether the driver went back to the menu, as opposed to quitting."""
    recording = open_recording(log)
    frames = SeekableFrames(recording, followed=recording.own)
    with closing(WheelRemote(rig)) as remote:
        watch(frames, recording.world, presentation, window, remote)
    return frames.wants_menu


def open_analysis(log: Path) -> str:
    """Write the page, hand it to the desktop's browser, and return a line for the driver."""
    from rig.export.formats import ExportOptions, export

    page = platformdirs.user_data_path("rig") / "analysis" / f"{log.stem}.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    export(log, page, ExportOptions())
    # Not `webbrowser`, which may start a text browser in this terminal and wait for it.
    if not (opener := shutil.which("xdg-open")):
        return f"Open the analysis in a browser: {page}"
    quiet = subprocess.DEVNULL
    subprocess.Popen(
        [opener, page], stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )
    return f"The analysis is opening in your browser: {page}"
