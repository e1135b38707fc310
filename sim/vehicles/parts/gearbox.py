"""Choosing a gear, and working the clutch for a driver who has none."""

from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.controls import NO_LEVER
from sim.maths import GRAVITY_MPS2, blend, clamp
from sim.vehicles.parts.settings import AUTOMATIC, H_PATTERN, WheeledDesign
from sim.vehicles.parts.state import WheeledState

UP_AT = 0.85  # of the redline
DOWN_AT = 0.30
HOLDS_FROM, FLOORED = 0.8, 0.9  # A floored throttle holds each gear to its ideal point.
LIFTS_BY = 0.005  # of the pedal in a frame
HOLDS_UNTIL = 0.97  # of the redline, in a corner
CORNERING_SHARE = 0.55  # of the grip
KICKS_DOWN_TO, CORNERS_DOWN_TO = 0.92, 0.82  # of the speed at which that gear would change up
LESS_PER_SHIFT_S = 0.4  # A slow gearbox loses more in two shifts than a short pull gains.
SHIFTS_APART_S = 0.4
SWAPS_UNDER_MPS = 0.8
PERFECT_WINDOW_S = 0.045
PERFECT_BONUS_S = 1.0
HOLD_TO_REVERSE_S = 0.3
DOUBLE_TAP_S = 0.6
CLUTCH_CLOSES_S = 0.1
MATCHED = 0.015  # of the redline


@kernel
def shaft_rad_s(car: WheeledDesign, state: WheeledState, gear: int) -> float:
    """Return the engine speed that the driven wheels would give in a gear."""
    mean_rad_s = 0.0
    for index in range(len(state.wheels)):
        mean_rad_s += car.wheels[index].drive_share * state.wheels[index].spin_rad_s
    return mean_rad_s * car.driveline.ratios[gear + 1]


@kernel
def rolling_rad_s(car: WheeledDesign, speed_mps: float, gear: int) -> float:
    """Return the engine speed in a gear with no wheel slipping."""
    per_axle = len(car.wheels) // 2
    turns = per_axle * car.wheels[0].drive_share / car.wheels[0].radius_m
    turns += per_axle * car.wheels[per_axle].drive_share / car.wheels[per_axle].radius_m
    return speed_mps * turns * car.driveline.ratios[gear + 1]


@kernel
def gear_for(car: WheeledDesign, speed_mps: float) -> int:
    gear, most_rad_s = 1, 0.8 * car.engine.redline_rad_s
    while gear < car.driveline.top_gear and rolling_rad_s(car, speed_mps, gear) > most_rad_s:
        gear += 1
    return gear


@kernel
def choose(car: WheeledDesign, state: WheeledState) -> None:
    """Once a frame: take the pedals, and shift if the driver or the automatic asks."""
    box, now, before = state.driveline, state.inputs, state.last_inputs
    automatic = car.driveline.mode == AUTOMATIC
    box.since_shift_s += FRAME_S
    paddle = int(now.shift_up > before.shift_up) - int(now.shift_down > before.shift_down)
    wanted = box.gear + paddle
    if now.gear_lever != NO_LEVER:
        wanted = now.gear_lever
    elif automatic and paddle and wanted == 0:
        wanted += paddle
    elif automatic and not paddle:
        wanted = _automatic(car, state)

    timing_s = _time_from_ideal_s(car, state)
    if wanted != box.gear and _may_shift(car, state, wanted):
        by_hand = paddle > 0 or now.gear_lever != NO_LEVER
        if by_hand and wanted == box.gear + 1 > 1 and timing_s <= 0.5 * PERFECT_WINDOW_S:
            box.perfect_shifts += 1
            state.bonus_s = PERFECT_BONUS_S + car.driveline.shift_time_s
        by_pedal = now.gear_lever != NO_LEVER and not car.driveline.auto_clutch
        box.shifting_s = 0.0 if by_pedal or wanted == 0 else car.driveline.shift_time_s
        box.gear, box.since_shift_s, box.past_ideal_s = wanted, 0.0, 0.0

    state.throttle, state.brake = now.throttle, now.brake
    if automatic and car.driveline.brake_reverses and box.gear < 0:
        state.throttle, state.brake = now.brake, now.throttle
    if state.damage.retired:
        state.throttle, state.brake = 0.0, 1.0


