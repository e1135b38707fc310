"""Lot statistics, against published examples and against lots whose truth is known."""

import csv
import io
import json
import random
import shutil
from datetime import UTC, datetime, timedelta

import msgspec
import numpy as np
import pytest
from scipy import stats

from calibration.cert.lot.capability import capability, drift
from calibration.cert.lot.compare import compare
from calibration.cert.lot.gauge import gauge_study, sums_of_squares
from calibration.cert.lot.page import summary_page
from calibration.cert.lot.reading import read_lot
from calibration.cert.lot.summary import Summary, summarise
from calibration.cert.lot.tables import summary_csv
from calibration.cert.report import report_json
from tests.calibration.cert.runs import SAMPLES, certify, unit_of
from tests.calibration.cert.test_reports import Page
from tests.sweeps import ACCEPTANCE, thorough

# The example in the AIAG's Measurement Systems Analysis manual, 4th edition, from public
# transcriptions. Each part has operator A's three trials, then B's, then C's.
AIAG = np.reshape(
    [
        float(word)
        for word in """
        0.29 0.41 0.64 0.08 0.25 0.07 0.04 -0.11 -0.15
        -0.56 -0.68 -0.58 -0.47 -1.22 -0.68 -1.38 -1.13 -0.96
        1.34 1.17 1.27 1.19 0.94 1.34 0.88 1.09 0.67
        0.47 0.50 0.64 0.01 1.03 0.20 0.14 0.20 0.11
        -0.80 -0.92 -0.84 -0.56 -1.20 -1.28 -1.46 -1.07 -1.45
        0.02 -0.11 -0.21 -0.20 0.22 0.06 -0.29 -0.67 -0.49
        0.59 0.75 0.66 0.47 0.55 0.83 0.02 0.01 0.21
        -0.31 -0.20 -0.17 -0.63 0.08 -0.34 -0.46 -0.56 -0.49
        2.26 1.99 2.01 1.80 2.12 2.19 1.77 1.45 1.87
        -1.36 -1.25 -1.31 -1.68 -1.62 -1.50 -1.49 -1.77 -2.16
        """.split()  # noqa: SIM905
    ],
    (10, 3, 3),
)
BASE = json.loads((SAMPLES / "report-2.json").read_text())


def write(folder, rows, least=None, most=10.0):
    """Write a report for each row: a unit, its value or values, and any other keys."""
    folder.mkdir(exist_ok=True)
    for number, (unit, values, *more) in enumerate(rows):
        checks = [
            {
                "name": f"check-{place}",
                "verdict": "pass" if value <= most else "fail",
                "measures": [
                    {"name": "x", "value": value, "unit": "ms", "least": least, "most": most}
                ],
            }
            for place, value in enumerate(np.atleast_1d(values).tolist())
        ]
        report = BASE | {
            "unit": unit,
            "checks": checks,
            "verdict": min(check["verdict"] for check in checks),
            "started": (datetime(2030, 1, 1, tzinfo=UTC) + timedelta(minutes=number)).isoformat(),
        }
        (folder / f"{number}.json").write_text(json.dumps(report | dict(*more)))
    return read_lot(folder)


def test_a_summary_of_the_first_version_opens_whole():
    text = (SAMPLES / "summary-1.json").read_text()
    summary = msgspec.json.decode(text, type=Summary)
    assert json.loads(msgspec.json.encode(summary)) == json.loads(text)
    assert (summary.units, summary.reports, len(summary.gauge) > 0) == (2, 8, True)


def named(prefix, values):
    return [(f"{prefix}{number}", value) for number, value in enumerate(values)]


def test_the_nist_handbooks_capability_example(tmp_path):
    """Section 6.1.6: limits 8 and 20, mean 16 and deviation 2 give Cp 1 and Cpk 0.6667."""
    found = summarise(write(tmp_path, named("U", [14.0, 16.0, 18.0]), 8.0, 20.0))[0].measures[0]
    assert (found.mean, found.deviation, round(found.ppk, 4)) == (16.0, 2.0, 0.6667)
    pair = capability(np.array([16.0 - 1.128, 16.0 + 1.128]), 8.0, 20.0)  # a range of 2 d2
    assert (round(pair.cp, 4), round(pair.cpk, 4)) == (1.0, 0.6667)


@pytest.mark.reference
def test_montgomerys_piston_rings(tmp_path, reference_data):
    if not (files := list(reference_data.rglob("pistonrings.txt"))):
        pytest.skip("the reference data has no pistonrings.txt")
    diameters = [float(line.split()[-3]) for line in files[0].read_text().splitlines()[1:126]]
    found = summarise(write(tmp_path, named("U", diameters), 73.95, 74.05), 5)[0].measures[0]
    assert (round(found.mean, 5), round(found.within, 6)) == (74.00118, 0.009785)
    assert (round(found.cpk, 3), round(found.cp, 3), round(found.ppk, 3)) == (1.663, 1.703, 1.616)


