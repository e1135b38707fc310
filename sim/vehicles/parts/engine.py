"""The engine: torque curve, turbo, idle, limiter, governor, nitrous, fuel, heat and stalling."""

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.maths import blend, clamp
from sim.physics.state import MOST_BONUS
from sim.vehicles.parts.settings import EngineDesign, WheeledDesign
from sim.vehicles.parts.state import Engine, WheeledState

BOOST_TO_DOUBLE_KPA = 220.0
GOVERNOR_BAND = 0.005
LIMITER_RESUMES = 0.985  # of the redline
STALLS_BELOW = 0.4  # of idle speed
CRANKS_AT = 0.33  # of idle speed
FIRES_AFTER_S = 0.6
SHIFT_BONUS = 0.03
OVERHEATED_C = 115.0
WARM_C = 88.0


@kernel
def curve_nm(design: EngineDesign, speed_rad_s: float) -> float:
    """Return full torque before boost."""
    point = 1
    while point < design.curve_points - 1 and design.curve_rad_s[point] < speed_rad_s:
        point += 1
    low, high = design.curve_rad_s[point - 1], design.curve_rad_s[point]
    share = clamp((speed_rad_s - low) / (high - low), 0.0, 1.0)
    return blend(design.curve_nm[point - 1], design.curve_nm[point], share)


@kernel
def spool(design: EngineDesign, speed_rad_s: float) -> float:
    """Return the share of full boost that the exhaust can sustain."""
    span_rad_s = 0.8 * (design.peak_rad_s - design.idle_rad_s)
    return clamp((speed_rad_s - design.idle_rad_s) / span_rad_s, 0.0, 1.0)


@kernel
def fuel_kg(design: EngineDesign, engine: Engine) -> float:
    return max(design.fuel_kg - engine.burnt_kg, 0.0)


@kernel
def is_dry(design: EngineDesign, engine: Engine) -> bool:
    return not design.is_motor and engine.burnt_kg >= design.fuel_kg


@kernel
def _braking_nm(design: EngineDesign, speed_rad_s: float) -> float:
    if design.is_motor:
        return design.braking_nm * clamp(speed_rad_s / (0.1 * design.redline_rad_s), -1.0, 1.0)
    friction = 0.3 * clamp(0.1 * speed_rad_s, -1.0, 1.0)
    return design.braking_nm * (friction + 0.7 * speed_rad_s / design.redline_rad_s)


@kernel
def burn(design: EngineDesign, state: WheeledState, throttle: float, most_nm: float) -> None:
    """Set the tick's torque, as it arrives after the gearbox's losses. Assists give `most_nm`."""
    engine = state.engine
    speed_rad_s = engine.speed_rad_s
    _start_or_stall(design, state)
    if speed_rad_s >= design.redline_rad_s:
        engine.limiter = 1
    elif speed_rad_s < LIMITER_RESUMES * design.redline_rad_s:
        engine.limiter = 0

    target_kpa = design.boost_kpa * throttle * spool(design, speed_rad_s) * engine.running
    lag_s = design.turbo_lag_s if target_kpa > engine.boost_kpa else 0.3 * design.turbo_lag_s
    engine.boost_kpa += (target_kpa - engine.boost_kpa) * TICK_S / (lag_s + TICK_S)
    full_nm = curve_nm(design, speed_rad_s) * (1.0 + engine.boost_kpa / BOOST_TO_DOUBLE_KPA)
    full_nm *= design.efficiency * engine.power_scale
    braking_nm = _braking_nm(design, speed_rad_s)
    span_nm = max(full_nm + braking_nm, 1e-6)

    # At low revs an engine needs little air, so a part-open throttle gives more than its share.
    breathing = 0.0 if design.is_motor else 0.5 * max(1.0 - speed_rad_s / design.redline_rad_s, 0.0)
    torque_nm = throttle * (1.0 + breathing * (1.0 - throttle)) * span_nm - braking_nm
    if design.is_motor:
        # A motor tapers off where an engine would cut.
        most_nm = min(most_nm, full_nm * 100.0 * (1.0 - speed_rad_s / design.redline_rad_s))
    if design.governor_mps > 0.0 and torque_nm > 0.0:
        short = 1.0 - state.speed_mps / design.governor_mps
        torque_nm *= clamp(short / GOVERNOR_BAND, 0.0, 1.0)
    torque_nm = max(min(torque_nm, most_nm), -braking_nm)
    if not design.is_motor:
        idling = min(2.0 * (1.0 - speed_rad_s / design.idle_rad_s), 0.45)
        torque_nm = max(torque_nm, idling * design.most_nm if idling < 0.0 else idling * full_nm)
    if engine.limiter or not engine.running:
        torque_nm = -braking_nm
    engine.load = clamp((torque_nm + braking_nm) / span_nm, 0.0, 1.0)
    if state.inputs.starter and not engine.running and not design.is_motor:
        cranking = 1.0 - speed_rad_s / (CRANKS_AT * design.idle_rad_s)
        torque_nm += (0.2 * design.most_nm + braking_nm) * clamp(3.0 * cranking, 0.0, 1.0)
    engine.torque_nm = torque_nm


