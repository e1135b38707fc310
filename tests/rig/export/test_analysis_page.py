"""The analysis page, used in headless Chromium with the network off."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from rig.export.formats import ExportOptions, export
from rig.log.arrays import open_log
from tests.command import run_rig
from tests.rig.export.recorded import two_laps
from tests.sweeps import thorough

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    context = browser.new_context(offline=True, viewport={"width": 1400, "height": 1400})
    troubles = []

    def open_page(log, **options):
        export(log, tmp_path / "page.html", ExportOptions(**options))
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda line: line.type == "error" and troubles.append(line.text))
        page.on("request", lambda sent: sent.url[:5] in ("file:", "data:") or troubles.append(sent))
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("body[data-ready-ms]")
        return page

    yield open_page
    context.close()
    assert not troubles


def drive(path, *options):
    done = run_rig("drive", "--fast", "--log", path, *options)
    assert done.returncode == 0, done.stderr
    return path


def point_at(page, share):
    """Return a place on the traces, a share of the way across."""
    page.locator("#traces").scroll_into_view_if_needed()
    box = page.locator("#traces .nsewdrag").nth(1).bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def readout(page):
    text = page.inner_text("#readout")
    speeds = re.search(r"Speed, km/h\s+(\d+)\s+(\d+)", text).groups()
    return int(re.search(r"At (\d+) m", text)[1]), [*map(int, speeds)]


def test_one_cursor_reads_the_log_from_the_traces_and_from_the_map_zoomed_or_not(opened):
    log = two_laps()
    page = opened(log.path, lap=2)
    length_m = page.evaluate("DATA.length_m")

    def check_against_the_log(distance_m, speeds_kmh):
        for lap, speed_kmh in zip(log.laps[::-1], speeds_kmh, strict=True):
            row = lap.rows.start + abs(log["station_m"][lap.rows] - distance_m).argmin()
            assert speed_kmh == pytest.approx(3.6 * log["speed_mps"][row], abs=1.5)
        dot = [float(page.get_attribute("#dot-1", name)) for name in ("cx", "cy")]
        assert dot == pytest.approx([log["x_m"][row], -log["y_m"][row]], abs=1.5)

    page.mouse.move(*point_at(page, 0.25))
    assert readout(page)[0] == pytest.approx(0.25 * length_m, abs=5)
    check_against_the_log(*readout(page))
    dot = page.locator("#dot-0").bounding_box()
    page.mouse.move(*point_at(page, 0.9))
    page.mouse.move(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
    assert readout(page)[0] == pytest.approx(0.25 * length_m, abs=8)
    assert page.locator("#cursor").bounding_box()["x"] == pytest.approx(
        point_at(page, 0.25)[0], abs=4
    )

    whole_map = page.get_attribute("#map", "viewBox")
    page.mouse.move(*point_at(page, 0.1))
    page.mouse.down()
    page.mouse.move(*point_at(page, 0.2), steps=4)
    page.mouse.up()
    page.wait_for_function("view.rangeM[0] > 0")
    page.mouse.move(*point_at(page, 0.5))
    assert readout(page)[0] == pytest.approx(0.15 * length_m, abs=6)
    check_against_the_log(*readout(page))
    assert page.get_attribute("#map", "viewBox") != whole_map
    page.click("#whole")
    assert page.get_attribute("#map", "viewBox") == whole_map


def test_choosing_laps_and_channels_redraws_the_traces_and_where_the_time_went(opened):
    log = two_laps()
    page = opened(log.path)
    lost_s = log.laps[0].time_s - log.laps[1].time_s
    assert page.inner_text("#gap") == f"+{lost_s:.3f} s"
    assert re.match(r"T1 left: \+\d.*standing start", page.locator("#losses li").first.inner_text())

    page.select_option("#studied", index=1)
    page.select_option("#reference", index=1)
    assert page.inner_text("#gap")[1:] == f"{lost_s:.3f} s" and "gained at T1" in page.inner_text(
        "#losses"
    )
    lines = page.locator("#traces .scatterlayer .trace")
    before = lines.count()
    page.check("#show-rpm")
    assert lines.count() == before + 2 and "Engine, rpm" in page.inner_text("#readout")

    fastest_kmh = 3.6 * log["speed_mps"][log.laps[1].rows][:600].max()
    arrives = page.locator("#corners tr").nth(1).locator("td").nth(2).inner_text().split()[0]
    assert int(arrives) == pytest.approx(fastest_kmh, abs=1)


def test_a_rivals_lap_is_a_reference_and_every_difference_and_name_is_shown_as_text(
    opened, tmp_path
):
    options = "--mode circuit --laps 1 --rivals 2 --weather damp --handling simcade --tune stage-2"
    other = drive(tmp_path / "<i>$x_$&.mcap", *options.split())
    page = opened(other, against_car=2)
    assert page.locator("#reference option:checked").inner_text().startswith("Briar, lap 1")
    assert "Alder, lap 1" in page.inner_text("#reference")
    assert page.evaluate("view.laps[1].values.time.at(-1)") == pytest.approx(
        open_log(other).car(2).laps[0].time_s
    )

    page = opened(two_laps().path, lap=1, against=other)
    assert (
        "Autopilot in two-laps.mcap, lap 1\tAutopilot in <i>$x_$&.mcap, lap 1"
        in page.inner_text("#conditions")
    )
    for words in (
        "simulation against simcade",
        "clear against damp",
        "engine_level stock against 2",
    ):
        assert words in page.inner_text("#differences")
    assert page.locator("i").count() == 0


@thorough
@pytest.mark.realtime
def test_an_hours_log_opens_in_under_three_seconds(opened, tmp_path):
    page = opened(drive(tmp_path / "hour.mcap", "--seconds", 3600))
    ready_ms = float(page.get_attribute("body", "data-ready-ms"))
    print(f"{ready_ms:.0f} ms, {(tmp_path / 'page.html').stat().st_size / 1e6:.1f} MB")
    assert page.locator("#studied option").count() > 40 and ready_ms < 3000
