"""What is run in place of a command that is long, interactive, or needs hardware or a network.

Each stand-in keeps the command's own options, and adds or shortens only what it must.
"""

import re
from typing import NamedTuple

QUICK_CHECKS = "--only direction --only minimum-force"
PACED = r"--(fullscreen|camera|volume|output|dash|no-hud|time-scale|second-player keys)|drive$"
# Patterns, and what takes their place, in order.
REPLACEMENTS = [
    (r"^make drive(?: ARGS=\"(.*)\")?$", r'make -n -C "$CHECKOUT" drive && rig drive \1'),
    (r"^make (test|soak|install|acceptance|lint)\b", r'make -n -C "$CHECKOUT" \1'),
    (r"^(.*bin/pytest) -m lab$", r"\1 -m lab tests/lab"),
    (r"^(.*bin/pytest)", r'cd "$CHECKOUT" && \1 --collect-only -q -p no:cacheprovider'),
    (r"\S*\.venv/bin/pytest", "pytest"),
    (r'^pip install "\.', 'pip install --dry-run --no-index --no-build-isolation "$CHECKOUT'),
    (r"^/home/you/rig/(.*)%command%", r"\1./my-racing-game"),  # as Steam fills it in
    (r"\S*rig bridge", "python -m tests.rig.bridge.socket_game"),  # a socket for uinput
    (r"(\S*)/\d{8}-\d{6}(\S+)", r"$(ls \1/*\2 | head -1)"),
    (r"rig udev --install", "rig udev --out rules"),
    (r"--delete \w+", "--delete $(rig records | grep -oE '[0-9a-f]{8}' | head -1)"),
    (r"0\.0\.0\.0:\d+", "127.0.0.1:0"),
    (r"192\.168\.1\.20|racing\.example\.org", "127.0.0.1"),
    (r"--players \d+", "--players 1"),
    (r"--serial /dev/tty\w+", '--serial "$PEDALS"'),
    (r"--dash /dev/tty\w+", '--dash "$PORT"'),
    (r"(--sensor \w+)=/dev/tty\w+", r"\1=emulated"),
    (r"--shaker-device USB", "--shaker-device default"),
    (r"--endurance-hours \d+", "--endurance-hours 0.05"),
    (r"(seq -f \S+) \d+", r"\1 2"),
    (r"--lap \d+", "--lap 2"),
    (r"--from \d+", "--from 1"),
    (r"(--vary \S+):\d+", r"\1:2"),
    (r"^rig bench$", "rig bench --seconds 1 --minutes 0.1"),
    (r"(rig bench .*--seconds) \d+", r"\1 1"),
    (r"^rig cert station", "seq 2 | rig cert station"),
]


class StandIn(NamedTuple):
    line: str
    needs: tuple[str, ...] = ()  # contexts of the Reader
    waits_after: str = ""  # It runs until interrupted, and works once it has said or started this.


def stand_in(line):
    for pattern, replacement in REPLACEMENTS:
        line = re.sub(pattern, replacement, line).strip()
    command = re.search(r"\brig (\w+)", line)
    return BY_COMMAND.get(command and command[1], StandIn)(line)


def plus(line, *options):
    """Add those options that it does not have."""
    return " ".join([line, *(each for each in options if each.split()[0] not in line.split())])


def drive(line):
    if "--join" in line:
        return StandIn(plus(line, "--autopilot", "--no-view", "--no-audio", "--seconds 3"))
    if "--base-setting" in line:
        return StandIn(plus(line, "--no-view", "--no-audio", "--seconds 1"), ("rig",))
    if re.search(PACED, line):  # `--fast` would leave these options unused.
        line = plus(line, "--seconds 1", "--window 320x180", "--detail low")
        return StandIn(
            plus(line, *["--autopilot"] * ("keys" not in line)), ("screen", "serial_port")
        )
    if "--max-torque-nm" in line:
        line = plus(line, "--emulate direct", "--arm")
    if "--seconds" in line or "--laps" in line or "--mode time-trial" in line:
        return StandIn(plus(line, "--fast", *["--laps 1"] * ("--seconds" not in line)))
    return StandIn(plus(line, "--fast", "--laps 2" if "--log" in line else "--seconds 2"))


def cert(line):
    if re.search(r"rig cert (summary|compare)|--list|--show-plan", line):
        return StandIn(line)
    if "Line 2" in line:  # Its plan is for this wheel, and a reader would answer yes to its code.
        return StandIn(plus(line.replace("seq 2", "seq 1"), "--emulate acme.toml", "--allow-code"))
    is_long = "station" in line and "--allow-code" not in line
    return StandIn(plus(line, "--emulate gear", *[QUICK_CHECKS] * is_long))


def calibrate(line):
    if "--serial" in line:  # Nobody presses these pedals.
        return StandIn(line, ("rig",), "Enter")
    return StandIn(plus(line, "--emulate belt"))


def serve(line):
    return StandIn(plus(line, "--listen 127.0.0.1:0"), waits_after="can join")


def replay(line):
    if "--verify" in line or "--copy" in line:
        return StandIn(line)
    return StandIn(plus(line, "--window 320x180", "--detail low"), ("screen",), "rig.view.window")


def at_a_rig(line):
    return StandIn(line, ("rig",))


BY_COMMAND = {
    "drive": drive,
    "cert": cert,
    "calibrate": calibrate,
    "serve": serve,
    "replay": replay,
    "devices": at_a_rig,
    "doctor": at_a_rig,
    "monitor": lambda line: at_a_rig(plus(line, "--seconds 1")),
}