@kernel
def _automatic(car: WheeledDesign, state: WheeledState) -> int:
    box, redline_rad_s = state.driveline, car.engine.redline_rad_s
    if _asks_to_swap(car, state):
        return 1 if box.gear < 0 else -1
    if box.gear == 0:
        return gear_for(car, state.local_mps.x)
    if box.gear < 0 or box.since_shift_s < SHIFTS_APART_S - 1e-9:
        return box.gear
    shaft, speed_mps = shaft_rad_s(car, state, box.gear), state.speed_mps
    grip_mps2 = GRAVITY_MPS2 * car.grip[state.ground.surface]
    cornering = abs(state.spin_rad_s.z) * speed_mps > CORNERING_SHARE * grip_mps2
    throttle, brake = state.inputs.throttle, state.inputs.brake
    # A driver who lifts for a bend will want this gear again on the way out.
    holds = cornering or throttle == 0.0 or throttle < state.last_inputs.throttle - LIFTS_BY
    up_rad_s = HOLDS_UNTIL * redline_rad_s if holds else _up_rad_s(car, state, box.gear)
    # Engine braking would lock the driven wheels in first gear, or at high revs on slippery ground.
    urge = clamp(max(2.0 * throttle - 0.8, min(6.0 * brake - 0.7, grip_mps2 / 8.0)), 0.0, 1.0)
    kicks_to = KICKS_DOWN_TO - LESS_PER_SHIFT_S * car.driveline.shift_time_s
    lowest, share = (
        2 if brake > 0.0 else 1,
        urge * (CORNERS_DOWN_TO if cornering else kicks_to),
    )
    # Wheelspin alone must not change up into a gear that would at once change down.
    if shaft >= up_rad_s and box.gear < car.driveline.top_gear:
        lands = rolling_rad_s(car, speed_mps, box.gear + 1) > DOWN_AT * redline_rad_s
        stays = rolling_rad_s(car, speed_mps, box.gear) >= share * _up_rad_s(car, state, box.gear)
        return box.gear + int(lands and stays)
    gear = box.gear - int(box.gear > 1 and shaft <= DOWN_AT * redline_rad_s)
    while gear > lowest:
        if rolling_rad_s(car, speed_mps, gear - 1) >= share * _up_rad_s(car, state, gear - 1):
            break
        gear -= 1
    return gear


@kernel
def _up_rad_s(car: WheeledDesign, state: WheeledState, gear: int) -> float:
    usual_rad_s = UP_AT * car.engine.redline_rad_s
    ideal_rad_s = max(car.driveline.ideal_shift_rad_s[gear + 1], usual_rad_s)
    floored = (state.inputs.throttle - HOLDS_FROM) / (FLOORED - HOLDS_FROM)
    return blend(usual_rad_s, ideal_rad_s, clamp(floored, 0.0, 1.0))


@kernel
def _asks_to_swap(car: WheeledDesign, state: WheeledState) -> bool:
    """To change direction at rest, keys hold the other pedal; feet tap the brake twice."""
    box, now = state.driveline, state.inputs
    stopped = state.speed_mps < SWAPS_UNDER_MPS
    if car.driveline.brake_reverses:
        if box.gear < 0:
            return stopped and now.throttle > 0.1 and now.brake < 0.1
        held = stopped and now.brake > 0.1 and now.throttle < 0.1
        box.reversing_s = box.reversing_s + FRAME_S if held else 0.0
        return box.reversing_s >= HOLD_TO_REVERSE_S
    # The first tap counts only once the pedal has come right up, so a shaking foot is no tap.
    box.since_tap_s += FRAME_S
    if now.brake < 0.05:
        box.brake_lifted = 1
    if now.brake < 0.25 or not box.brake_lifted:
        return False
    box.brake_lifted = 0
    tapped = stopped and now.throttle < 0.1
    swaps = tapped and box.since_tap_s < DOUBLE_TAP_S
    box.since_tap_s = 0.0 if tapped and not swaps else DOUBLE_TAP_S
    return swaps


