"""The files of a run, and the comparison with an earlier one."""

import csv
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import msgspec
import pytest
from msgspec.structs import replace

from calibration.cert.baseline import load_baseline, mark_regressions
from calibration.cert.outcome import Outcome, Report
from calibration.cert.report import report_json, write_files
from calibration.cert.results import Baseline, Finding, Measure, judge
from tests.calibration.cert.runs import SAMPLES, certify, healthy, measures, named, unit_of

HOSTILE = '<script>alert("x")</script> & \x1b'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def holds(new, old):
    """Whether `new` has all that `old` has, unchanged."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def as_baseline(report):
    return msgspec.json.decode(report_json(report), type=Baseline)


def test_the_page_stands_alone_and_a_devices_name_stays_text(tmp_path):
    _, report = healthy("belt")
    device = replace(report.device, name=HOSTILE, serial=HOSTILE, firmware=HOSTILE)
    write_files(Outcome(replace(report, device=device), {}), tmp_path, as_baseline(report))

    page = Page((tmp_path / "report.html").read_text())
    assert "script" not in dict(page.tags)
    links = [to for _, each in page.tags for key, to in each.items() if key in ("src", "href")]
    assert len(links) == 3
    assert all(link.startswith("data:image/svg+xml") for link in links)
    for words in (HOSTILE, "passed plan generic, version 1", "Emulated", "up to 2.92 Nm, 75 %"):
        assert words in page.text
    assert "at most 12 %" in page.text
    assert not re.search("certified|approved by", page.text)
    suite = ElementTree.parse(tmp_path / "junit.xml")
    assert suite.find(".//property[@name='device']").get("value") == HOSTILE[:-1] + "?"


def test_junit_and_the_traces_agree_with_the_report(tmp_path):
    unit = unit_of("gear", ["noisy"])
    write_files(certify(unit, "noise", "resolution", "range", attended=False), tmp_path)

    cases = ElementTree.parse(tmp_path / "junit.xml").iter("testcase")
    marks = {case.get("name"): [one.tag for one in case if one.get("message")] for case in cases}
    assert marks == {"range": ["skipped"], "direction": [], "noise": ["failure"], "resolution": []}
    with (tmp_path / "traces/noise.csv").open() as file:
        angles = [
            float(row["value"]) for row in csv.DictReader(file) if row["signal"] == "angle_deg"
        ]
    noise = json.loads((tmp_path / "report.json").read_text())["checks"][2]
    assert max(angles) - min(angles) == pytest.approx(noise["value"], abs=0.02)
    assert "torque_nm" in (tmp_path / "traces/direction.csv").read_text()


def test_a_second_run_into_one_folder_keeps_the_first(tmp_path):
    for fault in ([], ["noisy"]):
        write_files(certify(unit_of("gear", fault), "noise"), tmp_path)
    assert load_baseline(tmp_path / "earlier-1").checks[0].verdict == "pass"
    assert load_baseline(tmp_path / "report.html").checks[0].verdict == "fail"


def test_a_slower_wheel_that_still_passes_is_marked_and_nothing_else_is():
    truth, before = healthy("gear")
    slower = unit_of("gear", delay_s=truth.delay_s + 0.006)
    report = certify(slower, "step-latency", "linearity", baseline=as_baseline(before)).report
    assert report.verdict == "pass"
    assert [check.name for check in report.checks if check.regressions] == ["step-latency"]


def test_another_wheel_off_the_same_line_shows_no_regression():
    baseline = as_baseline(healthy("gear")[1])
    for check in healthy("gear", seed=1)[1].checks:
        assert mark_regressions(check, baseline, 20.0).regressions == []


def test_frequency_response_is_judged_against_the_baseline():
    baseline = as_baseline(healthy("belt")[1])
    report = certify(
        unit_of("belt", smoothing_s=0.011), "frequency-response", baseline=baseline
    ).report
    check = named(report, "frequency-response")
    assert [name for name, one in measures(check).items() if one.verdict == "fail"] == [
        "gain against the baseline"
    ]
    assert "the verdict went from pass to fail" in check.regressions


def test_an_effect_or_a_feature_that_new_firmware_has_dropped_is_a_regression():
    unit = unit_of("belt", effects=("constant",))
    unit.base.has_leds = False
    baseline = as_baseline(healthy("belt")[1])
    report = certify(unit, "effects", "leds", baseline=baseline).report
    assert "spring passed before, and is now not advertised" in named(report, "effects").regressions
    assert named(report, "leds").regressions == ["the verdict went from pass to skip"]
    unattended = certify(unit_of("belt"), "leds", attended=False, baseline=baseline).report
    assert named(unattended, "leds").regressions == []


@pytest.mark.parametrize(
    ("number", "check", "unit"), [(1, "minimum-force", "%"), (2, "noise", "deg")]
)
def test_a_report_of_each_format_loads_and_every_key_is_still_written(number, check, unit):
    path = SAMPLES / f"report-{number}.json"
    assert load_baseline(path).check(check).unit == unit
    report = msgspec.json.decode(path.read_bytes(), type=Report)
    assert holds(json.loads(report_json(report)), json.loads(path.read_text()))


def test_junit_and_traces_keep_the_shape_of_each_format(tmp_path):
    def shape(path):
        elements = ElementTree.parse(path).iter()
        return {(one.tag, *sorted(one.attrib), one.get("name")) for one in elements}

    def signals(*paths):
        rows = [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]
        return {(*row, row["signal"]) for row in rows if float(row["time_s"]) >= 0.0}

    write_files(certify(unit_of("gear"), "pedals", "direction"), tmp_path)
    assert shape(SAMPLES / "junit-1.xml") <= shape(tmp_path / "junit.xml")
    named_in = [
        {each[-1] for each in shape(path)}
        for path in (SAMPLES / "junit-2.xml", tmp_path / "junit.xml")
    ]
    assert named_in[0] - named_in[1] == {
        "meta.lot",
        "sensor.torque",
        "note.1",
        "noise",
        "leds",
        "rests-straight",
    }
    headings = [
        path.read_text().split()[0]
        for path in (SAMPLES / "measures-2.csv", tmp_path / "measures.csv")
    ]
    assert headings[0].replace("meta.lot,", "") == headings[1]
    assert signals(SAMPLES / "trace-1.csv") <= signals(*tmp_path.glob("traces/*.csv"))


@pytest.mark.parametrize(
    "found",
    [Measure("x", None, "", most=1), Measure("x", float("nan"), "", most=1), Measure("x", 0, "")],
)
def test_what_was_not_measured_or_has_no_limit_never_passes(found):
    assert judge("check", Finding([found]), 0.0).verdict == "error"
