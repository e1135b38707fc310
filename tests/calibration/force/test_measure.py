"""The hands-off measurement on wheels that misbehave."""

import math

import pytest

from calibration.guided.flow import Abandoned
from calibration.profile.curves import interpolate
from calibration.profile.importers import lut
from drivers.emulated.model import wheel_models
from drivers.emulated.rim import Hands
from tests.calibration.runs import Run

S = 10**9


def at_stage(run, stage, action, after_s=0.0, then="s"):
    """Call `action` once, so long after the stage is announced; skip the step if it fails."""
    due = []

    def hear(verb, subject):
        if subject.startswith(stage) and not due:
            due.append(run.clock.now_ns() + after_s * S)
        return then if verb == "let_go" and due else None

    def tick(now_ns):
        if due and now_ns >= due[0]:
            due[0] = math.inf
            action()

    run.interject = hear
    run.wheel.timers.append(tick)


@pytest.mark.usefixtures("each_driver")
def test_a_mirrored_motor_is_found_by_a_small_probe():
    run = Run("direct", polarity=-1)
    probed_nm = []
    run.interject = lambda _, stage: probed_nm.append(run.most_nm) if "minimum" in stage else None
    assert run.go("force").wheel.polarity == -1
    assert probed_nm[0] < 0.8
    assert run.farthest_deg < 50 and run.most_nm < 3.0
    assert abs(math.degrees(run.wheel.rim.angle_rad)) < 15


def test_a_linear_motor_with_a_speed_limit_keeps_its_mid_range():
    run = Run("belt", speed_limit_rad_s=17.0)
    profile = run.go("force")
    assert "linear within 0%" in run.lines[-1] or "linear within 1%" in run.lines[-1]
    curve = [tuple(map(float, line.split("|"))) for line in lut.write(profile).split()]
    deadband = 0.42 / 3.9
    assert (interpolate(curve, 0.5) - deadband) / (1 - deadband) == pytest.approx(0.5, abs=0.01)
    assert interpolate(curve, 0.03) > deadband and curve[0] == (0, 0)


def test_a_bent_motor_is_not_called_linear():
    run = Run("belt", force_curve=((-1, -0.45), (-0.25, -0.25), (0.25, 0.25), (1, 0.45)))
    run.go("force")
    assert int(run.lines[-1].split("linear within ")[1].split("%")[0]) >= 8


def test_a_motors_deadband_is_told_from_friction():
    dead = 0.25 / wheel_models()["belt"].peak_torque_nm
    curve = ((-1.0, dead - 1.0), (-dead, 0.0), (dead, 0.0), (1.0, 1.0 - dead))
    run = Run("belt", friction_nm=0.2, force_curve=curve)
    wheel = run.go("force").wheel
    assert (wheel.minimum_force_nm, wheel.friction_nm) == pytest.approx((0.45, 0.2), abs=0.03)
    assert wheel.inertia_kg_m2 == pytest.approx(0.014, rel=0.1)


@pytest.mark.usefixtures("each_driver")
def test_a_strong_base_that_is_called_weak_stays_gentle_and_is_caught():
    run = Run("direct", friction_nm=0.2)
    run.interject = lambda verb, _: "s" if verb == "rating" else None
    assert run.go("force", peak_torque_nm=2.0).wheel.peak_torque_nm is None
    assert run.farthest_deg < 90
    assert any("stronger than 2 Nm" in line or "rated torque" in line for line in run.lines)


def test_a_weak_base_of_unknown_rating_asks_for_it():
    run = Run("gear")
    answers = ["\n"]
    run.interject = lambda verb, _: answers.pop() if verb == "rating" and answers else None
    assert run.go("force").wheel.peak_torque_nm == 2.2
    assert "did not move the rim" in run.lines[0]


def test_figures_follow_a_rating_that_is_corrected_later():
    wheel = Run("direct").go("force", peak_torque_nm=35.0).wheel.at_peak(25.0)
    assert (wheel.inertia_kg_m2, wheel.friction_nm) == pytest.approx((0.05, 0.12), rel=0.1)


@pytest.mark.parametrize("stage", ["minimum", "friction"])
@pytest.mark.usefixtures("each_driver")
def test_a_hand_on_the_rim_gives_no_figures(stage):
    run = Run("direct")
    at_stage(run, stage, lambda: setattr(run.wheel.rim, "hands", Hands(run.wheel.rim.angle_rad)))
    assert run.go("force").wheel.inertia_kg_m2 is None
    assert "Let go of the rim" in run.lines[0]


def test_a_wheel_that_cannot_be_measured_may_keep_its_direction_but_not_an_untried_rating():
    run = Run("belt", polarity=-1)
    at_stage(run, "friction", lambda: run.keys.append(" "), then="k")
    wheel = run.go("force").wheel
    assert (wheel.polarity, wheel.peak_torque_nm, wheel.delay_s) == (-1, None, None)


@pytest.mark.parametrize("how", ["key", "button"])
@pytest.mark.usefixtures("each_driver")
def test_any_key_or_button_stops_the_motor_at_once(how):
    run, torques_nm = Run("direct", honours_length=False), []
    stop = {
        "key": lambda: run.keys.append("x"),
        "button": lambda: run.base.buttons.update({290: True}),
    }
    stopped_ns = []
    at_stage(run, "friction", lambda: (stop[how](), stopped_ns.append(run.clock.now_ns())), 0.05)
    run.wheel.timers.append(lambda now_ns: torques_nm.append((now_ns, run.wheel.torque_nm)))
    assert run.go("force").wheel.polarity is None
    assert any(nm for at_ns, nm in torques_nm if 0 < stopped_ns[0] - at_ns < 0.01 * S)
    assert not any(nm for at_ns, nm in torques_nm if at_ns > stopped_ns[0] + 0.01 * S)


def test_a_stall_in_mid_movement_costs_only_that_movement():
    run = Run("belt")
    at_stage(run, "friction", lambda: run.clock.advance(S // 5), 1.1)
    assert run.go("force").wheel.inertia_kg_m2 == pytest.approx(0.014, rel=0.1)


@pytest.mark.usefixtures("each_driver")
def test_the_motor_waits_for_the_user_to_arm_it():
    run = Run("direct")
    run.interject = lambda verb, _: "\n\n y1q" if verb == "let_go" else None
    with pytest.raises(Abandoned):
        run.go("force")
    assert not any(prompt.verb == "keep_clear" for prompt in run.prompts)


@pytest.mark.parametrize(("stage", "after_s"), [("minimum", 0.0), ("friction", 0.1)])
@pytest.mark.usefixtures("each_driver")
def test_an_encoder_that_dies_does_not_leave_the_rim_driven_into_its_stop(stage, after_s):
    run = Run("direct")
    wheel = run.wheel
    at_stage(run, stage, lambda: setattr(run.base, "poll", lambda _: wheel.advance()), after_s)
    assert run.go("force").wheel.inertia_kg_m2 is None
    assert run.farthest_deg < 150.0  # when the motor is let go; the end stop is at 450


@pytest.mark.usefixtures("each_driver")
def test_the_motor_stays_off_after_the_computer_has_slept():
    run = Run("belt")
    at_stage(run, "minimum", lambda: setattr(run.clock, "was_suspended", lambda: True))
    run.go("force")
    assert run.lines[0] == "The motor is off: the computer slept."