@kernel
def _may_shift(car: WheeledDesign, state: WheeledState, gear: int) -> bool:
    if gear < -1 or gear > car.driveline.top_gear:
        return False
    if gear == 0:
        return True
    speed_mps, redline_rad_s = state.local_mps.x, car.engine.redline_rad_s
    if speed_mps * (1.0 if gear < 0 else -1.0) >= SWAPS_UNDER_MPS:
        return False
    if gear * state.driveline.gear < 0 and state.speed_mps >= SWAPS_UNDER_MPS:
        return False
    if rolling_rad_s(car, speed_mps, gear) > redline_rad_s and not gear > state.driveline.gear > 0:
        return False
    if car.driveline.auto_clutch or state.inputs.gear_lever == NO_LEVER:
        return True
    # A lever goes in with the clutch down, or with the revs matched.
    mismatch_rad_s = abs(shaft_rad_s(car, state, gear) - state.engine.speed_rad_s)
    return state.inputs.clutch > 0.5 or mismatch_rad_s < 0.04 * redline_rad_s


@kernel
def _time_from_ideal_s(car: WheeledDesign, state: WheeledState) -> float:
    """Return how long until, or since, the engine passed the best speed to change up at."""
    box, speed_rad_s = state.driveline, state.engine.speed_rad_s
    rate_rad_s2 = max((speed_rad_s - box.last_engine_rad_s) / FRAME_S, 1e-6)
    box.last_engine_rad_s = speed_rad_s
    over_rad_s = speed_rad_s - car.driveline.ideal_shift_rad_s[box.gear + 1]
    if over_rad_s < 0.0:
        box.past_ideal_s = 0.0
        return -over_rad_s / rate_rad_s2
    if box.past_ideal_s > 0.0:
        box.past_ideal_s += FRAME_S
    else:
        box.past_ideal_s = clamp(over_rad_s / rate_rad_s2, 1e-9, FRAME_S)
    return box.past_ideal_s


@kernel
def work_clutch(car: WheeledDesign, state: WheeledState, throttle: float) -> float:
    """Once a tick: set how far the clutch grips, and return the throttle that a shift leaves."""
    box, engine = state.driveline, car.engine
    speed_rad_s, shaft = state.engine.speed_rad_s, shaft_rad_s(car, state, box.gear)
    target = 1.0
    if car.driveline.auto_clutch and not engine.is_motor:
        # Like a centrifugal clutch, which slips to higher revs for a harder launch.
        span_rad_s = 0.5 * engine.idle_rad_s
        if abs(box.gear) == 1:
            span_rad_s += 0.55 * throttle * engine.peak_rad_s
        bite = clamp((max(speed_rad_s, shaft) - 1.1 * engine.idle_rad_s) / span_rad_s, 0.0, 1.0)
        target = bite * bite
        if state.inputs.handbrake > 0.5 and car.wheels[len(car.wheels) - 1].drive_share > 0.0:
            target = 0.0
    if box.shifting_s > 0.0 or box.gear == 0:
        target = 0.0
    short = (shaft - speed_rad_s) / engine.redline_rad_s
    if box.shifting_s > 0.0 and shaft > engine.idle_rad_s:
        box.matching = 1
    elif abs(short) < MATCHED or shaft <= engine.idle_rad_s or box.gear == 0:
        box.matching = 0
    if box.matching:
        # Until the revs match, the clutch passes no more than the pedal asks, so nothing kicks.
        target = min(target, 0.12 + 0.5 * throttle if short < 0.0 else 0.2)
        throttle = clamp(20.0 * short, 0.0, 1.0)
    box.shifting_s = max(box.shifting_s - TICK_S, 0.0)
    box.engagement = min(target, box.engagement + TICK_S / CLUTCH_CLOSES_S)
    return throttle


@kernel
def put_in_gear(car: WheeledDesign, state: WheeledState, speed_mps: float) -> None:
    """Match gear and engine to a vehicle that has just been placed."""
    box = state.driveline
    if car.driveline.mode != H_PATTERN or speed_mps != 0.0:
        box.gear = gear_for(car, speed_mps) if speed_mps >= 0.0 else -1
    if speed_mps == 0.0 and not car.driveline.auto_clutch:
        box.gear = 0
    box.clutch_impulse = box.shifting_s = 0.0
    state.engine.speed_rad_s = max(rolling_rad_s(car, speed_mps, box.gear), car.engine.idle_rad_s)