def test_subgroups_of_five_give_the_published_cpk_of_the_piston_rings():
    """Montgomery's figures: mean 74.00118 and sigma 0.009785, so a mean range of 0.02276."""
    five = 74.00118 + 0.02276 * np.array([0.1, -0.5, 0.0, 0.5, -0.1])
    found = capability(np.tile(five, 25), 73.95, 74.05, subgroup=5)
    assert (round(found.within, 6), round(found.cpk, 3)) == (0.009785, 1.663)


def test_the_aiag_gauge_study(tmp_path):
    rows = [
        (f"part {part}", value, {"operator": "ABC"[operator], "trial": trial + 1})
        for (part, operator, trial), value in np.ndenumerate(AIAG)
    ]
    found = summarise(write(tmp_path, rows))[0].gauge[0]
    assert np.round(sums_of_squares(AIAG), 4).tolist() == [88.3619, 3.1673, 0.3590, 2.7589]
    deviations = found.repeatability, found.operator, found.grr, found.part
    print(deviations)
    assert deviations == pytest.approx((0.199933, 0.226838, 0.302373, 1.042327), abs=2e-6)
    assert (found.interaction, round(found.grr_percent, 1), found.categories) == (0.0, 27.9, 4)


def test_a_gauge_study_finds_an_interaction_and_works_with_one_operator():
    dice = np.random.default_rng(0)
    values = sum(
        dice.normal(0, s, shape)
        for s, shape in ((3, (99, 1, 1)), (1, (99, 4, 1)), (0.5, (99, 4, 3)))
    )
    found, alone = gauge_study(values), gauge_study(values[:, :1])
    assert (found.repeatability, found.interaction, found.part) == pytest.approx(
        (0.5, 1, 3), rel=0.15
    )
    assert (alone.grr, alone.operator) == pytest.approx((0.5, 0.0), rel=0.15)


def test_yields_count_units_and_a_retest_does_not_flatter_the_figures(tmp_path):
    old, new = {"firmware": "1", "station": "S1"}, {"firmware": "2", "station": "S1"}
    rows = [("A", [1, 1], old), ("B", [11, 1], old), ("C", [12, 13], new), ("D", [4, 1], new)]
    found, charts = summarise(write(tmp_path, [*rows, ("B", [2, 1], new), ("C", [12, 1], new)]))
    assert (found.units, found.first_pass_yield_percent, found.final_yield_percent) == (4, 50, 75)
    assert [(one.check, one.failed) for one in found.pareto] == [("check-0", 2), ("check-1", 1)]
    assert (found.measures[0].mean, found.failed_units) == (7.0, {"C": ["check-0"]})
    assert [(one.name, one.passed, one.units) for one in found.by_firmware] == [
        ("1", 1, 2),
        ("2", 2, 3),
    ]
    assert [chart.group for chart in charts if chart.measure.check == "check-0"] == [
        "",
        "firmware 1",
        "firmware 2",
    ]
    assert [(one.name, one.units) for one in found.by_station] == [("S1", 4)]


def test_a_drift_and_an_outlier_are_each_found_where_they_are(tmp_path):
    values = np.random.default_rng(1).uniform(4.85, 5.15, (40, 3))
    values[:, 1] += np.linspace(0.0, 0.4, 40)
    values[17, 2] += 1.0
    steady, drifting, spiked = summarise(write(tmp_path, named("U", values)))[0].measures
    assert [one.drifting for one in (steady, drifting, spiked)] == [False, True, False]
    assert (steady.out_of_control, spiked.out_of_control) == (0, 1)
    assert drifting.drift == pytest.approx(0.4, abs=0.12)
    assert drift(values[:, 0]).p == pytest.approx(stats.linregress(range(40), values[:, 0]).pvalue)


def test_old_reports_are_read_damaged_ones_are_named_and_serials_stay_text(tmp_path):
    serials = ["=1+1", "../x", "<b>"]
    write(tmp_path, [(x, 11.0 + n, {"station": x}) for n, x in enumerate(serials)])
    for name in ("old-a.json", "old-b.json"):
        shutil.copy(SAMPLES / "report-1.json", tmp_path / name)
    whole = (tmp_path / "0.json").read_text()
    damage = {"cut.json": whole[:99], "empty.json": "", "odd.json": whole.replace("11.0", '"x"')}
    for name, text in damage.items():
        (tmp_path / name).write_text(text)
    summary, charts = summarise(read_lot(tmp_path))
    assert (summary.units, summary.passed) == (5, 2)
    assert [one.path for one in summary.damaged] == [str(tmp_path / name) for name in damage]
    page = Page(summary_page(summary, charts))
    assert all(words in page.text for words in (*serials, "cut.json"))
    assert "b" not in [
        tag
        for (tag, _), (after, _) in zip(page.tags, page.tags[1:], strict=False)
        if after != "img"
    ]
    assert "check-0: x, ms" in page.text
    cells = {cell for row in csv.reader(io.StringIO(summary_csv(summary))) for cell in row}
    assert {"'=1+1", "../x", "<b>"} <= cells and "=1+1" not in cells


