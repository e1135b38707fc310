"""The AI's work with the gearbox, the clutch and the starter."""

import math

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.controls import NO_LEVER
from sim.maths import clamp
from sim.vehicles.driving import Mind
from sim.vehicles.parts.following import pedal_step
from sim.vehicles.parts.gearbox import rolling_rad_s
from sim.vehicles.parts.settings import AUTOMATIC, H_PATTERN, WheeledDesign
from sim.vehicles.parts.state import WheeledState

LAUNCH_REVS = 0.5  # of the redline
WAITS_BETWEEN_SHIFTS_S = 0.45


@kernel
def work_gearbox(car: WheeledDesign, state: WheeledState, mind: Mind, drifts: bool) -> None:
    wish, box, gear = mind.wish, car.driveline, state.driveline.gear
    speed_mps, redline_rad_s = state.speed_mps, car.engine.redline_rad_s
    revs_rad_s, has_lever = rolling_rad_s(car, speed_mps, gear), box.mode == H_PATTERN
    wanted = gear
    mind.since_shift_s += FRAME_S
    if mind.backing_s > 0.0:
        wanted = -1
    elif gear < 1:
        wanted = 1
    elif (drifts or box.mode != AUTOMATIC) and mind.since_shift_s > WAITS_BETWEEN_SHIFTS_S:
        best_rad_s = min(box.ideal_shift_rad_s[gear + 1], 0.95 * redline_rad_s)
        if gear < box.top_gear and revs_rad_s > best_rad_s:
            wanted = gear + 1
        elif gear > 1:
            lower_rad_s = 0.85 * min(box.ideal_shift_rad_s[gear], redline_rad_s)
            wanted -= int(rolling_rad_s(car, speed_mps, gear - 1) < lower_rad_s)
    if wanted != gear:
        mind.since_shift_s = 0.0
    wish.gear_lever = wanted if has_lever else NO_LEVER
    wish.shift_up = int(wanted > gear and not (has_lever or state.inputs.shift_up))
    wish.shift_down = int(wanted < gear and not (has_lever or state.inputs.shift_down))
    wish.starter, wish.clutch = 1 - state.engine.running, 0.0
    if not box.auto_clutch:
        if wish.starter or wanted != gear:
            wish.clutch = 1.0
        elif abs(revs_rad_s) < 2.5 * car.engine.idle_rad_s:
            wish.clutch = 0.85 - 0.4 * math.sqrt(wish.throttle) * min(3.0 * mind.since_shift_s, 1.0)
        else:
            wish.clutch = max(0.7 - 3.0 * mind.since_shift_s, 0.0)
    if mind.revving:
        wish.clutch = 1.0
    if gear < 0 and box.brake_reverses and box.mode == AUTOMATIC:
        wish.throttle, wish.brake = wish.brake, wish.throttle
    wish.throttle, wish.brake = pedal_step(wish.throttle), pedal_step(wish.brake)
    wish.clutch = pedal_step(wish.clutch)


@kernel
def launch_throttle(car: WheeledDesign, state: WheeledState) -> float:
    short = LAUNCH_REVS - state.engine.speed_rad_s / car.engine.redline_rad_s
    return clamp(0.1 + 2.0 * short, 0.0, 0.6) * (not car.engine.is_motor)
