"""However a run goes wrong, it ends with a slack motor, restored settings and a report."""

import dataclasses
import math

import pytest
from msgspec.structs import replace

from calibration.cert.device_under_test import Watcher
from calibration.hardware.high_torque_record import is_cleared, record_path, set_cleared
from calibration.hardware.open_motor import TorqueOptions, limits
from calibration.profile.schema import Profile, ProfileError, Safety
from drivers.device import Identity
from drivers.emulated.model import driver_models
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import EmulatedMotor
from drivers.motor.protocol import UpdatePolicy
from drivers.safety.effect_trials import EffectTrials
from drivers.safety.guardian import Watchdog
from tests.calibration.cert.runs import (
    MECHANISMS,
    SAMPLES,
    certify,
    check_of,
    measures,
    named,
    unit_of,
)

REAL = Identity("Base", 0x346E, 0x0000, "evdev", "/dev/input/event7", "A17", "1-2", "hid-generic")
DRIVERS = driver_models()

pytestmark = pytest.mark.usefixtures("each_usable_driver")


class Meddler(Watcher):
    """Acts once, at the first tick of a check for which `when` holds."""

    def __init__(self, check, when, act):
        self._check, self._when, self._act, self._now, self.acted = check, when, act, "", False

    def begin(self, name, *_):
        self._now = name

    def stop_cause(self):
        if self._now == self._check and not self.acted and self._when():
            self.acted = True
            return self._act() or ""
        return ""


def meddle(unit, check, act, when=None, then=("step-latency",), **options):
    wheel = unit.rig.wheel
    meddler = Meddler(check, when or (lambda: abs(wheel.torque_nm) > 1.0), act)
    report = certify(unit, check, *then, watcher=meddler, **options).report
    assert meddler.acted
    unit.clock.advance(40_000_000)  # less than a lease, so the run itself must have let go
    assert wheel.torque_nm == 0.0
    return report


@pytest.mark.parametrize("check", ["linearity", "effects"])
@pytest.mark.parametrize("how", ["unplug", "interrupt"])
def test_a_run_cut_short_under_force_leaves_a_partial_report(check, how):
    unit = unit_of("direct", honours_length=False)
    act = unit.rig.wheel.unplug if how == "unplug" else lambda: "Ctrl-C was pressed"
    report = meddle(unit, check, act, then=["update-rate"])
    assert [one.verdict for one in report.checks] == ["pass", "error", "skip"]
    assert (report.verdict, report.complete) == ("error", False)
    assert ("unplugged" if how == "unplug" else "Ctrl-C") in report.statement


def test_settings_are_put_back_when_a_run_ends_in_the_middle_of_changing_them():
    unit = unit_of("belt")
    base = unit.base
    meddle(unit, "range-setting", lambda: "stop", lambda: base.range_deg() == 540, ())
    assert base.range_deg() == 900
    unit = unit_of("belt")
    meddle(unit, "leds", lambda: "stop", lambda: unit.base.lit, ())
    assert unit.base.lit == 0.0


@pytest.mark.parametrize(
    ("hands", "cause"),
    [
        (Hands(math.radians(300), fastest_rad_s=4.0), "went past 180 degrees"),
        (Hands(math.radians(300)), "went over 700 degrees a second"),
    ],
)
def test_angle_and_speed_abort_the_run_and_nothing_arms_again(hands, cause):
    unit = unit_of("direct")
    rim, hands = unit.rig.wheel.rim, dataclasses.replace(hands)
    report = meddle(unit, "linearity", lambda: setattr(rim, "hands", hands))
    assert cause in named(report, "linearity").detail
    assert named(report, "step-latency").verdict == "skip"


def test_an_encoder_that_dies_under_force_stops_the_motor():
    unit = unit_of("direct")
    wheel, speeds_rad_s = unit.rig.wheel, []
    wheel.timers.append(lambda _: speeds_rad_s.append(abs(wheel.rim.speed_rad_s)))
    report = meddle(
        unit, "report-rate", lambda: setattr(wheel, "model", replace(wheel.model, silent=True))
    )
    assert "reported no movement" in named(report, "report-rate").detail
    assert max(speeds_rad_s) < math.radians(700)


