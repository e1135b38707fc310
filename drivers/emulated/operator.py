"""A person at an emulated rig, who does as calibration asks: a little late, and not exactly."""

import math
import random
from collections import deque
from collections.abc import Iterator

from drivers.emulated.rigs import EmulatedRig
from drivers.emulated.rim import Hands

Script = Iterator[float]  # yields how many seconds to wait
ENTER, NONE, SKIP, ARM = "\n", "n", "s", "a"
MOST_ARMINGS = 3
STEP_S = 0.02
EYE_RAD = math.radians(1.0)  # how far out a rim may be when it looks right


class Operator:
    def __init__(self, rig: EmulatedRig, seed: int = 0) -> None:
        self._rig, self._dice = rig, random.Random(seed)
        self._scripts: deque[Script] = deque()
        self._keys: deque[str] = deque()
        self._wake_ns = self._armings = 0

    def hear(self, verb: str, subject: str) -> None:
        """Take in a prompt. What was begun is finished first."""
        if respond := getattr(self, f"_on_{verb}", None):
            self._scripts += [iter([self._dice.uniform(0.3, 0.8)]), respond(subject)]

    def act(self, now_ns: int) -> str | None:
        """Move on to this time. Return a key, if one is pressed."""
        while self._scripts and now_ns >= self._wake_ns:
            wait_s = next(self._scripts[0], None)
            if wait_s is None:
                self._scripts.popleft()
            else:
                self._wake_ns = now_ns + round(wait_s * 1e9)
        return self._keys.popleft() if self._keys else None

    def _type(self, keys: str) -> Script:
        for key in keys:
            self._keys.append(key)
            yield 0.1

    def _on_begin(self, _: str) -> Script:
        yield from self._type(ENTER)

    def _on_agree(self, _: str) -> Script:
        yield from self._type("y")

    def _on_rating(self, _: str) -> Script:
        yield from self._type(f"{self._rig.wheel.model.peak_torque_nm:g}{ENTER}")  # off the label

    def _on_lock(self, side: str) -> Script:
        stop_rad = math.copysign(self._rig.wheel.rim.stop_rad + 0.02, 1 if side == "left" else -1)
        yield from self._turn(0.6 * stop_rad)
        yield self._dice.uniform(0.0, 0.6)  # a change of grip
        yield from self._turn(stop_rad)

    def _on_angle(self, degrees: str) -> Script:
        error_rad = self._dice.uniform(-EYE_RAD, EYE_RAD)
        yield from self._turn(self._rig.straight_rad + math.radians(float(degrees)) + error_rad)
        yield 0.4
        yield from self._type(ENTER)

    def _on_let_go(self, _: str) -> Script:
        yield from self._turn(self._rig.straight_rad + self._dice.uniform(-0.15, 0.15))
        yield 0.5
        self._rig.wheel.rim.hands = None
        yield 0.3
        self._armings += 1
        yield from self._type(ARM if self._armings <= MOST_ARMINGS else SKIP)

    def _on_press(self, pedal: str) -> Script:
        if self._rig.panel_of(pedal) is None:
            yield from self._type(NONE)
            return
        yield from self._move(pedal, 1.0, self._dice.uniform(0.15, 1.0))

    def _on_release(self, pedal: str) -> Script:
        yield from self._move(pedal, 0.0, self._dice.uniform(0.1, 0.5))

    def _on_bite(self, pedal: str) -> Script:
        yield from self._move(pedal, 0.5, 0.5)
        yield 0.4
        yield from self._type(ENTER)
        yield from self._move(pedal, 0.0, 0.2)

    def _on_select(self, gear: str) -> Script:
        rig = self._rig
        if gear != "neutral" and gear not in rig.gates and gear not in rig.switches:
            yield from self._type(NONE)
        elif rig.gates:
            column, row = rig.gates.get(gear, (0.5, 0.5))
            for name, goal in (("row", 0.5), ("column", column), ("row", row)):
                yield from self._move(name, goal, 0.15)
                yield self._dice.uniform(0.0, 0.2)
        else:
            for panel, code in rig.switches.values():
                panel.buttons[code] = False
            yield 0.2
            if gear in rig.switches:
                panel, code = rig.switches[gear]
                panel.buttons[code] = True

    def _on_push(self, action: str) -> Script:
        if action not in self._rig.switches:
            yield from self._type(NONE)
            return
        panel, code = self._rig.switches[action]
        if hands := self._rig.wheel.rim.hands:
            hands.target_rad += self._dice.uniform(-0.05, 0.05)  # Reaching nudges the rim.
        for down in (True, False):
            panel.buttons[code] = down
            yield 0.12

    def _on_check(self, _: str) -> Script:
        for angle_rad in (1.5, -1.5, 0.0):
            yield from self._turn(self._rig.straight_rad + angle_rad)
        for pedal in ("throttle", "brake"):
            yield from self._move(pedal, 1.0, 0.5)
            yield 0.3
            yield from self._move(pedal, 0.0, 0.5)
        yield from self._type(ENTER)

    def _turn(self, to_rad: float) -> Script:
        rim = self._rig.wheel.rim
        if rim.hands is None:
            rim.hands = Hands(rim.angle_rad, fastest_rad_s=self._dice.uniform(4.0, 7.0))
        rim.hands.target_rad = to_rad
        yield abs(to_rad - rim.angle_rad) / rim.hands.fastest_rad_s

    def _move(self, name: str, goal: float, duration_s: float) -> Script:
        if panel := self._rig.panel_of(name):
            start, steps = panel.travel[name], math.ceil(duration_s / STEP_S)
            for step in range(1, steps + 1):
                panel.travel[name] = start + (goal - start) * math.sin(step / steps * math.pi / 2)
                yield STEP_S
