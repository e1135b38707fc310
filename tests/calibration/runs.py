"""Runs the guided flow on an emulated rig, and keeps what it showed."""

import math

from msgspec.structs import replace

from calibration.guided.emulation import EmulatedHardware, OperatedConsole
from calibration.guided.flow import calibrate
from calibration.guided.readings import Readings
from calibration.guided.session import Session
from calibration.profile.document import Document
from calibration.profile.draft import Draft
from drivers.clock import VirtualClock
from drivers.emulated.model import wheel_models
from drivers.emulated.operator import Operator
from drivers.emulated.rigs import random_rig, standard_rig

LONGEST_S = 400


class Run:
    """It is also the screen. `interject(verb, subject)` may return keys to press at a prompt."""

    def __init__(self, kind="belt", seed=None, saved="", **truth):
        self.clock = VirtualClock()
        if seed is None:
            self.rig = standard_rig(replace(wheel_models()[kind], **truth), self.clock)
        else:
            self.rig = random_rig(seed, self.clock)
        self.base, self.wheel = self.rig.panel_of("steering"), self.rig.wheel
        self.operator = Operator(self.rig, seed or 0)
        self.saved = Document.parse("rig.toml", f"version = 1\n{saved}")
        self.prompts, self.lines, self.notes, self.bars, self.keys = [], [], set(), [], []
        self.interject = lambda verb, subject: None
        self.farthest_deg = self.most_nm = 0.0
        self.wheel.timers.append(self._watch_motor)

    def go(self, *only, **options):
        hardware = EmulatedHardware(self.rig)
        readings = Readings(hardware.devices, self.clock, OperatedConsole(self, self.clock, self))
        session = Session(hardware, readings, Draft(self.saved, hardware.present), **options)
        self.draft = calibrate(session, only)
        self.profile = self.draft.profile
        return self.profile

    def hear(self, verb, subject):
        keys = self.interject(verb, subject)
        if keys is None:
            self.operator.hear(verb, subject)
        self.keys += keys or []

    def act(self, now_ns):
        return self.operator.act(now_ns)

    def ask(self, title, prompt):
        self.prompts.append(prompt)

    def tell(self, line):
        self.lines.append(line)

    def draw(self, bars, note):
        self.notes.add(note)
        if self.prompts[-1].verb == "check":
            self.bars.append(bars())

    def read_key(self):
        assert self.clock.now_ns() < LONGEST_S * 1e9, (self.prompts[-1], self.lines, self.notes)
        return self.keys.pop(0) if self.keys else None

    def _watch_motor(self, now_ns):
        if self.prompts and self.prompts[-1].verb == "keep_clear":
            angle_deg = math.degrees(self.wheel.rim.angle_rad - self.rig.straight_rad)
            self.farthest_deg = max(self.farthest_deg, abs(angle_deg))
            self.most_nm = max(self.most_nm, abs(self.wheel.torque_nm))