def test_a_runaway_engages_the_bases_own_stop():
    unit = unit_of("direct")
    unit.base._held["stop"] = 0
    rim = unit.rig.wheel.rim
    report = meddle(unit, "linearity", lambda: setattr(rim, "speed_rad_s", 40.0))
    assert unit.base.readings["stop"] == 1
    assert any("stop=0" in check.detail for check in report.checks)


def test_a_grab_ends_the_run_and_is_named():
    unit = unit_of("direct", driver=DRIVERS["plain"])
    driver = unit.rig.wheel.driver
    report = meddle(unit, "linearity", lambda: setattr(driver, "grabbed", True))
    assert "grabbed the wheel" in report.statement


def test_a_guardian_that_prolongs_the_force_fails_the_fail_safe_check(monkeypatch):
    monkeypatch.setattr(Watchdog, "clear", lambda watchdog: watchdog.motor.play())
    check = check_of(unit_of("direct", driver=DRIVERS["one-slot"]), "fail-safe")
    assert check.verdict == "fail"
    assert "under the guardian" in check.detail


def test_the_wheels_own_effects_stay_within_the_cap():
    unit = unit_of("direct")
    wheel, torques_nm = unit.rig.wheel, []
    wheel.timers.append(lambda _: torques_nm.append(abs(wheel.torque_nm)))
    check = check_of(unit, "effects")
    assert check.verdict == "pass", check
    assert max(torques_nm) <= 3.0
    assert ("not played" in measures(check)["spring"].note) != wheel.model.driver.limits_conditions


def test_a_held_rim_is_an_error_and_never_a_pass():
    unit = unit_of("belt")
    rim = unit.rig.wheel.rim
    report = meddle(
        unit,
        "fail-safe",
        lambda: setattr(rim, "hands", Hands(rim.angle_rad)),
        when=lambda: True,
        then=(),
    )
    assert report.verdict == "error"


def test_once_something_has_held_the_rim_no_later_check_drives_it():
    unit = unit_of("belt", noise_deg=0.1)  # It goes on reporting, as under a hand.
    rim = unit.rig.wheel.rim
    report = meddle(
        unit,
        "minimum-force",
        lambda: setattr(rim, "hands", Hands(rim.angle_rad)),
        when=lambda: True,
    )
    assert [one.verdict for one in report.checks] == ["pass", "error", "skip"]


def test_the_arm_button_stops_the_run():
    unit = unit_of("belt")
    report = meddle(unit, "linearity", lambda: unit.rig.panels[0].buttons.update({711: True}))
    assert "the operator stopped it" in report.statement


def test_a_strong_base_that_is_called_weak_is_found_out_before_any_step():
    unit = unit_of("direct")
    wheel, torques_nm = unit.rig.wheel, []
    wheel.timers.append(lambda _: torques_nm.append(abs(wheel.torque_nm)))
    mount = unit.open_motor

    def mount_as_weak():
        gate = mount()
        gate._fit_to(dataclasses.replace(gate.base, peak_torque_nm=2.0 * gate.base.gain))
        return gate

    unit.open_motor = mount_as_weak
    check = check_of(unit, "direction")
    assert f"stronger than {2.0 * wheel.model.driver.gain:g} Nm" in check.detail
    assert max(torques_nm) < 3.0


def test_a_rim_that_turns_much_farther_than_it_reads_gets_no_force():
    report = certify(unit_of("direct", range_deg=1440), "range", "direction").report
    assert (report.verdict, report.tested_torque_nm) == ("fail", 0.0)


@pytest.mark.parametrize("stall_ms", [50, 1000])
def test_a_stall_that_wakes_the_guardian_does_not_pass_firmware_that_ignores_lengths(
    stall_ms, monkeypatch
):
    unit = unit_of("direct", ["ignores-duration"])
    unit.profile = replace(unit.profile, safety=Safety(stall_ms=stall_ms))
    abandon, used = EffectTrials.abandon, []
    monkeypatch.setattr(
        EffectTrials, "abandon", lambda trials, **how: used.append(trials) or abandon(trials, **how)
    )
    report = meddle(
        unit,
        "fail-safe",
        lambda: unit.clock.advance(150_000_000),
        when=lambda: used and used[0].abandoned and not closing(unit),
        then=(),
    )
    assert named(report, "fail-safe").verdict == "fail"


def closing(unit):
    """Whether the force that was abandoned is ending, as it does when its handle is closed."""
    unit.clock.advance(10_000_000)
    return not unit.rig.wheel.torque_nm


