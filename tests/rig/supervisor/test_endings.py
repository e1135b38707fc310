"""When the log is in trouble, the end of a drive names the true cause."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rig
from tests.command import PATIENCE_S, RIG, Running, environment, running_rig

pytestmark = pytest.mark.realtime
BARE = ["drive", "--autopilot", "--no-view", "--no-audio"]
RECORDER = "rig.log.recorder"


@pytest.mark.parametrize("length", [("--seconds", 4), ("--fast", "--seconds", 900)])
def test_a_stopped_recorder_is_named_and_resumed_and_the_log_is_whole(tmp_path, length):
    with running_rig(tmp_path, *BARE, *length) as drive:
        drive.wait_for("The autopilot drives")
        os.kill(drive.children()[RECORDER], signal.SIGSTOP)
        stopped_s = time.monotonic()
        drive.wait_for("A signal had stopped the recorder")
        assert time.monotonic() - stopped_s < 15
        summary = drive.finish()
    log = rig.open_log(summary["log"])
    assert (log.complete, len(log)) == (True, summary["frames"])
    assert "The loop is not running" not in drive.said


def test_a_recorder_that_never_closes_the_log_fails_the_drive(tmp_path):
    """Its disk is stood in for by a `close` that does not return."""
    (tmp_path / "stuck.py").write_text(
        "import time\n"
        "from rig.log.recorder import Link, Recorder, record\n"
        "Recorder.close = lambda self: time.sleep(100)\n"
        "record(Link.from_arguments())\n"
    )
    script = (
        "from rig.protocol import consumers; recorder, *rest = consumers.CONSUMERS\n"
        "consumers.CONSUMERS = (recorder._replace(module='stuck'), *rest)\n"
        "from rig.cli.main import main; main()"
    )
    paths = f"{environment()['PYTHONPATH']}:{tmp_path}"
    with (
        (tmp_path / "errors.txt").open("w") as errors,
        subprocess.Popen(
            [sys.executable, "-c", script, *BARE, "--fast", "--seconds", "2", "--json"],
            env=environment(PYTHONPATH=paths),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
        ) as process,
    ):
        drive = Running(process, Path(errors.name))
        drive.wait_for("Waiting for the recorder")
        process.send_signal(signal.SIGINT)
        assert drive.finish(code=1)["log_frames_lost"] is None
    assert "the recorder did not answer, so the log was not closed" in drive.said


def test_a_lap_lost_to_a_full_disk_is_not_said_to_be_unfinished():
    done = subprocess.run(
        [*RIG, *BARE, "--fast", "--mode", "time-trial", "--laps", "1"],
        env=environment(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    ruling = done.stdout.splitlines()[-1]
    assert "Laps: 1, 1 valid" in done.stdout, done.stderr
    assert ruling.startswith("No record: the log lacks") and "File too large" in ruling
