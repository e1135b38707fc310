"""The process that sends the live outputs, so that no network or port ever delays the loop."""

import time
from collections.abc import Callable

from rig.protocol.messages import Notice, Ready
from rig.protocol.settings import OutputSettings
from rig.protocol.sockets import Link
from rig.telemetry.dash import Dash
from rig.telemetry.sample import Sampler
from rig.telemetry.udp import Stream

WAIT_S = 0.25  # after this long without a frame, receivers are told that the car has stopped


def open_outputs(settings: OutputSettings, tell: Callable[[str], None]) -> list[Stream | Dash]:
    outputs: list[Stream | Dash] = []
    for target in settings.targets:
        try:
            outputs.append(Stream(target, settings, tell))
            tell(f"Sending {target}.")
        except OSError as error:
            tell(f"Cannot send {target}: {error.strerror}. Check the address in --output.")
    if settings.dash_port:
        outputs.append(Dash(settings, tell))
    return outputs


def send(link: Link) -> None:
    sampler = Sampler(link.setup.world, link.layout.own)
    outputs = open_outputs(link.setup.outputs, lambda text: link.report(Notice(text)))
    link.report(Ready())
    newest, heard_s = None, 0.0
    while not link.ended:
        frames, now_s = link.frames(WAIT_S), time.monotonic()
        if frames:  # Only the newest: a burst of stale ones would jolt a motion platform.
            newest, heard_s = frames[-1], now_s
        if newest and (frames or now_s - heard_s >= WAIT_S):
            sample = sampler.take(newest, stopped=not frames)
            for output in outputs:
                output.send(sample, now_s)
    last = sampler.take(newest, stopped=True) if newest else None
    for output in outputs:
        output.close(last, time.monotonic())


if __name__ == "__main__":
    send(Link.from_arguments())
