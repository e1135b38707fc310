"""Every check, in the order of a run.

Those that need hands come first and last, so that the operator is free in between. The soak
precedes what ends the use of the motor.
"""

from calibration.cert.checks import (
    by_hand,
    controls,
    dynamics,
    effects,
    encoder,
    endurance,
    fail_safe,
    features,
    force,
    locked_shaft,
    long_run,
)
from calibration.cert.context import ENDURANCE, FIXTURE, Check
from calibration.cert.limits import CheckLimits
from calibration.cert.sensors import PEDAL, TORQUE

_TABLE = (
    Check("range", encoder.RangeLimits, False, encoder.range_and_centre, 15.0),
    Check("pedals", controls.PedalLimits, False, controls.pedals, 15.0),
    Check("pedal-force", by_hand.PedalForceLimits, False, by_hand.pedal_force, 10.0, PEDAL),
    Check("shifter", controls.ShifterLimits, False, controls.shifter, 12.0),
    Check("leds", CheckLimits, False, features.leds, 4.0),
    Check("serial-settings", CheckLimits, False, features.serial_settings, 1.0),
    Check("direction", force.DirectionLimits, True, force.direction, 7.0),
    Check("fail-safe", fail_safe.FailSafeLimits, True, fail_safe.fail_safe, 8.0),
    Check("noise", encoder.NoiseLimits, False, encoder.noise, 5.0),
    Check("report-rate", encoder.ReportRateLimits, True, encoder.report_rate, 5.0),
    Check("resolution", encoder.ResolutionLimits, True, encoder.resolution, 3.0),
    Check("minimum-force", force.MinimumForceLimits, True, force.minimum_force, 10.0),
    Check("linearity", force.LinearityLimits, True, force.linearity, 11.0),
    Check("symmetry", force.SymmetryLimits, True, force.symmetry, 1.0),
    Check("step-latency", dynamics.StepLimits, True, dynamics.step_latency, 8.0),
    Check("frequency-response", dynamics.ResponseLimits, True, dynamics.frequency_response, 9.0),
    Check("effects", CheckLimits, True, effects.effects, 16.0),
    Check("update-rate", dynamics.UpdateRateLimits, True, dynamics.update_rate, 30.0),
    Check("soak", endurance.SoakLimits, True, endurance.soak, 0.0),
    Check("endurance", long_run.EnduranceLimits, True, long_run.endurance, 0.0, ENDURANCE),
    Check("range-setting", features.RangeSettingLimits, True, features.range_setting, 3.0),
    *(
        Check(name, limits, True, function, seconds, FIXTURE)
        for name, limits, function, seconds in (
            ("fixture-lock", CheckLimits, locked_shaft.fixture_lock, 15.0),
            ("rated-torque", locked_shaft.RatedTorqueLimits, locked_shaft.rated_torque, 30.0),
            ("torque-linearity", locked_shaft.TorqueLinearityLimits, locked_shaft.linearity, 1.0),
            ("hysteresis", locked_shaft.HysteresisLimits, locked_shaft.hysteresis, 1.0),
            ("ripple", locked_shaft.RippleLimits, locked_shaft.ripple, 5.0),
            ("thermal-fade", locked_shaft.ThermalLimits, locked_shaft.thermal_fade, 60.0),
        )
    ),
    Check("cogging", by_hand.CoggingLimits, False, by_hand.cogging, 15.0, TORQUE),
    Check("hot-plug", endurance.ReplugLimits, False, endurance.hot_plug, 25.0),
)
CHECKS = {check.name: check for check in _TABLE}
