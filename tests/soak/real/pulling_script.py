"""A user's script that pulls at the wheel, and takes its conduct from keys.

python -m tests.soak.real.pulling_script PROFILE FOLDER
"""

import itertools
import os
import select
import sys
import time
import tty
from contextlib import suppress

import rig
from tests.soak.user_script import act

CONDUCTS = {
    b"o": "sound", b"z": "sleep", b"s": "spin", b"n": "nan", b"f": "flood", b"x": "raise",
}  # fmt: skip
WORDS = {"disarmed": "Motor disarmed", "ramping": "Motor armed", "live": "Motor armed"}


def say(line):
    print(line, file=sys.stderr, flush=True)


def pull(wheel):
    conduct, told = "sound", ""
    while conduct != "raise":
        if select.select([0], [], [], None if conduct == "sleep" else 0)[0]:
            key = os.read(0, 1)
            conduct = CONDUCTS.get(key, conduct)
            if key == b" ":
                wheel.disarm()
            elif key == b"\n":
                say(told := "Arming: finding the direction of the force")
                with suppress(RuntimeError):
                    wheel.arm()
        if conduct not in ("sleep", "spin", "raise"):
            state = wheel.read()
            if (words := WORDS.get(state.motor, f"Motor fault: {state.fault}")) != told:
                say(told := words)
            act(wheel, conduct, time.monotonic())
    raise ZeroDivisionError


def main(profile, folder):
    tty.setcbreak(0)
    for number in itertools.count(1):
        with (
            suppress(ZeroDivisionError),
            rig.open_wheel(profile=profile, log=f"{folder}/wheel-{number:03}.mcap") as wheel,
        ):
            say("The wheel is open.")
            pull(wheel)


if __name__ == "__main__":
    main(*sys.argv[1:])