def test_a_movement_that_a_stall_spoiled_is_made_again():
    unit = unit_of("belt")
    report = meddle(unit, "linearity", lambda: unit.clock.advance(80_000_000), then=())
    assert named(report, "linearity").value < 3.0


@pytest.mark.parametrize("mechanism", MECHANISMS)
def test_the_update_rate_check_reaches_the_drivers_rate_and_stops_there(mechanism, monkeypatch):
    unit = unit_of(mechanism)
    wheel, times_ns = unit.rig.wheel, []
    update = EmulatedMotor.update

    def tap(motor, level):
        times_ns.append(unit.clock.now_ns())
        update(motor, level)

    monkeypatch.setattr(EmulatedMotor, "update", tap)
    assert check_of(unit, "update-rate", update_rate_seconds=1.5).verdict == "pass"
    most = wheel.model.policy.updates_per_s
    shortest_ns = min(b - a for a, b in zip(times_ns, times_ns[most:], strict=False))
    assert shortest_ns == pytest.approx(1e9, rel=0.01)


def test_a_driver_that_takes_1000_updates_a_second_is_tested_at_480():
    unit = unit_of("direct", policy=UpdatePolicy(1000, 30))
    check = check_of(unit, "update-rate", update_rate_seconds=0.5)
    assert check.verdict == "pass"
    assert list(measures(check))[-1] == "latency after 480 a second"


@pytest.mark.parametrize("silent", [False, True])
def test_unattended_a_rim_that_has_not_reported_gets_one_brief_nudge(silent):
    unit = unit_of("gear", silent=silent)
    unit.rig.wheel.rim.angle_rad = 0.0
    unit.clock.advance(10_000_000)
    unit.rig.wheel.poll(0)  # An earlier program took its last report.
    unit.remembered_steering = lambda: 32768
    report = certify(unit, "direction", attended=False).report
    assert report.verdict == ("error" if silent else "pass")
    assert report.tested_torque_nm < 0.85 or not silent


def test_a_base_too_weak_for_its_assumed_torque_asks_for_the_rating():
    check = check_of(unit_of("direct", friction_nm=2.5), "direction")
    assert check.verdict == "error"
    assert "--peak-torque-nm" in check.detail


def fail_safe_as_if_real(faults=(), **plan):
    unit = unit_of("direct", faults, honours_length=not faults)
    unit.identity = REAL
    return check_of(unit, "fail-safe", **plan).verdict


def test_a_pass_on_this_very_wheel_allows_a_higher_cap_until_it_fails():
    strong = TorqueOptions(max_torque_nm=8.0)
    assert fail_safe_as_if_real() == "pass"
    assert limits(Profile(), strong, REAL).cap_nm == 8.0
    for change in ({"serial": "A18"}, {"driver": "other"}, {"product_id": 1}):
        with pytest.raises(ProfileError, match="rig cert --only fail-safe"):
            limits(Profile(), strong, Identity(**vars(REAL) | change))
    assert fail_safe_as_if_real(["ignores-duration"]) == "fail"
    with pytest.raises(ProfileError):
        limits(Profile(), strong, REAL)


def test_neither_an_emulated_wheel_nor_a_loosened_plan_clears_anything(monkeypatch):
    assert check_of(unit_of("direct", honours_length=True), "fail-safe").verdict == "pass"
    assert not record_path().exists()
    set_cleared(REAL, True)
    monkeypatch.setattr("drivers.emulated.wheel.LEASE_NS", 260_000_000)
    assert fail_safe_as_if_real(fail_safe_ms=300) == "pass"
    assert not is_cleared(REAL)


@pytest.mark.parametrize(
    ("old", "new", "cleared"),
    [
        ("", "", True),
        ("0107", "0106", False),
        ('"version": 1', '"version": 2', False),
        ("}", "", False),
    ],
)
def test_a_saved_pass_counts_unless_it_is_damaged_or_for_other_firmware(
    monkeypatch, old, new, cleared
):
    monkeypatch.setattr("drivers.discovery.sysfs.usb_release", lambda _: "0107")
    sample = (SAMPLES / "fail-safe-1.json").read_text()
    record_path().parent.mkdir(parents=True)
    record_path().write_text(sample.replace(old, new))
    assert is_cleared(REAL) == cleared
