"""Checks in which the operator moves a control through an instrument, with the motor off."""

import math
from typing import Annotated

import numpy as np
from msgspec import Meta

from calibration.cert.checks.controls import count_percent, travel_shares
from calibration.cert.context import BuiltInContext
from calibration.cert.fits import departure
from calibration.cert.limits import CheckLimits, Percent
from calibration.cert.results import CheckError, Curve, Finding, Measure, Skip
from calibration.cert.sensors import PEDAL, TORQUE
from calibration.cert.trace import Series
from calibration.force.fit import Array
from drivers.device import AXIS

LEAST_TURN_RAD = math.radians(60.0)
COGS_PER_TURN = np.arange(8.0, 200.0, 0.25)
READINGS_PER_COG = 3.0
LEAST_READINGS, MOST_READINGS = 40, 4000


def _readings(context: BuiltInContext[CheckLimits], name: str, since_s: float) -> list[Array]:
    context.sensor(name)
    times_s, values = context.trace.sensors[name].between(since_s, math.inf)
    if len(values) < LEAST_READINGS:
        raise CheckError(f"the {name} sensor gave only {len(values)} readings. Move more slowly")
    return [each[:: math.ceil(len(values) / MOST_READINGS)] for each in (times_s, values)]


class CoggingLimits(CheckLimits, frozen=True):
    cogging_nm: Annotated[float, Meta(ge=0.0, le=10.0)]


def cogging(context: BuiltInContext[CoggingLimits]) -> Finding:
    """A locked shaft stands on one cog, so this one is turned. The strongest order is given."""
    context.sensor(TORQUE)
    start_s = context.time_s
    text = (
        "Turn the shaft through the torque sensor, slowly and evenly, by a quarter turn in about "
        "ten seconds. Then press Enter."
    )
    if not context.ask(text, "crank"):
        raise Skip("the operator passed over it")
    times_s, torques_nm = _readings(context, TORQUE, start_s)
    turned = context.trace.angles_rad.between(start_s, math.inf)
    if len(turned[0]) < LEAST_READINGS or np.ptp(turned[1]) < LEAST_TURN_RAD:
        raise CheckError("the shaft was not turned a quarter turn")
    angles_rad = np.interp(times_s, *turned)
    steady = np.abs(angles_rad - (angles_rad.max() + angles_rad.min()) / 2) < 0.4 * np.ptp(
        angles_rad
    )
    angles_rad, torques_nm = angles_rad[steady], torques_nm[steady]
    if len(angles_rad) < LEAST_READINGS:
        raise CheckError("the shaft was turned too fast for the sensor's rate")
    per_turn = math.tau * len(angles_rad) / max(float(np.ptp(angles_rad)), LEAST_TURN_RAD)
    orders = COGS_PER_TURN[per_turn / READINGS_PER_COG > COGS_PER_TURN]
    torques_nm = torques_nm - np.polyval(np.polyfit(angles_rad, torques_nm, 1), angles_rad)
    waves = np.exp(1j * orders[:, None] * angles_rad)
    best = int(np.argmax(np.abs(waves @ torques_nm)))
    columns = np.column_stack([waves[best].real, waves[best].imag, np.vander(angles_rad, 2)])
    solution = np.linalg.lstsq(columns, torques_nm, rcond=None)[0]
    swing_nm = 2.0 * math.hypot(*solution[:2])
    # The strongest of many orders is never 0, even in pure noise: hence four deviations.
    noise_nm = 8.0 * float(np.std(torques_nm - columns @ solution)) * math.sqrt(2 / len(columns))
    doubt_nm = math.hypot(noise_nm, context.sensor_uncertainty(TORQUE, swing_nm))
    most_nm, is_clear = context.limits.cogging_nm, swing_nm > doubt_nm
    return Finding(
        [Measure("peak to peak", swing_nm, "Nm", most=most_nm, uncertainty=doubt_nm)],
        detail=f"{orders[best]:.0f} cogs in a turn" if is_clear else "None stands out of the noise",
    )


class PedalForceLimits(CheckLimits, frozen=True):
    pedal_force_linearity_percent: Percent
    pedal_force_hysteresis_percent: Percent


def pedal_force(context: BuiltInContext[PedalForceLimits]) -> Finding:
    limits, brake = context.limits, context.profile.axes.brake
    context.wait(0.2)
    if brake is None or (key := (brake.device, AXIS, brake.code)) not in context.raw_values:
        raise Skip("the rig has no brake pedal that has reported")
    context.sensor(PEDAL)
    start_s, rest, raws = context.time_s, context.raw_values[key], Series()
    text = "Press the brake fully through the load cell and release it, slowly. Then press Enter."
    if not context.ask(text, "weigh", "brake"):
        raise Skip("the operator passed over it")
    raws.add(start_s, rest)
    for time_s, device, event in context.trace.events:
        if (device, event.kind, event.code) == key:
            raws.add(time_s, event.value)
    times_s, forces_n = _readings(context, PEDAL, start_s)
    forces_n = np.abs(forces_n - np.median(forces_n[:5]))
    shares = np.array(travel_shares(context, brake, raws.held_at(times_s).tolist(), rest))
    moving, pressing = (shares > 0.05) & (shares < 0.95), times_s < times_s[np.argmax(shares)]
    if shares.max() < 0.9 or min((moving & way).sum() for way in (pressing, ~pressing)) < 10:
        raise CheckError("the brake was not pressed fully, or moved too fast for the load cell")
    shares, forces_n, pressing = shares[moving], forces_n[moving], pressing[moving]
    columns = np.column_stack([np.vander(shares, 4), pressing - 0.5])
    solution = np.linalg.lstsq(columns, forces_n, rcond=None)[0]
    grid = np.linspace(0.0, 1.0, 21)
    fitted_n = np.polyval(solution[:4], grid)
    full_n, misfit_n = float(fitted_n[-1]), float(np.std(forces_n - columns @ solution))
    if full_n < 10.0 * misfit_n:
        raise CheckError("the load cell's reading did not follow the pedal. Press through the cell")
    at_end = np.array([1.0, 1.0, 1.0, 1.0, 0.0])  # where the fit is least sure
    scatter_n = 2.0 * misfit_n * math.sqrt(at_end @ np.linalg.pinv(columns.T @ columns) @ at_end)
    count_n = full_n * count_percent(context, brake) / 100.0
    doubt_n = math.hypot(scatter_n, count_n, context.sensor_uncertainty(PEDAL, full_n))
    figures = (
        ("departure", departure(grid, fitted_n), limits.pedal_force_linearity_percent),
        ("hysteresis", abs(float(solution[4])) / full_n, limits.pedal_force_hysteresis_percent),
    )
    measures = [
        Measure(name, 100.0 * share, "%", most=most, uncertainty=100.0 * doubt_n / full_n)
        for name, share, most in figures
    ]
    measures.append(Measure("force at full reading", full_n, "N", uncertainty=doubt_n))
    return Finding(measures, [Curve("brake", "N", "%", fitted_n.tolist(), (100 * grid).tolist())])
