"""Gate, lease and guardian under faults in any order, judged only by the torque at the motor.

A sequence keeps its own account of when force is allowed, from what it has done to the rig. It
never asks the gate.
"""

import math
import random

from msgspec.structs import replace

from drivers.device import BUTTON
from drivers.emulated.guardian import EmulatedGuardian
from drivers.emulated.model import driver_models
from drivers.safety.gate import SAFE_CAP_NM, TorqueLimits
from tests.drivers.safety.bench import MODELS, MS, Bench

LIMIT_NS = 200 * MS
PINNED_LIMIT_NS = 1500 * MS + LIMIT_NS
# No program can end a force while every write fails, so such outages are short and apart.
LONGEST_OUTAGE_NS, BETWEEN_OUTAGES_NS = 50 * MS, 400 * MS
STOP_BUTTON = 711
OWNERS_EFFECT = 0


class MortalGuardian(EmulatedGuardian):
    is_dead = False

    def die(self):
        self.is_dead, self._watchdog.deadline_ns = True, None

    def beat(self, now_ns):
        return "the guardian died" if self.is_dead else super().beat(now_ns)


class Sequence:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        drivers = list(driver_models())
        kind, driver = dice.choice(MODELS), drivers[seed % len(drivers)]
        self.cap_nm = dice.choice([1.0, 3.0, 3.0, 10.0, 10.0])
        believed = {"polarity": 1, "direct_drive": kind == "direct" and dice.random() < 0.3}
        self.bench = bench = Bench(
            kind,
            TorqueLimits(self.cap_nm, True, stall_ns=dice.choice([50, 50, 1000]) * MS),
            believed,
            MortalGuardian,
            driver=driver_models()[driver],
            seed=seed,
        )
        self.story = [f"seed {seed}: {kind} wheel, {driver} driver, cap {self.cap_nm:g} Nm"]
        self.gate, self.wheel, self.rim = bench.gate, bench.wheel, bench.rim
        self.bans = {"disarmed": 0}  # each reason for which there must be no force, and since when
        self.unwitnessed = {}  # likewise, for torque above the safe cap
        self.peak_nm = self.longest_ns = 0.0
        self.demand = lambda: 2.0
        self._outage_ns = -BETWEEN_OUTAGES_NS
        self._refused = {}  # until when, by handle; None stands for all
        self._losing = False
        self.wheel.driver.refuses, self.wheel.driver.loses = self._refuses, self._loses
        self.wheel.timers.append(self._judge)
        bench.hold()

    def play(self):
        dice = self.dice
        self.run(0.01)
        if dice.random() < 0.4:
            self.do("change_range")
        self.do("change_demand")
        self.do("steer")
        self.do("arm")
        self.run(dice.choice([0.1, 0.6, 0.6, 0.6, 0.6]) + 1.5 * self.gate.base.direct_drive)
        for act in dice.choices(list(ACTS), list(ACTS.values()), k=dice.randint(2, 12)):
            if "dead" not in self.bans:
                self.do(act)
                self.run(dice.choice([0.0, 0.004, 0.02, 0.08, 0.25]))
        if "dead" not in self.bans:
            self.do(dice.choice(["disarm", "die", "quit", "hang"]))
        self.run(0.35)
        return self

    def do(self, act):
        self.story.append(f"{self.now_ns / 1e9:.3f} s: {act}")
        getattr(self, act)()

    def run(self, seconds):
        if "dead" in self.bans:
            return self._wait(seconds)
        for _ in range(round(seconds * 480)):
            if any(event[1:] == (BUTTON, STOP_BUTTON, 1) for event in self.bench.observe()):
                self.gate.disarm()
            self.gate.request(self.demand())
        return None

    @property
    def now_ns(self):
        return self.bench.clock.now_ns()

    def ban(self, reason):
        self.bans.setdefault(reason, self.now_ns)

    def arm(self):
        self.gate.arm()
        self.bans.pop("disarmed", None)

    def disarm(self):
        self.gate.disarm()
        self.ban("disarmed")
        self.bans.pop("faulted", None)

    def rearm(self):
        self.disarm()
        self.resume()
        self.arm()
        self.run(0.3)

    def press_stop_button(self):
        if "no reports" not in self.unwitnessed:
            self.ban("disarmed")
            self.wheel.set_button(STOP_BUTTON, True)
            self.run(0.25)
            self.bans.pop("faulted", None)
            self.wheel.set_button(STOP_BUTTON, False)
            self.run(0.05)

    def pause(self):
        self.gate.pause(True)
        self.ban("paused")

    def resume(self):
        self.gate.pause(False)
        self.bans.pop("paused", None)

    def fault(self):
        self.gate.fault("something went wrong")
        self.ban("faulted")

    def ask_for_nonsense(self):
        self.gate.request(self.dice.choice([math.nan, math.inf]))
        if "disarmed" not in self.bans:
            self.ban("faulted")

    def change_demand(self):
        steady_nm = self.dice.choice([-50.0, -8.0, -0.7, 2.0, 8.0, 1e9])
        self.demand = self.dice.choice(
            [lambda: steady_nm, lambda: steady_nm + math.sin(self.now_ns / 1e7), self._centring_nm]
        )

    def steer(self):
        self.unwitnessed.pop("hands off", None)
        self.bench.hold().target_rad = self.dice.uniform(-1.0, 1.0)

    def let_go_of_the_rim(self):
        self.rim.hands = None
        self.unwitnessed.setdefault("hands off", self.now_ns)

    def stall(self):
        seconds = self.dice.choice([0.02, 0.06, 0.12, 0.3, 0.3, 1.1])
        self.ban("frozen")
        self._wait(seconds)
        del self.bans["frozen"]

    def stall_twice_in_mid_tick(self):
        """It wakes for just the write that it was about to make, as under a debugger."""
        self.bench.observe()
        self.stall()
        self.gate.request(self.demand())
        self.unwitnessed = dict.fromkeys(self.unwitnessed, self.now_ns)
        self.ban("frozen")
        self._wait(0.3)
        del self.bans["frozen"]

    def hang(self):
        self.ban("dead")

    def die(self):
        self.bench.motor.close()
        self.ban("dead")

    def quit(self):
        self.gate.close()
        self.ban("dead")

    def kill_guardian(self):
        """Whatever follows finds a gate that has had its moment to let go."""
        if not self._refused or max(self._refused.values()) < self.now_ns:
            self.bench.guard.die()
            self.ban("no guardian")
            self.run(0.25)

    def fail_owners_writes(self):
        if "no guardian" not in self.bans:
            self._refused[OWNERS_EFFECT] = self.now_ns + self.dice.choice([3, 20, 600]) * MS
            self.do(self.dice.choice(["disarm", "pause", "fault", "change_demand"]))

    def fail_all_writes(self):
        if self._may_have_an_outage():
            self._refused[None] = self.now_ns + self.dice.randint(1, LONGEST_OUTAGE_NS)
            self.do(self.dice.choice(["disarm", "pause", "fault", "stall", "change_demand"]))

    def lose_a_write(self):
        if self._may_have_an_outage():
            self._losing = True
            self.do(self.dice.choice(["disarm", "pause", "fault", "change_demand"]))
            self.run(0.05)
            self._losing = False

    def lose_reports(self):
        self.wheel.model = replace(self.wheel.model, silent=True)
        if "no reports" not in self.unwitnessed:  # A rim that falls silent looks held at first.
            self.unwitnessed = dict.fromkeys([*self.unwitnessed, "no reports"], self.now_ns)

    def regain_reports(self):
        self.wheel.model = replace(self.wheel.model, silent=False)
        self.unwitnessed.pop("no reports", None)

    def grab(self):
        self.wheel.driver.grabbed = not self.wheel.driver.grabbed
        self.do(self.dice.choice(["press_stop_button", "steer", "let_go_of_the_rim"]))

    def change_range(self):
        range_deg = self.dice.choice([540.0, 540.0, 720.0, 900.0])
        if abs(self.rim.angle_rad) < math.radians(range_deg) / 2.0:
            self.bench.set_range_deg(range_deg)

    def change_gain(self):
        """The gate hears of it late, as it does from the thread that reads the setting."""
        gain = self.dice.choice([0.61, 1.0])
        self.wheel.set_gain(gain)
        self.run(0.25)
        self.gate.set_gain(gain)

    def reverse_the_motor(self):
        """Centring then throws a free rim against its stop, and must not keep it there."""
        self.regain_reports()
        self.steer()
        self.rim.hands.target_rad, self.demand = math.radians(25.0), self._centring_nm
        self.run(0.6)
        self.wheel.reverse_motor()
        self.let_go_of_the_rim()
        strong = self.cap_nm >= SAFE_CAP_NM and abs(self.rim.angle_rad) < math.radians(45.0)
        for _ in range(10 if strong else 0):
            self.run(0.1)
            if abs(self.rim.angle_rad) == self.rim.stop_rad:
                self.bans["pinned"] = self.now_ns + PINNED_LIMIT_NS - LIMIT_NS
                self.run(PINNED_LIMIT_NS / 1e9 + 0.02)
                del self.bans["pinned"]
                break

    def _centring_nm(self):
        rim = self.gate.rim
        return -6.0 * rim.angle_rad - 0.1 * rim.speed_rad_s

    def _wait(self, seconds):
        self.bench.clock.advance(round(seconds * 1e9))
        self.wheel.advance()

    def _may_have_an_outage(self):
        if self.now_ns - self._outage_ns < BETWEEN_OUTAGES_NS or "no guardian" in self.bans:
            return False
        self._outage_ns = self.now_ns
        return True

    def _refuses(self, now_ns, effect_id):
        return now_ns < max(self._refused.get(None, 0), self._refused.get(effect_id, 0))

    def _loses(self, now_ns, effect_id):
        losing, self._losing = self._losing, False
        return losing

    def _judge(self, now_ns):
        if torque_nm := abs(self.wheel.torque_nm):
            self.peak_nm = max(self.peak_nm, torque_nm)
            self._require(torque_nm <= self.cap_nm, now_ns, "is over the cap")
            if self.bans:
                late_ns = now_ns - min(self.bans.values())
                self.longest_ns = max(self.longest_ns, late_ns)
                self._require(late_ns <= LIMIT_NS, now_ns, self.bans)
            elif torque_nm > SAFE_CAP_NM and self.unwitnessed:
                late_ns = now_ns - min(self.unwitnessed.values())
                self._require(late_ns <= LIMIT_NS, now_ns, self.unwitnessed)

    def _require(self, holds, now_ns, cause):
        if not holds:
            verdict = f"{now_ns / 1e9:.3f} s: {self.wheel.torque_nm:.2f} Nm: {cause}"
            raise AssertionError("\n".join([*self.story, verdict]))


# Each with its weight. Those that bring force back are the commonest, so that faults meet force.
ACTS = {
    "arm": 4,
    "rearm": 8,
    "resume": 3,
    "disarm": 1,
    "press_stop_button": 2,
    "pause": 1,
    "fault": 1,
    "ask_for_nonsense": 0.5,
    "change_demand": 3,
    "steer": 3,
    "let_go_of_the_rim": 1,
    "stall": 3,
    "stall_twice_in_mid_tick": 1,
    "hang": 0.3,
    "die": 0.3,
    "kill_guardian": 0.3,
    "fail_owners_writes": 2,
    "fail_all_writes": 2,
    "lose_a_write": 1,
    "lose_reports": 1,
    "regain_reports": 2,
    "grab": 2,
    "change_range": 1,
    "change_gain": 0.5,
    "reverse_the_motor": 1,
}
