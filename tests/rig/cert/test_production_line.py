"""A maker's line: the manual's walk, the station, and what a report says of its unit and plan."""

import csv
import json
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from calibration.cert.labels import folder_name
from tests.calibration.cert.runs import SAMPLES
from tests.calibration.cert.test_reports import Page
from tests.command import ROOT
from tests.sweeps import ACCEPTANCE

AWKWARD = ["=1+1", "../x", "<b>", "x", "X", "..", "a/b", "a-b", "Zoë 1"]
PLAN = 'version = 2\nname = "Line"\nplan_version = "1"\n'
QUICK = "--emulate gear --only serial-settings"


def test_the_manuals_walk_certifies_a_lot(cert):
    walk = (ROOT / "docs/production-line.md").read_text().split("\n## ")[1]
    *files, commands = re.findall(r"```\w+\n(.*?)```", walk, re.DOTALL)
    for name, text in zip(("acme.toml", "checks.py", "plan.toml"), files, strict=True):
        assert f"`{name}`" in walk
        Path(name).write_text(text)
    one, lot, summary = (line.partition("rig cert ")[2] for line in commands.splitlines())
    assert "seq -f DD12-%03g 30 |" in commands
    size = 30 if ACCEPTANCE else 1

    code, _, errors = cert(one)
    assert code == 1 and re.search("pass +coast", errors)
    assert errors.startswith("This plan runs Python code")
    assert cert(lot, "".join(f"DD12-{n + 1:03}\n" for n in range(size)))[0] == 0
    assert "Acme DD12, unit DD12-001" in Path("lot/DD12-001/run-1/report.html").read_text()
    assert cert(summary)[1].startswith(f"{size} of {size} units passed")
    found = json.loads(Path("summary/summary.json").read_text())
    means = {one["check"]: one["mean"] for one in reversed(found["measures"])}
    assert means["step-latency"] == pytest.approx(2.0, abs=0.15 if ACCEPTANCE else 0.6)
    # 2 rad/s against friction and damping, by the exact solution for the file's figures
    assert means["coast"] == pytest.approx(33.1, rel=0.1 if ACCEPTANCE else 0.25)


def test_serials_stay_text_and_never_share_a_folder(cert, tmp_path):
    code, out, _ = cert(f"station {QUICK} --out lot --json", "\r\n\r\n".join([*AWKWARD, "x"]))
    assert (code, list(json.loads(out)["verdicts"])) == (0, AWKWARD)
    assert [path.name for path in tmp_path.iterdir()] == ["lot"]
    assert len({path.name.lower() for path in Path("lot").iterdir()}) == len(AWKWARD)
    for serial in AWKWARD:
        folder = Path("lot", folder_name(serial), "run-1")
        assert json.loads((folder / "report.json").read_text())["unit"] == serial
        suite = ElementTree.parse(folder / "junit.xml")
        assert suite.find(".//property[@name='unit']").get("value") == serial
        assert f"unit {serial}" in Page((folder / "report.html").read_text()).text
        with (folder / "measures.csv").open(encoding="utf-8") as file:
            assert next(csv.DictReader(file))["unit"] == serial.replace("=", "'=")
    summary = json.loads(cert("summary lot --json")[1])
    assert (summary["units"], summary["reports"]) == (len(AWKWARD), len(AWKWARD) + 1)


def test_a_station_that_got_no_serial_says_so(cert):
    code, out, _ = cert(f"station {QUICK} --out lot", "\n")
    assert code == 1 and out.startswith("No unit was tested")


def test_a_station_goes_on_after_a_failure_or_a_bad_scan_and_exits_with_1(cert):
    line = "station --emulate gear --only noise --fault noisy --out lot --json"
    code, out, errors = cert(line, "A\nB\x1b[2J\nC\nq\nD\n")
    assert (code, list(json.loads(out)["verdicts"].values())) == (1, ["fail", "error", "fail"])
    assert "Unit C: FAIL" in errors and "\x1b" not in errors


def test_labels_and_all_that_weakened_a_run_are_in_every_format(cert):
    Path("wide.toml").write_text("version = 1\n[wheel]\nrange_deg = 540\n")
    line = "--unit U7 --operator Ada --firmware 9.9.1 --station 'Line 2' --meta lot=B=12"
    weaker = "--mechanism belt --soak-minutes 0.1 --peak-torque-nm 1 --profile wide.toml"
    cert(f"--emulate gear --only leds --unattended {line} {weaker} --out here")
    for name in ("report.json", "report.html", "junit.xml", "measures.csv"):
        text = Path("here", name).read_text()
        for words in (
            *("U7", "Ada", "9.9.1", "Line 2", "B=12", "the limits for belt", "to 0.1 minutes"),
            *("of 1 Nm is not used", "540 degrees is not used"),
        ):
            assert words in text, name
    assert "unattended" in ElementTree.parse("here/junit.xml").find(".//skipped").text