@kernel
def _start_or_stall(design: EngineDesign, state: WheeledState) -> None:
    engine = state.engine
    cranking = state.inputs.starter and engine.speed_rad_s > 0.5 * CRANKS_AT * design.idle_rad_s
    engine.cranked_s = engine.cranked_s + TICK_S if cranking else 0.0
    if state.damage.retired or is_dry(design, engine):
        engine.running = 0
    elif design.is_motor or engine.speed_rad_s > 1.2 * STALLS_BELOW * design.idle_rad_s:
        engine.running = 1
    elif engine.speed_rad_s < STALLS_BELOW * design.idle_rad_s:
        engine.running = int(engine.cranked_s > FIRES_AFTER_S)


@kernel
def tend(car: WheeledDesign, state: WheeledState, air_c: float) -> None:
    """Once a frame: nitrous, fuel, heat, and all that scales the power."""
    design, engine = car.engine, state.engine
    wanted = state.inputs.nitrous and state.throttle > 0.5 and state.driveline.gear > 0
    if wanted and engine.running and engine.nitrous_used_s < design.nitrous_s:
        engine.nitrous_used_s = min(engine.nitrous_used_s + FRAME_S, design.nitrous_s)
        most = design.nitrous_scale - 1.0
        rise = most * FRAME_S / design.nitrous_rise_s
        engine.nitrous_bonus = min(engine.nitrous_bonus + rise, most)
    else:
        engine.nitrous_bonus = 0.0
    made_nm = max(engine.torque_nm + _braking_nm(design, engine.speed_rad_s), 0.0) * engine.running
    engine.burnt_kg += design.fuel_kg_per_j * made_nm * abs(engine.speed_rad_s) * FRAME_S
    _heat(design, engine, state.speed_mps, air_c)

    state.tow_bonus = min(state.tow_offered, MOST_BONUS - engine.nitrous_bonus)
    scale = 1.0 + engine.nitrous_bonus + state.tow_bonus
    scale *= 1.0 - 0.3 * clamp((engine.temperature_c - OVERHEATED_C) / 20.0, 0.0, 1.0)
    if not car.damage.cosmetic:
        scale *= 1.0 - car.damage.power_loss[state.damage.tier]
    engine.power_scale = scale * (1.0 + SHIFT_BONUS if state.bonus_s > 0.0 else 1.0)
    state.bonus_s = max(state.bonus_s - FRAME_S, 0.0)


@kernel
def _heat(design: EngineDesign, engine: Engine, speed_mps: float, air_c: float) -> None:
    revs = abs(engine.speed_rad_s) / design.redline_rad_s
    made = revs * (0.15 + 0.85 * engine.load * (1.0 + 2.0 * engine.nitrous_bonus))
    airflow = 0.35 + 0.65 * min(speed_mps / 40.0, 1.0)
    thermostat = clamp((engine.temperature_c - 82.0) / 12.0, 0.02, 1.0)
    shed = design.cooling * airflow * thermostat * (engine.temperature_c - air_c) / 85.0
    engine.temperature_c += 1.2 * (made - shed) * FRAME_S
