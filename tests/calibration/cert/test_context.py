"""A new check is one function and one line of the table, and gets no way to the gate."""

import pytest

from calibration.cert.checks import CHECKS
from calibration.cert.context import Check
from calibration.cert.device_under_test import Watcher
from calibration.cert.emulated import EmulatedOperator
from calibration.cert.limits import CheckLimits, Degrees
from calibration.cert.plan import load_plan
from calibration.cert.request import CertRequest
from calibration.cert.run import run
from calibration.profile.schema import ProfileError
from drivers.motor.lease import Lease
from drivers.safety.force_loop import ForceLoop
from drivers.safety.gate import Gate, TorqueLimits
from tests.calibration.cert.runs import certify, check_of, named, unit_of


class CoastLimits(CheckLimits, frozen=True):
    coast_deg: Degrees = 90.0


def coast(context):
    while context.speed_rad_s < 2.0:
        context.push(1.0)
    released_rad = context.angle_rad
    context.wait(1.5)
    travel_deg = 57.3 * (context.angle_rad - released_rad)
    context.measure("travel", travel_deg, "deg", most=context.limits.coast_deg)


@pytest.fixture
def add(monkeypatch):
    def add_to_table(function, needs_force=True, limits=CheckLimits):
        monkeypatch.setitem(CHECKS, "new", Check("new", limits, needs_force, function))

    return add_to_table


def test_a_new_check_runs_after_direction_and_is_judged_by_its_own_limit(add):
    add(coast, limits=CoastLimits)
    unit = unit_of("direct")
    report, model = certify(unit, "new").report, unit.rig.wheel.model
    assert [(one.name, one.verdict) for one in report.checks] == [
        ("direction", "pass"),
        ("new", "pass"),
    ]
    drag_nm = model.friction_nm + model.damping_nm_s_per_rad * 4.0 / 3.0
    expected_deg = 57.3 * model.inertia_kg_m2 * 2.0**2 / (2.0 * drag_nm)
    assert named(report, "new").value == pytest.approx(expected_deg, rel=0.3)
    assert check_of(unit_of("direct"), "new", coast_deg=10.0).verdict == "fail"


def test_its_limit_becomes_a_key_of_plan_files(add, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('version = 1\nname = "a"\nplan_version = "1"\n[all]\ncoast_deg = 12\n')
    with pytest.raises(ProfileError, match="unknown key"):
        load_plan(str(path), "belt")
    add(coast, limits=CoastLimits)
    assert load_plan(str(path), "belt").limits_for(CHECKS["new"]) == CoastLimits(12.0)


def test_a_limit_cannot_be_declared_again_with_wider_bounds(add):
    class Loose(CheckLimits, frozen=True):
        abort_speed_deg_s: float

    add(coast, limits=Loose)
    with pytest.raises(TypeError, match="abort_speed_deg_s"):
        load_plan("generic", "belt")


@pytest.mark.usefixtures("each_usable_driver")
def test_a_check_that_pushes_for_ever_is_capped_and_aborted(add):
    def shove(context):
        while True:
            context.push(25.0)

    add(shove)
    unit = unit_of("direct")
    wheel, torques_nm = unit.rig.wheel, []
    wheel.timers.append(lambda _: torques_nm.append(abs(wheel.torque_nm)))
    assert "went over 700 degrees a second" in check_of(unit, "new").detail
    assert 2.9 < max(torques_nm) / wheel.model.driver.gain <= 3.0


@pytest.mark.usefixtures("each_usable_driver")
def test_a_rim_that_is_left_driven_is_at_rest_before_the_verdict(add):
    def leave(context):
        while context.speed_rad_s < 2.0:
            context.push(1.0)
        context.measure("speed", context.speed_rad_s, "rad/s", least=2.0)

    add(leave)
    unit, watcher, seen = unit_of("direct"), Watcher(), {}
    wheel = unit.rig.wheel
    watcher.end = lambda check: seen.update({check.name: (wheel.torque_nm, wheel.rim.speed_rad_s)})
    assert check_of(unit, "new", watcher=watcher).verdict == "pass"
    assert seen["new"] == pytest.approx((0.0, 0.0), abs=0.05)


@pytest.mark.usefixtures("each_usable_driver")
def test_after_a_question_the_operator_must_let_go_before_the_next_push(add):
    def ask_first(context):
        assert context.ask("Is the rim fitted?")
        coast(context)

    add(ask_first, limits=CoastLimits)
    unit, verbs = unit_of("direct"), []
    operator = EmulatedOperator(unit)
    ask = operator.ask
    operator.ask = lambda prompt: verbs.append(prompt.verb) or ask(prompt)
    request = CertRequest(load_plan("generic", "direct"), ("new",), armed=True)
    assert run(unit, request, operator, Watcher()).report.verdict == "pass"
    assert verbs[-2:] == ["confirm", "hands_off"]


@pytest.mark.parametrize(
    ("function", "detail"), [(coast, "needing none"), (lambda _: None, "measured nothing")]
)
def test_force_that_was_not_declared_or_no_measure_is_an_error(add, function, detail):
    add(function, needs_force=False)
    check = named(certify(unit_of("belt"), "direction", "new").report, "new")
    assert check.verdict == "error"
    assert detail in check.detail


def test_no_public_attribute_of_the_context_leads_to_the_gate(add):
    reached = []

    def explore(thing, depth):
        reached.append(thing)
        if depth and type(thing).__module__.startswith(("calibration", "drivers")):
            for name in dir(thing):
                if not name.startswith("_"):
                    explore(getattr(thing, name), depth - 1)

    add(lambda context: explore(context, 4))
    certify(unit_of("belt"), "new")
    assert {"Rim", "EffectTrials"} <= {type(one).__name__ for one in reached}
    assert not any(isinstance(one, Gate | TorqueLimits | ForceLoop | Lease) for one in reached)
    assert not any(hasattr(one, "open_motor") or hasattr(one, "open_effect") for one in reached)