def test_a_required_check_that_is_skipped_does_not_pass(cert):
    Path("plan.toml").write_text(f'{PLAN}require = ["Shifter"]')
    line = f"{QUICK} --only shifter --plan plan.toml --json"
    assert cert(line)[0] == 0
    code, out, _ = cert(f"{line} --unattended")
    assert (code, json.loads(out)["verdict"]) == (1, "error")
    assert "Could not be measured: shifter" in json.loads(out)["statement"]
    assert "--only left it out" in cert(f"{QUICK} --plan plan.toml")[2]


def test_a_makers_report_bears_their_name_and_logo_and_says_what_failed(cert):
    Path("logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    Path("plan.toml").write_text(f'{PLAN}maker = "A & B"\nlogo = "logo.svg"')
    cert("--emulate gear --only noise --fault noisy --plan plan.toml --out here")
    page = Page(Path("here/report.html").read_text())
    assert "A & B's own plan" in page.text and "No maker" not in page.text
    assert "Failed: noise." in page.text
    assert dict(page.tags)["img"]["src"].startswith("data:image/svg+xml;base64,PHN2Zy")


def test_a_guard_band_fails_a_figure_that_is_only_just_inside(cert):
    for factor, code in ((0, 0), (1, 1)):
        Path("plan.toml").write_text(f"{PLAN}guard_band = {factor}\n[all]\nnoise_deg = 0.01")
        assert cert("--emulate gear --only noise --plan plan.toml")[0] == code


def test_a_plans_code_does_not_run_without_consent(cert):
    Path("own.py").write_text(
        "open('ran', 'w')\ndef mine(context): context.measure('x', 1, most=1)"
    )
    Path("plan.toml").write_text(f'{PLAN}[checks.mine]\nfile = "own.py"')
    line = "--emulate gear --only mine --plan plan.toml"
    for command in (line, f"station {line}"):
        code, _, errors = cert(command, "yes\nA\n")
        assert code == 2 and "own.py" in errors and "--allow-code" in errors
    assert "mine" in cert("--list --plan plan.toml")[1]
    assert not Path("ran").exists()
    assert cert(f"{line} --allow-code")[0] == 0 and Path("ran").exists()


def test_repeats_by_two_operators_give_a_gauge_study(cert):
    for operator in ("Ada", "Ben"):
        line = f"station --emulate belt --only range --repeat 2 --operator {operator} --out lot"
        cert(line, "A\nB\n")
    study = json.loads(cert("summary lot --json")[1])["gauge"][0]
    assert (study["parts"], study["operators"], study["trials"]) == (2, 2, 2)
    assert study["repeatability"] > 0.0
    runs = json.loads(cert(f"{QUICK} --repeat 2 --json")[1])["runs"]
    assert [run["trial"] for run in runs] == [1, 2]


def test_nothing_is_repeated_after_an_error(cert):
    out = cert("--emulate gear --only direction --fault silent --unattended --repeat 3 --json")[1]
    assert [run["verdict"] for run in json.loads(out)["runs"]] == ["error"]


def test_seeds_have_their_own_serials(cert):
    assert len({json.loads(cert(f"{QUICK} --seed {n} --json")[1])["unit"] for n in range(3)}) == 3


def test_a_regression_fails_a_run_only_if_asked(cert):
    shutil.copy(SAMPLES / "wheel-1.toml", "old.toml")
    Path("new.toml").write_text(Path("old.toml").read_text().replace("= 0.02 #", "= 0.07 #"))
    cert("--emulate old.toml --only noise --out before")
    line = "--emulate new.toml --only noise --baseline before --out after"
    assert (cert(line)[0], cert(f"{line} --fail-on-regression")[0]) == (0, 1)
    assert (cert("compare before after")[0], cert("compare after before")[0]) == (1, 0)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--emulate drect", "Did you mean direct?"),
        ("--emulate absent.toml", "cannot be read"),
        ("--emulate gear --meta lot", "KEY=VALUE"),
        ("--emulate gear --unit 'a\tb'", "printable"),
        ("--emulate gear --sensor torqe=emulated", "Did you mean torque?"),
        ("--emulate gear --sensor torque=/dev/null", "only emulated instruments"),
        ("--sensor torque=emulated --fixture 20", "cannot measure a real wheel"),
        ("--emulate direct --fixture 20", "needs a torque sensor"),
        ("--emulate direct --fixture 20 --sensor torque=emulated --unattended", "an operator"),
        (
            "--emulate direct --fixture 9 --sensor torque=emulated --max-torque-nm 1",
            "would go past",
        ),
        ("--emulate gear --fail-on-regression", "Add --baseline"),
        ("--emulate gear --repeat 0", "--repeat"),
        ("summary . --subgroup 11", "--subgroup"),
        ("station", "no keyboard"),
        ("summary absent", "does not exist"),
        ("summary .", "holds no cert report"),
        ("compare absent absent", "does not exist"),
    ],
)
def test_a_mistake_gets_a_plain_message_and_one_json_object(cert, line, words):
    code, out, errors = cert(f"{line} --json")
    assert code == 2 and words in str(json.loads(out))
    assert words in errors
