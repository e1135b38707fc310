"""Shows a replay through the drive's window and sound. No device is opened, so no motor moves."""

import os
import time
from contextlib import ExitStack

import msgspec

from rig.protocol.drive_config import ScoredProgress
from rig.protocol.frame import HOST
from rig.protocol.messages import STOP_SIGNALS, Banner, Keys, Setup
from rig.protocol.settings import Presentation
from rig.protocol.sockets import drain, offer, setup_file
from rig.replay.seekable_frames import SeekableFrames
from rig.supervisor.child import Child
from rig.terminal.console import handling
from rig.terminal.terminal import Terminal
from sim.channels import FRAME_HZ
from sim.spec import WorldSpec

KEY_HELP = "P pause · B back · R restart · + - speed · Q quit"
REPORT_EVERY_FRAMES = 6


def watch(frames: SeekableFrames, world: WorldSpec, presentation: Presentation) -> None:
    """Return when the user quits, or at the end if there is no window to seek back in."""
    with ExitStack() as stack:
        stack.enter_context(handling(lambda *_: frames.obey("quit"), *STOP_SIGNALS))
        terminal = stack.enter_context(Terminal(world, KEY_HELP))
        setup = setup_file(Setup(world, "", 0, {}, replay=True).presented(presentation))
        stack.callback(os.close, setup)
        children = {}
        for consumer in (each for each in presentation.consumers if not each.lossless):
            children[consumer.name] = child = Child(consumer, HOST, setup, terminal.say)
            stack.callback(child.finish, 3.0)
            stack.callback(child.ask_to_finish)
        while not (frames.quit or all(one.ready or one.given_up for one in children.values())):
            time.sleep(0.02)
            for child in children.values():
                child.look(0.02)
        terminal.begin_drive("")
        _play(frames, children, terminal)


def _play(frames: SeekableFrames, children: dict[str, Child], terminal: Terminal) -> None:
    view, audio = children.get("view"), children.get("audio")
    due_s, count = time.monotonic(), 0
    while not frames.quit:
        was_at_end, message = frames.at_end, frames.next_frame()
        for child in children.values():
            offer(child.loop_end, message)
            child.look(1.0 / FRAME_HZ)
        if was_at_end and (view is None or view.given_up):
            return
        for command in terminal.commands():
            frames.obey(command)
        for keys in filter(None, drain(view.loop_end)) if view else ():
            frames.press(msgspec.msgpack.decode(keys, type=Keys))
        if count % REPORT_EVERY_FRAMES == 0:
            terminal.follow(ScoredProgress(), ScoredProgress(frame=message))
            if view:
                view.send(Banner(frames.caption))
            if view and audio:
                audio.send(view.listener)
        count += 1
        due_s = max(due_s + 1.0 / FRAME_HZ, time.monotonic() - 0.05)
        time.sleep(max(due_s - time.monotonic(), 0.0))
