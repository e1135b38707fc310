"""An export that a signal ends leaves nothing behind."""

import resource
import signal
import subprocess

import pytest

from tests.command import PATIENCE_S, RIG, environment
from tests.rig.log.drives import make_frames, make_setup, record
from tests.waiting import wait_until


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "long.mcap"
    record(make_setup(path), make_frames(range(1, 6001)))
    return path


def as_from_a_terminal():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_the_earlier_file_stays_and_no_hidden_one_is_left(log, tmp_path, number):
    out = tmp_path / "table.csv"
    out.write_text("earlier")
    command = [*RIG, "export", log, out]
    with subprocess.Popen(command, env=environment(), preexec_fn=as_from_a_terminal) as export:
        wait_until(lambda: len(list(tmp_path.iterdir())) > 1, PATIENCE_S)
        export.send_signal(number)
    assert export.returncode == -number
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "earlier")
