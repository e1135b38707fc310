"""A base and pedals that no table lists, calibrated at the real prompts and then driven."""

import math
import sys
import time
import tomllib

import pytest

from tests.lab.bench import MOST_TRIALS, note_repeat, wait_for
from tests.lab.driving import Driving
from tests.lab.firmware.accessories import Pedals
from tests.lab.firmware.pid import PidWheel
from tests.lab.firmware.wheel import direct_rim
from tests.sweeps import thorough

pytestmark = pytest.mark.lab

RANGE_DEG = 360
ON_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"


class Person:
    """Reads the terminal of a command, and types at it."""

    def __init__(self, bench, *options, verb="calibrate"):
        self._bench, self._keys, self._read = bench, bench.home / "keys", 0
        bench.guest.shell(f"mkfifo {self._keys}")
        command = (sys.executable, "-m", "rig", verb, *options)
        relay = (
            "sh",
            "-c",
            f'exec "$@" <> {self._keys}',
            "sh",
            sys.executable,
            "-c",
            ON_A_TERMINAL,
        )
        self.program = bench.start(*relay, *command, TERM="dumb")

    def sees(self, *texts):
        """Wait for the next of these on the screen, and return which it was."""

        def found():
            ended, screen = self.program.poll() is not None, self.program.stdout()
            places = [(screen.find(text, self._read), text) for text in texts]
            first = min((place for place in places if place[0] >= 0), default=None)
            assert first or not ended, screen + self.program.stderr()
            return first

        place, text = wait_for(found, lambda: f"{texts}:\n{self.program.stdout()}", every_s=0.25)
        self._read = place + len(text)
        return text

    def types(self, keys):
        # Opened both ways, so that it does not wait for a reader that has died.
        self._bench.guest.shell(f"printf %s '{keys}' 1<> {self._keys}")


def turn(wheel, angle_deg):
    wheel.rim.hold(angle_deg)
    wait_for(lambda: abs(wheel.rim.angle_deg - angle_deg) < 1.0, "turn")


def teach_steering(person, wheel):
    for side, angle_deg in (("fully LEFT", RANGE_DEG), ("fully RIGHT", -RANGE_DEG)):
        person.sees(side)
        wheel.rim.hold(0.51 * angle_deg)
    for prompt, angle_deg in (("straight ahead", 0), ("LEFT of", 90), ("RIGHT of", -90)):
        person.sees(prompt)
        turn(wheel, angle_deg)
        person.types("\n")


def measure_force(bench, person, wheel):
    """Return whether the host left the guest alone, so that the figures must be right."""
    person.sees("rated peak torque")
    person.types(f"{wheel.rim.peak_torque_nm}\n")
    person.sees("arm the motor")
    for _ in range(MOST_TRIALS):
        turn(wheel, 0)
        wheel.rim.release()
        time.sleep(0.3)
        person.types("a")
        person.sees("(direction)")
        watch = bench.stopwatch()
        measured = person.sees("Force: ", "The motor is off") == "Force: "
        timing = watch.timing(0)
        print(timing)
        undisturbed = timing.stalled_s < 0.02 * timing.took_s
        assert measured or not undisturbed, person.program.stdout()
        if measured:
            return undisturbed
        if person.sees("measure  [K]", "measure\n") == "measure  [K]":
            person.types("k")
            return False
        note_repeat(timing.stalled_s)
    raise AssertionError(person.program.stdout())


@thorough
def test_unlisted_devices_are_calibrated_at_the_prompts_and_then_driven(bench):
    wheel = PidWheel(rim=direct_rim(polarity=-1, stop_rad=math.radians(RANGE_DEG / 2)))
    wheel.range_deg = RANGE_DEG
    bench.plug(wheel)
    pedals = bench.plug(Pedals("1209:0002"))
    assert bench.found(wheel).model is None and bench.found(pedals).model is None
    bench.write_profile("# mine\n")

    person = Person(bench, "--only", "steering,throttle,brake,shift_up,force")
    person.sees("Start:")
    wheel.rim.hold(5.0)
    person.types("\n")
    teach_steering(person, wheel)
    # The throttle is plugged into the third socket, which no default would guess.
    for prompt, socket in (("THROTTLE", "clutch"), ("BRAKE", "brake")):
        person.sees(prompt)
        for travel in (0.02, 0.4, 0.8):
            setattr(pedals, socket, travel)
            time.sleep(0.2)
        person.sees("Let go")
        setattr(pedals, socket, 0.0)
    person.sees("shifts UP")
    wheel.buttons.add(20)
    time.sleep(0.3)
    wheel.buttons.clear()
    undisturbed = measure_force(bench, person, wheel)
    person.sees("Try everything")
    assert wheel.force == 0.0
    assert max(abs(record.force) for record in wheel.records) * wheel.rim.peak_torque_nm <= 3.0
    person.types("\n")
    assert bench.finish(person.program) == 0
    wait_for(lambda: not person.program.family(), "end to the guardian")

    text = bench.guest.shell(f"cat {bench.home}/config/rig/profiles/default.toml")
    print(person.program.stdout(), text)
    saved = tomllib.loads(text)
    throttle = saved["axes"]["throttle"]
    assert "# mine" in text
    assert (throttle["device"], throttle["code"], throttle["released"]) == ("pedals", 5, 0)
    assert throttle["pressed"] == pytest.approx(0.8 * 65535, abs=2)
    assert saved["buttons"]["shift_up"]["code"] == 707
    assert (saved["wheel"]["range_deg"], saved["wheel"]["polarity"]) == (RANGE_DEG, -1)
    if undisturbed:
        assert saved["wheel"]["inertia_kg_m2"] == pytest.approx(wheel.rim.inertia_kg_m2, rel=0.15)

    class FeetOnTheThirdSocket:
        throttle = property(fset=lambda _, travel: setattr(pedals, "clutch", travel))

    peak_nm = wheel.rim.peak_torque_nm  # Only a finished measurement saves it.
    rating = () if "peak_torque_nm" in saved["wheel"] else ("--peak-torque-nm", peak_nm)
    drive = Driving(bench, wheel, *rating)
    drive.show_that_force_opposes_steering(FeetOnTheThirdSocket())
    assert drive.end()["distance_m"] > 1.0
