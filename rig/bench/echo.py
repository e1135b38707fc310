"""The floor for the force loop's response: a bare loop that answers each report with a level."""

import gc
import math

import numpy as np
from numpy.typing import NDArray

from drivers.clock import RealClock
from drivers.emulated.model import wheel_models
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import EmulatedWheel
from drivers.priority import OWNER_PRIORITY, ask_for_real_time, give_up_real_time


def response_s(seconds: float) -> NDArray[np.float64]:
    """Return how long each report of a rim that hands are turning waited for its echo."""
    clock, waited_ns = RealClock(), []
    wheel = EmulatedWheel(wheel_models()["direct"], clock)
    motor, hands = wheel.open_motor(), Hands()
    wheel.rim.hands, end_ns = hands, clock.now_ns() + round(seconds * 1e9)
    gc.disable()
    ask_for_real_time(OWNER_PRIORITY)
    try:
        while (now_ns := clock.now_ns()) < end_ns:
            if events := wheel.poll(now_ns):
                motor.update(events[-1].value % 256)
                waited_ns.append(clock.now_ns() - events[0].time_ns)
            hands.target_rad = math.sin(now_ns / 1e9)
            clock.sleep_until(wheel.next_report_ns)
    finally:
        give_up_real_time()
        gc.enable()
    return np.array([each / 1e9 for each in waited_ns])