def test_two_lots_are_compared_by_welchs_test_and_only_for_the_worse(tmp_path):
    old, new = np.random.default_rng(2).normal([[3.0], [4.0]], 0.35, (2, 10))
    before, after = write(tmp_path / "a", named("A", old)), write(tmp_path / "b", named("B", new))
    welch = stats.ttest_ind(new, old, equal_var=False, alternative="greater")
    assert compare(before, after).regressions[0].p == pytest.approx(welch.pvalue)
    assert not compare(after, before).regressed


def test_the_same_units_are_compared_in_pairs(tmp_path):
    dice = np.random.default_rng(3)
    old = dice.uniform(4.0, 8.0, 10)
    new = old + dice.normal(0.3, 0.1, 10)
    before = write(tmp_path / "a", named("A", old))
    found = compare(before, write(tmp_path / "b", named("A", new)[::-1])).regressions[0]
    assert found.p == pytest.approx(stats.ttest_rel(new, old, alternative="greater").pvalue)
    assert not compare(before, write(tmp_path / "c", named("C", new))).regressed


def test_equal_lots_are_rarely_flagged_however_many_measures_they_have(tmp_path):
    pool = write(tmp_path, named("U", np.random.default_rng(4).uniform(2, 4, (400, 20))))
    trials = 1000 if ACCEPTANCE else 200
    drawn = (random.Random(seed).sample(pool.runs, 20) for seed in range(trials))
    flagged = sum(
        compare(*(pool._replace(runs=x) for x in (r[:10], r[10:]))).regressed for r in drawn
    )
    assert flagged < 0.05 * trials


@thorough
@pytest.mark.parametrize("mechanism", ["direct", "belt"])
def test_a_rise_of_1_ms_between_emulated_lots_of_ten_is_flagged(tmp_path, mechanism):
    def lot(rise_s, *checks):
        (folder := tmp_path / str(rise_s)).mkdir()
        for seed in range(40):
            delay_s = unit_of(mechanism, seed=seed).rig.wheel.model.delay_s + rise_s
            report = certify(unit_of(mechanism, seed=seed, delay_s=delay_s), *checks).report
            (folder / f"{seed}.json").write_text(report_json(report))
        return {run.unit: run for run in read_lot(folder).runs}

    def flagged(olds, news, units):
        return compare(
            *(
                empty._replace(runs=[x[u] for u in us])
                for x, us in zip((olds, news), units, strict=True)
            )
        ).regressed

    usual, slower = (
        lot(0.0, "step-latency", "minimum-force", "linearity"),
        lot(0.001, "step-latency"),
    )
    empty = read_lot(SAMPLES / "report-2.json")
    drawn = [random.Random(seed).sample(sorted(usual), 20) for seed in range(500)]
    equal = np.mean([flagged(usual, usual, (x[:10], x[10:])) for x in drawn])
    other_units = np.mean([flagged(usual, slower, (x[:10], x[10:])) for x in drawn])
    same_units = np.mean([flagged(usual, slower, (x[:10], x[:10])) for x in drawn])
    print(mechanism, "equal", equal, "other units", other_units, "same units", same_units)
    assert equal < 0.05 and same_units == 1.0
    # Belt wheels scatter by 2 ms either way, which hides 1 ms from any test of ten other units.
    assert other_units > 0.98 or mechanism == "belt"


@thorough
def test_ten_thousand_reports_are_all_counted(tmp_path):
    values = np.random.default_rng(5).normal(9.0, 0.5, 10_000)
    found = summarise(write(tmp_path, named("U", values)))[0]
    assert (found.units, found.passed) == (10_000, np.count_nonzero(values <= 10.0))
    assert (found.measures[0].cpk, found.measures[0].ppk) == pytest.approx((2 / 3, 2 / 3), rel=0.03)


def test_floating_point_rounding_is_no_scatter_drift_or_gauge_error(tmp_path):
    rows = [
        (f"U{unit}", 0.0137 + 1e-17 * (unit + trial), {"trial": trial})
        for unit in range(12)
        for trial in (1, 2)
    ]
    summary = summarise(write(tmp_path, rows))[0]
    found = summary.measures[0]
    assert (found.deviation, found.ppk, found.out_of_control) == (0.0, None, 0)
    assert not found.drifting and summary.gauge[0].grr_percent is None
