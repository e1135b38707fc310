"""`rig cert` as a script or a person runs it."""

import fcntl
import json
import signal
import subprocess
import sys
from datetime import datetime
from xml.etree import ElementTree

import pytest

from rig.cert import command as cert_command
from rig.cli.main import main
from tests.command import environment
from tests.drivers.fake_sysfs import FakeSysfs
from tests.full_disk import disk_full_at

FIFTEEN = (
    "report-rate resolution noise range direction minimum-force linearity symmetry step-latency "
    "frequency-response effects update-rate fail-safe hot-plug soak"
)


def test_json_is_one_object_and_direction_runs_first(cert, tmp_path):
    code, out, _ = cert("--emulate gear --only minimum-force --only noise --json --out here")
    result = json.loads(out)
    assert (code, result["verdict"], result["emulated"]) == (0, "pass", True)
    assert [(each["name"], each["verdict"], each["unit"]) for each in result["checks"]] == [
        ("direction", "pass", ""),
        ("noise", "pass", "deg"),
        ("minimum-force", "pass", "%"),
    ]
    assert result == json.loads((tmp_path / "here/report.json").read_text())


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("--fault inverted --only direction", "fail"),
        ("--fault silent --unattended", "error"),
        ("--only range --only noise --unattended", "skip"),
    ],
)
def test_anything_but_a_pass_exits_with_1_and_leaves_a_report(cert, tmp_path, line, verdict):
    code, out, _ = cert(f"--emulate belt {line} --out here")
    assert (code, out.split(":")[0]) == (1, verdict.upper())
    assert "passed" not in out
    assert (tmp_path / "here/report.html").exists()


def test_unattended_says_what_it_skipped(cert):
    _, out, errors = cert("--emulate gear --unattended --only hot-plug --only pedals --json")
    assert all("unattended" in each["detail"] for each in json.loads(out)["checks"])
    assert "Unattended" in errors


def test_a_plan_can_be_copied_edited_and_used(cert, tmp_path):
    (tmp_path / "mine.toml").write_text(
        cert("--show-plan")[1].replace("percent = 18", "percent = 8")
    )
    code, out, _ = cert("--emulate gear --only minimum-force --plan mine.toml --json")
    assert (code, json.loads(out)["plan"]["built_in"]) == (1, False)
    assert "plan generic, version 1 (the user's own file" in json.loads(out)["statement"]
    assert json.loads(cert("--show-plan --plan mine.toml --json")[1])["name"] == "generic"


def test_the_report_says_what_could_have_flattered_the_wheel(cert, tmp_path):
    (tmp_path / "tuned.toml").write_text("version = 1\n[axes.steering]\ncentre = 32000\n")
    _, out, _ = cert("--emulate direct --only noise --mechanism gear --profile tuned.toml --json")
    profile, mechanism = json.loads(out)["notes"]
    assert "profile tuned" in profile and "limits for gear" in mechanism


@pytest.mark.parametrize("command", ["cert", "calibrate"])
def test_a_wheel_that_another_command_holds_is_left_alone(monkeypatch, capsys, tmp_path, command):
    machine = FakeSysfs(tmp_path, monkeypatch)
    machine.add_wheel("046d:c24f")
    monkeypatch.setattr(sys, "argv", ["rig", command])
    with next(machine.nodes.glob("input/*")).open() as node, pytest.raises(SystemExit) as ending:
        fcntl.flock(node, fcntl.LOCK_EX)
        main()
    assert ending.value.code == 1
    assert "another rig command holds" in capsys.readouterr().err


def test_with_two_wheels_plugged_in_neither_is_driven_on_a_guess(cert, monkeypatch, tmp_path):
    machine = FakeSysfs(tmp_path, monkeypatch)
    machine.add_wheel("046d:c24f", name="G29")
    machine.add_wheel("346e:0000", name="R21")
    code, _, errors = cert("--unattended --arm")
    assert code == 2 and "G29, R21" in errors


def test_a_baseline_marks_regressions(cert):
    cert("--emulate gear --only noise --out before")
    _, out, _ = cert("--emulate gear --only noise --fault noisy --baseline before/report.json")
    assert "Worse than the baseline: noise" in out


