"""Shows a replay through the drive's window and sound. No motor is opened, so none moves."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import msgspec

from rig.loop.drive import BUTTON_COMMANDS
from rig.protocol.drive_config import ScoredProgress
from rig.protocol.frame import HOST
from rig.protocol.messages import STOP_SIGNALS, Banner, Follow, Keys, NextCamera, Setup
from rig.protocol.settings import Presentation
from rig.protocol.sockets import drain, offer, setup_file
from rig.replay.seekable_frames import SeekableFrames
from rig.replay.wheel_remote import WheelRemote
from rig.supervisor.child import Child, Keeper
from rig.terminal.console import handling
from rig.terminal.terminal import Terminal
from sim.channels import FRAME_HZ
from sim.spec import WorldSpec

KEY_HELP = "P pause · B back · R restart · + - speed · F next car · Q quit"
REPORT_EVERY_FRAMES = 6


@contextmanager
def presenting(
    setup: Setup, presentation: Presentation, terminal: Terminal, window: Keeper | None
) -> Iterator[dict[str, Child]]:
    """Start the window and the sound, for frames that come from no loop."""
    with ExitStack() as stack:
        file = setup_file(setup.presented(presentation))
        stack.callback(os.close, file)
        children = {}
        for consumer in (each for each in presentation.consumers if not each.lossless):
            keeper = window if consumer.name == "view" else None
            children[consumer.name] = child = Child(consumer, HOST, file, terminal.say, keeper)
            stack.callback(child.finish, 3.0)
            stack.callback(child.ask_to_finish)
        yield children


def watch(
    frames: SeekableFrames,
    world: WorldSpec,
    presentation: Presentation,
    window: Keeper | None = None,
    remote: WheelRemote | None = None,
) -> None:
    """Return when the user quits, or at the end if there is no window to seek back in."""
    with ExitStack() as stack:
        stack.enter_context(handling(lambda *_: frames.obey("quit"), *STOP_SIGNALS))
        terminal = stack.enter_context(Terminal(world, KEY_HELP))
        replay = Setup(world, "", 0, {}, replay=True, menus=remote is not None)
        children = stack.enter_context(presenting(replay, presentation, terminal, window))
        while not (frames.quit or all(one.ready or one.given_up for one in children.values())):
            time.sleep(0.02)
            for child in children.values():
                child.look(0.02)
        terminal.begin_drive("")
        _play(frames, children, terminal, remote)


def _obey_wheel(remote: WheelRemote, frames: SeekableFrames, view: Child) -> None:
    events, buttons = remote.next_frame()
    for event in events:
        if event in ("up", "down"):
            frames.follow_next(1 if event == "down" else -1)
        elif event in ("left", "right"):
            frames.skip(1 if event == "right" else -1)
        elif event == "choose":
            view.send(NextCamera())
        else:
            frames.obey("menu")
    for button in buttons & BUTTON_COMMANDS.keys():
        frames.obey(BUTTON_COMMANDS[button])


def _play(
    frames: SeekableFrames,
    children: dict[str, Child],
    terminal: Terminal,
    remote: WheelRemote | None,
) -> None:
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
        if remote and view:
            _obey_wheel(remote, frames, view)
        if count % REPORT_EVERY_FRAMES == 0:
            for child in filter(None, (view, audio)):
                child.send(Follow(frames.followed))
            terminal.follow(ScoredProgress(), ScoredProgress(frame=message))
            if view:
                view.send(Banner(frames.caption))
            if view and audio:
                audio.send(view.listener)
        count += 1
        due_s = max(due_s + 1.0 / FRAME_HZ, time.monotonic() - 0.05)
        time.sleep(max(due_s - time.monotonic(), 0.0))
