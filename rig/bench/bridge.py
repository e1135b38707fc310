"""The delay that `rig bridge` adds each way, from the log of a real one with a stand-in game."""

import json
import math
import os
import random
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import evdev
import msgspec
import numpy as np
from evdev import ecodes, ff

from drivers.permissions.uinput import find_uinput_trouble
from drivers.safety.gate import RAMP_NS
from drivers.virtual.effects import FULL, LEFT, GameEffect
from drivers.virtual.playback import GameCommand
from rig.bench.command import RIG, tell
from rig.bench.figure import Figure, Lengths, spread
from rig.log.arrays import Log, open_log
from rig.protocol.frame import GATE_STATES

UPDATES_PER_S = 400
LIMIT_MS = 1.0
RAMP_S = RAMP_NS / 1e9
NODE_MARK = ") at "  # in the line that tells of the virtual wheel

Update = Callable[[int], None]  # sets the level of one constant force


def measure(lengths: Lengths) -> list[Figure]:
    has_uinput = find_uinput_trouble() is None
    way = "through the kernel's uinput" if has_uinput else "WITHOUT the kernel: a socket for uinput"
    tell(f"Bridging a stand-in game for {lengths.seconds:g} s.")
    log = _run(lengths.seconds + RAMP_S, has_uinput)
    conditions = (
        f"An emulated direct-drive wheel, and a game that updates its force about {UPDATES_PER_S} "
        f"times a second, {way}."
    )
    return [
        _figure(log, "input", "wheel_to_game", LIMIT_MS, conditions),
        _figure(log, "force", "game_to_gate", LIMIT_MS, conditions),
        _figure(
            log, "motor", "game_to_motor", None,
            "That includes the wait for the driver's turn, which comes each millisecond.",
        ),
    ]  # fmt: skip


def _figure(log: Log, delay: str, name: str, limit_ms: float | None, conditions: str) -> Figure:
    channel, figure = (
        f"tick_{delay}_delay_s",
        Figure(f"bridge_{name}_p99", None, "ms", limit_ms, ""),
    )
    delays_s = log[channel][log["gate"] == GATE_STATES.index("live")]
    delays_s = delays_s[delays_s > 0]
    if not len(delays_s):
        return figure.unmeasured("The force had not ramped in yet. Give more --seconds.")
    meaning = log.channels[channel].meaning.partition(";")[0]
    return figure._replace(
        value=1e3 * float(np.percentile(delays_s, 99)),
        method=f"The time {meaning}: the worst in each of {len(delays_s)} spans of 2 ms. "
        f"{conditions} {spread(delays_s)}",
    )


def _run(seconds: float, has_uinput: bool) -> Log:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rig-bench-")))
        errors = folder / "errors.txt"
        ours, theirs = map(stack.enter_context, socket.socketpair(type=socket.SOCK_SEQPACKET))
        options = ["--emulate", "direct", "--arm", "--json"]
        options += [] if has_uinput else ["--stand-in", str(theirs.fileno())]
        process = subprocess.Popen(
            [*RIG, "bridge", *options],
            env=os.environ | dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context(errors.open("w")),
            pass_fds=[theirs.fileno()],
        )
        stack.enter_context(process)
        stack.callback(process.terminate)
        theirs.close()
        while process.poll() is None and "Motor" not in errors.read_text():
            time.sleep(0.02)
        with suppress(OSError):  # The bridge has failed, and its summary says why.
            if process.poll() is None:
                update = _by_node(errors.read_text(), stack) if has_uinput else _by_socket(ours)
                _play(update, seconds)
        process.terminate()
        summary = json.loads(process.communicate()[0] or "{}")
        if process.returncode:
            cause = summary.get("error") or summary.get("fault") or errors.read_text()[-200:]
            raise OSError(f"The benchmark's bridge failed: {cause}")
        return open_log(summary["log"])


def _play(update: Update, seconds: float) -> None:
    """The force shakes the rim, so that it keeps reporting. The pace beats with nothing."""
    dice, end_s = random.Random(0), time.monotonic() + seconds
    while time.monotonic() < end_s:
        update(round(0.6 * FULL * math.sin(math.tau * 2.0 * time.monotonic())))
        time.sleep(dice.uniform(0.5, 1.5) / UPDATES_PER_S)


def _by_node(said: str, stack: ExitStack) -> Update:
    node = said.partition(NODE_MARK)[2].partition(".\n")[0]
    device = stack.enter_context(closing(evdev.InputDevice(node)))
    effect = ff.Effect(ecodes.FF_CONSTANT, -1, LEFT)
    effect.id = device.upload_effect(effect)
    device.write(ecodes.EV_FF, effect.id, 1)

    def update(level: int) -> None:
        effect.u.ff_constant_effect.level = level
        device.upload_effect(effect)

    return update


def _by_socket(line: socket.socket) -> Update:
    def update(level: int) -> None:
        with suppress(BlockingIOError):
            while line.recv(4096, socket.MSG_DONTWAIT):  # the wheel's reports
                pass
        command = GameCommand(time.monotonic_ns(), "upload", effect=GameEffect("constant", level))
        line.send(msgspec.msgpack.encode(command))

    update(0)
    line.send(msgspec.msgpack.encode(GameCommand(time.monotonic_ns(), "play", value=1)))
    return update