def test_the_names_that_scripts_use_are_listed(cert):
    assert set(FIFTEEN.split()) < set(json.loads(cert("--list --json")[1])["checks"])


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("--emulate gear --only linarity", 2, "Did you mean linearity?"),
        ("--emulate gear --fault wobbly", 2, "inverted, deadband"),
        ("--fault laggy", 2, "needs an emulated wheel"),
        ("--seed 3", 2, "needs an emulated wheel"),
        ("--emulate gear --plan acme", 2, "generic, logitech"),
        ("--emulate gear --baseline junk", 2, "is not a cert report"),
        ("--emulate gear --baseline absent.json", 2, "cannot be read"),
        ("--emulate gear --out junk/below", 2, "cannot hold the report"),
        ("--emulate gear --max-torque-nm 8", 2, "from 0.1 to 3"),
        ("--unattended --arm", 1, "No wheel can be read"),
    ],
)
def test_a_mistake_gets_a_plain_message(cert, tmp_path, line, code, words):
    (tmp_path / "junk").write_text('{"version": 1}')
    got, out, errors = cert(line)
    assert (got, out) == (code, "")
    assert words in errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGQUIT])
def test_a_signal_in_mid_run_leaves_a_partial_report(tmp_path, number):
    line = f"-m rig cert --emulate gear --only soak --soak-minutes 240 --json --out {tmp_path}"
    with subprocess.Popen(
        [sys.executable, *line.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as program:
        next(each for each in program.stderr if "direction" in each)
        program.send_signal(number)
        out, errors = program.communicate(timeout=60)
    result = json.loads(out)
    assert (program.returncode, result["verdict"], result["complete"]) == (1, "error", False)
    assert [each["verdict"] for each in result["checks"]] == ["pass", "error"]
    assert "Traceback" not in errors
    assert (tmp_path / "report.html").exists()


def verdicts(folder):
    """Return the JSON's verdict, and how many errors a build server would see."""
    errors = ElementTree.parse(folder / "junit.xml").getroot().get("errors")
    return json.loads((folder / "report.json").read_text())["verdict"], int(errors)


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [("--unattended --arm", 1, "No wheel can be read"), ("--emulate gear --plan acme", 2, "acme")],
)
def test_a_run_that_cannot_start_replaces_an_earlier_pass_with_an_error(
    cert, tmp_path, line, code, cause
):
    cert("--emulate gear --only noise --out here")
    got, out, _ = cert(f"{line} --out here --json")
    assert verdicts(tmp_path / "here") == ("error", 1)
    assert verdicts(tmp_path / "here/earlier-1") == ("pass", 0)
    assert (got, json.loads(out)["verdict"]) == (code, "error")
    assert all(
        cause in (tmp_path / "here" / name).read_text() for name in ("junit.xml", "report.html")
    )
    assert "measured nothing" in cert("--emulate gear --only noise --baseline here")[1]


def test_a_killed_run_does_not_leave_an_earlier_pass_standing(cert, tmp_path):
    cert("--emulate gear --only noise --out here")
    line = "-m rig cert --emulate gear --only soak --soak-minutes 240 --out here"
    with subprocess.Popen(
        [sys.executable, *line.split()], env=environment(), stderr=subprocess.PIPE, text=True
    ) as run:
        next(each for each in run.stderr if "direction" in each)
        run.kill()
    assert verdicts(tmp_path / "here") == ("error", 1)


def test_a_full_disk_is_told_with_where_the_earlier_report_went(cert, tmp_path):
    cert("--emulate gear --only noise --out here")
    with disk_full_at(100):
        code, out, errors = cert("--emulate gear --only noise --out here --json")
    assert "is now in here/earlier-1" in errors and "Nothing was changed" not in errors
    assert (code, json.loads(out)["verdict"]) == (2, "error")
    assert [path.name for path in (tmp_path / "here").iterdir()] == ["earlier-1"]


def test_a_result_that_the_disk_has_no_room_for_is_still_printed(cert, tmp_path):
    with disk_full_at(8000):  # enough for a report without traces
        code, out, errors = cert("--emulate gear --only minimum-force --out here")
    assert (code, out[:4]) == (2, "PASS") and "has no result" in errors
    assert verdicts(tmp_path / "here") == ("error", 1)
    assert not list((tmp_path / "here").glob(".*"))


def test_two_runs_that_begin_in_one_second_get_a_folder_each(monkeypatch):
    class Frozen(datetime):
        now = staticmethod(lambda: datetime(2030, 1, 1))

    monkeypatch.setattr(cert_command, "datetime", Frozen)
    assert cert_command._new_folder() != cert_command._new_folder()
