"""The process that plays a drive's sound."""

import gc
import sys
import time
from importlib.util import find_spec, module_from_spec
from typing import TYPE_CHECKING

from rig.audio.car import engines_of
from rig.audio.shaker import Shaker
from rig.audio.spotter import Spotter
from rig.audio.synthesizer import Synthesizer
from rig.audio.weather import WeatherSound
from rig.protocol.frame import HOST
from rig.protocol.messages import Notice, Ready, Tally, Unavailable
from rig.protocol.nearby import sizes_m
from rig.protocol.sockets import Link

if TYPE_CHECKING:
    from rig.audio.output import Output

NO_PORTAUDIO = (
    "No sound: the PortAudio library is missing. Install it (sudo apt install libportaudio2), "
    "or pass --no-audio."
)
WAIT_S = 0.1
RETRY_S = 1.0
FADE_S = 0.4  # for the synthesizer to notice that frames have stopped, and fall silent


def load_sounddevice() -> str:
    """Return why it cannot be used, if so.

    Importing it starts PortAudio, and a plain `import` that fails would take the error's class
    away with the module.
    """
    spec = find_spec("sounddevice")
    if not (spec and spec.loader):
        raise ModuleNotFoundError("No module named 'sounddevice'")
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except OSError:  # This is how it says that it found no library.
        return NO_PORTAUDIO
    except getattr(module, "PortAudioError", ()) as error:
        return f"No sound: {error.args[0]}. Start PipeWire or PulseAudio, or pass --no-audio."
    return ""


def play(link: Link) -> None:
    if trouble := load_sounddevice():
        link.report(Unavailable(trouble))
        return
    from rig.audio import output

    settings, engines = link.setup.audio, engines_of(link.setup.world)
    synthesizer = Synthesizer(engines, settings.volume, weather=WeatherSound(link.setup.world))
    sources: dict[Synthesizer | Shaker, int] = {synthesizer: 0}
    shaker, latency_s = (
        Shaker(engines[link.layout.own], settings.shaker_volume),
        settings.latency_ms / 1000,
    )
    has_shaker = link.layout.player == HOST  # It is under the first player's seat.
    if settings.shaker_channel and has_shaker:
        sources[shaker] = settings.shaker_channel - 1
    speakers = output.Output(settings.device, sources, latency_s)
    outputs = [speakers]
    gc.freeze()  # A full collection would outlast the device's buffer.
    try:
        speakers.open()
    except output.OutputError as error:
        if not link.restarts:  # After a restart it did work once, so it is worth waiting for.
            link.report(Unavailable(f"No sound: {error}"))
            return
    if settings.shaker_device and has_shaker:
        seat = output.Output(settings.shaker_device, {shaker: 0}, latency_s)
        try:
            seat.open()
            outputs.append(seat)
        except output.OutputError as error:
            link.report(Notice(f"No bass shaker: {error}"))
    link.report(Ready())
    try:
        losses = _keep_playing(link, outputs, synthesizer)
        underruns = sum(device.underruns for device in outputs)
        link.report(Tally({"underruns": underruns, "outputs_lost": losses}))
        time.sleep(FADE_S)
    finally:
        for device in outputs:
            device.close()


def _keep_playing(link: Link, outputs: list["Output"], synthesizer: Synthesizer) -> int:
    """Pass frames on until the drive ends. Return how often an output was lost."""
    lost: set[Output] = set()
    losses, retry_at_s = 0, 0.0
    world = link.setup.world
    # With two players, neither could tell whom a call was for.
    is_spotted = world.entries[1:] and not (link.setup.replay or link.setup.players[1:])
    spotter = Spotter(sizes_m(world)) if is_spotted else None
    while not link.ended:
        frames = link.frames(WAIT_S)
        synthesizer.spotter = spotter if link.setup.audio.spotter else None
        for device in outputs:
            device.listen_from(link.listener)
            device.send(frames)
            if device.is_playing():
                if device in lost:
                    lost.remove(device)
                    link.report(Notice(f"Sound is back on {device.name}."))
            elif device not in lost:
                lost.add(device)
                losses += 1
                link.report(Notice("A sound output was lost. It will play again when it is back."))
        if lost and time.monotonic() > retry_at_s:
            _reopen(outputs, lost)
            retry_at_s = time.monotonic() + RETRY_S
    return losses


def _reopen(outputs: list["Output"], lost: set["Output"]) -> None:
    from rig.audio import output

    for device in lost:
        device.close()
    if len(lost) == len(outputs):  # A scan would interrupt any output that still plays.
        output.rescan()
    for device in lost:
        try:
            device.open()
        except output.OutputError:
            continue


if __name__ == "__main__":
    play(Link.from_arguments())
