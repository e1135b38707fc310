"""Plans: the built-in ones, and users' own."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.cert.checks import CHECKS
from calibration.cert.context import FIXTURE
from calibration.cert.model_file import load_wheel_file
from calibration.cert.plan import MECHANISMS, load_plan, plan_names, plan_path
from calibration.cert.sequence import UnsafeOrder, ordered_checks
from calibration.profile.document import Document
from calibration.profile.schema import ProfileError
from drivers.discovery import table
from tests.calibration.cert.runs import SAMPLES

SAMPLE = (SAMPLES / "plan-1.toml").read_text()


def load(tmp_path, text, mechanism="direct", encoding="utf-8"):
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode(encoding))
    return load_plan(str(path), mechanism)


def test_every_maker_of_wheels_has_a_plan_with_limits_for_each_kind_that_it_makes():
    wheels = [model for model in table.models() if model.kind == "wheel" and model.mechanism]
    assert {model.vendor for model in wheels} == set(plan_names()) - {"generic"}
    for model in wheels:
        assert model.mechanism in Document.read(plan_path(model.vendor)).tables
        assert load_plan(model.vendor, model.mechanism).name == model.vendor


def test_the_generic_plan_is_stricter_with_better_mechanisms():
    found = [load_plan("generic", each).limits.minimum_force_percent for each in MECHANISMS]
    assert found == [18, 12, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_plan_lies_over_the_generic_one(tmp_path, encoding):
    text = SAMPLE.replace("\n", "\r\n")
    direct, belt = (load(tmp_path, text, each, encoding) for each in ("direct", "belt"))
    assert (direct.name, direct.version, direct.built_in) == ("Factory line 2", "2.1", False)
    assert (direct.limits.step_latency_ms, belt.limits.step_latency_ms) == (4, 15)
    assert (belt.limits.linearity_percent, belt.limits.symmetry_percent) == (5, 10)


def test_a_name_pasted_from_a_web_page_will_do(tmp_path):
    assert load(tmp_path, SAMPLE.replace("line 2", "line\u00a02")).name == "Factory line\u00a02"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("linearity_percent", "linearity", r"line 6: unknown key all.linearity. Did you mean"),
        ("= 5", "= nan", r"line 6: .*is nan. It takes 0 to 100"),
        ("= 5", "= 5\nguard_band = 1", r"line 7: all.guard_band: move it to the top"),
        ("= 5", "= 5,5", "with a point"),
        ("= 4", '= "4"', r"line 10: direct.step_latency_ms"),
        ("linearity_percent = 5", "abort_speed_deg_s = 9000", "It takes 500 to 1200"),
        ("[direct]", "[dirct]", "Did you mean direct"),
        ("[all]", "gear = 3\n[all]", "must be a table"),
        ('"2.1"', "2.1", "plan_version is 2.1. It takes a name, in quotes"),
        ('name = "Factory line 2"', "", "toml: name is missing"),
        (
            "version = 1\n",
            "```toml\nversion = 1\n",
            "toml: .*line 1,.*Remove the lines of backticks",
        ),
        ("line 2", "line\\t2", "no tabs"),
        ("version = 1\n", "version = 3\n", "Update rig"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(ProfileError, match=message):
        load(tmp_path, SAMPLE.replace(old, new), "belt")


def test_a_plan_of_the_second_format_loads_and_orders_its_checks():
    plan = load_plan(str(SAMPLES / "plan-2.toml"), "belt")
    assert (plan.maker, plan.guard_band, plan.sensors["torque"].baud) == ("Acme", 1.0, 9600)
    assert list(plan.checks())[:3] == ["noise", "pedals", "range"]
    assert plan.own_checks[0].function == "rests_straight"


@given(st.lists(st.sampled_from(list(CHECKS)), unique=True, max_size=4))
def test_no_order_puts_force_before_direction_or_a_free_rim_after_the_fixture(order):
    try:
        checks = list(ordered_checks((), order).values())
    except UnsafeOrder:
        return
    names = [check.name for check in checks]
    forceful = [check for check in checks if check.needs_force]
    locked = [names.index(check.name) for check in checks if check.needs == FIXTURE]
    assert sorted(names) == sorted(CHECKS)
    assert names.index("range") < names.index("direction") == names.index(forceful[0].name)
    assert locked == list(range(names.index("fixture-lock"), names.index(forceful[-1].name) + 1))
    assert names.index("hot-plug") > locked[-1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('require = ["nosie"]', "line 4: require: .*Did you mean noise"),
        ('require = "noise"', "It takes a list"),
        ('skip = ["direction"]', "cannot be skipped"),
        ('skip = ["noise"]\nrequire = ["noise"]', "the plan requires it"),
        ('order = ["linearity", "direction"]', "direction must come before linearity"),
        ('logo = "absent.png"', "cannot be read"),
        ('logo = "mine.toml"', "PNG, JPEG or SVG"),
        ('[checks.Fail_Safe]\nfile = "mine.toml"', "a check of that name already"),
        ('[checks."../x"]\nfile = "mine.toml"', "letters, digits and hyphens"),
        ('[checks.mine]\nfile = "mine.toml"\nlimits = { a = nan }', "limits.a is nan"),
        ('[checks.mine]\nfile = "mine.toml"\n# \n[[all]]', "must be a table"),
        ("[sensors.torque]\nscale = 0", "hide every reading"),
        ('[sensors.torque]\nprotocol = "gpib"', "one of lines, scpi"),
        ("[all]\nfixture_movement_deg = 30", "It takes 0.1 to 3"),
    ],
)
def test_a_mistake_in_what_a_plan_runs_is_named(tmp_path, lines, message):
    with pytest.raises(ProfileError, match=message):
        load(tmp_path, f'version = 2\nname = "a"\nplan_version = "1"\n{lines}')


def test_a_wheels_file_gives_units_that_scatter_about_its_figures(tmp_path):
    units = [load_wheel_file(SAMPLES / "wheel-1.toml").unit(seed) for seed in range(40)]
    delays_ms = sorted(1e3 * unit.delay_s for unit in units)
    assert 7.2 <= delays_ms[0] < 7.4 and 8.6 < delays_ms[-1] <= 8.8
    assert {(unit.peak_torque_nm, unit.range_deg, unit.report_hz) for unit in units} == {
        (6, 1080, 500)
    }
    (tmp_path / "mine.toml").write_text('name = "a"')
    with pytest.raises(ProfileError, match="`version = 1`"):
        load_wheel_file(tmp_path / "mine.toml")
